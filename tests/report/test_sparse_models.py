"""A model with few predictions neither leads a report nor reverses the order of the others."""

import numpy as np
import polars as pl
import pytest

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
    assert report.findings[0].startswith("good is the best" if ci else "By mae, good scores")
    assert "for poor" in report.findings[0]
    assert report.findings[1].startswith("sparse is not ranked")
    assert any("but sparse has only 40" in own for own in report.findings)
    report.save(tmp_path / "report.html")
    assert "is not ranked" in (tmp_path / "report.html").read_text("utf-8")
