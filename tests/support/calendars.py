"""Windows by plain date arithmetic, and rows around the oddest changes of the clocks."""

import datetime as dt
import re
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
import pytest

# For each zone, the days in UTC on which its clocks go forward and back.
CHANGES = {
    "America/New_York": ("2024-03-10", "2024-11-03"),
    # These skip midnight, and Havana repeats it.
    "America/Santiago": ("2024-09-08", "2024-04-07"),
    "Africa/Cairo": ("2024-04-25", "2024-10-31"),
    "America/Havana": ("2024-03-10", "2024-11-03"),
    "America/Asuncion": ("2023-10-01", "2023-03-26"),
    # It skipped 30 December.
    "Pacific/Apia": ("2011-12-30", "2012-03-31"),
    # It is 45 minutes off the hour.
    "Pacific/Chatham": ("2024-09-28", "2024-04-06"),
}
SCHEDULES = [
    *[(every, every) for every in ("15m", "40m", "1h", "2h", "6h", "1d", "3d", "1w", "1mo", "1q")],
    *[("30m", "3h"), ("6h", "18h"), ("1d", "7d"), ("1d", "90m"), ("2w", "3d"), ("1d", "1mo")],
]
LENGTHS = {"m": 1, "h": 60, "d": 1440, "w": 7 * 1440, "mo": 30 * 1440, "q": 91 * 1440}
EPOCH, A_MONDAY = dt.datetime(1970, 1, 1), dt.datetime(1970, 1, 5)


def parsed(duration):
    count, unit = re.fullmatch(r"(\d+)(\D+)", duration).groups()
    return int(count), unit


def length(duration):
    count, unit = parsed(duration)
    return dt.timedelta(minutes=count * LENGTHS[unit])


def log_around(zone, every, seed):
    """Some rows lie on the very edges of windows, since all are at multiples of ten minutes."""
    rng = np.random.default_rng(seed)
    change = dt.datetime.fromisoformat(CHANGES[zone][seed % 2] + "T12:00Z")
    reach = max(length(every) * 3, dt.timedelta(hours=16)) // dt.timedelta(minutes=10)
    steps = [*rng.integers(-reach, reach, 60), *rng.integers(-96, 96, 60)]
    times = pl.Series([change + dt.timedelta(minutes=10 * int(step)) for step in steps])
    return pl.DataFrame({"t": times.dt.convert_time_zone(zone), "y": 0, "p": range(len(steps))})


def moved(clock, duration, sign=1):
    count, unit = parsed(duration)
    if unit not in ("mo", "q"):
        return clock + sign * length(duration)
    year, month = divmod(12 * clock.year + clock.month - 1 + sign * count * (1, 3)[unit == "q"], 12)
    last_day = (dt.date(year, month + 1, 28) + dt.timedelta(4)).replace(day=1) - dt.timedelta(1)
    return clock.replace(year, month + 1, min(clock.day, last_day.day))


def rounded_down(clock, every):
    count, unit = parsed(every)
    if unit in ("mo", "q"):
        months = count * (1, 3)[unit == "q"]
        return dt.datetime(clock.year, (clock.month - 1) // months * months + 1, 1)
    return clock - (clock - (A_MONDAY if unit == "w" else EPOCH)) % length(every)


def first_moment(clock, zone):
    """In UTC, the first minute at which the zone's clock shows this time or a later one."""
    while (moment := clock.replace(tzinfo=zone).astimezone(dt.UTC)).astimezone(zone).replace(
        tzinfo=None
    ) != clock:
        clock += dt.timedelta(minutes=1)
    return moment


def naive_windows(moments, zone, every, period, label):
    """The rows of each window, by the moment of its label."""
    clocks = [moment.astimezone(zone).replace(tzinfo=None) for moment in moments]
    divides_hours = dt.timedelta(hours=1) % length(every) == dt.timedelta(0)
    times = moments if divides_hours else clocks
    earliest = clocks[times.index(min(times))]
    edge, windows = min(times) - (earliest - rounded_down(earliest, every)), {}
    while edge <= max(times):
        start, end = edge, moved(edge, period)
        edge = moved(edge, every)
        if label == "right" and length(period) > length(every):
            start, end = moved(edge, period, -1), edge
        name = start if label == "left" else end
        rows = windows.setdefault(name if divides_hours else first_moment(name, zone), set())
        rows.update(row for row, time in enumerate(times) if start <= time < end)
    return windows


def assert_windows(found, frame, zone, every, period, label):
    moments = frame["t"].dt.convert_time_zone("UTC").to_list()
    windows = naive_windows(moments, ZoneInfo(zone), every, period, label)
    assert found["t"].dtype.time_zone == zone
    assert found["t"].dt.convert_time_zone("UTC").to_list() == list(windows), (every, period)
    assert found["n"].to_list() == [len(rows) for rows in windows.values()], (every, period)
    means = [np.mean(list(rows)) if rows else None for rows in windows.values()]
    assert found["mae"].to_list() == pytest.approx(means)
    if every == period:
        assert found["n"].sum() == frame.height
