"""An absent row counts as a row with a missing truth, wherever the times lie on a grid."""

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
