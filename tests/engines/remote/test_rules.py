"""Seasons, times, grades and rounded probabilities inside the engines."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import cohen_kappa_score

import frame_metrics as fm
from tests.support.agreement import assert_columns
from tests.support.times import EVEN, UNEVEN, series_at, weeks

row = pl.int_range(pl.len())
# One of each way in which an engine measures a step. Spark takes a second for each.
ON_SPARK_TOO = {"whole numbers", "business days", "hours as the clocks change", "ISO months"}
ON_SPARK_TOO |= {"business days at noon", "a holiday"}


def kinds_of(times, put):
    is_spark = "spark" in type(put(pl.DataFrame({"t": [1]}))).__module__
    return [
        (name, column) for name, column in times.items() if name in ON_SPARK_TOO or not is_spark
    ]


def test_a_missing_value_does_not_shift_the_season(put):
    gaps = pl.when(row != 10).then("y"), pl.when(row != 19).then("p"), pl.when(row != 0).then("t")
    holed = put(weeks().with_columns(gaps))
    assert fm.on(holed).mase("y", "p", order_by="t", season=7) == pytest.approx(1.5)
    later = weeks().with_columns(pl.col("t").dt.offset_by("4w"))
    found = fm.on(put(later)).mase("y", "p", order_by="t", season=7, train=holed)
    assert found == pytest.approx(1.5)


def test_a_series_without_a_scale_stays_out_of_the_total(put):
    df = pl.DataFrame({"id": [*"aabb"], "t": [3, 4] * 2, "y": [1, 2, 9, 9], "p": [2, 3, 90, 90]})
    table = fm.on(put(df)).mase("y", "p", order_by="t", by="id", total=True)
    assert_columns(table, mase=[1, None, 1])


def test_even_times_give_no_warning(put):
    for name, times in kinds_of(EVEN, put):
        table = fm.on(put(series_at(times))).mase("y", "p", order_by="t", by="id")
        assert table["mase"].to_list() == [3, 3], name


def test_times_on_a_grid_with_some_absent_give_no_warning(put):
    for name, times in kinds_of(UNEVEN, put):
        table = fm.on(put(series_at(times))).mase("y", "p", order_by="t", by="id")
        assert table["mase"].to_list() == [3, 3], name


def test_times_on_no_grid_give_a_warning(put):
    with pytest.warns(fm.MetricsWarning, match='"t" is unevenly spaced in the series "a"'):
        fm.on(put(series_at([0, 2, 5, 7]))).mase("y", "p", order_by="t", by="id")


def test_text_that_is_no_time_is_refused(put):
    with pytest.raises(fm.MetricsError, match=r'"t" holds text such as .*%m/%d/%Y'):
        fm.on(put(series_at(["12/15/2023", "01/15/2024"]))).mase("y", "p", order_by="t", by="id")


def test_an_enum_has_the_steps_that_it_declares(in_duckdb):
    months = "SELECT t::ENUM('Jan', 'Feb', 'Mar', 'Apr') AS t, y, p, id FROM rows"

    def mase(*texts, season=1):
        relation = in_duckdb(series_at(texts)).query("rows", months)
        return fm.on(relation).mase("y", "p", order_by="t", season=season)

    assert mase("Jan", "Feb", "Mar") == 3
    # February and April are two months apart, but only one row.
    assert mase("Jan", "Feb", "Apr", season=2) == 3


def test_grades(put):
    first, second = ["low", "top", "mid", "low"], ["mid", "top", "top", "low"]
    frame, grades = put(pl.DataFrame({"a": first, "b": second})), ["low", "mid", "high", "top"]
    expected = cohen_kappa_score(first, second, weights="linear", labels=grades)
    assert fm.on(frame).kappa("a", "b", penalty="linear", labels=grades) == pytest.approx(expected)
    with pytest.raises(fm.MetricsError, match="order of the grades"):
        fm.on(frame).kappa("a", "b", penalty="linear")


def test_a_tied_top_has_a_separate_quantile_bin(put):
    frame = put(pl.DataFrame({"y": [1] * 100, "p": [0.02] * 8 + [1.0] * 92}))
    assert_columns(fm.on(frame).calibration_curve("y", "p", strategy="quantile"), n=[8, 92])


def test_probabilities_may_be_off_by_the_rounding_that_they_show(put):
    def log_loss(*values):
        df = pl.DataFrame([[0, *values]], ["y", "a", "b", "c"], orient="row")
        return fm.on(put(df)).log_loss("y", fm.class_scores(dict(enumerate("abc"))))

    assert log_loss(0.33, 0.33, 0.33) == pytest.approx(-np.log(0.33))
    assert log_loss(0.987, 0.0126, 0.0) == pytest.approx(-np.log(0.987))
    with pytest.raises(fm.MetricsError, match=r"add up to 0\.9963"):
        log_loss(0.3321, 0.3321, 0.3321)
