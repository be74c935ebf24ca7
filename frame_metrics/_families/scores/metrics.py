"""Metrics of how well scores rank, and of how well they serve as probabilities."""

from __future__ import annotations

import math
import operator
import sys
from dataclasses import replace
from math import inf, log

import numpy as np

from frame_metrics._core.arrays import Floats, sum_by
from frame_metrics._core.terms import Term, combine, ratio, where
from frame_metrics._declaration.intervals import Resample
from frame_metrics._declaration.slices import MeanOfRows, NoSlices, ObservedOverExpected
from frame_metrics._declaration.unseen import UnseenRows
from frame_metrics._declaration.wilson import Wilson
from frame_metrics._families.scores.aims import at_the_order, at_the_probabilities
from frame_metrics._families.scores.calibration import Calibration
from frame_metrics._families.scores.class_columns import ClassColumns
from frame_metrics._families.scores.delong import ByAuc, DeLong
from frame_metrics._families.scores.family import (
    averaged_ranking_metric,
    calibration_metric,
    free_line_metric,
    mean_loss,
    mean_over_class_scores,
    mean_over_margins,
    paired_ranking_metric,
    ranking_metric,
    risk_metric,
    shifted_line_metric,
    skill_metric,
)
from frame_metrics._families.scores.one_class import OneClass
from frame_metrics._families.scores.probabilities import Probabilities
from frame_metrics._families.scores.ranking import Ranking
from frame_metrics._families.scores.recalibration import Recalibration
from frame_metrics._families.scores.unseen import (
    each_class_first_and_last,
    high_scores,
    median_scores,
)

ONE_CLASS = "the truth has one class"
EPSILON = sys.float_info.epsilon

BOOTSTRAP = Resample(unseen=lambda options: UnseenRows(median_scores, options["pos_label"]))
NOT_A_MEAN_OR_AUC = NoSlices(instead="roc_auc")
# The maximum of a noisy curve is biased upward, in proportion to the noise's variance to the power
# 2/3. A resample has twice the sample's variance, so its maximum rises by only 2^(2/3) − 1 biases.
BIASES_OF_A_PEAK = 1.0, 1 + 1 / (2 ** (2 / 3) - 1)


@paired_ranking_metric(
    direction="maximize",
    range=(0, 1),
    formula="P(a positive outscores a negative), a tie counting half",
    no_answer=ONE_CLASS,
    interval=DeLong(slope=1, otherwise=BOOTSTRAP),
    slices=ByAuc(),
    aim=at_the_order,
    elsewhere=("auc", "auroc", "auc_roc", "roc", "c_statistic"),
    example=0.833,
)
def roc_auc(ranking: Ranking, *, max_fpr: float | None = None) -> Floats:
    """The area under the ROC curve. 0.5 is chance."""
    area = ranking.concordant / (ranking.positives * ranking.negatives)
    if max_fpr is None or max_fpr == 1:
        return area
    # McClish's rescaling, as in scikit-learn: the diagonal gives 0.5, and a perfect curve 1.
    by_chance = max_fpr**2 / 2
    return (1 + (area - by_chance) / (max_fpr - by_chance)) / 2


@averaged_ranking_metric(
    direction="maximize",
    range=(0, 1),
    formula="Σ precision × the rise in recall, over distinct scores",
    no_answer="no truth is positive",
    interval=Resample(unseen=lambda options: UnseenRows(high_scores, options["pos_label"])),
    slices=NOT_A_MEAN_OR_AUC,
    elsewhere=("pr_auc", "auprc", "ap", "aucpr"),
    example=0.833,
)
def average_precision(ranking: Ranking) -> Floats:
    """The area under the precision-recall steps. Chance is the share of positives."""
    return ranking.precision_sum / ranking.positives


@ranking_metric(
    direction="maximize",
    range=(-1, 1),
    formula="2 roc_auc − 1",
    no_answer=ONE_CLASS,
    interval=DeLong(slope=2, otherwise=BOOTSTRAP),
    slices=ByAuc(),
    elsewhere=("somers_d",),
    example=0.667,
)
def gini(ranking: Ranking) -> Floats:
    """The Gini coefficient of a ranking. 0 is chance."""
    return 2 * roc_auc(ranking) - 1


@ranking_metric(
    direction="maximize",
    range=(0, 1),
    formula="max |tpr − fpr|",
    no_answer=ONE_CLASS,
    # Kolmogorov's distribution has a mean of 0.87. On its scale, resamples vary by about 0.4.
    interval=replace(BOOTSTRAP, biases=BIASES_OF_A_PEAK, size_of_noise=lambda options: 0.87 / 0.4),
    slices=NOT_A_MEAN_OR_AUC,
    elsewhere=("kolmogorov_smirnov", "ks_statistic"),
    example=0.667,
)
def ks(ranking: Ranking) -> Floats:
    """The Kolmogorov-Smirnov distance between the scores of positives and of negatives."""
    return ranking.gap / (ranking.positives * ranking.negatives)


@mean_loss(
    direction="minimize",
    range=(0, inf),
    formula="mean(−ln P(true class))",
    interval=BOOTSTRAP,
    slices=MeanOfRows(),
    aim=at_the_probabilities,
    elsewhere=("cross_entropy", "binary_crossentropy", "categorical_crossentropy", "nll"),
    example=0.514,
)
def log_loss(row: Probabilities) -> Term:
    """Log loss, or cross-entropy. As in scikit-learn, a probability below 2⁻⁵² counts as that."""
    return -where(row.of_truth < EPSILON, log(EPSILON), row.log_of_truth)


