"""Scaled errors with `series=` and `cutoff=`."""

import datetime as dt
import pickle
from math import inf, sqrt
from unittest.mock import patch

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import frame_metrics as fm
from frame_metrics._families.forecasts.series import naive_forecast
from tests.families.forecasts.backtest import (
    END,
    PRED,
    SCALED,
    expected,
    forecasts,
    history,
    metrics,
)
from tests.support.agreement import assert_columns, assert_values
from tests.support.hosts import HOSTS, call, forced_kernels

each_host = pytest.mark.parametrize("host", HOSTS)
each_cutoff = pytest.mark.parametrize("cutoff", [None, "cutoff"])
FRAME, HISTORY = forecasts(), history()
TRAIN = pl.DataFrame({"id": [*"aaabbb"], "t": [1, 2, 3] * 2, "y": [0, 1, 4, 0, 10, 20]})
SMALL = pl.DataFrame(
    {"id": [*"aabbc"], "t": [4, 5, 4, 5, 4], "h": [1, 2, 1, 2, 1], "y": 0, "p": [2, 4, 5, 30, 9]}
)
OPTIONS = {"series": "id", "order_by": "t", "train": TRAIN}


def by_horizon(host, frame, train, weight=None, **options):
    chosen = metrics(train=train, **options)
    return call(host, frame, "evaluate", "y", PRED, chosen, by="h", weight=weight)


@each_host
def test_each_series_keeps_its_scale_in_any_group(host):
    table = call(host, SMALL, "mase", "y", "p", by="h", total=True, **OPTIONS)
    assert_columns(table, n=[2, 2, 4], n_missing=[1, 0, 1], mase=[0.75, 2.5, 1.625])


def test_the_mean_over_series_is_that_of_the_competitions():
    found = SMALL.metrics.rmsse("y", "p", per="id", **OPTIONS)
    assert found == pytest.approx((sqrt(10 / 5) + sqrt(462.5 / 100)) / 2)


@each_host
def test_a_cutoff_sees_only_its_past(host):
    df = pl.DataFrame({"id": "a", "cutoff": [2, 3], "t": [3, 4], "y": 0, "p": 6})
    table = call(host, df, "mase", "y", "p", cutoff="cutoff", by="cutoff", **OPTIONS)
    assert_columns(table, mase=[6, 3])


@each_host
@each_cutoff
@pytest.mark.parametrize(("season", "weight"), [(1, None), (3, "w"), (10**9, None)])
def test_a_backtest_agrees_with_a_loop_over_its_rows(host, cutoff, season, weight):
    table = by_horizon(host, FRAME, HISTORY, weight, season=season, cutoff=cutoff)
    assert_columns(table, **expected(FRAME, HISTORY, "h", season, cutoff, weight))


FORMS_OF_TRAIN = {
    "shuffled": lambda train: train.sample(fraction=1, shuffle=True, seed=0),
    "by time": lambda train: train.sort("t"),
    "backwards": lambda train: train.reverse(),
    "in two parts": lambda train: train.sort(pl.col("t") > 9, "id", "t"),
    "in chunks": lambda train: pl.concat([train[:7], train[7:]], rechunk=False),
    "with repeats": lambda train: pl.concat([train, train[::3]]),
    "with rows without a time": lambda train: pl.concat(
        [train, train[::3].with_columns(t=pl.lit(None, pl.Int64), y=inf)]
    ),
    "lazy": pl.DataFrame.lazy,
    "pandas": pl.DataFrame.to_pandas,
    "pandas with an index": lambda train: train.to_pandas().set_index(["id", "t"]),
    "pandas categories": lambda train: train.to_pandas().astype({"id": "category"}),
    "other dtypes": lambda train: train.cast({"id": pl.Categorical, "t": pl.UInt8}),
    "float times": lambda train: train.cast({"t": pl.Float32}),
}


