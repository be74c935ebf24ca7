"""The kernels that sort and rank, on large and odd scores, against NumPy and scikit-learn."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn.metrics import average_precision_score, roc_auc_score

import frame_metrics as fm
from frame_metrics._families.scores.kernels.sorting import sort_runs
from tests.support.hosts import call
from tests.support.odd_scores import ROWS, SCORES


@pytest.fixture(params=SCORES)
def scores(request):
    return SCORES[request.param](np.random.default_rng(0))


def test_runs_are_sorted_with_their_weights(scores):
    scores, ends = scores + 0.0, np.array([0, 0, 1, 3, 30, 100, 5_000, ROWS])
    values, origins = scores.copy(), np.arange(ROWS, dtype=float)
    sort_runs(values, origins, ends)
    order = np.lexsort((scores, np.repeat(np.arange(len(ends) - 1), np.diff(ends))))
    np.testing.assert_array_equal(values, scores[order])
    np.testing.assert_array_equal(origins, order)


@pytest.mark.parametrize("weight", [None, "w"])
def test_a_giant_group_among_tiny_ones_is_ranked_exactly(scores, weight):
    rng = np.random.default_rng(1)
    giant = rng.random(ROWS) < 0.9
    df = pl.DataFrame(
        {
            "g": np.where(giant, 0, rng.integers(1, 300, ROWS)),
            "t": rng.random(ROWS) < 0.2,
            "s": np.where(rng.random(ROWS) < 0.01, np.nan, scores),
            "w": rng.integers(0, 4, ROWS) / 4,
        }
    )
    metrics = ["roc_auc", "average_precision", "ks", "median_ae"]
    for method, arguments in {"evaluate": metrics, "threshold_table": None}.items():
        compiled, plain = (
            call(host, df, method, "t", "s", arguments, by="g", weight=weight)
            for host in ("kernels", "polars")
        )
        assert_frame_equal(compiled, plain, rel_tol=1e-9, abs_tol=1e-13)

    kept = df.filter(g=0).drop_nans()
    found = call("kernels", kept, "evaluate", "t", "s", metrics[:2], weight=weight)
    given = kept["t"], (kept["s"] + 0.0).rank("dense")
    for metric, reference in zip(metrics, (roc_auc_score, average_precision_score), strict=False):
        expected = reference(*given, sample_weight=weight and kept[weight])
        assert found[metric].item() == pytest.approx(expected, rel=1e-9)


def test_scores_that_differ_only_in_their_last_bits_are_ranked_without_kernels():
    """Beside two extremes, these have no room in the integer by which rows are first sorted."""
    rng = np.random.default_rng(0)
    steps = rng.integers(0, 300, 5_000)
    scores = np.append(0.5 + steps * 2.0**-53, [-1e300, 1e300])
    truth = np.append(rng.random(5_000) < steps / 300, [True, False])
    with fm.config(kernels="never"):
        found = pl.DataFrame({"t": truth, "s": scores}).metrics.roc_auc("t", "s")
    assert found == pytest.approx(roc_auc_score(truth, scores), rel=1e-12)
