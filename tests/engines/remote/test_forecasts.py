"""Backtests whose forecasts, history or both stay in Spark or DuckDB."""

import duckdb
import polars as pl
import pytest

import frame_metrics as fm
from tests.engines.remote.agreement import assert_agrees
from tests.families.forecasts.backtest import END, PRED, expected, forecasts, history, metrics
from tests.support.agreement import assert_columns

FRAME, HISTORY = forecasts(), history()
each_cutoff = pytest.mark.parametrize("cutoff", [None, "cutoff"])


@each_cutoff
@pytest.mark.parametrize("remote", ["both", "forecasts", "history"])
def test_scales_by_series(put, remote, cutoff):
    frame = FRAME if remote == "history" else put(FRAME)
    train = HISTORY if remote == "forecasts" else put(HISTORY.reverse())
    chosen = metrics(train=train, season=2, cutoff=cutoff)
    table = fm.on(frame).evaluate("y", PRED, chosen, by="h", weight="w")
    assert_columns(table, **expected(FRAME, HISTORY, "h", 2, cutoff, "w"))


@pytest.mark.parametrize("dtype", [pl.Date, pl.Datetime("us"), pl.Datetime("us", "UTC"), pl.String])
def test_cutoffs_as_times(put, dtype):
    def dated(frame, *names):
        return put(frame.with_columns((pl.col(names) + 20_000).cast(pl.Date).cast(dtype)))

    chosen = metrics(train=dated(HISTORY, "t"), cutoff="cutoff")
    table = fm.on(dated(FRAME, "t", "cutoff")).evaluate("y", PRED, chosen, by="h")
    assert_columns(table, **expected(FRAME, HISTORY, "h", cutoff="cutoff"))


@pytest.mark.parametrize("options", [{"series": "id"}, {"series": "id", "cutoff": "cutoff"}])
def test_a_frame_that_holds_the_history(put, options):
    frame = pl.concat([HISTORY, HISTORY[::3]])
    frame = frame.with_columns(p=pl.col("y") * 1.1, h=pl.col("t") % 2, cutoff=pl.col("t") - 2)
    assert_agrees(put, frame, "rmsse", "y", "p", order_by="t", by="h", total=True, **options)


def test_one_series_without_keys(put):
    frame, train = FRAME.filter(id="a"), put(HISTORY.filter(id="a"))
    for options in ({"cutoff": "cutoff"}, {"series": []}):
        right = frame.metrics.mase("y", "p", order_by="t", train=HISTORY.filter(id="a"), **options)
        found = fm.on(put(frame)).mase("y", "p", order_by="t", train=train, **options)
        assert found == pytest.approx(right)


@pytest.mark.parametrize("naming", [{"series": "id"}, {"by": "id"}])
def test_the_history_ends_before_the_first_scored_time(put, naming):
    frame = FRAME.with_columns(pl.col("t") - 3).drop_nulls(["y", "p"])
    right = frame.metrics.mase(
        "y", ["p"], order_by="t", train=HISTORY.filter(pl.col("t") < END - 3), **naming
    )
    found = fm.on(put(frame)).mase("y", ["p"], order_by="t", train=put(HISTORY), **naming)
    assert_columns(found, mase=right["mase"])


def test_rounding_absent_rows_and_text_up_to_cutoffs(put):
    days = [f"2024-1-{day}" for day in (7, 8, 10, 11, 12)]
    flat = pl.DataFrame({"id": "flat", "t": days, "y": [0.3, 0.1 + 0.2, 0.3, 0.1 + 0.2, 1.3]})
    train = pl.concat([flat, flat.with_columns(id=pl.lit("a"), y=pl.Series([0.0, 1, 90, 93, 98]))])
    frame = train.filter(pl.col("t") == days[-1]).with_columns(p=pl.col("y") + 6)
    frame = frame.with_columns(t=pl.lit("2024-1-13")).join(
        pl.DataFrame({"cutoff": ["2024-01-11", "2024-01-12"]}), how="cross"
    )
    options = {"order_by": "t", "cutoff": "cutoff", "train": put(train)}
    table = fm.on(put(frame)).mase("y", "p", by=["id", "cutoff"], **options)
    assert_columns(table, mase=[6 / 2, 6 / 3, None, 18])


def test_interleaved_groups_are_refused(put):
    frame = put(HISTORY.with_columns(p=0.0, parity=pl.col("t") % 2))
    with pytest.raises(fm.MetricsError, match=r'"parity" are interleaved.* series=\["id"\]'):
        fm.on(frame).mase("y", "p", order_by="t", by=["parity", "id"])


def test_only_series_and_cutoffs_leave_the_engine(in_duckdb, queries):
    chosen = metrics(train=in_duckdb(HISTORY), cutoff="cutoff")
    fm.on(in_duckdb(pl.concat([FRAME] * 10))).evaluate("y", {"a": "p", "b": "y"}, chosen, by="h")
    assert max(height for _, height in queries) == FRAME.n_unique(["id", "cutoff"])
    assert not any("CROSS_PRODUCT" in query.explain() for query, _ in queries)


def test_a_history_in_another_connection(in_duckdb):
    with duckdb.connect() as other:
        chosen = metrics(train=other.from_arrow(HISTORY.to_arrow()), cutoff="cutoff")
        table = fm.on(in_duckdb(FRAME)).evaluate("y", PRED, chosen, by="h")
    assert_columns(table, **expected(FRAME, HISTORY, "h", cutoff="cutoff"))


def test_quantile_calibration_and_crossed_quantiles(put):
    crossed = fm.quantiles({0.1: "high", 0.9: "low"})
    assert_agrees(put, FRAME, "quantile_calibration", "y", {"a": PRED, "b": crossed}, by="id")
