"""Resamples in kernels equal rows written out, in batches of any size."""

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


@each_call
@pytest.mark.parametrize(("weight", "cluster"), [(None, None), ("w", "day")])
def test_kernels_equal_repeated_rows(truth, pred, metric, weight, cluster):
    ci = fm.Bootstrap(resamples=60, cluster=cluster)
    options = {"by": "g", "total": True, "weight": weight, "ci": ci}
    expected = FRAME.metrics.evaluate(truth, pred, metric, **options)
    assert_frame_equal(call("kernels", FRAME, "evaluate", truth, pred, metric, **options), expected)
    assert (expected["score_low"] < expected["score_high"]).to_list() == [True] * 3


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