@mean_loss(
    direction="minimize",
    range=(0, 2),
    formula="mean((p − y)²), summed over 3+ classes",
    interval=BOOTSTRAP,
    slices=MeanOfRows(),
    aim=at_the_probabilities,
    elsewhere=("brier_score_loss",),
    example=0.177,
)
def brier(row: Probabilities) -> Term:
    """Brier score: the squared error of the probabilities. It is at most 1 for two classes."""
    return row.squared_error


@skill_metric(
    direction="maximize",
    range=(-inf, 1),
    formula="1 − log_loss / that of the classes' shares",
    no_answer=ONE_CLASS,
    interval=BOOTSTRAP,
    slices=NoSlices(instead="log_loss"),
    elsewhere=("mcfadden_r2", "pseudo_r2"),
    example=0.236,
)
def d2_log_loss(rows: Probabilities) -> Term:
    """The share of log loss that is saved over always predicting the classes' shares."""
    weights = rows.class_weights
    whole = combine(operator.add, weights)
    entropies = [where(weight > 0, weight * (whole / weight).log(), 0) for weight in weights]
    return 1 - ratio(rows.inputs.sum(log_loss(rows)), combine(operator.add, entropies))


@skill_metric(
    direction="maximize",
    range=(-inf, 1),
    formula="1 − brier / that of the classes' shares",
    no_answer=ONE_CLASS,
    interval=BOOTSTRAP,
    slices=NoSlices(instead="brier"),
    elsewhere=("brier_skill_score", "scaled_brier"),
    example=0.263,
)
def d2_brier(rows: Probabilities) -> Term:
    """Brier skill: the share of `brier` that is saved over predicting the classes' shares."""
    weights = rows.class_weights
    whole = combine(operator.add, weights)
    by_shares = rows.over_classes([weight * ratio(whole - weight, whole) for weight in weights])
    return 1 - ratio(rows.inputs.sum(brier(rows)), by_shares)


@mean_over_margins(
    direction="minimize",
    range=(0, inf),
    formula="mean(max(0, 1 − margin))",
    interval=BOOTSTRAP,
    slices=MeanOfRows(),
    example=0.964,
)
def hinge_loss(margin: Term) -> Term:
    """The loss of a support vector machine, for scores such as `decision_function` gives.

    The margin is the score, negated for a negative. Of class scores, it is the true class's score
    less the highest other one.
    """
    return where(margin < 1, 1 - margin, 0)


@calibration_metric(
    direction="minimize",
    range=(0, 1),
    formula="mean over rows of |observed − predicted| in the bin",
    # The bins' gaps add up, while their standard errors add in squares.
    interval=replace(BOOTSTRAP, size_of_noise=lambda options: math.sqrt(options["bins"])),
    slices=NOT_A_MEAN_OR_AUC,
    elsewhere=("expected_calibration_error", "calibration_error"),
    example=0.364,
)
def ece(bins: Calibration) -> Floats:
    """Expected calibration error: of the positive class, or of each row's top class."""
    gaps = sum_by(bins.group, np.abs(bins.observed - bins.predicted), bins.n_groups)
    return gaps / sum_by(bins.group, bins.weight, bins.n_groups)


@free_line_metric(
    direction="one",
    range=(-inf, inf),
    formula="b in the logistic regression logit P(y) = a + b logit(p)",
    no_answer="a threshold parts the classes, or a probability of 0 or 1 is wrong",
    interval=BOOTSTRAP,
    slices=NoSlices(instead="observed_expected"),
    example=1.274,
)
def calibration_slope(line: Recalibration) -> Floats:
    """1 is best. Below it the probabilities are too extreme, and above it too timid."""
    return line.slope


@shifted_line_metric(
    direction="zero",
    range=(-inf, inf),
    formula="a in the logistic regression logit P(y) = a + logit(p)",
    no_answer="the truth has one class, or a probability of 0 or 1 is wrong",
    interval=BOOTSTRAP,
    slices=NoSlices(instead="observed_expected"),
    elsewhere=("calibration_in_the_large",),
    example=-0.454,
)
def calibration_intercept(line: Recalibration) -> Floats:
    """The shift of all logits that fits best. 0 is best, and above it risk is too low."""
    return line.intercept


@risk_metric(
    direction="one",
    range=(0, inf),
    formula="Σ positives / Σ probabilities",
    no_answer="every probability is 0",
    interval=BOOTSTRAP,
    slices=ObservedOverExpected(OneClass.observed, OneClass.expected),
    elsewhere=("oe_ratio", "actual_expected", "standardized_mortality_ratio"),
    example=0.826,
)
def observed_expected(risks: OneClass) -> Term:
    """The positives that occurred over those expected. 1 is best, and above it risk is too low."""
    return ratio(risks.observed(), risks.expected())


@mean_over_class_scores(
    direction="maximize",
    range=(0, 1),
    result="share",
    formula="share of truths among the k highest scores",
    interval=Wilson(
        otherwise=Resample(
            unseen=lambda options: UnseenRows(each_class_first_and_last), is_right_or_wrong=True
        )
    ),
    slices=MeanOfRows(),
    example=0.5,
)
def top_k_accuracy(classes: ClassColumns, *, k: int = 2) -> Term:
    """How often the true class is among the `k` highest scores. Ties share the places left."""
    of_truth = classes.of_truth
    higher = combine(operator.add, [where(score > of_truth, 1, 0) for score in classes.scores])
    tied = combine(operator.add, [where(score.eq(of_truth), 1, 0) for score in classes.scores])
    return ((k - higher) / tied).clip(0, 1)
