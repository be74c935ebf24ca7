"""Metrics of predicted labels, or of scores at a threshold."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from math import inf
from typing import Any

from frame_metrics._core.terms import NO_ANSWER, Term, ratio, where
from frame_metrics._declaration.definition import F
from frame_metrics._declaration.slices import NoSlices
from frame_metrics._families.labels.benefit import Decisions
from frame_metrics._families.labels.confusion import TABLE, Classes, Confusion
from frame_metrics._families.labels.family import (
    benefit_metric,
    classes_metric,
    count_metric,
    each_tag_metric,
    flagged_metric,
    graded_metric,
    rate_metric,
    whole_row_metric,
)
from frame_metrics._families.labels.policies import (
    BOOTSTRAP,
    NOT_A_RATE,
    SHARE_FLAGGED,
    SHARE_OF_DECISIONS,
    Rate,
    ShareCorrect,
    at_the_likeliest_label,
    wilson,
)

NONE_FLAGGED = "nothing is predicted positive"
NO_POSITIVE = "no truth is positive"
NO_NEGATIVE = "no truth is negative"
NO_POSITIVE_AT_ALL = "neither column has a positive"

# A number of rows, with Wilson's interval of their share. It grows with a slice, so it has no test.
wilson_count = partial(
    count_metric, range=(0, inf), result="count", interval=wilson(), slices=NOT_A_RATE
)


def proportion(among: Callable[[Confusion], Term], **facts: Any) -> Callable[[F], F]:
    """A share of the rows `among`. They are the trials of its interval and of its slice test."""
    return rate_metric(
        range=(0, 1), result="share", interval=wilson(among), slices=Rate(among), **facts
    )


@wilson_count(
    direction="maximize",
    formula="positive, and predicted so",
    elsewhere=("true_positives",),
    example=3,
)
def tp(c: Confusion) -> Term:
    """True positives."""
    return c.tp


@wilson_count(
    direction="minimize",
    formula="negative, but predicted positive",
    elsewhere=("false_positives",),
    example=2,
)
def fp(c: Confusion) -> Term:
    """False positives, or false alarms."""
    return c.fp


@wilson_count(
    direction="minimize",
    formula="positive, but predicted negative",
    elsewhere=("false_negatives",),
    example=1,
)
def fn(c: Confusion) -> Term:
    """False negatives, or misses."""
    return c.fn


@wilson_count(
    direction="maximize",
    formula="negative, and predicted so",
    elsewhere=("true_negatives",),
    example=3,
)
def tn(c: Confusion) -> Term:
    """True negatives."""
    return c.tn


@whole_row_metric(
    direction="maximize",
    range=(0, 1),
    result="share",
    formula="correct / all",
    interval=wilson(),
    slices=ShareCorrect(among=lambda c: c.everything),
    aim=at_the_likeliest_label,
    elsewhere=("acc",),
    example=0.667,
)
def accuracy(classes: Classes) -> Term:
    """The share of rows predicted correctly. A set of tags must match exactly."""
    return ratio(classes.sum(lambda c: c.tp), classes.sum(lambda c: c.positives))


@each_tag_metric(
    direction="minimize",
    range=(0, 1),
    result="share",
    formula="wrong / all",
    interval=SHARE_OF_DECISIONS,
    slices=NoSlices(instead="accuracy"),
    elsewhere=("hamming",),
    example=0.333,
)
def hamming_loss(classes: Classes) -> Term:
    """The share of wrong labels. In sets of tags, each tag of each row is one label."""
    return ratio(classes.sum(lambda c: c.fn), classes.sum(lambda c: c.positives))


@classes_metric(
    direction="maximize",
    range=(0, 1),
    range_given=lambda options: (-1 if options["adjusted"] else 0, 1),
    result="share",
    formula="mean of the classes' recalls",
    interval=BOOTSTRAP,
    slices=NOT_A_RATE,
    example=0.675,
)
def balanced_accuracy(classes: Classes, *, adjusted: bool = False) -> Term:
    """Accuracy as if every class in the truth were equally common."""
    in_truth = classes.sum(lambda c: where(c.positives > 0, 1, 0))
    recalls = classes.sum(lambda c: where(c.positives > 0, recall(c), 0))
    if not adjusted:
        return ratio(recalls, in_truth)
    return where(in_truth > 1, (recalls - 1) / (in_truth - 1), NO_ANSWER)


@proportion(
    among=lambda c: c.flagged,
    direction="maximize",
    formula="tp / (tp + fp)",
    no_answer=NONE_FLAGGED,
    aliases=("ppv",),
    elsewhere=("positive_predictive_value",),
    example=0.6,
)
def precision(c: Confusion) -> Term:
    """The share of predicted positives that are positive."""
    return ratio(c.tp, c.flagged)


@proportion(
    among=lambda c: c.positives,
    direction="maximize",
    formula="tp / (tp + fn)",
    no_answer=NO_POSITIVE,
    aliases=("sensitivity", "tpr"),
    elsewhere=("true_positive_rate",),
    example=0.75,
)
def recall(c: Confusion) -> Term:
    """The share of positives that are found."""
    return ratio(c.tp, c.positives)


@proportion(
    among=lambda c: c.negatives,
    direction="maximize",
    formula="tn / (tn + fp)",
    no_answer=NO_NEGATIVE,
    aliases=("tnr",),
    elsewhere=("true_negative_rate",),
    example=0.6,
)
def specificity(c: Confusion) -> Term:
    """The share of negatives that are left alone."""
    return ratio(c.tn, c.negatives)


@proportion(
    among=lambda c: c.unflagged,
    direction="maximize",
    formula="tn / (tn + fn)",
    no_answer="nothing is predicted negative",
    elsewhere=("negative_predictive_value",),
    example=0.75,
)
def npv(c: Confusion) -> Term:
    """Negative predictive value: the share of predicted negatives that are negative."""
    return ratio(c.tn, c.unflagged)


@proportion(
    among=lambda c: c.flagged,
    direction="minimize",
    formula="fp / (tp + fp)",
    no_answer=NONE_FLAGGED,
    elsewhere=("false_discovery_rate",),
    example=0.4,
)
def fdr(c: Confusion) -> Term:
    """False discovery rate: the share of predicted positives that are false alarms."""
    return ratio(c.fp, c.flagged)


@proportion(
    among=lambda c: c.negatives,
    direction="minimize",
    formula="fp / (fp + tn)",
    no_answer=NO_NEGATIVE,
    elsewhere=("false_positive_rate", "fall_out"),
    example=0.4,
)
def fpr(c: Confusion) -> Term:
    """False positive rate: the share of negatives that raise an alarm."""
    return ratio(c.fp, c.negatives)


@proportion(
    among=lambda c: c.positives,
    direction="minimize",
    formula="fn / (fn + tp)",
    no_answer=NO_POSITIVE,
    elsewhere=("false_negative_rate", "miss_rate"),
    example=0.25,
)
def fnr(c: Confusion) -> Term:
    """False negative rate: the share of positives that are missed."""
    return ratio(c.fn, c.positives)


@rate_metric(
    direction="maximize",
    range=(0, 1),
    result="share",
    formula="2tp / (2tp + fp + fn)",
    no_answer=NO_POSITIVE_AT_ALL,
    interval=BOOTSTRAP,
    slices=Rate(among=lambda c: c.positives + c.flagged),
    elsewhere=("f_measure", "dice"),
    example=0.667,
)
def f1(c: Confusion) -> Term:
    """The harmonic mean of precision and recall."""
    return fbeta(c, beta=1)


@rate_metric(
    direction="maximize",
    range=(0, 1),
    result="share",
    formula="(1 + β²)tp / ((1 + β²)tp + fp + β²fn)",
    no_answer=NO_POSITIVE_AT_ALL,
    interval=BOOTSTRAP,
    slices=Rate(among=lambda c, beta: beta**2 * c.positives + c.flagged),
    example=0.714,
)
def fbeta(c: Confusion, *, beta: float) -> Term:
    """A harmonic mean of precision and recall, in which recall counts `beta` times as much."""
    return ratio((1 + beta**2) * c.tp, beta**2 * c.positives + c.flagged)


@proportion(
    among=lambda c: c.positives + c.fp,
    direction="maximize",
    formula="tp / (tp + fp + fn)",
    no_answer=NO_POSITIVE_AT_ALL,
    elsewhere=("iou",),
    example=0.5,
)
def jaccard(c: Confusion) -> Term:
    """The overlap of the positives and the predicted positives, over their union."""
    return ratio(c.tp, c.positives + c.fp)


@classes_metric(
    direction="maximize",
    range=(-1, 1),
    formula="(tp tn − fp fn) / √((tp + fp)(tp + fn)(tn + fp)(tn + fn))",
    no_answer="either column has one class",
    interval=BOOTSTRAP,
    slices=NOT_A_RATE,
    elsewhere=("matthews_corrcoef", "matthews"),
    example=0.35,
)
def mcc(classes: Classes) -> Term:
    """Matthews correlation between the truth and the prediction."""
    actual_spread = classes.sum(lambda c: c.positives * c.negatives)
    predicted_spread = classes.sum(lambda c: c.flagged * c.unflagged)
    covariance = classes.sum(lambda c: c.tp * c.tn - c.fp * c.fn)
    return ratio(covariance, (actual_spread * predicted_spread).sqrt())


@graded_metric(
    direction="maximize",
    range=(-1, 1),
    formula="1 − disagreement / disagreement by chance",
    no_answer="both columns hold one and the same class",
    interval=BOOTSTRAP,
    slices=NOT_A_RATE,
    elsewhere=("cohen_kappa", "cohens_kappa"),
    example=0.341,
)
def kappa(classes: Classes, *, penalty: str | None = None) -> Term:
    """Cohen's kappa: agreement beyond chance."""
    power = {None: 0, "linear": 1, "quadratic": 2}[penalty]
    observed, over_pairs = classes.disagreement(power)
    return 1 - ratio(observed * classes.sum(lambda c: c.positives), over_pairs)


