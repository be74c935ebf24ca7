"""What a reader sees of a styled table. A star stands for the mark of the best."""

import datetime as dt
import io
import re
import sys
from decimal import Decimal

import pandas as pd
import polars as pl
import pytest

import frame_metrics as fm
from tests.display.stored_results import CALLS, DASH, Read, result

# The errors of "old" are 1, 3, 2 and 6. Those of "new" are 2, 4, 2 and 1.
SALES = pl.DataFrame(
    {
        "shop": ["a", "a", "Total", None],
        "day": [1, 2, 1, 1],
        "y": [10, 10, 10, 10],
        "old": [9, 7, 12, 4],
        "new": [12, 14, 8, 9],
    }
)
BOTH = ["old", "new"]


def scores(**columns):
    size = len(next(iter(columns.values())))
    counts = {"model": [f"m{place}" for place in range(size)], "n": 5, "n_missing": 0}
    return pl.DataFrame({**counts, **columns}, strict=False)


@pytest.mark.parametrize("by", [None, "shop"])
@pytest.mark.parametrize("kind", CALLS)
def test_every_kind_reads_the_same_from_pandas_and_from_a_file(kind, by):
    table = result(kind, by)
    read = Read(table)
    assert read.body
    assert not re.search(r"\b(nan|None|null)\b|\.\d{7}", str(read.body))
    assert Read(pd.read_csv(io.StringIO(table.write_csv()))).html == read.html


@pytest.mark.parametrize("kind", CALLS)
def test_a_result_without_rows_says_so(kind):
    read = Read(result(kind, "shop").clear())
    notes = {"diagnose": "No fault is shown beyond chance."}
    assert (read.body, read.notes) == ([], notes.get(kind, "There are no rows."))


def test_models_stand_side_by_side_with_totals_and_null_keys_apart():
    read = Read(SALES.metrics.mae("y", BOTH, by="shop", total=True))
    assert read.head == [["shop", "mae lower is better", "n"], BOTH]
    assert read.body == [
        ['"Total"', "*2.00", "*2.00", "1"],
        ["a", "*2.00", "3.00", "2"],
        ["(missing)", "6.00", "*1.00", "1"],
        ["Total", "3.00", "*2.25", "4"],
    ]


def test_subtotals_are_named():
    table = SALES[1:].metrics.mae("y", "old", by=["day", "shop"], total="rollup")
    assert [row[:3] for row in Read(table).body] == [
        ["1", "Total", "2.00"],
        ["1", "(missing)", "6.00"],
        ["1", "Subtotal", "4.00"],
        ["2", "a", "3.00"],
        ["2", "Subtotal", "3.00"],
        ["Total", "", "3.67"],
    ]


def test_long_and_wide_results_look_alike():
    tables = [
        SALES.metrics.evaluate("y", BOTH, ["mae", "me"], by="day", total=True, long=long)
        for long in (False, True)
    ]
    assert Read(tables[0]).html == Read(tables[1]).html


def test_many_metrics_each_get_a_part():
    table = SALES.metrics.evaluate("y", BOTH, ["mae", "me", "mse", "wape"], by="day")
    body = Read(table).body
    assert body[3:6] == [
        ["me (closer to 0 is better)"],
        ["1", "1.67", "*0.33", "3"],
        ["2", "*3.00", "−4.00", "1"],
    ]
    assert body[-1] == ["2", "*30.0%", "40.0%", "1"]


@pytest.mark.parametrize(
    ("metric", "values", "shown"),
    [
        ("r2", [0.5, 0.75, None], ["0.500", "*0.750", DASH]),
        ("calibration_slope", [0.7, 1.2, 1.6], ["0.70", "*1.20", "1.60"]),
        ("me", [-1.0, 1.0, 2.0], ["*−1.00", "*1.00", "2.00"]),
        ("mae", [0.1 + 0.2, 0.3], ["*0.300", "*0.300"]),
        ("mae", [12.341, 12.344], ["*12.341", "12.344"]),
        ("mae", [1.0, float("nan")], ["1.00", DASH]),
        ("mae", [float("inf"), 1500.0], ["∞", "*1,500"]),
        ("coverage", [0.8, 0.9], ["80.0%", "90.0%"]),
        ("profit", [1.0, 2.0], ["1.00", "2.00"]),
    ],
)
def test_the_best_follows_the_direction(metric, values, shown):
    assert [row[1] for row in Read(scores(**{metric: values})).body] == shown


def test_directions_are_given_and_overridden():
    table = scores(profit=[1.0, 2.0, 3.0], mae=[1.0, 2.0, 3.0])
    read = Read(table, directions={"profit": "maximize", "mae": "none"})
    assert read.column("profit higher is better") == ["1.00", "2.00", "*3.00"]
    assert read.column("mae") == ["1.00", "2.00", "3.00"]


def test_a_renamed_metric_is_known_by_its_object():
    error = fm.metric("wape", name="error")
    read = Read(SALES.metrics.evaluate("y", BOTH, [error]), metric=error)
    assert read.column("error lower is better") == ["30.0%", "*22.5%"]


