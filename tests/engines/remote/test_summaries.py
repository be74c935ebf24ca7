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
