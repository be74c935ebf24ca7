"""A model with few predictions neither leads a report nor reverses the order of the others."""

import numpy as np
import polars as pl
import pytest

from tests.report.data import sentences

RANDOM, IS_LATE = np.random.default_rng(0), np.arange(600) >= 40
TRUTH = 10 * RANDOM.normal(size=600)
WIDE = pl.DataFrame(
    {
        "id": range(600),
        "y": TRUTH,
        "good": TRUTH + RANDOM.normal(size=600) * np.where(IS_LATE, 1, 3),
        "poor": TRUTH + RANDOM.normal(size=600) * np.where(IS_LATE, 3, 1),
        "sparse": np.where(IS_LATE, np.nan, TRUTH + 0.01),
    }
)
MODELS = ["poor", "sparse", "good"]


@pytest.mark.parametrize(("is_long", "ci"), [(False, 0.95), (True, 0.95), (True, None)])
def test_the_others_are_ranked_without_it(is_long, ci, tmp_path):
    if is_long:
        long = WIDE.unpivot(MODELS, index=["id", "y"])
        report = long.metrics.report("y", "value", model="variable", pair_on="id", ci=ci)
    else:
        report = WIDE.lazy().metrics.report("y", MODELS, ci=ci)
    verdict, after, *_ = sentences(report, level="note")
    assert verdict.startswith("good is the best" if ci else "good comes first")
    assert "for poor" in verdict
    assert after.startswith("sparse is not ranked")
    assert any("but sparse has only 40" in finding for finding in report.findings)
    report.save(tmp_path / "report.html")
    assert "is not ranked" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize(("is_long", "ci"), [(False, 0.95), (False, None), (True, 0.95)])
def test_a_verdict_says_how_few_rows_it_holds_for(is_long, ci):
    error = (pl.col("poor") - pl.col("y")).abs()
    frame = WIDE.with_columns(picky=pl.when(error.rank() <= 120).then("poor"))
    if is_long:
        long = frame.unpivot(["good", "picky"], index=["id", "y"]).drop_nulls()
        report = long.metrics.report("y", "value", model="variable", pair_on="id", ci=ci)
    else:
        report = frame.metrics.report("y", ["good", "picky"], ci=ci)
    (verdict,) = sentences(report, kind="best")
    assert "judged only on the 20% of rows that picky predicts" in verdict.split(". ")[0]


def test_a_verdict_says_how_few_units_it_holds_for():
    unit, place = pl.col("id") // 6, pl.col("id") % 6
    frame = WIDE.select(unit=unit, y=place < 2, a=place < 3, b=(place < 2) & (unit < 30))
    report = frame.metrics.report("y", ["a", "b"], task="binary", per="unit", metrics=["precision"])
    assert "judged only on the 30% of units that b scores" in report.findings[0]
