"""Whether a metric is a ratio of sums, and so a weighted mean of any segments' scores."""

from __future__ import annotations

from dataclasses import dataclass, replace

from frame_metrics._core.derivatives import gradient
from frame_metrics._core.terms import NO_ANSWER, Term, walk, where
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.definition import Definition
from frame_metrics._declaration.slices import SliceTest
from frame_metrics._declaration.wilson import Wilson
from frame_metrics._evaluation.plan import is_one_pass


@dataclass(frozen=True)
class Quotient:
    numerator: Term
    denominator: Term
    # Whether the metric is the root of the ratio, as rmse is.
    is_root: bool = False


def quotient_of(metric: BoundMetric, definition: Definition | None) -> Quotient | None:
    """The `definition` tells of metrics that read a summary. An average over units has none."""
    value = metric.plan.value
    if (found := _in_formula(value)) or definition is None:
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


def _in_formula(value: Term) -> Quotient | None:
    if value.op == "where" and value.operands[1] is NO_ANSWER:
        return _in_formula(value.operands[2])
    if value.op == "sqrt" and (inner := _in_formula(value.operands[0])):
        return None if inner.is_root else replace(inner, is_root=True)
    if value.op not in ("mul", "div"):
        return None
    first, second = value.operands
    if value.op == "div" and _is_sum(first) and _is_sum(second):
        return Quotient(first, second)
    if value.op == "mul" and _is_constant(first):
        first, second = second, first
    if _is_constant(second) and (inner := _in_formula(first)) and not inner.is_root:
        scaled = inner.numerator * second if value.op == "mul" else inner.numerator / second
        return replace(inner, numerator=scaled)
    return None


def _is_sum(term: Term) -> bool:
    """Whether it is made of sums over the rows, each times a constant."""
    slopes = gradient(term) if is_one_pass(term) else {}
    return bool(slopes) and all(s.op == "sum" and _is_constant(by) for s, by in slopes.items())


def _is_constant(term: Term) -> bool:
    return all(part.op in ("constant", "add", "sub", "mul", "div") for part in walk([term]))
