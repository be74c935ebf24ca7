"""Small cases of errors whose answers can be worked out on paper, on every host."""

from math import inf, log, nan, sqrt

import numpy as np
import polars as pl
import pytest

from tests.support.agreement import assert_columns
from tests.support.hosts import HOSTS, call
from tests.support.known import assert_one_number, assert_scores

pytestmark = pytest.mark.parametrize("host", HOSTS)


def test_one_model_over_and_one_under(host):
    columns = {"y": [2] * 6, "over": [2, 2, 3, 3, 3, 2], "under": [2, 2, 1, 1, 1, 2]}
    msle = [log(4 / 3) ** 2 / 2, log(3 / 2) ** 2 / 2]
    models = ["over", "under"]
    assert_scores(host, columns, models, me=[-0.5, 0.5], mae=[0.5, 0.5], mse=[0.5, 0.5])
    assert_scores(host, columns, models, rmse=[sqrt(0.5)] * 2, msle=msle, rmsle=np.sqrt(msle))
    assert_scores(host, columns, models, mape=[0.25, 0.25], smape=[0.2, 1 / 3])
    table = call(host, pl.DataFrame(columns), "mae", "y", models)
    assert_columns(table, model=models, n=[6, 6])


def test_one_large_error_against_two_small(host):
    columns = {"y": [1, 2, 1, 1, 1, 1], "a": [1.0, 1.5, 1.5, 1, 1, 1], "b": [1, 3, 1, 1, 1, 1]}
    assert_scores(host, columns, ["a", "b"], mae=[1 / 6, 1 / 6], mse=[1 / 12, 1 / 6])


def test_errors_that_cancel(host):
    assert_scores(host, {"y": [0, 5, 6, 3], "p": [2.0, 3, 4, 5]}, "p", me=[0], mae=[2])


NUMBERS = {
    "unsigned differences": (
        {"y": np.uint8([3, 200, 10]), "p": np.uint8([5, 100, 40])},
        "mse",
        {},
        10904 / 3,
    ),
    "constant truth": ({"y": [0.1, 0.1, 0.1], "p": [0.1, 0.2, 0.3]}, "r2", {}, nan),
    "zero truth": ({"y": [0, 2, 4], "p": [1, 1, 5]}, "mape", {}, inf),
    "zero truth skipped": ({"y": [0, 2, 4], "p": [1, 1, 5]}, "mape", {"zeros": "skip"}, 0.375),
    "both zero": ({"y": [0, 1], "p": [0, 3]}, "smape", {}, 0.5),
}


@pytest.mark.parametrize("case", NUMBERS.values(), ids=NUMBERS)
def test_one_number(host, case):
    assert_one_number(host, *case)
