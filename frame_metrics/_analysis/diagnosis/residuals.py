"""Values that add up to about 0 in every slice of a perfect model, and the tests of their sums.

A slice is tested by its sums alone, so one pass serves a whole grid. With z a row's prediction,
each sum comes also times z and z², which gives the sum for any line a + bz of factors.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from frame_metrics._analysis.diagnosis.strata import Strata, in_unit_range, quotient
from frame_metrics._core.arrays import Floats, Ints, Mask
from frame_metrics._core.weights import effective_size

# The ways in which a line of factors can weigh the rows. "shift" weighs all alike, and "scale" by
# their predictions. "slope" sees nothing of a mere shift, and "offset" nothing of a mere factor.
Direction: TypeAlias = Literal["shift", "scale", "slope", "offset"]
# Below this share of the sums that it came from, a difference may be rounding.
ROUNDING = 1e-9
# Chance may leave a sum of amounts this many standard errors of its logarithm too low.
MOST_SHORTFALL = 4


class Line(NamedTuple):
    a: Floats | float
    b: Floats | float


@dataclass(frozen=True)
class Residuals:
    errors: Floats
    # The caller's weights, and what they are multiplied by to favour the more precise rows.
    weights: Floats
    precision: Floats | float
    # The variance of error × precision. It holds only up to a factor, unless it is `exact`.
    variance: Floats | float
    strata: Strata
    is_exact: bool = False
    # The directions in which to test. With "shift" alone, the predictions are not summed.
    directions: tuple[Direction, ...] = ("shift",)
    # If so, the errors of a perfect model have a mean of at most 0.
    is_one_sided: bool = False
    # By how much each error of a perfect model may be off on average, as with ties at a quantile.
    slack: Floats | None = None
    # The truths in the errors' unit, if they are amounts, which may have a long upper tail.
    amounts: Floats | None = None

    def centred(self, among: Mask) -> Residuals:
        """Without what these rows share with others of like predictions."""
        shared = self.strata.lines(self.errors, self.weights * self.precision * among)
        return replace(self, errors=self.errors - shared)

    @cached_property
    def values(self) -> Floats:
        return self.errors * self.weights * self.precision

    def least_variances(self, among: Mask) -> Floats:
        """The variance of each value, as these rows show it in its stratum or in all strata.

        A slice may by luck lack the rare large errors, so its own spread is not enough.
        """
        squares, weights = self.centred(among).values ** 2 * among, self.weights
        typical_weight = quotient(squares.sum(), (squares / weights).sum()) or weights.mean()
        shape = self.variance * weights
        overall = quotient(squares.sum(), (shape * among).sum())
        overall = max(overall, typical_weight) if self.is_exact else overall
        # A weight may be an exposure, whose variance grows as itself, or it may grow as its square.
        heavier = np.maximum(weights / typical_weight, 1)
        least = shape * heavier * np.maximum(self.strata.ratios(squares, shape * among), overall)
        # Errors without any noise must still have a scale.
        return np.asarray(least + ROUNDING * shape * (self.values**2).sum() / (shape.sum() or 1))

    def z_of_shortfall(self, rows: Mask, line: Line) -> float:
        """For amounts below their predictions, with the spread they would have at the right level.

        Rows that lack the rare large amounts have too low a spread as well as too low a mean.
        """
        assert self.amounts is not None
        factors = ((line.a + line.b * self.positions) * self.weights * self.precision)[rows]
        truths, errors = factors * self.amounts[rows], factors * self.errors[rows]
        if not truths.any():
            return -math.inf
        n_amounts = effective_size(truths.sum(), np.array(truths @ truths))
        shortfall = min(-errors.sum() / truths.sum(), math.expm1(MOST_SHORTFALL / n_amounts**0.5))
        return float(errors.sum() / (np.linalg.norm(errors + shortfall * truths) or 1e-300))

    @cached_property
    def positions(self) -> Floats:
        """The predictions around their median, where their squares lose the fewest digits."""
        return (self.strata.values - self._centre) / self._unit

    @property
    def origin(self) -> float:
        """The position of a prediction of 0."""
        return -self._centre / self._unit

    @cached_property
    def _centre(self) -> float:
        return float(np.median(self.strata.values[:: len(self.errors) // 1000 + 1]))

    @cached_property
    def _unit(self) -> float:
        return float(np.abs(self.strata.values - self._centre).max()) or 1.0

    @property
    def has_slope(self) -> bool:
        return "slope" in self.directions


@dataclass(frozen=True)
class Summands:
    """What each row adds to the sums of its slices."""

    residuals: Residuals
    least_variances: Floats

    @classmethod
    def of(cls, residuals: Residuals, among: Mask) -> Summands:
        return cls(residuals, residuals.least_variances(among))

    def columns(self, rows: Ints | slice) -> Floats:
        """In the order in which `ResidualSums` reads them."""
        residuals = self.residuals
        values, z = residuals.values[rows], residuals.positions[rows]
        parts = [values, values * values, self.least_variances[rows]]
        if residuals.slack is not None:
            parts.append((residuals.slack * residuals.weights)[rows])
        powers = 3 if residuals.has_slope else 1
        columns = np.empty((1 + powers * len(parts), len(values)))
        columns[0] = 1
        columns[1 : 1 + len(parts)] = parts
        for start in range(1 + len(parts), len(columns), len(parts)):
            np.multiply(columns[start - len(parts) : start], z, columns[start : start + len(parts)])
        return np.ascontiguousarray(columns.T)

    def sums(self, rows: Mask) -> ResidualSums:
        return ResidualSums(self.residuals, self.columns(np.flatnonzero(rows)).sum(axis=0))


class ResidualSums:
    """Of one slice, or of many along the first axis."""

    def __init__(self, residuals: Residuals, columns: Floats) -> None:
        self._residuals = residuals
        powers = 3 if residuals.has_slope else 1
        by_power = np.split(columns.T[1:], powers)
        self._values, self._squares, self._variances, *slack = np.swapaxes(by_power, 0, 1)
        self._slack = slack[0] if slack else None

    def line(self, direction: Direction) -> Line:
        if direction == "shift":
            return Line(1.0, 0.0)
        origin, (v, vz, vzz) = self._residuals.origin, self._variances
        if direction == "scale":
            return Line(-origin, 1.0)
        if direction == "slope":
            return Line(-vz, v)
        return Line(origin * vz - vzz, vz - origin * v)

    def z_score(self, direction: Direction) -> Floats:
        """With the larger of the variance that the slice shows and the least one."""
        line = self.line(direction)
        variance = np.maximum(_of_squares(self._squares, line), _of_squares(self._variances, line))
        return quotient(self._excess(line), np.sqrt(variance))

    @property
    def strongest_z(self) -> Floats:
        scores = [self.z_score(direction) for direction in self._residuals.directions]
        return np.max(np.abs(scores), axis=0)

    def fit(self, direction: Direction) -> Floats:
        """How much of the squared residuals a line explains, in units of their variance.

        It is greatest for the slice that is truly at fault. The z-score is not, since a large fault
        adds to the slice's variance.
        """
        line = self.line(direction)
        return quotient(self._excess(line) ** 2, _of_squares(self._variances, line))

    def _excess(self, line: Line) -> Floats:
        """The sum of the values, less what a perfect model is allowed."""
        total = line.a * self._values[0]
        if self._residuals.has_slope:
            total = total + line.b * self._values[1]
        if self._residuals.is_one_sided:
            return np.asarray(np.maximum(total, 0))
        if self._slack is None:
            return np.asarray(total)
        # By Cauchy and Schwarz, this is at least the sum of slack × |a + bz|.
        allowed = np.sqrt(np.maximum(self._slack[0], 0) * _of_squares(self._slack, line))
        return np.asarray(np.sign(total) * np.maximum(np.abs(total) - allowed, 0))


def _of_squares(sums: Floats, line: Line) -> Floats:
    """Σ x (a + bz)², from the sums of x, xz and xz²."""
    if len(sums) == 1:
        return np.asarray(np.maximum(sums[0], 0))
    outer = line.a**2 * sums[0] + line.b**2 * sums[2]
    total = outer + 2 * line.a * line.b * sums[1]
    return np.where(total > ROUNDING * np.abs(outer), total, 0)


def of_differences(differences: Floats, weights: Floats, distances: Floats) -> Residuals:
    """For losses less those of other answers, which lie at some distance from the model's."""
    strata, errors = Strata.of(distances), in_unit_range(differences)
    variance = strata.growth(errors**2) * (distances > 0)
    return Residuals(errors, weights, 1.0, variance, strata, is_one_sided=True)
