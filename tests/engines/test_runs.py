"""Keys that come in long runs are grouped by the first row of each, to the same result."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from frame_metrics._engines.runs import run_starts
from tests.support.hosts import call, forced_kernels

KEYS = {
    "sorted": {"a": ["a", "b", "c"]},
    "unsorted": {"a": ["c", "a", "b"]},
    "a group in two runs": {"a": ["a", "b", "a"]},
    "a null first": {"a": [None, 1, 2]},
    "NaN, null and both zeros": {"a": [-0.0, 0.0, np.nan, None]},
    "flags": {"a": [False, True]},
    "an Enum": {"a": pl.Series([*"abc"], dtype=pl.Enum([*"cba"]))},
    "a Categorical": {"a": pl.Series([*"cab"], dtype=pl.Categorical)},
    "two sorted keys": {"a": [1, 1, 2], "b": ["x", "y", "x"]},
    "only the first key sorted": {"a": [1, 1, 2], "b": ["y", "x", "x"]},
}


@pytest.mark.parametrize("name", KEYS)
def test_groups_are_those_of_polars(name):
    firsts = pl.DataFrame(KEYS[name])
    frame = firsts[np.repeat(np.arange(firsts.height), 40)].with_columns(y=pl.int_range(pl.len()))
    with forced_kernels():
        assert run_starts([frame[key] for key in firsts.columns]) is not None
    found = call("kernels", frame, "mean_truth", "y", "y", by=firsts.columns)
    groups = frame.fill_nan(None).group_by(firsts.columns).agg(mean_truth=pl.mean("y"))
    assert_frame_equal(found.drop("n", "n_missing"), groups.sort(firsts.columns, nulls_last=True))


def test_short_runs_are_left_to_the_usual_way():
    with forced_kernels():
        assert run_starts([pl.Series(range(99))]) is None
        assert run_starts([pl.Series([0] * 2000 + [*range(9000)])]) is None
