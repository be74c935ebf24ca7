"""Intervals of very many windows, groups or resamples are found in little memory, or refused."""

from datetime import date, timedelta
from unittest.mock import patch

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import frame_metrics as fm
from frame_metrics._analysis.intervals import resampler, widest_gap
from frame_metrics._evaluation import regrouped
from tests.support.hosts import call

HOSTS = ("polars", "lazy")
MONTHS = fm.window("day", "5d", "30d")
DRAWS = r"draws of a row, above the limit of .*fm.config\(max_draws="


def log(rows, days):
    rng = np.random.default_rng(0)
    frame = pl.DataFrame(
        {
            "day": [date(2025, 1, 1) + timedelta(day) for day in range(days)] * (rows // days),
            "shop": rng.integers(0, 2, rows),
            "y": rng.normal(size=rows),
            **{name: rng.random(rows) for name in "pqw"},
        }
    )
    return frame.with_columns(late=pl.col("y") + pl.col("p") > 1)


# One shop closes for longer than a window.
ROWS = log(1200, 120).filter((pl.col("shop") == 0) | ~pl.col("day").dt.month().is_in([2, 3]))


def as_if_large():
    return patch.object(regrouped, "MOST_WRITTEN_ROWS", 1)


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize(
    "args",
    [
        ("evaluate", "y", "p", ["r2", "median_ae"]),
        ("evaluate", "late", "p", ["roc_auc", "brier"]),
        ("compare", "late", ["p", "q"], ["roc_auc", "brier"]),
    ],
)
def test_a_few_windows_at_a_time_change_nothing(host, args):
    options = {"by": ["shop", MONTHS], "ci": 0.95}
    expected = call(host, ROWS, *args, **options)
    with as_if_large():
        assert_frame_equal(call(host, ROWS, *args, **options), expected)


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("weight", [None, "w"])
@pytest.mark.parametrize(
    "args", [("evaluate", "y", "p", "me"), ("compare", "y", ["p", "q"], "mae")]
)
def test_sums_that_are_resampled_by_steps_give_the_same_intervals_but_for_chance(
    host, weight, args
):
    options = {"by": [MONTHS, "shop"], "weight": weight, "ci": fm.Bootstrap(0.8, 2000)}
    ends = pl.selectors.ends_with("low", "high")
    expected = call(host, ROWS, *args, **options).select(ends).to_numpy()
    with as_if_large(), patch.object(resampler, "MOST_SCORES", 7 * 2000):
        found = call(host, ROWS, *args, **options).select(ends).to_numpy()
    assert np.array_equal(np.isnan(found), np.isnan(expected))
    assert 0 < np.nanmax(np.abs(found - expected) / np.diff(expected)) < 0.1


def test_an_interval_by_steps_does_not_depend_on_the_other_metrics():
    with as_if_large():
        alone = ROWS.metrics.mae("y", "p", by=MONTHS, ci=0.95)
        together = ROWS.metrics.evaluate("y", "p", ["mae", "r2"], by=MONTHS, ci=0.95)
    assert_frame_equal(together.select(alone.columns), alone)


def test_a_rolling_year_of_a_mean_is_answered_and_one_of_ranks_is_refused():
    metrics, years = log(219_000, 1095).metrics, fm.window("day", "1d", "365d")
    found = metrics.mae("y", "p", by=years, ci=fm.Bootstrap(resamples=100))
    assert (found["mae_low"] < found["mae_high"]).sum() == found.height
    with pytest.raises(fm.MetricsError, match=DRAWS):
        metrics.r2("y", "p", by=years, ci=fm.Bootstrap())
    with fm.config(max_cells=10**7), pytest.raises(fm.MetricsError, match="shorter windows"):
        metrics.roc_auc("late", "p", by=years, ci=0.95)


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize(
    "args",
    [("mae", "y", "p"), ("compare", "y", ["p", "q"], "mae"), ("disparity", "y", "p", "shop", "me")],
)
def test_a_billion_resamples_are_refused(host, args):
    with pytest.raises(fm.MetricsError, match=DRAWS):
        call(host, ROWS, *args, ci=fm.Bootstrap(resamples=10**9))


def test_many_groups_times_many_resamples_are_refused():
    by_tens, ci = pl.int_range(pl.len()) // 10, fm.Bootstrap(resamples=100_000)
    with pytest.raises(fm.MetricsError, match=f"in 10,000 groups.*{DRAWS}"):
        log(100_000, 10).metrics.mae("y", "p", by=by_tens, ci=ci)


@pytest.mark.parametrize(
    "args", [("mae", "y", "p"), ("roc_auc", "late", "p"), ("compare", "late", ["p", "q"], "gini")]
)
def test_the_limit_can_be_set(args):
    with fm.config(max_draws=10**6), pytest.raises(fm.MetricsError, match=DRAWS):
        call("polars", ROWS, *args, by=MONTHS, ci=0.95)


@pytest.mark.filterwarnings("ignore::frame_metrics.MetricsWarning")
@pytest.mark.parametrize("ci", [0.5, fm.Bootstrap(0.5, 100, cluster="day")], ids=["rows", "days"])
@pytest.mark.parametrize("metric", ["me", fm.metric("selection_rate", threshold=0.5)])
def test_the_pairs_that_a_disparity_skips_hold_neither_end(ci, metric):
    frame = log(6000, 30).with_columns(id=(150 * pl.col("w") ** 2).cast(int))
    frame = frame.with_columns(pl.col("p") + (pl.col("id") % 5 - 2) / 4)
    found = frame.metrics.disparity("late", "p", "id", metric, by="shop", ci=ci)
    with patch.object(widest_gap, "FEW_GROUPS", 1000):
        expected = frame.metrics.disparity("late", "p", "id", metric, by="shop", ci=ci)
    assert expected["difference_low"].min() > 0
    assert_frame_equal(found, expected)
