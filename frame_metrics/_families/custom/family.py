"""The family of the metrics that users write."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from frame_metrics._core.terms import summarized
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.definition import Kind
from frame_metrics._declaration.estimator_output import EstimatorOutput
from frame_metrics._declaration.family import PREDICTED_VALUES, TRUE_VALUES, Family
from frame_metrics._declaration.options import Options
from frame_metrics._evaluation.checks import finite
from frame_metrics._evaluation.plan import Plan
from frame_metrics._families.custom.summaries import CustomOf

FAMILY = Family("custom", (TRUE_VALUES, PREDICTED_VALUES))


def _plan(metric: BoundMetric, takes_arrays: bool = False) -> Plan:
    inputs = metric.inputs
    is_numeric = inputs.truth.kind == "numbers"
    checks = (finite(inputs.truth, inputs.used, "a truth"),) if is_numeric else ()
    request = CustomOf(inputs, metric.name, metric.function, takes_arrays)
    return Plan(inputs, summarized(request), checks)


def _presumably_predictions(options: Options, n_classes: int) -> EstimatorOutput:
    return EstimatorOutput(("predict",), is_guess=True)


OF_EXPRESSIONS = Kind(FAMILY, _plan, estimator_output=_presumably_predictions)
OF_ARRAYS = replace(OF_EXPRESSIONS, planner=partial(_plan, takes_arrays=True))
