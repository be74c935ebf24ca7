"""The drift of categories: their bins, total variation and the chi-squared test."""

from __future__ import annotations

import numpy as np
import polars as pl

from frame_metrics._analysis.drift.bins import ROUNDING, Bins, credible_shares, reaches, search_keys
from frame_metrics._analysis.drift.measures import SegmentPairs, Shift
from frame_metrics._analysis.drift.sides import GroupedValues, effective_rows, sums_by
from frame_metrics._core.arrays import Ints, Mask, edges_of, expanded, sum_by
from frame_metrics._core.keys import places_in

# Up to so many categories are never pooled, and their distance is exact.
FEW = 10


class CategoryReference:
    """Each segment's categories, the commonest first."""

    def __init__(self, values: GroupedValues, n_segments: int) -> None:
        assert values.sums is not None
        order = np.lexsort((-values.sums[0], values.group))
        segment, sums = values.group[order], values.sums.take(order, 1)
        shares = sums / sums_by(segment, sums, n_segments)[:, segment]
        is_single = effective_rows(sums) < 1 + ROUNDING

        self._count = np.bincount(segment, minlength=n_segments)
        self._first = edges_of(self._count)[:-1]
        self._keys = search_keys(segment, -shares[0])
        self._singles = sums_by(segment, shares * is_single, n_segments)
        # The last place stands for every category that the reference lacks.
        self._shares = np.pad(shares, [(0, 0), (0, 1)])
        self._is_single = np.append(is_single, False)
        self._places = pl.DataFrame(
            {"segment": segment.astype(np.int64), "value": values.value.gather(order)}
        )

    def compare(self, values: GroupedValues, pairs: SegmentPairs) -> Shift:
        categories, place = self._categories(values.in_groups(pairs.has_values), pairs)
        assert categories.candidates is not None
        is_few = categories.candidates <= FEW
        is_rare = ~(is_few[categories.group] | reaches(categories.expected, 1))
        bins = categories
        if not is_few.all():
            bins = self._pooled(categories, place, is_rare & ~categories.stands_out, pairs)
        p_value = bins.p_value()
        shares = credible_shares(bins, p_value)
        current, reference = np.where(is_few[bins.group], bins.shares, shares)
        return Shift(bins, shares, bins.sum(np.abs(current - reference)) / 2, p_value)

    def _categories(self, values: GroupedValues, pairs: SegmentPairs) -> tuple[Bins, Ints]:
        """The categories that a group has or is expected to have, and their places.

        A group expects at most one category for each of its rows, so the work does not grow with
        the number that the reference has.
        """
        assert values.sums is not None
        group, segment, unknown = values.group, pairs.segment, self._places.height
        keys = pl.DataFrame({"segment": segment[group], "value": values.value})
        place = places_in(self._places, keys)
        place[place < 0] = unknown

        # A group expects the commonest categories of its segment. Find those that it lacks.
        first, n_expected = self._first[segment], self._n_expected(pairs)
        expecting, expected = expanded(first, first + n_expected)
        is_absent = np.ones(len(expected), np.bool_)
        is_expected = place < (first + n_expected)[group]
        offset = edges_of(n_expected)[:-1] - first
        is_absent[(offset[group] + place)[is_expected]] = False
        lacking = expecting[is_absent]

        count = self._count[segment] + sum_by(group, place == unknown, len(segment))
        shares = values.sums / pairs.current.present.take(group, 1)
        shares = np.pad(shares, [(0, 0), (0, len(lacking))])
        place = np.append(place, expected[is_absent])
        group = np.append(group, lacking)
        bins = Bins(pairs.sizes, group, shares, self._shares.take(place, 1), candidates=count)
        return bins, place

    def _n_expected(self, pairs: SegmentPairs) -> Ints:
        """For each group, how many categories would expect a row even if it had none of them."""
        n, m, segment = pairs.sizes.current, pairs.sizes.reference, pairs.segment
        least = np.where(pairs.has_values, (n + m) / (m * np.minimum(n, m)), np.inf)
        ends = np.searchsorted(self._keys, search_keys(segment, -least * (1 - ROUNDING)), "right")
        has_few = pairs.has_values & (self._count[segment] <= FEW)
        return np.where(has_few, self._count[segment], ends - self._first[segment])

    def _pooled(self, categories: Bins, place: Ints, is_rare: Mask, pairs: SegmentPairs) -> Bins:
        """The rare categories as two bins: the new ones and the known ones.

        Unchanged data brings new categories too. A row of the reference would be new to the
        others if it is alone in its category, so the share of such rows is what to expect
        (Good and Turing's estimate).
        """
        group, size, kept = categories.group, len(pairs.segment), np.flatnonzero(~is_rare)
        is_new = place == self._places.height
        # Each side's shares of all groups' pools of new categories, and then of known ones.
        current = sums_by(group + size * ~is_new, categories.current * is_rare, 2 * size)
        # By subtraction, since the rare categories that a group lacks are never visited.
        of_kept = categories.reference.take(kept, 1)
        singles = self._singles.take(pairs.segment, 1)
        singles = singles - sums_by(group[kept], of_kept * self._is_single[place[kept]], size)
        reference = np.hstack([singles, 1 - sums_by(group[kept], of_kept, size) - singles])
        reference[:, reference[0] < ROUNDING] = 0.0

        pools = np.flatnonzero(np.tile(pairs.has_values, 2) & (current[0] + reference[0] > 0))
        # A large batch has several rows of a new category, which can double a pool's variance.
        n, m = pairs.sizes.current, pairs.sizes.reference
        clumping = np.minimum(1 + 3 * n / (n + m), 2.0)[pools % size]
        return Bins(
            pairs.sizes,
            np.append(group[kept], pools % size),
            np.hstack([categories.current.take(kept, 1), current.take(pools, 1)]),
            np.hstack([of_kept, reference.take(pools, 1)]),
            np.append(np.ones(len(kept)), clumping),
            categories.candidates,
        )
