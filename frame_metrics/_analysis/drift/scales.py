"""The common form in which a column of the frame and one of the reference are compared."""

from __future__ import annotations

from dataclasses import dataclass

import polars as pl

from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError


@dataclass(frozen=True)
class Scale:
    """Ordered values become floats. Any others are categories."""

    is_ordered: bool
    # The casts that take either side's values there.
    casts: tuple[pl.DataType, ...]

    def __call__(self, values: pl.Series) -> pl.Series:
        if values.dtype == pl.Null:
            return values.cast(self.casts[-1])
        for dtype in self.casts:
            values = values.cast(dtype)
        return values


def common_scale(column: Column, reference: Column) -> Scale:
    for own, place in ((column, ""), (reference, " of the reference")):
        if own.dtype.is_nested() or isinstance(own.dtype, pl.Object):
            raise MetricsError(
                f"{own}{place} holds {own.kind}, but drift needs one number, time or category in "
                "each row. Leave it out, or derive such a column from it."
            )
    known = [own for own in (column, reference) if own.kind != "nothing"]
    if len({_kind(own) for own in known}) > 1:
        may_be_empty = any(own.dtype.is_float() for own in known)
        hint = " A column with no value at all may have been read as numbers." * may_be_empty
        raise MetricsError(
            f"{column} holds {_kind(column)}, but {_kind(reference)} in the reference. "
            f"Convert one of them, so that their values can be compared.{hint}"
        )
    dtypes, floats = [own.dtype for own in known], pl.Float64()
    if not known or known[0].kind == "text":
        return Scale(False, (pl.String(),))
    if pl.Boolean in dtypes:
        return Scale(False, (floats,))
    if known[0].kind == "numbers":
        # A Float32 0.1 must not count as having moved from a Float64 0.1.
        narrow = [dtype for dtype in (pl.Float16(), pl.Float32()) if dtype in dtypes]
        return Scale(True, (floats, *narrow[:1], floats))
    match dtypes[0]:
        case pl.Date() | pl.Datetime():
            zone = getattr(dtypes[0], "time_zone", None)
            return Scale(True, (pl.Datetime("us", zone), pl.Int64(), floats))
        case pl.Duration():
            return Scale(True, (pl.Duration("us"), pl.Int64(), floats))
        case pl.Time():
            return Scale(True, (pl.Int64(), floats))
    return Scale(False, (dtypes[0],))


def _kind(column: Column) -> str:
    if isinstance(column.dtype, pl.Date | pl.Datetime):
        has_zone = getattr(column.dtype, "time_zone", None)
        return "times with a time zone" if has_zone else "dates or times without a time zone"
    return column.kind
