"""The four kinds of label metric, and how each is computed from labels or from scores."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from frame_metrics._core.terms import Term, summarized
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.definition import Forms, Kind
from frame_metrics._declaration.estimator_output import EstimatorOutput
from frame_metrics._declaration.family import PREDICTED_VALUES, TRUE_VALUES, Example, Family
from frame_metrics._declaration.options import Options
from frame_metrics._evaluation.evaluation import Check, Summary
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._evaluation.plan import Formula, Plan
from frame_metrics._families.labels.averages import is_binary, label_formula
from frame_metrics._families.labels.class_counts import CLASSES, ClassCountsOf
from frame_metrics._families.labels.confusion import TABLE, Confusion
from frame_metrics._families.labels.counts import BinaryCountsOf, Counts, CountsOf
from frame_metrics._families.labels.grades import GradedCountsOf, Scale
from frame_metrics._families.labels.options import (
    AVERAGE,
    BETA,
    GRADES,
    PENALTY,
    POS_LABEL,
    THRESHOLD,
)
from frame_metrics._families.labels.rules import (
    common_dtype,
    flagged_rows,
    positive_rows,
    require_same_kind,
    whole_labels,
)

FAMILY = Family(
    "labels",
    (TRUE_VALUES, PREDICTED_VALUES),
    options=[THRESHOLD, POS_LABEL, AVERAGE, BETA, PENALTY, GRADES],
    example=Example(
        {"y": [1, 1, 1, 1, 0, 0, 0, 0, 0], "p": [1, 1, 1, 0, 1, 1, 0, 0, 0]}, ("y", "p")
    ),
    title="Labels",
    notes=(
        "`pred` holds labels, or scores if `threshold` is given. Those without `average` that are "
        "no counts take any number of classes; their formula is given for two."
    ),
)


def is_yes_or_no(options: Options) -> bool:
    """Whether the options single out one class, to be scored against the rest."""
    return options["threshold"] is not None or options["pos_label"] is not None


def counts_at_threshold(metric: BoundMetric) -> tuple[Confusion, tuple[Check, ...]]:
    positive, checks = positive_rows(metric.inputs, metric.options["pos_label"])
    flagged = flagged_rows(metric.inputs, metric.options["threshold"])
    return Confusion.of_rows(metric.inputs, positive, flagged), checks


def _plan_rate(metric: BoundMetric) -> Plan:
    """One class against the rest, unless an average over classes is asked for."""
    if metric.options["threshold"] is None and not is_binary(metric.options):
        return _plan_every_class(metric, CountsOf(metric.inputs))
    return _plan_one_class(metric)


def _plan_agreement(metric: BoundMetric) -> Plan:
    """All classes, unless one is singled out."""
    if is_yes_or_no(metric.options):
        return _plan_one_class(metric)
    return _plan_every_class(metric, CountsOf(metric.inputs))


def _plan_graded_agreement(metric: BoundMetric) -> Plan:
    """With a penalty, the classes have an order and lie some steps apart."""
    if is_yes_or_no(metric.options) or metric.options["penalty"] is None:
        return _plan_agreement(metric)
    scale = Scale.of(metric.inputs, metric.options["labels"])
    return _plan_every_class(metric, GradedCountsOf(metric.inputs, scale.grades), scale)


def _plan_one_class(metric: BoundMetric) -> Plan:
    inputs, pos_label = metric.inputs, metric.options["pos_label"]
    if metric.options["threshold"] is not None:
        counts, checks = counts_at_threshold(metric)
        return Plan(inputs, label_formula(metric.function, counts, metric.options), checks)
    _require_comparable(inputs)
    if pos_label is not None:
        require_same_kind(inputs.truth, pos_label, "pos_label")
    positive = 1 if pos_label is None else pos_label
    # A term over the columns tp, fp, fn and tn, which the counts of the label pairs will fill.
    value = metric.function(TABLE)
    formula = Formula(
        BinaryCountsOf(inputs, pos_label), lambda counts: counts.binary(positive, value)
    )
    return Plan(inputs, summarized(formula), whole_labels(inputs))


def _plan_every_class(metric: BoundMetric, counts: Summary[Counts], *checks: Check) -> Plan:
    _require_comparable(metric.inputs)
    value = label_formula(metric.function, CLASSES, metric.options)
    formula = Formula(ClassCountsOf(counts), lambda classes: classes.evaluate(value))
    return Plan(metric.inputs, summarized(formula), (*whole_labels(metric.inputs), *checks))


def _require_comparable(inputs: Inputs) -> None:
    """Columns whose labels can never be equal have no common dtype."""
    common_dtype(inputs.truth, inputs.pred)


def _idle_in_rates(options: Options, forms: Forms) -> dict[str, str]:
    if is_binary(options) or options["threshold"] is not None:
        return {}
    return {"pos_label": "takes each class in turn as the positive one when given average="}


def _idle_in_grades(options: Options, forms: Forms) -> dict[str, str]:
    if is_yes_or_no(options):
        reason = "has only two classes when given threshold= or pos_label="
        return {"penalty": reason, "labels": reason}
    if options["penalty"] is None:
        return {"labels": "counts all mistakes alike without penalty="}
    return {}


def _in_threshold_table(function: Callable[[Any], Term], options: Options) -> Term:
    return label_formula(function, TABLE, options)


def _labels_or_scores(options: Options, n_classes: int) -> EstimatorOutput:
    if options["threshold"] is None:
        return EstimatorOutput(("predict",))
    return EstimatorOutput(("predict_proba", "decision_function"))


_DECISION = {"threshold": None, "pos_label": None}
_kind = partial(Kind, FAMILY, at_threshold=_in_threshold_table, estimator_output=_labels_or_scores)

# Functions of a `Confusion`. A rate can also be averaged over classes.
count_metric = _kind(_plan_one_class, _DECISION)
rate_metric = _kind(_plan_rate, {**_DECISION, "average": "binary"}, _idle_in_rates)
# Functions of `Classes`.
classes_metric = _kind(_plan_agreement, _DECISION)
graded_metric = _kind(_plan_graded_agreement, {"labels": None, **_DECISION}, _idle_in_grades)
