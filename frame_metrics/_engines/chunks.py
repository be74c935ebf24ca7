"""Copy long columns of numbers into single arrays."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Array, Mask, edges_of
from frame_metrics._kernels.threads import BLOCK_ROWS, in_blocks, in_threads, spans


def in_one_chunk(values: pl.Series) -> pl.Series:
    """For a column that will be read as an array several times."""
    is_plain = values.dtype in (pl.Float64, pl.Int64) and not values.has_nulls()
    return pl.Series(values.name, as_array(values)) if is_plain else values


def as_array(numbers: pl.Series) -> Array:
    """As `to_numpy`. A long column in chunks, as a query gives it, is joined on all threads."""
    if len(numbers) < 8 * BLOCK_ROWS or numbers.n_chunks() == 1 or numbers.has_nulls():
        return numbers.to_numpy()
    joined = np.empty(len(numbers), numbers[:1].to_numpy().dtype)

    def fill(span: slice) -> None:
        np.concatenate([chunk.to_numpy() for chunk in numbers[span].get_chunks()], out=joined[span])

    in_threads(fill, spans(len(numbers)))
    return joined


def filtered(columns: Sequence[Array | None], keep: Mask) -> list[Any]:
    """The kept rows of each column, copied on all threads. A column that is None stays None."""
    counts = in_blocks(lambda block: (block.start, np.count_nonzero(keep[block])), len(keep))
    edges = edges_of(np.array([count for _, count in counts], np.int64))
    first_place = {start: place for (start, _), place in zip(counts, edges, strict=False)}
    copies = [None if column is None else np.empty(edges[-1], column.dtype) for column in columns]

    def fill(block: slice) -> None:
        rows, place = np.flatnonzero(keep[block]), first_place[block.start]
        for column, copy in zip(columns, copies, strict=True):
            if column is not None and copy is not None:
                column[block].take(rows, out=copy[place : place + len(rows)], mode="clip")

    in_blocks(fill, len(keep))
    return copies
