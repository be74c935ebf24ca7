"""The common form in which a column of the frame and one of the reference are compared."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError, located_in, quote, warn
from frame_metrics._core.keys import comparable_kind
from frame_metrics._core.libraries import is_instance
from frame_metrics._core.rounding import rounding_of
from frame_metrics._core.times.reading import apparent_times, is_text
from frame_metrics._core.times.text import STARTS_WITH_A_DATE, text_as_moments, text_as_times
from frame_metrics._core.times.zones import zone_of
from frame_metrics._hosts.selection import is_hashable

# Gives a side's distinct texts, which may cost a pass.
Texts = Callable[[], pl.Series]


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


def scale_of_values(
    column: Column, reference: Column, scale: CommonScale | None, texts: Texts, known_texts: Texts
) -> CommonScale:
    """The dtypes' `scale`, unless text holds times, which only its values can show."""
    times = pl.Date | pl.Datetime | pl.Time
    if is_text(column.dtype) and is_text(reference.dtype):
        scale = _of_two_texts(column, texts, known_texts()) or scale
    elif is_text(column.dtype) and isinstance(reference.dtype, times):
        scale = _beside_times(column, texts(), reference)
    elif is_text(reference.dtype) and isinstance(column.dtype, times):
        known = known_texts()
        with located_in("the reference"):
            scale = _beside_times(reference, known, column)
    if scale is None:
        ours, theirs = comparable_kind(column.dtype), comparable_kind(reference.dtype)
        raise MetricsError(
            f"{column} holds {ours}, but {theirs} in the reference. Convert one of them, so that "
            "their values can be compared."
        )
    return scale


def _of_two_texts(column: Column, texts: Texts, known: pl.Series) -> CommonScale | None:
    has_dates = 2 * known.str.contains(STARTS_WITH_A_DATE).sum() > len(known)
    if not has_dates and apparent_times(known) is None:
        return None
    # Together, so that the offsets of the two sides are set against each other.
    both = pl.concat([known, texts()]).unique(maintain_order=True)
    try:
        times = text_as_times(both, column)
    except MetricsError as error:
        warn(f"{quote(column.name)} is compared as categories, and not as times, because {error}")
        return None
    return _scale(column, both, times, times.dtype)


def _beside_times(written: Column, texts: pl.Series, other: Column) -> CommonScale | None:
    if zone_of(other.dtype):
        return _scale(written, texts, text_as_moments(texts, written), other.dtype)
    return _scale(written, texts, text_as_times(texts, written, as_written=True), other.dtype)


def _scale(
    column: Column, texts: pl.Series, times: pl.Series, other: pl.DataType
) -> CommonScale | None:
    sides = (replace(column, dtype=dtype) for dtype in (times.dtype, other))
    scale = common_scale(*sides, are_codes=False)
    return scale and replace(scale, readings=(texts, times))


def holds_codes(frame: Any, spec: object) -> bool:
    """Whether a column is an unordered pandas categorical, whose numbers are mere names."""
    if not (is_instance(frame, "pandas", "DataFrame") and is_hashable(spec)):
        return False
    return spec in frame.columns and getattr(frame[spec].dtype, "ordered", None) is False
