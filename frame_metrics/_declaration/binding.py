"""From the metrics that a call has chosen to the same metrics on its columns."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import Any

from frame_metrics._core.columns import Column
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.definition import ChosenMetric, Definition
from frame_metrics._declaration.options import Call
from frame_metrics._evaluation.inputs import Inputs


def bind(
    metric: ChosenMetric, call: Call, models: Sequence[Inputs], together: Sequence[ChosenMetric]
) -> list[BoundMetric]:
    """The metric for each model. `together` has all the metrics of the call."""
    definition, kind = metric.definition, metric.definition.kind
    if kind.bind_options:
        options = tuple(kind.bind_options(metric, call, models).items())
    else:
        options = tuple(metric.bound_options(call).items())
    shared_work = None
    if kind.shared_work:
        shared_work = kind.shared_work(metric, [m for m in together if m.definition.kind is kind])
    # Another frame must not be kept alive by the cache.
    make = _bound if metric.frame_options else _remembered
    return [make(definition, inputs, options, shared_work) for inputs in models]


def _bound(
    definition: Definition,
    inputs: Inputs,
    named_options: tuple[tuple[str, Any], ...],
    shared_work: Hashable,
) -> BoundMetric:
    options = dict(named_options)
    columns = [value for value in options.values() if isinstance(value, Column)]
    return BoundMetric(
        definition.name,
        definition.function_with(options),
        definition.kind.planner,
        inputs.including(*columns) if columns else inputs,
        options,
        definition.result == "count",
        shared_work,
    )


# Making a plan can take longer than running it on a small frame.
_remembered = lru_cache(maxsize=256)(_bound)
