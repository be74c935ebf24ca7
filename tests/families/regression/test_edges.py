"""The seams between a formula's branches, and limits that ordinary data does not reach."""

import numpy as np
import polars as pl
import pytest

from tests.catalog.cases import Case
from tests.support.agreement import assert_columns, assert_values
from tests.support.hosts import HOSTS, call

pytestmark = pytest.mark.parametrize("host", HOSTS)


@pytest.mark.parametrize(
    "case",
    [Case(name, "y", "p") for name in ("log_cosh", "msle")]
    + [Case("tweedie_deviance", "y", "p", {"power": power}) for power in (-2, 1, 1.5, 2, 3, 8)],
    ids=str,
)
def test_errors_of_every_size(host, case):
    sizes = np.array([1e-12, 1e-6, 1e-4, 0.003, 0.004, 0.0099, 0.0101, 0.05, 0.9])
    frame = pl.DataFrame({"y": 1 + np.r_[sizes, -sizes, 1e3], "p": 1.0}).with_row_index("g")
    table = call(host, frame, case.name, "y", "p", by="g", **case.options)
    assert_values(table[case.name], map(case.expected, frame.iter_slices(1)), floor=0)


@pytest.mark.parametrize("name", ["r2", "explained_variance", "ccc", "d2_tweedie"])
def test_spreads_at_every_offset(host, name):
    # One call for each, since a single group at a large offset sends all to the second pass.
    y, p = np.random.default_rng(0).normal(size=(2, 20))
    for offset in (1e1, 1e2, 1e3, 1e4, 1e5, 1e7, 1e12):
        frame = pl.DataFrame({"y": y + offset, "p": y + p + offset})
        table = call(host, frame, "evaluate", "y", "p", [name])
        assert_values(table[name], [Case(name, "y", "p").expected(frame)], offset)


def test_a_mean_truth_outside_the_domain_has_no_d2(host):
    frame = pl.DataFrame({"g": [1, 1, 2, 2], "y": [-3, 1, -1, 1], "p": 1})
    for power in (-1, -2):
        table = call(host, frame, "d2_tweedie", "y", "p", by="g", power=power)
        assert_columns(table, d2_tweedie=[None, None])
