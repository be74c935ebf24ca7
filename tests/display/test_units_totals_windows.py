"""Charts of scores with `per=`, with totals, and over windows."""

from datetime import date, timedelta

import polars as pl
import pytest
from numpy.testing import assert_allclose

import frame_metrics as fm
from tests.display.gallery import (
    FEATURES,
    HOSTS,
    VALUES,
    axis_labels,
    example,
    marks,
    pieces,
    score_ends,
    shapes_of,
    texts,
    tooltip_of,
)

FRAME = example()
PLOT = FRAME.metrics.plot
# More days than a chart of dots has rows, with an outage on day 60.
STEPS = [step for step in range(150) if step != 60]
DAILY = pl.DataFrame(
    {"day": [date(2024, 1, 1) + timedelta(step) for step in STEPS], "step": STEPS, "y": 1}
).with_columns(p=pl.col("step") % 2, shop=pl.lit("a"))
UNTIMED = pl.concat(
    [DAILY, DAILY.head(1).with_columns(day=None, step=None, p=9)], how="vertical_relaxed"
)
DAYS = fm.window("day", "1d")


@pytest.mark.parametrize(
    ("per", "subtitle"),
    [
        ("day", "Mean of the scores per day"),
        (
            fm.per(["day", "kind"], weight="score", average="median"),
            "Weighted median of the scores per day and kind",
        ),
    ],
    ids=["a key", "fm.per"],
)
@pytest.mark.parametrize("by", [None, "segment", "fold"])
def test_units_are_declared_and_counted(per, subtitle, by):
    chart = PLOT.evaluate("value", "pred", "mae", per=per, by=by)
    table = FRAME.metrics.evaluate("value", "pred", "mae", per=per, by=by)
    assert_allclose(marks(chart).select("value", "n_units"), table.select("mae", "n_units"))
    assert subtitle in texts(chart)
    assert tooltip_of(chart)["Units"]["field"] == "n_units"


def test_units_and_intervals_share_the_subtitle():
    chart = PLOT.evaluate("value", "pred", "mae", per="day", ci=0.8)
    assert chart.title.subtitle == "Mean of the scores per day. With 80% confidence intervals"


@pytest.mark.parametrize("host", HOSTS)
def test_a_subtotal_is_named_by_the_keys_it_keeps(host):
    frame = pl.DataFrame({"region": [*"nns"], "shop": ["a", None, "c"], "y": 0, "p": [1, 3, 8]})
    plot = HOSTS[host](frame).metrics.plot
    chart = plot.evaluate("y", "p", "mae", by=["region", "shop"], total="rollup")
    assert marks(chart).select("facet", "key1", "value").rows() == [
        ("region = n", "a", 1),
        ("region = n", "(missing)", 3),
        ("region = n", "(all)", 2),
        ("region = s", "c", 8),
        ("region = s", "(all)", 8),
        ("region = (all)", "(all)", 4),
    ]
    assert ["a", "(missing)", "c", "(all)"] in axis_labels(chart)


@pytest.mark.parametrize("total", [True, "rollup"])
def test_the_marks_of_totals_are_no_cluster_scores(total):
    chart = PLOT.cluster_scores(FEATURES, ["k2", "k3"], None, "inertia", by="segment", total=total)
    assert set(marks(chart)["metric"]) == {"inertia"}
    assert "segment = (all)" in texts(chart)


@pytest.mark.parametrize("metric", ["mae", "tp"])
@pytest.mark.parametrize("window", [DAYS, fm.window("step", "1i")], ids=str)
def test_an_empty_window_is_a_gap(window, metric):
    assert pieces(DAILY.metrics.plot.evaluate("y", "p", metric, by=window)) == [[60, 89]]


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("total", [False, True, "rollup"])
def test_a_null_time_and_a_total_are_level_lines(total, host):
    chart = HOSTS[host](UNTIMED).metrics.plot.evaluate("y", "p", "mae", by=DAYS, total=total)
    expected = {"(missing)": 8} | ({"(all)": (74 + 8) / 150} if total else {})
    levels = marks(chart).filter(pl.col("at").is_null()).select("key0", "value")
    assert dict(levels.rows()) == pytest.approx(expected)
    assert pieces(chart) == [[60, 89]]
    assert len(shapes_of(chart, "rule")) == len(expected)
    assert set(expected) <= set(texts(chart))


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize(("key", "expected"), [("day", [60, 89]), ("step", [149])])
def test_a_plain_key_is_a_line_too_that_only_an_absent_time_breaks(key, expected, host):
    chart = HOSTS[host](UNTIMED).metrics.plot.evaluate("y", "p", "mae", by=key, total=True)
    assert pieces(chart) == [expected]


def test_a_window_is_the_axis_wherever_it_stands():
    plot = DAILY.metrics.plot
    first, last = (plot.evaluate("y", "p", "mae", by=by) for by in ([DAYS, "shop"], ["shop", DAYS]))
    assert marks(first).equals(marks(last).select(marks(first).columns))
    rollup = plot.evaluate("y", "p", "mae", by=[DAYS, "shop"], total="rollup")
    assert {"shop = a", "shop = (all)"} <= set(texts(rollup))
    assert pieces(rollup) == [[60, 89]] * 2


def test_rows_that_all_lack_a_time_are_a_dot():
    chart = UNTIMED.tail(1).metrics.plot.evaluate("y", "p", "mae", by=DAYS)
    assert ["(missing)"] in axis_labels(chart)


def test_differences_over_windows_are_lines():
    frame = example(600).filter(pl.col("day") != date(2022, 1, 12))
    assert pieces(frame.metrics.plot.compare("value", VALUES, "mae", by=DAYS)) == [[4, 5]]


@pytest.mark.parametrize(
    "draw",
    [
        lambda: PLOT.evaluate("label", "score", "roc_auc"),
        lambda: PLOT.evaluate("label", "score", ["roc_auc", "brier"]),
        lambda: PLOT.evaluate("label", {"a": "score", "b": "score"}, "roc_auc"),
        lambda: PLOT.evaluate("value", "value", "mae"),
        *(
            lambda key=key: PLOT.evaluate(
                "label", "score", ["roc_auc", "brier"], by=["segment", key], total=True
            )
            for key in ("kind", "fold")
        ),
        lambda: PLOT.cluster_scores(FEATURES, "k3", None, ["silhouette", "dunn"]),
    ],
)
def test_an_axis_with_a_single_value_has_several_ticks(draw):
    scores = [labels for labels in axis_labels(draw()) if "." in "".join(labels)]
    assert scores
    assert all(len(labels) > 2 for labels in scores)


def test_only_the_axis_of_the_single_value_reaches_zero():
    frame = pl.DataFrame({"g": [*"aabb"], "y": 0, "p": [3, 3, 1, 5]})
    mae, mse = frame.metrics.plot.evaluate("y", "p", ["mae", "mse"], by="g").concat
    assert score_ends(mae)[0] == 0
    assert 8 < score_ends(mse)[0] < 9
