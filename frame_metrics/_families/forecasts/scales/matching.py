"""The times of one frame in the terms of another, whose dtypes may differ."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import polars as pl

from frame_metrics._core.columns import Column, kind_of
from frame_metrics._core.keys import are_comparable, require_comparable
from frame_metrics._core.times.clock import as_moments


def require_comparable_times(ours: Column, history: Column) -> None:
    """Text passes for now: it may be read as a time, or be an Enum that declares an order."""
    if ours.kind != "text" and history.kind != "text":
        require_comparable(ours, history)


def is_not_after(ours: pl.Series, theirs: pl.Series) -> pl.Series:
    """Whether ours ≤ theirs for each pair of times, without rounding. Null if either is null."""
    dtypes = ours.dtype, theirs.dtype
    if pl.Null in dtypes or not are_comparable(*dtypes):
        return pl.repeat(None, len(ours), dtype=pl.Boolean, eager=True)
    if ours.dtype == theirs.dtype:
        common = ours.dtype
    elif kind_of(ours.dtype) == "text":
        common = pl.String()
    elif kind_of(ours.dtype) == "numbers":
        common = pl.Int128() if all(dtype.is_integer() for dtype in dtypes) else pl.Float64()
    else:
        units = [None, "ms", "us", "ns"]
        common = max(dtypes, key=lambda dtype: units.index(getattr(dtype, "time_unit", None)))
    return ours.cast(common) <= theirs.cast(common)


def as_times_of(
    history: Column, dtype: pl.DataType, values: pl.Series, column: Column
) -> pl.Series:
    """The values in `dtype`, which is that of the history's times, rounded down.

    A value that has no counterpart in that dtype becomes null.
    """
    if dtype == pl.Enum:
        return values.cast(pl.String).cast(dtype, strict=False)
    values = as_moments(values.cast(pl.String) if values.dtype == pl.Enum else values, column)
    require_comparable(replace(column, dtype=values.dtype), replace(history, dtype=dtype))
    if dtype.is_integer() and not values.dtype.is_integer():
        values = pl.Series(np.floor(values.cast(pl.Float64).to_numpy()), nan_to_null=True)
    return values.cast(dtype, strict=False)