@rate_metric(
    direction="maximize",
    range=(-1, 1),
    formula="recall − fpr",
    no_answer="the truth has one class",
    interval=BOOTSTRAP,
    slices=NOT_A_RATE,
    elsewhere=("youden", "informedness"),
    example=0.35,
)
def youden_j(c: Confusion) -> Term:
    """Youden's J, or informedness."""
    return ratio(c.tp * c.tn - c.fp * c.fn, c.positives * c.negatives)


@flagged_metric(
    direction="none",
    range=(0, 1),
    result="share",
    formula="(tp + fp) / all",
    interval=SHARE_FLAGGED,
    slices=NOT_A_RATE,
    example=0.556,
)
def selection_rate(c: Confusion) -> Term:
    """The share of rows predicted positive. The truth may be null, or `None`.

    It needs the truth only with `at=` or `average=`, and in the tables of thresholds and of
    classes. There it leaves out the rows that have none.
    """
    return ratio(c.flagged, c.everything)


@rate_metric(
    direction="maximize",
    range=(0, inf),
    formula="recall / fpr",
    no_answer="there is no false positive, or no truth is positive",
    interval=BOOTSTRAP,
    slices=NOT_A_RATE,
    example=1.875,
)
def positive_likelihood_ratio(c: Confusion) -> Term:
    """By how much a positive prediction multiplies the odds of being positive."""
    return ratio(c.tp * c.negatives, c.fp * c.positives)


