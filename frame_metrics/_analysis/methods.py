"""Which method gives a metric its interval, and which its comparison."""

from __future__ import annotations

import math
from enum import Enum, auto

from frame_metrics._analysis import delong, wilson
from frame_metrics._analysis.bootstrap import Bootstrap
from frame_metrics._analysis.percentiles import BIASES_OF_A_PEAK, BIASES_OF_A_SCORE, Percentiles
from frame_metrics._catalog import DEFINITIONS
from frame_metrics._catalog.definition import CLUSTERS, LABELS, REGRESSION, SCORES
from frame_metrics._catalog.metric import Metric
from frame_metrics._resampling import unseen
from frame_metrics._resampling.unseen import UnseenRows
from frame_metrics._summaries.sample import Sample

_TOP_K = DEFINITIONS["top_k_accuracy"]


class Formula(Enum):
    WILSON = auto()
    DELONG = auto()


def interval_method(metric: Metric, sample: Sample, ci: float | Bootstrap) -> Formula | Percentiles:
    if _allows_formula(sample, ci):
        if wilson.is_proportion(metric):
            return Formula.WILSON
        if delong.is_binary_auc(metric, sample):
            return Formula.DELONG
    return _percentiles(metric)


def comparison_method(
    metric: Metric, samples: list[Sample], ci: float | Bootstrap
) -> Formula | Percentiles:
    if all(_allows_formula(own, ci) and delong.is_binary_auc(metric, own) for own in samples):
        return Formula.DELONG
    return _percentiles(metric)


def _allows_formula(sample: Sample, ci: float | Bootstrap) -> bool:
    """Wilson's and DeLong's formulas take rows that are independent and weigh the same."""
    return not isinstance(ci, Bootstrap) and sample.weight is None


def _percentiles(metric: Metric) -> Percentiles:
    definition = metric._definition
    return Percentiles(
        unseen=_unseen_rows(metric),
        biases=BIASES_OF_A_PEAK if definition is DEFINITIONS["ks"] else BIASES_OF_A_SCORE,
        is_error_size=definition.family is REGRESSION and definition.direction == "minimize",
        is_right_or_wrong=definition.family is LABELS or definition is _TOP_K,
        size_of_noise=_size_of_noise(metric),
    )


def _size_of_noise(metric: Metric) -> float | None:
    if metric._definition is DEFINITIONS["ks"]:
        # Kolmogorov's distribution has a mean of 0.87. On its scale, resamples vary by about 0.4.
        return 0.87 / 0.4
    if metric._definition is DEFINITIONS["ece"]:
        # The bins' gaps add up, while their standard errors add in squares.
        return math.sqrt(metric._options["bins"])
    return None


def _unseen_rows(metric: Metric) -> UnseenRows | None:
    """None where the truth is not known to have classes."""
    family, pos_label = metric._definition.family, metric._options.get("pos_label")
    if family is LABELS and metric._options["threshold"] is not None:
        return UnseenRows(unseen.either_side_of_threshold, pos_label)
    if family is LABELS:
        is_binary = metric._options.get("average", "binary") == "binary"
        return UnseenRows(unseen.each_label, pos_label if is_binary else None)
    if metric._definition is _TOP_K:
        return UnseenRows(unseen.each_class_first_and_last)
    if metric._definition is DEFINITIONS["average_precision"]:
        return UnseenRows(unseen.high_scores, pos_label)
    if family is SCORES:
        return UnseenRows(unseen.median_scores, pos_label)
    if family is CLUSTERS:
        return UnseenRows(unseen.commonest_clusters)
    return None
