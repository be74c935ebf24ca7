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
from frame_metrics._families.scores.calibration import Calibration
from frame_metrics._families.scores.class_scores import ClassColumns
from frame_metrics._families.scores.delong import DeLong
from frame_metrics._families.scores.family import (
    averaged_ranking_metric,
    calibration_metric,
    mean_loss,
    mean_over_class_scores,
    paired_ranking_metric,
    ranking_metric,
    risk_metric,
)
from frame_metrics._families.scores.probabilities import Probabilities, Risks
from frame_metrics._families.scores.ranking import Ranking
from frame_metrics._families.scores.slices import ByAuc
from frame_metrics._families.scores.unseen import (
    each_class_first_and_last,
    high_scores,
    median_scores,
)

ONE_CLASS = "the truth has one class"
EPSILON = sys.float_info.epsilon

BOOTSTRAP = Resample(unseen=lambda options: UnseenRows(median_scores, options["pos_label"]))
NOT_A_MEAN_OR_AUC = NoSlices(instead="roc_auc")
# The bias of a curve's peak grows as its variance to the power 2/3. Resamples have twice the
# variance about the true curve, so they show only a part of the bias.
BIASES_OF_A_PEAK = 1.0, 1 + 1 / (2 ** (2 / 3) - 1)


@paired_ranking_metric(
    direction="maximize",
    range=(0, 1),
    formula="P(a positive outscores a negative), a tie counting half",
    no_answer=ONE_CLASS,
    interval=DeLong(slope=1, otherwise=BOOTSTRAP),
    slices=ByAuc(),
    elsewhere=("auc", "auroc", "auc_roc", "roc", "c_statistic"),
    example=0.833,
)
def roc_auc(ranking: Ranking) -> Floats:
    """The area under the ROC curve. 0.5 is chance."""
    return ranking.concordant / (ranking.positives * ranking.negatives)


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
    elsewhere=("brier_score_loss",),
    example=0.177,
)
def brier(row: Probabilities) -> Term:
    """Brier score: the squared error of the probabilities. It is at most 1 for two classes."""
    return row.squared_error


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
    """Expected calibration error of the probability of the positive class."""
    gaps = sum_by(bins.group, np.abs(bins.observed - bins.predicted), bins.n_groups)
    return gaps / sum_by(bins.group, bins.weight, bins.n_groups)


@risk_metric(
    direction="one",
    range=(0, inf),
    formula="Σ positives / Σ probabilities",
    no_answer="every probability is 0",
    interval=BOOTSTRAP,
    slices=ObservedOverExpected(Risks.observed, Risks.expected),
    elsewhere=("oe_ratio", "actual_expected", "standardized_mortality_ratio"),
    example=0.826,
)
def observed_expected(risks: Risks) -> Term:
    """The positives that occurred over those expected. 1 is best, and above it risk is too low."""
    return ratio(risks.observed(), risks.expected())


@mean_over_class_scores(
    direction="maximize",
    range=(0, 1),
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
    own = classes.of_truth
    higher = combine(operator.add, [where(score > own, 1, 0) for score in classes.scores])
    tied = combine(operator.add, [where(score.eq(own), 1, 0) for score in classes.scores])
    return ((k - higher) / tied).clip(0, 1)
