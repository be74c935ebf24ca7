"""Turn keys into dense integer codes."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple, TypeVar

import numpy as np

from frame_metrics._core.arrays import Array, Floats, Ints
from frame_metrics._kernels.choice import KernelJob
from frame_metrics._kernels.jit import kernel, lean_kernel, read_only
from frame_metrics._kernels.threads import blocks, in_blocks, in_threads, spans

T = TypeVar("T")

GRID_CELLS = 1 << 13
# For fewer values, laying out the grid takes longer than a plain search.
LEAST_FOR_GRID = 2_000

BINNING = KernelJob("binning", compile_seconds=0.5)
HASHING = KernelJob("hashing", compile_seconds=2.2)


def codes_in_range(values: Ints, low: int, width: int) -> tuple[Ints, Ints]:
    """Rising codes for integers from `low` to below `low + width`, and the integers that occur."""
    seen = np.zeros(width, np.bool_)

    def mark(span: slice) -> None:
        for block in blocks(span):
            # Often the first block has every integer, and the rest need not be read.
            if not seen.all():
                seen[values[block] - low] = True

    mark(slice(0, min(len(values), 16 * width)))
    if not seen.all():
        in_threads(mark, spans(len(values)))
    occurring = np.flatnonzero(seen)
    if low == 0 and len(occurring) == width:
        return values, occurring
    lookup, codes = np.cumsum(seen) - 1, np.empty(len(values), np.int64)
    # A mode other than "raise" lets NumPy write straight to `out`.
    in_blocks(lambda b: lookup.take(values[b] - low, out=codes[b], mode="clip"), len(values))
    return codes, occurring + low


def pair_codes(major: Ints, minor: Ints, minor_size: int) -> Ints:
    """One integer for two codes, which sorts as the pair does."""
    codes = np.empty(len(major), np.int64)
    in_blocks(lambda b: np.add(major[b] * minor_size, minor[b], out=codes[b]), len(major))
    return codes


def bin_codes(values: Array, edges: tuple[float, ...]) -> Ints:
    """How many of the rising edges are at most each value. The code of NaN is arbitrary."""
    values = read_only(values.astype(np.float64, copy=False))
    is_compiled = BINNING.repays(5e-9 * len(values))
    if not is_compiled and len(values) < LEAST_FOR_GRID:
        return np.searchsorted(edges, values, side="right")
    grid, codes = _Grid.over(edges), np.empty(len(values), np.int64)
    if is_compiled:
        in_threads(
            lambda s: _search(values[s], grid.edges, grid.low, grid.scale, grid.before, codes[s]),
            spans(len(values)),
        )
    else:
        in_blocks(lambda block: grid.search(values[block], codes[block]), len(values))
    return codes


class _Grid(NamedTuple):
    """An even grid over some edges. A value's cell gives its bin, unless an edge is in the cell."""

    edges: Floats
    low: float
    scale: float
    # For each cell, how many edges lie in earlier ones, and whether it has any itself.
    before: Ints
    has_edge: Array

    @staticmethod
    @lru_cache(maxsize=16)
    @np.errstate(over="ignore")
    def over(rising: tuple[float, ...]) -> _Grid:
        edges = np.array(rising, np.float64)
        finite = edges[np.isfinite(edges)]
        low, width = (finite[0], finite[-1] - finite[0]) if len(finite) else (0.0, 0.0)
        scale = (GRID_CELLS - 3) / width if 1e-300 < width < np.inf else 1.0
        before = np.searchsorted(_cells(edges, low, scale), np.arange(GRID_CELLS + 1))
        return _Grid(edges, low, scale, before, np.diff(before) > 0)

    def search(self, values: Floats, codes: Ints) -> None:
        cells = _cells(values, self.low, self.scale)
        self.before.take(cells, out=codes, mode="clip")
        unsure = np.flatnonzero(self.has_edge.take(cells, mode="clip"))
        codes[unsure] = np.searchsorted(self.edges, values[unsure], side="right")


@np.errstate(over="ignore", invalid="ignore")
def _cells(values: Floats, low: float, scale: float) -> Ints:
    places = values - low
    places *= scale
    places += 1
    return places.clip(0, GRID_CELLS - 1, out=places).astype(np.int64)


def hashed_codes(words: Array, code_rows: Callable[[Ints], tuple[Ints, T]]) -> tuple[Ints, T]:
    """Codes for rows of one or two 64-bit words.

    `code_rows` is given the numbers of a few rows, which include every distinct one. It returns
    their codes, and a second result that this function returns unchanged.
    """
    words, codes = read_only(words), np.empty(len(words), np.int64)
    parts = spans(len(words))
    firsts = in_threads(lambda span: _hash(words[span], codes[span]) + span.start, parts)
    final, passed_on = code_rows(np.concatenate(firsts))
    lookups = np.split(final, np.cumsum([len(first) for first in firsts]))

    def finish(part: int) -> None:
        for block in blocks(parts[part]):
            codes[block] = lookups[part].take(codes[block])

    in_threads(finish, range(len(parts)))
    return codes, passed_on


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
