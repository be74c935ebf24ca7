"""The periods in which a report follows a score over time."""

from __future__ import annotations

import re
from itertools import count, pairwise
from statistics import median
from typing import Any, NamedTuple

import polars as pl

from frame_metrics._core.errors import MetricsError, quote
from frame_metrics._evaluation.window import window
from frame_metrics._report.columns import Columns
from frame_metrics._report.source import Source

MOST_PERIODS = 60
# A small frame gets fewer periods, so that each has an interval, but not fewer than this.
FEWEST_PERIODS_ALLOWED = 14
ROWS_A_PERIOD = 30
HOUR, DAY = 3600, 86_400
# Each duration with its seconds and its name. None is a few days, since periods with and without
# a weekend would differ for that reason alone.
STEPS = {
    "1s": (1, "second"),
    "10s": (10, "10-second period"),
    "1m": (60, "minute"),
    "5m": (300, "5-minute period"),
    "15m": (900, "15-minute period"),
    "1h": (HOUR, "hour"),
    "6h": (6 * HOUR, "6-hour period"),
    "1d": (DAY, "day"),
    "1w": (7 * DAY, "week"),
    "2w": (14 * DAY, "fortnight"),
    "1mo": (30.4 * DAY, "month"),
    "1q": (91.3 * DAY, "quarter"),
    "1y": (365.25 * DAY, "year"),
    "5y": (1826 * DAY, "5-year period"),
}
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_FROM_A_YEAR = re.compile(r"\d{4}\D")


class Periods(NamedTuple):
    # For `by`.
    key: Any
    # What one of them is called.
    noun: str


def periods_of(columns: Columns, source: Source, time: Any, n_rows: int) -> Periods:
    most = min(max(n_rows // ROWS_A_PERIOD, FEWEST_PERIODS_ALLOWED), MOST_PERIODS)
    column = columns.time(time)
    if isinstance(column.dtype, pl.Date | pl.Datetime):
        return _of_the_calendar(columns, time, most)
    values = columns.distinct(time)
    if column.dtype.is_integer():
        return _of_steps(time, values, most)
    if column.kind == "text" and not column.grades:
        texts = [str(own) for own in values]
        if all(map(_ISO_DAY.match, texts)) and isinstance(time, str | pl.Expr):
            return periods_of(columns, source, _parsed(source, time, texts), n_rows)
        # Such as "2026-03" or "2026Q1", which sort as times do.
        if not all(map(_FROM_A_YEAR.match, texts)) or len(set(map(len, texts))) > 1:
            raise MetricsError(
                f"{column} holds text such as {quote(texts[0])}, whose order in time is not "
                "known. Convert it first, as with str.to_datetime or pd.to_datetime."
            )
    if len(values) > MOST_PERIODS:
        raise MetricsError(
            f"{column} has {len(values):,} values of the type {column.dtype}, which cannot be put "
            "into periods. Convert it to dates, datetimes or whole numbers."
        )
    return Periods(time, "period")


def _parsed(source: Source, time: object, texts: list[str]) -> pl.Expr:
    column = source.column(time)
    as_text = column.cast(pl.String)
    start = f"{source.of(column)}.cast(pl.String).str"
    if all(map(_ISO_DAY.fullmatch, texts)):
        return source.written(as_text.str.to_date(), f"{start}.to_date()")
    return source.written(
        as_text.str.to_datetime(time_zone="UTC"), f'{start}.to_datetime(time_zone="UTC")'
    )


def _of_the_calendar(columns: Columns, time: object, most: int) -> Periods:
    # By days, so that a frame of distinct timestamps does not hand them all over.
    times = columns.distinct(window(time, "1d"))
    has_clock = isinstance(columns.time(time).dtype, pl.Datetime)
    if has_clock and len(times) <= most // 4:
        times = columns.distinct(window(time, "1s" if len(times) == 1 else "1m"))
    gaps = [(later - earlier).total_seconds() for earlier, later in pairwise(times)] or [DAY]
    # A step finer than the data would leave most periods empty.
    shortest = max(sum(gaps) / (most - 1), 0.9 * median(gaps))
    every = next((own for own, (seconds, _) in STEPS.items() if seconds >= shortest), "5y")
    return Periods(window(time, every), STEPS[every][1])


def _of_steps(time: object, values: list[int], most: int) -> Periods:
    # Codes such as 202612 and 202701 are neighbours, which windows would put far apart.
    if len(values) <= most:
        return Periods(time, "period")
    lengths = (first * 10**power for power in count() for first in (1, 2, 5))
    length = next(own for own in lengths if (values[-1] - values[0]) / own < most)
    return Periods(window(time, f"{length}i"), "period")
