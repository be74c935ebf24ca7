"""The test of a slice's residuals where rows are alike within clusters, or close in time."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr

from frame_metrics._analysis.diagnosis.residuals import Line
from frame_metrics._analysis.diagnosis.strata import in_unit_range, quotient
from frame_metrics._analysis.diagnosis.sums import Summands
from frame_metrics._analysis.intervals.blocks import MOST_RUNS, block_count, neighbour_correlation
from frame_metrics._core.arrays import Floats, Ints, Mask, sum_by
from frame_metrics._core.weights import effective_size


@dataclass(frozen=True)
class Dependence:
    # Each row's cluster or time, numbered in order.
    units: Ints
    count: int
    # Whether those are single times, which must be joined into blocks.
    fits_blocks: bool

    def p_value(
        self, summands: Summands, line: Line, sign: float, inside: Mask, left: Mask
    ) -> float:
        """Two-sided, for the sum of residual × line `inside`, which is part of the rows `left`.

        What a whole cluster shares, such as a stormy day, can hide a steady gap between its rows.
        So it is enough that the slice differs from the other rows of the same clusters.
        """
        residuals, variances = summands.residuals, summands.least_variances(slice(None))
        factors = in_unit_range(line.a + line.b * residuals.positions)
        values, sizes = sign * factors * residuals.values(slice(None)), factors**2 * variances
        if residuals.slack is not None:
            values = values - np.abs(factors) * residuals.slack * residuals.weights
        # A unit has three cells: its rows that are explained, the others outside, and those inside.
        cells = 3 * self.units + left + inside
        sums = np.array([sum_by(cells, x, 3 * self.count) for x in (values, sizes)])
        of_slice, of_all = sums[:, 2::3], sums[:, 1::3] + sums[:, 2::3]
        plain = self._t_test(of_slice, of_all)
        if residuals.is_one_sided or residuals.slack is not None or inside.sum() == left.sum():
            return plain
        share = quotient(of_slice[1], of_all[1])
        within = np.array([of_slice[0] - share * of_all[0], of_slice[1] * (1 - share)])
        return 2 * min(plain, self._t_test(within, within))

    def _t_test(self, part: Floats, whole: Floats) -> float:
        """Both have a row of the units' sums, and one of their sizes."""
        if self.fits_blocks:
            n_runs = np.array([min(self.count, MOST_RUNS)])
            effects = np.array([_off_the_mean(_joined(sums, n_runs[0])) for sums in (part, whole)])
            correlation = neighbour_correlation(effects, n_runs.repeat(2)).max(keepdims=True)
            (n_blocks,) = block_count(np.array([self.count]), n_runs, correlation)
            part, whole = _joined(part, n_blocks), _joined(whole, n_blocks)
        squared_sizes = np.array((part[1] ** 2).sum())
        freedom = effective_size(part[1].sum(), squared_sizes) - 1
        if freedom < 1:
            return 1.0
        # The slice may by luck lack the worst units, so it gets at least the spread of all.
        shared = (_off_the_mean(whole) ** 2).sum() / (whole[1] ** 2).sum() * squared_sizes
        variance = max((_off_the_mean(part) ** 2).sum() * (1 + 1 / freedom), shared)
        with np.errstate(divide="ignore", invalid="ignore"):
            return float(
                np.nan_to_num(2 * stdtr(freedom, -part[0].sum() / np.sqrt(variance)), nan=1)
            )


def _joined(sums: Floats, count: int) -> Floats:
    """Neighbouring units added up into `count` even blocks."""
    return np.add.reduceat(sums, np.arange(count) * sums.shape[1] // count, axis=1)


def _off_the_mean(sums: Floats) -> Floats:
    totals, sizes = sums
    return np.asarray(totals - sizes * quotient(totals.sum(), sizes.sum()))
