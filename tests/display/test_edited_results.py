"""A result that its caller has stacked, sorted, rounded or cut is shown truly, or refused."""

import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import frame_metrics as fm
from frame_metrics._display.reading.differences import has_relative_differences
from frame_metrics._display.reading.recognition import recognise
from tests.display.gallery import marks
from tests.display.stored_results import CURVES, MODELS, Read, rows

SMALL = pl.DataFrame({"shop": [*"aab"], "day": [1, 2, 1], "y": 0, "p": [1, 3, 8]})


def keys_of(table, count):
    return [tuple(row[:count]) for row in Read(table).body]


@pytest.mark.parametrize("is_first", [True, False])
def test_the_totals_of_stacked_runs_keep_their_names(is_first):
    run = SMALL.metrics.mae("y", "p", by="shop", total=True)
    table = pl.concat(run.with_columns(run=pl.lit(name)) for name in "AB")
    table = table.select("run", pl.exclude("run")) if is_first else table
    assert keys_of(table, 2) == [(run, shop) for run in "AB" for shop in ("a", "b", "Total")]
    assert set(marks(fm.plot(table))["key0"]) == {"A", "B"}


def test_subtotals_survive_an_added_key_and_swapped_ones():
    table = SMALL.metrics.mae("y", "p", by=["shop", "day"], total="rollup")
    expected = [("a", "1"), ("a", "2"), ("a", "Subtotal"), ("b", "1"), ("b", "Subtotal")]
    expected.append(("Total", ""))
    assert keys_of(table.select("day", pl.exclude("day")), 2) == expected
    named = table.select(pl.lit("v1").alias("run"), pl.all())
    assert keys_of(named, 3) == [("v1", *keys) for keys in expected]


def test_a_filled_key_is_still_pooled():
    table = SMALL.metrics.mae("y", "p", by="shop", total=True).fill_null("any")
    assert keys_of(table, 1) == [("a",), ("b",), ("Total",)]


def test_marks_of_totals_must_not_be_text():
    table = SMALL.metrics.mae("y", "p", by="shop", total=True).cast({"is_total": pl.String})
    with pytest.raises(fm.MetricsError, match='"is_total" holds text'):
        fm.style(table)


@pytest.mark.parametrize("runs", [["A", "B"], [1, 2]])
def test_the_row_numbers_of_stacked_pandas_frames_are_no_key(runs):
    run = SMALL.to_pandas().metrics.mae("y", "p", by="shop")
    assert recognise(pd.concat([run, run], keys=runs, names=["run"])).keys == ["run", "shop"]
    assert len(recognise(pd.concat([run, run], keys=runs)).keys) == 2


@pytest.mark.parametrize("column", ["baseline", "n", "baseline_value", "difference"])
def test_part_of_a_comparison_is_no_score_table(column):
    table = rows().metrics.compare("y", MODELS, ["mae", "rmse"], by="shop").drop(column)
    assert recognise(table).kind.name == "other"
    with pytest.raises(fm.MetricsError, match=f'a table of compare, it lacks "{column}"'):
        fm.plot(table)


@pytest.mark.parametrize(
    ("value", "baseline", "difference", "is_relative"),
    [
        (0.08, 0.08, -0.04, True),
        (0.08, 0.08, -0.01, False),
        (4.0, 2.0, 1.0, True),
        (4.0, 2.0, 2.0, False),
        (12.22, 12.63, -0.03, True),
        (12.22, 12.63, -0.41, False),
    ],
)
def test_rounded_differences_keep_their_sort(value, baseline, difference, is_relative):
    table = pl.DataFrame({"value": value, "baseline_value": baseline, "difference": difference})
    assert has_relative_differences(table) is is_relative


@pytest.mark.parametrize("show", [fm.plot, fm.style])
def test_relative_and_absolute_differences_do_not_mix(show):
    compare = rows().metrics.compare
    parts = (
        compare("y", MODELS, "mae", relative=relative).select(pl.lit(relative).alias("r"), pl.all())
        for relative in (True, False)
    )
    with pytest.raises(fm.MetricsError, match="both relative and absolute"):
        show(pl.concat(parts))


@pytest.mark.parametrize("kind", CURVES)
def test_a_sorted_curve_is_drawn_alike(kind):
    table = getattr(rows().metrics, kind)("t", {"a": "s", "b": 1 - pl.col("s")})
    rising = table.sort("model", "threshold")
    assert_frame_equal(marks(fm.plot(rising)), marks(fm.plot(table)))