def test_an_interval_follows_its_value():
    table = scores(mae=[12.13, 14.0], mae_low=[11.91, None], mae_high=[12.42, None])
    assert Read(table).column("mae lower is better") == ["*12.1 (11.9 to 12.4)", "14.0"]


def test_different_rows_stay_visible():
    gaps = SALES.with_columns(new=pl.Series([None, 14, 8, 9]))
    read = Read(gaps.metrics.mae("y", BOTH, by="day"))
    assert [row[-2:] for row in read.body] == [["3 / 2", "0 to 1"], ["1", "0"]]
    assert "different numbers of rows" in read.notes
    assert Read(gaps.metrics.mae("y", BOTH)).column("n") == ["4", "3"]


def test_results_put_together_lose_no_row_and_no_column():
    table = SALES.metrics.mae("y", BOTH)
    assert Read(pl.concat([table, table])).column("mae") == ["3.00", "2.25"] * 2
    assert Read(table.with_columns(note=pl.lit("x"))).column("note") == ["x", "x"]


def comparison(difference, low, high):
    names = {"model": ["new"], "baseline": "old", "n": 1200, "value": 0.6, "baseline_value": 0.5}
    return pl.DataFrame({**names, "difference": difference, "low": low, "high": high, "p_value": 0})


def test_a_comparison_takes_its_metric_from_the_caller():
    table = comparison(0.1, 0.05, 0.15)
    read = Read(table, metric="recall")
    assert read.body == [
        ["new", "*60.0%", "50.0%", "+10.0 points (+5.0 to +15.0)", "<0.001", "1,200"]
    ]
    assert "The baseline is old." in read.notes
    assert Read(table, metric="mae").body[0][1:3] == ["0.600", "*0.500"]
    assert Read(table).body[0][1:3] == ["0.600", "0.500"]


def test_a_relative_difference_is_a_percentage():
    read = Read(comparison(0.2, 0.1, 0.3), metric="recall")
    assert read.column("relative difference") == ["+20.0% (+10.0% to +30.0%)"]


def test_a_leaderboard_marks_its_first_rank():
    read = Read(SALES.metrics.leaderboard("y", BOTH, "mae", ci=None))
    assert read.head == [["model", "rank", "value", "skill", "n"]]
    assert read.body == [["new", "1", "*2.25", "25.0%", "4"], ["old", "2", "3.00", "0.0%", "4"]]


def test_folds_are_compared_within_each_metric():
    read = Read(SALES.metrics.cv_summary("y", BOTH, ["mae", "max_error"], fold="day"))
    assert [row[:2] for row in read.body] == [
        ["mae (lower is better)"],
        ["old", "3.00"],
        ["new", "*2.83"],
        ["max_error (lower is better)"],
        ["old", "4.50"],
        ["new", "*3.00"],
    ]


def test_classes_and_their_averages():
    metrics = pl.DataFrame({"y": ["a", "a", "b"], "p": ["a", "b", "b"]}).metrics
    read = Read(metrics.classification_report("y", "p", metrics=["recall"]))
    assert read.body == [
        ["a", "50.0%", "2"],
        ["b", "100.0%", "1"],
        ["Accuracy", "66.7%", "3"],
        ["Macro average", "75.0%", "3"],
        ["Weighted average", "66.7%", "3"],
    ]
    for wide in (False, True):
        matrix = Read(metrics.confusion_matrix("y", "p", wide=wide))
        assert matrix.head == [["actual", "predicted"], ["a", "b"]]
        assert matrix.body == [["a", "1", "1"], ["b", "0", "1"]]


@pytest.mark.parametrize("host", [pl.DataFrame, pd.DataFrame])
def test_a_plain_frame(host):
    columns = {
        "name": ["a", None],
        "year": [2013, 2014],
        "rows": [12345, None],
        "share": [0.25, 0.5],
        "price": [Decimal("1.50"), Decimal("2.25")],
        "ok": [True, False],
        "on": [dt.date(2024, 1, 2), None],
        "tags": [["x", "y"], []],
    }
    read = Read(host(columns))
    assert read.head == [list(columns)]
    assert read.body == [
        ["a", "2013", "12,345", "25.0%", "1.50", "yes", "2024-01-02", "x, y"],
        [DASH, "2014", DASH, "50.0%", "2.25", "no", DASH, ""],
    ]


