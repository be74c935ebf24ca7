"""Keys that share a name."""

import datetime as dt

import polars as pl
import pytest

import frame_metrics as fm

FRAME = pl.DataFrame(
    {"day": [dt.datetime(2026, 3, 1), dt.datetime(2026, 3, 2)], "y": 0, "p": [1, 3]}
)


def test_series_are_renamed_as_the_error_says():
    in_pandas, days = FRAME.to_pandas(), FRAME["day"].dt
    of_pandas = in_pandas["day"].dt.year, in_pandas["day"].dt.month
    for frame, (year, month) in ((in_pandas, of_pandas), (FRAME, (days.year(), days.month()))):
        with pytest.raises(fm.MetricsError, match=r'\.rename\("day_key"\) to a Series'):
            frame.metrics.mae("y", "p", by=[year, month])
        found = frame.metrics.mae("y", "p", by=[year, month.rename("day_key")])
        assert [found[name].to_list() for name in ("day", "day_key", "mae")] == [[2026], [3], [2]]


def test_a_derived_key_is_not_told_to_become_its_column():
    year, month = pl.col("day").dt.year(), pl.col("day").dt.month()
    with pytest.raises(fm.MetricsError, match=r'\.alias\("day_key"\) to an expression') as refusal:
        FRAME.metrics.mae("y", "p", by=[year, month])
    assert 'pl.col("day")' not in str(refusal.value)
    assert FRAME.metrics.mae("y", "p", by=[year, month.alias("day_key")]).height == 1
