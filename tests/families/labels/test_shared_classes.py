"""The models of a call are scored as if `labels=` listed the classes of them all."""

from itertools import product

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn import metrics as sk
from sklearn.preprocessing import MultiLabelBinarizer

import frame_metrics as fm
from tests.families.search.lists import call

HOSTS = ["polars", "pandas", "lazy", "duckdb"]
MODELS = ["junk", "plain"]


def drawn(rng):
    return [[tag for tag in "abc" if rng.random() < 0.4] for _ in range(60)]


def tagged():
    """`junk` is `plain` with further tags, of which each group has its own."""
    rng = np.random.default_rng(0)
    truth, plain = drawn(rng), drawn(rng)
    junk = [[*tags, f"x{row}"] if row < 5 else tags for row, tags in enumerate(plain)]
    rows = np.arange(60)
    return pl.DataFrame({"y": truth, "junk": junk, "plain": plain, "g": rows % 2, "id": rows})


TAGGED = tagged()
FRAMES = {
    "tags": TAGGED,
    "classes": TAGGED.with_columns(pl.col("y", *MODELS).list.last().fill_null("d")),
}
RATES = list(product(["specificity", "npv", "fpr"], ["micro", "macro"]))
each_kind = pytest.mark.parametrize("kind", FRAMES)


def metrics_of(kind, **options):
    rates = RATES + [("specificity", "samples")] * (kind == "tags")
    found = [fm.metric(name, name=f"{name} {how}", average=how, **options) for name, how in rates]
    return found + [fm.metric("hamming_loss", **options)] * (kind == "tags")


def stacked(frame):
    return frame.unpivot(MODELS, index=["y", "g", "id"], variable_name="m", value_name="p")


def labels_in(frame):
    values = pl.concat(frame.select("y", *MODELS))
    return sorted({tag for cell in values for tag in ([cell] if isinstance(cell, str) else cell)})


def alone(frame, model, kind):
    return frame.metrics.evaluate("y", model, metrics_of(kind, labels=labels_in(frame))).row(0)[2:]


def test_hamming_loss_is_that_of_matrices_with_the_same_columns():
    matrix = MultiLabelBinarizer(classes=labels_in(TAGGED)).fit_transform
    expected = [sk.hamming_loss(*(matrix(TAGGED[c].to_list()) for c in ("y", m))) for m in MODELS]
    assert TAGGED.metrics.hamming_loss("y", MODELS)["hamming_loss"].to_list() == expected


@each_kind
@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("form", ["wide", "long"])
def test_groups_and_their_total(kind, host, form):
    frame, metrics = FRAMES[kind], metrics_of(kind)
    given = (frame, MODELS, {}) if form == "wide" else (stacked(frame), "p", {"model": "m"})
    found = call(host, given[0], "evaluate", "y", given[1], metrics, by="g", total=True, **given[2])
    assert found.height == 6
    for row in found.iter_rows(named=True):
        rows = frame if row["is_total"] else frame.filter(g=row["g"])
        values = list(row.values())[-len(metrics) :]
        assert values == pytest.approx(alone(rows, row["model"], kind))


@each_kind
@pytest.mark.parametrize("host", ["polars", "duckdb"])
def test_units(kind, host):
    frame, metrics = FRAMES[kind], metrics_of(kind)
    found = call(host, frame, "evaluate", "y", MODELS, metrics, per="g")
    for model, row in zip(MODELS, found.rows(), strict=True):
        expected = np.mean([alone(group, model, kind) for group in frame.partition_by("g")], axis=0)
        assert row[-len(metrics) :] == pytest.approx(expected)


@each_kind
@pytest.mark.parametrize(
    "shared", [{"ci": fm.Bootstrap(resamples=50)}, {"by": fm.window("id", "10i", "30i")}], ids=str
)
def test_intervals_and_windows_keep_the_classes_of_all_rows(kind, shared):
    long = stacked(FRAMES[kind])
    found, expected = (
        long.metrics.evaluate("y", "p", metrics_of(kind, **options), model="m", **shared)
        for options in ({}, {"labels": labels_in(FRAMES[kind])})
    )
    assert_frame_equal(found, expected)


@pytest.mark.parametrize("method", ["compare", "leaderboard"])
def test_comparisons(method):
    shared = {"ci": fm.Bootstrap(resamples=50)}
    wide, long = (getattr(df.metrics, method) for df in (TAGGED, stacked(TAGGED)))
    expected = wide("y", MODELS, fm.metric("hamming_loss", labels=labels_in(TAGGED)), **shared)
    assert expected["model"][0] == "plain"
    assert_frame_equal(wide("y", MODELS, "hamming_loss", **shared), expected)
    assert_frame_equal(long("y", "p", "hamming_loss", model="m", pair_on="id", **shared), expected)


def test_the_averages_of_a_report():
    table = TAGGED.metrics.classification_report("y", MODELS, metrics=["specificity"])
    expected = [
        alone(TAGGED, model, "tags")[RATES.index(("specificity", "macro"))] for model in MODELS
    ]
    assert table.filter(kind="macro")["specificity"].to_list() == pytest.approx(expected)


@pytest.mark.parametrize("name", ["f1", "precision", "recall", "fdr", "fnr"])
def test_a_tag_that_a_model_rightly_never_names_does_not_count_against_it(name):
    frame = TAGGED.with_columns(junk=pl.concat_list("y", pl.lit("x")))
    perfect, junk = frame.metrics.evaluate("y", ["y", "junk"], [name], average="macro")[name]
    assert (perfect, junk) == ((0, 0.25) if name in ("fdr", "fnr") else (1, 0.75))


def test_labels_of_different_types_are_the_same_classes():
    frame = pl.DataFrame({"y": [True, False], "a": [True, True], "b": [1.0, 2.0]})
    found = frame.metrics.specificity("y", ["a", "b"], average="micro")
    assert found["specificity"].to_list() == [0.75, 0.75]


SCORED = pl.DataFrame({"y": [["a"], ["b"]] * 2, "a": [0.9, 0.1] * 2, "b": 0.6, "x": 0.0})
FEW, MORE = (fm.class_scores({tag: tag for tag in tags}) for tags in ("ab", "abx"))


@pytest.mark.parametrize("threshold", [0.5, {"few": 0.5, "more": 0.4}], ids=str)
@pytest.mark.parametrize(
    "truth", ["y", fm.label_set({"a": pl.col("a") > 0.5, "b": pl.col("a") < 0.5})]
)
def test_a_column_of_one_model_is_a_tag_of_all(truth, threshold):
    found = SCORED.metrics.hamming_loss(truth, {"few": FEW, "more": MORE}, threshold=threshold)
    assert found["hamming_loss"].to_list() == [2 / 12] * 2


def test_rankings_of_different_tags_are_refused():
    models = {"few": FEW, "more": MORE}
    single = SCORED.with_columns(pl.col("y").list.first())
    for frame, average in [(SCORED, "macro"), (single, "micro")]:
        with pytest.raises(fm.MetricsError, match='only some of the models have scores for "x"'):
            frame.metrics.roc_auc("y", models, average=average)
    assert SCORED.metrics.roc_auc("y", models, pos_label="a")["roc_auc"].to_list() == [1, 1]
    assert single.metrics.roc_auc("y", models)["roc_auc"].to_list() == [0.75, 0.75]
