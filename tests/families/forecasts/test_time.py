"""MASE's seasons and totals, and how a column of times is read."""

import datetime as dt

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.dummy import DummyRegressor

import frame_metrics as fm
from tests.support.agreement import assert_columns
from tests.support.hosts import HOSTS, call
from tests.support.times import EVEN, UNEVEN, series_at, weeks

each_host = pytest.mark.parametrize("host", HOSTS)
row = pl.int_range(pl.len())


def earlier(train):
    """Moved back in time, so that it does not leak."""
    step = dt.timedelta(weeks=100) if train["t"].dtype.is_temporal() else 700
    return train.with_columns(pl.col("t") - step)


@each_host
@pytest.mark.parametrize(
    "gap",
    [
        pl.when(row != 10).then("y"),
        pl.when(row != 10).then("p").otherwise(np.nan),
        pl.when(row != 10).then("w"),
        pl.col("w") * (row != 10),
    ],
    ids=["truth", "prediction", "weight", "zero weight"],
)
def test_a_row_that_is_left_out_does_not_shift_the_season(host, gap):
    df = weeks().with_columns(gap)
    table = call(host, df, "mase", "y", ["p"], order_by="t", season=7, weight="w")
    assert_columns(table, mase=[1.5])


@each_host
def test_a_missing_value_does_not_shift_the_season_of_the_training_frame(host):
    train = earlier(weeks().with_columns(pl.when(row != 10).then("y")))
    train = train.to_pandas() if host == "pandas" else train
    table = call(host, weeks(), "mase", "y", ["p"], order_by="t", season=7, train=train)
    assert_columns(table, mase=[1.5])


@each_host
def test_a_series_without_a_scale_stays_out_of_the_total(host):
    df = pl.DataFrame({"id": [*"aabbccd"], "t": [3, 4, 3, 4, 3, 4, 3]}).with_columns(
        y=pl.Series([1, 2, 100, 100, 7, 9, 50]), p=pl.Series([2, 3, 200, 200, None, None, 0])
    )
    shared = {"order_by": "t", "by": "id", "total": True}
    assert_columns(call(host, df, "mase", "y", "p", **shared), mase=[1, None, None, None, 1])
    # The history of c has a scale, but c has no scored row.
    train = pl.DataFrame({"id": [*"aabbcc"], "t": [1, 2] * 3, "y": [0, 2, 5, 5, 0, 1000]})
    table = call(host, df, "mase", "y", "p", train=train, **shared)
    assert_columns(table, mase=[0.5, None, None, None, 0.5])


def test_keys_that_cannot_match_those_of_the_training_frame_are_reported():
    df = weeks().with_columns(id=1)
    with pytest.warns(fm.MetricsWarning, match="none of the series, such as 1, .* same dtype"):
        df.metrics.mase("y", "p", order_by="t", by="id", train=df.with_columns(id=2))
    with pytest.raises(fm.MetricsError, match=r'1, which can never equal those in train=, .* "1"'):
        df.metrics.mase("y", "p", order_by="t", by="id", train=df.cast({"id": pl.String}))


def test_a_key_given_as_values_does_not_silently_name_the_training_series():
    df = pd.DataFrame({"id": [1, 1, 2, 2], "t": [3, 4, 3, 4], "y": 0, "p": 1})
    train = pd.DataFrame({"id": [2, 2, 1, 1], "t": [1, 2, 1, 2], "y": [0, 10, 0, 1]})
    with pytest.warns(fm.MetricsWarning, match="by= holds values"):
        df.metrics.mase("y", "p", order_by="t", by=df["id"], train=train)


@pytest.mark.parametrize("host", ["polars", "pandas", "lazy"])
@pytest.mark.parametrize("name", EVEN)
def test_even_times_give_no_warning(host, name):
    table = call(host, series_at(EVEN[name]), "mase", "y", "p", order_by="t", by="id")
    assert_columns(table, mase=[3, 3])


@pytest.mark.parametrize("host", ["polars", "pandas", "lazy"])
@pytest.mark.parametrize("name", UNEVEN)
def test_times_on_a_grid_with_some_absent_give_no_warning(host, name):
    table = call(host, series_at(UNEVEN[name]), "mase", "y", "p", order_by="t", by="id")
    assert_columns(table, mase=[3, 3])


def test_the_warning_gives_the_steps_of_the_training_frame_too():
    train = earlier(weeks().filter((pl.int_range(pl.len()) % 5).is_in([0, 2])))
    with pytest.warns(fm.MetricsWarning, match="steps from 2 days to 3 days that fit no regular"):
        weeks().metrics.mase("y", "p", order_by="t", train=train)


def test_an_expression_warns_too():
    with pytest.warns(fm.MetricsWarning, match='"t" is unevenly spaced, with'):
        series_at([0, 2, 5, 7]).select(fm.mase("y", "p", order_by="t"))


@pytest.mark.parametrize("unit", ["Y", "Q", "M", "W", "D", "h"])
def test_an_absent_period_is_a_gap(unit):
    df = pd.DataFrame({"t": pd.period_range("2023", periods=9, freq=unit), "y": range(9), "p": 0})
    assert df.metrics.mase("y", "p", order_by="t") == 4
    assert df.drop(index=4).metrics.mase("y", "p", order_by="t") == 4


