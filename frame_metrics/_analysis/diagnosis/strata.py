"""Strata of rows with like predictions, and how errors grow from one to the next."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from frame_metrics._core.arrays import Floats, Ints, sum_by

MOST_STRATA = 20
ROWS_A_STRATUM = 100
# The strata are cut by a sample of about this many rows.
SAMPLE = 20_000
# Of the typical size. It is added to each size, so that a prediction of 0 does not seem exact.
LEAST_SIZE = 0.25


@dataclass(frozen=True)
class Strata:
    """Equal numbers of rows, in the order of their values."""

    values: Floats
    codes: Ints
    count: int

    @classmethod
    def of(cls, values: Floats, most: int = MOST_STRATA) -> Strata:
        count = min(max(len(values) // ROWS_A_STRATUM, 1), most)
        sample = np.sort(values[:: len(values) // SAMPLE + 1])
        cuts = np.unique(sample[np.arange(1, count) * len(sample) // count])
        return cls(values, np.searchsorted(cuts, values, side="right"), len(cuts) + 1)

    def sums(self, parts: Floats | None) -> Floats:
        return sum_by(self.codes, parts, self.count)

    def ratios(self, parts: Floats, bases: Floats) -> Floats:
        """For each row, Σ parts / Σ bases in its stratum."""
        return quotient(self.sums(parts), self.sums(bases))[self.codes]

    def lines(self, errors: Floats, weights: Floats) -> Floats:
        """For each row, the height of its stratum's least-squares line through the errors."""
        offsets = self.values - self.ratios(weights * self.values, weights)
        # Where all values are equal, the offsets are rounding, and must give no slope.
        offsets[np.abs(offsets) <= 1e-9 * np.abs(self.values)] = 0
        offsets = in_unit_range(offsets)
        weighted = weights * offsets
        slopes = self.ratios(weighted * errors, weighted * offsets)
        return self.ratios(weights * errors, weights) + slopes * offsets

    def growth(self, magnitudes: Floats) -> Floats:
        """Each row's size to the power 0, 1 or 2, whichever the magnitudes follow best.

        Those are the variances of plain noise, of counts and of amounts. A factor for each stratum
        would fit better, but an outlier would then lower its own weight, and bias every sum.
        """
        sizes = np.abs(self.values)
        sample = sizes[:: len(sizes) // SAMPLE + 1]
        typical = np.median(sample) or sizes.mean()
        if not (typical and magnitudes.any()):
            return np.ones(len(sizes))
        sizes = sizes / typical + LEAST_SIZE
        laws = [np.ones(len(sizes)), sizes, sizes**2]
        step = np.log(sizes).mean()
        misfits = [
            power * step + np.log((magnitudes / law).mean()) for power, law in enumerate(laws)
        ]
        return laws[int(np.argmin(misfits))]


def quotient(numerator: Floats, denominator: Floats) -> Floats:
    """It is 0 where the denominator is not positive."""
    return np.divide(numerator, denominator, out=np.zeros_like(numerator), where=denominator > 0)


def in_unit_range(values: Floats) -> Floats:
    """Rescaled, so that their squares neither overflow nor vanish."""
    return values / (np.abs(values).max() or 1)
