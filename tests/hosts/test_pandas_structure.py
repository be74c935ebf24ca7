"""Indexes, column labels, and the independence of a result from the caller's frame."""

import numpy as np
import pandas as pd
import polars as pl
import polars.selectors as cs
import pyarrow as pa
import pytest

import frame_metrics as fm
from frame_metrics._hosts.select import select
from tests.support.calls import CALLS, ROWS, parts
from tests.support.clean import assert_same, records

N = len(ROWS["y"])
INDEXES = {
    "duplicate": pd.Index([1, 0] * (N // 2)),
    "falling": pd.RangeIndex(N, 0, -1),
    "gaps": pd.Index([np.nan] * N),
    "levels": pd.MultiIndex.from_arrays([["a"] * N, [0, 1] * (N // 2)], names=["y", "g"]),
    "offset times": pd.DatetimeIndex(list(pd.date_range("2024-01-01T00:00+05:30", periods=N))),
}


@pytest.mark.parametrize("name", CALLS)
def test_the_index_is_kept_on_rows_and_never_used_to_match_them(name):
    expected = parts(CALLS[name](pl.DataFrame(ROWS).metrics))
    for index in INDEXES.values():
        found = parts(CALLS[name](pd.DataFrame(ROWS, index=index).metrics))
        for part, expected_part in zip(found, expected, strict=True):
            assert_same(part, expected_part)
            labels = index[part["row"].to_numpy()] if "row" in part else pd.RangeIndex(len(part))
            pd.testing.assert_index_equal(part.index, labels)


@pytest.mark.parametrize("name", CALLS)
def test_the_frame_and_the_result_share_nothing(name):
    def overwrite(frame):
        for column in range(frame.shape[1]):
            frame.iloc[0, column] = frame.iloc[-1, column]

    df = pd.DataFrame(ROWS)
    changed, kept = (parts(CALLS[name](df.metrics)) for _ in range(2))
    before = [records(part) for part in kept]
    for part in changed:
        overwrite(part)
    pd.testing.assert_frame_equal(df, pd.DataFrame(ROWS))
    overwrite(df)
    assert [records(part) for part in kept] == before


@pytest.mark.parametrize("dtype", ["float64", "int64", "Float64", "double[pyarrow]"])
def test_numbers_are_read_where_they_lie(dtype):
    df = pd.DataFrame({"y": pd.Series(range(1000), dtype=dtype)})
    selection = select(df)
    read = selection.column("y").number
    assert np.shares_memory(selection.rows().values(read), pa.array(df["y"]).to_numpy())


def test_a_held_accessor_sees_the_frame_as_it_is_now():
    df = pd.DataFrame({"y": [1.0, 2.0], "p": [1.0, 2.0]})
    metrics = df.metrics
    assert metrics.mae("y", "p") == 0
    df.loc[0, "p"] = 5
    assert metrics.mae("y", "p") == 2


def test_index_levels_serve_as_columns():
    df = pd.DataFrame(ROWS)
    for pred in ("s", pl.col("s") * pl.col("w")):
        expected = df.metrics.mae("y", pred, by="g", weight="w")
        found = df.set_index(["g", "y", "s", "w"]).metrics.mae("y", pred, by="g", weight="w")
        pd.testing.assert_frame_equal(found, expected)
    with pytest.raises(fm.MetricsError, match=r'index level "s" .* reset_index'):
        df.set_index("s").metrics.mae("y", pl.col("s") * pl.sum_horizontal(cs.numeric()))


@pytest.mark.parametrize(
    "labels",
    [
        [0, 1, 2],
        [1, "1", 1.5],
        [False, True, "g"],
        pd.MultiIndex.from_tuples([("y", "a"), ("y", "b"), ("g", "")]),
        pd.Index([("y", 1), "p", ("g", 1)], tupleize_cols=False),
        pd.date_range("2024", periods=3),
        ["*", "^a$", ""],
        ["metrics", "value", "self"],
    ],
    ids=range(8),
)
def test_any_label_names_a_column(labels):
    df = pd.DataFrame([[1, 2, 7], [1, 5, 8], [2, 2, 8]], columns=labels)
    y, p, g = df.columns
    assert df.metrics.mae(y, p) == pytest.approx(5 / 3)
    assert df.metrics.mae(pl.nth(0) + 0, pl.nth(1)) == pytest.approx(5 / 3)
    result = df.metrics.mae(y, [p], by=g)
    assert list(result.columns) == [g, "model", "n", "n_missing", "mae"]
    assert records(result) == [[7, str(p), 1, 0, 1], [8, str(p), 2, 0, 2]]
    assert df.metrics.inertia(df.columns[:2], g) == 5
    assert df.metrics.inertia(cs.by_index(0, 1), g) == 5
    assert df.metrics.silhouette_samples([y, p], g).shape == (3, 4)
    assert sorted(df.metrics.folds(2, group=g)["fold"].value_counts()) == [1, 2]
    assert [part.shape for part in df.metrics.split(1)] == [(2, 3), (1, 3)]


def test_a_duplicate_label_is_refused_only_where_it_is_used():
    df = pd.DataFrame([[9, 9, 1, 2], [9, 9, 1, 5]], columns=["x", "x", "y", "p"])
    assert df.metrics.mae("y", "p") == df.metrics.mae(pl.nth(2), pl.nth(3) + 0) == 2.5
    assert df.metrics.folds(2).shape == (2, 5)
    for pred in ("x", pl.col("x") + 1, cs.starts_with("x")):
        with pytest.raises(fm.MetricsError, match='"x" is shared by several columns'):
            df.metrics.mae("y", pred)


@pytest.mark.parametrize(
    "pred",
    [
        pl.nth(2) * 2,
        pl.last() + pl.col("a"),
        pl.sum_horizontal(cs.float()),
        pl.sum_horizontal(cs.numeric() - cs.by_name("y")),
        pl.sum_horizontal(pl.col("^[ab]$")),
        pl.when(cs.string() == "cs.").then("a").otherwise(cs.integer()),
        pl.col("a").cum_sum().over(cs.string(), order_by=cs.last()),
        pl.col("a").sort_by(cs.last()),
        pl.col("a").filter(cs.string() == "cs.").sum(),
        pl.int_range(pl.len()),
        pl.lit(2),
    ],
    ids=range(11),
)
def test_expressions_see_the_columns_that_polars_would(pred):
    data = {"y": [1, 2, 4], "a": [2.0, 3.0, 9.0], "t": ["cs.", "u", "cs."], "b": [0.5, 0.1, 0.2]}
    df, twin = pd.DataFrame({"mixed": [1, "a", None]} | data), {"mixed": [None] * 3} | data
    assert df.metrics.mse("y", pred) == pl.DataFrame(twin).metrics.mse("y", pred)


def test_a_selector_never_passes_over_a_column_that_cannot_be_read():
    df = pd.DataFrame({"x1": [1, 2, 3], "x2": [1, "n/a", 3], "k": [0, 0, 1]})
    for features in (cs.starts_with("x"), pl.sum_horizontal(cs.starts_with("x"))):
        with pytest.raises(fm.MetricsError, match=r'column "x2" .* "n/a"'):
            df.metrics.inertia(features, "k")


@pytest.mark.parametrize(
    ("pred", "message"),
    [
        ("pp", 'no column "pp". Did you mean "p"'),
        (pl.col("pp") + 1, 'no column "pp". Did you mean "p"'),
        (pd.DataFrame([1]), "not as DataFrame"),
        (np.ones((1, 1, 1)), "is no column"),
        (slice(None), "slice"),
        ([("y", ["p"])], "tuple"),
    ],
    ids=range(6),
)
def test_what_is_no_column_is_refused(pred, message):
    with pytest.raises(fm.MetricsError, match=message):
        pd.DataFrame({"y": [1], "p": [1]}).metrics.mae("y", pred)
