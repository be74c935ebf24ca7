"""Spark and DuckDB find the same changes. They deal the rows otherwise, so p-values differ."""

import polars as pl
from polars.testing import assert_frame_equal

import frame_metrics as fm
from tests.analysis.changes.test_changes import BROKEN, risks


def assert_same_changes(put, frame, *args, **options):
    found, expected = (
        fm.on(rows).changes(*args, **options).drop("p_value") for rows in (put(frame), frame)
    )
    assert expected.height
    assert_frame_equal(found, expected, check_row_order=False)


def test_units(put):
    assert_same_changes(put, BROKEN, "y", "p", ["mae"], "day", per="user", every="1mo")


def test_groups_models_and_clusters(in_duckdb):
    options = {"by": "shop", "ci": fm.Bootstrap(cluster="number")}
    assert_same_changes(in_duckdb, BROKEN, "y", ["steady", "p"], ["mae"], "day", **options)


def test_a_ranking(in_duckdb):
    assert_same_changes(in_duckdb, risks(blur=True), "y", "p", ["roc_auc"], "day", every="1q")


def test_equal_rows_do_not_pass_for_one_wild_row(put):
    frame = risks(blur=True).select("y", p=pl.col("p") > 0.5, month=pl.col("number") // 26)
    assert_same_changes(put, frame, "y", "p", ["accuracy"], "month")
