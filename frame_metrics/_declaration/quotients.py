"""Whether a metric is a ratio of sums, and so a weighted mean of any segments' scores."""

from __future__ import annotations

from frame_metrics._core.terms import Term, where
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.definition import Definition
from frame_metrics._declaration.slices import SliceTest
from frame_metrics._declaration.wilson import Wilson
from frame_metrics._evaluation.quotient import Quotient, as_quotient


def quotient_of(metric: BoundMetric, definition: Definition | None) -> Quotient | None:
    """The `definition` tells of metrics that read a summary. An average over units has none."""
    value = metric.plan.value
    if (found := as_quotient(value)) or definition is None:
        return found
    interval, slices = definition.interval, definition.slices
    if isinstance(interval, Wilson) and interval.applies(metric):
        among = interval.among and metric.with_function(interval.among).plan.value
        denominator: Term | None = metric.plan.inputs.total_weight if among is None else among
    else:
        denominator = slices.denominator_of(metric) if isinstance(slices, SliceTest) else None
    if denominator is None:
        return None
    return Quotient(where(denominator > 0, value * denominator, 0), denominator)
