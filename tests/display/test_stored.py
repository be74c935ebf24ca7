"""A result is known by its columns, wherever it has been, and a metric by its name."""

import io
import math

import pandas as pd
import polars as pl
import pytest

import frame_metrics as fm
from frame_metrics._display.digits import Digits, p_value_text
from frame_metrics._display.metric_facts import MetricFacts, facts_of
from frame_metrics._display.reading.kinds import KINDS
from frame_metrics._display.reading.recognition import recognise
from tests.display.stored_results import CALLS, DASH, INNER_KEYS, result, rows


def through_parquet(table):
    table.write_parquet(file := io.BytesIO())
    return pl.read_parquet(file.getvalue())


TRIPS = [
    pl.DataFrame.lazy,
    pl.DataFrame.to_pandas,
    through_parquet,
    lambda table: pl.read_csv(table.write_csv().encode()),
    lambda table: pd.read_csv(io.StringIO(table.to_pandas().to_csv())),
    # As after sorting or filtering, the index does not count the rows.
    lambda table: pd.read_csv(io.StringIO(table.to_pandas().rename(lambda row: -row).to_csv())),
]


def test_every_kind_is_tried():
    assert set(CALLS) == set(KINDS)


@pytest.mark.parametrize("by", [None, "shop"])
@pytest.mark.parametrize("kind", CALLS)
def test_kind_and_keys_survive_every_trip(kind, by):
    table, keys = result(kind, by), [key for key in (by, INNER_KEYS.get(kind)) if key]
    for trip in TRIPS:
        stored = recognise(trip(table))
        assert (stored.kind.name, stored.keys) == (kind, keys)
        assert stored.metrics == recognise(table).metrics


@pytest.mark.parametrize(
    ("kind", "metrics"),
    [
        ("evaluate", [("mae", "mae_low", "mae_high"), ("me", "me_low", "me_high")]),
        ("cluster_scores", [("inertia",)]),
        ("threshold_table", [("f1",)]),
        ("classification_report", [("precision",), ("recall",), ("f1",)]),
        ("leaderboard", []),
    ],
)
def test_metrics_come_with_their_intervals(kind, metrics):
    stored = recognise(result(kind))
    assert [(name, *stored.interval_of(name)) for name in stored.metrics] == metrics


@pytest.mark.parametrize("key", ["level", "metric", "label", "actual", "rmse", "a b", "^.*$", "n "])
def test_a_key_may_have_a_name_that_means_something_elsewhere(key):
    table = rows().rename({"shop": key}).metrics.mae("y", ["p", "q"], by=key, total=True)
    stored = recognise(table)
    assert (stored.kind.name, stored.keys, stored.has(key)) == ("evaluate", [key], False)


def test_keys_called_metric_and_value_make_no_long_table():
    table = (
        rows()
        .rename({"shop": "metric", "t": "value"})
        .metrics.mae("y", "p", by=["metric", "value"])
    )
    assert (recognise(table).kind.name, recognise(table).keys) == ("evaluate", ["metric", "value"])


def test_selected_columns_and_an_index_of_keys_are_still_scores():
    table = result("evaluate", "shop").select("shop", "model", "mae")
    for frame in (table, table.to_pandas().set_index(["shop", "model"])):
        stored = recognise(frame)
        assert (stored.kind.name, stored.keys) == ("evaluate", ["shop"])
        assert stored.metrics == ["mae"]


@pytest.mark.parametrize(
    "columns",
    [
        {},
        {"name": ["a"], "rows": [3]},
        {"actual": [1.5], "forecast": [2.0]},
        {"precision": ["high"]},
        {"price": [1.5], "mae": [2.0]},
        {"value": ["high"], "metric": ["mood"]},
    ],
)
def test_anything_else_is_other(columns):
    assert recognise(pl.DataFrame(columns)).kind.name == "other"


def test_what_is_no_table_is_refused():
    with pytest.raises(fm.MetricsError, match="frame, not float"):
        recognise(0.5)
    with pytest.raises(fm.MetricsError, match='two columns called "1"'):
        recognise(pd.DataFrame({1: [0], "1": [0]}))


def test_facts_are_those_of_the_listing():
    for name, direction, ends in fm.list_metrics().select("name", "direction", "range").rows():
        assert (facts_of(name).direction, [*facts_of(name).range]) == (direction, ends)


def test_shares_targets_and_words():
    assert all(facts_of(name).is_share for name in ("accuracy", "tpr", "coverage", "mape", "wape"))
    assert not any(facts_of(name).is_share for name in ("roc_auc", "r2", "brier", "mae", "tp"))
    assert [facts_of(name).target for name in ("me", "calibration_slope", "mae")] == [0, 1, None]
    assert [facts_of(name).better for name in ("mae", "coverage")] == ["lower is better", ""]
    assert facts_of(fm.metric("mape", name="error")).is_share


@pytest.mark.parametrize("name", ["ndcg@10", "recall_at_5", "f1_macro", "fbeta(beta=2)", "ndcg_5"])
def test_an_option_in_the_name_keeps_the_facts(name):
    assert facts_of(name).direction == "maximize"


@pytest.mark.parametrize("name", ["mae_skill", "recall_loss", "profit", "", "me_1"])
def test_other_names_are_neutral(name):
    assert facts_of(name) == MetricFacts(name)


@pytest.mark.parametrize(
    ("metric", "value", "beside", "text"),
    [
        ("mae", 12.1234, [], "12.1"),
        ("mae", 12.1234, [12.1321], "12.12"),
        ("mae", 1234567.8, [], "1,234,568"),
        ("mae", 2.5e-9, [], "2.50e−9"),
        ("mae", math.inf, [], "∞"),
        ("mae", math.nan, [], DASH),
        ("me", -0.0004, [5.0, 6.0], "−0.0004"),
        ("me", -0.0, [], "0.00"),
        ("recall", 0.8734, [], "87.3%"),
        ("recall", 0.99996, [], "99.996%"),
        ("recall", 87.34, [], "87.3"),
        ("fpr", 0.00012, [], "0.012%"),
        ("tp", 7, [], "7"),
    ],
)
def test_numbers(metric, value, beside, text):
    assert facts_of(metric).text(value, beside) == text


def test_percentages_differ_by_points():
    assert facts_of("recall").difference_text(0.0123, signed=True) == "+1.2 points"
    assert facts_of("mae").difference_text(-0.3123) == "−0.312"


def test_one_near_tie_does_not_lengthen_a_long_table():
    rivals = [[10.0, 20.0]] * 20 + [[10.0, 10.001]]
    assert Digits.fitting([10.0, 20.0], rivals=rivals).text(10.0) == "10.0"


def test_p_values():
    assert [*map(p_value_text, [0, 0.0481, 0.432, None])] == ["<0.001", "0.048", "0.43", DASH]
