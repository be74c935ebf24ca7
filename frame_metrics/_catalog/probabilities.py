"""Metrics of predicted probabilities."""

from __future__ import annotations

import operator
import sys
from collections.abc import Hashable
from math import inf, log

import numpy as np

from frame_metrics._arrays import Floats, sum_by
from frame_metrics._catalog.definition import SCORES, Declare, Definition, Options
from frame_metrics._engines.rows import Check
from frame_metrics._errors import MetricsError
from frame_metrics._summaries.calibration import Calibration, CalibrationOf
from frame_metrics._summaries.checks import probability, require_numbers
from frame_metrics._summaries.class_scores import ClassColumns, against_the_rest
from frame_metrics._summaries.labels import positive_rows
from frame_metrics._summaries.plan import Formula, Plan
from frame_metrics._summaries.sample import Sample
from frame_metrics._terms import Term, combine, ratio, summarized, where

EPSILON = sys.float_info.epsilon


def binary_probabilities(
    sample: Sample, pos_label: Hashable, purpose: str
) -> tuple[Term, tuple[Check, ...]]:
    """The condition that a row is positive, and the checks on the labels and the probabilities."""
    require_numbers(sample.pred, purpose)
    positive, checks = positive_rows(sample, pos_label)
    return positive, (*checks, probability(sample.pred, sample.used, purpose))


class Probabilities:
    """Each row's probability for its true class, and its squared distance from certainty."""

    def __init__(self, sample: Sample, pos_label: Hashable, purpose: str) -> None:
        if sample.classes:
            classes = ClassColumns(sample, purpose)
            self.checks, self.of_truth = classes.probability_checks, classes.of_truth
            self.log_of_truth = self.of_truth.log()
            pairs = zip(classes.is_truth, classes.scores, strict=True)
            squares = [where(is_truth, 1 - score, score) ** 2 for is_truth, score in pairs]
            # Two classes give the score of either column alone, as in scikit-learn.
            self.squared_error = combine(operator.add, squares) * (0.5 if len(squares) == 2 else 1)
        else:
            positive, self.checks = binary_probabilities(sample, pos_label, purpose)
            score = sample.pred.number
            self.of_truth = where(positive, score, 1 - score)
            # 1 − score rounds a tiny score away. Adding that back is cheaper than a second log1p.
            lost = where(positive, 0, (1 - self.of_truth) - score)
            self.log_of_truth = self.of_truth.log() + lost
            self.squared_error = where(positive, 1 - score, score) ** 2


def _mean(sample: Sample, value: Term) -> Term:
    return ratio(sample.sum(value), sample.total_weight)


def _plan_of_loss(definition: Definition, sample: Sample, options: Options) -> Plan:
    sample = against_the_rest(sample, options["pos_label"])
    rows = Probabilities(sample, options["pos_label"], definition.name)
    return Plan(sample, _mean(sample, definition.function(rows)), rows.checks)


def _plan_of_bins(definition: Definition, sample: Sample, options: Options) -> Plan:
    sample = against_the_rest(sample, options["pos_label"])
    positive, checks = binary_probabilities(sample, options["pos_label"], definition.name)
    formula = Formula(CalibrationOf(sample, positive, options["bins"]), definition.function)
    return Plan(sample, summarized(formula), checks)


def _plan_of_classes(definition: Definition, sample: Sample, options: Options) -> Plan:
    if not sample.classes:
        raise MetricsError(
            f"{definition.name} needs a score for each class, and {sample.pred} is one column. "
            "Pass fm.class_scores({label: column, ...})."
        )
    classes = ClassColumns(sample, definition.name)
    return Plan(sample, _mean(sample, definition.apply(classes, options)), classes.checks)


mean_loss = Declare(SCORES, _plan_of_loss, pos_label=None)
calibration_metric = Declare(SCORES, _plan_of_bins, pos_label=None, bins=10)
mean_over_class_scores = Declare(SCORES, _plan_of_classes)


@mean_loss(direction="minimize", range=(0, inf), formula="mean(−ln P(true class))")
def log_loss(rows: Probabilities) -> Term:
    """Log loss, or cross-entropy. As in scikit-learn, a probability below 2⁻⁵² counts as that."""
    return -where(rows.of_truth < EPSILON, log(EPSILON), rows.log_of_truth)


@mean_loss(direction="minimize", range=(0, 2), formula="mean((p − y)²), summed over 3+ classes")
def brier(rows: Probabilities) -> Term:
    """Brier score: the squared error of the probabilities. It is at most 1 for two classes."""
    return rows.squared_error


@calibration_metric(
    direction="minimize",
    range=(0, 1),
    formula="mean over rows of |observed − predicted| in the bin",
)
def ece(bins: Calibration) -> Floats:
    """Expected calibration error of the probability of the positive class."""
    gaps = sum_by(bins.group, np.abs(bins.observed - bins.predicted), bins.n_groups)
    return gaps / sum_by(bins.group, bins.weight, bins.n_groups)


@mean_over_class_scores(
    direction="maximize", range=(0, 1), formula="share of truths among the k highest scores"
)
def top_k_accuracy(classes: ClassColumns, *, k: int = 2) -> Term:
    """How often the true class is among the `k` highest scores. Ties share the places left."""
    own = classes.of_truth
    higher = combine(operator.add, [where(score > own, 1, 0) for score in classes.scores])
    tied = combine(operator.add, [where(score.eq(own), 1, 0) for score in classes.scores])
    return ((k - higher) / tied).clip(0, 1)
