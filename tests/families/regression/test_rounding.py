"""A truth that varies by rounding alone is constant, and real variation of any size is not."""

import duckdb
import numpy as np
import polars as pl
import pytest

import frame_metrics as fm
from tests.catalog.cases import Case
from tests.support.agreement import assert_columns
from tests.support.hosts import HOSTS, call

NAMES = ["r2", "explained_variance", "d2_absolute_error", "d2_pinball", "d2_tweedie"]
each_host = pytest.mark.parametrize("host", [*HOSTS, "expression", "duckdb"])
each_float = pytest.mark.parametrize("floats", [np.float64, np.float32])


def scores(host, frame, names):
    if host == "expression":
        return frame.group_by("g").agg(getattr(fm, name)("y", "p") for name in names).sort("g")
    if host == "duckdb":
        return fm.on(duckdb.from_arrow(frame.to_arrow())).evaluate("y", "p", names, by="g")
    return call(host, frame, "evaluate", "y", "p", names, by="g")


def neighbours(value, floats):
    return np.array([value, np.nextafter(floats(value), floats(np.inf))] * 2, floats)


@each_host
@each_float
def test_a_truth_that_is_constant_but_for_rounding(host, floats):
    flat = pl.DataFrame({"g": 0, "y": neighbours(0.3, floats), "p": 0.31})
    real = flat.with_columns(g=1, y=pl.Series(np.array([0.3, 0.3, 0.3, 0.301], floats)))
    table = scores(host, pl.concat([flat, real]), NAMES)
    assert_columns(table, **{name: [None, Case(name, "y", "p").expected(real)] for name in NAMES})


@each_host
@each_float
def test_the_concordance_of_constants(host, floats):
    y = neighbours(-0.3, floats)
    same = pl.DataFrame({"g": 0, "y": y, "p": np.sort(y)[[0, 3, 3, 3]]})
    frame = pl.concat([same, same.with_columns(g=1, p=pl.col("p") * 2)])
    assert_columns(scores(host, frame, ["ccc"]), ccc=[None, 0])


@each_host
@pytest.mark.parametrize("y", [1e9 + np.arange(4) / 1e4, np.arange(4) / 1e9, 10**15 + np.arange(4)])
def test_small_real_variation_still_scores(host, y):
    frame = pl.DataFrame({"g": 0, "y": y, "p": y[[0, 1, 3, 2]]})
    table = scores(host, frame, NAMES)
    assert_columns(table, **{name: [Case(name, "y", "p").expected(frame)] for name in NAMES})
