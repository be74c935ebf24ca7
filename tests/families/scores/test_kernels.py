"""The kernels on inputs large and odd enough to reach every branch, against NumPy and polars."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn.metrics import average_precision_score, roc_auc_score

from frame_metrics._engines.factorize import factorize
from frame_metrics._kernels.codes import bin_codes
from frame_metrics._kernels.sorting import sort_runs
from tests.support.hosts import call, forced_kernels

ROWS = 60_000
SCORES = {
    "uniform": lambda rng: rng.random(ROWS),
    "both signs": lambda rng: rng.normal(size=ROWS),
    "hundreds of orders of magnitude": lambda rng: np.exp(rng.normal(0, 100, ROWS)),
    "the whole range": lambda rng: rng.choice([-1.7e308, -5e-324, 5e-324, 1.7e308], ROWS),
    "five values": lambda rng: rng.integers(0, 5, ROWS).astype(float),
    "signed zeros": lambda rng: rng.normal(0, 0.1, ROWS).round(1),
    "infinities": lambda rng: rng.choice([-np.inf, 1, 1, np.inf], ROWS) * rng.random(ROWS),
    "a large offset": lambda rng: 1e9 + rng.random(ROWS) * 1e-4,
    "constant": lambda rng: np.ones(ROWS),
    "sorted": lambda rng: np.arange(ROWS, dtype=float),
}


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


@pytest.mark.parametrize(
    "edges",
    [
        [],
        [0.5],
        np.linspace(0, 1, 101),
        np.logspace(-300, 300, 999),
        [-np.inf, -1e308, 1e308, np.inf],
    ],
    ids=["none", "one", "even", "crowded", "extreme"],
)
def test_bins_equal_a_binary_search(scores, edges):
    edges = np.array(edges, float)
    values = np.concatenate([scores, edges, np.nextafter(edges, -np.inf)])
    with forced_kernels():
        codes = bin_codes(values, edges)
    np.testing.assert_array_equal(codes, np.searchsorted(edges, values, side="right"))


@pytest.mark.parametrize(
    "key",
    [
        pl.col("i"),
        pl.col("i") * 1_000_003 - 7,
        pl.col("i") / 8 - 1,
        pl.format("k{}", "i"),
        pl.format("a key too long for a view {}", "i"),
        pl.format("{}", pl.lit("x").repeat_by(pl.col("i") % 20).list.join("")),
        pl.format("k{}", "i").cast(pl.Categorical),
        pl.col("i").cast(pl.Datetime("ms")),
    ],
    ids=["narrow", "wide", "float", "short", "long", "any length", "categorical", "datetime"],
)
@pytest.mark.parametrize("gaps", [False, True])
def test_codes_follow_the_sorted_values(key, gaps):
    numbers = pl.DataFrame({"i": np.random.default_rng(0).integers(0, 40_000, 2 * ROWS)})
    values = numbers.select(pl.when(pl.col("i") % 50 >= gaps).then(key)).to_series()[7:]
    with forced_kernels():
        codes, uniques = factorize(values)
    distinct = set(values.to_list())
    assert uniques.to_list() == sorted(distinct - {None}) + [None] * (None in distinct)
    assert uniques.gather(codes).to_list() == values.to_list()
