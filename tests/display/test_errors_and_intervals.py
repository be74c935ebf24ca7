"""A sample keeps the largest errors, and predicted quantiles are drawn as bands."""

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from polars.testing import assert_frame_equal

import frame_metrics as fm
from tests.display.gallery import HOSTS, around, example, marks, shapes_of, texts, tooltip_of
from tests.display.reading import notes

FRAME, LARGE = example(), example(10_000)
PRED = pl.col("pred")


def shifted(*quantiles):
    return fm.quantiles({level: PRED + 20 * (level - 0.5) for level in quantiles})


@pytest.mark.parametrize("name", ["residuals", "predictions"])
def test_a_sample_has_the_largest_errors_of_each_group_and_model(name):
    chart = getattr(LARGE.metrics.plot, name)("value", ["pred", "other"], by="segment")
    panels = marks(chart).partition_by("key0", "model", as_dict=True)
    for (segment, model), found in panels.items():
        rows = LARGE.filter(segment=segment)
        errors = (rows["value"] - rows[model]).abs().sort()
        rings = found.filter("is_largest")
        assert_allclose((rings["truth"] - rings["pred"]).abs().sort(), errors[-50:], atol=1e-6)
        assert found["truth"].is_unique().all()
    assert len(panels) == 4
    assert notes(chart) == "A random sample: 1,900 of 10,000 rows. Rings add the 50 largest errors"


def test_a_group_that_fits_is_drawn_whole():
    frame = LARGE.with_columns(is_small=pl.int_range(pl.len()) < 2000)
    found = marks(frame.metrics.plot.residuals("value", "pred", by="is_small")).filter(key0="true")
    assert_allclose(found["truth"], LARGE["value"][:2000])
    assert not found["is_largest"].any()


def test_a_perfect_model_has_no_largest_errors():
    assert "largest" not in notes(LARGE.metrics.plot.residuals("value", "value"))


@pytest.mark.parametrize("host", HOSTS)
def test_bands_along_a_column_are_the_means_of_the_quantiles(host):
    pred = {0.1: "a", 0.25: "b", 0.5: "pred", 0.75: "c", 0.9: "d"}
    frame = FRAME.with_columns(a=PRED - 8, b=PRED - 1, c=PRED + 2, d=PRED + 3)
    chart = HOSTS[host](frame).metrics.plot.predictions("value", fm.quantiles(pred), "day")
    expected = frame.group_by("day").agg(pl.col(*pred.values()).mean()).sort("day")
    found = marks(chart).filter(line="Predicted").select("low0", "low1", "value", "high1", "high0")
    assert_allclose(found, expected.drop("day"))
    assert len(shapes_of(chart, "area")) == 2
    held = frame["value"].is_between(frame["a"], frame["d"]).mean()
    assert notes(chart) == (
        "Mean of the rows at each day. Shaded: 80% interval, 50% interval. "
        f"The 80% interval holds {100 * held:.3g}% of the rows"
    )


def test_each_row_has_a_bar_and_a_miss_is_red():
    frame = pl.DataFrame({"y": [5, 10, 2, 4], "low": [4, 2, 2, None], "high": [9, 8, 3, 5]})
    chart = frame.metrics.plot.predictions("y", fm.interval("low", "high", level=0.5))
    found = marks(chart).sort("place").select("truth", "low0", "high0", "is_missed")
    assert found.rows() == [(2, 2, 3, False), (10, 2, 8, True), (5, 4, 9, False)]
    assert len(shapes_of(chart, "rule")) == 3
    hit, miss, other = (dot.get("fill") for dot in shapes_of(chart, "symbol"))
    assert hit == other != miss
    assert "The 50% interval holds 66.7% of the rows" in notes(chart)


def test_sampled_bars_keep_the_worst_misses_and_the_coverage_of_all_rows():
    found = marks(LARGE.metrics.plot.predictions("value", around("pred")))
    errors = (LARGE["value"] - LARGE["pred"]).abs()
    assert found.height <= 100
    assert_allclose(found["held"], (errors <= 3).mean())
    assert_allclose(
        found.filter("is_largest")["truth"], LARGE["value"].filter(errors >= errors.sort()[-5])
    )


