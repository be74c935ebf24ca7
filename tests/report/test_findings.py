"""The findings as a whole: their table, their order, and when there are none."""

import polars as pl
import pytest

from tests.report.data import ARGUMENTS, claims, forecasts, with_larger_errors

MODELS = ["old", "new"]


def test_of_equal_models_and_noise_nothing_is_claimed():
    report = forecasts(1).metrics.report("y", MODELS, time="day", **ARGUMENTS)
    assert claims(report) == []
    assert report.findings[0].startswith("The data do not tell")
    assert repr(report).splitlines()[1:3] == ["No fault was found.", "Notes:"]


@pytest.mark.parametrize("host", [pl.DataFrame.clone, pl.DataFrame.lazy, pl.DataFrame.to_pandas])
def test_the_faults_of_the_best_model_come_first_and_the_greatest_of_them_first(host):
    shop = pl.col("shop")
    df = forecasts(1).with_columns(
        pl.col("new") + 0.6 * (shop == "b") - 2 * (shop == "d"), pl.col("old") + 9 * (shop == "c")
    )
    report = host(df).metrics.report("y", MODELS, by="shop")
    table = report.tables["findings"]
    assert type(table) is type(report.tables["scores"])
    assert list(table.columns) == ["level", "kind", "model", "where", "sentence"]
    assert list(table["sentence"]) == report.findings
    rows = pl.DataFrame(table).drop("sentence").rows()
    assert rows[:4] == [
        ("fault", "bias", "new", "shop = d"),
        ("fault", "bias", "new", "shop = b"),
        ("fault", "bias", "old", "shop = c"),
        ("note", "best", "new", None),
    ]


def test_a_report_that_could_hardly_search_does_not_give_the_all_clear():
    report = forecasts(1, days=3).metrics.report("y", "new", time="day")
    assert "No fault was found.\nThe search for faults warns" in repr(report)


def test_the_weakest_class_is_described():
    df = pl.DataFrame({"y": [*"aaaabbbbcccc"], "p": [*"aaaabbbccbba"]})
    sections = df.metrics.report("y", "p")._content.sections
    assert sections[-2].answer == (
        'The class with the lowest f1 is "c": its precision is 50.0% and its recall 25.0%.'
    )


def test_time_withdraws_what_only_independent_rows_would_support():
    df = forecasts(3, correlation=0.9, rows_a_day=40)
    assert claims(df.metrics.report("y", MODELS, **ARGUMENTS))
    assert claims(df.metrics.report("y", MODELS, time="day", **ARGUMENTS)) == []


def test_without_ci_nothing_is_claimed():
    df = with_larger_errors(forecasts(1), pl.col("shop") == "c", 3, ["old"])
    report = df.metrics.report("y", MODELS, ci=None, **ARGUMENTS)
    findings = report.findings
    assert "No fault was found, but nothing was tested." in repr(report)
    assert len(findings) == 2
    assert "No test could be made" in findings[0]
    assert "could not be tested against" in findings[1]


def test_long_form_finds_the_same():
    df = with_larger_errors(forecasts(1), pl.col("shop") == "c").with_row_index()
    df = with_larger_errors(df, pl.lit(True), 1.5, ["old"])
    long = df.unpivot(MODELS, index=pl.exclude(MODELS), variable_name="model")
    found = long.metrics.report("y", "value", model="model", pair_on="index", time="day", by="shop")
    assert found.findings == df.metrics.report("y", ["new", "old"], time="day", by="shop").findings
