"""Values that add up to about 0 in every slice of a perfect model."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from frame_metrics._analysis.diagnosis.strata import Strata, quotient, sample_of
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
    # Whether a perfect model's errors have a mean of at most 0, rather than of just 0.
    is_one_sided: bool = False
    # Whether all rows together can be at fault, or only a slice.
    tests_all_rows: bool = True
    # By how much each error of a perfect model may be off on average, as with ties at a quantile.
    slack: Floats | None = None
    # The truths in the errors' unit, if they are amounts, which may have a long upper tail.
    amounts: Floats | None = None

    def centred(self, among: Mask) -> Residuals:
        """Without what these rows share with others of like predictions."""
        shared = self.strata.lines(self.errors, self.weights * self.precision * among)
        return replace(self, errors=self.errors - shared)

    def values(self, rows: Ints | slice) -> Floats:
        return self.errors[rows] * self.weights[rows] * at(self.precision, rows)

    def size(self, rows: Ints, direction: Direction) -> float:
        """The shift, factor or slope of the errors in some rows, by least squares."""
        weights, along = self.weights[rows] * at(self.precision, rows), np.ones(len(rows))
        if direction != "shift":
            along = self.positions[rows]
            along = along - (
                self.origin if direction == "scale" else np.average(along, None, weights)
            )
        return float(
            quotient((weights * along * self.errors[rows]).sum(), (weights * along**2).sum())
        )

    def z_of_shortfall(self, rows: Ints, line: Line) -> float:
        """For amounts below their predictions, with the spread they would have at the right level.

        Rows that lack the rare large amounts have too low a spread as well as too low a mean.
        """
        assert self.amounts is not None
        factors = (line.a + line.b * self.positions[rows]) * self.weights[rows]
        factors = factors * at(self.precision, rows)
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
        return float(np.median(self.strata.values[sample_of(len(self.errors))]))

    @cached_property
    def _unit(self) -> float:
        return float(np.abs(self.strata.values - self._centre).max()) or 1.0

    @property
    def has_slope(self) -> bool:
        return "slope" in self.directions


def at(values: Floats | float, rows: Ints | slice) -> Floats | float:
    """One number stands for every row."""
    return values[rows] if isinstance(values, np.ndarray) else values
