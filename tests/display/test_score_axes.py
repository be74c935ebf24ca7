"""Charts of scores do not mislead: their axes, their gaps and their dots."""

from datetime import date, datetime, timedelta

import polars as pl
import pytest

import frame_metrics as fm
from tests.display.gallery import (
    FEATURES,
    VALUES,
    axis_labels,
    example,
    marks,
    pieces,
    score_ends,
    shapes_of,
    svg,
    texts,
    tooltip_of,
)

FRAME = example()
PLOT = FRAME.metrics.plot
GAP_NOTE = "Grey bands have no score"


def series(times, **columns):
    return pl.DataFrame({"t": times}).with_columns(y=0, p=pl.int_range(pl.len()) % 5, **columns)


def days(steps):
    return [date(2024, 1, 1) + timedelta(step) for step in steps]


def visible_dots(chart):
    return [dot for dot in shapes_of(chart, "symbol") if dot.get("opacity") != "0"]


def test_facets_of_a_metric_share_an_axis_that_other_metrics_do_not():
    frame = pl.DataFrame({"g": [*"aabb"], "k": [*"uvuv"], "y": 0, "p": [1, 2, 10, 20]})
    chart = frame.metrics.plot.evaluate("y", "p", ["mae", "mse"], by=["g", "k"])
    axes = [labels for labels in axis_labels(chart) if labels[0].isdigit()]
    assert [labels[-1] for labels in axes] == ["20", "20", "400", "400"]
    assert axes[0] == axes[1] != axes[2] == axes[3]


@pytest.mark.parametrize(
    ("draw", "titles"),
    [
        (
            lambda: PLOT.evaluate("value", "pred", ["mae", "r2"], by="day"),
            ["mae (lower", "r2 (higher"],
        ),
        (
            lambda: PLOT.cv_summary("value", VALUES, ["mae", "me"]),
            ["mae (lower", "me (closer to 0"],
        ),
        (lambda: PLOT.leaderboard("value", VALUES, "r2"), ["r2 (higher"]),
        (lambda: PLOT.worst_slices("value", "pred", "kind", "mae", 1, 10), ["mae (lower"]),
        (lambda: PLOT.cluster_scores(FEATURES, "k3"), ["silhouette (higher", "inertia (lower"]),
        (lambda: PLOT.evaluate("value", "pred", fm.metric("r2", name="mae")), ["mae (higher"]),
    ],
)
def test_an_axis_names_its_metric_and_the_better_side(draw, titles):
    shown = texts(draw())
    assert {f"{title} is better)" for title in titles} <= set(shown)
    assert "Value" not in shown


def test_metrics_may_be_an_iterator():
    chart = PLOT.evaluate("value", "pred", iter([fm.metric("r2", name="fit")]))
    assert "fit (higher is better)" in texts(chart)


def test_shares_are_percentages_beside_other_metrics():
    chart = PLOT.evaluate("label", "score", ["recall", "brier"], by="kind", threshold=0.5)
    recall, brier = (labels for labels in axis_labels(chart) if labels[0][0].isdigit())
    assert all(label.endswith("%") for label in recall)
    assert not any("%" in label for label in brier)
    assert "%" in tooltip_of(chart)["Value"]["format"]


@pytest.mark.parametrize("by", ["segment", "fold"])
def test_a_bias_is_drawn_beside_zero(by):
    chart = PLOT.evaluate("value", pl.col("value") + 50 + pl.col("v"), "me", by=by)
    low, high = score_ends(chart)
    assert low < 0 < high
    assert [rule.get("stroke-dasharray") for rule in shapes_of(chart, "rule")] == ["4,4"]


def test_more_of_a_bias_is_not_called_better_or_worse():
    assert "Difference in me" in texts(PLOT.compare("value", VALUES, "me"))


def test_an_axis_ends_with_the_range_of_its_metric():
    frame = pl.DataFrame({"fold": [0, 0, 1, 1, 2, 2], "y": [0, 1] * 3, "s": [0, 1, 0, 1, 1, 0]})
    plot = frame.metrics.plot
    assert score_ends(plot.evaluate("y", "s", "roc_auc", by="fold")) == [0, 1]
    # The mean and one standard deviation come to 1.24.
    assert score_ends(plot.cv_summary("y", "s", "roc_auc"))[1] == 1


