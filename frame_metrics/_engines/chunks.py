"""Columns of numbers as single arrays."""

from __future__ import annotations

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Array
from frame_metrics._kernels.threads import BLOCK_ROWS, in_threads, spans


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
