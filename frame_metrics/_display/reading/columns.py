"""One column of a result, as text, as numbers or as positions on an axis."""

from __future__ import annotations

import polars as pl

from frame_metrics._core.errors import quote
from frame_metrics._core.times.reading import apparent_times
from frame_metrics._core.times.zones import local_clock, zone_of

# In place of a key that a total pools.
ALL = "(all)"
MISSING = "(missing)"


def as_text(column: pl.Series) -> pl.Series:
    """Labels as the caller would print them."""
    if column.dtype == pl.Datetime:
        column = _as_dates_or_seconds(column)
    if column.dtype.is_nested() or column.dtype in (pl.Duration, pl.Binary, pl.Object):
        column = pl.Series(column.name, [v if v is None else str(v) for v in column.to_list()])
    text = column.cast(pl.String)
    return standing_in(text, text.is_null(), MISSING)


def holds_numbers(column: pl.Series) -> bool:
    """A column without any answer counts, since it comes back from a CSV file as text."""
    return column.dtype.is_numeric() or column.null_count() == len(column)


def has_fractions(column: pl.Series) -> bool:
    return column.dtype.is_float() and (column.rename("").fill_nan(None) % 1 > 0).any()


def standing_in(texts: pl.Series, where: pl.Series, word: str) -> pl.Series:
    """Put a word in some rows. A label that reads the same is quoted, so that it stays apart."""
    return texts.replace(word, quote(word)).set(where, word) if where.any() else texts


def _as_dates_or_seconds(times: pl.Series) -> pl.Series:
    clock = local_clock(times)
    # Periods of whole days start at midnight, or end just before it.
    are_ends = (clock.dt.offset_by("1ms").dt.date() != clock.dt.date()).all()
    if (clock.dt.truncate("1d") == clock).all() or are_ends:
        return clock.dt.date()
    # The offset tells apart the two hours that a clock shows twice.
    return times.dt.strftime("%Y-%m-%d %H:%M:%S%.f" + ("%:z" if zone_of(times.dtype) else ""))


def positions_of(series: pl.Series, texts: pl.Series) -> pl.Series | None:
    """A key as numbers or times, if it holds or spells them. `texts` are its labels."""
    if series.has_nulls() and series.is_null().all():
        return None
    if series.dtype in (pl.Date, pl.Datetime):
        return as_position(series)
    is_number = series.dtype.is_numeric()
    times = apparent_times(series if is_number else texts.set(texts.is_in([ALL, MISSING]), None))
    if times is not None:
        return as_position(times)
    return as_position(series) if is_number else None


def as_position(values: pl.Series) -> pl.Series:
    """Numbers, or times as the clock showed them, wherever the chart is viewed."""
    if values.dtype in (pl.Date, pl.Datetime):
        return local_clock(values)
    return values if values.dtype.is_integer() else values.cast(pl.Float64)