def test_a_score_outside_the_declared_range_is_still_on_the_axis():
    low, high = score_ends(fm.plot(pl.DataFrame({"g": [*"ab"], "recall": [0.5, 80]})))
    assert low <= 0.5
    assert high >= 80


@pytest.mark.parametrize(
    ("by", "note"),
    [("g", "Null and infinite scores have no dot"), ("t", "Grey bands have no finite score")],
)
def test_an_infinite_score_does_not_vanish_unsaid(by, note):
    table = pl.DataFrame({"g": [*"abc"], "t": [1, 2, 3], "mape": [0.1, 0.2, float("inf")]})
    assert note in texts(fm.plot(table.select(by, "mape")))


def test_a_long_series_has_dots_only_where_no_line_leads():
    frame = series(days(step for step in range(200) if step not in (50, 52)))
    chart = frame.metrics.plot.evaluate("y", "p", "mae", by="t")
    assert pieces(chart) == [[50, 1, 147]]
    assert len(visible_dots(chart)) == 1
    # Each of the others still has its tooltip.
    assert len(shapes_of(chart, "symbol")) == 198
    assert len(visible_dots(frame.head(20).metrics.plot.evaluate("y", "p", "mae", by="t"))) == 20


@pytest.mark.parametrize("by", ["t", fm.window("t", "1d")], ids=str)
def test_a_band_covers_the_days_without_a_score(by):
    chart = series(days([0, 1, 4, 5])).metrics.plot.evaluate("y", "p", "mae", by=by)
    gaps = marks(chart).drop_nulls("gap_start")
    assert gaps["gap_start"].min() == "2024-01-02T12:00:00.000Z"
    assert gaps["gap_end"].max() == "2024-01-04T12:00:00.000Z"
    assert len(shapes_of(chart, "rect")) == gaps.height
    assert GAP_NOTE in texts(chart)


@pytest.mark.parametrize(
    ("times", "expected"),
    [
        ([date(2023, month, 1) for month in range(1, 13)], [12]),
        ([date(2023, month, 1) for month in (1, 2, 3, 5, 6)], [3, 2]),
        (days([0, 7, 14, 28, 35]), [3, 2]),
        ([datetime(2024, 1, 1, hour) for hour in (0, 1, 2, 4, 5)], [3, 2]),
        ([datetime(2024, 1, 1, 0, minute) for minute in (0, 1, 8, 20, 50)], [5]),
    ],
    ids=["months", "a month absent", "a week absent", "an hour absent", "irregular"],
)
def test_a_gap_is_a_skipped_step(times, expected):
    chart = series(times).metrics.plot.evaluate("y", "p", "mae", by="t")
    assert pieces(chart) == [expected]
    assert (GAP_NOTE in texts(chart)) == (len(expected) > 1)


def test_a_gap_is_only_in_the_facet_that_has_it():
    frame = pl.concat([series(days(range(5)), g=1), series(days([0, 1, 3, 4]), g=2)])
    chart = frame.metrics.plot.evaluate("y", "p", "mae", by=["g", "t"])
    assert pieces(chart) == [[5], [2, 2]]
    assert len(shapes_of(chart, "rect")) == 1


def test_differences_along_a_plain_date_are_lines():
    assert pieces(example(600).metrics.plot.compare("value", VALUES, "mae", by="day")) == [[10]]


def test_whole_numbers_have_whole_ticks():
    chart = series([2023, 2024]).metrics.plot.evaluate("y", "p", "mae", by="t")
    assert ["2023", "2024"] in axis_labels(chart)


def test_one_panel_fits_a_phone():
    models = {"the model of last year": "pred", "the new model": "other", "its twin": "other"}
    chart = PLOT.compare("value", models, "mae", by="segment", per="day", adjust="holm")
    assert int(svg(chart).get("width")) < 400


def test_each_facet_names_its_slices():
    chart = PLOT.worst_slices("value", "pred", "kind", "mae", 1, 10, by="segment")
    assert texts(chart).count("kind = bee") == 2
