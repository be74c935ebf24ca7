"""What a report says of the data."""

import datetime as dt

import polars as pl
import pytest

import frame_metrics as fm
from tests.report.data import claims, forecasts, risks

ROW = pl.int_range(pl.len())


def without(column, where):
    return pl.when(~where).then(column)


def test_missing_rows_and_models_on_different_rows():
    df = forecasts(1).with_columns(without("old", ROW < 280), without("new", ROW >= 2700))
    assert claims(df.metrics.report("y", ["old", "new"])) == [
        "Missing values leave up to 280 of 2,800 rows (10.0%) unscored.",
        "The models are scored on different rows: new has 2,700, but they are compared on only "
        "2,420.",
    ]


def test_equally_many_rows_that_are_not_the_same():
    df = forecasts(1).with_columns(without("old", ROW < 100), without("new", ROW >= 2700))
    assert claims(df.metrics.report("y", ["old", "new"]))[-1].endswith("on only 2,600.")


def test_tiny_groups_and_keys_that_differ_in_case_or_spaces():
    shops = ["North"] * 1000 + ["north "] * 1000 + ["south"] * 795 + [None] * 5
    report = forecasts(1).with_columns(shop=pl.Series(shops)).metrics.report("y", "new", by="shop")
    assert claims(report) == [
        "Some values of shop differ only in case or spaces, and are scored as separate groups: "
        '"North" / "north ".',
        "Scores by shop rest on under 30 rows in 1 of 4 groups: (missing).",
    ]


def test_labels_that_silently_count_as_negative():
    df = risks(1).with_columns(y=pl.when("y").then(pl.lit("yes")).otherwise(pl.lit("no")))
    df = df.with_columns(pl.when(ROW < 9).then(pl.lit("Yes")).otherwise("y").alias("y"))
    found = df.metrics.report("y", 1 - pl.col("new"), pos_label="no").tables["findings"]
    assert found.filter(kind="data")["level"].to_list() == ["fault", "note"]
    assert found.filter(kind="data")["sentence"].to_list() == [
        "Some labels of the truth differ only in case or spaces, and count as different classes: "
        '"Yes" / "yes".',
        'The truth has 3 labels: "Yes", "no" and "yes". All but "no" count as negative.',
    ]
    with pytest.raises(fm.MetricsError, match='"Yes", which would count as negative'):
        df.metrics.report("y", "new", pos_label="yes")


def test_an_infinite_prediction():
    df = forecasts(1).with_columns(old=pl.when(ROW == 0).then(float("inf")).otherwise("old"))
    assert (
        df.metrics.report("y", ["old", "new"]).findings[0].startswith("The rmse of old is infinite")
    )


def test_a_model_without_values_is_named():
    df = forecasts(1).with_columns(old=pl.lit(None, pl.Float64))
    with pytest.raises(fm.MetricsError, match='"old" has the fewest'):
        df.metrics.report("y", ["old", "new"])


def test_an_outage():
    df = forecasts(1).filter(~pl.col("day").is_between(dt.date(2026, 2, 2), dt.date(2026, 2, 8)))
    assert claims(df.metrics.report("y", "new", time="day")) == [
        "No row is scored in 1 of 40 weeks: 2026-02-02."
    ]


def test_units_without_an_answer():
    df = pl.DataFrame({"shop": [1, 1, 2, 2], "y": [1, 0, 0, 0], "p": [0.8, 0.1, 0.3, 0.2]})
    report = df.metrics.report("y", "p", task="binary", per="shop", metrics=["roc_auc"])
    assert "no answer for 1 of 2 units (50.0%)" in report.findings[-1]


def test_a_warning_about_the_inputs_is_given_once_and_is_a_finding():
    df = pl.DataFrame({"y": ["cat", "dog", "hen"] * 20, "p": ["Cat", "dog", "hen"] * 20})
    with pytest.warns(fm.MetricsWarning, match="Cat") as caught:
        report = df.metrics.report("y", "p")
    assert len(caught) == 1
    assert '"Cat"' in report.findings[0]


def test_too_few_times_for_a_test_are_said_to_be_so(tmp_path):
    report = forecasts(1, days=7).metrics.report("y", ["old", "new"], time="day")
    assert "No test could be made" in report.findings[0]
    report.save(tmp_path / "report.html")
    assert "at least 10 blocks" in (tmp_path / "report.html").read_text("utf-8")


def test_unscored_rows_without_a_time_are_no_outage():
    df = forecasts(1).with_columns(without("y", ROW < 28), without("day", ROW < 28))
    assert claims(df.metrics.report("y", "new", time="day")) == [
        "Missing values leave 28 of 2,800 rows (1.0%) unscored."
    ]


def test_a_truth_of_one_class():
    with pytest.raises(fm.MetricsError, match=r"roc_auc has no answer for any model \(.*class"):
        risks(1).with_columns(y=False).metrics.report("y", ["old", "new"])


def test_no_rows():
    with pytest.raises(fm.MetricsError, match="no row has both"):
        forecasts(1).clear().metrics.report("y", "new", task="regression")