def held_as(form, df):
    if form.startswith("pandas"):
        return df.to_pandas().astype({"t": form.removeprefix("pandas ")})
    return df.lazy() if form == "lazy" else df.cast({"t": getattr(pl, form)})


FORMS = ["String", "Categorical", "lazy", "pandas object", "pandas string", "pandas category"]
OUT_OF_THE_ALPHABET = [
    ["2024-1-9", "2024-1-10", "2024-1-11"],
    ["2024-10-27T02:30+02:00", "2024-10-27T02:00+01:00", "2024-10-27T02:30+01:00"],
]
ORDERED_CALLS = {
    "split": lambda df: df.metrics.split(order_by="t")[0],
    "folds": lambda df: df.metrics.folds(2, order_by=["t", "y"]),
    "mase": lambda df: df.metrics.mase("y", "p", order_by="t", by="id"),
}


def run(name, df):
    result = ORDERED_CALLS[name](df)
    return result.collect() if isinstance(result, pl.LazyFrame) else result


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", ORDERED_CALLS)
def test_text_that_is_no_time_is_refused(name, form):
    for texts in (["11/15/2023", "12/15/2023", "01/15/2024"], ["Jan", "Feb"], ["9", "10", "11"]):
        with pytest.raises(fm.MetricsError, match=r'column "t" holds text .* no ISO 8601'):
            run(name, held_as(form, series_at(texts)))


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", ORDERED_CALLS)
def test_text_sorts_as_the_times_that_it_spells(name, form):
    def result(frame):
        found = run(name, frame)
        return [list(found[column]) for column in found.columns if column != "t"]

    for texts in OUT_OF_THE_ALPHABET:
        assert result(held_as(form, series_at(texts))) == result(series_at([1, 2, 3]))


@pytest.mark.parametrize("name", ORDERED_CALLS)
def test_text_in_a_declared_order_gives_no_warning(name):
    months = ["Jan", "Feb", "Mar", "Apr"]
    df = series_at(pl.Series(months, dtype=pl.Enum(months)))
    assert len(run(name, df)) == len(run(name, df.to_pandas()))


def test_a_series_as_order_by_is_checked_too():
    days = pd.Series([f"{dt.date(2023, month, 15):%m/%d/%Y}" for month in range(1, 9)], name="day")
    with pytest.raises(fm.MetricsError, match='"day" holds text such as "01/15/2023"'):
        pd.DataFrame({"y": range(8)}).metrics.split(order_by=days)


@pytest.mark.parametrize("dtype", ["object", "string", "category"])
def test_folds_named_by_text_do_not_silently_train_on_the_future(dtype):
    df = pd.DataFrame(
        {"x": 0, "y": [1, 2, 3], "fold": pd.Series(["Jan", "Feb", "Mar"], dtype=dtype)}
    )
    arguments = {"mean": DummyRegressor()}, ["x"], "y"
    assert df.metrics.cross_validate(*arguments)["mean"].to_list() == [2.5, 2, 1.5]
    with pytest.raises(fm.MetricsError, match='"fold" holds text such as "Jan"'):
        df.metrics.cross_validate(*arguments, forward=True)
    df["fold"] = pd.Series(OUT_OF_THE_ALPHABET[0], dtype=dtype)
    assert df.metrics.cross_validate(*arguments, forward=True)["mean"][1:].to_list() == [1, 1.5]


SERIES = pl.DataFrame(
    {"g": [*"aaabb"], "t": [3, 1, 2, 1, 2], "y": [7, 1, 3, 10, 20], "p": [8, 2, 4, 12, 18]}
)


@each_host
def test_the_total_of_mase_takes_no_step_from_one_series_to_the_next(host):
    table = call(host, SERIES, "mase", "y", "p", by="g", total=True, order_by="t")
    assert_columns(table, mase=[1 / 3, 2 / 10, (7 / 5) / (16 / 3)])


@each_host
def test_mase_takes_its_scale_from_the_same_series_of_the_training_frame(host):
    train = earlier(pl.DataFrame({"g": [*"cbbbc"], "t": [1, 3, 1, 2, 2], "y": [0, 8, 0, 2, 100]}))
    train = train.to_pandas() if host == "pandas" else train.lazy() if "lazy" in host else train
    table = call(host, SERIES, "mase", "y", "p", by="g", order_by="t", train=train)
    assert_columns(table, mase=[None, 2 / 4])
    table = call(host, SERIES, "mase", "y", "p", by="g", order_by="t", train=train, season=2)
    assert_columns(table, mase=[None, 2 / 8])


@each_host
def test_the_total_of_mase_pools_the_training_series_that_are_scored(host):
    train = earlier(pl.DataFrame({"g": [*"aabbbcc"], "t": range(7), "y": [0, 3, 0, 2, 8, 0, 100]}))
    train = train.to_pandas() if host == "pandas" else train
    table = call(host, SERIES, "mase", "y", "p", by="g", total=True, order_by="t", train=train)
    assert_columns(table, mase=[1 / 3, 2 / 4, (7 / 5) / (11 / 3)])
