"""A Series or an array in the place of a column."""

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest

import frame_metrics as fm
from tests.support.agreement import assert_columns
from tests.support.hosts import HOSTS, call

FRAME = pl.DataFrame({"g": [*"aab"], "y": [1, 0, 1], "s": [0.2, 0.4, 0.9]})


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("holder", [np.array, pl.Series, pd.Series, pd.array])
def test_values_stand_for_any_one_column(host, holder):
    pred, weight, key = holder([2.0, 2, np.nan]), holder([1, 3, 1]), holder(["u", "u", "v"])
    found = call(host, FRAME, "mae", "y", {"new": pred}, weight=weight, by=key)
    assert_columns(found, model=["new"] * 2, n_missing=[0, 1], mae=[7 / 4, None])
    found = call(
        host, FRAME, "recall", holder([1, 1, 0]), "s", threshold=holder([0.1, 0.5, 0]), by="g"
    )
    assert_columns(found, recall=[0.5, None])


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("values", [np.ones(1), pl.Series("p", [1, 2, 3, 4])])
def test_another_length_is_refused(host, values):
    with pytest.raises(fm.MetricsError, match=f"has {len(values)} values for 3 rows"):
        call(host, FRAME, "mae", "y", values)


def test_a_pandas_series_is_aligned_by_index():
    frame = pd.DataFrame({"y": [1, 2, 2]}, index=[5, 7, 7])
    assert frame.metrics.mae("y", pd.Series([2, 9, 1], index=[7, 6, 5])) == 0
    with pytest.raises(fm.MetricsError, match="lacks rows of the frame"):
        frame.metrics.mae("y", pd.Series([1, 2, 2]))


def test_a_list_still_means_several_columns():
    found = FRAME.metrics.mae("y", [FRAME["s"], "y"])
    assert found["model"].to_list() == ["s", "y"]
    with pytest.raises(fm.MetricsError, match="Name them in a mapping"):
        FRAME.metrics.mae("y", [np.ones(3), np.zeros(3)])
    with pytest.raises(fm.MetricsError, match="as a Series or an array"):
        FRAME.metrics.mae("y", [0.5, 0.1, 0.2])


def test_a_bare_constant_points_to_a_literal():
    with pytest.raises(fm.MetricsError, match=r"pl.lit\(True\)"):
        FRAME.metrics.accuracy(True, "y")


def test_arrays_of_other_kinds():
    assert FRAME.metrics.mae("y", np.ones((3, 1))) == pytest.approx(1 / 3)
    assert FRAME.metrics.mae("y", np.ma.array([1.0, 9, 1], mask=[0, 1, 0])) == 0
    assert FRAME.metrics.accuracy("g", np.array(["a", None, "a"], object)) == 0.5
    points = np.array([[0, 0], [0, 3], [4, 0]])
    assert FRAME.metrics.dunn(points, "g") == pytest.approx(4 / 3)


def test_values_cannot_be_looked_up_in_another_frame_or_an_engine():
    with pytest.raises(fm.MetricsError, match="Give them by name"):
        FRAME.metrics.mase(FRAME["y"], "s", order_by="s", train=FRAME)
    with pytest.raises(fm.MetricsError, match="have no order"):
        fm.on(duckdb.from_arrow(FRAME.to_arrow())).mae("y", np.ones(3))


def with_gaps(values):
    """The values in each holder that has a mask of its own. None is a gap."""
    plain = pa.array(values)
    filler = next(value for value in values if value is not None)
    filled = [filler if value is None else value for value in values]
    halves = [plain[:2], plain[2:]]
    return {
        "array": plain,
        "chunked": pa.chunked_array(halves),
        "dictionary": plain.dictionary_encode(),
        "chunked dictionaries": pa.chunked_array([half.dictionary_encode() for half in halves]),
        "null in the dictionaries": pa.chunked_array(
            [half.dictionary_encode(null_encoding="encode") for half in halves]
        ),
        "runs": pc.run_end_encode(plain),
        "masked": np.ma.array(filled, mask=[value is None for value in values]),
    }


each_holder = pytest.mark.parametrize("holder", with_gaps([1, 1, 1]))


@each_holder
@pytest.mark.parametrize("labels", [("a", "b"), (2**60, 2**60 + 1), (True, False)])
def test_a_gap_among_labels_is_no_label(holder, labels):
    first, second = labels
    gappy, full = with_gaps([first, None, None, second, second])[holder], [first] * 4 + [second]
    for other in (full, pd.Series(full)):
        assert fm.accuracy(gappy, other) == fm.accuracy(other, gappy) == 2 / 3
    assert fm.accuracy(list(gappy), full) == 2 / 3
    frame = pl.DataFrame({"y": full, "zero": 0, "p": [1, 2, 4, 8, 16]})
    for host in ("polars", "pandas", "lazy"):
        assert_columns(call(host, frame, "accuracy", gappy, ["y"]), n_missing=[2], accuracy=[2 / 3])
        found = call(host, frame, "mae", "zero", "p", by=gappy)
        assert dict(zip(found[:, 0], found["mae"], strict=True)) == {first: 1, second: 12, None: 3}


@each_holder
def test_a_gap_among_weights_leaves_its_row_out(holder):
    weight = with_gaps([1.0, None, 3.0])[holder]
    assert fm.mae([0, 0, 0], [1, 9, 5], weight=weight) == 4
    for host in ("polars", "pandas"):
        assert call(host, FRAME, "mae", pl.lit(0), np.array([1, 9, 5]), weight=weight) == 4


def test_gaps_in_a_matrix():
    points = np.ma.array([[0, 0], [0, 3], [4, 0], [1, 1]], mask=np.arange(8) == 7)
    table = pa.table({"u": [0, 0, 4, 1], "v": [0, 3, 0, None]})
    frame = pl.DataFrame({"c": [*"aabb"], "y": [0, 1, 0, 1]})
    assert frame.metrics.dunn(points, "c") == pytest.approx(4 / 3)
    assert fm.dunn(points, frame["c"]) == fm.dunn(table, frame["c"]) == pytest.approx(4 / 3)
    assert frame.metrics.mae("y", points[:, 1:]) == pytest.approx(2 / 3)
    for scores in (points, pa.array([[0, 0], [0, 3], [4, 0], None])):
        assert frame.metrics.accuracy("y", fm.class_scores(scores, labels=[0, 1])) == 1


def test_an_ordered_dictionary_keeps_its_order():
    grades = pa.DictionaryArray.from_arrays([2, 0, 1], ["low", "medium", "high"], ordered=True)
    assert FRAME.metrics.mae("y", "s", by=grades)[:, 0].to_list() == ["low", "medium", "high"]
