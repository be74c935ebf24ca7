"""The numerator and the denominator of a formula that is a ratio of sums."""

from __future__ import annotations

from dataclasses import dataclass, replace

from frame_metrics._core.derivatives import gradient
from frame_metrics._core.terms import NO_ANSWER, ONE, Term, greatest, least, walk
from frame_metrics._evaluation.plan import is_one_pass


@dataclass(frozen=True)
class Quotient:
    numerator: Term
    denominator: Term
    # Whether the metric is the root of the ratio, as rmse is.
    is_root: bool = False

    @property
    def extremes(self) -> tuple[Term, ...]:
        """For a plain mean, the least and the greatest of what it averages. Otherwise nothing."""
        if self.is_root or not self.numerator.op == self.denominator.op == "sum":
            return ()
        (value, rows), (weight, same_rows) = self.numerator.operands, self.denominator.operands
        each = value if weight is ONE else value / weight
        return (least(each, rows), greatest(each, rows)) if rows is same_rows else ()


def as_quotient(value: Term) -> Quotient | None:
    """None unless the term is one sum over another, times a constant or under a root."""
    if value.op == "where" and value.operands[1] is NO_ANSWER:
        return as_quotient(value.operands[2])
    if value.op == "sqrt" and (inner := as_quotient(value.operands[0])):
        return None if inner.is_root else replace(inner, is_root=True)
    if value.op not in ("mul", "div"):
        return None
    first, second = value.operands
    if value.op == "div" and _is_sum(first) and _is_sum(second):
        return Quotient(first, second)
    if value.op == "mul" and _is_constant(first):
        first, second = second, first
    if _is_constant(second) and (inner := as_quotient(first)) and not inner.is_root:
        scaled = inner.numerator * second if value.op == "mul" else inner.numerator / second
        return replace(inner, numerator=scaled)
    return None


def _is_sum(term: Term) -> bool:
    """Whether it is made of sums over the rows, each times a constant."""
    slopes = gradient(term) if is_one_pass(term) else {}
    return bool(slopes) and all(s.op == "sum" and _is_constant(by) for s, by in slopes.items())


def _is_constant(term: Term) -> bool:
    return all(part.op in ("constant", "add", "sub", "mul", "div") for part in walk([term]))
