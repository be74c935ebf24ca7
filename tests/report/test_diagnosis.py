"""A report words each row of `diagnose`, with the numbers of its exhibit, if it matters."""

import re

import numpy as np
import polars as pl
import pytest
from scipy.special import expit

import frame_metrics as fm
from frame_metrics._display.digits import MINUS
from tests.report.data import forecasts, risks, sentences, with_larger_errors

NEW, SHOP = pl.col("new"), pl.col("shop")
AMOUNTS, RISKS = forecasts(1), risks(1)


def only_fault(report):
    """Also check that the exhibit has the numbers after its colon, with the same digits."""
    (fault,) = report._content.faults
    exhibits = (exhibit for section in report._content.sections for exhibit in section.exhibits)
    evidence = next(exhibit for exhibit in exhibits if exhibit.name == fault.evidence)
    cells = re.findall(r">([^<>]+)<", evidence.styled().as_raw_html())
    numbers = re.findall(r"\d[\d,]*\.\d+%?", fault.sentence.partition(": ")[2])
    assert numbers
    assert set(numbers) <= {cell.strip().lstrip(MINUS) for cell in cells}
    return fault.sentence


def test_a_bias_of_all_rows_needs_no_features():
    df = AMOUNTS.with_columns(NEW + 0.5)
    errors = (df["y"] - df["new"]).to_numpy()
    gain = 1 - errors.var() / np.mean(errors**2)
    assert only_fault(df.metrics.report("y", "new")) == (
        f"new predicts too high overall: its mean prediction is {df['new'].mean():.1f}, and the "
        f"mean truth {df['y'].mean():.1f}. Recalibrating it could cut its squared "
        f"error by {gain:.1%}."
    )


@pytest.mark.parametrize(("host", "time"), [("polars", "day"), ("pandas", None)])
def test_a_bias_in_a_slice_of_a_key_and_a_feature(host, time):
    is_bad = (SHOP == "a") & (pl.col("kind") == "v")
    df = AMOUNTS.with_columns(NEW - 1.5 * is_bad)
    given, inside = df.to_pandas() if host == "pandas" else df, df.filter(is_bad)
    report = given.metrics.report("y", "new", by="shop", features=["kind", "size"], time=time)
    assert only_fault(report).startswith(
        f"new predicts too low where shop = a and kind = v ({len(inside)} rows): its mean "
        f"prediction is {inside['new'].mean():.1f}, and the mean truth {inside['y'].mean():.1f}."
    )


