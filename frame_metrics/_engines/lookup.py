"""Find each row's value among some known values, by a hash table that NumPy can read.

The table has no second choice of slot, so a lookup is a few passes over a block of rows. Every
row is then compared with the value that it found. The few that differ are left to the caller.
"""

from __future__ import annotations

from typing import Any

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Array, Ints, scattered
from frame_metrics._kernels.threads import in_blocks

# Arrow holds text of up to this many bytes within its 16-byte view, which then identifies it.
INLINE_BYTES = 12
# Sizes of samples, each with the share of it that may be values that it has only once. That is
# about the share of all rows whose values it lacks, and which need a slower way.
SAMPLES = ((1 << 11, 0.02), (1 << 14, 0.02), (1 << 19, 0.1))
SLOTS_A_VALUE, LEAST_SLOTS, MOST_SLOTS = 256, 1 << 16, 1 << 21
# Fibonacci hashing: 2 ** 64 over the golden ratio.
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_NO_ROWS = np.empty(0, np.int64)


def common_values(values: pl.Series) -> pl.Series | None:
    """Sorted distinct values, not null, that most rows have. None if no sample can tell them."""
    for size, most_unseen in SAMPLES:
        size = min(size, len(values) // 4)
        sample = values[scattered(size, len(values))]
        sample = sample.drop_nulls() if sample.has_nulls() else sample
        counts = np.unique(sample.hash().to_numpy(), return_counts=True)[1]
        if np.count_nonzero(counts == 1) <= size * most_unseen:
            return sample.unique().sort() if len(sample) else None
    return None


def look_up(values: pl.Series, known: pl.Series) -> tuple[Ints, Ints]:
    """Each row's place in `known`, and the rows for which that is wrong.

    The place of null is `len(known)`.
    """
    is_short = known.dtype == pl.String and (known.str.len_bytes() <= INLINE_BYTES).all()
    column: Any = (_ShortText if is_short else _AnyValues)(values, known)
    bits = int(np.clip(SLOTS_A_VALUE * len(known), LEAST_SLOTS, MOST_SLOTS) - 1).bit_length()

    def slots(part: Any) -> Ints:
        hashes: Array = column.hash(part)
        hashes >>= np.uint64(64 - bits)
        return hashes.view(np.int64)

    table, places = np.zeros(1 << bits, np.int64), np.empty(len(values), np.int64)
    table[slots(column.known)] = np.arange(len(known))

    def fill(block: slice) -> Ints:
        part, found = column.part(block), places[block]
        # A mode other than "raise" lets NumPy write straight to `out`.
        table.take(slots(part), out=found, mode="clip")
        differing = column.differing(part, found)
        if values.has_nulls():
            is_null = values[block].is_null().to_numpy()
            np.putmask(found, is_null, len(known))
            differing = differing[~is_null[differing]]
        return differing + block.start

    return places, np.concatenate(in_blocks(fill, len(values)))


class _AnyValues:
    """polars hashes and compares the values."""

    def __init__(self, values: pl.Series, known: pl.Series) -> None:
        self.part, self.known = values.__getitem__, known

    def hash(self, part: pl.Series) -> Array:
        return part.hash().to_numpy(writable=True)

    def differing(self, part: pl.Series, places: Ints) -> Ints:
        differs = self.known[places.astype(np.uint32)] != part
        return differs.arg_true().to_numpy().astype(np.int64) if differs.any() else _NO_ROWS


class _ShortText:
    """NumPy hashes and compares the views of text, as pairs of integers, twice as fast."""

    def __init__(self, values: pl.Series, known: pl.Series) -> None:
        self._values, self.known = values, _views(known)
        self._whole = _views(values) if values.n_chunks() == 1 else None

    def part(self, block: slice) -> Array:
        return _views(self._values[block]) if self._whole is None else self._whole[block]

    def hash(self, part: Array) -> Array:
        hashes: Array = part[:, 0] - part[:, 1]
        hashes *= _MIXER
        return hashes

    def differing(self, part: Array, places: Ints) -> Ints:
        differs = self.known.take(places, axis=0, mode="clip") != part
        # Read as one number, a row's two flags are 0 only if both are.
        return np.flatnonzero(differs.view(np.uint16) != 0) if differs.any() else _NO_ROWS


def _views(text: pl.Series) -> Array:
    array = text.rechunk().to_arrow(compat_level=pl.CompatLevel.newest())
    views = np.frombuffer(array.buffers()[1], np.uint64).reshape(-1, 2)
    return views[array.offset : array.offset + len(array)]
