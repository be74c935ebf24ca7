"""The sums of residuals in slices, and how far they are from 0.

A slice is tested by its sums alone, so one pass serves a whole grid. With z a row's prediction,
each sum comes also times z and z², which gives the sum for any line a + bz of factors.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from frame_metrics._analysis.diagnosis.residuals import ROUNDING, Direction, Line, Residuals, at
from frame_metrics._analysis.diagnosis.strata import quotient, sample_of
from frame_metrics._analysis.slices.grids import (
    Grid,
    bins_of,
    bundles_of,
    cell_sums,
    n_cells,
    unbundled,
)
from frame_metrics._core.arrays import Floats, Ints, Mask
from frame_metrics._kernels.threads import in_threads, spans

# The first columns of any sums.
COUNT, SQUARES = 0, 2
# The columns of this many rows stay in the processor's cache.
BLOCK_ROWS = 1 << 14


@dataclass(frozen=True)
class Summands:
    """What each row adds to the sums of its slices."""

    residuals: Residuals
    # For each stratum, the factor that makes the residuals' `variance` true.
    scales: Floats
    typical_weight: float

    @classmethod
    def of(cls, residuals: Residuals, among: Mask) -> Summands:
        """With the spread that these rows show in each stratum, or in all if that is more."""
        places = np.flatnonzero(among)
        places = places[sample_of(len(places))]
        if not len(places):
            return cls(residuals, np.ones(residuals.strata.count), 1.0)
        strata, errors = residuals.strata.among(places), residuals.errors[places]
        weights = residuals.weights[places]
        factors = weights * at(residuals.precision, places)
        shape = weights * at(residuals.variance, places)
        squares = ((errors - strata.lines(errors, factors)) * factors) ** 2
        typical_weight = float(quotient(squares.sum(), (squares / weights).sum()) or weights.mean())
        # Errors without any noise must still have a scale.
        noise = squares.sum() + ROUNDING * ((errors * factors) ** 2).sum()
        overall = max(noise / shape.sum(), typical_weight * residuals.is_exact)
        return cls(residuals, np.maximum(strata.ratios(squares, shape), overall), typical_weight)

    def least_variances(self, rows: Ints | slice) -> Floats:
        """A slice may by luck lack the rare large errors, so the spread in it is not enough."""
        residuals, weights = self.residuals, self.residuals.weights[rows]
        # A weight may be an exposure, whose variance grows as itself, or it may grow as its square.
        weighed = weights * np.maximum(weights / self.typical_weight, 1)
        return weighed * at(residuals.variance, rows) * self.scales[residuals.strata.codes[rows]]

    def columns(self, rows: Ints) -> Floats:
        """In the order in which `ResidualSums` reads them."""
        residuals = self.residuals
        values = residuals.values(rows)
        parts = [values, values * values, self.least_variances(rows)]
        if residuals.slack is not None:
            parts.append(residuals.slack[rows] * residuals.weights[rows])
        if residuals.has_slope:
            z = residuals.positions[rows]
            parts += [part * power for power in (z, z * z) for part in parts]
        return np.stack([np.ones(len(rows)), *parts], axis=1)

    def in_cells(self, rows: Mask, grids: Sequence[Grid]) -> list[Floats]:
        """The sums of the columns over some rows, in all and then in the cells of each grid."""
        places = np.flatnonzero(rows)
        bundles = bundles_of(grids)
        # Each block's sums are added to the others, which must not be most of the work.
        step = max([BLOCK_ROWS, *map(n_cells, bundles)])

        def of_span(span: slice) -> list[Floats]:
            found, some = [np.zeros(1)] * (1 + len(bundles)), places[span]
            for start in range(0, max(len(some), 1), step):
                columns = self.columns(block := some[start : start + step])
                cells = [cell_sums(bins_of(bundle), columns, block) for bundle in bundles]
                found = [*map(np.add, found, [np.einsum("ij->j", columns), *cells])]
            return found

        by_span = in_threads(of_span, spans(len(places)))
        total, *cells = (np.sum(parts, axis=0) for parts in zip(*by_span, strict=True))
        return [total, *(unbundled(grid, bundles, cells) for grid in grids)]

    def sums(self, rows: Mask) -> ResidualSums:
        return ResidualSums(self.residuals, self.in_cells(rows, [])[0])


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
