"""Each side's share of some bins, and how far chance explains the gaps between them.

A bin's *gap* is the difference between its shares of the two sides. A bin is *sparse* if it expects
too few rows for Pearson's test, and then the G-test, which holds up with few, is used on it too.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import chdtrc, chdtri, erfc

from frame_metrics._core.arrays import Floats, Ints, Mask, sum_by
from frame_metrics._core.p_values import smallest_adjusted

# A number within this share of a limit counts as reaching it, so that rounding decides nothing.
ROUNDING = 1e-10
# Chance adds about 1 / rows to the PSI for each bin, so bins of this many rows add 0.05 in all.
ENOUGH_ROWS = 20
# The chance that any bin of an unchanged group stands out.
STANDING_OUT = 0.002
# Yates' continuity correction, in rows.
YATES = 0.5
# A bin's term of chi-squared that is at most this needs no check, however few rows it has.
ORDINARY_TERM = 2.5
# A larger p-value than this says that chance explains the gaps.
BY_CHANCE = 0.05


def reaches(values: Floats, limit: Floats | float) -> Mask:
    return values >= limit * (1 - ROUNDING)


@dataclass(frozen=True)
class Sizes:
    """For each group, the effective number of rows on either side."""

    current: Floats
    reference: Floats

    @cached_property
    def joint(self) -> Floats:
        """The size of one sample whose shares vary as much as the gaps between these two."""
        return np.nan_to_num(self.current * self.reference / (self.current + self.reference))


@dataclass(frozen=True)
class Bins:
    """The bins of all groups, in any order. Only groups with rows on both sides have any."""

    sizes: Sizes
    group: Ints
    # Row 0 has each bin's share of its side's weight. With weights, row 1 has that of the squares.
    current: Floats
    reference: Floats
    # A factor on the variance of each gap. It is above 1 for a pool of rare categories.
    clumping: Floats | float = 1.0
    # For categories: how many each group has, before the rare ones are dropped or pooled.
    candidates: Floats | None = None

    def sum(self, values: Floats | Mask | None) -> Floats:
        """Over the bins of each group. None counts them."""
        return sum_by(self.group, values, len(self.sizes.current))

    @cached_property
    def shares(self) -> Floats:
        """A row for the frame, and one for the reference."""
        return np.array([self.current[0], self.reference[0]])

    @cached_property
    def expected(self) -> Floats:
        """The rows that the smaller side would have in each bin, if nothing had changed."""
        return np.minimum(*self._rows) * self.pooled[0]

    @cached_property
    def stands_out(self) -> Mask:
        """Whether a bin's gap is beyond chance by itself, allowing for the number of bins."""
        found = np.zeros(len(self.group), np.bool_)
        # The test costs logarithms, and nothing within three standard errors can pass it.
        unusual = np.flatnonzero(self._pearson > 3**2)
        p_values = erfc(np.sqrt(self._g_statistic(unusual, YATES) / 2))
        found[unusual] = p_values * self._n_tests[self.group[unusual]] < STANDING_OUT
        return found

    def p_value(self) -> Floats:
        """Pearson's test of each group. With a sparse bin, also each bin against the rest."""
        count, is_tested = self.sum(None), reaches(self.expected, 1)
        freedom = np.minimum(self.sum(is_tested), count - 1)
        of_all = np.where(freedom > 0, chdtrc(freedom, self.sum(self.chi_squared * is_tested)), 1)
        has_sparse = self.sum(self._is_sparse) > 0
        adjusted = smallest_adjusted(
            # With two bins both tests ask the same, and the G-test is the safer one.
            np.where(has_sparse & (count == 2), np.nan, of_all),
            np.where(has_sparse, self._p_value_of_worst_bin(has_sparse), np.nan),
        )
        return np.where(count > 1, adjusted, 1.0)

    def _p_value_of_worst_bin(self, is_wanted: Mask) -> Floats:
        """For some groups: the smallest of the bins' G-tests, times the number of tests."""
        # Chance gives some bin a statistic of log(number of tests), so smaller ones are skipped.
        may_matter = self._pearson > np.log(self._n_tests)[self.group]
        tested = np.flatnonzero(is_wanted[self.group] & may_matter)
        largest = np.zeros(len(is_wanted))
        np.maximum.at(largest, self.group[tested], self._g_statistic(tested, YATES))
        p_value: Floats = np.minimum(erfc(np.sqrt(largest / 2)) * self._n_tests, 1.0)
        return p_value

    @cached_property
    def _n_tests(self) -> Floats:
        """One for each bin, but two bins make only one: each is the rest of the other."""
        count = self.sum(None) if self.candidates is None else self.candidates
        return np.where(count == 2, 1.0, count)

    @cached_property
    def _rows(self) -> tuple[Floats, Floats]:
        return self.sizes.current[self.group], self.sizes.reference[self.group]

    @cached_property
    def pooled(self) -> Floats:
        """Each bin's shares of both sides together."""
        n, m = self._rows
        return np.clip(self.reference + n / (n + m) * (self.current - self.reference), 0.0, 1.0)

    @cached_property
    def inflation(self) -> Floats:
        """A factor on each gap's variance, as heavy rows in or outside the bin count as fewer."""
        if len(self.current) == 1:
            return np.broadcast_to(self.clumping, len(self.group))
        share, squares = self.pooled
        inside = squares / np.maximum(share, ROUNDING)
        outside = (1 - squares) / np.maximum(1 - share, ROUNDING)
        inflation: Floats = np.maximum(inside, outside).clip(1.0) * self.clumping
        return inflation

    @cached_property
    def _is_sparse(self) -> Mask:
        return ~reaches(self.expected / self.inflation, ENOUGH_ROWS)

    @cached_property
    def _pearson(self) -> Floats:
        """Pearson's statistic of each bin against the rest."""
        share = self.pooled[0]
        gap = self.current[0] - self.reference[0]
        variance = np.maximum(share * (1 - share), ROUNDING) * self.inflation
        found: Floats = self.sizes.joint[self.group] * gap**2 / variance
        return found

    @cached_property
    def chi_squared(self) -> Floats:
        """Each bin's term. In a sparse bin Pearson's would overrate a few rows, so G caps it."""
        terms: Floats = self._pearson * (1 - self.pooled[0])
        large = np.flatnonzero(self._is_sparse & (terms > ORDINARY_TERM))
        g = self._g_statistic(large, correction=0.0) * (1 - self.pooled[0][large])
        terms[large] = np.clip(g, ORDINARY_TERM, terms[large])
        return terms

    def _g_statistic(self, bins: Ints, correction: float) -> Floats:
        """G of some bins against the rest. Corrected by half a row, it is near Fisher's test."""
        n, m = (rows[bins] / self.inflation[bins] for rows in self._rows)
        share = self.pooled[0][bins]
        surplus = n * (self.current[0][bins] - share)
        surplus -= np.clip(surplus, -correction, correction)
        half = np.zeros(len(bins))
        for rows, moved in ((n, surplus), (m, -surplus)):
            for expected, gap in ((rows * share, moved), (rows * (1 - share), -moved)):
                observed = expected + gap
                half += np.where(observed > ROUNDING, observed * np.log1p(gap / expected), 0.0)
        return np.maximum(2 * half, 0.0)


