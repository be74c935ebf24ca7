"""Custom metrics, fixed options, MASE's training frame, and fractional weights of pairs."""

from itertools import combinations
from math import inf

import numpy as np
import polars as pl
import pytest
from sklearn import metrics as sk

import frame_metrics as fm
from tests.catalog.cases import METRICS, Case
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


@each_host
def test_the_options_of_a_metric_win_over_those_of_the_call(host):
    frame = pl.DataFrame({"y": [1, 1, 1], "s": [0.2, 0.5, 0.8]})
    metrics = ["tp", fm.metric("tp", threshold=np.float64(0.1), name="lenient")]
    assert_columns(
        call(host, frame, "evaluate", "y", "s", metrics, threshold=0.5), tp=[2], lenient=[3]
    )


def test_the_listing_has_every_metric():
    listed = fm.list_metrics()
    assert listed["name"].to_list() == [definition.name for definition in METRICS]
    recall = ("recall", "labels", "maximize", [0, 1], ["sensitivity", "tpr"])
    assert listed.filter(name="recall").row(0)[:5] == recall
    assert listed.filter(name="me")["range"].to_list() == [[-inf, inf]]


SERIES = pl.DataFrame(
    {"g": [*"aaabb"], "t": [3, 1, 2, 1, 2], "y": [7, 1, 3, 10, 20], "p": [8, 2, 4, 12, 18]}
)


@each_host
def test_the_total_of_mase_takes_no_step_from_one_series_to_the_next(host):
    table = call(host, SERIES, "mase", "y", "p", by="g", total=True, order_by="t")
    assert_columns(table, mase=[1 / 3, 2 / 10, (7 / 5) / (16 / 3)])


@each_host
def test_mase_takes_its_scale_from_the_same_series_of_the_training_frame(host):
    train = pl.DataFrame({"g": [*"cbbbc"], "t": [1, 3, 1, 2, 2], "y": [0, 8, 0, 2, 100]})
    train = train.to_pandas() if host == "pandas" else train.lazy() if "lazy" in host else train
    table = call(host, SERIES, "mase", "y", "p", by="g", order_by="t", train=train)
    assert_columns(table, mase=[None, 2 / 4])
    table = call(host, SERIES, "mase", "y", "p", by="g", order_by="t", train=train, season=2)
    assert_columns(table, mase=[None, 2 / 8])


@each_host
def test_weights_below_one_weigh_pairs_of_distinct_rows(host):
    rows = GROUPS["a first"].with_columns(pl.col("share") / 3)
    joined = np.zeros((2, 2))
    for a, b in combinations(rows.select("kind", "cluster", "share").rows(), 2):
        joined[int(a[0] == b[0]), int(a[1] == b[1])] += a[2] * b[2]
    (neither, clusters), (classes, both) = joined
    assert_columns(
        call(
            host, rows, "evaluate", "kind", "cluster", ["rand", "fowlkes_mallows"], weight="share"
        ),
        rand=[(both + neither) / joined.sum()],
        fowlkes_mallows=[both / np.sqrt((both + classes) * (both + clusters))],
    )


@each_host
def test_equal_weights_below_one_change_no_metric_of_pairs(host):
    rows = GROUPS["a first"].with_columns(w=0.01)
    arguments = ["x1", "x2"], "cluster", "kind", ["silhouette", "adjusted_rand"]
    assert_columns(
        call(host, rows, "cluster_scores", *arguments, weight="w"),
        silhouette=[sk.silhouette_score(rows["x1", "x2"].to_numpy(), rows["cluster"])],
        adjusted_rand=[sk.adjusted_rand_score(rows["kind"], rows["cluster"])],
    )


@each_host
@pytest.mark.parametrize("heavy", range(4))
def test_light_rows_count_beside_a_heavy_one(host, heavy):
    weights = [1e12 / 3 if cell == heavy else 0.1 * (cell + 1) for cell in range(4)]
    tp, fp, fn, tn = weights
    frame = pl.DataFrame({"y": [1, 0, 1, 0], "p": [1, 1, 0, 0], "w": weights})
    metrics = ["mcc", fm.metric("specificity", average="macro")]
    table = call(host, frame, "evaluate", "y", "p", metrics, weight="w")
    spread = (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)
    assert_columns(table, mcc=[(tp * tn - fp * fn) / np.sqrt(spread)])
    assert_columns(table, specificity=[(tp / (tp + fn) + tn / (tn + fp)) / 2])


@each_host
def test_the_total_of_mase_pools_the_training_series_that_are_scored(host):
    train = pl.DataFrame({"g": [*"aabbbcc"], "t": range(7), "y": [0, 3, 0, 2, 8, 0, 100]})
    train = train.to_pandas() if host == "pandas" else train
    table = call(host, SERIES, "mase", "y", "p", by="g", total=True, order_by="t", train=train)
    assert_columns(table, mase=[1 / 3, 2 / 4, (7 / 5) / (11 / 3)])
