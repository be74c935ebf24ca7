"""What the scores alone would hide: missing predictions, percents and groups without a test."""

import polars as pl
import pytest

import frame_metrics as fm
from frame_metrics._report import inquiry
from tests.report.data import forecasts, risks, sentences, with_larger_errors

# 70 days of 10 rows, from 2026-01-05 on. The candidate has a third of the error.
BETTER = with_larger_errors(forecasts(1, days=70), pl.lit(True), 1 / 3, ["new"]).with_row_index()
IS_LATE, IS_B = pl.col("step") >= 56, pl.col("shop") == "b"


def as_long(df):
    return df.unpivot(["old", "new"], index=["index", "y", "day", "shop"]).drop_nulls()


def report_of(df, form="wide", **given):
    if form == "long":
        shared = {"model": "variable", "pair_on": "index", "baseline": "old"}
        return as_long(df).metrics.report("y", "value", **shared, **given)
    return df.metrics.report("y", "new", baseline=None if form == "alone" else "old", **given)


@pytest.mark.parametrize("form", ["wide", "long", "alone"])
@pytest.mark.parametrize(
    ("rows", "place"), [(IS_LATE, "in the weeks from 2026-03-02 on"), (IS_B, "where shop = b")]
)
def test_missing_predictions_are_a_fault(form, rows, place):
    df, n = BETTER.with_columns(pl.when(~rows).then("new")), len(BETTER.filter(rows))
    report = report_of(df, form, by="shop", time="day", ci=None)
    (fault,) = sentences(report, level="fault", kind="data", model="new")
    assert fault.startswith(f"new has no prediction for {n} of the {n} rows with a truth {place}.")
    assert not any("No row is scored" in one or "rest on under" in one for one in report.findings)
    if form != "alone":
        assert sentences(report, kind="best", model="old") == [
            "Keep old, the model in use. new scores better than old. But it lacks predictions that "
            "old has, so do not switch to it as it is."
        ]
        assert report._content.facts["Recommended"] == "old"


def test_the_best_candidate_that_lacks_no_predictions_is_recommended():
    df = BETTER.with_columns(
        pl.when(pl.col("shop") != "e").then("new"), second=(pl.col("old") + pl.col("y")) / 2
    )
    report = df.metrics.report("y", ["new", "second"], baseline="old", by="shop")
    (verdict,) = sentences(report, kind="best", model="second")
    assert verdict.startswith("second should replace old, the model in use. new scores better")


def test_labels_that_have_not_arrived_are_no_fault():
    report = report_of(
        BETTER.with_columns(pl.when(~IS_LATE).then(pl.col("y", "new"))), time="day", ci=None
    )
    assert not sentences(report, level="fault")
    assert any(one.startswith("No row is scored in 2 of 10 weeks") for one in report.findings)


def test_a_gap_that_the_model_in_use_shares_does_not_bar_a_switch():
    report = report_of(BETTER.with_columns(pl.when(~IS_B).then(pl.col("old", "new"))), by="shop")
    assert sentences(report, kind="best") == ["new should replace old, the model in use."]


@pytest.mark.parametrize(
    ("form", "rows"), [("alone", IS_B), ("long", IS_B), ("wide", pl.lit(True))]
)
def test_probabilities_in_percent(form, rows):
    df = risks(1, days=40).with_row_index()
    df = df.with_columns(pl.col("new") * pl.when(rows).then(100).otherwise(1))
    first = report_of(df, form, ci=None).tables["findings"].row(0)
    assert first[:3] == ("fault", "data", "new")
    assert "in percent" in first[-1]


def test_logits_are_not_taken_for_percents():
    df = risks(1, days=40).with_columns((pl.col("new") / (1 - pl.col("new"))).log())
    assert not sentences(report_of(df, ci=None), kind="data")


def test_a_far_worse_score_does_not_read_like_a_tie():
    report = report_of(with_larger_errors(BETTER, pl.col("index") == 5, 10_000, ["new"]))
    of_in_use, of_trivial = sentences(report, kind="baseline", model="new", level="note")
    assert of_in_use.startswith("new scores worse than old, the model in use, and should not")
    assert of_trivial.startswith("new scores worse than a trivial baseline")


@pytest.mark.parametrize("given", [{"by": "shop"}, {"features": ["shop"]}])
def test_the_verdict_has_its_exception(given):
    df = with_larger_errors(forecasts(1), pl.lit(True), 1 / 3, ["new"])
    report = report_of(with_larger_errors(df, pl.col("shop") == "e", 8, ["new"]), **given)
    assert sentences(report, kind="best") == [
        "new should replace old, the model in use, except where shop = e."
    ]


@pytest.mark.parametrize("form", ["wide", "alone"])
@pytest.mark.parametrize("given", [{"per": "store"}, {"ci": fm.Bootstrap(cluster="store")}])
def test_a_store_that_cannot_be_tested_is_named(form, given):
    assert_store_7_is_named(form, given)


@pytest.mark.usefixtures("without_charts")
@pytest.mark.parametrize("cluster", ["store", ["store"], pl.col("store")], ids=str)
def test_it_is_named_also_on_too_many_rows_for_intervals_of_groups(cluster, monkeypatch):
    monkeypatch.setattr(inquiry, "LARGE", len(BETTER) - 1)
    assert_store_7_is_named("alone", {"ci": fm.Bootstrap(cluster=cluster)})


def assert_store_7_is_named(form, given):
    store = pl.col("index") % 35
    # Store 0 is only large, and store 7 is badly predicted.
    df = BETTER.with_columns(
        pl.col("y", "old", "new") * pl.when(store == 0).then(8).otherwise(1), store=store
    )
    report = report_of(with_larger_errors(df, store == 7, 12, ["new"]), form, by="store", **given)
    (note,) = [one for one in report.findings if "could not be tested, so" in one]
    assert note.startswith("new has far larger errors where store = 7")
    assert "also" not in note


def test_long_form_needs_pairs():
    with pytest.raises(fm.MetricsError, match="a report must know which rows belong together"):
        as_long(BETTER).metrics.report("y", "value", model="variable")
