"""Differences as shares of the baseline."""

import numpy as np
import polars as pl
import pytest

import frame_metrics as fm
from tests.support.agreement import assert_columns
from tests.support.resampling import predictions


def errors(factor, samples, rows=100):
    """The model's errors are so many times the baseline's, and independent of them."""
    base, model = np.random.default_rng(7).normal(size=(2, samples * rows))
    sample = np.arange(samples * rows) // rows
    return pl.DataFrame({"sample": sample, "y": model / 9, "base": base, "model": factor * model})


def test_a_share_keeps_its_sign_and_its_p_value_where_the_baseline_is_negative():
    call = errors(1.1, 12).metrics.compare
    arguments = "y", ["base", "model"], ["mae", "r2"], None, fm.Bootstrap(0.5, 200)
    plain, found = call(*arguments, by="sample"), call(*arguments, by="sample", relative=True)
    assert plain["baseline_value"][1] < 0
    shares = plain["difference"] / plain["baseline_value"].abs()
    assert_columns(found, difference=shares, p_value=plain["p_value"])
    for end in ("low", "high"):
        assert_columns(found.select(pl.col(end).sign()), **{end: plain[end].sign()})


def test_the_interval_is_that_of_a_ratio_of_means():
    frame = errors(3, 1, 5000).with_columns(y=0)
    base, model = (frame[name].abs().to_numpy() for name in ("base", "model"))
    ratio = model.mean() / base.mean()
    reach = 1.96 * np.std(model - ratio * base) / base.mean() / np.sqrt(5000)
    found = frame.metrics.compare("y", ["base", "model"], "mae", relative=True)
    expected = ratio - 1 - reach, ratio - 1 + reach
    assert found.select("low", "high").row(0) == pytest.approx(expected, abs=0.12 * reach)


@pytest.mark.parametrize(
    "metric", ["roc_auc", "brier", *(fm.metric(name, threshold=0.5) for name in ("fpr", "tp"))]
)
def test_the_interval_holds_the_share_by_every_method(metric):
    found = predictions().metrics.compare("label", ["s", "r"], metric, relative=True)
    assert found["low"].item() < found["difference"].item() < found["high"].item()


@pytest.mark.simulation
@pytest.mark.parametrize("factor", [0.4, 1.6])
def test_intervals_keep_their_level(factor):
    frame = errors(factor, 600).with_columns(y=0)
    found = frame.metrics.compare("y", ["base", "model"], "mse", by="sample", relative=True)
    covered = (found["low"] <= factor**2 - 1) & (factor**2 - 1 <= found["high"])
    assert 0.925 <= covered.mean() <= 0.98
