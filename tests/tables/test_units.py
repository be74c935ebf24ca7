"""The average over units: its counts, weights and intervals. The common tests have its values."""

import math
import pickle

import numpy as np
import polars as pl
import pytest

import frame_metrics as fm
from tests.support.agreement import assert_columns
from tests.support.hosts import HOSTS, call

SHOPS = pl.DataFrame({"shop": [*"aaabcc"], "y": [1, 1, 1, 2, 0, 0], "p": [2, 2, 2, 8, 1, 1]})


def test_units_count_alike_unless_they_are_weighed():
    assert SHOPS.metrics.mae("y", "p", per="shop") == pytest.approx(8 / 3)
    by_size = pickle.loads(pickle.dumps(fm.per("shop", weight=pl.lit(1))))
    assert SHOPS.metrics.mae("y", "p", per=by_size) == pytest.approx(11 / 6)


@pytest.mark.parametrize("host", HOSTS)
def test_units_are_counted_for_each_metric_only_in_long_shape(host):
    wide = call(host, SHOPS, "evaluate", "y", "p", ["mae", "wape"], per="shop")
    assert wide.columns == ["n", "n_missing", "n_units", "n_unscored", "mae", "wape"]
    assert_columns(wide, n=[6], n_units=[2], n_unscored=[1], mae=[8 / 3], wape=[2])
    long = call(host, SHOPS, "evaluate", "y", "p", ["mae", "wape"], per="shop", long=True)
    assert_columns(long, n_units=[3, 2], n_unscored=[0, 1], value=[8 / 3, 2])


@pytest.mark.parametrize("host", HOSTS)
def test_a_key_may_name_both_the_groups_and_the_units(host):
    found = call(host, SHOPS, "mae", "y", "p", by="shop", per="shop", total=True)
    assert_columns(found, n_units=[1, 1, 1, 3], mae=[1, 6, 1, 8 / 3])


def test_a_unit_is_scored_apart_in_each_window():
    frame = SHOPS.with_columns(t=pl.Series([0, 0, 3, 1, 3, 3]))
    found = frame.metrics.mae("y", "p", by=fm.window("t", "1i", "2i"), per="shop")
    assert_columns(found, n_units=[2, 1, 2, 2], mae=[3.5, 6, 1, 1])


def test_each_series_finds_its_history_under_any_grouping():
    train = pl.DataFrame({"id": [*"aaabbb"], "t": [1, 2, 3] * 2, "y": [0, 1, 4, 0, 10, 20]})
    frame = pl.DataFrame({"id": [*"aabb"], "t": [4, 5] * 2, "y": 0, "p": [2, 4, 5, 30], "m": "x"})
    shared = {"order_by": "t", "train": train, "per": "id", "model": "m", "total": True}
    found = frame.metrics.mase("y", "p", by=fm.window("t", "1i"), **shared)
    assert_columns(found, mase=[(1 + 0.5) / 2, (2 + 3) / 2, (1.5 + 1.75) / 2])


def test_an_error_about_the_training_frame_names_it():
    with pytest.raises(fm.MetricsError, match='in train=, there is no column "shop"'):
        SHOPS.metrics.mase("y", "p", order_by="p", per="shop", train=SHOPS.drop("shop"))


@pytest.mark.parametrize(
    ("shared", "message"),
    [
        ({"per": []}, "matches no column"),
        ({"per": fm.per("shop", weight=pl.col("y") - 1)}, "negative weight"),
        ({"per": fm.per("shop", weight="shop")}, "needs numbers"),
        ({"per": "y", "ci": fm.Bootstrap(cluster=pl.int_range(6))}, "differs within one"),
    ],
)
def test_refusals(shared, message):
    with pytest.raises(fm.MetricsError, match=message):
        SHOPS.metrics.mae("y", "p", **shared)


def units(count, samples=1):
    """Errors that are alike within a unit. Its greatest is exponential, with a mean of 1."""
    random = np.random.default_rng(0)
    sizes = random.integers(1, 9, count * samples)
    unit = np.repeat(np.arange(len(sizes)), sizes)
    greatest = random.exponential(size=len(sizes))
    share = np.where(np.diff(unit, prepend=-1), 1, random.random(len(unit)))
    return pl.DataFrame(
        {"sample": unit // count, "unit": unit, "y": 0, "p": greatest[unit] * share}
    )


@pytest.mark.parametrize(
    "ci", [0.9, fm.Bootstrap(cluster="sample"), fm.Bootstrap(order_by="sample")]
)
def test_the_interval_is_that_of_the_mean_of_the_units_scores(ci):
    frame = units(3, 40)
    scores = frame.group_by("sample", "unit").agg(pl.max("p") + 5, y=5).sort("unit")
    expected = scores.metrics.mae("y", "p", ci=ci).row(0)[-3:]
    found = frame.metrics.max_error("y", "p", per="unit", ci=ci).row(0)[-3:]
    assert found == pytest.approx(expected)


@pytest.mark.simulation
@pytest.mark.parametrize("count", [30, 200])
@pytest.mark.parametrize(("average", "truth"), [("mean", 1), ("median", math.log(2))])
def test_intervals_over_units_keep_their_level(count, average, truth):
    per = fm.per("unit", average=average)
    found = units(count, 600).metrics.max_error("y", "p", by="sample", per=per, ci=0.95)
    covered = (found["max_error_low"] <= truth) & (truth <= found["max_error_high"])
    assert 0.925 <= covered.mean() <= 0.99
