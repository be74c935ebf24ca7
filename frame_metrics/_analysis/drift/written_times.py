"""Text that holds times is compared as times. Only its values can show that it does."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import polars as pl

from frame_metrics._analysis.drift.scales import CommonScale, common_scale, incomparable
from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError, located_in, quote, warn
from frame_metrics._core.times.reading import apparent_times, is_text
from frame_metrics._core.times.text import STARTS_WITH_A_DATE, text_as_moments, text_as_times
from frame_metrics._core.times.zones import zone_of

# Gives a side's distinct texts, which may cost a pass.
Texts = Callable[[], pl.Series]


def scale_of_times(
    column: Column, reference: Column, texts: Texts, known_texts: Texts
) -> CommonScale | None:
    """None unless one side is text, and both are times."""
    if is_text(column.dtype) and is_text(reference.dtype):
        return _of_two_texts(column, texts, known_texts())
    if is_text(column.dtype) and _holds_times(reference):
        scale = _beside_times(column, texts(), reference)
    elif is_text(reference.dtype) and _holds_times(column):
        known = known_texts()
        with located_in("the reference"):
            scale = _beside_times(reference, known, column)
    else:
        return None
    if scale is None:
        raise incomparable(column, reference)
    return scale


def _holds_times(column: Column) -> bool:
    return isinstance(column.dtype, pl.Date | pl.Datetime | pl.Time)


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
