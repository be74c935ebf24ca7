"""The drift of numbers and times: their bins, and the Kolmogorov-Smirnov test."""

from __future__ import annotations

import numpy as np
import polars as pl
from scipy.special import kolmogorov

from frame_metrics._analysis.drift.bins import (
    ENOUGH_ROWS,
    ROUNDING,
    Bins,
    Sizes,
    credible_shares,
    reaches,
    search_keys,
)
from frame_metrics._analysis.drift.measures import SegmentPairs, Shift
from frame_metrics._analysis.drift.sides import GroupedValues, effective_rows, sums_by
from frame_metrics._analysis.drift.ties import tied, untied
from frame_metrics._core.arrays import (
    Array,
    Floats,
    Ints,
    Mask,
    edges_of,
    expanded,
    reduce_runs,
    sum_by,
)
from frame_metrics._core.p_values import smallest_adjusted
from frame_metrics._kernels.threads import by_blocks

# A value is common if it has this share of the weight, and so many rows.
COMMON_SHARE, COMMON_ROWS = 0.1, 5
# One common value can hide another, which is common among the rest: 0, and then a flat fee.
COMMON_ROUNDS = 3
# Fewer bins would not show a change of spread.
FEWEST_BINS = 4


class OrderedReference:
    """Each segment's distribution, as a slot for each distinct value and a last one above them.

    A common value has a bin to itself, and the rest are cut at their quantiles.
    """

    def __init__(self, values: GroupedValues, n_segments: int, bins: int, rounding: float) -> None:
        segment, value, sums = _distinct(values)
        if rounding and (merged := untied(segment, value, rounding)) is not value:
            segment, value, sums = _distinct(GroupedValues(segment, pl.Series(merged), sums))
        self._bins, self._rounding, self._is_weighted = bins, rounding, len(sums) > 1
        # The slot of each distinct value. Every earlier segment adds its last slot.
        self._slot = np.arange(len(value)) + segment
        n_slots = _counts(segment, n_segments) + 1
        self._last = np.cumsum(n_slots) - 1
        self._value = np.full(len(value) + n_segments, np.nan)
        self._value[self._slot] = value
        self._segment = np.repeat(np.arange(n_segments), n_slots)

        whole = _run_sums(sums, n_slots - 1)
        self._below = self._shares_below(segment, sums)
        self._crowding = np.ones(n_segments)
        if self._is_weighted:
            weight, squares = self._below.take(self._slot + 1, 1)
            self._crowding = _crowding(segment, weight, squares, n_segments)

        common = _common_values(segment, sums, whole[0])
        self._n_common = np.bincount(segment[common], minlength=n_segments)
        self._first_common = edges_of(self._n_common)[:-1]
        self._common_shares = sums.take(common, 1) / whole.take(segment[common], 1)
        # The place of each slot's value among its segment's common ones, or -1.
        self._common_rank = np.full(len(self._value), -1, np.int8)
        self._common_rank[self._slot[common]] = expanded(0, self._n_common)[1]

        # Without the common values: each segment's share that is left, and `_below` within that.
        self._rest, self._rest_below = (whole > 0).astype(np.float64), self._below
        if len(common):
            sums = _without(sums, common)
            self._rest = np.nan_to_num(_run_sums(sums, n_slots - 1) / whole)
            self._rest_below = np.nan_to_num(self._shares_below(segment, sums))

    def compare(self, values: GroupedValues, pairs: SegmentPairs) -> Shift:
        group, value, sums = _distinct(values.in_groups(pairs.has_values))
        size = len(pairs.segment)
        slot, is_known = np.empty(len(value), np.int64), np.empty(len(value), np.bool_)
        below, (before, after) = self._below[0], _rising_shares(group, sums[0], size)

        def gaps_in(rows: slice) -> Floats:
            """The widest gap lies just before or just after one of the group's values."""
            at, known = self._slots(value[rows], pairs.segment, group[rows])
            slot[rows], is_known[rows] = at, known
            return np.maximum(after[rows] - below[at + known], below[at] - before[rows])

        distance = _largest(group, by_blocks(gaps_in, len(value), np.float64), size)

        n, m = pairs.sizes.current, pairs.sizes.reference
        if self._is_weighted:
            squares = _rising_shares(group, sums[1], size)[1]
            crowding = _crowding(group, after, squares, size)
            worst = np.maximum(crowding, self._crowding[pairs.segment])
            n, m = n / worst, m / worst
        p_value = _kolmogorov_smirnov(distance, Sizes(n, m))

        bins = self._binned(pairs, group, sums, slot, is_known)
        has_ties = self._n_common[pairs.segment] > 0
        if has_ties.any():
            # Ties weaken Kolmogorov-Smirnov, so the bins are tested too. Two bins need only that.
            is_flag = has_ties & (bins.sum(None) == 2)
            p_value = smallest_adjusted(
                np.where(is_flag, np.nan, p_value), np.where(has_ties, bins.p_value(), np.nan)
            )
        return Shift(bins, credible_shares(bins, p_value), distance, p_value)

    def _slots(self, value: Floats, segment: Ints, group: Ints) -> tuple[Ints, Mask]:
        """Each value's slot, and whether it equals that slot's value up to rounding."""
        slot = self._search(self._value, value, segment, group)
        above = self._value[slot]
        is_known = above == value
        if self._rounding:
            is_known[tied(value, above, self._rounding)] = True
            # This never ties across segments, since the last slot of each holds NaN.
            lowered = tied(value, self._value[slot - 1], self._rounding)
            lowered = lowered[~is_known[lowered]]
            slot[lowered] -= 1
            is_known[lowered] = True
        return slot, is_known

    def _shares_below(self, segment: Ints, sums: Floats) -> Floats:
        """The share of its segment's sums that lies below each slot."""
        found = np.zeros((len(sums), len(self._value)))
        for shares, weight in zip(found, sums, strict=True):
            shares[1:][self._slot] = _rising_shares(segment, weight, len(self._last))[1]
        return found

    def _search(self, rising: Floats, value: Floats, segment: Ints, group: Ints) -> Ints:
        """For each value, the first slot of its group's segment that is not below it."""
        if not segment.any():
            # If all groups meet the first segment, search plain floats, which is quicker.
            return _search_nearby(rising[: self._last[0]], value)
        # Only the segments that these groups meet need keys.
        met = segment[group]
        low, high = met.min(initial=len(self._last) - 1), met.max(initial=0)
        slots = slice(self._last[low - 1] + 1 if low else 0, self._last[high] + 1)
        keys = search_keys(self._segment[slots], rising[slots])
        keys.imag[self._last[low : high + 1] - slots.start] = np.inf
        return slots.start + np.searchsorted(keys, search_keys(met, value))

    def _binned(
        self, pairs: SegmentPairs, group: Ints, sums: Floats, slot: Ints, is_known: Mask
    ) -> Bins:
        """The quantile bins of all groups, and after them the bins of their common values."""
        segment, n_slots = pairs.segment, len(self._value)
        n_common = self._n_common[segment] * pairs.has_values
        first = self._first_common[segment]
        common_group, common_place = expanded(first, first + n_common)
        common_shares = self._common_shares.take(common_place, 1)
        common_sums = np.zeros(common_shares.shape)
        if len(common_group):
            slot_rank = self._common_rank[slot]
            common = np.flatnonzero(is_known & (slot_rank >= 0))
            places = edges_of(n_common)[group[common]] + slot_rank[common]
            common_sums = sums_by(places, sums.take(common, 1), len(common_group))
            sums = _without(sums, common)

        cut_group, start, cut_shares = self._quantile_bins(pairs)
        # The values are in order, so each bin is a run of them.
        starts = np.searchsorted(group * n_slots + slot, cut_group * n_slots + start)
        cut_sums = _run_sums(sums, np.diff(starts, append=len(group)))

        group = np.append(cut_group, common_group)
        current = np.hstack([cut_sums, common_sums]) / pairs.current.present.take(group, 1)
        reference = np.hstack([cut_shares, common_shares])
        filled = np.flatnonzero(current[0] + reference[0] > 0)
        return Bins(pairs.sizes, group[filled], current.take(filled, 1), reference.take(filled, 1))

    def _quantile_bins(self, pairs: SegmentPairs) -> tuple[Ints, Ints, Floats]:
        """Each bin's group, first slot and share of the reference. A small group gets fewer."""
        rest = self._rest.take(pairs.segment, 1)
        can_fill = np.floor(pairs.sizes.joint * rest[0] / ENOUGH_ROWS * (1 + ROUNDING))
        count = np.minimum(np.maximum(can_fill, FEWEST_BINS), self._bins).astype(np.int64)
        count = np.where(rest[0] > 0, count, 1) * pairs.has_values
        group, place = expanded(0, count)
        edges = place / count[group] - ROUNDING
        start = self._search(self._rest_below[0], edges, pairs.segment, group)
        low = self._rest_below.take(start, 1)
        high = np.where(place + 1 < count[group], np.roll(low, -1, axis=1), 1.0)
        shares = np.where(high[0] - low[0] > ROUNDING, high - low, 0.0)
        return group, start, shares * rest.take(group, 1)


