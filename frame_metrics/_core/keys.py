"""Which dtypes can be compared, and how a row of keys is found in a table of keys."""

from __future__ import annotations

import polars as pl

from frame_metrics._core.arrays import Ints
from frame_metrics._core.columns import Column, kind_of
from frame_metrics._core.errors import MetricsError


def comparable_kind(dtype: pl.DataType) -> str:
    """As `kind_of`, but a date is its midnight, and no clock equals a moment."""
    if isinstance(dtype, pl.Date | pl.Datetime):
        has_zone = getattr(dtype, "time_zone", None)
        return "times with a time zone" if has_zone else "dates or times without a time zone"
    return kind_of(dtype)


def are_comparable(ours: pl.DataType, theirs: pl.DataType) -> bool:
    """Whether values of the two can be equal, or earlier and later."""
    return pl.Null in (ours, theirs) or comparable_kind(ours) == comparable_kind(theirs)


def require_comparable(ours: Column, theirs: Column, their_name: str = "") -> None:
    if not are_comparable(ours.dtype, theirs.dtype):
        raise MetricsError(
            f"{ours} is of the type {ours.dtype}, and {their_name or theirs} of the type "
            f"{theirs.dtype}, so they cannot be matched. Convert one of them."
        )


def places_in(key_table: pl.DataFrame, table: pl.DataFrame) -> Ints:
    """For each row of a table, the row of `key_table` with its keys, or -1. Null matches null."""
    keys = key_table.columns
    numbered = key_table.with_row_index("<place>")
    found = table.select(keys).join(
        numbered, on=keys, how="left", nulls_equal=True, maintain_order="left"
    )
    return found.to_series(-1).cast(pl.Int64).fill_null(-1).to_numpy(writable=True)
