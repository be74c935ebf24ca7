"""In overlapping windows, every expression scores as the accessor does on that window's rows."""

import math
from unittest.mock import patch

import numpy as np
import polars as pl
import pytest

import frame_metrics as fm
from frame_metrics._tables.expression import ScoreExpression
from tests.catalog.cases import CASES, PLAIN, despite_warnings
from tests.catalog.data import GROUPS, ordinary
from tests.support.agreement import assert_values

pytestmark = despite_warnings
ENGINES = ("in-memory", "streaming")
WIDTH = 4
NUMBERS = pl.col("y", "p", "y_above_0", "p_above_0")


def eventful_rows():
    """Stretches that leave nothing behind once a window has passed them, between ordinary ones."""
    stretches = [
        ordinary(6, 1),
        ordinary(5, 2).with_columns(pl.col("p", "p_above_0") * 1e12 / 7),
        GROUPS["perfect"],
        ordinary(5, 3).with_columns(pl.col("share") * 1e15 / 7, pl.col("times") * 1000),
        GROUPS["negative"],
        GROUPS["weightless"],
        ordinary(2, 4).with_columns(p=math.inf, p_above_0=math.inf),
        ordinary(6, 5).with_columns(NUMBERS * 1e-9),
        GROUPS["all missing"],
        GROUPS["gaps"].head(12),
    ]
    return pl.concat(stretches).with_columns(time=pl.int_range(pl.len())).rechunk()


ROWS = eventful_rows()
# Each window's rows written out, under the time at which it starts.
WRITTEN_OUT = pl.concat(
    ROWS[max(start, 0) : start + WIDTH].with_columns(start=start)
    for start in range(1 - WIDTH, ROWS.height)
)


@pytest.mark.parametrize("case", CASES, ids=str)
def test_a_window_scores_as_its_rows_alone(case):
    weight = "times" if case.name == "adjusted_mutual_info" else "share"
    for weighted in (None, weight) if case in PLAIN else (weight,):
        options = {"weight": weighted, **case.options}
        table = getattr(WRITTEN_OUT.metrics, case.name)(*case.arguments, by="start", **options)
        expected = dict(table.select("start", case.name).rows())
        score = getattr(fm, case.name)(*case.arguments, **options)
        rolled = ROWS.lazy().rolling("time", period=f"{WIDTH}i").agg(score)
        stepped = ROWS.lazy().group_by_dynamic("time", every="2i", period=f"{WIDTH}i").agg(score)
        # A difference is as exact as its terms. A sum of losses needs no such floor.
        floor = 1e-12 if case.definition.range[0] < 0 or case.family == "clusters" else 0
        for query, offset in ((rolled, 1 - WIDTH), (stepped, 0)):
            for engine in ENGINES if case in PLAIN else ENGINES[:1]:
                found = query.collect(engine=engine)
                wanted = [expected[time + offset] for time in found["time"]]
                assert_values(found[case.name], wanted, f"{engine}, {weighted}", floor)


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
        assert_values(found["me"], [math.fsum(own) / 7 for own in windows], floor=1e-13 * unit)


def test_whole_numbers_still_add_up_exactly():
    rng = np.random.default_rng(0)
    df = pl.DataFrame({"i": range(500), "y": 1, "w": rng.integers(0, 1000, 500)})
    found = df.rolling("i", period="9i").agg(fm.tp("y", "y", threshold=1, weight="w"))["tp"]
    assert found.to_list() == df["w"].rolling_sum(9, min_samples=1).to_list()


@pytest.mark.parametrize("engine", ENGINES)
def test_a_score_beside_whole_columns_is_not_computed_for_every_row(engine):
    sizes, score_lists = [], ScoreExpression._score_lists

    def counting(self, lists):
        sizes.append(lists.list.len().sum())
        return score_lists(self, lists)

    with patch.object(ScoreExpression, "_score_lists", counting):
        query = ordinary(200, 0).lazy().with_columns(fm.roc_auc("is_true", "score"))
        query.collect(engine=engine)
    assert sum(sizes) == 200
