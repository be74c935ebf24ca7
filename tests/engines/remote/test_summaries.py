"""`cluster_summary` and `drift` give in Spark and DuckDB what they give in memory."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import frame_metrics as fm
from tests.analysis.drift.test_drift import NOW, THEN


def test_cluster_summary(put):
    frame = NOW.with_columns(
        pl.when(pl.col("g") > 0).then("segment").otherwise(pl.lit("q")).alias("c")
    )
    arguments = ["x", "tied"], "c", "kind"
    options = {"by": "g", "weight": "w", "noise": "s", "distance": "sqeuclidean"}
    found = fm.on(put(frame)).cluster_summary(*arguments, **options)
    assert_frame_equal(found, frame.metrics.cluster_summary(*arguments, **options))
    with pytest.raises(fm.MetricsError, match='distance="sqeuclidean"'):
        fm.on(put(frame)).cluster_summary(*arguments)


def test_drift(put):
    columns, options = ["x", "kind", "day"], {"within": "segment", "weight": "w"}
    found = fm.on(put(NOW)).drift(columns, put(THEN), **options)
    assert_frame_equal(found, NOW.metrics.drift(columns, THEN, **options))


def test_drift_reads_written_times_and_knows_a_table_of_counts(put):
    now, then = NOW.select("day"), THEN.select(pl.col("day").dt.offset_by("1d"))
    found = fm.on(put(now.cast(pl.String))).drift("day", put(then))
    assert_frame_equal(found, now.metrics.drift("day", then))
    now, then = (put(pl.DataFrame({"x": ["a", "b"], "w": [n, 100]})) for n in (700, 500))
    with pytest.raises(fm.MetricsError, match="looks like the counts"):
        fm.on(now).drift("x", then, weight="w")
