"""Runs of rows with equal keys, as a frame that is sorted by them has."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from functools import partial, reduce
from typing import NamedTuple

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Ints
from frame_metrics._kernels import threads

# Shorter runs save less than it costs to find them. The first rows show whether it is worth a try.
LEAST_MEAN_RUN = 8
SAMPLE_ROWS = 1024


class Runs(NamedTuple):
    # Where each run starts, and then where the last one ends.
    edges: Ints
    group: Ints

    @classmethod
    def of_codes(cls, codes: Ints, n_groups: int) -> Runs | None:
        """None if the rows of some group are not side by side."""
        is_start = np.ones(len(codes), np.bool_)
        np.not_equal(codes[1:], codes[:-1], out=is_start[1:])
        if np.count_nonzero(is_start) > n_groups:
            return None
        starts = np.flatnonzero(is_start)
        group = codes[starts]
        is_split = np.bincount(group).max(initial=0) > 1
        return None if is_split else cls(np.append(starts, len(codes)), group)


def run_starts(keys: Sequence[pl.Series]) -> Ints | None:
    """The first row of each run of equal keys, or None unless there are many rows in long runs."""
    if not keys or len(keys[0]) < threads.BLOCK_ROWS or any(k.dtype.is_nested() for k in keys):
        return None
    length = len(keys[0])
    sample = min(length, SAMPLE_ROWS)
    if len(_changes(keys, slice(0, sample))) * LEAST_MEAN_RUN > sample:
        return None
    changes = threads.in_threads(partial(_changes, keys), threads.spans(length))
    if (1 + sum(map(len, changes))) * LEAST_MEAN_RUN > length:
        return None
    return np.concatenate([[0], *changes], dtype=np.int64)


def are_in_key_order(keys: pl.DataFrame) -> bool:
    """Whether each row sorts strictly after the row before. Null and NaN are left to a sort."""
    if any(key.has_nulls() or key.dtype.is_float() or key.dtype == pl.Categorical for key in keys):
        return False
    is_later = pl.repeat(False, keys.height - 1, eager=True)
    for key in reversed(keys.get_columns()):
        is_later = (key[1:] > key[:-1]) | (is_later & (key[1:] == key[:-1]))
    return bool(is_later.all())


def _changes(keys: Sequence[pl.Series], span: slice) -> Ints:
    """The rows of a span whose keys differ from those of the row before."""
    start = max(span.start, 1)
    differs = (key[start : span.stop].ne_missing(key[start - 1 : span.stop - 1]) for key in keys)
    return reduce(operator.or_, differs).arg_true().to_numpy().astype(np.int64) + start