@pytest.mark.parametrize(
    ("quantiles", "ends"),
    [
        ([0.5, 0.9], [50, 90]),
        ([0.1, 0.5, 0.75], [10, 75]),
        (np.arange(1, 20) / 20, [5, 20, 35, 65, 80, 95]),
    ],
)
def test_quantiles_are_paired_from_the_outside_in(quantiles, ends):
    frame = FRAME.head(50)
    chart = frame.metrics.plot.predictions("value", shifted(*quantiles))
    found, tips = marks(chart), tooltip_of(chart)
    assert [title for title in tips if "quantile" in title] == [f"{end}% quantile" for end in ends]
    for end in ends:
        expected = frame["pred"] + 20 * (end / 100 - 0.5)
        assert_allclose(found[tips[f"{end}% quantile"]["field"]], expected)


def test_a_lone_quantile_is_named():
    assert "Predicted (90% quantile)" in texts(
        FRAME.metrics.plot.predictions("value", shifted(0.9))
    )


@pytest.mark.parametrize("x", [None, "day"])
def test_models_with_other_quantiles_or_none(x):
    models = {"wide": shifted(0.05, 0.95), "narrow": shifted(0.25, 0.5, 0.75), "plain": "other"}
    chart = FRAME.metrics.plot.predictions("value", models, x)
    present = marks(chart).group_by("model", maintain_order=True)
    present = present.agg(pl.col("low0", "low1", "pred").is_not_null().any())
    assert present.rows() == [
        ("wide", True, False, False),
        ("narrow", False, True, True),
        ("plain", False, False, True),
    ]
    assert "The 90% interval holds" in notes(chart)
    assert "The 50% interval holds" in notes(chart)
    assert not {"null", "NaN", "undefined"} & set(texts(chart))


@pytest.mark.parametrize("x", [None, "day"])
@pytest.mark.parametrize("host", HOSTS)
def test_bands_in_long_form_and_without_rows(x, host):
    models = {"other": around("other"), "pred": around("pred")}
    stacked = pl.concat(FRAME.with_columns(p=name, m=pl.lit(name)) for name in models)
    long = HOSTS[host](stacked).metrics.plot.predictions("value", around("p"), x, model="m")
    assert_frame_equal(marks(long), marks(FRAME.metrics.plot.predictions("value", models, x)))
    empty = HOSTS[host](FRAME.clear()).metrics.plot.predictions("value", models, x, by="segment")
    assert "No rows" in texts(empty)


def test_many_bands_keep_a_chart_small():
    models = dict.fromkeys("abc", shifted(*np.arange(1, 20) / 20))
    for x in (None, "u"):
        assert len(LARGE.metrics.plot.predictions("value", models, x, by="kind").to_json()) < 1e6


def test_crossed_or_infinite_quantiles():
    plot = FRAME.metrics.plot
    with pytest.warns(fm.MetricsWarning, match="quantiles cross"):
        plot.predictions("value", fm.interval("pred", "other", level=0.8))
    with pytest.raises(fm.MetricsError, match="cannot be infinite"):
        plot.predictions("value", fm.interval("pred", PRED / 0, level=0.8))


def test_residuals_read_the_median():
    found = marks(FRAME.metrics.plot.residuals("value", shifted(0.1, 0.5, 0.9)))
    assert_allclose(found["residual"], FRAME["value"] - FRAME["pred"])


def test_quantile_calibration():
    found = marks(FRAME.metrics.plot.quantile_calibration("value", shifted(0.1, 0.6)))
    below = [(FRAME["value"] <= FRAME["pred"] + shift).mean() for shift in (-8, 2)]
    assert_allclose(found.select("quantile", "observed"), np.column_stack([[0.1, 0.6], below]))
