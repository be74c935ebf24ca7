"""Scores that are too low, beside a trivial baseline, or too high to be true."""

import numpy as np
import polars as pl
import pytest
from scipy.special import expit

from frame_metrics._report import inquiry
from tests.report.test_best import AMOUNTS, NOISE, RISKS, SIGNAL, N, found

pytestmark = pytest.mark.usefixtures("without_charts")

# Each query's two results are in the right order. Six more relevant items were not retrieved.
RESULTS = pl.DataFrame(
    {"q": np.arange(240) // 8, "grade": [1, 0, *[1] * 6] * 30, "s": [2, 1, *[None] * 6] * 30}
)


@pytest.mark.parametrize("as_series", [False, True])
@pytest.mark.parametrize("df", [RESULTS, RESULTS.to_pandas()], ids=["polars", "pandas"])
def test_a_random_order_does_not_retrieve_the_judged_items(df, as_series):
    score = df["s"] if as_series else "s"
    report = df.metrics.report("grade", score, task="ranking", per="q", metrics=["mrr"])
    assert "a trivial baseline (its own results in a random order)" in report.findings[0]
    assert list(report.tables["baseline"]["baseline_value"]) == [pytest.approx((1 + 1 / 2) / 2)]


@pytest.mark.parametrize(("metric", "centre"), [("mae", "median"), ("rmse", "mean")])
def test_the_baseline_is_the_constant_that_suits_the_metric(metric, centre):
    df = AMOUNTS.select(pl.col("y", "new").exp())
    report = df.metrics.report("y", "new", metrics=metric)
    errors = (df["y"] - getattr(df["y"], centre)()).to_numpy()
    expected = np.abs(errors).mean() if metric == "mae" else np.sqrt((errors**2).mean())
    sentence = found(report, kind="baseline")["sentence"].item()
    assert sentence.startswith(f"new beats a trivial baseline (always the {centre}, ")
    assert report.tables["baseline"]["baseline_value"].item() == pytest.approx(expected)


@pytest.mark.parametrize("is_long", [False, True])
def test_every_model_is_held_against_it(is_long):
    df, models = AMOUNTS.with_columns(trivial=pl.col("new").shuffle(0)), ["new", "old", "trivial"]
    if is_long:
        long = df.unpivot(models, index=["id", "y"], variable_name="model")
        report = long.metrics.report("y", "value", model="model", pair_on="id")
    else:
        report = df.metrics.report("y", models)
    fault, note = found(report, kind="baseline").iter_rows(named=True)
    assert (fault["level"], note["level"]) == ("fault", "note")
    assert fault["sentence"].startswith("trivial falls short of a trivial baseline")
    assert note["sentence"].startswith("new and old beat a trivial baseline")


def test_a_perfect_model_of_a_weak_signal_is_not_blamed():
    risk = expit(0.3 * SIGNAL - 5)
    df = pl.DataFrame({"y": np.random.default_rng(0).random(N) < risk, "p": risk})
    level, sentence = found(df.metrics.report("y", "p"), kind="baseline")["level", "sentence"].row(
        0
    )
    assert level == "note"
    assert sentence.startswith("p is not shown to beat a trivial baseline")


def test_scores_that_are_of_no_use_or_run_the_wrong_way():
    df = pl.concat([RISKS] * 10).select(
        "y", noise=pl.col("blurred").shuffle(0), flipped=1 - pl.col("calibrated")
    )
    faults = found(df.metrics.report("y", ["noise", "flipped"]), kind="baseline", level="fault")
    sentences = dict(faults["model", "sentence"].rows())
    assert "ranks the rows no better than" in sentences["noise"]
    assert "run the wrong way" in sentences["flipped"]


@pytest.mark.parametrize(("model", "metric"), [("calibrated", "brier"), ("inflated", "roc_auc")])
def test_on_many_rows_auc_is_tested_only_if_the_probabilities_fail(model, metric, monkeypatch):
    monkeypatch.setattr(inquiry, "LARGE", N - 1)
    sentence = found(RISKS.metrics.report("y", model), kind="baseline")["sentence"].item()
    assert f"beats a trivial baseline (always the base rate): its {metric} is" in sentence


def test_accuracy_that_is_given_up_to_find_a_rare_class_is_no_fault():
    df = RISKS.select("y", flag=pl.col("calibrated") > 0.08)
    assert (df["y"] == df["flag"]).mean() < 1 - df["y"].mean() - 0.1
    level, sentence = found(df.metrics.report("y", "flag"), kind="baseline")[
        "level", "sentence"
    ].row(0)
    assert level == "note"
    assert "But it finds the rarer classes" in sentence


@pytest.mark.parametrize(("truth", "pred"), [(True, pl.col("y")), (0.1, pl.col("blurred"))])
def test_a_truth_that_never_varies_has_no_baseline(truth, pred):
    report = RISKS.metrics.report(pl.lit(truth), pred)
    assert found(report, kind="baseline").is_empty()
    assert "A trivial baseline" in report._content.left_out


FLAG, AMOUNT = SIGNAL > 1.5, 10 * SIGNAL


@pytest.mark.parametrize(
    ("truth", "pred", "is_suspect"),
    [
        (FLAG, expit(SIGNAL), True),
        (FLAG, FLAG, True),
        (AMOUNT, AMOUNT, True),
        (FLAG, expit(SIGNAL + 0.2 * NOISE[0]), False),
        (AMOUNT, AMOUNT + NOISE[0], False),
        (AMOUNT[:20], AMOUNT[:20], False),
        (SIGNAL > 2.7, expit(SIGNAL), False),
    ],
    ids=["order", "labels", "amounts", "strong order", "strong amounts", "few rows", "few events"],
)
def test_a_perfect_score_is_suspect_where_luck_cannot_explain_it(truth, pred, is_suspect):
    report = pl.DataFrame({"y": truth, "p": pred}).metrics.report("y", "p", ci=None)
    assert found(report, kind="too good")["level"].to_list() == ["note"] * is_suspect


def test_a_leak_is_seen_whatever_the_metrics():
    report = AMOUNTS.with_columns(leak="y").metrics.report("y", ["new", "leak"], metrics="mae")
    assert found(report, kind="too good")["model"].to_list() == ["leak"]
    assert report.tables["too good"].filter(model="leak")["r2"].item() == 1
