"""The trivial baseline of a report knows no more than the model could."""

import numpy as np
import polars as pl
import pytest

# Each query's two results are in the right order. Six more relevant items were not retrieved.
RESULTS = pl.DataFrame(
    {"q": np.arange(240) // 8, "grade": [1, 0, *[1] * 6] * 30, "s": [2, 1, *[None] * 6] * 30}
)


@pytest.mark.parametrize("as_series", [False, True])
@pytest.mark.parametrize("df", [RESULTS, RESULTS.to_pandas()], ids=["polars", "pandas"])
def test_a_random_order_does_not_retrieve_the_judged_items(df, as_series):
    score = df["s"] if as_series else "s"
    report = df.metrics.report("grade", score, task="ranking", per="q", metrics=["mrr"])
    assert "a trivial baseline (its own results in a random order)" in report.findings[0]
    assert list(report.tables["baseline"]["baseline_value"]) == [pytest.approx((1 + 1 / 2) / 2)]
