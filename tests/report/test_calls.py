"""Each call that a report shows runs, and gives the table that it stands under."""

from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import frame_metrics as fm
from tests.report.data import ARGUMENTS, forecasts, risks, with_larger_errors

MODELS = ["old", "new"]
IS_BAD = (pl.col("kind") == "v") & (pl.col("day") >= pl.date(2026, 2, 9))
AMOUNTS = with_larger_errors(forecasts(1, days=84, rows_a_day=20), IS_BAD, 5).with_columns(
    low=pl.col("new") - 1,
    high=pl.col("new") + 1,
    query=pl.int_range(pl.len()) // 10,
    grade=(pl.col("y") // 25).cast(int),
    guess=(pl.col("new") // 25).cast(int),
    text_day=pl.col("day").cast(pl.String),
)
RISKS = risks(1, days=84).with_columns(rest=1 - pl.col("new"))
LONG = AMOUNTS.with_row_index().unpivot(MODELS, index=pl.exclude(MODELS), variable_name="model")
PENGUINS = pl.read_csv(Path(__file__).parents[2] / "notebooks/data/penguins.csv", null_values="NA")
ALL = {**ARGUMENTS, "time": "day"}
REPORTS = {
    "regression": (AMOUNTS, "y", MODELS, {**ALL, "features": ["kind", "day"], "weight": "size"}),
    "text times": (AMOUNTS, "y", {'a "b"\n': "new"}, {"time": "text_day", "by": "kind"}),
    "many models": (AMOUNTS, "y", {f"m{i}": MODELS[i % 2] for i in range(12)}, ALL),
    "units": (AMOUNTS, "y", MODELS, {**ALL, "per": fm.per("query", average="median")}),
    "long": (LONG, "y", "value", {**ALL, "model": "model", "pair_on": "index"}),
    "binary": (RISKS, "y", MODELS, {**ALL, "threshold": {"old": 0.3, "new": 0.4}}),
    "class scores": (RISKS, "y", fm.class_scores({True: "new", False: "rest"}), ALL),
    "multiclass": (AMOUNTS, "grade", "guess", {**ALL, "task": "multiclass"}),
    "quantiles": (AMOUNTS, "y", fm.quantiles({0.1: "low", 0.5: "new", 0.9: "high"}), ALL),
    "ranking": (AMOUNTS, "grade", MODELS, {"task": "ranking", "per": "query", "time": "day"}),
    "clusters": (
        PENGUINS,
        "species",
        ["k2", "k3"],
        {"task": "clusters", "features": ["bill_length_mm", "bill_depth_mm"], "by": "sex"},
    ),
}
CASES = [(name, "polars") for name in REPORTS] + [
    (name, host) for name in ("regression", "binary", "clusters") for host in ("pandas", "lazy")
]


def assert_calls_give_their_tables(report, df):
    content, names = report._content, {"df": df}
    exec(content.preamble, names)
    exhibits = [exhibit for section in content.sections for exhibit in section.exhibits]
    assert len({exhibit.name for exhibit in exhibits}) == len(exhibits)
    assert {finding.evidence for finding in content.findings} <= {item.name for item in exhibits}
    for exhibit in exhibits:
        exec(exhibit.call, names)
        if isinstance(exhibit.table, pd.DataFrame):
            pd.testing.assert_frame_equal(names["table"], exhibit.table)
        elif exhibit.table is not None:
            assert_frame_equal(names["table"], exhibit.table)
        for show in filter(None, (exhibit.styled, exhibit.chart)):
            assert show() is not None


@pytest.mark.filterwarnings("ignore:.*gets no interval:frame_metrics.MetricsWarning")
@pytest.mark.parametrize(("name", "host"), CASES)
def test_the_calls_give_the_tables(name, host):
    frame, truth, pred, arguments = REPORTS[name]
    df = {"polars": frame.clone, "pandas": frame.to_pandas, "lazy": frame.lazy}[host]()
    report = df.metrics.report(truth, pred, **arguments)
    left_out = dict(report._content.left_out)
    assert "no effect" not in left_out.pop("What the calls warned of", "")
    assert left_out.keys() <= {"The search of slices"}
    assert_calls_give_their_tables(report, df)


@pytest.mark.parametrize(
    "options", [{"at": {"fpr": 0.1}}, {"threshold": {"old": 0.3, "new": 0.4}}], ids=str
)
def test_a_metric_is_written_with_its_options_as_they_were_given(options):
    metrics = [fm.metric("recall", **options)]
    report = RISKS.metrics.report("y", MODELS, metrics=metrics, ci=None)
    assert "given_1" not in report._content.preamble
    assert_calls_give_their_tables(report, RISKS)


def test_what_cannot_be_written_gets_a_name():
    report = AMOUNTS.metrics.report(AMOUNTS["y"], "new")
    assert "# given_1 is the Series y that the report was given." in report._content.preamble
    assert 'evaluate(given_1, "new"' in report._content.sections[0].exhibits[0].call


def test_a_report_does_not_change_with_its_frame(tmp_path):
    df = AMOUNTS.to_pandas()
    first, second = (df.metrics.report("y", "new") for _ in range(2))
    first.save(tmp_path / "first.html")
    df["new"] = 0.5
    second.save(tmp_path / "second.html")
    assert (tmp_path / "first.html").read_bytes() == (tmp_path / "second.html").read_bytes()
