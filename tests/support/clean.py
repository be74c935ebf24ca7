"""One clean table with a gap in every column, and a way to compare results across dtypes."""

import pandas as pd
import polars as pl
import pytest

NUMBERS = {
    "y": [0, 1, 1, 0, 1, 0, None, 1, 0, 1, 0, 1],
    "p": [0, 1, 0, 0, 1, 1, 1, None, 0, 1, 1, 0],
    "s": [3, 120, 7, 7, 100, 90, 5, 6, None, 2, 1, 0],
    "w": [1, 2, 100, 0, 120, 1, 1, 2, 3, None, 2, 1],
    "g": [10, 2, 10, 2, 10, 2, 10, 2, 10, 2, None, None],
}
WHOLE = {name: [value or 0 for value in values] for name, values in NUMBERS.items()}
TEXT = {
    "y": ["b", "c", "c", "b", None, "d", "b", "c"],
    "p": ["b", "c", "a", "c", "b", "a", None, "c"],
    "g": ["z", "x", "z", "x", "z", "x", None, None],
}
NUMBER_CALLS = [
    lambda m: m.mse("s", "w", weight="w", by="g", total=True),
    lambda m: m.roc_auc("y", "s", weight="w", by="g"),
    lambda m: m.f1("y", "p", weight="w", by=["g", "y"]),
    lambda m: m.classification_report("y", "p", weight="w", by="g"),
    lambda m: m.cluster_scores(["s", "w"], "p", truth="y"),
]
TEXT_CALLS = [
    lambda m: m.f1("y", "p", average="macro", by="g", total=True),
    lambda m: m.recall("y", ["p"], pos_label="c"),
    lambda m: m.kappa("y", ["p"]),
    lambda m: m.classification_report("y", "p", by="g"),
    lambda m: m.confusion_matrix("y", "p"),
    lambda m: m.class_distribution("y"),
    lambda m: m.adjusted_rand("y", ["p"]),
]


_RESULTS = {}


def clean_result(call, columns):
    """A call's result on a clean polars frame, computed once for all the forms held against it."""
    key = call, str(columns)
    if key not in _RESULTS:
        _RESULTS[key] = call(pl.DataFrame(columns).metrics)
    return _RESULTS[key]


def records(result):
    """A result's rows as plain values, with None for every kind of gap."""
    if isinstance(result, pl.LazyFrame):
        result = result.collect()
    if isinstance(result, pl.DataFrame):
        rows = result.rows()
    else:
        rows = result.astype(object).to_numpy().tolist()
    return [[None if pd.isna(value) else value for value in row] for row in rows]


def assert_same(found, expected):
    assert list(found.columns) == list(expected.columns)
    for row, expected_row in zip(records(found), records(expected), strict=True):
        assert row == expected_row or row == [
            pytest.approx(value, rel=1e-12) if isinstance(value, float) else value
            for value in expected_row
        ]
