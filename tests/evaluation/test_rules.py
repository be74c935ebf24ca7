"""What every evaluation does with missing values, null keys, totals and invalid rows."""

from math import nan

import numpy as np
import polars as pl
import pytest

import frame_metrics as fm
from tests.support.agreement import assert_columns
from tests.support.hosts import HOSTS, call
from tests.support.known import PETS

pytestmark = pytest.mark.parametrize("host", HOSTS)
ERRORS = {
    "log domain": ({"y": [1, 3], "guess": [1, -4]}, "msle", ("y", "guess"), {}, "guess"),
    "negative weight": (
        {"y": [1, 2], "p": [1, 3], "exposure": [1, -1]},
        "mae",
        ("y", "p"),
        {"weight": "exposure"},
        "exposure.*negative",
    ),
    "numbers as text": ({"price": ["12,5", "3"], "p": [1, 3]}, "mae", ("price", "p"), {}, "price"),
    "misspelt column": ({"y": [1], "y_hat": [1]}, "mae", ("y", "yhat"), {}, "yhat.*y_hat"),
    "no positive label": (PETS, "roc_auc", ("y", "s"), {}, "cat.*pos_label"),
    "scores as labels": ({"y": [1, 0], "p": [0.8, 0.3]}, "f1", ("y", "p"), {}, "threshold"),
}


@pytest.mark.parametrize("case", ERRORS.values(), ids=ERRORS)
def test_error(host, case):
    columns, metric, arguments, options, words = case
    with pytest.raises(fm.MetricsError, match=words):
        call(host, pl.DataFrame(columns), metric, *arguments, **options)


def test_missing_predictions(host):
    frame = pl.DataFrame({"y": [1, 2, 3, 10], "p": [2.0, None, 5, nan]})
    table = call(host, frame, "evaluate", "y", "p", metrics=["mse", "r2"])
    assert_columns(table, n=[2], n_missing=[2], mse=[2.5], r2=[-1.5])


def test_null_key_and_pooled_total(host):
    frame = pl.DataFrame({"g": ["a", "a", None], "y": [1, 1, 7], "p": [0, 0, 0]})
    table = call(host, frame, "mae", "y", "p", by="g", total=True)
    assert_columns(table, g=["a", None, None], is_total=[False, False, True])
    assert_columns(table, n=[2, 1, 3], mae=[1, 7, 3])


@pytest.mark.parametrize("weight", [0.1, 1 / 3, 0.7])
def test_equal_fractional_weights_leave_quantiles_where_they_are(host, weight):
    frame = pl.concat(
        pl.DataFrame({"g": n, "y": np.arange(n) % 2, "s": np.arange(n) / n, "w": weight})
        for n in range(2, 30)
    )
    for arguments in [("median_ae", "y", "s"), ("calibration_curve", "y", "s", 4, "quantile")]:
        plain = call("polars", frame, *arguments, by="g")
        assert_columns(call(host, frame, *arguments, by="g", weight="w"), **plain.to_dict())
