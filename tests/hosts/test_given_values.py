"""A Series or an array in the place of a column."""

import duckdb
import numpy as np
import pandas as pd
import polars as pl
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
