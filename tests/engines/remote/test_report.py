"""On Spark and DuckDB a report has what runs there, and says what it lacks."""

import pytest
from polars.testing import assert_frame_equal

import frame_metrics as fm
from tests.report.data import forecasts, risks
from tests.report.test_calls import assert_calls_give_their_tables


def test_the_scores_are_those_of_polars_and_the_rest_is_said_to_be_left_out(put, tmp_path):
    df = forecasts(1, days=28)
    found, expected = (
        fm.on(frame).report("y", ["old", "new"], by="shop", time="day", features="size", ci=ci)
        for frame, ci in ((put(df), 0.95), (df, None))
    )
    for name in ("leaderboard", "scores", "by shop", "over time"):
        assert_frame_equal(found.tables[name], expected.tables[name])
    assert "No test could be made" in found.findings[0]
    left_out = {"Intervals and tests", "Residuals"}
    assert left_out <= found._content.left_out.keys()
    found.save(tmp_path / "report.html")
    assert "need per=" in (tmp_path / "report.html").read_text("utf-8")


def test_clusters_are_scored_by_their_centres(in_duckdb):
    df = forecasts(1, days=28)
    report = fm.on(in_duckdb(df)).report(None, "shop", features=["y", "size"])
    expected = df.metrics.davies_bouldin(["y", "size"], "shop")
    assert report.tables["scores"]["davies_bouldin"].item() == pytest.approx(expected)
    assert "Silhouettes" in report._content.left_out


def test_units_are_tested_and_the_calls_run(in_duckdb):
    df = risks(1, days=28)
    relation = in_duckdb(df)
    found, expected = (
        fm.on(frame).report("y", ["old", "new"], task="binary", per="step")
        for frame in (relation, df)
    )
    assert found.findings == expected.findings
    assert "The search for faults is left out" in repr(found)
    assert_calls_give_their_tables(found, relation)
