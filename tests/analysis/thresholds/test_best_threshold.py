"""best_threshold against a search of every threshold in exact arithmetic."""

from fractions import Fraction
from functools import cache
from math import inf

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import f1_score

import frame_metrics as fm
from tests.support.agreement import assert_columns
from tests.support.hosts import HOSTS, call

GOALS = [
    {"maximize": "f1"},
    {"maximize": "fpr"},
    {"maximize": "youden_j"},
    {"maximize": "recall", "at_least": {"precision": 0.6}},
    {"minimize": "fpr", "at_least": {"recall": 0.5}, "at_most": {"fp": 1.2}},
    {"cost": {"fp": 3, "fn": 1}},
    {"cost": {"fp": 3, "fn": 1}, "at_least": {"precision": 0.5}},
    {"cost": {"fp": 2, "fn": "amount"}},
    {"cost": {"tp": "gain", "fp": "amount", "tn": -0.5}},
    {"maximize": "recall", "cost": {"fp": "amount"}, "at_most": {"cost": 2}},
]


def scored(seed, n=120):
    rng = np.random.default_rng(seed)
    y = rng.integers(0, 2, n)
    return pl.DataFrame(
        {
            "g": rng.integers(0, 8, n),
            "y": y,
            "s": (rng.integers(0, 8, n) + y * rng.integers(0, 3, n)) / 10,
            "w": rng.integers(0, 4, n) / 10,
            "amount": rng.integers(0, 6, n),
            "gain": -rng.integers(0, 6, n),
        }
    )


@cache
def exact(number):
    return Fraction(str(number))


def measures(rows, threshold, prices):
    counts, cost = dict.fromkeys(["tp", "fp", "fn", "tn"], 0), 0
    for row in rows:
        outcome = [["tn", "fn"], ["fp", "tp"]][row["s"] >= threshold][row["y"]]
        price = prices.get(outcome, 0)
        counts[outcome] += exact(row["w"])
        cost += exact(row["w"]) * exact(row.get(price, price))
    tp, fp, fn, tn = counts.values()
    shares = {
        "precision": (tp, tp + fp),
        "recall": (tp, tp + fn),
        "fpr": (fp, fp + tn),
        "f1": (2 * tp, 2 * tp + fp + fn),
        "youden_j": (tp * tn - fp * fn, (tp + fn) * (fp + tn)),
    }
    return {**counts, "cost": cost} | {name: a / b for name, (a, b) in shares.items() if b}


def brute_force(rows, goal, thresholds):
    aim = goal.get("maximize") or goal.get("minimize") or "cost"
    sign = 1 if "maximize" in goal else -1
    candidates = [*(thresholds or {row["s"] for row in rows if row["w"]})] + [inf] * (aim == "cost")
    feasible = []
    for threshold in candidates:
        found = measures(rows, threshold, goal.get("cost", {}))
        floors = (found.get(m, -inf) >= exact(v) for m, v in goal.get("at_least", {}).items())
        ceilings = (found.get(m, inf) <= exact(v) for m, v in goal.get("at_most", {}).items())
        if aim in found and all(floors) and all(ceilings):
            feasible.append((sign * found[aim], threshold, float(found[aim])))
    return aim, *max(feasible, default=(None, None, None))[1:]


@pytest.mark.parametrize("thresholds", [None, [0.15, 0.3, 0.5, 0.7]])
@pytest.mark.parametrize("goal", GOALS, ids=str)
def test_matches_brute_force(thresholds, goal):
    for df in map(scored, range(3)):
        groups = df.rows_by_key("g", named=True)
        best = {key: brute_force(rows, goal, thresholds) for key, rows in groups.items()}
        options = {"by": "g", "weight": "w", "thresholds": thresholds, **goal}
        for host in HOSTS:
            for row in call(host, df, "best_threshold", "y", "s", **options).to_dicts():
                aim, threshold, value = best[row["g"]]
                assert row["threshold"] == threshold, host
                assert row[aim] == pytest.approx(value), host
                assert row["feasible"] == (threshold is not None), host


