"""A sum in a sliding window holds nothing of the rows that the window has passed."""

import math

import numpy as np
import polars as pl
import pytest

import frame_metrics as fm
from tests.support.agreement import assert_values


def test_a_window_without_sales_has_no_wape():
    df = pl.DataFrame({"i": range(7), "y": [6.2, 14.4, 29.3, 27.7, 0, 0, 0], "p": 1.0})
    assert df.rolling("i", period="3i").agg(fm.wape("y", "p"))["wape"][-1] is None


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
@pytest.mark.parametrize("spike", [1e3, 1e8, 1e16, 1e37])
def test_a_spike_leaves_no_trace_in_later_windows(spike, unit):
    for seed in range(8):
        rng = np.random.default_rng(seed)
        errors = rng.normal(0.5, 1, 600) * unit
        errors[100:300:5] *= spike
        df = pl.DataFrame({"i": range(600), "y": errors, "p": 0})
        found = df.select(
            getattr(fm, name)("y", "p").rolling("i", period="7i") for name in ("me", "mae", "rmse")
        )[6:]
        windows = np.lib.stride_tricks.sliding_window_view(errors, 7)
        assert_values(found["mae"], np.abs(windows).mean(axis=1), floor=0)
        assert_values(found["rmse"], np.sqrt((windows**2).mean(axis=1)), floor=0)
        assert_values(
            found["me"], [math.fsum(window) / 7 for window in windows], floor=1e-13 * unit
        )


def test_whole_numbers_still_add_up_exactly():
    rng = np.random.default_rng(0)
    df = pl.DataFrame({"i": range(500), "y": 1, "w": rng.integers(0, 1000, 500)})
    found = df.rolling("i", period="9i").agg(fm.tp("y", "y", threshold=1, weight="w"))["tp"]
    assert found.to_list() == df["w"].rolling_sum(9, min_samples=1).to_list()
