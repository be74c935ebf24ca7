import datetime as dt
from math import log
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats

import frame_metrics as fm
from frame_metrics._evaluation import regrouped
from tests.analysis.drift import naive

FLIGHTS = Path(__file__).parents[3] / "notebooks/data/flights.parquet"
COLUMNS = ["x", "tied", "kind", "flag"]
HOSTS = ["polars", "lazy", "pandas", "duckdb"]


def rows(seed, n, segments):
    rng = np.random.default_rng(seed)
    frame = pl.DataFrame(
        {
            "x": rng.normal(seed / 3, size=n),
            "tied": rng.poisson(1 + seed, n),
            "kind": rng.choice(list("abcdefg")[2 * seed :][:5], n),
            "flag": rng.random(n) < 0.3,
            "segment": rng.choice(list(segments), n),
            "g": rng.integers(0, 3, n),
            "day": np.datetime64("2026-03-01") + rng.choice([0, 1, 2, 6], n),
            "w": rng.integers(0, 4, n),
        }
    )
    gaps = ("x", "kind", "segment")
    return frame.with_columns(pl.when(pl.Series(rng.random(n) > 0.1)).then(c) for c in gaps)


THEN, NOW = rows(0, 300, "pqr"), rows(1, 200, "qrs")


def held(host, frame):
    if host == "duckdb":
        connection = duckdb.connect()
        connection.from_arrow(frame.to_arrow()).create("held")
        return connection.table("held")
    return {"polars": frame.clone, "lazy": frame.lazy, "pandas": frame.to_pandas}[host]()


def drift(now, columns, then, *args, **options):
    found = fm.on(now).drift(columns, then, *args, **options)
    return pl.from_pandas(found) if isinstance(found, pd.DataFrame) else found.lazy().collect()


def assert_naive(table, now, then, within=(), by=(), bins=10):
    assert table.height
    for row in table.to_dicts():
        own, known = (
            frame.filter(True, *(pl.col(key).eq_missing(row[key]) for key in keys))[row["column"]]
            for frame, keys in ((now, [*within, *by]), (then, within))
        )
        expected = naive.drift(own.to_list(), known.to_list(), bins)
        for name, value in expected.items():
            close = None if value is None else pytest.approx(value, rel=1e-9, abs=1e-12)
            assert row[name] == close, (name, row)


def test_a_small_case():
    then = pl.DataFrame({"x": range(100), "kind": ["a", "b"] * 50})
    now = pl.DataFrame({"x": range(20, 100), "kind": ["a", "a", "a", "b"] * 20})
    x, kind = now.metrics.drift(["x", "kind"], then).to_dicts()
    assert x["distance"] == pytest.approx(stats.ks_2samp(now["x"], then["x"]).statistic)
    assert (kind["psi"], kind["distance"]) == pytest.approx(
        (0.25 * log(1.5) - 0.25 * log(0.5), 0.25)
    )


@pytest.mark.parametrize("reference_host", HOSTS)
@pytest.mark.parametrize("host", HOSTS)
def test_groups_meet_their_segment_on_any_hosts(host, reference_host):
    table = drift(held(host, NOW), COLUMNS, held(reference_host, THEN), by="g", within="segment")
    assert table.columns[:3] == ["segment", "g", "column"]
    assert table["column"].to_list() == COLUMNS * 12
    assert_naive(table, NOW, THEN, ["segment"], ["g"])


@pytest.mark.parametrize("bins", [2, 7, 1000])
def test_bins(bins):
    assert_naive(drift(NOW, COLUMNS, THEN, bins), NOW, THEN, bins=bins)


def test_a_reference_with_one_segment():
    then = THEN.filter(segment="q")
    assert_naive(drift(NOW, COLUMNS, then, within="segment"), NOW, then, ["segment"])


@pytest.mark.parametrize("host", HOSTS)
def test_whole_weights_equal_repeated_rows(host):
    now, then = (f[np.repeat(np.arange(f.height), f["w"])] for f in (NOW, THEN))
    found = drift(held(host, NOW), COLUMNS, held(host, THEN), within="segment", weight="w")
    expected = drift(now, COLUMNS, then, within="segment")
    assert_frame_equal(found.drop("n", "n_reference"), expected.drop("n", "n_reference"))


def test_tiny_equal_weights_keep_the_psi():
    found = drift(NOW, COLUMNS, THEN, weight=pl.lit(1e-6))
    assert found["psi"].to_list() == pytest.approx(drift(NOW, COLUMNS, THEN)["psi"].to_list())


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("days", [1, 4])
def test_windows(host, days, monkeypatch):
    monkeypatch.setattr(regrouped, "MOST_WRITTEN_ROWS", 1)
    table = drift(held(host, NOW), COLUMNS, THEN, by=fm.window("day", "1d", f"{days}d"))
    assert table.height == 7 * len(COLUMNS)
    for (start,), own in table.cast({"day": pl.Date}).group_by("day"):
        inside = pl.col("day").is_between(start, start + dt.timedelta(days), "left")
        assert_naive(own, NOW.filter(inside), THEN)


