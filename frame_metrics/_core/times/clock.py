"""Times as points on one axis: to compare two columns of them, and to measure their steps."""

from __future__ import annotations

import polars as pl

from frame_metrics._core.columns import Column
from frame_metrics._core.times.numbers import counted_periods, require_year_first
from frame_metrics._core.times.reading import as_times, is_written
from frame_metrics._core.times.text import text_as_moments

SECONDS_A_DAY = 86_400
_ENDS_IN_OFFSET = r"[T ][\d:.,]+ ?(Z|UTC|[+-][\d:]+)\s*$"


def as_moments(values: pl.Series, column: Column) -> pl.Series:
    """Text as times that compare with those of any other column. Nothing else needs reading."""
    if not is_written(values.dtype):
        return values
    texts = values.cast(pl.String)
    if texts.drop_nulls().head(1).str.contains(_ENDS_IN_OFFSET).any():
        return text_as_moments(texts, column)
    return as_times(texts, column)


def as_steps(values: pl.Series, column: Column) -> pl.Series:
    """Values whose distances are those of time, though they need not be times."""
    require_year_first(values, column)
    periods = counted_periods(values)
    return as_times(values, column) if periods is None else periods


def has_distances(dtype: pl.DataType) -> bool:
    return dtype.is_numeric() or dtype.is_temporal() or dtype == pl.Enum


def clock_of(times: pl.Series) -> dict[str, pl.Series]:
    """Each time's `position` on its axis, in days where it is a time, and its `weekday` or 0."""
    has_weekday = isinstance(times.dtype, pl.Date | pl.Datetime)
    if times.dtype.is_temporal():
        # Counted from the first, so that the finest steps keep their digits.
        position = (times - times.head(1)).dt.total_days(fractional=True)
    else:
        position = (times.to_physical() if times.dtype == pl.Enum else times).cast(pl.Float64)
    weekday = times.dt.weekday() if has_weekday else pl.zeros(len(times), eager=True)
    return {"position": position, "weekday": weekday.cast(pl.Float64)}