@rate_metric(
    direction="minimize",
    range=(0, inf),
    formula="fnr / specificity",
    no_answer="there is no true negative, or no truth is positive",
    interval=BOOTSTRAP,
    slices=NOT_A_RATE,
    example=0.417,
)
def negative_likelihood_ratio(c: Confusion) -> Term:
    """By how much a negative prediction multiplies the odds of being positive."""
    return ratio(c.fn * c.negatives, c.tn * c.positives)


@benefit_metric(
    direction="maximize",
    range=(-inf, 1),
    formula="(tp − fp × threshold / (1 − threshold)) / all",
    interval=BOOTSTRAP,
    slices=NOT_A_RATE,
    example=0.35,
)
def net_benefit(decisions: Decisions) -> Term:
    """True positives a row, less the false alarms at the price that the threshold implies."""
    return ratio(decisions.counts.tp - decisions.harm, decisions.counts.everything)


# The columns of each curve, as terms over those of a threshold table.
CURVES: Mapping[str, Mapping[str, Term]] = {
    "roc": {"fpr": fpr(TABLE), "tpr": recall(TABLE)},
    "pr": {"recall": recall(TABLE), "precision": precision(TABLE)},
    "det": {"fpr": fpr(TABLE), "fnr": fnr(TABLE)},
    "gain": {
        "share": selection_rate(TABLE),
        "gain": recall(TABLE),
        "lift": ratio(recall(TABLE), selection_rate(TABLE)),
    },
}
