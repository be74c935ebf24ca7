"""A segment of the reference that the frame lacks still has a row."""

import datetime as dt

import pandas as pd
import polars as pl
import pytest

import frame_metrics as fm
from tests.analysis.drift.test_drift import HOSTS, drift, held

DAYS = [dt.date(2026, 5, day) for day in (1, 2, 3)]
THEN = pl.DataFrame({"shop": ["a", "b", "b", "d", None], "x": [1.0, 2, 3, None, 5]})
NOW = pl.DataFrame({"shop": ["b", "b", "c", "d"], "day": [DAYS[i] for i in (0, 2, 0, 0)], "x": 1})


@pytest.mark.parametrize("reference_host", HOSTS)
@pytest.mark.parametrize("host", HOSTS)
def test_in_the_order_of_the_keys(host, reference_host):
    found = drift(held(host, NOW), "x", held(reference_host, THEN), within="shop")
    assert found["shop", "n", "n_reference", "reference_missing_share"].rows() == [
        ("a", 0, 1, 0),
        ("b", 2, 2, 0),
        ("c", 1, 0, None),
        ("d", 1, 1, 1),
        (None, 0, 1, 0),
    ]
    assert found["psi", "distance", "p_value", "missing_share"].row(0) == (None,) * 4


@pytest.mark.parametrize("host", HOSTS)
def test_in_each_batch_that_lacks_it(host):
    found = drift(held(host, NOW), "x", THEN.head(4), within="shop", by="day")
    assert found.select("shop", pl.col("day").dt.day(), "n").rows() == [
        *[("a", 1, 0), ("a", 3, 0), ("b", 1, 1), ("b", 3, 1)],
        *[("c", 1, 1), ("d", 1, 1), ("d", 3, 0)],
    ]


@pytest.mark.parametrize("host", HOSTS)
def test_in_each_window(host):
    found = drift(held(host, NOW), "x", THEN.head(3), within="shop", by=fm.window("day", "1d"))
    assert found["shop"].to_list() == [*"aaabbbcccddd"]
    assert found["day"].cast(pl.Date).to_list() == DAYS * 4
    assert found["n"].to_list() == [0, 0, 0, 1, 0, 1, 1, 0, 0, 1, 0, 0]


@pytest.mark.parametrize("host", HOSTS)
def test_once_where_each_batch_belongs_to_one_segment(host):
    now = NOW.with_columns(till=pl.Series([7, 8, 9, 6]))
    found = drift(held(host, now), "x", THEN.head(4), within="shop", by="till")
    assert found["shop", "till"].rows() == [("a", None), ("b", 7), ("b", 8), ("c", 9), ("d", 6)]


@pytest.mark.parametrize("by", [None, "day", fm.window("day", "1d")])
@pytest.mark.parametrize("host", HOSTS)
def test_a_frame_without_rows_has_lost_them_all(host, by):
    found = drift(held(host, NOW.clear()), "x", THEN.head(3), within="shop", by=by)
    assert found["shop", "n", "n_reference"].rows() == [("a", 0, 1), ("b", 0, 2)]


@pytest.mark.parametrize("host", ["polars", "lazy", "pandas"])
@pytest.mark.parametrize(
    ("now", "then"),
    [
        (pl.Series(["b"], dtype=pl.Enum(["b"])), pl.Series(["b", "z"])),
        (pl.Series(["b"], dtype=pl.Categorical), pl.Series(["b", "z"])),
        (pl.Series([1], dtype=pl.Int8), pl.Series([1, 300])),
        (pl.Series([1]), pl.Series([1.0, 1.5])),
        (pl.Series([False]), pl.Series([False, True])),
        (pl.Series([False]), pl.Series([False, None])),
        (
            pl.Series([dt.datetime(2026, 1, 1)]),
            pl.Series([dt.datetime(2026, m, 1) for m in (1, 2)]),
        ),
    ],
)
def test_keys_of_any_dtype(host, now, then):
    now, then = (pl.DataFrame({"^k$": keys.alias("k"), "j": "j", "x": 1}) for keys in (now, then))
    found = fm.on(held(host, now)).drift("x", then.to_pandas(), within=["j", "^k$"])
    keys = found.collect()["^k$"] if host == "lazy" else found["^k$"]
    assert [None if pd.isna(key) else key for key in keys] == then.get_column("^k$").to_list()


def test_a_pandas_key_keeps_its_dtype():
    then = pd.DataFrame(
        {"k": pd.Categorical([*"zya"], [*"zya"], ordered=True), "i": [3, 2, 1], "x": 1}
    )
    then = then.astype({"i": "int16"})
    found = then[1:2].metrics.drift("x", then, within=["k", "i"])
    pd.testing.assert_frame_equal(found[["k", "i"]], then[["k", "i"]])


def test_too_many_rows_are_refused():
    now = pl.DataFrame({"shop": 0, "batch": range(2000), "x": 1})
    then = pl.DataFrame({"shop": range(100_000), "x": 1})
    with pytest.raises(fm.MetricsError, match="fewer groups"):
        now.metrics.drift("x", then, within="shop", by="batch")
