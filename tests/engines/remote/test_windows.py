"""Windows in the zone of a session, and over times that are text or numbers."""

import datetime as dt
from contextlib import contextmanager

import duckdb
import polars as pl
import pytest

import frame_metrics as fm
from tests.engines.remote.sessions import ON_SPARK
from tests.support.calendars import CHANGES, SCHEDULES, assert_windows, log_around


@pytest.fixture
def connection():
    with duckdb.connect() as connection:
        yield connection


@contextmanager
def session_zone(spark, zone):
    before = spark.conf.get("spark.sql.session.timeZone")
    spark.conf.set("spark.sql.session.timeZone", zone)
    try:
        yield
    finally:
        spark.conf.set("spark.sql.session.timeZone", before)


def mae_by(frame, *window, **options):
    return fm.on(frame).mae("y", "p", by=fm.window("t", *window, **options))


def one_row(connection, time):
    return connection.sql(f"SELECT {time} AS t, 1 AS y, 0 AS p")


@pytest.mark.parametrize("zone", CHANGES)
def test_duckdb_follows_the_calendar_of_its_connection(connection, zone):
    connection.execute(f"SET TimeZone = '{zone}'")
    for seed, (every, period) in enumerate(SCHEDULES, len(zone)):
        frame, label = log_around(zone, every, seed), ("left", "right")[seed % 3 == 0]
        held = frame.with_columns(pl.col("t").dt.cast_time_unit(("us", "ns")[seed % 4 < 2]))
        found = mae_by(connection.from_arrow(held.to_arrow()), every, period, label=label)
        assert_windows(found, frame, zone, every, period, label)


@pytest.mark.parametrize("zone", [pytest.param("America/Santiago", marks=ON_SPARK)])
def test_spark_follows_the_calendar_of_its_session(spark, in_spark, zone):
    for seed, every in enumerate(["1d", "1h", "40m", "6h", "1mo"]):
        frame = log_around(zone, every, seed)
        with session_zone(spark, zone):
            found = mae_by(in_spark(frame), every)
        assert_windows(found, frame, zone, every, every, "left")


@pytest.mark.parametrize("zone", [pytest.param("+05:30", marks=ON_SPARK)])
def test_a_zone_of_spark_that_polars_lacks_gives_the_local_clock(spark, in_spark, zone):
    frame = pl.DataFrame({"t": [dt.datetime(2026, 6, 15, 19, tzinfo=dt.UTC)], "y": 0, "p": 1})
    with session_zone(spark, zone):
        assert mae_by(in_spark(frame), "1h")["t"].to_list() == [dt.datetime(2026, 6, 16)]


def test_times_without_a_zone_skip_no_hour(put):
    """The clocks of the Spark session skip from 2 to 3 on this day."""
    hours = [dt.datetime(2024, 3, 31, hour) for hour in (1, 2, 3)]
    frame = pl.DataFrame({"t": [hour.replace(minute=30) for hour in hours], "y": 0, "p": 1})
    assert mae_by(put(frame), "1h").select("t", "n").rows() == [(hour, 1) for hour in hours]


@pytest.mark.parametrize("setting", ["TimeZone = 'America/Vancouver'", "Calendar = 'hebrew'"])
@pytest.mark.parametrize(("every", "day"), [("6h", 15), ("1d", 15), ("1mo", 1)])
def test_duckdb_may_have_other_rules_than_polars(connection, setting, every, day):
    connection.execute("SET TimeZone = 'America/Vancouver'")
    ((moment,),) = connection.sql("SELECT epoch_us(TIMESTAMPTZ '2026-12-15 00:30')").fetchall()
    connection.execute(f"SET {setting}")
    found = mae_by(one_row(connection, f"make_timestamptz({moment})"), every)
    assert found["t"].dt.replace_time_zone(None).to_list() == [dt.datetime(2026, 12, day)]


def test_a_zone_of_duckdb_that_polars_lacks(connection):
    connection.execute("SET TimeZone = 'PST'")
    row = one_row(connection, "TIMESTAMPTZ '2026-06-15 23:30'")
    assert mae_by(row, "1d")["t"].to_list() == [dt.datetime(2026, 6, 15)]
    moment = dt.datetime(2026, 6, 16, 6, 30, tzinfo=dt.UTC)
    assert fm.on(row).mae("y", "p", by="t")["t"].to_list() == [moment]


@pytest.mark.parametrize("zone", [None, "UTC"])
def test_the_last_nanosecond_of_a_day_stays_in_it(connection, zone):
    connection.execute("SET TimeZone = 'UTC'")
    times = pl.Series([86_400 * 10**9 - 1, 86_400 * 10**9]).cast(pl.Datetime("ns", zone))
    frame = pl.DataFrame({"t": times, "y": 0, "p": 1})
    found = mae_by(connection.from_arrow(frame.to_arrow()), "1d")
    assert found["t"].dt.day().to_list() == [1, 2]


@pytest.mark.parametrize("kind", ["DATE", "TIMESTAMP", "TIMESTAMPTZ", "TIMESTAMP_NS"])
def test_an_infinite_time_is_refused(connection, kind):
    for every in ("1w", "1d" if kind == "DATE" else "1h"):
        with pytest.raises(fm.MetricsError, match="infinite date"):
            mae_by(one_row(connection, f"'infinity'::{kind}"), every)


@pytest.mark.parametrize(
    ("times", "every"),
    [
        (["2026-03-01T23:59:59.5-05:00", "2026-03-01 08:00", None, "2026-03-03"], "1d"),
        (["2026-03-01T23:59:59+01:00", "2026-03-01T22:01:02Z", "2026-03-02T01:00Z"], "1h"),
        ([20241230, 20241231, 20250101, 20250109], "7i"),
    ],
)
def test_text_and_numbers_agree_with_polars(put, times, every):
    frame = pl.DataFrame({"t": times, "y": [0, 1, 1, 0][: len(times)], "p": range(len(times))})
    by = fm.window("t", every)
    found = fm.on(put(frame)).evaluate("y", "p", ["mae", "roc_auc"], by=by)
    assert found.equals(frame.metrics.evaluate("y", "p", ["mae", "roc_auc"], by=by))


def test_timestamps_as_text_leave_the_engine_by_day(in_duckdb, queries):
    times = pl.datetime_range(dt.date(2026, 3, 1), dt.date(2026, 3, 3), "7m", eager=True)
    frame = pl.DataFrame({"t": times.cast(pl.String), "y": 0, "p": 1})
    assert mae_by(in_duckdb(frame), "1d")["n"].sum() == len(times)
    assert [height for _, height in queries] == [2]
