"""An absent row counts as a row with a missing truth, wherever the times lie on a grid."""

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest

import frame_metrics as fm
from tests.families.forecasts.test_scales import mase
from tests.support.agreement import assert_columns

COUNT = 48
each_host = pytest.mark.parametrize("host", ["polars", "duckdb"])


def every(step, start="2023-12-20", count=COUNT, **options):
    return pl.Series(pd.date_range(start, periods=count, freq=step, unit="us", **options))


GRIDS = {
    "whole numbers": pl.Series(np.arange(COUNT) * 5),
    "tenths": pl.Series(np.arange(COUNT, dtype=np.float32) / 10),
    "days": every("D").dt.date(),
    "business days": every("B").dt.date(),
    "days as the clocks change": every("D", "2024-03-25", tz="Europe/Berlin"),
    "hours as the clocks change": every("h", "2024-03-30 20:00", tz="Europe/Berlin"),
    "weeks": every("W"),
    "four weeks": every("4W"),
    "month ends": every("ME"),
    "business month ends": every("BME"),
    "quarters": every("QS"),
    "years": every("YS"),
    "ISO months": every("MS").dt.strftime("%Y-%m"),
    "days as numbers": every("D").dt.strftime("%Y%m%d").cast(pl.Int64),
    "days as floats": every("D").dt.strftime("%Y%m%d").cast(pl.Float64),
    "months as floats": every("MS").dt.strftime("%Y%m").cast(pl.Float64),
    "quarters as 20241": every("QS").dt.year() * 10 + every("QS").dt.quarter(),
    "quarters as 202401": every("QS").dt.year() * 100 + every("QS").dt.quarter(),
    "periods of four weeks": pl.Series([202001 + n // 13 * 100 + n % 13 for n in range(COUNT)]),
    "months as numbers": every("MS").dt.strftime("%Y%m").cast(pl.Int32),
}


def series(times, is_given, season, name="a"):
    """Its rows, and their MASE by the places that they have on the grid."""
    y = np.random.default_rng(len(name)).normal(size=len(times))
    known = np.where(is_given, y, np.nan)
    frame = pl.DataFrame({"id": name, "t": times, "y": y, "p": y + 1}).filter(is_given)
    return frame, 1 / np.nanmean(np.abs(known[season:] - known[:-season]))


@each_host
@pytest.mark.parametrize("name", GRIDS)
def test_pairs_are_a_true_season_apart(host, name):
    place = np.arange(COUNT)
    gaps = {"whole": [], "holed": [3, 10, 11, 30], "long gap": range(4, 40)}
    parts = [series(GRIDS[name], ~np.isin(place, gap), 4, key) for key, gap in sorted(gaps.items())]
    frames, right = zip(*parts, strict=True)
    table = mase(host, pl.concat(frames).reverse(), by="id", season=4)
    assert_columns(table, mase=right)


def test_an_expression_and_a_history_too():
    frame, right = series(GRIDS["days"], np.arange(COUNT) % 9 != 4, 7)
    assert frame.select(fm.mase("y", "p", order_by="t", season=7)).item() == pytest.approx(right)
    later = frame.with_columns(pl.col("t").dt.offset_by("1y"))
    assert_columns(mase("pandas", later, series="id", train=frame, season=7), mase=[right])


@each_host
def test_a_season_of_opening_times(host):
    days, hours = every("D"), every("h", count=240)
    is_open = ((days.dt.weekday() < 7) & (days.dt.day() != 25)).to_numpy()
    frame, right = series(days, is_open, 7)
    for season in (6, 7):
        assert_columns(mase(host, frame, season=season), mase=[right])
    frame, right = series(hours, hours.dt.hour().is_between(9, 16).to_numpy(), 24)
    for season in (8, 24):
        assert_columns(mase(host, frame, season=season), mase=[right])


@each_host
def test_times_at_random_are_counted_in_rows_with_a_warning(host):
    seconds = np.random.default_rng(0).integers(1, 600, 500).cumsum()
    frame, right = series(pl.Series(seconds), np.ones(500, bool), 2)
    with pytest.warns(fm.MetricsWarning, match="fit no regular grid"):
        assert_columns(mase(host, frame, season=2), mase=[right])


WORKING_WEEKS = {
    "business": (1, 2, 3, 4, 5),
    "shop": (1, 2, 3, 4, 5, 6),
    "gulf": (7, 1, 2, 3, 4),
    "three days": (1, 3, 5),
}


@each_host
@pytest.mark.parametrize("name", WORKING_WEEKS)
def test_a_season_of_whole_weeks_keeps_its_meaning_beside_a_stray_row(host, name):
    days, place = every("D", count=140), np.arange(140)
    is_open = days.dt.weekday().is_in(WORKING_WEEKS[name]).to_numpy()
    with_stray = is_open | (place == np.flatnonzero(~is_open)[9])
    given = {"a": is_open, "bb": with_stray, "ccc": with_stray & (place % 17 != 3)}
    n_days = len(WORKING_WEEKS[name])
    for season, weeks in ((n_days, 1), (7, 1), (2 * n_days, 2), (14, 2), (7 * n_days, 7)):
        parts = [series(days, is_given, 7 * weeks, key) for key, is_given in given.items()]
        frames, right = zip(*parts, strict=True)
        assert_columns(mase(host, pl.concat(frames), by="id", season=season), mase=right)


@each_host
@pytest.mark.parametrize("name", WORKING_WEEKS)
def test_other_seasons_pass_over_days_off(host, name):
    days = every("D", count=140)
    days = days.filter(days.dt.weekday().is_in(WORKING_WEEKS[name]) | (days == days[59]))
    for season in (1, 4):
        frame, right = series(days, np.ones(len(days), bool), season)
        assert_columns(mase(host, frame, season=season), mase=[right])


@each_host
@pytest.mark.parametrize("season", [21, 63])
def test_a_trading_month_or_quarter_counts_business_days(host, season):
    days = every("D", count=280)
    days = days.filter(days.dt.weekday() <= 5)
    frame, right = series(days, np.arange(len(days)) != 100, season)
    assert_columns(mase(host, frame, season=season), mase=[right])


@each_host
def test_a_stray_hour_does_not_change_a_season_of_opening_times(host):
    hours = every("h", count=24 * 35)
    is_open = hours.dt.hour().is_between(9, 16) & (hours.dt.weekday() < 6)
    frame, right = series(hours, is_open.scatter([17, 24 * 3 + 12], True).to_numpy(), 168)
    for season in (40, 168):
        assert_columns(mase(host, frame, season=season), mase=[right])


CODES = {
    "yymmdd": (every("D", count=100).dt.strftime("%y%m%d").cast(pl.Int64), 7),
    "yymm": (every("MS").dt.strftime("%y%m").cast(pl.Int64), 12),
    "year and day": (every("D").dt.strftime("%Y%j").cast(pl.Int64), 7),
    "year.quarter": (every("QS").dt.year() + every("QS").dt.quarter() / 10, 4),
    "numbered business days": (every("B").dt.date().cast(pl.Int64), 5),
}


@each_host
@pytest.mark.parametrize("name", CODES)
def test_codes_that_skip_numbers_are_counted_in_rows_with_a_warning(host, name):
    codes, season = CODES[name]
    frame, right = series(codes, np.ones(len(codes), bool), season)
    with pytest.warns(fm.MetricsWarning, match="counted in rows. If the numbers are codes"):
        assert_columns(mase(host, frame, season=season), mase=[right])


@pytest.mark.parametrize("host", ["polars", "pandas", "duckdb"])
def test_declared_dates_have_the_steps_of_dates(host):
    frame, right = series(GRIDS["days"].cast(pl.String), np.arange(COUNT) % 9 != 4, 7)
    later = frame.with_columns(pl.col("t").str.to_date().dt.offset_by("1y").cast(pl.String))

    def declared(rows):
        rows = rows.with_columns(pl.col("t").cast(pl.Enum(rows["t"])))
        if host != "duckdb":
            return rows.to_pandas() if host == "pandas" else rows
        return duckdb.from_df(rows.to_pandas())

    options = {"order_by": "t", "season": 7}
    assert fm.on(declared(frame)).mase("y", "p", **options) == pytest.approx(right)
    options |= {"series": "id", "train": declared(pl.concat([frame, later]))}
    assert fm.on(declared(later)).mase("y", "p", **options) == pytest.approx(right)
