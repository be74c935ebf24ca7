"""Where windows start and end, whatever the times are held as."""

import datetime as dt
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest

import frame_metrics as fm
from tests.support.agreement import assert_columns
from tests.support.hosts import HOSTS, call

OUTAGE = pl.DataFrame({"day": [dt.date(2026, 3, d) for d in (1, 2, 4)], "y": 0, "p": [1, 3, 8]})


def log(zone=None):
    """Rows around a change of the clocks and the ends of two months."""
    minutes = np.random.default_rng(0).integers(0, 60 * 24 * 70, 300)
    times = pl.Series([dt.datetime(2026, 1, 28) + dt.timedelta(minutes=int(m)) for m in minutes])
    if zone:
        times = times.dt.replace_time_zone("UTC").dt.convert_time_zone(zone)
    return pl.DataFrame({"time": times, "y": 0, "p": minutes % 11})


@pytest.mark.parametrize("host", HOSTS)
def test_an_outage_keeps_its_row(host):
    daily = call(host, OUTAGE, "mae", "y", "p", by=fm.window("day", "1d"))
    assert_columns(daily, n=[1, 1, 0, 1], mae=[1, 3, None, 8])
    assert_columns(
        call(host, OUTAGE, "mae", "y", "p", by=fm.window("day", "1d", "2d")), mae=[2, 3, 8, 8]
    )


@pytest.mark.parametrize("zone", [None, "America/New_York", "Asia/Kathmandu"])
@pytest.mark.parametrize(
    ("every", "period"),
    [
        *[("1d", "1d"), ("1d", "1w"), ("1w", "1w"), ("2w", "3d"), ("7d", "1mo")],
        *[("1mo", "1q"), ("12h", "30h"), ("1d", "90m")],
    ],
)
def test_each_window_has_the_rows_from_its_start_to_its_end(zone, every, period):
    frame, time = log(zone), pl.col("time")
    starts = frame.select(pl.datetime_range(time.min().dt.truncate(every), time.max(), every))[
        "time"
    ]
    windows = zip(starts, starts.dt.offset_by(period), strict=True)
    rows = [frame.filter(time >= start, time < end)["p"] for start, end in windows]
    for host in ("polars", "pandas", "lazy"):
        found = call(host, frame, "mae", "y", "p", by=fm.window("time", every, period))
        assert found["time"].to_list() == starts.to_list()
        assert_columns(found, n=map(len, rows), mae=[own.mean() for own in rows])


def test_a_window_may_be_named_by_its_end():
    found = OUTAGE.metrics.mae("y", "p", by=fm.window("day", "1d", "2d", label="right"))
    assert [day.day for day in found["day"]] == [3, 4, 5, 6]


def test_ends_that_coincide_are_refused():
    with pytest.raises(fm.MetricsError, match="same last day of a month"):
        log().metrics.mae("y", "p", by=fm.window("time", "1d", "1mo", label="right"))


def test_every_other_key_gets_every_window_and_rows_without_a_time_their_own():
    frame = pl.DataFrame({"t": [0, 5, None, 2], "shop": [*"aabb"], "y": 0, "p": [1, 2, 3, 4]})
    found = frame.metrics.mae("y", "p", by=[fm.window("t", "2i"), "shop"])
    assert found.drop("n", "n_missing").rows() == [
        *[(0, "a", 1), (0, "b", None), (2, "a", None), (2, "b", 4), (4, "a", 2), (4, "b", None)],
        (None, "b", 3),
    ]


def test_the_total_counts_a_row_once_however_many_windows_hold_it():
    found = OUTAGE.metrics.mae("y", "p", by=fm.window("day", "1d", "3d"), total=True)
    assert found.row(-1) == (None, True, 3, 0, 4)


def test_a_spike_leaves_no_trace_in_later_windows():
    frame = pl.DataFrame({"t": range(40), "y": 0.0, "p": [1e18] + [0.1] * 19 + [0.0] * 20})
    found = frame.metrics.mae("y", "p", by=fm.window("t", "1i", "7i"))["mae"]
    assert found[1:14].to_list() == pytest.approx([0.1] * 13, rel=1e-15)
    assert found[20:].to_list() == [0] * 20


def test_the_memory_of_sums_and_counts_does_not_grow_with_the_overlap():
    frame = pl.DataFrame(
        {"t": np.arange(60_000) // 10, "y": [0, 1, 1] * 20_000, "p": [0, 1] * 30_000}
    )

    def peak(period):
        tracemalloc.start()
        frame.metrics.evaluate("y", "p", ["r2", "f1"], by=fm.window("t", "1i", period))
        found = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return found

    peak("2i")
    assert peak("3000i") < 1.5 * peak("2i")


@pytest.mark.parametrize(
    "times",
    [
        pd.period_range("2026-03-01", periods=3, freq="D"),
        pd.date_range("2026-03-01 00:10", periods=3, tz=dt.timezone(dt.timedelta(minutes=330))),
        pd.date_range("2026-03-01", periods=3, unit="s"),
        [dt.date(2026, 3, day) for day in (1, 2, 3)],
    ],
)
def test_times_as_pandas_holds_them(times):
    frame = pd.DataFrame({"day": times, "y": 0, "p": [1, 2, 3]})
    for given in (frame, frame.set_index("day")):
        found = given.metrics.mae("y", "p", by=fm.window("day", dt.timedelta(days=1)))
        assert [(day.day, mae) for day, mae in zip(found["day"], found["mae"], strict=True)] == [
            (day, day) for day in (1, 2, 3)
        ]


@pytest.mark.parametrize("host", HOSTS)
def test_no_rows_make_no_window(host):
    found = call(host, OUTAGE.clear(), "roc_auc", "y", "p", by=fm.window("day", "1d"), total=True)
    assert found["is_total"].to_list() == [True]


def test_a_window_survives_pickling():
    window = fm.window("day", "1d", "1w", label="right")
    assert repr(pickle.loads(pickle.dumps(window))) == "window('day', '1d', '1w', label='right')"


@pytest.mark.parametrize(
    ("shared", "message"),
    [
        (lambda: {"by": fm.window("day", "1D")}, "positive polars duration"),
        (lambda: {"by": fm.window("day", "1d", "-2d")}, "period must be"),
        (lambda: {"by": fm.window("day", "1mo1d")}, "mixes units"),
        (lambda: {"by": fm.window("day", "6h")}, "holds dates"),
        (lambda: {"by": fm.window("day", "2i")}, "holds times"),
        (lambda: {"by": fm.window("p", "1d")}, "holds whole numbers"),
        (lambda: {"by": fm.window(pl.col("day").cast(str), "1d")}, "holds text"),
        (lambda: {"by": [fm.window("day", "1d"), fm.window("p", "1i")]}, "one fm.window"),
        (lambda: {"per": fm.window("day", "1d")}, "for by= alone"),
        (lambda: {"by": fm.window(pl.col("day").cast(pl.Datetime), "1us")}, "Take longer steps"),
    ],
)
def test_refusals(shared, message):
    with pytest.raises(fm.MetricsError, match=message):
        OUTAGE.metrics.mae("y", "p", **shared())
