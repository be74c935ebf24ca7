"""Units, long form, windows and subtotals in both engines, against polars."""

import datetime as dt

import numpy as np
import polars as pl
import pytest

import frame_metrics as fm
from tests.engines.remote.agreement import assert_agrees, predictions
from tests.engines.remote.test_agreement import SCORES, TABLES, assert_scores_agree

pytestmark = pytest.mark.filterwarnings("ignore::frame_metrics.MetricsWarning")
FRAME = predictions().with_columns(
    unit=pl.when(pl.col("t") % 31 > 0).then(pl.col("t") % 13),
    m=pl.col("t") % 3,
    day=pl.when(pl.col("t") % 50 > 0).then(
        pl.date(2026, 1, 28) + pl.duration(days=pl.col("t") % 6 * 2)
    ),
)
OF_EVALUATE = {name: call for name, call in SCORES.items() if call[0] == "evaluate"}


@pytest.mark.parametrize("call", OF_EVALUATE.values(), ids=OF_EVALUATE)
def test_units(in_duckdb, call):
    frame = FRAME.with_columns(pl.col("w").ceil())
    assert_scores_agree(
        in_duckdb, frame, call, per="unit", by="k", total=True, weight="w", long=True
    )


@pytest.mark.parametrize("call", SCORES.values(), ids=SCORES)
def test_rolling_windows_in_long_form(in_duckdb, call):
    model = None if isinstance(call[2], dict) else "m"
    assert_scores_agree(in_duckdb, FRAME, call, by=fm.window("day", "1d", "3d"), model=model)


@pytest.mark.parametrize("call", SCORES.values(), ids=SCORES)
def test_subtotals(in_duckdb, call):
    assert_scores_agree(in_duckdb, FRAME, call, by=["k", "g"], total="rollup")


@pytest.mark.parametrize(("name", "args", "keywords"), TABLES, ids=[table[0] for table in TABLES])
def test_tables_by_window(in_duckdb, name, args, keywords):
    assert_agrees(in_duckdb, FRAME, name, *args, **keywords, by=fm.window("day", "3d", "2d"))


@pytest.mark.parametrize(
    ("truth", "pred", "metrics"),
    [
        ("y", "p", ["wape", "r2", "median_ae", "d2_absolute_error", "max_error"]),
        ("label", "r", ["roc_auc", "log_loss"]),
        ("label", "guess", ["f1", "mcc"]),
    ],
)
def test_no_unit_leaves_the_engine(put, queries, truth, pred, metrics):
    frame = FRAME.with_columns(unit=pl.col("t") % 60, size=pl.col("t") % 4)
    per = fm.per("unit", weight="size", average="median")
    assert_agrees(put, frame, "evaluate", truth, pred, metrics, per=per)
    assert max(height for _, height in queries) < 20


def test_everything_at_once(put):
    shared = {"by": ["k", fm.window("day", "1w", "2w")], "model": "m", "total": "rollup"}
    assert_agrees(put, FRAME, "evaluate", "label", "r", ["roc_auc", "brier"], **shared)
    assert_agrees(put, FRAME, "mae", "y", "p", per=fm.per("unit", weight=pl.lit(1)), **shared)


@pytest.mark.parametrize("dtype", [pl.Date, pl.Datetime("us"), pl.Int32])
def test_windows_of_every_type_of_time(put, dtype):
    hours = np.random.default_rng(0).integers(-2000, 2000, FRAME.height)
    times = pl.Series([dt.datetime(1970, 1, 2) + dt.timedelta(hours=int(hour)) for hour in hours])
    durations = [("1w", None), ("1mo", "2mo"), ("10d", "1mo")]
    if dtype == pl.Int32:
        times, durations = pl.Series(hours), [("300i", "450i")]
    elif dtype != pl.Date:
        durations.append(("36h", "5h"))
    frame = FRAME.with_columns(time=times.cast(dtype))
    for every, period in durations:
        window = fm.window("time", every, period)
        found = fm.on(put(frame)).mae("y", "p", by=window)
        expected = frame.metrics.mae("y", "p", by=window)
        assert found["time"].to_list() == expected["time"].to_list()
        assert found["n"].to_list() == expected["n"].to_list()


def test_intervals_and_comparisons_over_units(put):
    assert_agrees(put, FRAME, "mae", "y", "p", per="unit", ci=0.9)
    assert_agrees(put, FRAME, "compare", "y", "p", "mae", per="unit", model="m")
    assert_agrees(put, FRAME, "leaderboard", "y", ["p", "q"], "mae", per="unit")


def test_a_constant_may_stand_for_a_column(put):
    frame = FRAME.with_columns(is_right=pl.col("r") > 0.5)
    assert_agrees(put, frame, "accuracy", pl.lit(True), "is_right", model="m")


def test_too_many_units_for_an_interval_are_refused(in_duckdb):
    with fm.config(max_cells=2000), pytest.raises(fm.MetricsError, match="over 10 are too many"):
        fm.on(in_duckdb(FRAME)).mae("y", "p", per="unit", ci=0.95)


def test_rows_are_not_paired_in_the_engine(in_duckdb):
    with pytest.raises(fm.MetricsError, match="Pivot the frame there"):
        fm.on(in_duckdb(FRAME)).compare("y", "p", "mae", model="m", pair_on="t")
