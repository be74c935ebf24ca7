"""What every metric that a user writes declares."""

from __future__ import annotations

from collections.abc import Callable
from math import inf
from typing import Any

from frame_metrics._core.terms import summarized
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.definition import Definition, Direction, Kind
from frame_metrics._declaration.intervals import Resample
from frame_metrics._declaration.slices import NoSlices
from frame_metrics._evaluation.checks import finite
from frame_metrics._evaluation.plan import Plan
from frame_metrics._families.custom.family import FAMILY
from frame_metrics._families.custom.summaries import CustomOf


def _plan(metric: BoundMetric) -> Plan:
    inputs = metric.inputs
    is_numeric = inputs.truth.kind == "numbers"
    checks = (finite(inputs.truth, inputs.used, "a truth"),) if is_numeric else ()
    return Plan(inputs, summarized(CustomOf(inputs, metric.name, metric.function)), checks)


_KIND = Kind(FAMILY, _plan)


def custom_definition(name: str, function: Callable[..., Any], direction: Direction) -> Definition:
    return Definition(
        name,
        _KIND,
        function,
        own_options={},
        direction=direction,
        range=(-inf, inf),
        formula="",
        interval=Resample(),
        slices=NoSlices(instead="mae, accuracy or log_loss"),
    )
