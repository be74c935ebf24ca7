"""Each finding names what was planted, with numbers that are right."""

import datetime as dt

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

import frame_metrics as fm
from tests.report.data import ARGUMENTS, claims, forecasts, risks, with_larger_errors

MODELS = ["old", "new"]


def mae(frame, model="new"):
    return np.abs(frame["y"].to_numpy() - frame[model].to_numpy()).mean()


def only_claim(report):
    (sentence,) = claims(report)
    return sentence


def test_of_equal_models_and_noise_nothing_is_claimed():
    report = forecasts(1).metrics.report("y", MODELS, time="day", **ARGUMENTS)
    assert claims(report) == []
    assert report.findings[0].startswith("The data do not tell")


def test_the_weakest_class_is_described():
    df = pl.DataFrame({"y": [*"aaaabbbbcccc"], "p": [*"aaaabbbccbba"]})
    sections = df.metrics.report("y", "p")._content.sections
    assert sections[-2].answer == (
        'The class with the lowest f1 is "c": its precision is 50.0% and its recall 25.0%.'
    )


def test_a_bias():
    df = forecasts(1).with_columns(pl.col("new") + 0.5)
    error = (df["new"] - df["y"]).mean()
    sentence = only_claim(df.metrics.report("y", "new"))
    assert sentence.startswith(
        f"new predicts too high on average: its mean error (truth less prediction) "
        f"is -{error:.3f} ("
    )


def test_risks_that_are_too_low():
    df = risks(1).with_columns(pl.col("new") / 2)
    ratio = df["y"].sum() / df["new"].sum()
    sentence = only_claim(df.metrics.report("y", "new"))
    assert sentence.startswith(
        f"new understates the risk: its ratio of observed to expected positives is {ratio:.2f} ("
    )


def test_intervals_that_are_too_narrow():
    df = forecasts(1).with_columns(low=pl.col("new") - 0.5, high=pl.col("new") + 0.5)
    share = df["y"].is_between(df["low"], df["high"]).mean()
    sentence = only_claim(df.metrics.report("y", {"band": fm.interval("low", "high", 0.9)}))
    assert f"too seldom: its coverage is {share:.1%} (" in sentence
    assert sentence.endswith("should be 90.0%.")


@pytest.mark.parametrize("time", [None, "day"])
def test_a_bad_segment(time):
    df = with_larger_errors(forecasts(1), pl.col("shop") == "c")
    sentence = only_claim(
        df.metrics.report("y", "new", by=["shop", "kind"], time=time, metrics="mae")
    )
    inside = mae(df.filter(shop="c"))
    assert sentence.startswith(f"new is worse where shop is c: its mae is {inside:.3f} (")
    assert sentence.endswith(f"against {mae(df):.3f} overall.")


def test_a_steady_gap_shows_through_bad_days():
    df = forecasts(1, rows_a_day=40)
    storms = np.exp(np.random.default_rng(0).normal(size=40)).repeat(7 * 40)
    df = df.with_columns(new=pl.col("y") + (pl.col("new") - pl.col("y")) * storms)
    df = with_larger_errors(df, pl.col("shop") == "b", 1.25)
    report = df.metrics.report("y", "new", by="shop", time="day")
    assert any("where shop is b" in text and "steady over time" in text for text in report.findings)
    assert report.tables["by shop over time"].height == 5 * 40


def test_a_segment_in_which_scores_do_not_rank():
    noise = pl.col("new").shuffle(0)
    df = risks(1).with_columns(new=pl.when(pl.col("shop") == "b").then(noise).otherwise("new"))
    inside = roc_auc_score(*df.filter(shop="b").select("y", "new"))
    sentence = only_claim(df.metrics.report("y", "new", by="shop"))
    assert sentence.startswith(f"new is worse where shop is b: its roc_auc is {inside:.3f} (")


def test_a_riskier_segment_is_no_fault_of_a_calibrated_model():
    df = risks(1).with_columns(is_risky=pl.col("new") > 0.3)
    report = df.metrics.report("y", "new", features="is_risky")
    assert report.tables["slices by roc_auc"]["slice"].to_list() == ["is_risky = False"]
    assert claims(report) == []


def test_a_slice_in_which_probabilities_are_scrambled():
    noise = pl.col("new").shuffle(0)
    df = risks(1).with_columns(new=pl.when(pl.col("kind") == "v").then(noise).otherwise("new"))
    inside = roc_auc_score(*df.filter(kind="v").select("y", "new"))
    sentence = only_claim(df.metrics.report("y", "new", features="kind", time="day"))
    assert sentence.startswith("new is weak in the slice kind = v (")
    assert f"its roc_auc there is {inside:.3f}" in sentence


def test_bad_weeks():
    is_bad = pl.col("day").is_between(dt.date(2026, 5, 25), dt.date(2026, 6, 21))
    df = with_larger_errors(forecasts(1), is_bad)
    assert only_claim(df.metrics.report("y", "new", time="day", metrics="mae")) == (
        "new is worse in the weeks of 2026-05-25 to 2026-06-15: its mae averages "
        f"{mae(df.filter(is_bad)):.3f} against {mae(df.filter(~is_bad)):.3f} in the other weeks."
    )


@pytest.mark.parametrize("host", ["polars", "pandas"])
@pytest.mark.parametrize("time", [None, "day"])
def test_a_bad_slice(time, host):
    df = forecasts(1).with_columns(pl.col("size") // 10)
    is_bad = (pl.col("kind") == "v") & (pl.col("size") >= 7)
    df = with_larger_errors(df, is_bad, 3)
    given = df.to_pandas() if host == "pandas" else df
    inside, rest = df.filter(is_bad), df.filter(~is_bad)
    assert only_claim(
        given.metrics.report("y", "new", features=["kind", "size"], time=time, metrics="mae")
    ) == (
        f"new is weak in the slice kind = v and size >= 7 ({len(inside)} rows): its mae there is "
        f"{mae(inside):.3f} against {mae(rest):.3f} in the other rows."
    )


def test_time_withdraws_what_only_independent_rows_would_support():
    df = forecasts(3, correlation=0.9, rows_a_day=40)
    assert claims(df.metrics.report("y", MODELS, **ARGUMENTS))
    assert claims(df.metrics.report("y", MODELS, time="day", **ARGUMENTS)) == []


def test_without_ci_nothing_is_claimed():
    df = with_larger_errors(forecasts(1), pl.col("shop") == "c", 3, ["old"])
    findings = df.metrics.report("y", MODELS, ci=None, **ARGUMENTS).findings
    assert len(findings) == 2
    assert "No test could be made" in findings[0]
    assert "could not be tested against" in findings[1]


def test_long_form_finds_the_same():
    df = with_larger_errors(forecasts(1), pl.col("shop") == "c").with_row_index()
    df = with_larger_errors(df, pl.lit(True), 1.5, ["old"])
    long = df.unpivot(MODELS, index=pl.exclude(MODELS), variable_name="model")
    found = long.metrics.report("y", "value", model="model", pair_on="index", time="day", by="shop")
    assert found.findings == df.metrics.report("y", ["new", "old"], time="day", by="shop").findings
