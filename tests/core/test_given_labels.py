"""A label given as an argument matches by value, in whatever form the caller took it."""

import datetime as dt
from decimal import Decimal
from uuid import UUID

import numpy as np
import pandas as pd
import polars as pl
import pytest

import frame_metrics as fm
from tests.support.hosts import HOSTS, call

TRUTH, PRED = [0, 1, 1, 1, 0, 1], [0, 1, 0, 1, 0, 1]
# Actual 1 then 0, each against predicted 1 then 0.
COUNTS = [3, 1, 0, 2]
PAIRS = {
    "UUID": pd.Series([UUID(int=7), UUID(int=8)]),
    "interval": pd.Series(pd.cut([1, 7], [0, 2.5, 10])),
    "period": pd.Series(pd.period_range("2024-01", periods=2, freq="M")),
    "nanoseconds": pd.Series(["2024-01-01", "2024-02-01"], dtype="datetime64[ns]"),
    "duration": pd.Series(pd.to_timedelta([1, 2], "h")),
    "date": pd.Series([dt.date(2024, 1, 1), dt.date(2024, 1, 2)]),
    "Decimal": pd.Series([Decimal("3.0"), Decimal("4.0")]),
    "long double": pd.Series([3, 4], dtype=np.longdouble),
}


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("dtype", [pl.Int8, pl.Float64, pl.Boolean, pl.Decimal(4, 1)])
@pytest.mark.parametrize("kind", [int, float, bool, Decimal, np.float32])
def test_numbers_of_any_type(host, dtype, kind):
    frame = pl.DataFrame({"y": TRUTH, "p": PRED}).cast(dtype)
    found = call(host, frame, "confusion_matrix", "y", "p", labels=[kind(1), kind(0)])
    assert found["count"].to_list() == COUNTS
    assert found["actual"].to_list() == [1, 1, 0, 0]


def test_labels_from_a_column_with_a_gap_name_whole_columns():
    frame = pd.DataFrame({"y": [0, 1, None], "p": [0, 1, 1]})
    found = frame.metrics.confusion_matrix("y", "p", frame["y"].dropna().unique(), wide=True)
    assert found.to_dict("list") == {"actual": [0, 1], "0": [1, 0], "1": [0, 1]}


@pytest.mark.parametrize("taken", [pd.Series.to_list, pd.Series.to_numpy])
@pytest.mark.parametrize("kind", PAIRS)
def test_labels_taken_from_the_column(kind, taken):
    values = PAIRS[kind]
    frame = pd.DataFrame({"y": values.array[TRUTH], "p": values.array[PRED], "x": PRED})
    no, yes = taken(values)
    assert frame.metrics.recall("y", "p", pos_label=yes) == 3 / 4
    assert frame.metrics.confusion_matrix("y", "p", [yes, no])["count"].to_list() == COUNTS
    assert frame.metrics.inertia(["x"], "y", noise=no) == pytest.approx(3 / 4)
    scores = fm.class_scores({yes: "x", no: 1 - pl.col("x")})
    assert frame.metrics.top_k_accuracy("y", scores, k=1) == 5 / 6


@pytest.mark.parametrize(
    "ask",
    [
        lambda m, label: m.f1("y", "p", pos_label=label),
        lambda m, label: m.roc_curve("y", "p", pos_label=label),
        lambda m, label: m.inertia(["y"], "p", noise=label),
        lambda m, label: m.confusion_matrix("y", "p", labels=[0, label]),
    ],
)
@pytest.mark.parametrize(
    ("label", "cause"),
    [
        *((gap, "missing value") for gap in (np.nan, pd.NA, pd.NaT, np.datetime64("NaT", "s"))),
        *((many, "one label") for many in ([1], (1,), np.array([1, 0]), pl.lit(1))),
        *((huge, "too large") for huge in (2**127, np.inf, Decimal("Infinity"))),
    ],
    ids=lambda value: type(value).__name__,
)
def test_what_is_no_label(ask, label, cause):
    with pytest.raises(fm.MetricsError, match=cause):
        ask(pl.DataFrame({"y": TRUTH, "p": PRED}).metrics, label)


@pytest.mark.parametrize(("labels", "cause"), [([0, 0.5], "fractional"), ([2.0, 3.0], "none of")])
def test_labels_that_cannot_occur(labels, cause):
    with pytest.raises(fm.MetricsError, match=cause):
        pl.DataFrame({"y": TRUTH, "p": PRED}).metrics.confusion_matrix("y", "p", labels)
