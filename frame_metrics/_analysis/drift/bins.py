"""Each side's share of some bins, and how far chance explains the gaps between them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import chdtrc, chdtri, erfc

from frame_metrics._core.arrays import Floats, Ints, Mask, sum_by
from frame_metrics._core.p_values import smallest_adjusted

# A number that falls short of a limit by less than this part of it does so by rounding alone.
ROUNDING = 1e-10
# Chance adds about 1 / rows to the PSI for each bin, so bins of this many rows add 0.05 in all.
ENOUGH_ROWS = 20
# The chance that any bin of an unchanged group stands out.
STANDING_OUT = 0.002
# A larger p-value than this says that chance explains the gaps.
BY_CHANCE = 0.05
# Up to here, a bin's term of chi-squared can be trusted however few its rows.
ORDINARY_TERM = 2.5


def reaches(values: Floats, limit: Floats | float) -> Mask:
    return values >= limit * (1 - ROUNDING)


@dataclass(frozen=True)
class Sizes:
    """For each group, the effective number of rows on either side."""

    current: Floats
    reference: Floats

    @cached_property
    def joint(self) -> Floats:
        """The rows that would be as noisy against an endless reference as these two sides are."""
        return np.nan_to_num(self.current * self.reference / (self.current + self.reference))


@dataclass(frozen=True)
class Bins:
    """The bins of all groups, in any order. Only groups with rows on both sides have any."""

    sizes: Sizes
    group: Ints
    # A row for each bin's share of its side's weight. With weights, one for their squares too.
    current: Floats
    reference: Floats
    # By how much the way in which a bin was chosen can raise the variance of its gap.
    clumping: Floats | float = 1.0
    # For each group, how many bins these were picked from, if more than they are.
    candidates: Floats | None = None

    def sum(self, values: Floats | Mask | None) -> Floats:
        return sum_by(self.group, values, len(self.sizes.current))

    @cached_property
    def expected(self) -> Floats:
        """The rows that the smaller side would have in each bin, if nothing had changed."""
        return np.minimum(*self._rows) * self._pooled[0]

    @cached_property
    def stands_out(self) -> Mask:
        """Whether a bin's gap is beyond chance by itself, even among so many bins."""
        found = np.zeros(len(self.group), np.bool_)
        # The test costs logarithms, and nothing within three standard errors can pass it.
        unusual = np.flatnonzero(self._pearson > 9)
        p_values = erfc(np.sqrt(self._deviance(unusual, correction=0.5) / 2))
        found[unusual] = p_values * self._n_tests[self.group[unusual]] < STANDING_OUT
        return found

    def credible_shares(self, p_value: Floats) -> Floats:
        """A row of shares for each side, without the part of the thin bins' gaps that is chance.

        What the bins that stand out have gained, the rest have surely lost. So only the way in
        which the rest divide what is left to them is in doubt.
        """
        shares = np.array([self.current[0], self.reference[0]])
        rows = self.sizes.joint[self.group] * shares.max(axis=0) / self._inflation
        is_thin = ~(reaches(rows, ENOUGH_ROWS) | self.stands_out)
        if not self.stands_out.any():
            return np.where(is_thin, self._shrunk(is_thin, p_value), shares)
        rest, left = self._rest()
        is_thin &= (left > ROUNDING).all(axis=0)
        # The p-value says nothing about the rest, where a bin that stands out accounts for it.
        p_value = np.where(self.sum(self.stands_out) > 0, 1.0, p_value)
        return np.where(is_thin, left * rest._shrunk(is_thin, p_value), shares)

    def _rest(self) -> tuple[Bins, Floats]:
        """The bins that do not stand out as a sample by themselves, and its share of each side."""
        sides = self.current, self.reference
        left = np.array([[1 - self.sum(row * self.stands_out) for row in side] for side in sides])
        left = left.clip(ROUNDING)
        rows = np.array([self.sizes.current, self.sizes.reference]) * left[:, 0] ** 2 / left[:, -1]
        left = left.take(self.group, -1)
        current, reference = np.array(sides) * ~self.stands_out / left
        return Bins(Sizes(*rows), self.group, current, reference, self.clumping), left[:, 0]

    def _shrunk(self, is_thin: Mask, p_value: Floats) -> Floats:
        """No thin bin says much alone, so those of a group are judged together.

        Their gaps shrink until their chi-squared has lost what chance gives it. A test that sees
        more than chi-squared does, such as how far a few numbers have moved, raises it to match.
        """
        count, found = self.sum(is_thin), self.sum(np.where(is_thin, self._chi_squared, 0.0))
        clear = np.flatnonzero((p_value < BY_CHANCE) & (count > 0))
        found[clear] = np.maximum(found[clear], chdtri(count[clear], p_value[clear]))
        by_chance = count + 2 * np.sqrt(2 * count)
        kept = np.sqrt(np.fmax(1 - by_chance / found, 0.0))[self.group]
        pooled = self._pooled[0]
        shrunk: Floats = pooled + kept * (np.array([self.current[0], self.reference[0]]) - pooled)
        return shrunk

    def p_value(self) -> Floats:
        """Pearson's test. Where it cannot be trusted, also a test of each bin against the rest."""
        count, is_tested = self.sum(None), reaches(self.expected, 1)
        freedom = np.minimum(self.sum(is_tested), count - 1)
        of_all = np.where(freedom > 0, chdtrc(freedom, self.sum(self._chi_squared * is_tested)), 1)

        has_sparse = self.sum(self._is_sparse) > 0
        # A smaller gap than this is to be expected in one bin of so many.
        may_matter = self._pearson > np.log(self._n_tests)[self.group]
        tested = np.flatnonzero(has_sparse[self.group] & may_matter)
        largest = np.zeros(len(count))
        np.maximum.at(largest, self.group[tested], self._deviance(tested, correction=0.5))
        of_each = np.minimum(erfc(np.sqrt(largest / 2)) * self._n_tests, 1.0)

        found = smallest_adjusted(
            np.where(has_sparse & (count == 2), np.nan, of_all),
            np.where(has_sparse, of_each, np.nan),
        )
        return np.where(count > 1, found, 1.0)

    @cached_property
    def _n_tests(self) -> Floats:
        """Of two bins, each is the rest of the other."""
        count = self.sum(None) if self.candidates is None else self.candidates
        return np.where(count == 2, 1.0, count)

    @cached_property
    def _rows(self) -> tuple[Floats, Floats]:
        return self.sizes.current[self.group], self.sizes.reference[self.group]

    @cached_property
    def _pooled(self) -> Floats:
        n, m = self._rows
        return np.clip(self.reference + n / (n + m) * (self.current - self.reference), 0.0, 1.0)

    @cached_property
    def _inflation(self) -> Floats:
        """Where the rows in a bin, or outside it, are heavier than most, fewer of them decide."""
        if len(self.current) == 1:
            return np.broadcast_to(self.clumping, len(self.group))
        share, squares = self._pooled
        inside = squares / np.maximum(share, ROUNDING)
        outside = (1 - squares) / np.maximum(1 - share, ROUNDING)
        inflation: Floats = np.maximum(inside, outside).clip(1.0) * self.clumping
        return inflation

    @cached_property
    def _is_sparse(self) -> Mask:
        return ~reaches(self.expected / self._inflation, ENOUGH_ROWS)

    @cached_property
    def _pearson(self) -> Floats:
        """Each bin against the rest."""
        share = self._pooled[0]
        gap = self.current[0] - self.reference[0]
        variance = np.maximum(share * (1 - share), ROUNDING) * self._inflation
        found: Floats = self.sizes.joint[self.group] * gap**2 / variance
        return found

    @cached_property
    def _chi_squared(self) -> Floats:
        """Each bin's term. In a sparse bin Pearson's would overrate a few rows, so G caps it."""
        terms: Floats = self._pearson * (1 - self._pooled[0])
        large = np.flatnonzero(self._is_sparse & (terms > ORDINARY_TERM))
        deviance = self._deviance(large, correction=0.0) * (1 - self._pooled[0][large])
        terms[large] = np.clip(deviance, ORDINARY_TERM, terms[large])
        return terms

    def _deviance(self, bins: Ints, correction: float) -> Floats:
        """G of some bins against the rest. Corrected by half a row, it is near Fisher's test."""
        n, m = (rows[bins] / self._inflation[bins] for rows in self._rows)
        share = self._pooled[0][bins]
        surplus = n * (self.current[0][bins] - share)
        surplus -= np.clip(surplus, -correction, correction)
        half = np.zeros(len(bins))
        for rows, moved in ((n, surplus), (m, -surplus)):
            for expected, gap in ((rows * share, moved), (rows * (1 - share), -moved)):
                observed = expected + gap
                half += np.where(observed > ROUNDING, observed * np.log1p(gap / expected), 0.0)
        return np.maximum(2 * half, 0.0)


def numbered(counts: Ints) -> tuple[Ints, Ints]:
    """For so many entries of each group: the group of each, and its place within the group."""
    group = np.repeat(np.arange(len(counts)), counts)
    return group, np.arange(len(group)) - (np.cumsum(counts) - counts)[group]


def search_keys(segment: Ints, value: Floats | float) -> np.ndarray:
    """NumPy orders complex numbers by their real part first, so one search serves all segments."""
    keys = segment.astype(np.complex128)
    keys.imag = value
    return keys
