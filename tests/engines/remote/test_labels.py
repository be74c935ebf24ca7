"""Tags, operating points and top classes in both engines."""

import duckdb
import polars as pl
import pytest

import frame_metrics as fm
from tests.engines.remote.agreement import assert_agrees, predictions
from tests.families.labels.tagged import FORMS, SCORES, averages, tagged

METRICS = [*averages("f1"), "accuracy", "hamming_loss"]
CLASSES = fm.class_scores({"x": "px", "y'": "py", "z": "pz"})


def untidy():
    """With missing lists, repeated and null tags, and a tag that has no column."""
    row = pl.int_range(pl.len())
    stray = pl.when(row % 5 == 0).then(pl.lit("stray"))
    return tagged().with_columns(
        y=pl.when(row % 11 > 0).then(pl.concat_list("y", "y", stray)),
        p=pl.when(row % 7 > 0).then(pl.concat_list("p", stray)),
    )


@pytest.mark.parametrize("form", FORMS)
def test_tags(put, form):
    truth, pred, options = FORMS[form]
    shared = {"by": "g", "weight": "w", "total": True}
    assert_agrees(put, untidy(), "evaluate", truth, pred, METRICS, **shared, **options)


def test_chosen_tags_and_the_report(put):
    chosen = [*averages("f1", labels=["even", "stray"]), fm.metric("recall", pos_label="even")]
    assert_agrees(put, untidy(), "evaluate", "y", "p", chosen)
    assert_agrees(put, untidy(), "classification_report", "y", "p", by="g")


@pytest.mark.parametrize("kind", ["VARCHAR[]", "VARCHAR[2]", "ENUM('é', 'b')[]"])
@pytest.mark.parametrize("pred", ["p", fm.label_set({"é": "flag"})], ids=str)
def test_every_kind_of_text_in_duckdbs_lists(kind, pred):
    with duckdb.connect() as connection:
        relation = connection.sql(f"SELECT ['é', 'b']::{kind} AS y, ['é'] AS p, 1 AS flag")
        found = fm.on(relation).evaluate("y", pred, averages("recall"))
    assert found.row(0) == (1, 0, 0.5, 0.5, 0.5, 0.5)


def test_tags_of_units(in_duckdb):
    scores = fm.class_scores(SCORES)
    assert_agrees(in_duckdb, untidy(), "evaluate", "y", scores, METRICS, per="g", threshold=0.5)


@pytest.mark.parametrize("inner", [pl.Int32, pl.Float64])
def test_numbers_as_tags(in_duckdb, inner):
    frame = pl.DataFrame({"y": [[1, 2], [2, None], []], "p": [[2, 1], [2, 3], [1]]})
    frame = frame.cast({"y": pl.List(inner)})
    assert_agrees(in_duckdb, frame, "evaluate", "y", "p", METRICS)


@pytest.mark.parametrize("at", [{"fpr": 0.2}, {"precision": 0.55}, {"recall": 0.7}, {"recall": 0}])
def test_operating_points(put, at):
    shared = {"by": "g", "weight": "w", "total": True}
    counts = ["tp", "fp", "fn", "tn"]
    assert_agrees(put, predictions(), "evaluate", "label", "s", counts, at=at, **shared)


def test_operating_points_of_units(in_duckdb):
    assert_agrees(in_duckdb, predictions(), "recall", "label", "r", at={"fpr": 0.3}, per="g")


def test_a_threshold_for_each_model_in_long_form(put):
    frame, cuts = predictions().drop_nulls("kind"), {"x": 0.2, "y'": 0.5, "z": 0.7}
    metrics = ["f1", "net_benefit"]
    assert_agrees(put, frame, "evaluate", "label", "s", metrics, threshold=cuts, model="kind")


def test_the_top_class(put):
    assert_agrees(put, predictions(), "f1", "kind", CLASSES, average="macro", per="g")
    metrics = ["f1", "roc_auc"]
    assert_agrees(put, predictions(), "classification_report", "kind", CLASSES, metrics=metrics)
