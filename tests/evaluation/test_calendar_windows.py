"""Windows in time zones, against plain date arithmetic."""

import datetime as dt

import pandas as pd
import polars as pl
import pytest

import frame_metrics as fm
from tests.support.calendars import CHANGES, SCHEDULES, assert_windows, log_around
from tests.support.hosts import call


@pytest.mark.parametrize("zone", CHANGES)
@pytest.mark.parametrize("label", ["left", "right"])
def test_windows_follow_the_local_calendar(zone, label):
    for seed, (every, period) in enumerate(SCHEDULES):
        frame = log_around(zone, every, seed)
        host = ("polars", "pandas", "lazy")[(seed + len(label)) % 3]
        found = call(host, frame, "mae", "y", "p", by=fm.window("t", every, period, label=label))
        assert_windows(found, frame, zone, every, period, label)


@pytest.mark.parametrize("first", [7, 8])
def test_a_day_without_a_midnight_starts_with_its_first_hour(first):
    noons = pd.date_range(f"2024-09-0{first} 12:00", periods=3).tz_localize("America/Santiago")
    found = pd.DataFrame({"t": noons, "y": 0, "p": 1}).metrics.mae(
        "y", "p", by=fm.window("t", "1d")
    )
    starts = [(day, int(day == 8)) for day in range(first, first + 3)]
    assert [(start.day, start.hour) for start in found["t"]] == starts


def test_a_repeated_hour_has_two_windows_and_longer_ones_keep_the_clock():
    hours = pd.date_range("2024-11-03", periods=25, freq="h", tz="America/New_York")
    on = pd.DataFrame({"t": hours, "y": 0, "p": 1}).metrics
    assert on.mae("y", "p", by=fm.window("t", "1h"))["t"].to_list() == hours.to_list()
    found = on.mae("y", "p", by=fm.window("t", "6h"))
    assert (found["t"].dt.hour.to_list(), found["n"].to_list()) == ([0, 6, 12, 18], [7, 6, 6, 6])


@pytest.mark.parametrize("unit", ["ms", "us", "ns"])
@pytest.mark.parametrize("every", ["1h", "6h", "1d"])
def test_the_last_tick_of_a_day_before_1970_stays_in_it(unit, every):
    frame = pl.DataFrame({"t": pl.Series([-1]).cast(pl.Datetime(unit, "UTC")), "y": 0, "p": 1})
    found = frame.metrics.mae("y", "p", by=fm.window("t", every))["t"]
    assert (found.dtype, found[0].date()) == (frame["t"].dtype, dt.date(1969, 12, 31))


@pytest.mark.parametrize("zone", ["America/Vancouver", dt.timezone(dt.timedelta(minutes=330))])
def test_pandas_keeps_its_dates_where_polars_lacks_its_rules(zone):
    """Vancouver's rules changed in 2026, which the two libraries learned at different times."""
    times = pd.to_datetime(["2026-12-15 00:10", "2026-12-15 23:50"]).tz_localize(zone)
    frame = pd.DataFrame({"t": times, "y": 0, "p": 1})
    for time in ("t", frame["t"]):
        found = frame.metrics.mae("y", "p", by=fm.window(time, "1d"))
        assert (found["t"].dt.day.to_list(), found["n"].to_list()) == ([15], [2])