@each_cutoff
@pytest.mark.parametrize("form", FORMS_OF_TRAIN)
def test_train_in_any_order_and_on_any_host(form, cutoff):
    frame = FRAME.filter(pl.col("cutoff") >= 0)
    right = expected(frame, HISTORY, "h", 2, cutoff)
    for host in ("polars", "pandas", "kernels"):
        train = FORMS_OF_TRAIN[form](HISTORY)
        assert_columns(by_horizon(host, frame, train, season=2, cutoff=cutoff), **right)


@each_cutoff
def test_sorted_rows_take_the_quick_path_to_the_same_result(cutoff):
    frame = pl.concat([FRAME] * 3).sort("id", "cutoff")
    for train in (HISTORY.sort("id", "t"), HISTORY.drop_nulls("id").sort("id", "t")):
        with forced_kernels():
            table = by_horizon("polars", frame, train, cutoff=cutoff)
        assert_columns(table, **expected(frame, train, "h", cutoff=cutoff))


@each_cutoff
def test_series_with_different_times(cutoff):
    offset = pl.col("id").str.len_chars().fill_null(0).cast(pl.Int64) * 1000
    train = HISTORY.with_columns(pl.col("t") + offset).reverse()
    frame = FRAME.with_columns(pl.col("t", "cutoff") + offset)
    table = by_horizon("polars", frame, train, cutoff=cutoff)
    assert_columns(table, **expected(FRAME, HISTORY, "h", cutoff=cutoff))


def days(column):
    return (pl.col(column) + 20_000).cast(pl.Date)


STEPS = [str(step) for step in range(-1, 60)]
TIMES = {
    "dates": (days, days),
    "dates and times": (days, lambda c: days(c).cast(pl.Datetime("ns")) + dt.timedelta(hours=5)),
    "times and dates": (lambda c: days(c).cast(pl.Datetime("ms")), days),
    "two zones": (
        lambda c: days(c).cast(pl.Datetime("us", "UTC")),
        lambda c: days(c).cast(pl.Datetime("ns", "UTC")).dt.convert_time_zone("Asia/Tokyo"),
    ),
    "text": (lambda c: days(c).cast(pl.String),) * 2,
    "categorical text": (lambda c: days(c).cast(pl.String).cast(pl.Categorical),) * 2,
    "a declared order": (lambda c: pl.col(c).cast(pl.String).cast(pl.Enum(STEPS)),) * 2,
    "between whole numbers": (pl.col, lambda c: pl.col(c) + 0.5),
}


@pytest.mark.parametrize("host", ["polars", "pandas"])
@each_cutoff
@pytest.mark.parametrize("name", TIMES)
def test_times_and_cutoffs_of_any_type(name, cutoff, host):
    of_train, of_frame = TIMES[name]
    train = HISTORY.with_columns(of_train("t"))
    train = train.to_pandas() if host == "pandas" else train
    table = by_horizon(
        host, FRAME.with_columns(of_frame("t"), of_frame("cutoff")), train, cutoff=cutoff
    )
    assert_columns(table, **expected(FRAME, HISTORY, "h", cutoff=cutoff))


def test_periods_as_times_and_cutoffs():
    months = pd.period_range("2026-01", periods=4, freq="M")
    train = pd.DataFrame({"t": months[:3], "y": [0, 1, 4]})
    df = pd.DataFrame({"cutoff": months[1:3], "t": months[2:], "y": 0, "p": 6})
    table = df.metrics.mase("y", "p", order_by="t", cutoff="cutoff", train=train, by="cutoff")
    assert table["mase"].to_list() == [6, 3]


@each_host
def test_a_series_of_several_keys_of_other_dtypes(host):
    def split(frame):
        return frame.with_columns(shop=pl.lit(7), day=dt.date(2026, 1, 1))

    train = split(TRAIN).cast({"shop": pl.Float64, "day": pl.Datetime, "id": pl.Enum([*"ba"])})
    options = {"series": ["shop", "id", "day"], "order_by": "t", "train": train}
    assert_columns(call(host, split(SMALL), "mase", "y", "p", by="h", **options), mase=[0.75, 2.5])


