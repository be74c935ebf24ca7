"""Small frames whose scores can be worked out on paper, and the checks of those scores."""

from math import nan

import numpy as np
import polars as pl
import pytest

from tests.support.agreement import assert_columns
from tests.support.hosts import call

PETS = {
    "y": ["cat", "cat", "cat", "dog", "cat", "dog", "dog", "cat", "dog", "cat"],
    "s": [0.75, 0.31, 0.69, 0.42, 0.54, 0.36, 0.78, 0.82, 0.11, 0.49],
}
CAT_FROM_60 = {"threshold": 0.6, "pos_label": "cat"}


def two_by_two(tn, fp, fn, tp):
    counts = [tn, fp, fn, tp]
    return pl.DataFrame(
        {"y": np.repeat([0, 0, 1, 1], counts), "p": np.repeat([0, 1, 0, 1], counts)}
    )


def assert_scores(host, columns, pred, options=None, **expected):
    table = call(host, pl.DataFrame(columns), "evaluate", "y", pred, [*expected], **options or {})
    assert_columns(table, **expected)


def assert_one_number(host, columns, metric, options, expected):
    """Of the metric's own method, on the first two columns."""
    frame = pl.DataFrame(columns)
    first, second = frame.columns
    value = call(host, frame, metric, ["x"] if first == "x" else first, second, **options)
    if host.startswith("lazy"):
        value = value[metric].fill_null(nan).item()
    assert isinstance(value, float)
    assert value == pytest.approx(expected, rel=1e-9, nan_ok=True)
