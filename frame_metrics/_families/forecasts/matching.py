"""The keys and times of one frame in the terms of another, whose dtypes may differ."""

from __future__ import annotations

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Ints
from frame_metrics._core.columns import kind_of

_PLACE = "<place>"


def are_comparable(ours: pl.DataType, theirs: pl.DataType) -> bool:
    """Whether values of the two can be equal, or earlier and later."""
    return pl.Null in (ours, theirs) or _kind(ours) == _kind(theirs)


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


def as_times_of(dtype: pl.DataType, values: pl.Series) -> pl.Series:
    """The latest time of a dtype that is not after each value. Null where it has none."""
    if kind_of(values.dtype) == "text":
        values = values.cast(pl.String)
    elif dtype.is_integer() and not values.dtype.is_integer():
        values = pl.Series(np.floor(values.cast(pl.Float64).to_numpy()), nan_to_null=True)
    return values.cast(dtype, strict=False)
