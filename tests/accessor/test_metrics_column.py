"""A column or an attribute that shares the accessor's name.

What the host does with any other name is the reference.
"""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pandas.testing import assert_frame_equal

import frame_metrics as fm


def frame(name="metrics"):
    return pd.DataFrame({name: [1, 2], "p": [1, 5], "g": "a"})


@pytest.mark.parametrize("value", [["x", "y"], 0, None, pd.Series([7, 8], [1, 0])], ids=type)
def test_a_write_goes_to_the_column(value):
    found, expected = frame(), frame("other")
    found.metrics = expected.other = value
    assert_frame_equal(found, expected.rename(columns={"other": "metrics"}))
    assert found.metrics.mae("p", "p") == 0


def test_a_write_of_the_wrong_length_is_refused():
    with pytest.raises(ValueError, match="Length of values"):
        frame().metrics = [1, 2, 3]


def test_a_write_goes_to_the_top_level_of_the_columns():
    df = pd.DataFrame({("metrics", "a"): [1], ("metrics", "b"): [2], ("p", ""): [3]})
    df.metrics = 0
    assert df.to_numpy().tolist() == [[0, 0, 3]]


@pytest.mark.parametrize(
    "use",
    [
        lambda df: df.metrics == 1,
        lambda df: df.metrics != 1,
        lambda df: df.metrics > 1,
        lambda df: df["p"] == df.metrics,
        lambda df: df.metrics + 1,
        lambda df: df.metrics[0],
        lambda df: df.metrics.__setitem__(0, 9),
        lambda df: df.metrics.mean(),
        lambda df: df.assign(copy=df.metrics),
        lambda df: list(df.metrics),
        lambda df: np.asarray(df.metrics),
        lambda df: delattr(df, "metrics"),
    ],
)
def test_the_accessor_does_not_pass_for_the_column(use):
    df = frame()
    with pytest.raises((fm.MetricsError, AttributeError), match=r'write df\["metrics"\]'):
        use(df)
    assert_frame_equal(df, frame())


def test_the_accessor_and_the_other_ways_to_the_column_work():
    df = frame()
    assert df.metrics.mae("metrics", "p") == fm.on(df).mae("metrics", "p") == 1.5
    assert df.groupby("g").metrics.sum().tolist() == [3]
    assert df.rolling(2).metrics.sum()[1] == 3
    assert df.query("metrics > 1")["p"].tolist() == [5]
    assert df.iloc[1].metrics == list(df.itertuples())[1].metrics == 2


def test_without_the_column_a_write_makes_an_attribute():
    df = frame("y")
    with pytest.warns(fm.MetricsWarning, match="makes no column"):
        df.metrics = {"mae": 1}
    assert (df.metrics, list(df)) == ({"mae": 1}, ["y", "p", "g"])
    assert df.copy().metrics.mae("y", "p") == fm.on(df).mae("y", "p") == 1.5
    del df.metrics
    assert df.metrics.mae("y", "p") == 1.5


def test_a_subclass_keeps_its_metadata():
    class Run(pd.DataFrame):
        _metadata = ["metrics"]  # noqa: RUF012
        _constructor = property(lambda self: Run)

    run = Run(frame())
    run.metrics = ["mae", "r2"]
    assert run.copy().metrics == ["mae", "r2"]
    assert run.copy()["metrics"].tolist() == [1, 2]


@pytest.mark.parametrize("kind", [pl.DataFrame, pl.LazyFrame])
def test_polars_has_no_columns_as_attributes(kind):
    df = kind({"metrics": [1], "other": [1]})
    df.metrics = df.other = [2]
    assert df.metrics == df.other
    assert df.lazy().collect().row(0) == (1, 1)