def test_flights_agree_with_scipy():
    flights = pl.read_parquet(FLIGHTS)
    then, now = flights.filter(pl.col("month") <= 2), flights.filter(pl.col("month") >= 11)
    numbers = ["dep_delay", "late_forest", "distance"]
    table = drift(now, [*numbers, "carrier", "dest", "late"], then, within="origin")
    assert_naive(table, now, then, ["origin"])
    for row in table.filter(pl.col("column").is_in(numbers)).to_dicts():
        sides = (f.filter(origin=row["origin"])[row["column"]].drop_nulls() for f in (now, then))
        # SciPy rounds the effective size, which shows in the far tail alone.
        assert row["p_value"] == pytest.approx(
            stats.ks_2samp(*sides, method="asymp").pvalue, abs=1e-3
        )


@pytest.mark.parametrize(
    ("now", "then"),
    [
        ([5, 5, 5], [5, 5]),
        ([4, 4], [5, 5]),
        ([0] * 10 + [1] * 10, [0] + [1] * 19),
        ([None, None], [1.0, 2.0]),
        ([1.0, None], [None, None]),
        ([None], ["a", None]),
        ([None], [None]),
        ([], [1, 2]),
        ([1, 2], []),
        (["a"], ["a"]),
        ([-np.inf, 0.0, np.inf, np.inf], [-0.0, 1.0, np.inf]),
    ],
)
@pytest.mark.parametrize("host", ["polars", "lazy"])
@pytest.mark.filterwarnings("ignore::RuntimeWarning:scipy")
def test_odd_columns(host, now, then):
    now, then = pl.DataFrame({"x": now}), pl.DataFrame({"x": then})
    assert_naive(drift(held(host, now), "x", then), now, then)


DAYS = pl.Series([dt.date(2026, 1, day) for day in (1, 2, 2, 9)])
TENTHS, TEXT = pl.Series([0.1, 0.1, 0.7]), pl.Series(["b", "a", "b"])
INSTANTS = DAYS.cast(pl.Datetime("ms")).dt.replace_time_zone("UTC")


@pytest.mark.parametrize(
    ("now", "then"),
    [
        (DAYS, DAYS.cast(pl.Datetime("ns"))),
        (INSTANTS, INSTANTS.dt.convert_time_zone("Asia/Tokyo")),
        (DAYS.diff(), DAYS.diff().cast(pl.Duration("ns"))),
        (pl.Series([dt.time(1), dt.time(2)]),) * 2,
        (TENTHS, TENTHS.cast(pl.Float32)),
        (TENTHS.cast(pl.Decimal(5, 1)), TENTHS),
        (TEXT.cast(pl.Categorical), TEXT.cast(pl.Enum(["z", "b", "a"]))),
        (pl.Series([True, False, None]), pl.Series([1.0, 0.0, np.nan])),
    ],
)
def test_equal_values_in_other_dtypes_have_not_drifted(now, then):
    for a, b in ((now, then), (then, now)):
        found = drift(a.to_frame("x"), "x", b.to_frame("x"))
        assert found.select("psi", "distance", "p_value").row(0) == (0, 0, 1)


def test_dates_as_keys_match_across_hosts():
    found = drift(NOW, "x", THEN.to_pandas(), within="day")
    assert_naive(found, NOW, THEN, ["day"])


def test_a_lazy_call_reads_neither_frame():
    reads = []

    def watched(frame):
        return frame.lazy().map_batches(lambda batch: reads.append(1) or batch)

    result = watched(NOW).metrics.drift(COLUMNS, watched(THEN), within="segment")
    assert not reads
    assert_frame_equal(result.collect(), drift(NOW, COLUMNS, THEN, within="segment"))


@pytest.mark.parametrize(
    ("then", "options", "message"),
    [
        (THEN.drop("x"), {}, 'in the reference, there is no column "x"'),
        (THEN["x"], {}, "in the reference, a Series is no frame"),
        (THEN.with_columns(w=-1), {"weight": "w"}, "in the reference, .* negative weight"),
        (THEN.with_columns(x="kind"), {}, "holds numbers, but text in the reference"),
        (THEN.with_columns(x=[1]), {}, "of the reference holds List"),
        (THEN.with_columns(g="kind"), {"within": "g"}, "never equal those in the reference"),
        (THEN, {"within": fm.window("day", "1d")}, "Pass it in by="),
        (THEN, {"weight": NOW["w"]}, "Add it to both frames"),
        (THEN, {"bins": 1}, "at least 2"),
    ],
)
def test_refusals(then, options, message):
    with pytest.raises(fm.MetricsError, match=message):
        NOW.metrics.drift("x", then, **options)


def test_keys_that_never_match_give_a_warning():
    with pytest.warns(fm.MetricsWarning, match="no key of within="):
        NOW.metrics.drift("x", THEN.with_columns(g=9), within="g")


def test_too_many_distinct_numbers_in_duckdb():
    with fm.config(max_cells=10_000), pytest.raises(fm.MetricsError, match="round it in both"):
        drift(held("duckdb", NOW), "x", THEN)
