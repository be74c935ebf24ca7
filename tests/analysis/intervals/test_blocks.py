"""The bootstrap in blocks of time. Any unexpected warning fails a test by itself."""

import datetime as dt
import pickle

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import linalg, signal, special

import frame_metrics as fm
from frame_metrics._analysis.intervals import blocks
from frame_metrics._analysis.intervals.resampler import Resampler
from frame_metrics._analysis.intervals.units import Units
from frame_metrics._engines.resampled.draws import EachInTurn
from frame_metrics._hosts.select import select
from tests.support.hosts import HOSTS, call


def series(sets, times, rho, rows_a_time=1, seed=0):
    """Two equal models whose errors are standard normal, and AR(1) in each set.

    Several rows of a time share half of their variance.
    """
    rng = np.random.default_rng(seed)

    def errors():
        shocks = rng.normal(size=(sets, times))
        shocks[:, 1:] *= np.sqrt(1 - rho**2)
        shared = np.repeat(signal.lfilter([1], [1, -rho], shocks).ravel(), rows_a_time)
        return shared if rows_a_time == 1 else (shared + rng.normal(size=len(shared))) / np.sqrt(2)

    moment = np.arange(sets * times * rows_a_time) // rows_a_time
    return pl.DataFrame(
        {"set": moment // times, "t": moment % times, "y": 0.0, "a": errors(), "b": errors()}
    )


FRAME = series(2, 150, 0.8, rows_a_time=2).sample(fraction=1, shuffle=True, seed=0)
IN_TIME = fm.Bootstrap(resamples=200, order_by="t")
DAY = pl.lit(dt.date(2024, 1, 1)) + pl.duration(days="t")


def width(found, metric):
    return (found[f"{metric}_high"] - found[f"{metric}_low"]).to_numpy()


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize(
    ("method", "args"), [("mae", ("y", "a")), ("compare", ("y", ["a", "b"], "rmse"))]
)
class TestEveryHost:
    def test_given_blocks_are_clusters_of_neighbouring_times(self, host, method, args):
        uneven = FRAME.with_columns(week=pl.col("t") // 7, t=pl.col("t") ** 2)
        in_blocks, in_weeks = fm.Bootstrap(order_by="t", block=7), fm.Bootstrap(cluster="week")
        assert_frame_equal(
            call(host, uneven, method, *args, by="set", ci=in_blocks),
            call("polars", uneven, method, *args, by="set", ci=in_weeks),
        )

    def test_fitted_blocks_do_not_depend_on_the_order_of_the_rows(self, host, method, args):
        assert_frame_equal(
            call(host, FRAME.with_columns(t=DAY), method, *args, by="set", ci=IN_TIME),
            call("polars", FRAME.sort("t"), method, *args, by="set", ci=IN_TIME),
        )

    @pytest.mark.parametrize("time", [pl.col("t"), DAY, DAY.cast(pl.String)])
    def test_a_row_without_a_time_is_refused(self, host, method, args, time):
        holed = FRAME.with_columns(t=pl.when(pl.col("t") != 3).then(time))
        with pytest.raises(fm.MetricsError, match='"t" has missing values'):
            call(host, holed, method, *args, ci=IN_TIME)

    def test_no_rows(self, host, method, args):
        assert call(host, FRAME.clear(), method, *args, by="set", ci=IN_TIME).is_empty()


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize(
    "time", [DAY.dt.to_string("%Y-%-m-%-d"), DAY.cast(pl.Datetime), pl.col("t") / 3]
)
def test_only_the_order_of_times_counts(host, time):
    found = call(host, FRAME.with_columns(t=time), "mae", "y", "a", ci=IN_TIME)
    assert_frame_equal(found, FRAME.metrics.mae("y", "a", ci=IN_TIME))


def test_text_is_read_as_time_in_groups_totals_and_comparisons():
    text = FRAME.with_columns(t=DAY.dt.to_string("%Y-%-m-%-d"))
    for run in (
        lambda on: on.mae("y", "a", by="set", total=True, ci=IN_TIME),
        lambda on: on.mae("y", "a", per="t", ci=IN_TIME),
        lambda on: on.compare("y", ["a", "b"], "mae", by="set", ci=IN_TIME),
    ):
        assert_frame_equal(run(text.metrics), run(FRAME.metrics))


def test_several_keys_make_one_time():
    parts = FRAME.with_columns(year=pl.col("t") // 12, month=pl.col("t") % 12)
    found = parts.metrics.mae("y", "a", ci=fm.Bootstrap(resamples=200, order_by=["year", "month"]))
    assert_frame_equal(found, FRAME.metrics.mae("y", "a", ci=IN_TIME))


@pytest.mark.parametrize("host", HOSTS)
def test_text_that_is_no_time_is_refused(host):
    text = FRAME.with_columns(t=DAY.dt.strftime("%d/%m/%Y"))
    with pytest.raises(fm.MetricsError, match=r'"t" .* is no ISO 8601 date or time.*%d/%m/%Y'):
        call(host, text, "evaluate", "y", ["a", "b"], ["me", "mae"], by="set", ci=IN_TIME)


def test_a_row_that_is_not_scored_needs_no_time():
    holed = FRAME.with_columns(pl.when(pl.col("t") != 3).then(pl.col("t", "a")))
    found, expected = (
        rows.metrics.mae("y", "a", ci=IN_TIME) for rows in (holed, holed.drop_nulls())
    )
    assert_frame_equal(found.drop("n_missing"), expected.drop("n_missing"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"block": 5}, "needs order_by="),
        ({"order_by": "t", "cluster": "set"}, "cannot be combined"),
        *(({"order_by": "t", "block": block}, "block must be") for block in (0, 2.5, True, "7d")),
        ({"order_by": []}, "order_by=.* matches no column"),
        ({"order_by": "time"}, "no column"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(fm.MetricsError, match=message):
        FRAME.metrics.mae("y", "a", ci=fm.Bootstrap(**options))


@pytest.mark.parametrize(
    ("times", "block", "message"),
    [(9, None, "as many distinct"), (63, 7, "block=7, that takes 64"), (63, 10**30, "block=")],
)
def test_too_few_blocks(times, block, message):
    ci = fm.Bootstrap(order_by="t", block=block)
    with pytest.warns(fm.MetricsWarning, match=f"at least 10 blocks.*{message}"):
        found = FRAME.filter(pl.col("t") < times).metrics.mae("y", "a", ci=ci)
    assert found["mae_low"].to_list() == [None]


@pytest.mark.parametrize(("times", "block"), [(10, None), (64, 7)])
def test_just_enough_blocks(times, block):
    ci = fm.Bootstrap(order_by="t", block=block)
    assert width(FRAME.filter(pl.col("t") < times).metrics.mae("y", "a", ci=ci), "mae") > 0


def test_blocks_are_made_within_each_group():
    groups = [series(1, 400, 0.9), series(1, 5, 0), series(1, 90, 0)]
    frame = pl.concat(group.with_columns(set=place) for place, group in enumerate(groups))
    found = frame.metrics.mae("y", "a", by="set", ci=IN_TIME).drop("set")
    for place in (0, 2):
        assert_frame_equal(found[place], groups[place].metrics.mae("y", "a", ci=IN_TIME))
    assert found["mae_low"][1] is None


def test_no_result_depends_on_the_other_metrics_or_models():
    both = FRAME.metrics.evaluate("y", "a", ["me", "mae"], ci=IN_TIME)
    assert width(both, "mae") == width(FRAME.metrics.mae("y", "a", ci=IN_TIME), "mae")
    three = FRAME.with_columns(c=pl.col("a").reverse()).metrics
    assert_frame_equal(
        three.compare("y", ["a", "c", "b"], "mae", ci=IN_TIME)[1],
        three.compare("y", ["a", "b"], "mae", ci=IN_TIME),
    )


@pytest.mark.parametrize("host", ["polars", "kernels"])
@pytest.mark.parametrize(
    ("metric", "prediction"),
    [
        ("roc_auc", "score"),
        ("f1", "label"),
        ("tp", "label"),
        ("median_ae", "score"),
        ("r2", "score"),
    ],
)
def test_memory_is_found_in_any_kind_of_metric(host, metric, prediction):
    frame = series(20, 500, 0.95).with_columns(
        y=(pl.col("a") > 0).cast(pl.Int64),
        score=pl.col("a") + pl.col("b"),
        label=(pl.col("a") + pl.col("b") > 0).cast(pl.Int64),
    )
    fitted, single = (
        call(host, frame, metric, "y", prediction, by="set", ci=ci)
        for ci in (IN_TIME, fm.Bootstrap(resamples=200))
    )
    assert np.median(width(fitted, metric) / width(single, metric)) > 2


def test_models_that_never_differ_tie():
    with pytest.warns(fm.MetricsWarning, match="same in nearly every resample"):
        found = FRAME.metrics.compare("y", {"one": "a", "same": "a"}, "mae", ci=IN_TIME)
    assert found["p_value"].to_list() == [1]


def test_old_pickles_and_positions():
    old = fm.Bootstrap(0.9, 200, 1, "t")
    del vars(old)["order_by"], vars(old)["block"]
    assert pickle.loads(pickle.dumps(old)) == fm.Bootstrap(0.9, 200, 1, cluster="t")
    assert pickle.loads(pickle.dumps(IN_TIME)) == IN_TIME
    with pytest.raises(TypeError):
        fm.Bootstrap(0.9, 200, 1, None, "t")


@pytest.mark.parametrize("argument", ["cluster", "order_by"])
def test_a_resampler_names_the_columns_that_it_reads(argument):
    resampler = Resampler(select(FRAME), fm.Bootstrap(**{argument: ["set", "t"]}), 1)
    assert [column.name for column in resampler.columns] == ["set", "t"]


@pytest.mark.parametrize(("alone", "expected"), [(True, np.eye(7)), (False, 1 - np.eye(7))])
def test_each_unit_has_one_turn(alone, expected):
    draws = EachInTurn(7, alone=alone)
    np.testing.assert_array_equal(draws.times(draws.offsets, range(7)), expected)


@pytest.mark.parametrize(("rho", "n_blocks"), [(0, 24), (0.275, 20), (0.9, 10)])
def test_blocks_and_widening_against_the_covariance_matrix(rho, n_blocks):
    n = 120
    place, count = np.arange(n), np.array([n])
    times = Units(place, np.ones(n), np.zeros(n, np.int64), place, count, count.astype(float))
    found, widening = blocks.fitted(times, count, np.array([rho], float))
    assert found.count == n_blocks
    assert np.ptp(np.bincount(found.place)) <= 1

    covariance = linalg.toeplitz(rho**place)
    means = np.eye(n_blocks)[found.place].T / np.bincount(found.place)[:, None]
    centred = means - means.mean(axis=0)
    shown = np.trace(centred @ covariance @ centred.T) / (n_blocks - 1) / n_blocks
    assert widening == pytest.approx(np.sqrt(covariance.mean() / shown), rel=1e-3)


# How far a model has broken down, from 0 to 1, by the share of the year that has passed.
CHANGES = {
    "trend": lambda t: t,
    "growth": lambda t: (100**t - 1) / 99,
    "step": lambda t: t > 0.5,
    "early step": lambda t: t > 0.3,
    "month": lambda t: (t > 0.5) & (t < 0.58),
    "relapse": lambda t: (t > 0.2) & (t < 0.4) | (t > 0.7),
}
DAYS, ROWS_A_DAY = 365, 20


def years(change, sets=1, seed=0):
    """The errors of `a` grow up to a hundredfold, and `score` falls as far as chance."""
    rng, row = np.random.default_rng(seed), np.arange(sets * DAYS * ROWS_A_DAY)
    day = row // ROWS_A_DAY % DAYS
    broken = CHANGES[change](day / DAYS).astype(float)
    a, b, risk, noise = rng.normal(size=(4, len(row)))
    return pl.DataFrame(
        {
            "set": row // (DAYS * ROWS_A_DAY),
            "t": day,
            "y": 0.0,
            "size": 1 + 99 * broken,
            "a": (1 + 99 * broken) * a,
            "b": (1 + 99 * broken) * b * 6,
            "event": rng.random(len(row)) < special.expit(2 * risk),
            "score": (1 - broken) * risk + np.sqrt(1 - (1 - broken) ** 2) * noise,
        }
    )


@pytest.mark.parametrize("change", CHANGES)
class TestAScoreThatChanges:
    @pytest.mark.parametrize("metric", ["mae", "rmse", "median_ae"])
    def test_an_error_size_stays_within_what_the_days_show(self, change, metric):
        metrics = years(change).metrics
        found = metrics.evaluate("y", "a", metric, ci=IN_TIME).row(0, named=True)
        daily = metrics.evaluate("y", "a", metric, by="t")[metric]
        assert 0 < daily.min() <= found[f"{metric}_low"] < found[metric]
        assert found[metric] < found[f"{metric}_high"] <= daily.max()

    def test_a_model_that_is_better_throughout_is_shown_to_be(self, change):
        found = years(change).metrics.compare("y", ["a", "b"], ["mae", "rmse"], ci=IN_TIME)
        assert found["p_value"].max() < 0.01

    def test_a_model_that_ranks_well_for_months_beats_chance(self, change):
        assert years(change).metrics.roc_auc("event", "score", ci=IN_TIME)["roc_auc_low"][0] > 0.5


@pytest.mark.parametrize("change", ["trend", "step", "relapse"])
@pytest.mark.parametrize("size", [10, 1e6])
def test_a_clear_change_is_not_taken_for_correlation(change, size):
    noise, n_runs = np.random.default_rng(0).normal(size=(50, 64)), np.full(50, 64)
    runs = noise + size * CHANGES[change](np.arange(64) / 64)
    rest = blocks.without_changes(runs, n_runs)
    assert np.median(blocks.neighbour_correlation(runs, n_runs)) > 0.6
    assert np.median(blocks.neighbour_correlation(rest, n_runs)) < 0.2


# Too smooth to be steps, and so correlated that it is cut into ten blocks of 20 times.
SWING = pl.DataFrame({"t": range(200), "y": 0.0, "a": 1.01 + np.sin(np.arange(200) / 15)})


def test_an_interval_ends_at_the_most_extreme_block():
    by_block = SWING["a"].to_numpy().reshape(10, 20).mean(axis=1)
    found = SWING.metrics.mae("y", "a", ci=fm.Bootstrap(0.99, order_by="t"))
    assert found.select("mae_low", "mae_high").row(0) == pytest.approx(
        (by_block.min(), by_block.max())
    )


def test_a_count_ends_at_the_rate_of_the_most_extreme_block():
    frame = SWING.join(pl.DataFrame({"cut": np.linspace(-1, 3, 40)}), how="cross")
    frame = frame.with_columns(y=True, a=pl.col("a") > pl.col("cut"))
    by_block = frame.sort("t")["a"].to_numpy().reshape(10, -1).sum(axis=1)
    found = frame.metrics.tp("y", "a", ci=fm.Bootstrap(0.99, order_by="t"))
    assert found.select("tp_low", "tp_high").row(0) == pytest.approx(
        (10 * by_block.min(), 10 * by_block.max())
    )


def test_winning_every_block_counts_about_as_in_the_sign_test():
    found = SWING.with_columns(b=2 * pl.col("a")).metrics.compare(
        "y", ["a", "b"], "mae", ci=IN_TIME
    )
    assert found["p_value"][0] == pytest.approx(2 * 0.5**10, rel=0.6)


def test_a_score_that_is_biased_in_small_blocks_keeps_its_coverage():
    rng, row = np.random.default_rng(0), np.arange(300 * 40)
    label, guess = rng.integers(3, size=(2, len(row)))
    cluster = np.where(rng.random(len(row)) < 0.5, label, guess)
    frame = pl.DataFrame({"set": row // 40, "t": row % 40, "y": label, "a": cluster})
    assert coverage(frame, "purity", 0.5 + 0.5 / 3) >= 0.94


def test_blocks_without_an_event_still_allow_for_one():
    risk = np.random.default_rng(0).uniform(0.09, 0.11, 12)
    loans = pl.DataFrame({"t": range(12), "y": False, "a": risk, "b": risk * 1.3})
    assert loans.metrics.compare("y", ["a", "b"], "log_loss", ci=IN_TIME)["p_value"][0] > 0.05
    assert loans.metrics.brier("y", "a", ci=IN_TIME)["brier_high"][0] > 0.1


def alarms(frame, ci, models=("a", "b")):
    found = frame.metrics.compare("y", list(models), "mae", by="set", ci=ci)
    return (found["p_value"] < 0.05).sum() / len(found)


def coverage(frame, metric, true_value):
    found = frame.metrics.evaluate("y", "a", metric, by="set", ci=fm.Bootstrap(order_by="t"))
    holds = (found[f"{metric}_low"] <= true_value) & (found[f"{metric}_high"] >= true_value)
    return holds.sum() / len(found)


@pytest.mark.simulation
@pytest.mark.parametrize("rho", [0, 0.5, 0.9])
@pytest.mark.parametrize(("times", "rows_a_time"), [(200, 1), (1000, 1), (200, 4)])
def test_false_alarms_and_coverage(times, rows_a_time, rho):
    frame = series(2000, times, rho, rows_a_time)
    assert 0.03 <= alarms(frame, fm.Bootstrap(order_by="t")) <= 0.08
    assert 0.92 <= coverage(frame, "me", 0) <= 0.98
    assert 0.92 <= coverage(frame, "mae", np.sqrt(2 / np.pi)) <= 0.98


@pytest.mark.simulation
def test_independent_errors_lose_little_power():
    frame = series(2000, 200, 0).with_columns(pl.col("b") * 1.25)
    assert alarms(frame, fm.Bootstrap(order_by="t")) >= 0.9 * alarms(frame, fm.Bootstrap())


@pytest.mark.simulation
@pytest.mark.parametrize("change", CHANGES)
def test_a_changing_score_is_covered_and_told_from_a_worse_one(change):
    frame, ci = years(change, sets=100, seed=1), fm.Bootstrap(order_by="t")
    assert coverage(frame, "mae", frame["size"].mean() * np.sqrt(2 / np.pi)) == 1
    assert alarms(frame, ci) == 1
    assert alarms(frame.with_columns(pl.col("b") / 6), ci) <= 0.1