@each_host
@each_cutoff
def test_without_train_the_frame_holds_the_history(host, cutoff):
    truths = HISTORY.select("id", "t", known="y")
    frame = FRAME.with_columns(pl.col("t") - 3).join(truths, on=["id", "t"], nulls_equal=True)
    frame = pl.concat([frame.drop("y").rename({"known": "y"}), HISTORY], how="diagonal")
    frame = frame.with_columns(
        pl.col("h").fill_null(-1), pl.col("cutoff").clip(None, pl.col("t") - 1)
    )
    table = by_horizon(host, frame, None, cutoff=cutoff)
    assert_columns(table, **expected(frame, HISTORY, "h", cutoff=cutoff))


@each_host
def test_with_only_a_cutoff_the_other_keys_name_the_series(host):
    df = pl.DataFrame({"id": [*"aab"], "cutoff": [2, 3, 3], "t": 4, "y": 0, "p": 6})
    options = {"order_by": "t", "cutoff": "cutoff"}
    table = call(host, df, "mase", "y", "p", by=["cutoff", "id"], train=TRAIN, **options)
    assert_columns(table, mase=[6, 3, 0.6])
    table = call(host, df, "mase", "y", "p", by="id", series=[], train=TRAIN[:3], **options)
    assert_columns(table, mase=[4.5, 3])


def test_an_expression_takes_its_scales_from_its_group():
    frame = HISTORY.with_columns(
        p=pl.col("y") * 1.1, half=pl.col("t") // 10, cutoff=pl.col("t") - 1
    )
    for options in ({"series": "id"}, {"series": ["id"], "cutoff": "cutoff"}):
        score = fm.rmsse("y", "p", order_by="t", **options)
        halves = frame.sort("half").partition_by("half")
        right = [half.metrics.rmsse("y", "p", order_by="t", **options) for half in halves]
        assert_values(frame.group_by("half").agg(score).sort("half")["rmsse"], right)
        assert_values([half.select(score).item() for half in halves], right)


@pytest.mark.parametrize("host", ["polars", "pandas", "lazy"])
@pytest.mark.parametrize("options", [{}, {"series": "id"}, {"series": ["id"], "cutoff": "cutoff"}])
def test_the_history_is_read_once_for_all_models_and_metrics(host, options):
    chosen = [fm.metric(name, order_by="t", train=HISTORY, **options) for name in SCALED]
    with patch.object(naive_forecast, "lined_up", wraps=naive_forecast.lined_up) as lined_up:
        call(host, FRAME, "evaluate", "y", {"a": "p", "b": "y"}, chosen, by="id", total=True)
    assert lined_up.call_count == 1


def test_a_lazy_call_reads_nothing_before_it_is_collected():
    reads = []

    def counted(frame):
        return frame.lazy().map_batches(lambda df: reads.append(1) or df, schema=frame.schema)

    query = counted(SMALL).metrics.mase("y", "p", by="h", **OPTIONS | {"train": counted(TRAIN)})
    assert reads == []
    assert_columns(query.filter(h=2).collect(), mase=[2.5])
    assert len(reads) == 2


def test_a_lazy_result_can_be_pickled():
    query = SMALL.lazy().metrics.mase("y", "p", by="h", **OPTIONS)
    assert_columns(pickle.loads(pickle.dumps(query)).collect(), mase=[0.75, 2.5])


@each_host
@each_cutoff
def test_frames_without_rows(host, cutoff):
    assert by_horizon(host, FRAME.clear(), HISTORY, cutoff=cutoff).is_empty()
    with pytest.warns(fm.MetricsWarning, match="train= has none of the series"):
        table = by_horizon(host, FRAME, HISTORY.clear(), cutoff=cutoff)
    assert_columns(table, n=[0] * 3, mase=[None] * 3)


