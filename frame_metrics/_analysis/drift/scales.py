"""The common form in which a column of the frame and one of the reference are compared."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import polars as pl

from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError
from frame_metrics._core.keys import comparable_kind
from frame_metrics._core.libraries import is_instance
from frame_metrics._core.rounding import rounding_of
from frame_metrics._core.times.reading import is_text
from frame_metrics._hosts.selection import is_hashable


@dataclass(frozen=True)
class CommonScale:
    """Ordered values become floats. Any others are categories."""

    is_ordered: bool
    # The casts that take either side's values there.
    casts: tuple[pl.DataType, ...]
    # The share of their size by which two numbers can differ and still be one value.
    rounding: float = 0.0
    # Texts, and the times that they stand for.
    readings: tuple[pl.Series, pl.Series] | None = None

    def __call__(self, values: pl.Series) -> pl.Series:
        if values.dtype == pl.Null:
            return values.cast(self.casts[-1])
        if self.readings and is_text(values.dtype):
            values = values.cast(pl.String).replace_strict(*self.readings, default=None)
        for dtype in self.casts:
            values = values.cast(dtype)
        return values


def common_scale(column: Column, reference: Column, *, are_codes: bool) -> CommonScale | None:
    """None for values of different kinds, which will do only if a side turns out to have none."""
    for side, place in ((column, ""), (reference, " of the reference")):
        if side.dtype.is_nested() or isinstance(side.dtype, pl.Object):
            raise MetricsError(
                f"{side}{place} holds {side.kind}, but drift needs one number, time or category in "
                "each row. Leave it out, or derive such a column from it."
            )
    known = [side for side in (column, reference) if side.kind != "nothing"]
    if len({comparable_kind(side.dtype) for side in known}) > 1:
        return None
    dtypes, floats = [side.dtype for side in known], pl.Float64()
    if not known or known[0].kind == "text":
        return CommonScale(False, (pl.String(),))
    if pl.Boolean in dtypes:
        return CommonScale(False, (floats,))
    if known[0].kind == "numbers" and are_codes:
        return CommonScale(False, (pl.Int128() if all(t.is_integer() for t in dtypes) else floats,))
    if known[0].kind == "numbers":
        # A Float32 0.1 must not count as having moved from a Float64 0.1.
        narrow = [dtype for dtype in (pl.Float16(), pl.Float32()) if dtype in dtypes]
        return CommonScale(True, (floats, *narrow[:1], floats), max(map(rounding_of, dtypes)))
    match dtypes[0]:
        case pl.Date() | pl.Datetime():
            zone = getattr(dtypes[0], "time_zone", None)
            return CommonScale(True, (pl.Datetime("us", zone), pl.Int64(), floats))
        case pl.Duration():
            return CommonScale(True, (pl.Duration("us"), pl.Int64(), floats))
        case pl.Time():
            return CommonScale(True, (pl.Int64(), floats))
    return CommonScale(False, (dtypes[0],))


def incomparable(column: Column, reference: Column) -> MetricsError:
    return MetricsError(
        f"{column} holds {comparable_kind(column.dtype)}, but {comparable_kind(reference.dtype)} "
        "in the reference. Convert one of them, so that their values can be compared."
    )


def holds_codes(frame: Any, spec: object) -> bool:
    """Whether a column is an unordered pandas categorical, whose numbers are mere names."""
    if not (is_instance(frame, "pandas", "DataFrame") and is_hashable(spec)):
        return False
    return spec in frame.columns and getattr(frame[spec].dtype, "ordered", None) is False