@pytest.mark.parametrize(
    "name", ["<b>x</b>", "{{m^2}} <i>", "**a** _b_ [c](d)", "a &amp; b", "^.*$", "1. x", 'a"b\\']
)
def test_names_stay_text(name):
    metric = fm.metric("mae", name=name)
    keyed = SALES.with_columns(shop=pl.lit(name)).rename({"shop": f"{name}!"})
    models, options = {name: "old", "new": "new"}, {"directions": {name: "minimize"}}
    abreast = Read(keyed.metrics.evaluate("y", models, [metric], by=f"{name}!"), **options)
    assert abreast.head == [[f"{name}!", f"{name} lower is better", "n"], [name, "new"]]
    assert abreast.body[0][0] == name
    as_rows = Read(SALES.metrics.evaluate("y", models, [metric, "me"]), **options)
    in_parts = Read(SALES.metrics.cv_summary("y", models, [metric], fold="day"), **options)
    assert as_rows.body[0][0] == in_parts.body[0][0] == f"{name} (lower is better)"
    noted = Read(comparison(0.1, 0.0, 0.2).with_columns(baseline=pl.lit(name)))
    assert f"The baseline is {name}." in noted.notes
    plain = Read(pl.DataFrame({name: [name]}))
    assert plain.head == plain.body == [[name]]
    for read in (abreast, as_rows, in_parts, noted, plain):
        assert read.tags.isdisjoint({"b", "i", "sup", "strong", "em", "a", "ol"})


def test_a_long_table_is_cut_and_keeps_its_total():
    many = pl.DataFrame({"key": range(5000), "y": 1.0, "p": 2.0})
    read = Read(many.metrics.mae("y", "p", by="key", total=True))
    assert read.column("key") == [*map(str, range(200)), "Total"]
    assert "Only 201 of the 5,001 rows are shown: the first and the worst." in read.notes
    assert "Only 200 of the 5,000 rows are shown: the first." in Read(many).notes


def test_a_wide_table_is_cut():
    read = Read(pl.DataFrame({f"x{place}": [place] for place in range(1000)}))
    assert read.body == [[*map(str, range(30))]]
    assert read.notes == "Only 30 of the 1,000 columns are shown: the first."


def test_no_best_is_marked_among_models_that_were_cut_off():
    falling = [float(value) for value in range(300, 0, -1)]
    names = {"model": [*map(str, falling)], "metric": "mae"}
    assert "*" not in str(Read(pl.DataFrame({**names, "mean": falling, "std": 1.0})).body)
    assert [row[0] for row in Read(scores(mae=falling)).body if "*" in row[1]] == ["m299"]


@pytest.mark.parametrize("shape", ["wide", "long", "in parts", "compare"])
def test_a_long_table_keeps_its_worst_groups_of_every_size(shape):
    # A thousand groups of one row have larger errors than the bad group of 20 rows.
    errors = [*range(100, 1100), *[1] * 6000, *[50] * 20]
    keys = [*range(1000), *(1000 + row // 20 for row in range(6020))]
    df = pl.DataFrame({"key": keys, "y": 0.0, "p": errors, "q": 0.5})
    metrics = ["mae", "rmse", "mse", "me"] if shape == "in parts" else ["mae"]
    table = df.metrics.evaluate("y", ["q", "p"], metrics, by="key", long=shape == "long")
    if shape == "compare":
        table = table.filter(model="p").select(
            "key", "model", pl.lit("q").alias("baseline"), pl.lit("mae").alias("metric"), "n",
            value="mae", baseline_value=0.5, difference=pl.col("mae") - 0.5,
        )  # fmt: skip
    read = Read(table)
    assert {"0", "999", "1300"} <= {row[0] for row in read.body}
    assert "are shown: the first and the worst." in read.notes


def test_a_wide_table_keeps_the_best_and_the_worst_model():
    errors = {f"m{place}": 2.0 for place in range(40)} | {"best": 1.0, "worst": 3.0}
    df = pl.DataFrame({"shop": ["a", "b"], "y": 0.0, **errors})
    read = Read(df.metrics.mae("y", [*errors], by="shop"))
    assert read.head[1][-2:] == ["best", "worst"]
    assert read.head[0][-1] == "n"
    assert "Only 28 of the 42 models are shown" in read.notes


def test_a_matrix_that_is_too_wide_lists_its_confusions():
    df = pl.DataFrame({"y": [*range(40), 3, 39, 39], "p": [*range(40), 4, 38, 38]})
    assert Read(df.metrics.confusion_matrix("y", "p")).body == [["39", "38", "2"], ["3", "4", "1"]]


def test_the_page_needs_no_network():
    assert not re.search(r"https?:|@import|<script|<link", Read(result("evaluate")).html)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"directions": "minimize"}, "must be a mapping"),
        ({"directions": {"mae": "lower"}}, '"minimize"'),
        ({"directions": {"mea": "minimize"}}, 'no metric "mea"'),
        ({"metric": ["mae"]}, "one metric or its name"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(fm.MetricsError, match=message):
        fm.style(scores(mae=[1.0]), **options)


def test_a_metric_that_the_table_lacks_is_warned_of():
    with pytest.warns(fm.MetricsWarning, match='metric= has no effect: this table has no "r2"'):
        fm.style(scores(mae=[1.0]), metric="r2")


def test_without_great_tables_the_error_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "great_tables", None)
    monkeypatch.delitem(sys.modules, "frame_metrics._display.styled.render", raising=False)
    with pytest.raises(ImportError, match="pip install great-tables"):
        fm.style(scores(mae=[1.0]))
