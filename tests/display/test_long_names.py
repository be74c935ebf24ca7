"""Long names stay apart in the rendered text of every chart, where a reader has no tooltips."""

import re

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from frame_metrics._display.drawing.labels import BREAK, labels_of
from tests.display.gallery import (
    CALLS,
    FEATURES,
    GROUPED,
    as_seen,
    chart_of,
    example,
    given_to,
    marks,
    svg,
    tooltip_of,
)

FRAME = example(360)
WAREHOUSES = [f"Northern California Distribution Centre - Warehouse {n:02}" for n in range(30)]
# Too long for any label, and different only in the middle.
SIDE = "a_model_with_a_name_that_says_all_that_was_tried_" * 3
TWINS = [f"{SIDE}{word}_{SIDE}" for word in ("LEFT", "RIGHT")]


def lines_of(chart, role=""):
    """The lines of each rendered text, in all of the chart or in the parts that have a role."""
    groups = [node for node in svg(chart).iterfind(".//{*}g[@class]") if role in node.get("class")]
    nodes = [node for group in groups for node in group.findall("{*}text")]
    return [[as_seen(line) for line in node.itertext()] for node in nodes]


def said(chart, role=""):
    return [" ".join(lines) for lines in lines_of(chart, role)]


def assert_twins_are_apart(chart):
    for word in ("LEFT", "RIGHT"):
        labels = [lines for lines in lines_of(chart) if word in "".join(lines)]
        assert labels, f"no label has {word}"
        assert all(len(line) <= 66 for lines in labels for line in lines)


@pytest.mark.parametrize("name", GROUPED)
def test_groups_that_differ_in_one_word(name):
    frame = FRAME.with_columns(pl.col("segment").replace(["north", "south"], TWINS))
    assert_twins_are_apart(chart_of(frame, name, by="segment"))


@pytest.mark.parametrize(
    "name", [name for name, (args, _) in CALLS.items() if args[1:] and isinstance(args[1], list)]
)
def test_models_that_differ_in_one_word(name):
    (truth, columns, *more), keywords = CALLS[name]
    models = dict(zip(TWINS, columns, strict=True))
    # Each is then wrong somewhere, so that the charts of faults name both.
    frame = FRAME.with_columns(pl.col("other") + 20 * (pl.col("kind") == "cat"))
    more = given_to(frame, more)
    assert_twins_are_apart(getattr(frame.metrics.plot, name)(truth, models, *more, **keywords))


@pytest.mark.parametrize(
    "draw",
    [
        lambda plot: plot.confusion_matrix("kind", "guess"),
        lambda plot: plot.class_distribution("kind"),
        lambda plot: plot.clusters(FEATURES, "kind"),
        lambda plot: plot.clusters(FEATURES, "k2", "kind"),
        lambda plot: plot.silhouette_samples(FEATURES, "kind"),
        lambda plot: plot.disparity("value", "wrong", "kind", "me"),
        lambda plot: plot.diagnose("value", "wrong", ["kind"]),
    ],
)
def test_classes_that_differ_in_one_word(draw):
    error = pl.col("kind").replace_strict({"ant": 9, "bee": -9, "cat": 0}) + pl.col("v")
    frame = FRAME.with_columns(
        pl.col("kind", "guess").replace(["ant", "bee"], TWINS), wrong=pl.col("value") + error
    )
    assert_twins_are_apart(draw(frame.metrics.plot))


def test_thirty_warehouses_each_have_one_line_with_their_number():
    frame = FRAME.with_columns(warehouse=pl.Series(WAREHOUSES * 12))
    chart = frame.metrics.plot.evaluate("value", "pred", "mae", by="warehouse")
    rows = [lines for lines in lines_of(chart, "axis-label") if "North" in "".join(lines)]
    assert rows == [[f"Northern… Warehouse {n:02}"] for n in range(30)]


def test_a_few_long_names_are_written_out():
    frame = FRAME.with_columns(warehouse=pl.Series(WAREHOUSES[:3] * 120))
    chart = frame.metrics.plot.evaluate("value", "pred", "mae", by="warehouse")
    assert set(WAREHOUSES[:3]) <= set(said(chart, "axis-label"))


@pytest.mark.parametrize("names", [TWINS, [f"{SIDE[:52]}a", f"{SIDE[:52]}b"]])
def test_a_legend_keeps_the_auc(names):
    chart = FRAME.metrics.plot.roc_curve("label", dict(zip(names, ["score", "rival"], strict=True)))
    labels = [label.rsplit(" AUC ") for label in said(chart, "legend-label")]
    areas = [f"{roc_auc_score(FRAME['label'], FRAME[name]):.3f}" for name in ("score", "rival")]
    assert [area for _, area in labels] == areas
    assert labels[0][0] != labels[1][0]


def test_a_tooltip_has_the_whole_name():
    frame = FRAME.with_columns(warehouse=pl.Series(WAREHOUSES * 12))
    chart = frame.metrics.plot.evaluate("value", "pred", "mae", by="warehouse")
    assert marks(chart)[tooltip_of(chart)["warehouse"]["field"]].to_list() == WAREHOUSES


def test_names_that_differ_only_in_spaces():
    frame = pl.DataFrame({"g": ["a b", "a  b", "a b ", "c d "], "y": 0, "p": 1})
    chart = frame.metrics.plot.evaluate("y", "p", "mae", by="g")
    assert {"a b", "a␣␣b", "a␣b␣", "c d"} <= set(said(chart, "axis-label"))


WORDS = st.sampled_from(["a", "b", "north ", "south_", "Warehouse-", "07", "仓库", "x" * 20, "."])


@given(st.sets(st.lists(WORDS, max_size=25).map("".join), max_size=8), st.integers(1, 3))
def test_any_names_get_distinct_labels_made_of_their_parts(names, lines):
    labels = {name: text.replace(BREAK, "") for name, text in labels_of(names, 24, lines).items()}
    assert len(set(labels.values())) == len(names)
    for name, label in labels.items():
        parts = re.split("… ?", label.replace("␣", " "))
        assert re.fullmatch(".*".join(map(re.escape, parts)), name)


def test_a_clustering_keeps_its_number_of_clusters():
    names = [f"gradient_boosting_with_weather_and_holiday_features_v2{end}" for end in "ab"]
    chart = FRAME.metrics.plot.cluster_scores(FEATURES, dict.fromkeys(names, "k2"))
    labels = {label for label in said(chart, "axis-label") if label.startswith("gradient")}
    assert {re.search(r"v2(.).*\(2 clusters\)$", label)[1] for label in labels} == {"a", "b"}
