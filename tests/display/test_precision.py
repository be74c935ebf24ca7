"""Numbers that are close beside their size stay apart: as marks, on axes and in tooltips."""

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

from tests.display.gallery import axis_labels, marks, shapes_of, tooltip_of

STEPS = np.arange(30)
FRAME = pl.DataFrame({"y": 0, "p": STEPS % 5, "late": STEPS % 2})
CHARTS = {
    "at": lambda plot: plot.evaluate("y", "p", "mae", by="close"),
    "x": lambda plot: plot.residuals("y", "p", "close"),
    "truth": lambda plot: plot.predictions("close", "close"),
    "y": lambda plot: plot.clusters(["p", "close"], "late"),
    "threshold": lambda plot: plot.threshold_table("late", "close", metrics="recall"),
}


@pytest.mark.parametrize("field", CHARTS)
@pytest.mark.parametrize(
    ("first", "step"),
    [(1_767_225_600_000.0, 1), (1_767_225_600.0, 0.125), (1 - 1e-9, 2**-36)],
    ids=["milliseconds", "seconds", "probabilities"],
)
def test_each_has_its_place(field, first, step):
    chart = CHARTS[field](FRAME.with_columns(close=first + step * STEPS).metrics.plot)
    places = marks(chart)[field].unique().sort().to_numpy()
    assert_allclose((places - first) / step, STEPS, atol=1e-3)


def test_close_scores_have_an_axis_that_parts_them():
    frame = pl.DataFrame({"g": [*"ab"], "y": [1e12 + 10, 1e12 + 20]})
    chart = frame.metrics.plot.evaluate("y", "y", "mean_truth", by="g")
    assert "1,000,000,000,010" in axis_labels(chart)[0]
    assert len({dot.get("transform").split(",")[0] for dot in shapes_of(chart, "symbol")}) == 2


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([1_767_225_600.0, 1_800_000_001.0], ["1,767,225,600", "1,800,000,001"]),
        ([0.99999991, 0.99999992], ["0.99999991", "0.99999992"]),
        ([1 / 3, 20 / 3], ["0.333333", "6.66667"]),
    ],
)
def test_a_tooltip_has_the_digits_that_differ(values, expected):
    chart = FRAME.head(2).with_columns(t=pl.Series(values)).metrics.plot.residuals("y", "p", "t")
    # Python drops the trailing zeros unasked, and otherwise reads the format as Vega does.
    number_format = tooltip_of(chart)["t"]["format"].replace("~", "")
    assert [format(value, number_format) for value in marks(chart)["x"]] == expected


def test_years_along_x_have_no_comma_and_no_halves():
    frame = FRAME.with_columns(year=2020 + STEPS % 3)
    assert ["2020", "2021", "2022"] in axis_labels(frame.metrics.plot.predictions("y", "p", "year"))
