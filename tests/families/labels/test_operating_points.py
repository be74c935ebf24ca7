"""Targets in place of thresholds, a threshold for each model, and net benefit."""

import math

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn import metrics as sk

import frame_metrics as fm
from frame_metrics._catalog import DEFINITIONS
from tests.support.datasets import cancer
from tests.support.hosts import call

SMALL = pl.DataFrame(
    {"y": [1, 1, 0, 1, 0, 0, 1, 0, 0, 0], "s": [0.95, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1]}
)
CUTS = {"s": 0.4, "fine": 0.7}


def in_long_form():
    return cancer().with_row_index().unpivot(list(CUTS), index=["index", "y", "g"])


@pytest.mark.parametrize(
    ("at", "counts"),
    [
        ({"fpr": 0.2}, (3, 1, 1, 5)),
        ({"fpr": 0}, (2, 0, 2, 6)),
        ({"selection_rate": 0.3}, (2, 1, 2, 5)),
        ({"selection_rate": 0.05}, (0, 0, 4, 6)),
        ({"precision": 0.7}, (3, 1, 1, 5)),
        ({"specificity": 0.5}, (4, 3, 0, 3)),
        ({"recall": 0.75}, (3, 1, 1, 5)),
        ({"recall": 0}, (0, 0, 4, 6)),
    ],
)
def test_each_target(at, counts):
    names = ["tp", "fp", "fn", "tn"]
    assert SMALL.metrics.evaluate("y", "s", names, at=at).row(0)[2:] == counts
    weighted = SMALL.metrics.evaluate("y", "s", names, at=at, weight=pl.lit(0.1))
    assert weighted.row(0)[2:] == pytest.approx(np.array(counts) / 10)


def test_a_target_that_no_threshold_meets_has_no_answer():
    found = SMALL.metrics.evaluate("y", -pl.col("s"), ["tp", "accuracy"], at={"precision": 0.9})
    assert found.row(0) == (10, 0, None, None)
    assert math.isnan(SMALL.filter(y=1).metrics.recall("y", "s", at={"fpr": 0.5}))


@pytest.mark.parametrize("host", ["polars", "pandas", "lazy"])
def test_each_group_is_at_a_point_of_its_roc_curve(host):
    table = call(host, cancer(), "recall", "y", "s", at={"fpr": 0.2}, by="g", weight="w")
    for group, found in table.select("g", "recall").rows():
        y, s, w = cancer().filter(g=group).select("y", "s", "w")
        fpr, tpr, _ = sk.roc_curve(y, s, sample_weight=w, drop_intermediate=False)
        assert found == pytest.approx(tpr[fpr <= 0.2].max())


def test_the_interval_allows_for_the_choice_of_the_threshold():
    chosen = cancer().metrics.recall("y", "fine", at={"fpr": 0.1}, ci=0.95).row(0, named=True)
    best = cancer().metrics.best_threshold("y", "fine", maximize="recall", at_most={"fpr": 0.1})
    fixed = cancer().metrics.recall("y", "fine", threshold=best["threshold"].item(), ci=0.95)
    assert chosen["recall"] == fixed["recall"].item()
    assert chosen["recall_low"] < fixed["recall_low"].item()
    assert chosen["recall_high"] > fixed["recall_high"].item()


def test_a_metrics_choice_wins_over_that_of_the_call():
    strict = fm.metric("recall", name="strict", at={"fpr": 0})
    found = SMALL.metrics.evaluate("y", "s", [strict, "recall"], threshold=0.4)
    assert found.row(0)[2:] == (0.5, 1)


@pytest.mark.parametrize("at", [0.1, {}, {"f1": 0.5}, {"fpr": 5}, {"fpr": 0.1, "recall": 0.5}])
def test_bad_targets(at):
    with pytest.raises(fm.MetricsError, match="at"):
        SMALL.metrics.recall("y", "s", at=at)


@pytest.mark.parametrize("host", ["polars", "pandas", "lazy"])
def test_a_threshold_for_each_model(host):
    expected = {name: sk.f1_score(cancer()["y"], cancer()[name] >= CUTS[name]) for name in CUTS}
    wide = call(host, cancer(), "f1", "y", list(CUTS), threshold=CUTS)
    long = call(host, in_long_form(), "f1", "y", "value", threshold=CUTS, model="variable")
    for table in (wide, long):
        assert dict(table.select("model", "f1").rows()) == pytest.approx(expected)


@pytest.mark.parametrize("options", [{"threshold": CUTS}, {"at": {"fpr": 0.2}}])
@pytest.mark.parametrize("method", ["compare", "leaderboard"])
def test_models_are_compared_alike_in_both_forms(method, options):
    wide = call("polars", cancer(), method, "y", ["fine", "s"], "recall", **options)
    paired = {"model": "variable", "pair_on": "index"}
    long = call("polars", in_long_form(), method, "y", "value", "recall", **paired, **options)
    assert_frame_equal(long, wide)


def test_every_model_needs_its_threshold():
    with pytest.raises(fm.MetricsError, match='no value for the model "fine"'):
        cancer().metrics.f1("y", list(CUTS), threshold={"s": 0.4})
    with pytest.raises(fm.MetricsError, match='no value for the model "fine"'):
        in_long_form().metrics.f1("y", "value", threshold={"s": 0.4}, model="variable")
    with pytest.raises(fm.MetricsError, match="one prediction"):
        cancer().metrics.f1("y", "s", threshold=CUTS)


def test_net_benefit():
    expected = 4 / 10 - 5 / 10 * 0.2 / 0.8
    assert SMALL.metrics.net_benefit("y", "s", threshold=0.2) == pytest.approx(expected)
    assert SMALL.metrics.net_benefit("y", "s", threshold=pl.lit(0.2)) == pytest.approx(expected)
    curve = SMALL.metrics.threshold_table("y", "s", [0.2, 0.5, 1], metrics=["net_benefit"])
    assert curve["net_benefit"].to_list() == pytest.approx([0, 3 / 10 - 3 / 10, expected])


@pytest.mark.parametrize("threshold", [None, 1, -0.1, pl.lit(2)])
def test_net_benefit_needs_a_probability_as_its_threshold(threshold):
    with pytest.raises(fm.MetricsError, match="threshold"):
        SMALL.metrics.net_benefit("y", "s", threshold=threshold)


@pytest.mark.parametrize("rate", ["precision", "specificity", "recall"])
def test_a_rate_goes_by_all_its_names(rate):
    df = pl.DataFrame({"y": [0, 1, 0, 1, 1, 0], "s": [0.1, 0.2, 0.4, 0.6, 0.8, 0.9]})
    aliases = DEFINITIONS[rate].aliases
    found = {df.metrics.f1("y", "s", at={alias: 0.6}) for alias in aliases}
    assert found == {df.metrics.f1("y", "s", at={rate: 0.6})}
