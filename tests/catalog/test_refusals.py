"""Invalid input raises an error that names the column, the fault and the way out."""

from math import inf

import polars as pl
import pytest

import frame_metrics as fm
from tests.catalog.cases import PLAIN
from tests.catalog.refusals import ROWS, assert_refused, with_value


@pytest.mark.parametrize("case", PLAIN, ids=str)
def test_invalid_weights(case):
    assert_refused(with_value("times", -2), case, '"times".*negative.*-2', weight="times")
    assert_refused(with_value("times", inf), case, '"times" holds inf', ["lazy"], weight="times")
    assert_refused(ROWS, case, '"guess" holds text', ["polars"], weight="guess")


@pytest.mark.parametrize(
    "case",
    [c for c in PLAIN if c.family in ("regression", "forecasts", "geometry") and c.reads_first],
    ids=str,
)
def test_an_infinite_truth_or_feature(case):
    column = case.columns[0]
    assert_refused(with_value(column, inf), case, f'"{column}" holds inf.*cannot be infinite')


@pytest.mark.parametrize(
    "case", [c for c in PLAIN if c.family not in ("labels", "clusters")], ids=str
)
def test_text_for_numbers_is_refused_at_the_call(case):
    column = case.columns[0 if case.family == "geometry" or not case.reads_first else 1]
    lazy = ROWS.cast({column: pl.String}).lazy()
    with pytest.raises(fm.MetricsError, match=f'"{column}" holds text.*needs numbers'):
        getattr(lazy.metrics, case.name)(*case.arguments, **case.options, **case.per())
