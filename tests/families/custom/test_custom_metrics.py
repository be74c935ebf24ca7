"""A caller's own metric keeps the rules of the built-in ones."""

import pickle

import numpy as np
import polars as pl
import pytest

import frame_metrics as fm
from tests.catalog.cases import Case
from tests.catalog.data import GROUPS, ROWS
from tests.support.agreement import assert_columns
from tests.support.hosts import HOSTS, call

each_host = pytest.mark.parametrize("host", HOSTS)


@each_host
@pytest.mark.parametrize("weight", [None, "times"])
def test_a_custom_metric_follows_the_rules(host, weight):
    metrics = [
        fm.custom_metric("mean", lambda y, p, w: (w * (y - p).abs()).sum() / w.sum()),
        fm.custom_metric(
            "worst", lambda y, p, w: (y - p).abs().filter(w > 0).max(), direction="minimize"
        ),
    ]
    table = call(host, ROWS, "evaluate", "y", "p", metrics, by="g", total=True, weight=weight)
    for name, twin in [("mean", "mae"), ("worst", "max_error")]:
        expected = [
            Case(twin, "y", "p").expected(rows, weight) for rows in (*GROUPS.values(), ROWS)
        ]
        assert_columns(table, **{name: expected})


@each_host
def test_a_custom_metric_gets_floats_for_numbers_and_text_as_it_is(host):
    frame = pl.DataFrame({"y": np.uint8([1, 3]), "p": np.uint8([2, 4]), "t": [*"ab"], "u": [*"aa"]})
    bias = fm.custom_metric("bias", lambda y, p, w: (y - p).mean())
    hits = fm.custom_metric("hits", lambda y, p, w: (y == p).sum())
    assert_columns(call(host, frame, "evaluate", "y", "p", [bias]), bias=[-1])
    assert_columns(call(host, frame, "evaluate", "t", "u", [hits]), hits=[1])


@pytest.mark.parametrize("fn", [lambda y, p, w: y - p, lambda y, p, w: 0.5], ids=["rows", "float"])
def test_a_custom_metric_must_give_an_aggregate(fn):
    with pytest.raises(fm.MetricsError, match=r'"mine" gave .*\.mean\(\)'):
        ROWS.metrics.evaluate("y", "p", [fm.custom_metric("mine", fn)])


def test_a_custom_metric_checks_its_arguments():
    with pytest.raises(fm.MetricsError, match='"maximize"'):
        fm.custom_metric("mine", min, direction="up")
    with pytest.raises(fm.MetricsError, match="must be a function"):
        fm.custom_metric("mine", pl.col("y").mean())
    with pytest.raises(fm.MetricsError, match="numpy must be True or False"):
        fm.custom_metric("mine", min, numpy="yes")


def mean_gap(truth, pred, weight):
    return np.average(np.abs(truth - pred), weights=weight)


@each_host
@pytest.mark.parametrize("weight", [None, "times"])
def test_a_function_of_arrays_follows_the_rules(host, weight):
    custom = pickle.loads(pickle.dumps(fm.custom_metric("custom", mean_gap, numpy=True)))
    table = call(host, ROWS, "evaluate", "y", "p", [custom], by="g", total=True, weight=weight)
    expected = [Case("mae", "y", "p").expected(rows, weight) for rows in (*GROUPS.values(), ROWS)]
    assert_columns(table, custom=expected)


def test_a_function_of_arrays_gets_a_copy_of_complete_rows_in_order():
    columns = {"g": [2, 1, 2, 2, 3], "y": [*"edcba"], "p": [5.0, 4, None, 2, None]}
    frame, seen = pl.DataFrame(columns, strict=False), []

    def spoil(truth, pred, weight):
        seen.append((truth.tolist(), pred.tolist(), weight.tolist()))
        pred[:] = 0
        return len(truth) if len(truth) > 1 else None

    table = frame.metrics.evaluate(
        "y", "p", [fm.custom_metric("custom", spoil, numpy=True)], by="g"
    )
    assert seen == [(["d"], [4], [1]), (["e", "b"], [5, 2], [1, 1])]
    assert_columns(table, custom=[None, 2, None])
    assert frame["p"].to_list() == columns["p"]


def test_a_function_of_arrays_has_the_interval_of_its_expression():
    frame = pl.DataFrame({"y": range(40), "p": 7})
    twin = fm.custom_metric("custom", lambda y, p, w: (y - p).abs().mean())
    found, expected = (
        frame.metrics.evaluate("y", "p", [custom], ci=fm.Bootstrap(resamples=50))
        for custom in (fm.custom_metric("custom", mean_gap, numpy=True), twin)
    )
    assert_columns(found, **expected.to_dict())


@pytest.mark.parametrize(
    ("fn", "words"),
    [
        (lambda y, p: 0, '"mine" failed with TypeError.*three NumPy arrays'),
        (lambda y, p, w: y - p, '"mine" gave a ndarray'),
        (lambda y, p, w: "1", '"mine" gave a str'),
    ],
)
def test_a_function_of_arrays_that_fails_is_named(fn, words):
    with pytest.raises(fm.MetricsError, match=words):
        ROWS.metrics.evaluate("y", "p", [fm.custom_metric("mine", fn, numpy=True)])