def _common_values(segment: Ints, sums: Floats, whole: Floats) -> Ints:
    repeated = np.flatnonzero(reaches(effective_rows(sums), COMMON_ROWS))
    segment, weight = segment[repeated], sums[0][repeated]
    is_common = np.zeros(len(repeated), np.bool_)
    for _ in range(COMMON_ROUNDS):
        rest = whole - sum_by(segment, weight * is_common, len(whole))
        is_common |= reaches(weight, COMMON_SHARE * np.maximum(rest, ROUNDING * whole)[segment])
    return repeated[is_common]


def _search_nearby(rising: Floats, value: Floats) -> Ints:
    """As `np.searchsorted`. Values that rise are merged with those of `rising` among them."""
    if len(value) < 2 or (value[1:] < value[:-1]).any():
        return np.searchsorted(rising, value)
    first, last = np.searchsorted(rising, value[[0, -1]])
    if last - first > 4 * len(value):
        return first + np.searchsorted(rising[first:last], value)
    # A stable sort of two sorted runs is one merge, and puts each value before its equals.
    order = np.argsort(np.append(value, rising[first:last]), kind="stable")
    return np.flatnonzero(order < len(value)) - np.arange(-first, len(value) - first)


def _kolmogorov_smirnov(distance: Floats, sizes: Sizes) -> Floats:
    """Kolmogorov's limit, with Vrbik's correction for a finite sample.

    That correction is for an endless reference. Two sides of one size need none, and with it they
    would raise too many alarms.
    """
    n, m, size = sizes.current, sizes.reference, sizes.joint
    z = distance * np.sqrt(size)
    correction = (1 / (6 * np.sqrt(size)) + (z - 1) / (4 * size)) * np.abs(n - m) / (n + m)
    return np.where(distance > 0, kolmogorov(z + correction), 1.0)


