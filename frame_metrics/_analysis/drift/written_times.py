"""Text that holds times is compared as times. Only its values can show that it does."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import polars as pl

from frame_metrics._analysis.drift.scales import Scale, common_scale, incomparable
from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError, quote, warn
from frame_metrics._core.times.reading import apparent_times, is_text
from frame_metrics._core.times.text import text_as_times

# Beside these two, any text with an offset is read as a moment, and not by its clock.
SEVERAL_OFFSETS = pl.Series(["2000-01-01T00:00Z", "2000-01-01T00:00+01:00"])
DATE = r"^\d{4}-\d\d-\d\d"

# Gives a side's distinct texts, which may cost a pass.
Texts = Callable[[], pl.Series]


def scale_of_times(
    column: Column, reference: Column, texts: Texts, known_texts: Texts
) -> Scale | None:
    """None unless one side is text, and both are times."""
    if is_text(column.dtype) and is_text(reference.dtype):
        return _of_two_texts(column, texts, known_texts())
    for written, other, read in ((column, reference, texts), (reference, column, known_texts)):
        if is_text(written.dtype) and isinstance(other.dtype, pl.Date | pl.Datetime | pl.Time):
            given = read()
            try:
                scale = _beside_times(written, given, other)
            except MetricsError as error:
                place = "" if written is column else "in the reference, "
                raise MetricsError(f"{place}{error}") from None
            if scale is None:
                raise incomparable(column, reference)
            return scale
    return None


def _of_two_texts(column: Column, texts: Texts, known: pl.Series) -> Scale | None:
    has_dates = 2 * known.str.contains(DATE).sum() > len(known)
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


def _beside_times(written: Column, texts: pl.Series, other: Column) -> Scale | None:
    if getattr(other.dtype, "time_zone", None) is None:
        return _scale(written, texts, text_as_times(texts, written, as_written=True), other.dtype)
    try:
        moments = text_as_times(pl.concat([texts, SEVERAL_OFFSETS]), written)
    except MetricsError:
        # This names any text that is no time. If there is none, an offset is lacking.
        text_as_times(texts, written)
        return None
    return _scale(written, texts, moments.head(len(texts)), other.dtype)


def _scale(column: Column, texts: pl.Series, times: pl.Series, other: pl.DataType) -> Scale | None:
    sides = (replace(column, dtype=dtype) for dtype in (times.dtype, other))
    scale = common_scale(*sides, are_codes=False)
    return scale and replace(scale, readings=(texts, times))