def test_intervals_tests_and_slices_are_those_of_errors_scaled_beforehand():
    rng = np.random.default_rng(0)
    columns = {name: rng.normal(size=400) for name in "ypq"}
    df = pl.DataFrame({"id": [*"ab"] * 200, "t": 4, **columns})
    scaled = df.with_columns(pl.col(*"ypq") / pl.col("id").replace_strict({"a": 2, "b": 10}))
    mase, mae = fm.metric("mase", name="score", **OPTIONS), fm.metric("mae", name="score")
    for run in (
        lambda on, metric: on.evaluate("y", "p", [metric], ci=0.9),
        lambda on, metric: on.compare("y", ["p", "q"], metric),
        lambda on, metric: on.worst_slices("y", "p", features=["id"], metric=metric),
    ):
        right = run(scaled.metrics, mae)
        assert right.height
        assert_frame_equal(run(df.metrics, mase), right)
        assert_frame_equal(run(df.lazy().metrics, mase).collect(), right)
    with pytest.raises(fm.MetricsError, match="without series="):
        df.metrics.worst_slices("y", "p", features=["id"], metric=fm.metric("mase", order_by="t"))


def test_the_warning_of_uneven_steps_names_train():
    train = HISTORY.with_columns(pl.col("t") + 0.5 * (pl.col("t") == END - 5))
    with pytest.warns(
        fm.MetricsWarning, match='"t" of train= is unevenly spaced in the series "a"'
    ):
        by_horizon("polars", FRAME, train)


@pytest.mark.parametrize("naming", [{"series": "id"}, {"by": "id"}, {"by": "id", "cutoff": "h"}])
@pytest.mark.parametrize(
    ("train", "words"),
    [
        ([1, 2], "no frame"),
        (TRAIN.drop("y"), 'no column "y"'),
        (TRAIN.drop("t"), 'no column "t"'),
        (TRAIN.drop("id"), 'no column "id"'),
        (TRAIN.cast({"y": pl.String}), '"y" .*holds text'),
        (TRAIN.with_columns(y=inf), '"y" .*holds inf'),
        (TRAIN.with_columns(t=1), '"t" .*repeats 1 with different truths'),
        (TRAIN.with_columns(y=pl.lit(None, pl.Int64)), '"y" .*has missing values'),
    ],
)
def test_every_error_about_train_names_it(train, words, naming):
    with pytest.raises(fm.MetricsError, match=words) as raised:
        SMALL[:4].metrics.mase("y", "p", order_by="t", train=train, missing="raise", **naming)
    assert str(raised.value).count("train=") >= 1


def test_a_key_that_train_lacks_points_to_series():
    with pytest.raises(fm.MetricsError, match=r'in train=, there is no column "h".*series='):
        SMALL.lazy().metrics.mase("y", "p", order_by="t", train=TRAIN, by=["id", "h"])


@pytest.mark.parametrize(
    ("change", "options", "words"),
    [
        ({"id": pl.lit(1)}, {}, '"id" is of the type Int32, and column "id" of train= .* String'),
        ({"h": days("h")}, {"cutoff": "h"}, '"h" is of the type Date, .*"t" of train= .* Int64'),
        ({"h": inf}, {"cutoff": "h"}, '"h" holds inf, which is no possible time'),
        ({}, {"missing": "raise"}, "the scale, which a series lacks if .* has missing values"),
        ({}, {"series": "sku"}, 'no column "sku"'),
        ({}, {"series": pl.selectors.boolean()}, "matches no column"),
    ],
)
def test_refusals(change, options, words):
    for host in ("polars", "lazy"):
        with pytest.raises(fm.MetricsError, match=words):
            call(host, SMALL.with_columns(**change), "mase", "y", "p", **OPTIONS | options)


def test_arrays_with_their_series():
    y, series = np.array([0, 1, 4, 0, 10, 20]), [*"aaabbb"]
    assert fm.mase(y, y + 5, series=series) == (5 / 2 + 5 / 10) / 2


def test_values_cannot_be_looked_up_in_train():
    with pytest.raises(fm.MetricsError, match=r"with train=, .* Give them by name"):
        SMALL.metrics.mase("y", "p", **OPTIONS | {"series": SMALL["id"]})
