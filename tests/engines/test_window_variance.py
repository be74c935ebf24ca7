"""The variance of a bare expression keeps its digits at any offset, in one pass."""

from fractions import Fraction

import numpy as np
import polars as pl
import pytest

import frame_metrics as fm
from tests.support.agreement import assert_values


def unexplained(truth, pred):
    """1 − R², exactly. R² itself cancels near 0, so its digits say little about the variance's."""
    truth, pred = ([*map(Fraction, values)] for values in (truth, pred))
    mean = sum(truth) / len(truth)
    spread = sum((y - mean) ** 2 for y in truth)
    errors = sum((y - p) ** 2 for y, p in zip(truth, pred, strict=True))
    return float(errors / spread) if spread else None


# Powers of two and odd multiples of a half step lie where the leading bits change.
OFFSETS = [0, 1e3, 1e6, -1e9, 1e12, 2.0**40, 2.0**40 + 2.0**22, -(2.0**46) - 2.0**10, 1.7e15]


@pytest.mark.parametrize("engine", ["streaming", "in-memory"])
@pytest.mark.parametrize("offset", OFFSETS)
def test_r2_at_an_offset_in_groups_and_in_windows(engine, offset):
    random = np.random.default_rng(0)
    truth = offset + random.normal(0, 3, 120)
    truth[40:60] = truth[40]
    truth[70] = 1e20
    pred = truth + random.normal(0, 2, 120)
    rows = pl.LazyFrame({"time": np.arange(120), "y": truth, "p": pred})
    score = (1 - fm.r2("y", "p")).alias("r2")

    grouped = rows.group_by(pl.col("time") // 20).agg(score).sort("time").collect(engine=engine)
    expected = [unexplained(truth[i : i + 20], pred[i : i + 20]) for i in range(0, 120, 20)]
    assert_values(grouped["r2"], expected, "in groups")

    rolled = rows.rolling("time", period="8i").agg(score).collect(engine=engine)
    windows = [slice(max(end - 8, 0), end) for end in range(1, 121)]
    expected = [unexplained(truth[window], pred[window]) for window in windows]
    assert_values(rolled["r2"], expected, "in windows")


@pytest.mark.parametrize("metric", [fm.r2, fm.explained_variance])
def test_from_polars_2_no_window_is_written_out(metric):
    rows = pl.LazyFrame({"time": [0], "y": [1.0], "p": [1.0]})
    plan = rows.rolling("time", period="8i").agg(metric("y", "p")).explain()
    assert ("implode" in plan) == pl.__version__.startswith("1.")
