"""The bootstrap's intervals keep the rules, and agree with Student's where that applies."""

from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats

import frame_metrics as fm
from tests.support.hosts import HOSTS, call
from tests.support.resampling import predictions

FRAME = predictions()
QUICK = fm.Bootstrap(resamples=60)


@pytest.mark.parametrize("host", HOSTS)
def test_every_host_draws_the_same_resamples(host):
    ci = fm.Bootstrap(resamples=60, cluster=["day", "kind"])
    args, options = ("y", ["p", "q"], ["r2", "median_ae"]), {"by": "g", "long": True, "ci": ci}
    expected = FRAME.metrics.evaluate(*args, **options)
    assert expected.columns[-3:] == ["value", "value_low", "value_high"]
    assert_frame_equal(call(host, FRAME, "evaluate", *args, **options), expected)


def test_rows_without_weight_or_value_are_absent():
    options = {"weight": "w", "ci": QUICK}
    present = FRAME.filter(pl.col("w") > 0).drop_nulls("p")
    expected = present.metrics.mae("y", "p", **options)[:, 2:]
    assert_frame_equal(FRAME.metrics.mae("y", "p", **options)[:, 2:], expected)


def test_the_seed_and_the_level_matter():
    def ends(**options):
        return FRAME.metrics.mae("y", "p", ci=fm.Bootstrap(**options)).row(0)[-2:]

    assert ends() == ends() != ends(seed=1)
    assert ends(level=0.99)[0] < ends()[0] < ends()[1] < ends(level=0.99)[1]


def test_a_plain_level_on_few_rows_is_the_default_bootstrap():
    mae = partial(FRAME.head(60).metrics.mae, "y", "p")
    assert_frame_equal(mae(ci=0.95), mae(ci=fm.Bootstrap()))


def test_a_mean_gets_students_interval():
    errors = np.random.default_rng(0).normal(size=400)
    frame = pl.DataFrame({"y": errors, "p": 0})
    found = frame.metrics.me("y", "p", ci=fm.Bootstrap(resamples=4000)).row(0)[-2:]
    expected = stats.t.interval(0.95, 399, errors.mean(), stats.sem(errors))
    assert found == pytest.approx(expected, abs=0.15 * stats.sem(errors))


def test_copies_within_a_cluster_add_nothing():
    rows = FRAME.drop_nulls("p").with_row_index()
    copied = pl.concat([rows] * 5).metrics.rmse("y", "p", ci=fm.Bootstrap(cluster="index"))
    assert_frame_equal(copied[:, 2:], rows.metrics.rmse("y", "p", ci=0.95)[:, 2:])


def test_pandas_clusters_are_any_key():
    frame = FRAME.to_pandas().assign(at=lambda df: pd.to_datetime(df["day"], unit="D"))
    by_day = frame.metrics.mae("y", "p", ci=fm.Bootstrap(cluster=pd.Grouper(key="at", freq="D")))
    pd.testing.assert_frame_equal(
        by_day, frame.metrics.mae("y", "p", ci=fm.Bootstrap(cluster="day"))
    )


@pytest.mark.parametrize("host", HOSTS)
def test_no_interval_without_enough_to_go_on(host):
    varied = np.arange(30.0)
    groups = {
        "constant": {"y": varied, "p": varied + 0.1, "w": 1.0},
        "enough": {"y": varied[:10], "p": 0.0, "w": 1.0},
        "few": {"y": varied[:9], "p": 0.0, "w": 1.0},
        "infinite": {"y": varied, "p": [np.inf, *varied[:29]], "w": 1.0},
        "one heavy row": {"y": varied, "p": 0.0, "w": [1e3] + [1.0] * 29},
        "void": {"y": varied, "p": np.nan, "w": 1.0},
    }
    frame = pl.concat(pl.DataFrame({"g": name, **columns}) for name, columns in groups.items())
    found = call(host, frame, "mae", "y", "p", by="g", weight="w", ci=0.95)
    assert found.drop_nulls("mae_low")["g"].to_list() == ["enough"]
    assert call(host, frame.clear(), "mae", "y", "p", ci=0.95).row(0) == (0, 0, None, None, None)


@pytest.mark.parametrize(
    ("ask", "reason"),
    [
        (lambda m: m.max_error("y", "p", ci=0.95), "greatest error seen"),
        (lambda m: m.mase("y", "p", order_by="y", ci=0.95), "neighbours in time"),
        (lambda m: m.silhouette(["y"], "kind", ci=0.95), "fitted to these rows"),
        (lambda m: m.compare("y", ["p", "q"], "max_error"), "greatest error seen"),
        (lambda m: m.mae("y", "p", ci=95), "below 1, not 95"),
        (lambda m: m.mae("y", "p", ci=True), "level"),
        (lambda m: m.mae("y", "p", ci=fm.Bootstrap(resamples=0)), "resamples"),
        (lambda m: m.mae("y", "p", ci=fm.Bootstrap(cluster="dya")), 'Did you mean "day"'),
    ],
)
def test_refused_at_the_call(ask, reason):
    with pytest.raises(fm.MetricsError, match=reason):
        ask(FRAME.lazy().metrics)
