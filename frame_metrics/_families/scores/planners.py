"""How each kind of metric of scores is computed."""

from __future__ import annotations

import numpy as np

from frame_metrics._core.arrays import Floats
from frame_metrics._core.errors import MetricsError, require_choice
from frame_metrics._core.terms import Term, ratio, summarized, where
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._evaluation.evaluation import Check
from frame_metrics._evaluation.inputs import PREDICTION, Inputs
from frame_metrics._evaluation.plan import Plan
from frame_metrics._families.labels.tags.given import is_multilabel
from frame_metrics._families.scores.calibration import CalibrationOf
from frame_metrics._families.scores.class_columns import ClassColumns
from frame_metrics._families.scores.class_rankings import (
    ClassRankings,
    ClassRankingsOf,
    MeanOverRowsOf,
)
from frame_metrics._families.scores.line_influence import OfCoefficient
from frame_metrics._families.scores.one_class import OneClass, has_every_class
from frame_metrics._families.scores.placements import OfArea
from frame_metrics._families.scores.probabilities import Probabilities
from frame_metrics._families.scores.ranking import RankingOf
from frame_metrics._families.scores.recalibration import RecalibrationOf


def binary_ranking(metric: BoundMetric) -> tuple[RankingOf, tuple[Check, ...]]:
    """The ranking of the positive class against the rest, and the checks that it relies on."""
    one = _one_class(metric)
    return RankingOf(one.inputs, one.positive, one.score, max_fpr=max_fpr_of(metric)), one.checks


def scores_every_class(metric: BoundMetric) -> bool:
    return has_every_class(metric.inputs, metric.options["pos_label"])


def max_fpr_of(metric: BoundMetric) -> float | None:
    """None for the whole curve."""
    max_fpr: float | None = metric.options.get("max_fpr")
    return None if max_fpr == 1 else max_fpr


def plan_ranking(metric: BoundMetric) -> Plan:
    ranking, checks = binary_ranking(metric)
    formula = OfArea.if_it_is(metric.function) if ranking.max_fpr is None else metric.function
    return Plan(ranking.inputs, summarized(ranking, formula), checks)


def plan_averaged_ranking(metric: BoundMetric) -> Plan:
    if not scores_every_class(metric):
        return plan_ranking(metric)
    inputs, function = metric.inputs, metric.function
    multi_class, average = metric.options.get("multi_class", "ovr"), metric.options["average"]
    _require_average(inputs, multi_class, average)

    def mean(classes: ClassRankings) -> Floats:
        values = np.array([function(ranking) for ranking in classes.rankings])
        weights = np.array(classes.weights)
        return np.where(weights > 0, weights * values, 0).sum(axis=0) / weights.sum(axis=0)

    columns = ClassColumns(inputs, metric.name, takes_tags=True)
    request = ClassRankingsOf(
        inputs, columns.is_truth, columns.scores, multi_class, average, max_fpr_of(metric)
    )
    if average == "samples":
        return Plan(inputs, summarized(MeanOverRowsOf(request, function)), columns.checks)
    return Plan(inputs, summarized(request, mean), columns.checks)


def _require_average(inputs: Inputs, multi_class: str, average: str) -> None:
    if is_multilabel(inputs):
        require_choice("average", average, ("macro", "micro", "weighted", "samples"))
        if multi_class == "ovo":
            raise MetricsError('multi_class="ovo" needs one label a row, but the truth holds tags.')
        return
    require_choice("average", average, ("macro", "micro", "weighted"))
    if (multi_class, average) == ("ovo", "micro"):
        raise MetricsError('average="micro" goes with multi_class="ovr" only.')


def plan_mean_loss(metric: BoundMetric) -> Plan:
    row = Probabilities(metric.inputs, metric.options["pos_label"], metric.name)
    return Plan(row.inputs, _mean(row.inputs, metric.function(row)), row.checks)


def plan_skill(metric: BoundMetric) -> Plan:
    rows = Probabilities(metric.inputs, metric.options["pos_label"], metric.name)
    return Plan(rows.inputs, metric.function(rows), rows.checks)


def plan_risks(metric: BoundMetric) -> Plan:
    risks = _one_class(metric).as_probabilities(metric.name)
    return Plan(risks.inputs, metric.function(risks), risks.checks)


def plan_recalibration(metric: BoundMetric, *, fits_slope: bool) -> Plan:
    risks = _one_class(metric).as_probabilities(metric.name)
    request = RecalibrationOf(risks.inputs, risks.positive, fits_slope)
    return Plan(risks.inputs, summarized(request, OfCoefficient(metric.function)), risks.checks)


def plan_calibration(metric: BoundMetric) -> Plan:
    inputs, options = metric.inputs, metric.options
    if scores_every_class(metric):
        classes = ClassColumns(inputs, metric.name)
        (hit, score), checks = classes.top, classes.probability_checks
    else:
        risks = _one_class(metric).as_probabilities(metric.name)
        inputs, hit, score, checks = risks.inputs, risks.positive, risks.score, risks.checks
    request = CalibrationOf(inputs, hit, score, options["bins"], options["strategy"])
    return Plan(inputs, summarized(request, metric.function), checks)


def plan_mean_over_margins(metric: BoundMetric) -> Plan:
    if scores_every_class(metric):
        classes = ClassColumns(metric.inputs, metric.name)
        of_truth, rival = classes.of_truth, classes.of_best_rival
        # Equal infinities are a tie, though their difference is NaN.
        margin = where(of_truth.eq(rival), 0, of_truth - rival)
        inputs, checks = metric.inputs, classes.checks
    else:
        one = _one_class(metric)
        inputs, checks, margin = one.inputs, one.checks, where(one.positive, one.score, -one.score)
    return Plan(inputs, _mean(inputs, metric.function(margin)), checks)


def plan_mean_over_class_scores(metric: BoundMetric) -> Plan:
    inputs = metric.inputs
    if not inputs.labelled(PREDICTION):
        raise MetricsError(
            f"{metric.name} needs a score for each class, and {inputs.pred} is one column. "
            "Pass fm.class_scores({label: column, ...}), or for a column of lists "
            "fm.class_scores(column, labels=...)."
        )
    classes = ClassColumns(inputs, metric.name)
    return Plan(inputs, _mean(inputs, metric.function(classes)), classes.checks)


def _one_class(metric: BoundMetric) -> OneClass:
    return OneClass.of(metric.inputs, metric.options["pos_label"], metric.name)


def _mean(inputs: Inputs, value: Term) -> Term:
    return ratio(inputs.sum(value), inputs.total_weight)
