"""The charts of a classifier's scores, held against scikit-learn and the definitions."""

import re

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy.stats import norm
from sklearn import metrics as sk

import frame_metrics as fm
from tests.display.gallery import (
    HOSTS,
    axis_labels,
    chart_of,
    example,
    marks,
    shapes_of,
    texts,
    tooltip_of,
)
from tests.display.reading import encodings, notes

FRAME = example().with_columns(w=pl.col("fold") + 0.5)
PLOT = FRAME.metrics.plot
LABEL, SCORE, WEIGHT = (FRAME[name].to_numpy() for name in ("label", "score", "w"))


@pytest.mark.parametrize(
    "name", ["roc_curve", "pr_curve", "det_curve", "gain_curve", "calibration_curve"]
)
def test_shares_are_percentages(name):
    chart = chart_of(FRAME, name)
    labels = [label for axis in axis_labels(chart) for label in axis]
    assert len(labels) >= 6
    assert all(label.endswith("%") for label in labels)
    tips = tooltip_of(chart)
    for channel in "xy":
        assert tips[encodings(chart, channel)[0]["title"]]["format"].endswith("%")


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("thresholds", [None, [0.7, 0.8]])
def test_average_precision_and_the_base_rate_are_those_of_all_scores(host, thresholds):
    plot = HOSTS[host](FRAME).metrics.plot
    found = marks(plot.pr_curve("label", "score", thresholds, weight="w"))
    area = sk.average_precision_score(LABEL, SCORE, sample_weight=WEIGHT)
    assert set(found["legend"]) == {f"AP {area:.3f}"}
    assert_allclose(found["chance"].drop_nulls(), [np.average(LABEL, weights=WEIGHT)])


def test_each_class_has_its_base_rate():
    chart = PLOT.pr_curve("kind", fm.class_scores({"ant": "u", "bee": "v", "cat": "score"}))
    rates = marks(chart).drop_nulls("chance")
    assert_allclose(rates["chance"], [(FRAME["kind"] == label).mean() for label in rates["label"]])
    assert rates.height == 3


def test_a_constant_model_has_a_level_line_across_the_chart():
    frame = pl.DataFrame({"y": [1, 0, 0, 0], "s": 0.5})
    rules = shapes_of(frame.metrics.plot.pr_curve("y", "s"), "rule")
    (solid,) = (rule for rule in rules if not rule.get("stroke-dasharray"))
    # From the right edge to the left, a quarter of the way up 300 pixels.
    assert (solid.get("transform"), solid.get("x2")) == ("translate(300,225)", "-300")


def test_det_has_probit_axes_with_0_and_1_on_the_edges():
    chart = PLOT.det_curve("label", "score")
    found = marks(chart)
    for channel, rate, labels in zip("xy", ("fpr", "fnr"), axis_labels(chart), strict=True):
        encoding = encodings(chart, channel)[0]
        expected = np.clip(norm.ppf(found[rate]), *encoding["scale"]["domain"])
        assert_allclose(found[encoding["field"]], expected, atol=1e-7)
        ticks = [float(label.removesuffix("%")) / 100 for label in labels]
        assert_allclose(norm.cdf(encoding["axis"]["values"]), ticks)
        assert {0.01, 0.1, 0.5} <= set(ticks)


def binned(*bins):
    """For each bin its probability, its rows and its positives."""
    rows = [(p, row < positives) for p, n, positives in bins for row in range(n)]
    return pl.DataFrame(rows, ["p", "y"], orient="row").metrics.plot


def test_a_small_bin_is_small_and_hollow():
    chart = binned((0.15, 1000, 150), (0.55, 100, 55), (0.95, 4, 1)).calibration_curve("y", "p")
    dots = shapes_of(chart, "symbol")
    radii = [float(re.match(r"M([\d.]+)", dot.get("d"))[1]) for dot in dots]
    assert radii[0] > radii[1] > radii[2]
    assert [dot.get("fill") == "white" for dot in dots] == [False, False, True]
    assert "Hollow dots have under 30 rows" in notes(chart)


