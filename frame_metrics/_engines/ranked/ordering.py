"""Put rows in the order of their groups and falling scores, in NumPy.

NumPy sorts plain integers several times as fast as it finds their order. So each row becomes one
integer: its group, then as many leading bits of its score as there is room for, then its number.
Only rows that agree in the group and those bits need a second look at their scores.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from frame_metrics._core.arrays import Array, Floats, Ints, Mask
from frame_metrics._kernels import threads
from frame_metrics._kernels.threads import by_blocks, in_blocks, in_threads, spans

# Sorting at most this many rows at a time lets Ctrl-C through soon enough.
MOST_SORTED_AT_ONCE = 1 << 24


@dataclass(frozen=True)
class Order:
    # The row at each place.
    rows: Ints
    # The place at which each group starts, and at which the last one ends.
    group_edges: Ints
    # Whether each place starts a step, a run of one group and one score. The end counts as one.
    starts_step: Mask

    def in_order(self, by_row: Array) -> Array:
        return by_blocks(lambda block: by_row.take(self.rows[block]), len(by_row), by_row.dtype)

    def in_row_order(self, by_place: Array) -> Array:
        by_row = np.empty_like(by_place)
        in_blocks(lambda block: by_row.put(self.rows[block], by_place[block]), len(by_row))
        return by_row

    def groups_in(self, span: slice) -> tuple[slice, Ints]:
        """The groups that a span of places meets, and their edges, counted from its start."""
        first, last = np.searchsorted(self.group_edges, [span.start, span.stop - 1], "right") - 1
        edges = self.group_edges[first : last + 2].clip(span.start, span.stop)
        return slice(first, last + 1), edges - span.start


def falling_order(groups: Ints | None, n_groups: int, scores: Array) -> Order:
    """Scores are float64, and not NaN, or int64. Equal ones stay in the order of their rows."""
    length = len(scores)
    if length == 0:
        return Order(np.empty(0, np.int64), np.zeros(n_groups + 1, np.int64), np.ones(1, np.bool_))
    row_bits, group_shift = (length - 1).bit_length(), 63 - (n_groups - 1).bit_length()
    keys = _keys(groups, scores, row_bits, group_shift)
    sort_in_threads(keys)
    group_edges = np.append(np.searchsorted(keys, np.arange(n_groups) << group_shift), length)

    starts_step = np.ones(length + 1, np.bool_)

    def compare(block: slice) -> None:
        later = slice(block.start + 1, block.stop + 1)
        np.greater_equal(keys[block] ^ keys[later], 1 << row_bits, out=starts_step[later])

    in_blocks(compare, length - 1)
    in_blocks(lambda b: np.bitwise_and(keys[b], (1 << row_bits) - 1, out=keys[b]), length)
    if not starts_step.all():
        _part_close_scores(keys, starts_step, scores)
    return Order(keys, group_edges, starts_step)


def _keys(groups: Ints | None, scores: Array, row_bits: int, group_shift: int) -> Ints:
    def ends_of(values: Array) -> Array:
        ends = in_blocks(lambda block: (values[block].min(), values[block].max()), len(values))
        return np.array([np.min(ends), np.max(ends)])

    # The bits of integers, and of floats without a sign, already rise with them.
    low, high = ends_of(scores.view(np.int64)).tolist()
    if is_signed := low < 0 and scores.dtype.kind == "f":
        low, high = _rising_bits(ends_of(scores)).tolist()
    # Keys count down from the highest score, so the bits that all scores share take no room.
    room = group_shift - row_bits
    dropped = max((high - low).bit_length() + 1 - room, 0)
    keys = np.empty(len(scores), np.int64)
    # This may overflow, and so may what is subtracted from it. Their difference cannot.
    first_keys = np.arange(min(len(scores), threads.BLOCK_ROWS))
    first_keys += np.array([high >> dropped]) << row_bits

    def fill(block: slice) -> None:
        bits = _rising_bits(scores[block]) if is_signed else scores[block].view(np.int64)
        leading = bits >> dropped
        leading <<= row_bits
        if groups is not None:
            leading -= groups[block] << group_shift
        leading -= block.start
        np.subtract(first_keys[: len(bits)], leading, out=keys[block])

    in_blocks(fill, len(scores))
    return keys


def _rising_bits(scores: Floats) -> Ints:
    """Integers that sort as the scores do. Both zeros give 0."""
    bits = np.abs(scores).view(np.int64)
    sign = scores.view(np.int64) >> 63
    bits ^= sign
    bits -= sign
    return bits


def sort_in_threads(keys: Array) -> None:
    """Halve the keys by value until every thread has a part, and sort the parts."""
    parts = [keys]
    while len(parts) < len(spans(len(keys), MOST_SORTED_AT_ONCE)):
        parts = [half for halves in in_threads(_halves, parts) for half in halves]
    in_threads(np.ndarray.sort, parts, "Ranking")


def _halves(keys: Array) -> list[Array]:
    middle = len(keys) // 2
    keys.partition(middle)
    return [keys[:middle], keys[middle:]]


def _part_close_scores(rows: Ints, starts_step: Mask, scores: Array) -> None:
    """Sort and split, in place, the steps whose scores differ only in the dropped bits."""

    def mend(span: slice) -> None:
        span_rows, span_starts = rows[span], starts_step[span]
        places = np.flatnonzero(~(span_starts & starts_step[span.start + 1 : span.stop + 1]))
        close, starts_run = scores.take(span_rows[places]), span_starts[places]
        differs = (close[1:] != close[:-1]) & ~starts_run[1:]
        if differs.any():
            run = np.cumsum(starts_run)
            is_mixed = np.zeros(run[-1] + 1, np.bool_)
            is_mixed[run[1:][differs]] = True
            mixed = is_mixed[run]
            places, close = places[mixed], close[mixed]
            order = np.lexsort((-close if close.dtype.kind == "f" else ~close, run[mixed]))
            span_rows[places], close = span_rows[places[order]], close[order]
            span_starts[places[1:]] |= close[1:] != close[:-1]

    in_threads(mend, spans_of_steps(starts_step, 4))


def spans_of_steps(starts_step: Mask, blocks: int = 1) -> list[slice]:
    """Cut the places into spans of about so many blocks, each of whole steps."""
    length = len(starts_step) - 1
    edges = [0]
    while edges[-1] < length:
        wanted = min(edges[-1] + blocks * threads.BLOCK_ROWS, length)
        edges.append(wanted + int(starts_step[wanted:].argmax()))
    return [slice(*ends) for ends in pairwise(edges)]
