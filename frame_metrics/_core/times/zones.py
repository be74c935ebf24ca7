"""Between moments and what a local clock shows. A clock is a datetime without a zone."""

from __future__ import annotations

import polars as pl

from frame_metrics._core.times.durations import MINUTE

# Every time zone of today is a whole number of these from UTC.
QUARTER_HOUR = 15 * MINUTE


def known_zone(name: str) -> str | None:
    """What polars calls a zone. None for one that only Spark or DuckDB has, such as "PST"."""
    try:
        return zone_of(pl.Series([0], dtype=pl.Datetime).dt.replace_time_zone(name).dtype)
    except pl.exceptions.ComputeError:
        return None


def zone_of(dtype: pl.DataType) -> str | None:
    return dtype.time_zone if isinstance(dtype, pl.Datetime) else None


def local_clock(times: pl.Series) -> pl.Series:
    """Dates or datetimes, as the clock of their zone shows them."""
    return times.dt.replace_time_zone(None) if zone_of(times.dtype) else times.cast(pl.Datetime)


def first_moments(clock: pl.Series, zone: str) -> pl.Series:
    """When a zone's clock first shows each of these times, or jumps past it."""
    moments = clock.dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null")
    skipped = (moments.is_null() & clock.is_not_null()).arg_true()
    if skipped.is_empty():
        return moments
    later = clock.gather(skipped).dt.truncate("15m").dt.offset_by("15m")
    return moments.scatter(skipped, first_moments(later, zone))
