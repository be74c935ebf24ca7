"""Charts of models against each other."""

import polars as pl
import pytest
from numpy.testing import assert_allclose

import frame_metrics as fm
from tests.display.gallery import (
    HOSTS,
    SCORES,
    VALUES,
    axis_labels,
    example,
    marks,
    shapes_of,
    texts,
    tooltip_of,
)

FRAME = example().with_columns(twin="other")
PLOT = FRAME.metrics.plot
THREE = [*VALUES, "twin"]
BLUE, GREY = "#0072B2", "#999999"


def test_each_metric_is_a_panel():
    options = {"by": "segment", "per": "day", "adjust": "bh"}
    chart = PLOT.compare("value", THREE, ["mae", "rmse"], **options)
    table = FRAME.metrics.compare("value", THREE, ["mae", "rmse"], **options)
    columns = ["difference", "low", "high", "p_adjusted", "n_units"]
    table = table.sort("metric", maintain_order=True)
    assert_allclose(marks(chart).select(columns), table.select(columns))
    axes = {f"Difference in {metric} (lower is better)" for metric in ("mae", "rmse")}
    assert axes <= set(texts(chart))
    assert chart.title.text == "Difference in mae, rmse from pred"
    assert chart.title.subtitle == [
        "Mean of the scores per day. With 95% confidence intervals.",
        "Only the p-values are adjusted",
    ]
    assert tooltip_of(chart)["Adjusted p-value (Benjamini-Hochberg)"]["field"] == "p_adjusted"


def test_relative_differences_are_percentages():
    chart = PLOT.compare("value", VALUES, "mae", relative=True)
    old, new = (FRAME.metrics.mae("value", model) for model in VALUES)
    assert marks(chart)["value"].item() == pytest.approx(new / old - 1)
    assert all(label.endswith("%") for label in axis_labels(chart)[0])
    shares = [title for title, tip in tooltip_of(chart).items() if "%" in tip.get("format", "")]
    assert shares == ["Relative difference", "Low", "High"]


@pytest.mark.parametrize("host", HOSTS)
def test_the_best_come_first_and_ties_are_marked(host):
    chart = HOSTS[host](FRAME).metrics.plot.leaderboard("value", THREE, "mae")
    assert ["other", "twin", "pred"] in axis_labels(chart)
    assert [dot.get("fill") for dot in shapes_of(chart, "symbol")] == [BLUE, BLUE, GREY]
    assert len(shapes_of(chart, "rule")) == 3
    assert {"Best, or tied with it", "With 95% confidence intervals"} <= set(texts(chart))


def test_each_facet_is_ordered_apart():
    chart = PLOT.leaderboard("value", VALUES, "mae", by="kind")
    orders = [labels for labels in axis_labels(chart) if "pred" in labels]
    assert orders == [["pred", "other"], ["other", "pred"], ["pred", "other"]]


def test_without_intervals_there_is_the_order_alone():
    chart = PLOT.leaderboard("label", SCORES[::-1], "roc_auc", ci=None)
    assert SCORES in axis_labels(chart)
    assert [dot.get("fill") for dot in shapes_of(chart, "symbol")] == [BLUE, BLUE]
    assert not any("tied" in text or "interval" in text for text in texts(chart))


def test_win_rates_need_units():
    assert "Win rate" not in tooltip_of(PLOT.leaderboard("value", VALUES, "mae"))
    assert "Win rate" in tooltip_of(PLOT.leaderboard("value", VALUES, "mae", per="day"))


def test_a_leaderboard_has_room_for_more_models_than_colours():
    def chart(count):
        models = {f"m{k}": pl.col("value") + k for k in reversed(range(count))}
        return PLOT.leaderboard("value", models, "mae", ci=None)

    assert [f"m{k}" for k in range(15)] in axis_labels(chart(15))
    with pytest.raises(fm.MetricsError, match="101 models"):
        chart(101)
