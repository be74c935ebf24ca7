"""One column of a result of any host, as text, as numbers or as positions on an axis."""

from __future__ import annotations

from typing import Any

import pandas as pd
import polars as pl

from frame_metrics._core.errors import quote
from frame_metrics._core.times.reading import apparent_times
from frame_metrics._core.times.zones import local_clock, zone_of
from frame_metrics._hosts.pandas_values import on_the_clock

# In place of a key that a total pools.
ALL = "(all)"
MISSING = "(missing)"


def as_text(column: Any) -> pl.Series:
    """Labels as the caller would print them."""
    if isinstance(column, pd.Series) and column.dtype.kind == "M":
        column = as_polars(column)
    if isinstance(column, pl.Series):
        if column.dtype == pl.Datetime:
            column = _as_dates_or_seconds(column)
        if column.dtype.is_nested() or column.dtype in (pl.Duration, pl.Binary):
            column = pl.Series(column.name, [v if v is None else str(v) for v in column.to_list()])
        text: pl.Series = column.cast(pl.String)
    else:
        codes, labels = pd.factorize(column)
        texts = pl.Series(str(column.name), [*map(str, labels), None], pl.String)
        text = texts.gather(codes % len(texts))
    return standing_in(text, text.is_null(), MISSING)


def as_numbers(column: Any) -> pl.Series:
    if isinstance(column, pd.Series):
        column = pl.Series(column.to_numpy(float, na_value=float("nan")), nan_to_null=True)
    numbers: pl.Series = column.cast(pl.Float64)
    return numbers


def as_group(column: Any) -> pl.Series:
    """A group of several keys is a struct or a tuple, and reads as its values."""

    def text(group: Any) -> str | None:
        values = group.values() if isinstance(group, dict) else group
        return ", ".join(MISSING if pd.isna(own) else str(own) for own in values)

    groups = column.to_list()
    if not any(isinstance(own, dict | tuple) for own in groups):
        return as_text(column)
    texts = [text(own) if isinstance(own, dict | tuple) else MISSING for own in groups]
    return pl.Series(column.name, texts)


def standing_in(texts: pl.Series, where: pl.Series, word: str) -> pl.Series:
    """Put a word in some rows. A label that reads the same is quoted, so that it stays apart."""
    return texts.replace(word, quote(word)).set(where, word) if where.any() else texts


def _as_dates_or_seconds(times: pl.Series) -> pl.Series:
    clock = local_clock(times)
    if (clock.dt.truncate("1d") == clock).all():
        return clock.dt.date()
    # The offset tells apart the two hours that a clock shows twice.
    return times.dt.strftime("%Y-%m-%d %H:%M:%S%.f" + ("%:z" if zone_of(times.dtype) else ""))


def as_polars(column: Any) -> pl.Series:
    if isinstance(column, pl.Series):
        return column
    if column.dtype.kind in "Oc":
        return as_text(column)
    values = on_the_clock(column, column.name).alias(str(column.name))
    return values.fill_nan(None) if values.dtype.is_float() else values


def positions_of(key: Any, texts: pl.Series) -> pl.Series | None:
    """A key as numbers or times, if it holds or spells them. `texts` are its labels."""
    series = as_polars(key.dt.to_timestamp() if isinstance(key.dtype, pd.PeriodDtype) else key)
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
    """Floats, or times as the clock showed them, wherever the chart is viewed."""
    is_time = values.dtype in (pl.Date, pl.Datetime)
    return local_clock(values) if is_time else values.cast(pl.Float64)