@pytest.mark.parametrize("dtype", [pl.Int16, pl.Float64])
def test_a_code_is_named_as_a_group_and_shown_although_it_is_small(dtype):
    store = 100 + (pl.int_range(pl.len()) * 7919 % 2800 // 71)
    df = AMOUNTS.with_columns(store=pl.when(store == 139).then(138).otherwise(store).cast(dtype))
    df = df.with_columns(NEW + 3 * (pl.col("store") == 137))
    report = df.to_pandas().metrics.report("y", "new", by="store")
    assert sentences(report, where="store = 137") == [only_fault(report)]
    (section,) = (part for part in report._content.sections if "on store" in part.question)
    assert ">137" in section.exhibits[0].styled().as_raw_html()


def test_a_model_of_the_median_may_miss_the_mean():
    df = AMOUNTS.with_columns(y=NEW + (pl.col("y") - NEW).exp() - 1)
    assert "too low overall" in only_fault(df.metrics.report("y", "new"))
    assert not sentences(df.metrics.report("y", "new", metrics=["mae"], time="day"), level="fault")


def test_risks_that_are_too_low():
    df = RISKS.with_columns(new=pl.col("new") / (2 - pl.col("new")))
    assert only_fault(df.metrics.report("y", "new")).startswith(
        f"new understates the risk: it predicts {df['new'].mean():.3f} on average, and the true "
        f"rate is {df['y'].mean():.3f}."
    )


def test_probabilities_that_are_scrambled_in_a_shop():
    df = RISKS.with_columns(new=pl.when(SHOP == "b").then(NEW.shuffle(0)).otherwise(NEW))
    sentence = only_fault(df.metrics.report("y", "new", by="shop"))
    assert sentence.startswith("new is far too confident where shop = b (")


def test_a_riskier_segment_is_no_fault():
    report = risks(2).with_columns(is_risky=NEW > 0.3).metrics.report("y", "new", by="is_risky")
    assert not sentences(report, level="fault")


def test_a_quantile_that_is_too_low():
    df = AMOUNTS.with_columns(low=NEW - 1.645, high=NEW + 0.5)
    report = df.metrics.report("y", {"band": fm.interval("low", "high", 0.9)})
    assert only_fault(report).startswith(
        "band puts its 0.95 quantile too low: the share of truths at or below that quantile is "
        f"{(df['y'] <= df['high']).mean():.3f}, not 0.950."
    )


def test_a_class_that_is_taken_for_another_in_a_shop():
    pet = pl.Series(np.random.default_rng(0).choice(["cat", "dog", "fox"], len(AMOUNTS)))
    mistaken = pet.replace({"fox": "cat", "cat": "dog"})
    df = AMOUNTS.with_columns(y=pet, new=pl.when(SHOP == "c").then(mistaken).otherwise(pet))
    sentence = only_fault(df.metrics.report("y", "new", by="shop"))
    assert sentence.startswith('new mistakes "fox" for "cat" where shop = c (')


def test_noise_is_a_note():
    df = AMOUNTS.with_columns(y=NEW + (pl.col("y") - NEW) * (1 + (SHOP == "c")))
    found = df.metrics.report("y", "new", by="shop").tables["findings"]
    assert found.filter(where="shop = c").select("level", "kind").rows() == [("note", "noise")]
    assert "fault" not in found["level"]


def test_a_slight_bias_is_a_note_but_a_doubled_rare_risk_is_a_fault():
    random, n = np.random.default_rng(0), 100_000
    df = pl.DataFrame({"y": random.gamma(4, 25, n), "p": random.normal(101.5, 0.01, n)})
    (note,) = sentences(df.metrics.report("y", "p"), kind="bias", level="note")
    assert "too little to matter" in note
    risk = expit(random.normal(-6, 1, n))
    report = pl.DataFrame({"y": random.random(n) < 2 * risk, "p": risk}).metrics.report("y", "p")
    assert report.tables["diagnosis"]["gain"].max() < 0.01
    assert only_fault(report).startswith("p understates the risk")


def test_a_fault_that_two_models_share_is_explained_once():
    df = with_larger_errors(AMOUNTS, pl.lit(True), 1.2, ["old"])
    df = df.with_columns(pl.col("old", "new") + 2 * (SHOP == "c"))
    first, second = sentences(df.metrics.report("y", ["old", "new"], by="shop"), where="shop = c")
    assert first.startswith("new predicts too high")
    assert second.startswith("Like new, old predicts too high")
    assert ("could cut" in first, "could cut" in second) == (True, False)


def test_a_rival_with_many_faults_has_three_findings():
    store = pl.int_range(pl.len()) % 20
    df = AMOUNTS.with_columns(pl.col("old") + store * (store < 8) * (2 * (store % 2) - 1), g=store)
    report = df.metrics.report("y", ["old", "new"], by="g")
    assert len(report.tables["diagnosis"].filter(model="old", kind="bias")) > 3
    assert len(sentences(report, model="old", level="fault")) == 3


def test_a_search_that_loses_in_a_segment_is_found_by_compare():
    df = AMOUNTS.with_columns(query=pl.int_range(pl.len()) // 7, grade=pl.col("y") // 20)
    df = df.with_columns(region=pl.col("query") % 5, noise=pl.col("y").shuffle(0))
    is_lost = pl.col("region") == 3
    df = df.with_columns(
        new=pl.when(is_lost).then("noise").otherwise("y"),
        old=pl.when(is_lost).then("y").otherwise("noise"),
    )
    report = df.metrics.report("grade", ["old", "new"], task="ranking", per="query", by="region")
    assert sentences(report, kind="beaten", model="new", where="region = 3") == [only_fault(report)]
    assert only_fault(report).startswith("new loses to old where region = 3 (560 rows): its ndcg")


def test_an_infinite_rival_does_not_stop_the_search():
    df = AMOUNTS.with_columns(NEW + 2 * (SHOP == "c"), old=pl.col("old") / pl.col("step"))
    report = df.metrics.report("y", ["old", "new"], by="shop")
    assert sentences(report, level="fault", model="new", where="shop = c")


def test_of_the_faults_that_gain_little_only_the_furthest_off_is_told():
    random, n = np.random.default_rng(0), 6000
    store = np.arange(n) % 6
    mean = np.array([1, 1, 1, 1000, 1000, 1000])[store] * random.uniform(1, 2, n)
    pred = mean * np.array([1.3, 2, 0.7, 1, 1, 1])[store]
    df = pl.DataFrame({"y": random.gamma(20, mean / 20), "p": pred, "store": store})
    report = df.metrics.report("y", "p", by="store")
    assert len(report.tables["diagnosis"].filter(kind="bias")) > 1
    assert "where store = 1 " in only_fault(report)


@pytest.mark.parametrize(("factor", "is_told"), [(1.4, False), (3, True)])
def test_a_rival_that_loses_a_slice_is_told_only_if_it_is_routed(factor, is_told):
    df = with_larger_errors(AMOUNTS, SHOP == "a", factor, ["old"])
    report = df.metrics.report("y", ["old", "new"], by="shop")
    assert len(report.tables["diagnosis"].filter(model="old", kind="beaten"))
    assert bool(sentences(report, model="old", kind="beaten")) == is_told


@pytest.mark.parametrize("column", ["old", "y"])
def test_one_wild_prediction_is_a_fault_and_one_wild_truth_is_not(column):
    df = AMOUNTS.with_columns(AMOUNTS[column].clone().scatter(7, 9_999_999))
    report = df.metrics.report("y", ["old", "new"], ci=None)
    wild = report.tables["findings"].filter(kind="data", level="fault")
    assert wild["model"].to_list() == (["old"] if column == "old" else [])
    largest = (df["y"] - df["old"]).abs().max()
    assert all(f"its max_error is {largest:,.0f}" in sentence for sentence in wild["sentence"])


def test_quantiles_that_cross_are_a_note_on_their_model():
    df = AMOUNTS.with_columns(low=NEW - 1.645, high=NEW + 1.645)
    df = df.with_columns(crossed=df["high"].clone().scatter(7, 0))
    models = {name: fm.interval("low", name, 0.9) for name in ("high", "crossed")}
    with pytest.warns(fm.MetricsWarning, match="quantiles cross"):
        found = df.metrics.report("y", models, ci=None).tables["findings"].filter(kind="data")
    assert found.select("level", "model").rows() == [("note", "crossed")]
