"""The kernels that number bins and keys, against NumPy and polars."""

import numpy as np
import polars as pl
import pytest

import frame_metrics as fm
from frame_metrics._engines.factorize import factorize
from frame_metrics._kernels.codes import bin_codes
from tests.support.hosts import forced_kernels
from tests.support.odd_scores import ROWS, SCORES


@pytest.fixture(params=SCORES)
def scores(request):
    return SCORES[request.param](np.random.default_rng(0))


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
@pytest.mark.parametrize("kernels", ["always", "never"])
def test_bins_equal_a_binary_search(scores, edges, kernels):
    edges = np.array(edges, float)
    values = np.concatenate([scores, edges, np.nextafter(edges, -np.inf)])
    with fm.config(kernels=kernels):
        codes = bin_codes(values, tuple(edges))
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
