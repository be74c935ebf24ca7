"""Strata of rows with like predictions, and how errors grow from one to the next."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from frame_metrics._core.arrays import Floats, Ints, sum_by

MOST_STRATA = 20
ROWS_A_STRATUM = 100
# What need not be exact, such as a spread, is measured on about this many rows.
SAMPLE = 30_000
# This share of the typical size is added to each, so that a prediction of 0 does not seem exact.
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
        rising = np.sort(values[sample_of(len(values))])
        cuts = np.unique(rising[np.arange(1, count) * len(rising) // count])
        # With so few cuts, comparing with each is several times as fast as a binary search.
        codes = np.zeros(len(values), np.uint8)
        for cut in cuts:
            codes += values >= cut
        return cls(values, codes.astype(np.int64), len(cuts) + 1)

    @classmethod
    def one(cls, length: int) -> Strata:
        return cls(np.zeros(length), np.zeros(length, np.int64), 1)

    def among(self, rows: Ints) -> Strata:
        return Strata(self.values[rows], self.codes[rows], self.count)

    def ratios(self, parts: Floats, bases: Floats) -> Floats:
        """For each stratum, Σ parts / Σ bases."""
        return quotient(self._sums(parts), self._sums(bases))

    def lines(self, errors: Floats, weights: Floats) -> Floats:
        """For each row, the height of its stratum's least-squares line through the errors."""
        totals, codes = self._sums(weights), self.codes
        centres = quotient(self._sums(weights * self.values), totals)
        offsets = in_unit_range(self.values - centres[codes])
        weighted = weights * offsets
        spreads = self._sums(weighted * offsets)
        # Where all values are equal, the offsets are one rounding error, which gives no slope.
        spreads[spreads <= 2 * quotient(self._sums(weighted) ** 2, totals)] = 0
        slopes = quotient(self._sums(weighted * errors), spreads)
        return quotient(self._sums(weights * errors), totals)[codes] + slopes[codes] * offsets

    def _sums(self, parts: Floats) -> Floats:
        return sum_by(self.codes, parts, self.count)


def growth(values: Floats, magnitudes: Floats, rows: Ints) -> Floats:
    """Each value's size to the power 0, 1 or 2, whichever the magnitudes of some rows follow best.

    Those are the variances of plain noise, of counts and of amounts. A factor for each stratum
    would fit better, but an outlier would then lower its own weight, and bias every sum.
    """
    sizes = np.abs(values)
    typical = np.median(sizes[rows]) or sizes.mean()
    if not (typical and magnitudes.any()):
        return np.ones(len(sizes))
    sizes = sizes / typical + LEAST_SIZE
    step = np.log(sizes[rows]).mean()
    misfits = [k * step + np.log((magnitudes / sizes[rows] ** k).mean()) for k in range(3)]
    return sizes ** int(np.argmin(misfits))


@lru_cache(maxsize=8)
def sample_of(length: int) -> Ints:
    """Rising places. They are drawn, since even steps might all fall on one weekday."""
    if length <= SAMPLE:
        return np.arange(length)
    return np.unique(np.random.default_rng(0).integers(0, length, SAMPLE))


def quotient(numerator: Floats, denominator: Floats) -> Floats:
    """It is 0 where the denominator is not positive."""
    return np.divide(numerator, denominator, out=np.zeros_like(numerator), where=denominator > 0)


def in_unit_range(values: Floats) -> Floats:
    """Rescaled, so that their squares neither overflow nor vanish."""
    return values / (max(values.max(), -values.min()) or 1)
