"""Turn keys into dense integer codes."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from frame_metrics._core.arrays import Array, Floats, Ints, Mask
from frame_metrics._kernels.jit import kernel, lean_kernel, read_only, repays_kernel
from frame_metrics._kernels.threads import in_threads, spans

T = TypeVar("T")

GRID_CELLS = 1 << 13


def codes_in_range(values: Ints, low: int, width: int) -> tuple[Ints, Ints]:
    """Rising codes for integers from `low` to below `low + width`, and the integers that occur."""
    values = read_only(values)
    seen = np.zeros(width, np.bool_)
    if repays_kernel(len(values)):
        in_threads(lambda span: _mark(values[span], low, seen), spans(len(values)))
    else:
        seen[values - low] = True
    occurring = np.flatnonzero(seen)
    if low == 0 and len(occurring) == width:
        return values, occurring
    return _renumbered(values, np.cumsum(seen) - 1, low), occurring + low


def _renumbered(values: Ints, lookup: Ints, low: int = 0) -> Ints:
    if not repays_kernel(len(values)):
        return lookup[values - low]
    values, lookup, codes = read_only(values), read_only(lookup), np.empty(len(values), np.int64)
    in_threads(lambda span: _renumber(values[span], low, lookup, codes[span]), spans(len(values)))
    return codes


def pair_codes(major: Ints, minor: Ints, minor_size: int) -> Ints:
    """One integer for two codes, which sorts as the pair does."""
    if not repays_kernel(len(major)):
        return major * minor_size + minor
    major, minor, codes = read_only(major), read_only(minor), np.empty(len(major), np.int64)
    in_threads(lambda s: _pair(major[s], minor[s], minor_size, codes[s]), spans(len(major)))
    return codes


@np.errstate(over="ignore")
def bin_codes(values: Floats, edges: Floats) -> Ints:
    """How many of the rising edges are at most each value."""
    if not repays_kernel(len(values)):
        return np.searchsorted(edges, values, side="right")
    # An even grid over the edges says where to start looking, and mostly where to stop.
    finite = edges[np.isfinite(edges)]
    low, width = (finite[0], finite[-1] - finite[0]) if len(finite) else (0.0, 0.0)
    scale = (GRID_CELLS - 3) / width if 1e-300 < width < np.inf else 1.0
    cells = np.clip((edges - low) * scale + 1, 0, GRID_CELLS - 1).astype(np.int64)
    before = np.searchsorted(cells, np.arange(GRID_CELLS + 1)).astype(np.uint32)
    values, codes = read_only(values), np.empty(len(values), np.int64)
    in_threads(
        lambda s: _search(values[s], edges, low, scale, before, codes[s]), spans(len(values))
    )
    return codes


def hashed_codes(words: Array, code_rows: Callable[[Ints], tuple[Ints, T]]) -> tuple[Ints, T]:
    """Codes for rows of one or two 64-bit words.

    `code_rows` is given a few rows, among them one of each kind. It returns their codes, and
    something that is passed on.
    """
    words, codes = read_only(words), np.empty(len(words), np.int64)
    parts = spans(len(words))
    firsts = in_threads(lambda span: _hash(words[span], codes[span]) + span.start, parts)
    final, passed_on = code_rows(np.concatenate(firsts))
    lookups = np.split(final, np.cumsum([len(first) for first in firsts]))

    def finish(part: int) -> None:
        _renumber(read_only(codes[parts[part]]), 0, read_only(lookups[part]), codes[parts[part]])

    in_threads(finish, range(len(parts)))
    return codes, passed_on


@kernel
def _mark(values: Ints, low: int, seen: Mask) -> None:
    for value in values:
        # Reading first keeps the threads from fighting over cache lines that are already marked.
        if not seen[np.uint64(value - low)]:
            seen[np.uint64(value - low)] = True


@kernel
def _renumber(values: Ints, low: int, lookup: Ints, codes: Ints) -> None:
    for i in range(len(values)):
        codes[i] = lookup[np.uint64(values[i] - low)]


@kernel
def _pair(major: Ints, minor: Ints, minor_size: int, codes: Ints) -> None:
    for i in range(len(major)):
        codes[i] = major[i] * minor_size + minor[i]


@kernel
def _search(
    values: Floats, edges: Floats, low: float, scale: float, before: Array, codes: Ints
) -> None:
    for i in range(len(values)):
        place = (values[i] - low) * scale + 1
        cell = np.int64(min(place if place > 0 else 0.0, GRID_CELLS - 1.0))
        first, last = np.int64(before[np.uint64(cell)]), np.int64(before[np.uint64(cell + 1)])
        while first < last:
            middle = (first + last) // 2
            first, last = (middle + 1, last) if edges[middle] <= values[i] else (first, middle)
        codes[i] = first


@kernel
def _hash(words: Array, codes: Ints) -> Ints:
    """Number the rows by open addressing. A slot holds two words, the code plus one, and a row."""
    bits, count, done = 12, 0, 0
    table = np.zeros((1 << bits, 4), np.int64)
    while True:
        done, count = _hash_until_full(words, codes, table, bits, done, count)
        if done == len(words):
            break
        bits += 2
        crowded, table = table, np.zeros((1 << bits, 4), np.int64)
        for old in range(len(crowded)):
            if crowded[old, 2]:
                slot = _slot(crowded[old, 0], crowded[old, 1], bits)
                while table[slot, 2]:
                    slot = (slot + 1) & (len(table) - 1)
                for field in range(4):
                    table[slot, field] = crowded[old, field]
    first = np.empty(count, np.int64)
    for slot in range(len(table)):
        if table[slot, 2]:
            first[table[slot, 2] - 1] = table[slot, 3]
    return first


@lean_kernel()
def _hash_until_full(
    words: Array, codes: Ints, table: Ints, bits: int, start: int, count: int
) -> tuple[int, int]:
    last = words.shape[1] - 1
    # A small table is kept sparse, since a collision costs more than its room does.
    room = len(table) // (16 if bits < 16 else 2)
    for row in range(start, len(words)):
        a, b = words[row, 0], words[row, last]
        slot = _slot(a, b, bits)
        while table[slot, 2] and (table[slot, 0] != a or table[slot, 1] != b):
            slot = (slot + 1) & (len(table) - 1)
        if not table[slot, 2]:
            if count >= room:
                return row, count
            count += 1
            table[slot, 0], table[slot, 1], table[slot, 2], table[slot, 3] = a, b, count, row
        codes[row] = table[slot, 2] - 1
    return len(words), count


@kernel
def _slot(a: int, b: int, bits: int) -> int:
    mixed = (a ^ (a >> 32)) * 0x2545F4914F6CDD1D + b
    return ((mixed ^ (mixed >> 29)) * 0x369DEA0F31A53F85 >> (64 - bits)) & ((1 << bits) - 1)
