"""Ranked lists are scored and averaged in the engine."""

from math import inf, nan

import polars as pl
import pytest

import frame_metrics as fm
from tests.engines.remote.agreement import assert_agrees
from tests.families.search.lists import at_depths, random_lists, with_gaps

FRAME = with_gaps(random_lists(600, 40), "grade", "s", "q").with_columns(
    pl.col("s").round(0).replace({2.0: inf, -2.0: -inf, 3.0: nan}), w=pl.col("q") % 4
)
METRICS = [*at_depths(2, None), fm.metric("ndcg", k=5, gain="exponential")]


def test_no_query_leaves_the_engine(put, queries):
    assert_agrees(put, FRAME, "evaluate", "grade", "s", METRICS, per="q", weight="w")
    assert max(height for _, height in queries) == 1


def test_queries_come_to_the_driver_for_an_interval(put):
    assert_agrees(put, FRAME, "map_at_k", "grade", "s", k=5, per="q", ci=0.9)


def test_a_weight_that_differs_within_a_query_is_refused(put):
    with pytest.raises(fm.MetricsError, match="in only some rows of a query"):
        fm.on(put(FRAME)).mrr("grade", "s", per="q", weight="grade")


def test_negative_grades_and_queries_with_nothing_relevant(put):
    frame = FRAME.with_columns(pl.col("grade") - 2)
    assert_agrees(put, frame, "evaluate", "grade", "s", ["ndcg", "dcg", "mrr"], per="q")


def test_models_are_held_to_the_same_items_query_by_query(put):
    frame = pl.DataFrame({"m": [*"aaabbb"], "q": [1, 1, 2, 1, 2, 2], "grade": 1, "s": 0.5})
    with pytest.raises(fm.MetricsError, match="has no row for at least 1 of the relevant items"):
        fm.on(put(frame)).mrr("grade", "s", per="q", model="m")
