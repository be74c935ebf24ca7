"""The keys and times of one frame in the terms of another, whose dtypes may differ."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Ints
from frame_metrics._core.columns import Column, kind_of
from frame_metrics._core.errors import MetricsError
from frame_metrics._core.times.clock import as_moments

_PLACE = "<place>"


def are_comparable(ours: pl.DataType, theirs: pl.DataType) -> bool:
    """Whether values of the two can be equal, or earlier and later."""
    return pl.Null in (ours, theirs) or _kind(ours) == _kind(theirs)


def require_comparable(ours: Column, theirs: Column, their_name: str = "") -> None:
    if not are_comparable(ours.dtype, theirs.dtype):
        raise MetricsError(
            f"{ours} is of the type {ours.dtype}, and {their_name or theirs} of the type "
            f"{theirs.dtype}, so they cannot be matched. Convert one of them."
        )


def require_comparable_times(ours: Column, history: Column) -> None:
    """Text has to be read first, and any value may be a step of an order that is declared."""
    if ours.kind != "text" and history.kind != "text":
        require_comparable(ours, history)


def _kind(dtype: pl.DataType) -> str:
    if isinstance(dtype, pl.Date | pl.Datetime):
        return "moments" if getattr(dtype, "time_zone", None) else "times on the clock"
    return kind_of(dtype)


def places_in(theirs: pl.DataFrame, ours: pl.DataFrame) -> Ints:
    """For each of our rows of keys, the row of theirs with the same keys, or -1."""
    pairs = [_alike(*pair) for pair in zip(ours, theirs, strict=True)]
    names = [str(place) for place in range(len(pairs))]
    left, right = (
        pl.DataFrame(dict(zip(names, own, strict=True))) for own in zip(*pairs, strict=True)
    )
    joined = left.join(
        right.with_row_index(_PLACE), on=names, how="left", nulls_equal=True, maintain_order="left"
    )
    return joined[_PLACE].cast(pl.Int64).fill_null(-1).to_numpy()


def _alike(ours: pl.Series, theirs: pl.Series) -> tuple[pl.Series, pl.Series]:
    """In a dtype that keeps the values of each distinct."""
    dtypes = ours.dtype, theirs.dtype
    common: pl.DataType
    if dtypes[0] == dtypes[1] or pl.Null in dtypes:
        common = dtypes[dtypes[0] == pl.Null]
    elif kind_of(ours.dtype) == "text":
        common = pl.String()
    elif kind_of(ours.dtype) == "numbers":
        common = pl.Int128() if all(own.is_integer() for own in dtypes) else pl.Float64()
    else:
        units = [getattr(own, "time_unit", None) for own in dtypes]
        common = dtypes[max((0, 1), key=lambda side: [None, "ms", "us", "ns"].index(units[side]))]
    return ours.cast(common), theirs.cast(common)


def is_not_after(ours: pl.Series, theirs: pl.Series) -> pl.Series:
    """For each pair of times, without rounding either. Null if one is."""
    if not are_comparable(ours.dtype, theirs.dtype):
        return pl.repeat(None, len(ours), dtype=pl.Boolean, eager=True)
    ours, theirs = _alike(ours, theirs)
    return ours <= theirs


def as_times_of(
    history: Column, dtype: pl.DataType, values: pl.Series, column: Column
) -> pl.Series:
    """The latest time that is not after each value, in the `dtype` of the history's moments.

    It is null where that dtype has none.
    """
    if dtype == pl.Enum:
        return values.cast(pl.String).cast(dtype, strict=False)
    values = as_moments(values.cast(pl.String) if values.dtype == pl.Enum else values, column)
    require_comparable(replace(column, dtype=values.dtype), replace(history, dtype=dtype))
    if dtype.is_integer() and not values.dtype.is_integer():
        values = pl.Series(np.floor(values.cast(pl.Float64).to_numpy()), nan_to_null=True)
    return values.cast(dtype, strict=False)
