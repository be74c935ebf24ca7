"""The numbers of bins and keys, against NumPy and polars."""

from unittest.mock import patch

import numpy as np
import polars as pl
import pytest

from frame_metrics._engines.binning import bin_codes
from frame_metrics._engines.factorize import factorize
from frame_metrics._kernels import threads
from tests.support.odd_scores import SCORES

SPREADS = {
    "short": lambda rng: rng.integers(0, 300, 500),
    "few": lambda rng: rng.integers(0, 30, 20_000),
    "chunks": lambda rng: rng.integers(0, 30, 20_000),
    # A sample misses the rare values, which sort among the common ones.
    "long tail": lambda rng: 1_000 - rng.zipf(2.0, 20_000).clip(max=1_000),
    # Some share a slot of the table.
    "thousands": lambda rng: rng.integers(0, 2_000, 30_000),
    "all different": lambda rng: rng.permutation(10_000),
}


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
def test_bins_equal_a_binary_search(scores, edges):
    edges = np.array(edges, float)
    values = np.concatenate([scores, edges, np.nextafter(edges, -np.inf)])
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
@pytest.mark.parametrize("spread", SPREADS)
def test_codes_follow_the_sorted_values(key, gaps, spread):
    numbers = pl.DataFrame({"i": SPREADS[spread](np.random.default_rng(0))})
    values = numbers.select(pl.when(pl.col("i") % 50 >= gaps).then(key)).to_series()[7:]
    if spread == "chunks":
        values = pl.concat([values[:1_234], values[1_234:]], rechunk=False)
    with patch.object(threads, "BLOCK_ROWS", 3_001):
        codes, uniques = factorize(values)
    distinct = set(values.to_list())
    assert uniques.to_list() == sorted(distinct - {None}) + [None] * (None in distinct)
    assert uniques.gather(codes).to_list() == values.to_list()


def test_categories_that_polars_numbers_from_zero_may_have_gaps():
    dtype = pl.Categorical(pl.Categories.random())
    values = pl.Series(["b", "a", None], dtype=dtype).gather(np.arange(threads.BLOCK_ROWS) % 3)
    codes, uniques = factorize(values)
    assert (codes[:4].tolist(), uniques.to_list()) == ([1, 0, 2, 1], ["a", "b", None])
