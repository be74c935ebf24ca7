"""Marks need no truth, and those of 0 and 1 get the intervals of a share."""

import duckdb
import numpy as np
import polars as pl
import pytest
from scipy import stats

import frame_metrics as fm
from tests.support import hosts
from tests.support.agreement import assert_columns

pytestmark = pytest.mark.metrics("mean_score", "mean_pred")
each_host = pytest.mark.parametrize("host", [*hosts.HOSTS, "duckdb"])
each_mean = pytest.mark.parametrize("name", ["mean_score", "mean_pred"])


def call(host, frame, method, *args, **kwargs):
    if host != "duckdb":
        return hosts.call(host, frame, method, *args, **kwargs)
    return getattr(fm.on(duckdb.from_arrow(frame.to_arrow())), method)(*args, **kwargs)


def exact(hits, trials):
    return stats.binomtest(hits, trials).proportion_ci()


@each_host
def test_the_calls_that_take_no_truth(host):
    row = np.arange(1200)
    frame = pl.DataFrame({"day": row // 60, "a": row % 2 == 0, "b": (row % 5 > 0) & (row < 900)})
    board = call(host, frame, "leaderboard", None, ["a", "b"], "mean_score")
    assert_columns(board, model=["b", "a"], value=[0.6, 0.5])
    found = call(host, frame, "compare", None, ["a", "b"], "mean_score")
    expected = stats.ttest_rel(*frame.select("b", "a").cast(pl.Int8)).confidence_interval()
    assert found.select("low", "high").row(0) == pytest.approx(expected, abs=0.003)
    found = call(host, frame, "changes", None, "b", "mean_score", "day")
    assert_columns(found, start=[15], value=[0], rest=[0.8])


@each_mean
@pytest.mark.parametrize("dtype", [pl.Boolean, pl.Int8, pl.Float64])
@pytest.mark.parametrize(("hits", "trials"), [(50, 50), (0, 50), (500, 500), (498, 500), (1, 500)])
def test_marks_that_hardly_vary_get_nearly_the_exact_far_end(name, dtype, hits, trials):
    frame = pl.DataFrame({"ok": np.arange(trials) < hits}).cast(dtype)
    low, high = frame.metrics.evaluate(None, "ok", name, ci=0.95).row(0)[-2:]
    expected = exact(hits, trials)
    assert 0 <= low <= hits / trials <= high <= 1
    found, far = (1 - low, 1 - expected.low) if 2 * hits > trials else (high, expected.high)
    assert found == pytest.approx(far, rel=0.1)


@each_host
@pytest.mark.parametrize("mark", [True, False])
@pytest.mark.parametrize(
    ("shared", "trials"),
    [
        ({"ci": 0.95}, 200),
        ({"ci": 0.95, "per": "q"}, 50),
        ({"ci": 0.95, "per": "q", "weight": "w"}, 50),
        ({"ci": fm.Bootstrap(cluster="q"), "weight": "w"}, 50),
    ],
    ids=["rows", "units", "weighted units", "clusters"],
)
def test_equal_marks_leave_room_for_the_other_one(host, mark, shared, trials):
    frame = pl.DataFrame({"q": np.arange(200) // 4, "w": [0.1, 0.2, 0.3, 0.7] * 50, "ok": mark})
    low, high = call(host, frame, "mean_score", "ok", **shared).row(0)[-2:]
    near, reach = (1 - high, 1 - low) if mark else (low, high)
    assert near == pytest.approx(0, abs=1e-12)
    assert 0.9 < reach / exact(0, trials).high < 4


def test_ratings_that_are_all_1_in_a_group_are_no_share():
    frame = pl.DataFrame({"g": [0] * 40 + [1] * 40, "stars": [1] * 40 + [1, 5, 4, 3] * 10})
    found = frame.metrics.mean_score("stars", by="g", ci=0.95)
    assert found["mean_score_low"].is_null().to_list() == [True, False]


@each_host
@pytest.mark.parametrize("shared", [{}, {"per": "q"}], ids=["rows", "units"])
def test_three_wins_and_no_loss_prove_nothing(host, shared):
    """The exact sign test gives p = 0.25."""
    row = np.arange(400)
    frame = pl.DataFrame({"q": row, "a": row < 200, "b": row < 203})
    found = call(host, frame, "compare", None, ["a", "b"], "mean_score", **shared)
    assert found["low"].item() < 0
    assert found["p_value"].item() > 0.1


SAMPLES = 200


def samples(size, **columns):
    numbers = np.arange(SAMPLES * size)
    return pl.DataFrame({"sample": numbers // size, "q": numbers // 2, **columns})


def coverage(low, high, truth):
    return ((low <= truth) & (truth <= high)).fill_null(False).mean()


@pytest.mark.parametrize("per", [None, "q"])
@pytest.mark.parametrize(("size", "rate"), [(50, 0.98), (50, 0.04), (300, 0.995), (300, 0.9)])
def test_intervals_keep_their_level(size, rate, per):
    frame = samples(size, ok=np.random.default_rng(0).random(SAMPLES * size) < rate)
    found = frame.metrics.mean_score("ok", by="sample", per=per, ci=0.95)
    assert coverage(found["mean_score_low"], found["mean_score_high"], rate) >= 0.93


@pytest.mark.parametrize("per", [None, "q"])
@pytest.mark.parametrize(
    ("size", "rate", "wins", "losses"),
    [(50, 0.95, 0.03, 0), (300, 0.5, 0.005, 0), (300, 0.5, 0.01, 0.01), (300, 0.97, 0.015, 0.003)],
)
def test_comparisons_of_marks_that_seldom_differ_keep_their_level(size, rate, wins, losses, per):
    draw = np.random.default_rng(0).random(SAMPLES * size)
    frame = samples(size, a=draw < rate, b=(losses <= draw) & (draw < rate + wins))
    found = frame.metrics.compare(None, ["a", "b"], "mean_score", by="sample", per=per)
    assert coverage(found["low"], found["high"], wins - losses) >= 0.93
