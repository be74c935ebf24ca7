"""On Spark and DuckDB a report has what runs there, and says what it lacks."""

import polars as pl
import polars.selectors as cs
import pytest
from polars.testing import assert_frame_equal

import frame_metrics as fm
from tests.report.data import forecasts, risks, sentences, with_larger_errors
from tests.report.test_calls import assert_calls_give_their_tables

BETTER = with_larger_errors(forecasts(1, days=28), pl.lit(True), 2, ["old"])


def test_the_scores_are_those_of_polars_and_the_rest_is_said_to_be_left_out(put, tmp_path):
    df = BETTER
    found, expected = (
        fm.on(frame).report("y", ["old", "new"], by="shop", time="day", features="size")
        for frame in (put(df), df)
    )
    for name in ("leaderboard", "scores", "by shop", "over time"):
        tables = (one.tables[name].drop(cs.ends_with("low", "high")) for one in (found, expected))
        assert_frame_equal(*tables)
    for end in ("low", "high"):
        ours, theirs = (one.tables["comparison"][end].item() for one in (found, expected))
        assert ours == pytest.approx(theirs, rel=0.05)
    assert sentences(found, kind="best")[0].startswith("new is the best model")
    assert {"The search for faults", "Residuals"} <= found._content.left_out.keys()
    found.save(tmp_path / "report.html")
    assert "only summaries" in (tmp_path / "report.html").read_text("utf-8")


def test_a_metric_without_an_interval_from_sums_decides_by_its_scores(in_duckdb):
    on = fm.on(in_duckdb(BETTER))
    report = on.report("y", ["old", "new"], metrics="median_ae", baseline="old", by="shop")
    assert "Intervals and tests" in report._content.left_out
    assert report.tables["findings"].filter(kind="best")["model"].item() == "new"


@pytest.mark.filterwarnings("ignore:.*gets no interval:frame_metrics.MetricsWarning")
def test_probabilities_are_tested_in_blocks_of_time(in_duckdb):
    relation = in_duckdb(risks(1, days=84).with_columns(pl.col("old").shuffle(0)))
    report = fm.on(relation).report("y", ["old", "new"], by="shop", time="day")
    assert "close in time" in report._content.method
    assert report.tables["comparison"]["p_value"].item() < 0.05
    assert_calls_give_their_tables(report, relation)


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