def test_the_axes_fit_rare_events_and_keep_the_diagonal():
    chart = binned((0.01, 500, 4), (0.02, 500, 15)).calibration_curve("y", "p", 2, "quantile")
    x, y = (encodings(chart, channel)[0]["scale"] for channel in "xy")
    assert x == y
    assert 0 <= x["domain"][0] < 0.008 < 0.03 < x["domain"][1] < 0.04
    (diagonal,) = shapes_of(chart, "rule")
    assert (diagonal.get("x2"), diagonal.get("y2")) == ("300", "-300")
    assert "Square-root" not in notes(chart)


def test_crowded_bins_get_square_root_axes():
    bins = [(p, 100, 1) for p in (0.001, 0.002, 0.004, 0.008)] + [(0.5, 100, 50)]
    chart = binned(*bins).calibration_curve("y", "p", 5, "quantile")
    assert [encodings(chart, channel)[0]["scale"]["type"] for channel in "xy"] == ["sqrt"] * 2
    assert "Square-root axes" in notes(chart)


def test_the_lift_of_each_bin():
    chart = PLOT.gains_table("label", "score", 4)
    expected = LABEL[np.argsort(-SCORE)].reshape(4, -1).mean(axis=1) / LABEL.mean()
    assert_allclose(marks(chart)["lift"], expected)
    assert len(shapes_of(chart, "rect")) == 4
    assert "differ in size" not in notes(chart)
    tied = PLOT.gains_table("label", pl.col("score").clip(0.6), 4)
    assert "The bins differ in size" in notes(tied)


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("thresholds", [None, [0.1, 0.45], 5])
def test_net_benefit_beside_treating_all(host, thresholds):
    chart = HOSTS[host](FRAME).metrics.plot.decision_curve("label", "score", thresholds, weight="w")
    found = marks(chart)

    def benefit(is_treated, cut):
        return np.average(is_treated * np.where(LABEL, 1, -cut / (1 - cut)), weights=WEIGHT)

    # A chart's numbers are rounded, and a threshold may be a score.
    cuts = found["threshold"].to_numpy() - 1e-10
    assert_allclose(found["value"], [benefit(cut <= SCORE, cut) for cut in cuts], atol=1e-7)
    assert_allclose(found["treat_all"], [benefit(True, cut) for cut in cuts], atol=1e-5)
    assert found.height >= 2
    assert {"Treat all", "Treat none"} <= set(texts(chart))


def test_a_decision_curve_ends_where_nothing_is_flagged():
    chart = binned((0.002, 900, 1), (0.0199, 100, 2)).decision_curve("y", "p")
    found = marks(chart).sort("threshold")
    assert found.select("threshold", "value")[[0, -1]].rows() == [(0, 0.003), (0.02, 0)]
    low, high = encodings(chart, "y")[0]["scale"]["domain"]
    assert -0.003 < low < 0 < 0.003 < high < 0.004


@pytest.mark.parametrize("host", HOSTS)
def test_a_decision_curve_needs_probabilities(host):
    with pytest.raises(fm.MetricsError, match="decision_curve"):
        HOSTS[host](FRAME).metrics.plot.decision_curve("label", "value")


@pytest.mark.parametrize(
    ("metrics", "title", "unit"),
    [
        (["recall"], "recall", "%"),
        ([fm.metric("recall", name="hits"), "fpr"], "hits, fpr", "%"),
        ([], "tp, fp, fn, tn", "0"),
    ],
)
def test_the_axis_of_a_threshold_table_names_its_metrics(metrics, title, unit):
    chart = PLOT.threshold_table("label", "score", metrics=metrics)
    assert title in texts(chart)
    assert all(label.endswith(unit) for label in axis_labels(chart)[1])


def test_a_share_and_a_count_do_not_share_an_axis():
    chart = PLOT.threshold_table("label", "score", [0.5], ["recall", "fp"])
    found = dict(marks(chart).select("facet", "value").rows())
    recall, alarms = sk.recall_score(LABEL, SCORE >= 0.5), (SCORE[~LABEL] >= 0.5).sum()
    assert found == pytest.approx({"recall (%)": 100 * recall, "fp": alarms})
    assert "Value" not in texts(chart)


def test_a_normalized_confusion_matrix_is_in_percent():
    frame = pl.DataFrame({"y": [0, 0, 0, 1], "p": [0, 0, 1, 1]})
    chart = frame.metrics.plot.confusion_matrix("y", "p", normalize="actual")
    assert [text.text for text in shapes_of(chart, "text")] == ["66.7%", "33.3%", "0%", "100%"]
