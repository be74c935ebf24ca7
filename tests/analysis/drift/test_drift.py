import datetime as dt
import io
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
        values, known = (
            frame.filter(True, *(pl.col(key).eq_missing(row[key]) for key in keys))[row["column"]]
            for frame, keys in ((now, [*within, *by]), (then, within))
        )
        expected = naive.drift(values.to_list(), known.to_list(), bins)
        for name, value in expected.items():
            close = None if value is None else pytest.approx(value, rel=1e-9, abs=1e-12)
            assert row[name] == close, (name, row)


def one(now, then, **options):
    """The result for two lists of values."""
    return drift(pl.DataFrame({"x": now}), "x", pl.DataFrame({"x": then}), **options).row(
        0, named=True
    )


def textbook_psi(now, then):
    p, q = (np.array(counts) / sum(counts) for counts in (now, then))
    return np.sum((p - q) * np.log(p / q))


def test_well_filled_categories_give_the_textbook_values():
    counts = [500, 300, 200], [900, 700, 400]
    found = one(*(np.repeat(["a", "b", "c"], side) for side in counts))
    assert found["psi"] == pytest.approx(textbook_psi(*counts))
    assert found["distance"] == pytest.approx(0.05)
    assert found["p_value"] == pytest.approx(stats.chi2_contingency(counts).pvalue)


def test_well_filled_deciles_give_the_textbook_values():
    rng = np.random.default_rng(0)
    now, then = rng.normal(0.1, size=700), rng.normal(size=3000)
    edges = np.quantile(then, np.arange(1, 10) / 10, method="inverted_cdf")
    counts = (np.bincount(np.searchsorted(edges, side)) for side in (now, then))
    found, exact = one(now, then), stats.ks_2samp(now, then)
    assert found["psi"] == pytest.approx(textbook_psi(*counts))
    assert found["distance"] == pytest.approx(exact.statistic)
    assert found["p_value"] == pytest.approx(exact.pvalue, rel=0.05)


@pytest.mark.parametrize(("n", "m"), [(3, 3), (10, 10), (10, 20), (5, 500), (40, 200), (60, 60)])
def test_few_numbers_raise_no_alarm_that_the_exact_test_would_not(n, m):
    rng = np.random.default_rng(n)
    for shift in (1, 1.5, 9):
        now, then = rng.normal(shift, size=n), rng.normal(size=m)
        assert one(now, then)["p_value"] >= 0.95 * min(stats.ks_2samp(now, then).pvalue, 0.1)


@pytest.mark.parametrize("values", [[0, 1], [0.5, -2.0], [False, True], ["no", "yes"], [0.0, None]])
@pytest.mark.parametrize(("hits", "n"), [(6, 300), (25, 1000), (0, 4000)])
def test_a_rare_flag_or_gap_is_tested_as_by_fisher(values, hits, n):
    now, then = ([values[0]] * (size - k) + [values[1]] * k for k, size in ((hits, n), (18, 9000)))
    fisher = stats.fisher_exact([[hits, n - hits], [18, 9000 - 18]]).pvalue
    assert fisher / 2 < one(now, then)["p_value"] < 10 * fisher


def test_amounts_among_zeros_have_bins_to_themselves():
    amounts = np.arange(1, 1001)
    now, then = (np.r_[np.zeros(19_000), side] for side in (amounts * 2, amounts))
    psi = textbook_psi([19_000, *[50] * 9, 550], [19_000, *[100] * 10])
    assert one(now, then, bins=2)["psi"] == pytest.approx(
        textbook_psi([19_000, 250, 750], [19_000, 500, 500])
    )
    assert one(now, then)["psi"] == pytest.approx(psi)
    assert one(now, then)["p_value"] < 1e-50


def test_one_common_value_does_not_hide_another():
    now, then = (np.r_[[0] * 9000, [5] * 900, np.linspace(10, top, 100)] for top in (2000, 20))
    assert one(now, then)["p_value"] < 1e-10


RARE = ["main"] * 4800 + [f"rare {index // 2}" for index in range(200)]


