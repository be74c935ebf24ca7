"""Intervals and tests run in the engine, and agree with those in memory."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import frame_metrics as fm
from tests.analysis.intervals.test_from_sums import CASES, sample

FRAME = sample(4000).with_columns(
    pl.col("risk_a").round(2), risk_b=pl.when(pl.row_index() % 50 > 0).then("risk_b")
)
AUC = ("late", "risk", fm.metric("roc_auc"))
# One of each way in which an influence is found.
SOME = [CASES[4], CASES[8], CASES[-2], AUC]


def tables(frame, truth, pred, metric, **given):
    on, models = fm.on(frame), [f"{pred}_a", f"{pred}_b"]
    return (
        on.evaluate(truth, models, metric, long=True, by="shop", **given),
        on.compare(truth, models, metric, by="shop", **given),
    )


def assert_alike(found, expected, share):
    """The ends are within this share of the interval's width of each other."""
    for ours, theirs, ends in zip(found, expected, ("^value_.*$", "^low|high$"), strict=True):
        ours, theirs = (table.select(pl.col(ends)).to_numpy() for table in (ours, theirs))
        assert (np.abs(ours - theirs) < share * np.diff(theirs)).all()


@pytest.mark.parametrize("case", [*CASES, AUC], ids=str)
def test_independent_rows_in_duckdb(in_duckdb, case):
    pairs = zip(*(tables(f, *case, ci=0.95) for f in (in_duckdb(FRAME), FRAME)), strict=True)
    for found, expected in pairs:
        assert_frame_equal(found, expected)


@pytest.mark.parametrize("case", SOME, ids=str)
def test_a_leaderboard_and_clusters_in_each_engine(put, case):
    (truth, pred, metric), remote = case, put(FRAME)
    arguments = truth, [f"{pred}_a", f"{pred}_b"], metric
    assert_frame_equal(*(fm.on(frame).leaderboard(*arguments) for frame in (remote, FRAME)))
    ci = fm.Bootstrap(cluster="day")
    assert_alike(*(tables(frame, *case, ci=ci) for frame in (remote, FRAME)), share=0.06)


@pytest.mark.parametrize("ci", [0.9, fm.Bootstrap(order_by="day"), fm.Bootstrap(cluster="day")])
@pytest.mark.parametrize("case", [*SOME, ("late", "late", fm.metric("tp"))], ids=str)
def test_weights_and_blocks_of_time(in_duckdb, case, ci):
    frames = in_duckdb(FRAME), FRAME
    assert_alike(*(tables(frame, *case, ci=ci, weight="w") for frame in frames), share=0.15)


def test_clusters_that_share_their_luck_widen_the_interval(in_duckdb):
    df = FRAME.with_columns(pl.col("amount_a") + 3 * pl.col("day").sin())
    me = fm.on(in_duckdb(df)).me
    rows, days = (
        np.diff(me("amount", "amount_a", ci=ci).row(0)[-2:]).item()
        for ci in (0.95, fm.Bootstrap(cluster="day"))
    )
    by_day = df.metrics.me("amount", "amount_a", by="day")["me"]
    assert days == pytest.approx(4 * by_day.std() / 60**0.5, rel=0.1)
    assert days > 4 * rows


def test_an_interval_takes_no_further_scan(in_duckdb, queries):
    metrics = ["mae", "rmse", "r2"]
    fm.on(in_duckdb(FRAME)).evaluate("amount", ["amount_a", "amount_b"], metrics, ci=0.95)
    assert len(queries) == 1


@pytest.mark.parametrize(
    ("rows", "reason"), [(pl.row_index() < 20, "30 rows of like"), (~pl.col("late"), "each class")]
)
def test_a_group_that_only_the_bootstrap_could_serve_gets_none(in_duckdb, rows, reason):
    with pytest.warns(fm.MetricsWarning, match=reason):
        found = fm.on(in_duckdb(FRAME.filter(rows))).brier("late", "risk_a", ci=0.95)
    assert found.select("brier_low", "brier_high").row(0) == (None, None)


def test_five_rows_that_favour_a_model_do_not_show_it_to_be_better(in_duckdb):
    df = FRAME.with_columns(y=pl.col("amount_a") + 2, b=pl.col("amount_a") + (pl.row_index() < 5))
    assert fm.on(in_duckdb(df)).compare("y", ["amount_a", "b"], "mae")["p_value"].item() > 0.0625


ROW = pl.row_index()
FAR_WORSE = {
    "a model that never flags": ("late", pl.col("late") ^ (ROW % 7 == 0), ROW < 0, "f1"),
    "any model beside a perfect one": ("amount", pl.col("amount"), pl.col("amount_b"), "rmse"),
    "at a large offset": ("far", pl.col("amount_a") + 1e5, pl.col("amount_b") + 1e5 + 9, "r2"),
}


@pytest.mark.parametrize("ci", [0.95, fm.Bootstrap(cluster="day")])
@pytest.mark.parametrize(("truth", "good", "bad", "metric"), FAR_WORSE.values(), ids=FAR_WORSE)
def test_a_far_worse_model_is_not_tied_with_the_best(in_duckdb, truth, good, bad, metric, ci):
    df = FRAME.with_columns(far=pl.col("amount") + 1e5, good=good, bad=bad)
    board = fm.on(in_duckdb(df)).leaderboard(truth, ["good", "bad"], metric, ci=ci)
    assert board["tied_with_best"].to_list() == [True, False]


def test_an_offset_leaves_the_interval_of_r2_as_it_is(put):
    far = FRAME.with_columns(pl.col("amount", "amount_a") + 1e5)
    found, expected = (fm.on(df).r2("amount", "amount_a", ci=0.95) for df in (put(far), FRAME))
    assert_frame_equal(found, expected)


@pytest.mark.parametrize(
    ("pred", "reason"), [(pl.col("amount"), "alike"), (pl.col("amount") / (ROW > 0), "infinite")]
)
def test_a_warning_names_the_cause(in_duckdb, pred, reason):
    with pytest.warns(fm.MetricsWarning, match=reason):
        fm.on(in_duckdb(FRAME.with_columns(p=pred))).mae("amount", "p", ci=0.95)


def test_models_that_never_differ_have_a_p_value_of_one(in_duckdb):
    remote = fm.on(in_duckdb(FRAME.with_columns(twin="amount_a")))
    with pytest.warns(fm.MetricsWarning, match="alike"):
        assert remote.compare("amount", ["amount_a", "twin"], "mae")["p_value"].item() == 1