def credible_shares(bins: Bins, p_value: Floats) -> Floats:
    """A row of shares for each side, without the part of the thin bins' gaps that is chance.

    Left in, it would inflate the PSI. Where some bins stand out, the others have surely lost the
    share that those gained. Only how they divide the rest is in doubt, so they are judged alone.
    """
    rows = bins.sizes.joint[bins.group] * bins.shares.max(axis=0) / bins.inflation
    is_thin = ~(reaches(rows, ENOUGH_ROWS) | bins.stands_out)
    if not bins.stands_out.any():
        return np.where(is_thin, _shrunk(bins, is_thin, p_value), bins.shares)
    others, remainder = _other_bins(bins)
    is_thin &= (remainder > ROUNDING).all(axis=0)
    # A bin that stands out makes its group's p-value small, which says nothing about the others.
    p_value = np.where(bins.sum(bins.stands_out) > 0, 1.0, p_value)
    return np.where(is_thin, remainder * _shrunk(others, is_thin, p_value), bins.shares)


def _other_bins(bins: Bins) -> tuple[Bins, Floats]:
    """The bins that do not stand out, scaled to sum to 1, and the share of each side they had."""
    sides, stands_out = (bins.current, bins.reference), bins.stands_out
    # By side, by weights or their squares, and by group.
    remainder = np.array([[1 - bins.sum(row * stands_out) for row in side] for side in sides])
    remainder = remainder.clip(ROUNDING)
    weight, squares = remainder[:, 0], remainder[:, -1]
    rows = np.array([bins.sizes.current, bins.sizes.reference]) * weight**2 / squares
    remainder = remainder.take(bins.group, -1)
    current, reference = np.array(sides) * ~stands_out / remainder
    return Bins(Sizes(*rows), bins.group, current, reference, bins.clumping), remainder[:, 0]


def _shrunk(bins: Bins, is_thin: Mask, p_value: Floats) -> Floats:
    """Shrink the gaps of each group by one factor, since no thin bin says much alone.

    The factor takes from the thin bins' chi-squared what chance gives it: its mean and two standard
    deviations. Another test may see more, such as how far a few numbers have moved. So chi-squared
    counts as at least the value that would give the group's `p_value`.
    """
    count, chi_squared = bins.sum(is_thin), bins.sum(np.where(is_thin, bins.chi_squared, 0.0))
    moved = np.flatnonzero((p_value < BY_CHANCE) & (count > 0))
    chi_squared[moved] = np.maximum(chi_squared[moved], chdtri(count[moved], p_value[moved]))
    by_chance = count + 2 * np.sqrt(2 * count)
    factor = np.sqrt(np.fmax(1 - by_chance / chi_squared, 0.0))[bins.group]
    shrunk: Floats = bins.pooled[0] + factor * (bins.shares - bins.pooled[0])
    return shrunk


def search_keys(segment: Ints, value: Floats | float) -> np.ndarray:
    """NumPy orders complex numbers by their real part first, so one search serves all segments."""
    keys = segment.astype(np.complex128)
    keys.imag = value
    return keys