def test_a_batch_need_not_hold_every_rare_category():
    found = one(["main"] * 48 + ["rare 3", "rare 70"], RARE)
    assert (found["psi"], found["distance"], found["p_value"]) == pytest.approx((0, 0, 1))


@pytest.mark.parametrize("added", [["rare 3"] * 20, ["new"] * 20, [f"new {i}" for i in range(20)]])
def test_rare_or_new_categories_that_take_over_show(added):
    found = one(["main"] * 80 + added, RARE)
    assert found["psi"] > 0.25
    assert found["p_value"] < 1e-6
    assert found["distance"] == pytest.approx(0.2, abs=0.03)


@pytest.mark.parametrize("n", [5, 10, 50, 100, 400])
@pytest.mark.parametrize("category", ["nowhere", "ATL"])
def test_a_category_that_takes_all_rows_has_its_whole_distance(category, n):
    then = pl.read_parquet(FLIGHTS, columns=["dest"])["dest"]
    found = one([category] * n, then)
    assert found["distance"] == pytest.approx(1 - (then == category).mean())
    assert found["psi"] > 4


@pytest.mark.parametrize("n", [40, 100, 400])
def test_what_one_category_gains_the_others_lose_without_their_noise(n):
    then = np.arange(60_000) % 60
    now = np.r_[[99] * (n // 2), np.random.default_rng(n).choice(then, n // 2)]
    found = one(now.astype(str), then.astype(str))
    assert found["distance"] == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("n", [2, 3, 4, 6, 10])
def test_the_psi_of_a_few_rows_grows_with_their_shift(n):
    now, then = (stats.norm.ppf((np.arange(size) + 0.5) / size) for size in (n, 2000))
    found = pl.DataFrame([one(now + shift, then) for shift in [*np.arange(0, 5, 0.25), 1000]])
    assert found["psi"].round(12).is_sorted()
    assert found["psi"][0] == 0
    assert found["psi"][-1] > 0.25


@pytest.mark.parametrize("dtype", [pl.Float64, pl.Int64, pl.String])
def test_a_clear_p_value_has_a_psi_beside_it(dtype):
    rng = np.random.default_rng(5)
    batch = np.repeat(np.arange(2000), rng.integers(2, 40, 2000))
    values = rng.normal(rng.uniform(0, 20, 2000)[batch], 8)
    now, then = (
        pl.DataFrame({"x": values, "batch": batch}),
        pl.DataFrame({"x": rng.normal(0, 8, 900)}),
    )
    if dtype != pl.Float64:
        now, then = (side.cast({"x": pl.Int64}).cast({"x": dtype}) for side in (now, then))
    clear = drift(now, "x", then, by="batch").filter(pl.col("p_value") < 0.01)
    assert clear.height > 300
    assert clear["psi"].min() > 0.01


def test_ids_that_are_always_new_have_not_drifted():
    found = one([f"b{index}" for index in range(300)], [f"a{index}" for index in range(1000)])
    assert (found["psi"], found["distance"], found["p_value"]) == pytest.approx((0, 0, 1))


@pytest.mark.parametrize("sizes", [(40, 900), (300, 300), (900, 60)])
def test_many_categories_and_ties(sizes):
    rng = np.random.default_rng(sizes)
    now, then = (
        pl.DataFrame(
            {
                "kind": (rng.zipf(power, n) + shift * (rng.random(n) < 0.3)).astype(str),
                "amount": (rng.random(n) < 0.4) * rng.lognormal(power, size=n).round(),
                "g": rng.integers(0, 2, n),
            }
        )
        for n, power, shift in zip(sizes, (1.3, 1.2), (40, 0), strict=True)
    )
    assert_naive(drift(now, ["kind", "amount"], then, within="g"), now, then, ["g"])


@pytest.mark.parametrize("reference_host", HOSTS)
@pytest.mark.parametrize("host", HOSTS)
def test_groups_meet_their_segment_on_any_hosts(host, reference_host):
    table = drift(held(host, NOW), COLUMNS, held(reference_host, THEN), by="g", within="segment")
    assert table.columns[:3] == ["segment", "g", "column"]
    assert table["column"].to_list() == COLUMNS * 15
    assert_naive(table, NOW, THEN, ["segment"], ["g"])


@pytest.mark.parametrize("bins", [2, 7, 1000])
def test_bins(bins):
    assert_naive(drift(NOW, COLUMNS, THEN, bins), NOW, THEN, bins=bins)


def test_a_reference_with_one_segment():
    then = THEN.filter(segment="q")
    assert_naive(drift(NOW, COLUMNS, then, within="segment"), NOW, then, ["segment"])


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("factors", [(37.3, 37.3), (1e-6, 900), (1e200, 1e-200)])
def test_the_scale_of_the_weights_changes_nothing(host, factors):
    frames = NOW, THEN
    now, then = (
        held(host, f.with_columns(pl.col("w") * k)) for f, k in zip(frames, factors, strict=True)
    )
    found = drift(now, COLUMNS, then, within="g", weight="w")
    assert_frame_equal(found, drift(NOW, COLUMNS, THEN, within="g", weight="w"), rel_tol=1e-9)


def test_equal_weights_are_no_weights_and_a_zero_is_no_row():
    found = drift(NOW, COLUMNS, THEN, weight=(pl.col("w") > 0) * 0.1)
    expected = drift(NOW.filter(pl.col("w") > 0), COLUMNS, THEN.filter(pl.col("w") > 0))
    assert_frame_equal(found.drop("n", "n_reference"), expected.drop("n", "n_reference"))


def test_weights_set_the_shares_and_count_by_their_effective_size():
    # In each category half the rows weigh 1 and half weigh 3: 16 / 20 of a row each.
    counts = np.array([[500, 300, 200], [900, 700, 400]])
    now, then = (
        pl.DataFrame({"x": np.repeat(["a", "b", "c"], side), "w": [1, 3] * (sum(side) // 2)})
        for side in counts
    )
    found = drift(now, "x", then, weight="w")
    assert found["p_value"][0] == pytest.approx(stats.chi2_contingency(counts * 0.8).pvalue)
    found = drift(now, "x", then, weight=1 + (pl.col("x") == "a"))
    assert found["psi"][0] == pytest.approx(textbook_psi(*(counts * [2, 1, 1])))


def test_a_table_of_counts_is_refused_with_ways_out_that_work():
    now, then = (pl.DataFrame({"x": ["a", "b"], "w": [n, 1000 - n]}) for n in (700, 500))
    with pytest.raises(fm.MetricsError, match=r'"w" looks like the counts.*repeat_by\("w"\)'):
        now.metrics.drift("x", then, weight="w")
    rows = [df.select(pl.all().repeat_by("w").explode(empty_as_null=False)) for df in (now, then)]
    psi = 0.2 * np.log(0.7 / 0.5) - 0.2 * np.log(0.3 / 0.5)
    assert rows[0].metrics.drift("x", rows[1])["psi"].item() == pytest.approx(psi)
    shares = now.metrics.drift("x", then, weight=pl.col("w") / pl.col("w").sum())
    assert shares["distance"].item() == pytest.approx(0.2)


@pytest.mark.parametrize("host", HOSTS)
def test_tables_of_counts_in_other_shapes_are_refused(host):
    rng = np.random.default_rng(0)
    grid = pl.DataFrame({"x": np.arange(200) % 100, "kind": np.repeat(["a", "b"], 100)})
    now, then = (grid.with_columns(w=rng.integers(1, 900, 200)) for _ in range(2))
    rows = pl.concat([grid] * 3).with_columns(w=1)
    for a, columns, b, options in (
        (now, ["x", "kind"], then, {}),
        (now, "x", then, {"within": "kind"}),
        (now, "x", then.filter(kind="a").cast({"x": pl.Float64}), {"by": "kind"}),
        (rows, ["x", "kind"], then, {}),
        (now, ["x", "kind"], rows, {}),
    ):
        with pytest.raises(fm.MetricsError, match="looks like the counts"):
            drift(held(host, a), columns, held(host, b), weight="w", **options)


@pytest.mark.parametrize(
    ("host", "columns"),
    [("duckdb", "dep_delay"), ("lazy", "late_forest"), ("pandas", ["carrier", "dest", "origin"])],
)
def test_a_few_real_rows_with_whole_weights_are_no_table(host, columns):
    flights = pl.read_parquet(FLIGHTS, n_rows=100)
    for now, then in (
        (flights[:50], flights[50:]),
        (flights[:8], flights[8:16]),
        (flights[:9],) * 2,
    ):
        found = drift(held(host, now), columns, held(host, then), weight="distance")
        assert_frame_equal(found, drift(now, columns, then, weight=pl.col("distance") / 1024))


def test_weighted_numbers_have_the_distance_of_repeated_rows():
    now, then = (f[np.repeat(np.arange(f.height), f["w"])] for f in (NOW, THEN))
    found = drift(NOW, COLUMNS, THEN, within="segment", weight="w")
    expected = drift(now, COLUMNS, then, within="segment")
    assert_frame_equal(found["distance", "missing_share"], expected["distance", "missing_share"])


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("days", [1, 4])
def test_windows(host, days, monkeypatch):
    monkeypatch.setattr(regrouped, "MOST_WRITTEN_ROWS", 1)
    table = drift(held(host, NOW), COLUMNS, THEN, by=fm.window("day", "1d", f"{days}d"))
    assert table.height == 7 * len(COLUMNS)
    for (start,), window in table.cast({"day": pl.Date}).group_by("day"):
        inside = pl.col("day").is_between(start, start + dt.timedelta(days), "left")
        assert_naive(window, NOW.filter(inside), THEN)


def test_flights():
    flights = pl.read_parquet(FLIGHTS)
    then, now = flights.filter(pl.col("month") <= 2), flights.filter(pl.col("month") >= 11)
    numbers = ["dep_delay", "late_forest", "distance"]
    table = drift(now, [*numbers, "carrier", "dest", "late"], then, within="origin")
    assert_naive(table, now, then, ["origin"])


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


FULL = pl.concat([pl.DataFrame({"number": 1.5, "text": "a", "flag": True, "day": DAYS})] * 10)


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("dtype", [pl.Null, pl.String, pl.Float64, pl.Int32, pl.Boolean, pl.Date])
def test_an_empty_column_may_have_any_dtype(host, dtype):
    nulls = pl.Series([None] * 30, dtype=dtype)
    empty = held(host, pl.DataFrame(dict.fromkeys(FULL.columns, nulls)))
    for now, then, shares in ((empty, FULL, (1, 0)), (FULL, empty, (0, 1))):
        found = drift(now, FULL.columns, then)
        assert found["missing_share", "reference_missing_share"].rows() == [shares] * 4
        assert found["psi"].min() > 1
        assert found["p_value"].max() < 1e-9
        assert found["distance"].null_count() == 4


@pytest.mark.parametrize("read", [pl.read_csv, pl.scan_csv, pd.read_csv])
def test_an_empty_column_of_a_csv_file(read):
    now, then = (read(io.BytesIO(b"k,fee,town\n" + rows)) for rows in (b"7,,\n", b"7,0.5,Ayr\n"))
    assert drift(now, ["k", "fee", "town"], then)["missing_share"].to_list() == [0, 1, 1]


def test_a_lazy_call_refuses_text_against_numbers_once_it_has_seen_them():
    with pytest.raises(fm.MetricsError, match="holds numbers, but text in the reference"):
        drift(NOW.lazy(), "x", THEN.with_columns(x="kind"))


@pytest.mark.parametrize("is_ordered", [False, True])
def test_numbers_in_a_pandas_categorical_are_names_unless_it_is_ordered(is_ordered):
    now, then = NOW.select("tied"), THEN.select("tied")
    coded = now.to_pandas().astype(pd.CategoricalDtype(ordered=is_ordered))
    dtype = pl.Int64 if is_ordered else pl.String
    assert_frame_equal(drift(coded, "tied", then), drift(now.cast(dtype), "tied", then.cast(dtype)))
    assert_frame_equal(drift(then, "tied", coded), drift(then.cast(dtype), "tied", now.cast(dtype)))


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