@pytest.mark.parametrize("dtype", [pl.Float64, pl.Float32])
def test_the_choice_scores_held_out_rows(dtype):
    train, test = (scored(seed, 400).cast({"s": dtype}) for seed in (0, 1))
    best = train.metrics.best_threshold("y", "s", maximize="f1", by="g")
    joined = test.join(best.select("g", "threshold"), on="g")
    expected = f1_score(joined["y"], joined["s"] >= joined["threshold"])
    assert joined.metrics.f1("y", "s", threshold="threshold") == pytest.approx(expected)


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("thresholds", [None, 3, [0.5]])
def test_models_and_a_group_without_rows(host, thresholds):
    df = pl.DataFrame(
        {"g": [1, 1, 2], "y": ["no", "yes", "no"], "a": [0.1, 0.5, None], "b": [0.5, 0.1, 0.5]}
    )
    options = {"by": "g", "pos_label": "yes", "thresholds": thresholds}
    best = call(host, df, "best_threshold", "y", ["a", "b"], cost={"fp": 2, "fn": 1}, **options)
    assert best.select("g", "model", "threshold", "cost", "feasible").rows() == [
        (1, "a", 0.5, 0, True),
        (1, "b", inf, 1, True),
        (2, "a", None, None, False),
        (2, "b", inf, 0, True),
    ]


@pytest.mark.parametrize("thresholds", [None, [0.5]])
def test_an_infinite_score_cannot_go_unflagged(thresholds):
    df = pl.DataFrame({"y": [0, 0], "s": [inf, 0.7]})
    best = df.metrics.best_threshold("y", "s", cost={"fp": 1}, thresholds=thresholds)
    assert best.select("threshold", "fp", "cost").row(0) == (inf, 1, 1)


def test_a_float32_score_meets_its_threshold_in_costs_too():
    df = pl.DataFrame({"y": [1, 1], "s": [0.7, 0.1], "v": [5, 2]}).cast({"s": pl.Float32})
    best = df.metrics.best_threshold("y", "s", cost={"fn": "v"}, thresholds=[0.7])
    assert best.select("threshold", "cost").row(0) == (0.7, 2)


def test_named_metrics_appear():
    f2 = fm.metric("fbeta", beta=2, name="f2")
    best = scored(0).metrics.best_threshold("y", "s", f2, at_least={f2: 0, "npv": 0, "recall": 0})
    assert " ".join(best.columns[5:]) == "precision recall fpr f1 accuracy f2 npv feasible"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "one aim"),
        ({"maximize": "f1", "minimize": "fpr"}, "one aim"),
        ({"maximize": "roc_auc"}, "no label metric"),
        ({"minimize": "cost"}, "needs prices"),
        ({"maximize": "f1", "at_least": 0.5}, "limit for each metric"),
        ({"maximize": "f1", "at_most": {"fpr": "low"}}, "finite number"),
        ({"cost": {"miss": 1}}, "key of cost"),
        ({"cost": {"fn": pl.col("amount") + inf}}, "cannot be infinite"),
        ({"cost": {"fn": pl.col("amount").cast(str)}}, "holds text"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(fm.MetricsError, match=message):
        scored(0).metrics.best_threshold("y", "s", **options)


@pytest.mark.parametrize("host", HOSTS)
def test_a_constraint_that_cannot_be_met(host):
    frame = pl.DataFrame({"y": [0, 1, 0, 1], "s": [0.9, 0.7, 0.5, 0.2]})
    goal = {"maximize": "recall", "at_least": {"precision": 0.8}}
    table = call(host, frame, "best_threshold", "y", "s", **goal)
    assert_columns(table, threshold=[None], feasible=[False])


def test_a_metric_that_the_threshold_prices_is_no_aim():
    df = pl.DataFrame({"y": [0, 1, 0, 1], "s": [0.1, 0.4, 0.6, 0.8]})
    with pytest.raises(fm.MetricsError, match=r"net_benefit prices a false alarm.*cost="):
        df.metrics.best_threshold("y", "s", "net_benefit")
