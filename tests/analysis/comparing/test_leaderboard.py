"""The order of several models, and the options of a comparison."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy.special import expit
from statsmodels.stats.multitest import multipletests

import frame_metrics as fm
from tests.support.agreement import assert_columns
from tests.support.hosts import HOSTS, call


def errors(sizes, rows=100, samples=1):
    """Models whose errors have these sizes, and share a part."""
    random, length = np.random.default_rng(0), rows * samples
    shared = random.normal(size=length)
    models = {name: size * (shared + random.normal(size=length)) for name, size in sizes.items()}
    return pl.DataFrame({"sample": np.arange(length) // rows, "y": 0.0, **models})


THREE = errors({"old": 2, "new": 1, "twin": 1}, samples=2).with_columns(y=pl.col("sample") * 0.1)
MODELS = ["old", "new", "twin"]


@pytest.mark.parametrize("host", HOSTS)
def test_ranks_skill_and_wins(host):
    frame = pl.DataFrame({"id": range(4), "y": 0, "naive": 4, "new": [1, 1, 4, 6], "same": -4})
    found = call(
        host, frame, "leaderboard", "y", ["naive", "new", "same"], "mae", ci=None, per="id"
    )
    assert_columns(
        found,
        model=["new", "naive", "same"],
        rank=[1, 2, 2],
        skill=[0.25, 0, 0],
        win_rate=[5 / 8, 3.5 / 8, 3.5 / 8],
        tied_with_best=[None] * 3,
    )


def test_values_and_intervals_are_those_of_the_rows_that_all_models_have():
    frame = THREE.with_columns(THREE["old"].clone().scatter([3, 150], None))
    found = frame.metrics.leaderboard("y", MODELS, "rmse", by="sample")
    assert found.columns == [
        *["sample", "model", "rank", "n", "value", "low", "high"],
        *["skill", "win_rate", "tied_with_best"],
    ]
    alone = (
        frame.drop_nulls().metrics.rmse("y", MODELS, by="sample", ci=0.95).sort("sample", "rmse")
    )
    assert_columns(found, model=alone["model"], value=alone["rmse"], low=alone["rmse_low"])
    assert_columns(found, n=[99] * 6, win_rate=[None] * 6, tied_with_best=[True, True, False] * 2)


def test_skill_starts_from_the_perfect_score_of_the_metric():
    frame = pl.DataFrame({"y": [1, 1, 1, 1], "a": [1, 0, 0, 0], "b": [1, 1, 1, 0], "c": 3})
    found = frame.metrics.leaderboard("y", ["a", "b"], "accuracy", ci=None)
    assert_columns(found, model=["b", "a"], skill=[2 / 3, 0])
    found = frame.metrics.leaderboard("y", ["a", "b", "c"], "me", "c", ci=None)
    assert_columns(found, model=["b", "a", "c"], skill=[1 - 0.25 / 2, 1 - 0.75 / 2, 0])


def test_opposite_biases_of_one_size_are_tied():
    noise = pl.col("new") / 10
    frame = THREE.with_columns(y=0, over=noise + 1, under=noise - 1, far=noise + 2)
    found = frame.metrics.leaderboard("y", ["over", "under", "far"], "me")
    assert found["tied_with_best"].to_list() == [True, True, False]


def test_a_ratio_is_ranked_by_the_factor_by_which_it_is_off():
    # A fifth of the rows are positive, so the ratios are 0.25, 2, 0.8 and 1.25.
    risks = {"far": 0.8, "half": 0.1, "over": 0.25, "under": 0.16}
    frame = pl.DataFrame({"y": [1, 0, 0, 0, 0] * 400}).with_columns(**risks)
    found = frame.metrics.leaderboard("y", [*risks], "observed_expected")
    near = 1 - np.log(1.25) / np.log(4)
    assert_columns(found, model=["over", "under", "half", "far"], rank=[1, 1, 3, 4])
    assert_columns(found, skill=[near, near, 0.5, 0], tied_with_best=[True, True, False, False])
    units = pl.int_range(2000) // 50
    found = frame.metrics.leaderboard("y", [*risks], "observed_expected", ci=None, per=units)
    assert_columns(found, win_rate=[5 / 6, 5 / 6, 1 / 3, 0])


def test_a_ratio_of_zero_or_less_comes_last():
    random = np.random.default_rng(0)
    logit = random.normal(size=3000)
    slopes = {"backwards": -4, "timid": 8, "bold": 0.5}
    risks = {name: expit(logit / slope) for name, slope in slopes.items()}
    frame = pl.DataFrame({"y": random.random(3000) < expit(logit), **risks})
    found = frame.metrics.leaderboard("y", [*risks], "calibration_slope", ci=fm.Bootstrap(0.9, 50))
    assert_columns(found, model=["bold", "timid", "backwards"], tied_with_best=[True, False, False])
    found = frame.metrics.leaderboard(pl.lit(False), [*risks], "observed_expected", ci=None)
    assert_columns(found, value=[0, 0, 0], rank=[1, 1, 1], skill=[None] * 3)


def test_a_metric_without_a_better_side_is_refused():
    with pytest.raises(fm.MetricsError, match="no better side"):
        THREE.metrics.leaderboard("y", MODELS, "mean_pred")


def test_several_metrics_are_each_compared_as_alone():
    found = THREE.metrics.compare("y", MODELS, ["mae", "me"], by="sample")
    assert found.columns[:4] == ["sample", "model", "baseline", "metric"]
    assert found["metric"].to_list() == ["mae", "me"] * 4
    for metric in ("mae", "me"):
        alone = THREE.metrics.compare("y", MODELS, metric, by="sample")
        assert_frame_equal(found.filter(metric=metric).drop("metric"), alone)


@pytest.mark.parametrize(("adjust", "theirs"), [("holm", "holm"), ("bh", "fdr_bh")])
def test_p_values_are_adjusted_over_the_rows_that_have_one(adjust, theirs):
    frame = errors({"a": 1, "b": 1.2, "c": 1}, samples=6).head(503)
    found = frame.metrics.compare("y", [*"abc"], ["mae", "me"], by="sample", adjust=adjust)
    assert found["p_adjusted"].null_count() == found["p_value"].null_count() == 4
    tested = found.drop_nulls("p_value")
    assert_columns(tested, p_adjusted=multipletests(tested["p_value"], method=theirs)[1])


@pytest.mark.simulation
@pytest.mark.parametrize("rivals", [1, 4])
def test_the_truly_best_model_is_marked_at_the_stated_level(rivals):
    """Rivals that are all but as good are the hardest case."""
    sizes = {"best": 1, **{f"rival{i}": 1.001 for i in range(rivals)}}
    frame = errors({**sizes, "bad": 1.8}, rows=80, samples=500)
    found = frame.metrics.leaderboard("y", [*sizes, "bad"], "mae", by="sample", ci=0.9)
    marked = dict(found.group_by("model").agg(pl.col("tied_with_best").mean()).rows())
    assert marked["best"] >= 0.9
    assert marked["bad"] < 0.02


@pytest.mark.simulation
def test_equal_models_over_units_raise_false_alarms_at_the_stated_rate():
    """A unit's rows are copies, so a test over rows would be far too sure."""
    units = errors({"a": 1, "b": 1}, rows=40, samples=800).with_row_index("unit")
    found = pl.concat([units] * 5).metrics.compare("y", ["a", "b"], "rmse", by="sample", per="unit")
    assert 0.025 <= (found["p_value"] < 0.05).mean() <= 0.075
