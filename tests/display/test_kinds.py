"""Each maker gives the columns that its kind declares, and their order hides no kind."""

import random
import re

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import frame_metrics as fm
from frame_metrics._display.reading.kinds import every_kind
from frame_metrics._display.reading.recognition import recognise
from frame_metrics._display.stored_charts import DRAWN
from tests.display.gallery import marks
from tests.display.stored_results import (
    CALLS,
    CLASSES,
    CURVES,
    FEATURES,
    MODELS,
    Read,
    result,
    rows,
)

BY_CLASS = {"m": fm.class_scores({0: "not_s", 1: "s"})}
ROLLED_UP = {"by": "shop", "total": "rollup"}
# For the kinds whose usual call leaves out a declared column, a call that gives them all.
FULLEST = {
    "evaluate": lambda m: m.mae("y", MODELS, per="fold", **ROLLED_UP),
    "evaluate_long": lambda m: m.evaluate(
        "y", MODELS, ["mae"], long=True, per="unit", ci=0.9, **ROLLED_UP
    ),
    "cluster_scores": lambda m: m.cluster_scores(FEATURES, CLASSES, metrics="inertia", **ROLLED_UP),
    "cluster_summary": lambda m: m.cluster_summary(FEATURES, CLASSES, "t"),
    "compare": lambda m: m.compare("y", MODELS, ["mae"], per="unit", adjust="holm"),
    "drift": lambda m: m.drift(["y"], rows(1), adjust="bh"),
    "worst_slices": lambda m: m.worst_slices("y", MODELS, ["t"], "mae", holdout=rows(1)),
    "disparity": lambda m: m.disparity("t", CLASSES, "fold", ["recall"], ci=0.9),
    "check": lambda m: m.check("y", "q", baseline="p", margin={"mae": 1}, by="shop"),
    "best_threshold": lambda m: m.best_threshold("t", ["s"], cost={"fp": 1, "fn": 2}),
    "calibration_curve": lambda m: m.calibration_curve("t", BY_CLASS, ci=0.9),
    "confusion_matrix_wide": lambda m: m.confusion_matrix("t", CLASSES, wide=True),
    "quantile_calibration": lambda m: m.quantile_calibration("y", {"m": fm.quantiles({0.5: "p"})}),
    **{
        name: lambda m, name=name: getattr(m, name)("t", BY_CLASS)
        for name in (*CURVES, "threshold_table", "gains_table")
    },
}


def backwards(table):
    return table.select(reversed(table.columns))


def words(table):
    """Those of each row of the styled table, whatever their order."""
    read = Read(table)
    return [sorted(re.findall(r"\S+", " ".join(row))) for row in read.body], read.notes


@pytest.mark.parametrize("kind", every_kind(), ids=lambda kind: kind.name)
def test_a_maker_gives_the_declared_columns_in_order(kind):
    frame = rows().with_columns(not_s=1 - pl.col("s"), unit=pl.int_range(pl.len()) // 8)
    table = FULLEST[kind.name](frame.metrics) if kind.name in FULLEST else result(kind.name)
    stored = recognise(table)
    assert stored.kind is kind
    assert [name for name in stored.columns if name in kind.columns] == kind.columns
    assert bool(stored.undeclared) == ("<" in kind.layout)
    assert stored.has_distinct_rows()


@pytest.mark.parametrize("kind", every_kind(), ids=lambda kind: kind.name)
def test_only_declared_columns_are_given_a_meaning(kind):
    named = [names for names in vars(kind).values() if isinstance(names, list | tuple)]
    single = [name for name in (kind.estimate, kind.across, kind.cell) if name]
    assert {name for names in (*named, single) for name in names} <= {*kind.columns}


@pytest.mark.parametrize("kind", CALLS)
def test_reversed_columns_are_styled_and_drawn_alike(kind):
    table = result(kind, "shop")
    assert words(backwards(table).to_pandas()) == words(table)
    if kind in DRAWN:
        found, expected = marks(fm.plot(backwards(table))), marks(fm.plot(table))
        assert_frame_equal(found, expected, check_column_order=False, check_row_order=False)


@pytest.mark.parametrize("kind", CALLS)
def test_shuffled_columns_keep_their_kind(kind):
    table, rng = result(kind, "shop"), random.Random(0)
    for _ in range(20):
        stored = recognise(table.select(rng.sample(table.columns, table.width)))
        assert stored.kind.name == kind


def test_reversed_keys_keep_their_subtotals():
    table = rows().metrics.mae("y", "p", by=["shop", "t"], total="rollup")
    assert Read(backwards(table)).body == Read(table).body


def test_counts_alone_are_styled_but_not_drawn():
    counts = rows().metrics.mae("y", MODELS, per="fold").drop("mae")
    assert Read(counts).head == [["model", "n", "missing", "units", "unscored"]]
    with pytest.raises(fm.MetricsError, match="has no chart"):
        fm.plot(counts)


def test_a_last_column_is_a_key_only_if_the_rows_need_it():
    table = result("roc_curve")
    first, second = (table.with_columns(run=pl.lit(name)) for name in "ab")
    assert recognise(first).keys == []
    assert recognise(pl.concat([first, second])).keys == ["run"]


@pytest.mark.parametrize("metrics", [["tp", "fp", "fn", "tn"], ["recall", "precision"]])
def test_scores_by_a_key_called_threshold_are_no_curve(metrics):
    table = rows().metrics.evaluate("t", "c", metrics, by=(pl.col("fold") / 4).alias("threshold"))
    stored = recognise(table)
    assert (stored.kind.name, stored.keys, stored.metrics) == ("evaluate", ["threshold"], metrics)
