"""The drift of categories: their bins, total variation and the chi-squared test."""

from __future__ import annotations

import numpy as np
import polars as pl

from frame_metrics._analysis.drift.bins import ROUNDING, Bins, numbered, reaches, search_keys
from frame_metrics._analysis.drift.measures import Pairing, Shift
from frame_metrics._analysis.drift.sides import Values, effective_rows, sums_by
from frame_metrics._core.arrays import Ints, Mask, sum_by

# Up to so many categories are never pooled, and their distance is exact.
FEW = 10


class CategoryReference:
    """Each segment's categories, the commonest first."""

    def __init__(self, values: Values, n_segments: int) -> None:
        assert values.sums is not None
        order = np.lexsort((-values.sums[0], values.group))
        segment, sums = values.group[order], values.sums.take(order, 1)
        shares = sums / sums_by(segment, sums, n_segments)[:, segment]
        is_single = effective_rows(sums) < 1 + ROUNDING

        self._count = np.bincount(segment, minlength=n_segments)
        self._first = np.cumsum(self._count) - self._count
        self._keys = search_keys(segment, -shares[0])
        self._singles = sums_by(segment, shares * is_single, n_segments)
        # The last place stands for every category that the reference lacks.
        self._shares = np.pad(shares, [(0, 0), (0, 1)])
        self._is_single = np.append(is_single, False)
        self._places = pl.DataFrame(
            {"segment": segment.astype(np.int64), "value": values.value.gather(order)}
        ).with_row_index("place")

    def compare(self, values: Values, pairing: Pairing) -> Shift:
        categories, place = self._categories(values.in_groups(pairing.has_values), pairing)
        assert categories.candidates is not None
        is_few = categories.candidates <= FEW
        is_rare = ~(is_few[categories.group] | reaches(categories.expected, 1))
        bins = categories
        if not is_few.all():
            bins = self._pooled(categories, place, is_rare & ~categories.stands_out, pairing)
        p_value = bins.p_value()
        shares = bins.credible_shares(p_value)
        p, q = shares
        gaps = np.where(is_few[bins.group], bins.current[0] - bins.reference[0], p - q)
        return Shift(bins, shares, bins.sum(np.abs(gaps)) / 2, p_value)

    def _categories(self, values: Values, pairing: Pairing) -> tuple[Bins, Ints]:
        """The categories that a group has or is expected to have, and their places.

        A group expects at most one for each of its rows, however many the reference has.
        """
        assert values.sums is not None
        group, segment, unknown = values.group, pairing.segment, self._places.height
        met = pl.DataFrame({"segment": segment[group], "value": values.value}).join(
            self._places, ["segment", "value"], "left", maintain_order="left"
        )
        place = met["place"].fill_null(unknown).to_numpy().astype(np.int64)

        first, n_expected = self._first[segment], self._n_expected(pairing)
        expecting, rank = numbered(n_expected)
        is_absent = np.ones(len(rank), np.bool_)
        is_expected = place < (first + n_expected)[group]
        offset = np.cumsum(n_expected) - n_expected - first
        is_absent[(offset[group] + place)[is_expected]] = False
        lacking = expecting[is_absent]

        count = self._count[segment] + sum_by(group, place == unknown, len(segment))
        shares = values.sums / pairing.current.present.take(group, 1)
        shares = np.pad(shares, [(0, 0), (0, len(lacking))])
        place = np.append(place, first[lacking] + rank[is_absent])
        group = np.append(group, lacking)
        return Bins(
            pairing.sizes, group, shares, self._shares.take(place, 1), candidates=count
        ), place

    def _n_expected(self, pairing: Pairing) -> Ints:
        """How many of its segment's categories are not rare to a group that lacks them."""
        n, m, segment = pairing.sizes.current, pairing.sizes.reference, pairing.segment
        least = np.where(pairing.has_values, (n + m) / (m * np.minimum(n, m)), np.inf)
        ends = np.searchsorted(self._keys, search_keys(segment, -least * (1 - ROUNDING)), "right")
        has_few = pairing.has_values & (self._count[segment] <= FEW)
        return np.where(has_few, self._count[segment], ends - self._first[segment])

    def _pooled(self, categories: Bins, place: Ints, is_rare: Mask, pairing: Pairing) -> Bins:
        """The rare categories as two bins: the new ones and the known ones.

        Unchanged data brings new categories too. A row of the reference would be new to the
        others if it is alone in its category, so the share of such rows is what to expect
        (Good and Turing's estimate).
        """
        group, size, kept = categories.group, len(pairing.segment), np.flatnonzero(~is_rare)
        is_new = place == self._places.height
        p = sums_by(group + size * ~is_new, categories.current * is_rare, 2 * size)
        # By subtraction, since the rare categories that a group lacks are never visited.
        of_kept = categories.reference.take(kept, 1)
        singles = self._singles.take(pairing.segment, 1)
        singles = singles - sums_by(group[kept], of_kept * self._is_single[place[kept]], size)
        q = np.hstack([singles, 1 - sums_by(group[kept], of_kept, size) - singles])
        q[:, q[0] < ROUNDING] = 0.0

        pools = np.flatnonzero(np.tile(pairing.has_values, 2) & (p[0] + q[0] > 0))
        # A large batch has several rows of a new category, which can double a pool's variance.
        n, m = pairing.sizes.current, pairing.sizes.reference
        clumping = np.minimum(1 + 3 * n / (n + m), 2.0)[pools % size]
        return Bins(
            pairing.sizes,
            np.append(group[kept], pools % size),
            np.hstack([categories.current.take(kept, 1), p.take(pools, 1)]),
            np.hstack([of_kept, q.take(pools, 1)]),
            np.append(np.ones(len(kept)), clumping),
            categories.candidates,
        )
