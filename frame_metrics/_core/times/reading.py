"""What the values of a column mean as times. Every call that takes a time reads it here."""

from __future__ import annotations

from functools import lru_cache

import polars as pl

from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError
from frame_metrics._core.times.numbers import FIRST_YEAR, LAST_YEAR, spelling_of
from frame_metrics._core.times.text import STARTS_WITH_A_DATE, text_as_times


def is_text(dtype: pl.DataType) -> bool:
    """Whether values must be read to be put in order. An Enum declares its order."""
    return isinstance(dtype, pl.String | pl.Categorical)


def is_written(dtype: pl.DataType) -> bool:
    """Whether values must be read for their distances: text, or an Enum of ISO times in order."""
    return is_text(dtype) or (isinstance(dtype, pl.Enum) and _declares_times(dtype))


@lru_cache(maxsize=8)
def _declares_times(dtype: pl.Enum) -> bool:
    try:
        times = text_as_times(dtype.categories, Column("", "", dtype))
    except MetricsError:
        return False
    return len(times) > 0 and times.is_sorted() and times.is_unique().all()


def as_times(values: pl.Series, column: Column) -> pl.Series:
    """Values whose order and distances are those of time, one for each that is given.

    Text becomes times, or is refused. Whole numbers become times if all of them spell one, as
    20250106 does. Anything else stays as it is.
    """
    if is_written(values.dtype):
        return text_as_times(values, column)
    spelling = spelling_of(values)
    return values if spelling is None else spelling.read(values)


def apparent_times(values: pl.Series) -> pl.Series | None:
    """The dates or the written clocks of a key that nobody called a time, if it plainly is one.

    Text such as "2001" or "1234-05" is more likely a code.
    """
    if spelling := spelling_of(values):
        return spelling.read(values)
    if not is_text(values.dtype) or not values.count():
        return None
    texts = values.cast(pl.String)
    if not texts.str.contains(r"^\d{4}.*\D").all():
        return None
    try:
        times = text_as_times(values, Column("", values.name, values.dtype), as_written=True)
    except MetricsError:
        return None
    is_a_whole_date = texts.str.contains(STARTS_WITH_A_DATE)
    is_recent = times.dt.year().is_between(FIRST_YEAR, LAST_YEAR)
    return times if (is_a_whole_date | is_recent).all() else None
