"""The periods in which a score is followed over time."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date, timedelta
from itertools import count, pairwise
from statistics import median
from typing import Any, NamedTuple

import polars as pl

from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError
from frame_metrics._core.times.durations import DAY, Duration
from frame_metrics._core.times.numbers import require_year_first, whole_numbers
from frame_metrics._core.times.reading import as_times, is_text
from frame_metrics._engines.readings import ROW_COUNT
from frame_metrics._evaluation.window import window
from frame_metrics._hosts.select import select

MOST_PERIODS = 60
# A small frame gets a lower limit, so that each period has an interval, but never one below this.
FEWEST_PERIODS_ALLOWED = 14
ROWS_A_PERIOD = 30
# Each duration with its name. There is no step between a day and a week, since periods with and
# without a weekend would differ for that reason alone.
STEPS = {
    "1s": "second",
    "10s": "10-second period",
    "1m": "minute",
    "5m": "5-minute period",
    "15m": "15-minute period",
    "1h": "hour",
    "6h": "6-hour period",
    "1d": "day",
    "1w": "week",
    "2w": "fortnight",
    "1mo": "month",
    "1q": "quarter",
    "6mo": "half-year",
    "1y": "year",
    "5y": "5-year period",
    "10y": "decade",
}


class Periods(NamedTuple):
    # For `by`.
    key: Any
    # What one of them is called.
    noun: str


def period_key(frame: object, time: Any, every: str | timedelta | None) -> Any:
    """The key of the periods that `every=` asks for."""
    return periods_of(frame, time).key if every is None else window(time, every)


def periods_of(frame: object, time: Any) -> Periods:
    column = select(frame).time(time)
    if isinstance(column.dtype, pl.Date | pl.Datetime) or is_text(column.dtype):
        days, most = _distinct(frame, window(time, "1d"))
        return _of_the_calendar(time, _spread_of_times(frame, time, column, days, most), most)
    values, most = _distinct(frame, time)
    is_number = column.dtype.is_integer() or column.dtype.is_float()
    if is_number and len(numbers := whole_numbers(pl.Series(values, dtype=column.dtype))):
        require_year_first(numbers, column)
        times = as_times(numbers, column)
        if times.dtype.is_temporal():
            return _of_the_calendar(time, times.to_list(), most)
        return _of_steps(time, numbers.to_list(), most)
    if len(values) > MOST_PERIODS:
        raise MetricsError(
            f"{column} has {len(values):,} values of the type {column.dtype}, which cannot be put "
            "into periods. Convert it to dates, datetimes or whole numbers."
        )
    return Periods(time, "period")


def _distinct(frame: object, key: object) -> tuple[list[Any], int]:
    """The values of a key that have rows, in order, and the most periods that suit those rows."""
    groups = select(frame, key).groups()
    sizes = groups.group_values(ROW_COUNT)
    keys = zip(groups.key_values(), sizes, strict=True)
    most = min(max(int(sizes.sum()) // ROWS_A_PERIOD, FEWEST_PERIODS_ALLOWED), MOST_PERIODS)
    return [value for (value,), size in keys if size and value is not None], most


def _spread_of_times(
    frame: object, time: object, column: Column, days: list[date], most: int
) -> list[date]:
    """The days that have rows, or finer times if the days span too few periods.

    Days come first, to avoid fetching every distinct timestamp of a large frame.
    """
    if not days or column.dtype == pl.Date or (days[-1] - days[0]).days >= most // 4:
        return days
    if is_text(column.dtype):
        times = as_times(pl.Series(_distinct(frame, time)[0]), column)
        return times.unique().sort().to_list()
    return _distinct(frame, window(time, "1s" if len(days) == 1 else "1m"))[0]


def _of_the_calendar(time: object, times: Sequence[date], most: int) -> Periods:
    tick = timedelta(microseconds=1)
    gaps = [(later - earlier) // tick for earlier, later in pairwise(times)] or [DAY]
    # A step finer than the data would leave most periods empty.
    shortest = max(sum(gaps) / (most - 1), 0.9 * median(gaps))
    every = next((step for step in STEPS if Duration(step).length >= shortest), "10y")
    return Periods(window(time, every), STEPS[every])


def _of_steps(time: object, values: list[int], most: int) -> Periods:
    # Codes such as 20264 and 20271 may be neighbours, which windows would put far apart.
    if len(values) <= most:
        return Periods(time, "period")
    lengths = (first * 10**power for power in count() for first in (1, 2, 5))
    length = next(length for length in lengths if (values[-1] - values[0]) / length < most)
    return Periods(window(time, f"{length}i"), "period")
