"""Resamples in lanes equal rows written out, in batches of any size."""

from unittest.mock import patch

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats

import frame_metrics as fm
from frame_metrics._analysis.intervals import resampler
from frame_metrics._engines.resampled.draws import Draws
from tests.support.hosts import call
from tests.support.resampling import CALLS, predictions

FRAME = predictions()
QUICK = fm.Bootstrap(resamples=60)
each_call = pytest.mark.parametrize(("truth", "pred", "metric"), CALLS.values(), ids=CALLS)


class WritingOut(resampler.ResampledEngine):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.has_written_rows = True


@each_call
@pytest.mark.parametrize(("weight", "cluster"), [(None, None), ("w", "day")])
def test_lanes_equal_repeated_rows(truth, pred, metric, weight, cluster):
    ci = fm.Bootstrap(resamples=60, cluster=cluster)
    options = {"by": "g", "total": True, "weight": weight, "ci": ci}
    with patch.object(resampler, "ResampledEngine", WritingOut):
        expected = FRAME.metrics.evaluate(truth, pred, metric, **options)
    for kernels in ("always", "never"):
        with (
            fm.config(kernels=kernels),
            patch("frame_metrics._engines.resampled.kernels.BLOCK_DRAWS", 500),
        ):
            assert_frame_equal(FRAME.metrics.evaluate(truth, pred, metric, **options), expected)
    assert (expected["score_low"] < expected["score_high"]).to_list() == [True] * 3


def test_many_classes_of_which_resamples_miss_some():
    random = np.random.default_rng(0)
    truth = random.integers(0, 150, 400)
    df = pl.DataFrame({"y": truth, "p": np.where(random.random(400) < 0.6, truth, truth[::-1] + 9)})
    metrics = ["accuracy", "balanced_accuracy", "mcc", "kappa", fm.metric("f1", average="macro")]
    with patch.object(resampler, "ResampledEngine", WritingOut):
        expected = df.metrics.evaluate("y", "p", metrics, ci=QUICK)
    assert_frame_equal(df.metrics.evaluate("y", "p", metrics, ci=QUICK), expected)
    assert expected["accuracy_low"].item() < expected["accuracy_high"].item()


@pytest.mark.parametrize("host", ["polars", "kernels"])
def test_batches_and_neighbours_change_nothing(host):
    args = "evaluate", "label", "s", ["roc_auc", "ece", "brier"]
    alone = pl.concat(call(host, FRAME.filter(g=g), *args, by="g", ci=QUICK) for g in "ab")
    assert_frame_equal(call(host, FRAME, *args, by="g", ci=QUICK), alone)
    with patch.multiple(resampler, MOST_SCORES=1, MOST_CELLS=70, MOST_REPEATED_ROWS=1000):
        assert_frame_equal(call(host, FRAME, *args, by="g", ci=QUICK), alone)


def test_draws_are_poisson_and_independent():
    draws = Draws(1000, 0, 2000)
    times = draws.times(draws.offsets, range(1000))
    shares = np.bincount(times.ravel())[:5] / times.size
    assert shares == pytest.approx(stats.poisson(1).pmf(range(5)), abs=2e-3)
    assert times.sum(axis=1).var() == pytest.approx(2000, rel=0.15)
