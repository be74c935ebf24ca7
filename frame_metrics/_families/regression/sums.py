"""Sums, extremes and spread of row terms: what regression formulas are made of."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Self

from frame_metrics._core.rounding import is_rounding, rounding_of
from frame_metrics._core.terms import (
    ALWAYS,
    Operand,
    Term,
    Variance,
    greatest,
    least,
    per_row,
    ratio,
    refined,
    summarized,
    where,
)
from frame_metrics._evaluation.checks import Forbid, finite, require_numbers
from frame_metrics._evaluation.evaluation import Check
from frame_metrics._evaluation.inputs import PREDICTION, TRUTH, Inputs
from frame_metrics._evaluation.plan import Plan

# A sum of n squares is off by about sqrt(n) roundings. So mean(x²) − mean(x)² keeps ten digits
# if it is at least this share of sqrt(n) × mean(x²).
TRUSTED_SPREAD = 4e-6


class Sums:
    """One model's rows in a group. Every aggregate is weighted, and leaves missing rows out."""

    def __init__(self, inputs: Inputs, purpose: str) -> None:
        truths = [inputs.truth] if inputs.given(TRUTH) else []
        for column in (*truths, *inputs.columns_in(PREDICTION)):
            require_numbers(column, purpose)
        self.inputs = inputs
        self.purpose = purpose
        self.checks: list[Check] = [finite(truth, inputs.used, "a truth") for truth in truths]

    def plan(self, formula: Callable[[Self], Term]) -> Plan:
        # The formula adds the checks that it needs, so it must run before they are read.
        value = formula(self)
        return Plan(self.inputs, value, tuple(self.checks))

    @cached_property
    def truth(self) -> Term:
        """Looked up only on demand, since a metric of the predictions alone is given none."""
        return self.inputs.truth.number

    @cached_property
    def pred(self) -> Term:
        """Looked up only on demand, since `fm.quantiles` without a median has no such column."""
        return self.inputs.pred.number

    @cached_property
    def error(self) -> Term:
        return self.truth - self.pred

    def require(self, value: Term, inside: Term, domain: str) -> None:
        """Refuse the truth or the prediction wherever it is not `inside` a domain."""
        column = self.inputs.truth if value is self.truth else self.inputs.pred
        message = (
            f"holds {{}}, but {self.purpose} needs values {domain}. "
            "Clip the column, or choose a metric without logarithms or powers."
        )
        self.checks.append(Forbid(column, ~inside & self.inputs.used, message))

    def sum(self, value: Operand, among: Term = ALWAYS) -> Term:
        return self.inputs.sum(value, among)

    def mean(self, value: Term, among: Term = ALWAYS) -> Term:
        return ratio(self.sum(value, among), self.sum(1, among))

    def max(self, value: Term) -> Term:
        return greatest(value, self.inputs.used)

    def rounding(self, value: Term) -> float:
        """The share of its size by which the truth or the prediction may vary by rounding."""
        columns = self.inputs.truth, *self.inputs.columns_in(PREDICTION)
        return next((rounding_of(column.dtype) for column in columns if column.number is value), 0)

    def is_constant(self, value: Term) -> Term:
        """Whether it varies by rounding at most. Dividing by such a spread would give noise."""
        # Taken from the mean, so that the extremes travel with the other sums of a second pass.
        deviation = value - per_row(self.mean(value))
        spread = self.max(deviation) - least(deviation, self.inputs.used)
        return is_rounding(spread, self.mean(value), self.rounding(value))

    def quantile(self, value: Term, share: float) -> Term:
        # Imported here, since it loads all the code for rankings.
        from frame_metrics._families.regression.quantiles import QuantileOf

        return summarized(QuantileOf(self.inputs, value, share))

    def variance(self, value: Term) -> Term:
        return self.covariance(value, value)

    def covariance(self, a: Term, b: Term) -> Term:
        """Exactly 0 for a constant. It takes a second pass only where an offset makes it needed."""
        off_a, off_b = (value - per_row(self.mean(value)) for value in (a, b))
        is_constant = self.is_constant(a) | self.is_constant(b)
        careful = where(is_constant, 0, self._raw_covariance(off_a, off_b))
        is_single = self.inputs.n.eq(1) & (self.sum(1) > 0)
        trusted = (self._is_well_spread(a) & self._is_well_spread(b)) | self.sum(1).eq(0)
        quick = where(is_single, 0, self._raw_covariance(a, b))
        is_plain_variance = a is b and self.inputs.weight is None
        same_as = Variance(a, self.inputs.used, self.rounding(a)) if is_plain_variance else None
        return refined(quick, trusted | is_single, careful, same_as)

    def _raw_covariance(self, a: Term, b: Term) -> Term:
        return self.mean(a * b) - self.mean(a) * self.mean(b)

    def _is_well_spread(self, value: Term) -> Term:
        floor = TRUSTED_SPREAD * self.inputs.n.sqrt() * self.mean(value * value)
        return self._raw_covariance(value, value) >= floor
