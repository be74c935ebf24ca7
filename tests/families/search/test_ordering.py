"""Every way to the top of a list gives the references' values, and a call takes it once."""

from itertools import product
from math import inf
from unittest.mock import patch

import polars as pl
import pytest

import frame_metrics as fm
from frame_metrics._families.search import grades, ordering
from frame_metrics._kernels import threads
from tests.catalog.cases import reference
from tests.families.search.lists import NAMES, at_depths, each_query, random_lists, with_gaps
from tests.support.agreement import assert_values

row, score, grade = pl.int_range(pl.len()), pl.col("s"), pl.col("grade")
SHAPES = {
    "any order": lambda frame: frame,
    "rising": lambda frame: frame.sort("q", "s"),
    "falling": lambda frame: frame.sort("s", descending=True),
    "queries in turn": lambda frame: frame.with_columns(q=row % 10),
    "one long list": lambda frame: frame.with_columns(q=pl.when(row < 25).then("q").otherwise(0)),
    "gaps": lambda frame: with_gaps(frame, "grade", "s", share=0.5),
    "NaN": lambda frame: with_gaps(frame.cast(pl.Float32), "grade", "s").fill_null(float("nan")),
    "few retrieved": lambda frame: with_gaps(frame, "s", share=0.95),
    "ties": lambda frame: frame.with_columns(score.round(0).cast(pl.Int8)),
    "infinite scores": lambda frame: frame.with_columns(
        pl.when(score > 2).then(inf).when(score < 1.5).then(-inf).otherwise(score).alias("s")
    ),
    "signed zeros": lambda frame: frame.with_columns(score * 0.0),
    "close scores": lambda frame: frame.with_columns(1e9 + score / 1000),
    "Boolean": lambda frame: frame.with_columns(grade > 1, score > 0),
    "negative grades": lambda frame: frame.with_columns(grade - 1),
    "only negative grades": lambda frame: frame.with_columns(-1 - grade),
    "negative fractions": lambda frame: frame.with_columns(grade - 1.5),
    "fractions": lambda frame: frame.with_columns(grade * 0.5),
    "one fraction": lambda frame: frame.with_columns(grade + (row == 590) / 2),
    "amounts": lambda frame: frame.with_columns(grade * (row % 97)),
    "chunks": lambda frame: pl.concat(frame.iter_slices(50), rechunk=False),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_shapes_of_input_in_many_blocks(shape):
    frame = SHAPES[shape](random_lists())
    lists = frame.cast(pl.Float64).fill_nan(None).group_by("q").agg("grade", "s").sort("q")
    for depths in ((1,), (3, 5), (40,), (10**12, None)):
        with patch.object(threads, "BLOCK_ROWS", 37):
            table = each_query("polars", frame, at_depths(*depths))
        for name, k in product(NAMES, depths):
            expected = [reference("search", name, *query, k=k) for query in lists.drop("q").rows()]
            assert_values(table[f"{name}@{k}"], expected, f"{name}@{k}", floor=0)


def spy(module, name):
    return patch.object(module, name, wraps=getattr(module, name))


def test_a_call_orders_once_for_each_model_and_once_for_the_ideal():
    frame = random_lists().with_columns(other=-score)
    with (
        spy(ordering, "ranked") as ranked,
        spy(grades, "grade_counts") as ideal,
    ):
        frame.metrics.evaluate("grade", ["s", "other"], at_depths(1, 5), per="q", total=True)
    assert (ranked.call_count, ideal.call_count) == (2, 1)


def test_only_about_the_top_is_sorted():
    frame = random_lists(rows=20_000, queries=20).with_columns(grade * 0.5)
    with spy(ordering, "falling_order") as sort:
        frame.metrics.ndcg("grade", "s", k=10, per="q")
    assert sort.call_count == 2
    assert all(len(made.args[2]) < 2 * 10 * 20 for made in sort.call_args_list)


@pytest.mark.parametrize("gain", ["linear", "exponential"])
def test_a_perfect_order_scores_exactly_one(gain):
    metrics = [fm.metric("ndcg", gain=gain), "map_at_k", "recall_at_k", "hit_rate"]
    table = each_query("polars", random_lists().with_columns(s=grade), metrics)
    assert set(table[:, -4:].unpivot()["value"]) == {1}


def test_exponential_gain_keeps_the_digits_of_a_tiny_relevance():
    frame = pl.DataFrame({"q": 0, "grade": [1e-9, 9e-6, 2e-5], "s": [3, 2, 1]})
    for k in (1, 2, 3):
        expected = reference("search", "dcg", *frame.drop("q"), k=k, gain="exponential")
        found = frame.metrics.dcg("grade", "s", k=k, gain="exponential", per="q")
        assert_values([found], [expected], floor=0)