def _crowding(group: Ints, weight: Floats, squares: Floats, size: int) -> Floats:
    """The largest factor on the variance of a cumulative share, if heavy rows gather at one end.

    `weight` and `squares` are the cumulative shares of the weights and of their squares.
    """
    variance = (1 - weight) ** 2 * squares + weight**2 * (1 - squares)
    return np.maximum(4 * _largest(group, variance, size), 1.0)


def _largest(group: Ints, values: Floats, size: int) -> Floats:
    found, firsts = np.zeros(size), _starts_of_runs(group)
    found[group[firsts]] = np.maximum.reduceat(values, firsts)
    return found


def _starts_of_runs(*columns: Array) -> Ints:
    is_start = np.zeros(len(columns[0]), np.bool_)
    is_start[:1] = True
    for column in columns:
        is_start[1:] |= column[1:] != column[:-1]
    return np.flatnonzero(is_start)


def _distinct(values: GroupedValues) -> tuple[Ints, Floats, Floats]:
    """The group, the value and the sums of each run of equal values."""
    group, value, sums = values.group, values.value.to_numpy(), values.sums
    starts = _starts_of_runs(group, value)
    if len(starts) == len(group):
        return group, value, np.ones((1, len(group))) if sums is None else sums
    lengths = np.diff(starts, append=len(group))
    sums = lengths.astype(np.float64)[None] if sums is None else _run_sums(sums, lengths)
    return group[starts], value[starts], sums


def _counts(group: Ints, size: int) -> Ints:
    return np.diff(np.searchsorted(group, np.arange(size + 1)))


def _run_sums(sums: Floats, lengths: Ints) -> Floats:
    """Over runs of these lengths, which may be empty."""
    edges = edges_of(lengths)
    return np.array([reduce_runs(np.add, weight, edges) for weight in sums], np.float64)


def _without(sums: Floats, places: Ints) -> Floats:
    sums = sums.copy()
    sums[:, places] = 0.0
    return sums


def _rising_shares(group: Ints, weight: Floats, size: int) -> tuple[Floats, Floats]:
    """The share of its group's weight before each entry, and up to and including it."""
    counts, running = _counts(group, size), np.zeros(len(group) + 1)
    whole = _run_sums(weight[None], counts)[0]
    if len(group) and group[0] == group[-1]:
        running[1:] = np.arange(1, len(group) + 1) if (weight == 1).all() else np.cumsum(weight)
        running /= whole[group[0]]
        return running[:-1], running[1:]
    # Each group is scaled to a total near 1, so that a heavy one does not swamp the next in the
    # running sum. The factor is a power of two, so whole weights still add up exactly.
    whole, exponent = np.frexp(whole)
    np.cumsum(weight * np.repeat(np.ldexp(1.0, -exponent), counts), out=running[1:])
    start, whole = np.repeat(running[edges_of(counts)[:-1]], counts), np.repeat(whole, counts)
    return (running[:-1] - start) / whole, (running[1:] - start) / whole
