"""The arguments and options of label metrics, and the decorators that declare them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.definition import ChosenMetric, Forms, Kind
from frame_metrics._declaration.estimator_output import EstimatorOutput
from frame_metrics._declaration.family import PREDICTED_VALUES, TRUE_VALUES, Example, Family
from frame_metrics._declaration.options import Call, Options
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._evaluation.plan import Plan
from frame_metrics._families.labels.averages import counts_absent_classes, is_binary
from frame_metrics._families.labels.benefit import Decisions
from frame_metrics._families.labels.options import OPTIONS, takes_scores
from frame_metrics._families.labels.planners import (
    by_truth,
    in_threshold_table,
    is_yes_or_no,
    plan_agreement,
    plan_benefit,
    plan_each_decision,
    plan_graded_agreement,
    plan_one_class,
    plan_rate,
)
from frame_metrics._families.labels.shared_classes import shared_options
from frame_metrics._families.labels.tags.given import is_multilabel
from frame_metrics._families.labels.tags.planners import (
    plan_each_tag,
    plan_exact_match,
    plan_tag_average,
)
from frame_metrics._families.labels.without_truth import (
    known_labels,
    needs_true_classes,
    plan_flagged,
)

FAMILY = Family(
    "labels",
    (TRUE_VALUES, PREDICTED_VALUES),
    options=OPTIONS,
    example=Example(
        {"y": [1, 1, 1, 1, 0, 0, 0, 0, 0], "p": [1, 1, 1, 0, 1, 1, 0, 0, 0]}, ("y", "p")
    ),
    matrix_holds_scores=takes_scores,
    title="Labels",
    notes=(
        "`pred` holds labels, or scores if `threshold` or `at` is given. With `fm.class_scores`, "
        "the top class is the prediction. Apart from the counts, metrics without `average` take "
        "any number of classes. Their formula is given for two. `accuracy`, `hamming_loss` and the "
        "metrics with `average` also take sets of tags."
    ),
)


def _bind_rate(metric: ChosenMetric, call: Call, models: Sequence[Inputs]) -> Options:
    """If a class that never occurs would change the average, the models share their classes."""
    options = metric.bound_options(call)
    has_two_classes = takes_scores(options) and not is_multilabel(models[0])
    if is_binary(options) or has_two_classes or options["labels"] is not None:
        return options
    if not counts_absent_classes(metric.definition.function_with(options), options["average"]):
        return options
    return {**options, **shared_options(call)}


def _bind_flagged(metric: ChosenMetric, call: Call, models: Sequence[Inputs]) -> Options:
    if metric.reads_truth:
        return _bind_rate(metric, call, models)
    return {**metric.bound_options(call), **known_labels(call)}


def _plan_flagged(metric: BoundMetric) -> Plan:
    return (rate_metric.planner if needs_true_classes(metric.options) else plan_flagged)(metric)


def _bind_each_decision(metric: ChosenMetric, call: Call, models: Sequence[Inputs]) -> Options:
    options = metric.bound_options(call)
    if not is_multilabel(models[0]) or (options["labels"], options["pos_label"]) != (None, None):
        return options
    return {**options, **shared_options(call)}


def _idle_in_rates(options: Options, forms: Forms) -> dict[str, str]:
    if is_binary(options):
        return {"labels": "scores one class unless given average="}
    if takes_scores(options):
        return {}
    return {"pos_label": "takes each class in turn as the positive one when given average="}


def _idle_in_grades(options: Options, forms: Forms) -> dict[str, str]:
    if is_yes_or_no(options):
        reason = "has only two classes when given threshold= or pos_label="
        return {"penalty": reason, "labels": reason}
    if options["penalty"] is None:
        return {"labels": "counts all mistakes alike without penalty="}
    return {}


def _labels_or_scores(options: Options, n_classes: int) -> EstimatorOutput:
    if takes_scores(options):
        return EstimatorOutput(("predict_proba", "decision_function"))
    return EstimatorOutput(("predict",))


_DECISION = {"threshold": None, "at": None, "pos_label": None}
_kind = partial(Kind, FAMILY, at_threshold=in_threshold_table, estimator_output=_labels_or_scores)

# Functions of a `Confusion`. A rate can also be averaged over classes.
count_metric = _kind(by_truth(plan_one_class), _DECISION)
rate_metric = _kind(
    by_truth(plan_rate, plan_tag_average),
    {**_DECISION, "average": "binary", "labels": None},
    _idle_in_rates,
    bind_options=_bind_rate,
)
# A rate that reads only how many rows are flagged and how many are not.
flagged_metric = replace(
    rate_metric, planner=_plan_flagged, bind_options=_bind_flagged, reads_truth=needs_true_classes
)
# Functions of `Classes`. Two of these kinds also take sets of tags: `whole_row_metric` judges each
# row as a whole, and `each_tag_metric` each tag of each row.
classes_metric = _kind(by_truth(plan_agreement), _DECISION)
whole_row_metric = _kind(by_truth(plan_agreement, plan_exact_match), _DECISION)
each_tag_metric = _kind(
    by_truth(plan_each_decision, plan_each_tag),
    {**_DECISION, "labels": None},
    bind_options=_bind_each_decision,
)
graded_metric = _kind(
    by_truth(plan_graded_agreement), {"labels": None, **_DECISION}, _idle_in_grades
)
# Functions of `Decisions`.
benefit_metric = Kind(
    FAMILY,
    by_truth(plan_benefit),
    {"threshold": None, "pos_label": None},
    at_threshold=lambda function, options: function(Decisions.in_table()),
    estimator_output=lambda options, n_classes: EstimatorOutput(("predict_proba",)),
    example=Example(
        {"y": [1, 1, 0, 0, 0], "risk": [0.9, 0.3, 0.4, 0.1, 0.1]},
        ("y", "risk"),
        options={"threshold": 0.2},
    ),
)
