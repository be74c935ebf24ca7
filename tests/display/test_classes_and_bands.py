"""A line for each class, the bands of a calibration curve, and the marks of a holdout."""

import polars as pl
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import roc_auc_score

import frame_metrics as fm
from tests.display.gallery import HOSTS, chart_of, example, marks, shapes_of, texts, tooltip_of
from tests.display.reading import notes

FRAME = example().with_columns(
    (0.7 * pl.col("rival") ** (label + 1) + 0.3 * (pl.col("k3") == label)).alias(f"of{label}")
    for label in range(3)
)
SCORES = fm.class_scores({label: f"of{label}" for label in range(3)})
CURVES = [f"{kind}_curve" for kind in ("roc", "pr", "det", "gain", "calibration")]


@pytest.mark.parametrize("name", [*CURVES, "threshold_table"])
@pytest.mark.parametrize("n_models", [1, 2])
def test_each_class_has_a_line(name, n_models):
    options = {"metrics": ["recall"]} if name == "threshold_table" else {}
    models = dict.fromkeys("ab"[:n_models], SCORES)
    chart = getattr(FRAME.metrics.plot, name)("k3", models, by="segment", **options)
    lines = shapes_of(chart, "line")
    assert len(lines) == 2 * 3 * n_models
    assert len({line.get("stroke") for line in lines}) == (3 if n_models == 1 else 2)
    assert ("segment = north" if n_models == 1 else "segment = north, class = 2") in texts(chart)


@pytest.mark.parametrize("host", HOSTS)
def test_the_legend_has_the_auc_of_each_class(host):
    scores = fm.class_scores({0: "of0", 1: "of1", 2: "of2", 3: "score"})
    chart = HOSTS[host](FRAME).metrics.plot.roc_curve("k3", scores)
    areas = [roc_auc_score(FRAME["k3"] == label, FRAME[f"of{label}"]) for label in range(3)]
    legend = dict(entry.split(" AUC ") for entry in marks(chart)["legend"])
    assert legend.pop("3") == "undefined"
    assert_allclose([float(legend[label]) for label in "012"], areas, atol=0.000501)


def test_classes_are_bars_in_a_gains_table_and_facets_in_a_decision_curve():
    bars = shapes_of(FRAME.metrics.plot.gains_table("k3", SCORES, 4), "rect")
    assert (len(bars), len({bar.get("fill") for bar in bars})) == (12, 3)
    found = marks(FRAME.metrics.plot.decision_curve("k3", SCORES, [0.0]))
    assert found["facet"].to_list() == [f"class = {label}" for label in range(3)]
    assert_allclose(found["treat_all"], [(FRAME["k3"] == label).mean() for label in range(3)])


def test_ci_draws_a_band_for_each_model():
    chart = chart_of(FRAME, "calibration_curve", ci=0.9)
    table = FRAME.metrics.calibration_curve("label", ["score", "rival"], ci=0.9)
    ends = ["observed_low", "observed_high"]
    assert_allclose(marks(chart)[ends].to_numpy(), table[ends].to_numpy(), rtol=1e-9)
    assert len(shapes_of(chart, "area")) == 2
    assert notes(chart).endswith("Bands are 90% intervals of each bin")


def test_a_holdout_adds_a_mark_to_each_slice():
    holdout = FRAME.with_columns(pl.col("pred") + 1)
    chart = chart_of(FRAME, "worst_slices", holdout=holdout)
    found = marks(chart)
    assert len(shapes_of(chart, "symbol")) == 2 * found.height > 0
    expected = holdout.filter(kind="bee").metrics.mae("value", "pred")
    assert found["holdout_value"][0] == pytest.approx(expected)
    assert tooltip_of(chart)["Holdout"]["field"] == "holdout_value"
