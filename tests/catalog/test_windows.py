"""In overlapping windows, every expression scores as the accessor does on that window's rows."""

import math

import polars as pl
import pytest

import frame_metrics as fm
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
    weight = case.weight("times" if case.name == "adjusted_mutual_info" else "share")
    for weighted in (None, weight) if case in PLAIN and weight else (weight,):
        options = {"weight": weighted, **case.options}
        method = getattr(WRITTEN_OUT.metrics, case.name)
        table = method(*case.arguments, by="start", **options, **case.per("start"))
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
