"""A caller's own metric keeps the rules of the built-in ones."""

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
