"""Charts of the gaps between groups, and of the drift of columns."""

import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy.stats import ks_2samp

import frame_metrics as fm
from tests.display.gallery import (
    HOSTS,
    axis_labels,
    example,
    marks,
    pieces,
    score_ends,
    shapes_of,
    texts,
)

FRAME = example(400)
PLOT = FRAME.metrics.plot
PEOPLE = pl.DataFrame(
    {"sex": [*"ffffmmmm"], "age": [1, 1, 2, 2] * 2, "y": 1, "p": [1, 0, 0, 0, 1, 1, 1, 0]}
)
MOVED = FRAME.with_columns(pl.col("u") + 1, pl.col("v") + 3)
DAYS = fm.window("day", "1d")


def captions(chart):
    return [[line.text for line in text] for text in shapes_of(chart, "text")]


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize(
    ("across", "caption"),
    [
        ("sex", ["Gap 50.0 points", "from f at 25.0% to m at 75.0%"]),
        (["sex", "age"], ["Gap 100.0 points", "from f, 2 at 0.0% to m, 1 at 100.0%"]),
    ],
)
def test_a_gap_names_its_groups(across, caption, host):
    chart = HOSTS[host](PEOPLE).metrics.plot.disparity("y", "p", across, "recall")
    assert captions(chart) == [caption]
    assert len(shapes_of(chart, "symbol")) == 2


def test_the_interval_of_a_gap_is_written_out():
    chart = PLOT.disparity("value", "pred", "kind", "mae", ci=0.9)
    row = FRAME.metrics.disparity("value", "pred", "kind", "mae", ci=0.9).row(0, named=True)
    gap = "Gap {difference:.2f} ({difference_low:.2f} to {difference_high:.2f})".format(**row)
    assert captions(chart)[0][0] == gap
    assert "With 90% confidence intervals of the gap" in chart.title.subtitle


def test_one_group_has_no_gap():
    chart = PEOPLE.filter(sex="f").metrics.plot.disparity("y", "p", "sex", "recall")
    assert captions(chart) == [["No gap can be measured:", "fewer than two groups have a score"]]


def test_a_gap_over_time_is_a_line():
    chart = PLOT.disparity("value", "pred", "segment", "mae", by=DAYS)
    error = (pl.col("value") - pl.col("pred")).abs().mean()
    scores = FRAME.group_by("day", "segment").agg(error)
    gaps = scores.group_by("day").agg(pl.col("value").max() - pl.col("value").min()).sort("day")
    assert_allclose(marks(chart)["value"], gaps["value"])
    assert pieces(chart) == [[10]]
    assert score_ends(chart)[0] == 0


def test_the_most_moved_column_comes_first():
    columns = ["score", "u", "v"]
    chart = MOVED.metrics.plot.drift(columns, FRAME, metric="distance")
    assert ["v", "u", "score"] in axis_labels(chart)
    expected = [ks_2samp(MOVED[name], FRAME[name]).statistic for name in columns]
    assert_allclose(marks(chart)["value"], expected)


def test_a_tiny_shift_looks_tiny():
    chart = FRAME.head(390).metrics.plot.drift(["u", "v"], FRAME)
    low, high = score_ends(chart)
    assert low == 0 < 20 * marks(chart)["value"].max() < 0.25 < high
    assert len(shapes_of(chart, "rule")) == 2


@pytest.mark.parametrize("host", HOSTS)
def test_drift_over_time_has_a_line_for_each_column(host):
    chart = HOSTS[host](MOVED).metrics.plot.drift(["u", "v"], FRAME, by=DAYS, within="segment")
    table = MOVED.metrics.drift(["u", "v"], FRAME, by=DAYS, within="segment")
    assert_allclose(marks(chart)["value"], table["psi"])
    assert pieces(chart) == [[10]] * 4
    assert {"segment = north", "Column", "u", "v"} <= set(texts(chart))


def test_more_columns_than_colours_are_facets():
    frame = FRAME.select("day", **{f"x{k}": pl.col("u") + k for k in range(11)})
    chart = frame.metrics.plot.drift(frame.columns[1:], frame, by=DAYS)
    assert set(marks(chart)["facet"]) == {f"column = x{k}" for k in range(11)}


def test_drift_has_two_metrics():
    with pytest.raises(fm.MetricsError, match=r'"psi".*"distance"'):
        PLOT.drift("u", FRAME, metric="mae")
