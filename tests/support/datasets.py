"""Predictions on two of scikit-learn's data sets, in groups, and a table's check group by group."""

from functools import cache

import numpy as np
import polars as pl
from sklearn.cluster import KMeans
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.naive_bayes import GaussianNB

from tests.support.agreement import assert_columns
from tests.support.hosts import call

PIXELS = [f"pixel{i}" for i in range(64)]


def _grouped(columns):
    frame, rng = pl.DataFrame(columns), np.random.default_rng(0)
    return frame.with_columns(
        g=rng.integers(0, 3, frame.height), w=rng.uniform(0.1, 3, frame.height)
    )


@cache
def cancer():
    x, y = load_breast_cancer(return_X_y=True)
    scores = GaussianNB().fit(x[:, 1:2], y).predict_proba(x[:, 1:2])[:, 1]
    return _grouped({"y": y, "s": scores.round(2), "fine": scores})


@cache
def digits():
    x, y = (part[:450] for part in load_digits(return_X_y=True))
    columns = {
        "y": y,
        "p": GaussianNB().fit(x[:100], y[:100]).predict(x),
        **{f"k{k}": KMeans(k, n_init=1, random_state=0).fit_predict(x) for k in (4, 10)},
    }
    return _grouped(columns | dict(zip(PIXELS, x.T, strict=True)))


def assert_each_group(host, frame, weight, expected, method, *args, **options):
    """`expected(rows, weights)` gives the columns of one group's part of the table."""
    table = call(host, frame, method, *args, by="g", weight=weight, **options)
    assert table["g"].is_sorted()
    for (key,), rows in frame.group_by("g"):
        columns = expected(rows, rows[weight].to_numpy() if weight else None)
        assert table.columns == ["g", *columns]
        assert_columns(table.filter(g=key), **columns)
    return table
