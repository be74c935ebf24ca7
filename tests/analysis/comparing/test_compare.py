"""Paired comparisons."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats

import frame_metrics as fm
from tests.support.hosts import HOSTS, call
from tests.support.resampling import CALLS, predictions

FRAME = predictions()
MODELS = {"old": "p", "new": "q", "flat": pl.lit(3.0)}


@pytest.mark.parametrize("host", HOSTS)
def test_every_model_is_held_against_the_baseline_on_the_rows_of_those_two(host):
    found = call(host, FRAME, "compare", "y", MODELS, metric="mae", baseline="new", by="g")
    assert found.columns == [
        *("g", "model", "baseline", "n", "value", "baseline_value"),
        *("difference", "low", "high", "p_value"),
    ]
    assert found[:, :3].rows() == [(g, model, "new") for g in "ab" for model in ("old", "flat")]
    for row in found.to_dicts():
        rows = FRAME.filter(g=row["g"]).drop_nulls(["p", "q"] if row["model"] == "old" else "q")
        mae = (rows["y"] - (rows["p"] if row["model"] == "old" else 3)).abs().mean()
        base = (rows["y"] - rows["q"]).abs().mean()
        assert list(row.values())[3:7] == pytest.approx([rows.height, mae, base, mae - base])
    assert_frame_equal(found, FRAME.metrics.compare("y", MODELS, "mae", "new", by="g"))


def test_a_mean_loss_gets_the_paired_t_test():
    rng = np.random.default_rng(3)
    shared = rng.normal(0, 10, 500)
    a, b = shared + rng.normal(size=(2, 500))
    frame = pl.DataFrame({"y": 0, "a": -a, "b": -b - 0.1})
    found = frame.metrics.compare("y", ["a", "b"], "me", ci=fm.Bootstrap(resamples=3000))
    test = stats.ttest_rel(b + 0.1, a)
    error = stats.sem(b - a)
    assert found.row(0)[-3:-1] == pytest.approx(test.confidence_interval(), abs=0.15 * error)
    assert stats.norm.isf(found["p_value"].item() / 2) == pytest.approx(
        abs(test.statistic), abs=0.15
    )


def test_the_p_value_agrees_with_the_interval():
    frame = predictions(3000).with_columns(g=pl.int_range(3000) // 50)
    found = frame.metrics.compare("y", ["p", "q"], "rmse", by="g", ci=0.8)
    clear = found.filter((pl.col("p_value") - 0.2).abs() > 0.005)
    excludes_zero = (clear["low"] > 0) | (clear["high"] < 0)
    assert excludes_zero.to_list() == (clear["p_value"] < 0.2).to_list()
    assert set(excludes_zero) == {True, False}


@pytest.mark.parametrize(("truth", "pred", "metric"), CALLS.values(), ids=CALLS)
def test_a_model_does_not_differ_from_itself(truth, pred, metric):
    ci = 0.95 if metric._definition.name == "roc_auc" else fm.Bootstrap(resamples=20)
    twins = {"a": pred, "b": pred}
    if metric._definition.family.name == "labels" or metric._definition.name == "top_k_accuracy":
        # Two models may yet differ on a row that was not seen.
        found = FRAME.metrics.compare(truth, twins, metric, ci=ci)
        assert found["low"].item() < 0 < found["high"].item()
    else:
        with pytest.warns(fm.MetricsWarning, match="gets no interval: it would be the same"):
            found = FRAME.metrics.compare(truth, twins, metric, ci=ci)
        assert found.select("low", "high").row(0) == (None, None)
    assert found.select("difference", "p_value").row(0) == (0, 1)


def test_two_lucky_rows_are_no_evidence():
    frame = pl.DataFrame({"y": [1] * 40, "a": [0] * 10 + [1] * 30, "b": [0] * 8 + [1] * 32})
    assert frame.metrics.compare("y", ["a", "b"], "recall")["p_value"].item() > 0.2


@pytest.mark.parametrize(
    ("pred", "options", "reason"),
    [
        ("p", {}, "two or more"),
        (["p"], {}, "two or more"),
        (MODELS, {"baseline": "olde"}, 'Did you mean "old"'),
        (["p", "q"], {"ci": None}, "level"),
        (["p", "q"], {"missing": "raise"}, "missing values"),
    ],
)
def test_refusals(pred, options, reason):
    with pytest.raises(fm.MetricsError, match=reason):
        FRAME.metrics.compare("y", pred, "mae", **options)
