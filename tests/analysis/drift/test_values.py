"""What drift takes a value for: floats apart from their rounding, and text that holds times."""

import datetime as dt

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats

import frame_metrics as fm
from tests.analysis.drift.test_drift import HOSTS, drift, held, one

TENTHS = np.array([0.1, 0.2, 0.3, 0.7, -19.99] * 200)
ROUNDED = {
    "up": np.nextafter(TENTHS, np.inf),
    "down": np.nextafter(TENTHS, -np.inf),
    "either way": TENTHS * (1 + np.arange(1000) % 3 * 2.0**-52 - 2.0**-52),
    "once Float32": TENTHS.astype(np.float32).astype(np.float64),
    "in part once Float32": np.where(np.arange(1000) % 2, TENTHS.astype(np.float32), TENTHS),
    "as Float32": np.nextafter(TENTHS.astype(np.float32), np.float32(0)),
}


@pytest.mark.parametrize(
    ("host", "name"),
    [*(("polars", name) for name in ROUNDED), *((host, "either way") for host in HOSTS[1:])],
)
def test_rounding_is_no_drift(host, name):
    exact, rounded = (
        pl.DataFrame({"x": x, "g": np.arange(1000) // 400, "w": 1 + np.arange(1000) % 7})
        for x in (TENTHS, ROUNDED[name])
    )
    for options in ({}, {"within": "g", "weight": "w"}):
        for now, then in ((exact, rounded), (rounded, exact)):
            found = drift(held(host, now[100:]), "x", held(host, then), **options)
            assert_frame_equal(found, drift(exact[100:], "x", exact, **options))


@pytest.mark.parametrize(
    ("now", "then"),
    [
        (1e9 + 0.001, 1e9),
        (2**52 + 1, 2**52),
        (2.0**52 + 1, 2.0**52),
        (2.0**24 + 1, 2.0**24),
        (0.25 + 1e-10, 0.25),
        (0.1 + 1e-12, 0.1),
        (1e-300, 0.0),
        (np.inf, 1e308),
    ],
)
def test_small_real_differences_show(now, then):
    for a, b in ((now, then), (then, now)):
        assert one([a] * 50, [b] * 50)["distance"] == 1


def test_closely_packed_values_do_not_become_one():
    rng = np.random.default_rng(0)
    now, then = (1e9 + rng.uniform(low, low + 1e-3, 20_000) for low in (5e-4, 0))
    assert one(now, then)["distance"] == pytest.approx(
        stats.ks_2samp(now, then).statistic, abs=0.005
    )
    assert one(then, then)["distance"] == 0


def moments(first_day, n):
    seconds = np.random.default_rng(n).integers(0, 200 * 86_400, n)
    times = np.datetime64(first_day, "us") + seconds.astype("timedelta64[s]")
    day = np.datetime64("2026-03-01") + np.arange(n) % 3
    frame = pl.DataFrame({"x": times, "day": day, "w": np.arange(n) % 4})
    return frame.with_columns(pl.when(pl.int_range(n) % 9 > 0).then("x"))


NOW, THEN = moments("2025-05-01", 300), moments("2025-01-01", 400)


def written(frame, form="%Y-%m-%dT%H:%M:%S"):
    return frame.with_columns(pl.col("x").dt.to_string(form))


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize(
    "options", [{}, {"within": "day", "weight": "w"}, {"by": fm.window("day", "1d", "2d")}]
)
def test_text_that_holds_times_is_compared_as_times(host, options):
    expected = drift(held(host, NOW), "x", THEN, **options)
    assert expected["distance"].min() > 0.4
    for now, then in ((written(NOW), written(THEN)), (written(NOW), THEN), (NOW, written(THEN))):
        assert_frame_equal(drift(held(host, now), "x", held(host, then), **options), expected)


@pytest.mark.parametrize("host", HOSTS)
def test_written_days_need_not_be_in_the_order_of_the_alphabet(host):
    now, then = (written(f, "%Y/%-m/%-d").cast({"x": pl.Categorical}) for f in (NOW, THEN))
    days = [frame.cast({"x": pl.Date}) for frame in (NOW, THEN)]
    for reference in (then, days[1]):
        found = drift(held(host, now), "x", held(host, reference))
        assert_frame_equal(found, drift(days[0], "x", days[1]))


def test_offsets_are_set_against_each_other_and_against_a_zone():
    utc = THEN.with_columns(pl.col("x").dt.replace_time_zone("UTC"))
    tokyo, berlin = (
        written(utc.with_columns(pl.col("x").dt.convert_time_zone(zone)), "%+")
        for zone in ("Asia/Tokyo", "Europe/Berlin")
    )
    for now, then in ((tokyo, written(utc, "%+")), (tokyo, berlin), (tokyo, utc), (utc, berlin)):
        assert drift(now, "x", then)["distance"].item() == 0
    with pytest.raises(fm.MetricsError, match="but times with a time zone in the reference"):
        drift(written(THEN), "x", utc)


def test_codes_and_enums_stay_categories():
    assert one(["2001", "2003"], ["2002", "2004"])["distance"] == 1
    months = pl.Series([f"2025-0{month}" for month in range(1, 5)])
    assert one(months[::2], months[1::2])["distance"] == 0.5
    named = months.cast(pl.Enum(months))
    assert one(named[::2], named[1::2])["distance"] == 1


def test_other_text_among_times_is_named():
    days = ["2025-01-01", "2025-01-02"]
    for now, then in (([*days, "soon"], days), (days, [*days, "soon"])):
        with pytest.warns(fm.MetricsWarning, match='compared as categories.*"soon"'):
            assert one(now, then)["distance"] == pytest.approx(1 / 3)
    with pytest.raises(fm.MetricsError, match=r'in the reference, .*"soon", which is no ISO'):
        one([dt.date(2025, 1, 1)], [*days, "soon"])
