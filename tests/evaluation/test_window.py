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


def mae_by(times, *window, host="polars", **options):
    frame = pl.DataFrame({"t": times, "y": 0, "p": range(len(times))})
    return call(host, frame, "mae", "y", "p", by=fm.window("t", *window, **options))


def log(zone=None):
    """Rows around the ends of two months."""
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


@pytest.mark.parametrize("zone", [None, "Asia/Kathmandu"])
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
        assert_columns(found, n=map(len, rows), mae=[errors.mean() for errors in rows])


@pytest.mark.parametrize("host", HOSTS)
def test_rolling_windows_that_are_named_by_their_end_look_back(host):
    found = call(host, OUTAGE, "mae", "y", "p", by=fm.window("day", "1d", "3d", label="right"))
    assert [day.day for day in found["day"]] == [2, 3, 4, 5]
    assert_columns(found, n=[1, 2, 2, 2], mae=[1, 2, 2, 5.5])


def test_whole_numbers_look_back_too():
    found = mae_by([0, 1, 2, 3], "2i", "4i", label="right")
    assert found.select("t", "n").rows() == [(2, 2), (4, 4)]


def test_a_timedelta_of_weeks_starts_on_monday():
    days = pl.date_range(dt.date(2025, 7, 28), dt.date(2025, 8, 24), eager=True)
    for weeks in (1, 2):
        assert mae_by(days, dt.timedelta(weeks=weeks)).equals(mae_by(days, f"{weeks}w"))


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize(
    "times",
    [
        ["2025-12-01", "2025-12-31", "2026-02-01", None],
        ["2025-12-01T00:10+09:00", "2025-12-31T23:50:01-05:00", "2026-02-01 00:00:00Z", None],
        ["20251201T0010+09", "20251231T2350-05", "20260201T0000Z", None],
        pl.Series(["2025-12", "2025-12", "2026-02", None], dtype=pl.Categorical),
        [20251201, 20251231, 20260201],
        [202512010000, 202512312359, 202602011200],
    ],
)
def test_text_and_numbers_are_cut_by_the_date_that_they_spell(host, times):
    found = mae_by(times, "1mo", host=host).drop_nulls("t")
    months = [dt.date(2025, 12, 1), dt.date(2026, 1, 1), dt.date(2026, 2, 1)]
    assert found["t"].cast(pl.Date).to_list() == months
    assert_columns(found, n=[2, 0, 1], mae=[0.5, None, 2])


def test_hours_of_text_keep_one_offset_and_count_several_in_utc():
    one = mae_by(["2026-03-01T09:59:59+05:30", "2026-03-01T10:00:00+05:30"], "1h")
    assert one["t"].dt.hour().to_list() == [9, 10]
    several = mae_by(["2024-11-03T01:30-04:00", "2024-11-03T01:30-05:00"], "1h")
    assert several["t"].dt.hour().to_list() == [5, 6]


def test_a_lazy_window_over_text_knows_its_schema():
    frame = pl.LazyFrame({"t": ["2026-03-01T09:30Z"], "y": 0, "p": 1})
    for every, dtype in (("1d", pl.Date), ("1h", pl.Datetime("us"))):
        query = frame.metrics.mae("y", "p", by=fm.window("t", every))
        assert query.collect_schema()["t"] == query.collect()["t"].dtype == dtype


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize(
    ("times", "every", "labels"),
    [
        ([20241231, 20250102], "1i", [20241231, 20250101, 20250102]),
        ([202411, 202412, 202501], "3i", [202410, 202501]),
        ([202452, 202502], "1i", [202452, 202501, 202502]),
        ([2024123123, 2025010100], "1i", [2024123123, 2025010100]),
        ([20250131, 20250145], "10i", [20250130, 20250140]),
    ],
)
def test_numbers_that_spell_times_are_counted_in_their_unit(host, times, every, labels):
    found = mae_by(times, every, host=host)
    assert (found["t"].to_list(), found["n"].sum()) == (labels, len(times))


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize(
    ("times", "every", "message"),
    [
        (["12/31/2025 10:00"], "1d", r'str.to_datetime\("%m/%d/%Y %H:%M"\)'),
        (["2025-12-31 10:00 PM"], "1d", "no ISO 8601"),
        (["2025-12-31"], "1h", "holds dates"),
        (["10:00"], "1h", "times of day"),
        ([1_736_121_600], "1d", "do not all spell a date"),
    ],
)
def test_values_that_give_no_window_are_refused(host, times, every, message):
    with pytest.raises(fm.MetricsError, match=message):
        mae_by(times, every, host=host)


def test_every_other_key_gets_every_window_and_rows_without_a_time_stand_apart():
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
        (lambda: {"by": fm.window(pl.col("p") / 2, "1i")}, "a window needs"),
        (lambda: {"by": [fm.window("day", "1d"), fm.window("p", "1i")]}, "one fm.window"),
        (lambda: {"per": fm.window("day", "1d")}, "for by= alone"),
        (lambda: {"by": fm.window(pl.col("day").cast(pl.Datetime), "1us")}, "Take longer steps"),
    ],
)
def test_refusals(shared, message):
    with pytest.raises(fm.MetricsError, match=message):
        OUTAGE.metrics.mae("y", "p", **shared())


@pytest.mark.parametrize(
    "shared",
    [
        {"by": fm.window("t", "1i"), "model": "id"},
        {"by": ["id", fm.window("t", "1i")]},
        {"by": fm.window("t", "1i", "365i"), "per": "id"},
        {"by": pl.col("id").alias("key"), "model": "id"},
    ],
)
def test_far_more_scores_than_groups_are_refused_before_they_are_made(shared):
    ids = np.arange(100_000)
    frame = pl.DataFrame({"id": ids, "t": ids % 365, "y": 0, "p": 1})
    with pytest.raises(fm.MetricsError, match="fall into 100,000 groups"):
        frame.metrics.mae("y", "p", **shared)


def test_groups_that_have_rows_take_no_room_from_the_limit():
    frame = pl.DataFrame({"id": np.arange(600) // 30, "t": np.arange(600) % 30, "y": 0, "p": 1})
    with fm.config(max_cells=5000):
        assert frame.metrics.mae("y", "p", by=["id", fm.window("t", "1i", "7i")]).height == 600
