"""A column's PSI, distance and p-value, from how its values moved and how many are missing."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from frame_metrics._analysis.drift.bins import Bins, Sizes, credible_shares
from frame_metrics._analysis.drift.sides import ColumnTotals, effective_rows
from frame_metrics._core.arrays import Floats, Ints, Mask
from frame_metrics._core.p_values import smallest_adjusted


@dataclass(frozen=True)
class SegmentPairs:
    """The groups of the frame, each beside its segment: the part of the reference that it meets."""

    segment: Ints
    # Both have an entry for each group of the frame.
    current: ColumnTotals
    reference: ColumnTotals

    def of(self, groups: Ints) -> SegmentPairs:
        sides = self.current.of(groups), self.reference.of(groups)
        return SegmentPairs(self.segment[groups], *sides)

    @cached_property
    def sizes(self) -> Sizes:
        """Of the rows that have a value."""
        return _sizes(*((side.present, side.n_present) for side in (self.current, self.reference)))

    @cached_property
    def has_values(self) -> Mask:
        return (self.current.present[0] > 0) & (self.reference.present[0] > 0)


@dataclass(frozen=True)
class Shift:
    """How the values that are present have moved, in the groups that have some on both sides."""

    bins: Bins
    # A row for each side, without the noise of the thin bins.
    shares: Floats
    distance: Floats
    p_value: Floats


def measures(pairs: SegmentPairs, shift: Shift | None) -> tuple[Floats, Floats, Floats]:
    """Each group's PSI, distance and p-value. There is no shift if a whole side has no value."""
    current, reference, has_values = pairs.current, pairs.reference, pairs.has_values
    has_rows = (current.whole[0] > 0) & (reference.whole[0] > 0)
    has_missing = has_rows & (current.missing[0] + reference.missing[0] > 0)
    psi, distance, p_of_values, p_of_missing = np.full((4, len(has_rows)), np.nan)
    psi[has_rows] = 0.0
    # Each side's share of rows that have a value.
    present = np.ones((2, len(has_rows)))

    if has_missing.any():
        missing, n_groups = _missing_or_not(pairs, np.flatnonzero(has_missing)), has_missing.sum()
        p_of_missing[has_missing] = missing.p_value()[has_missing]
        shares = _filled(missing, credible_shares(missing, p_of_missing))
        present[:, has_missing] = shares[:, n_groups:]
        # Where both sides have values, the bins of the shift replace the bin for "not missing".
        is_kept = (np.arange(2 * n_groups) < n_groups) | ~has_values[missing.group]
        psi += missing.sum(_psi_terms(shares) * is_kept)
    if shift:
        bins = shift.bins
        psi += bins.sum(_psi_terms(_filled(bins, shift.shares) * present.take(bins.group, 1)))
        distance[has_values] = np.clip(shift.distance[has_values], 0.0, 1.0)
        p_of_values[has_values] = shift.p_value[has_values]
    return psi, distance, smallest_adjusted(p_of_values, p_of_missing)


def _sizes(*sides: tuple[Floats, Floats]) -> Sizes:
    """From each side's sums and rows.

    A small batch that happens to lack the heavy rows is no surer for that. So a side's weights
    count as at least as uneven as those of both sides together.
    """
    rows = np.array([n for _, n in sides])
    if len(sides[0][0]) == 1:
        return Sizes(*rows)
    unevenness = np.nan_to_num(rows / [effective_rows(sums) for sums, _ in sides], nan=1.0)
    of_both = (rows * unevenness).sum(axis=0) / rows.sum(axis=0)
    return Sizes(*rows / np.fmax(unevenness, of_both))


def _missing_or_not(pairs: SegmentPairs, groups: Ints) -> Bins:
    """For some groups, the bins of the missing values, and then those of all the others."""
    sides = pairs.current, pairs.reference
    current, reference = (
        np.hstack([(sums / side.whole)[:, groups] for sums in (side.missing, side.present)])
        for side in sides
    )
    sizes = _sizes(*((side.whole, side.n_present + side.n_missing) for side in sides))
    return Bins(sizes, np.tile(groups, 2), current, reference)


def _filled(bins: Bins, shares: Floats) -> Floats:
    """A side has at least half a row in each bin, unless the other side's share is less still."""
    rows = np.array([bins.sizes.current, bins.sizes.reference]).take(bins.group, 1)
    filled: Floats = np.maximum(shares, np.minimum(0.5 / rows, shares[::-1]))
    return filled


def _psi_terms(shares: Floats) -> Floats:
    p, q = shares
    return np.where(p == q, 0.0, (p - q) * np.log(p / q))
