"""Threshold tables and curves, against scikit-learn and counting."""

from math import inf

import numpy as np
import polars as pl
import pytest
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve

import frame_metrics as fm
from tests.catalog.cases import CASES, repeated
from tests.catalog.data import GROUPS, ROWS
from tests.support.agreement import assert_columns, assert_values
from tests.support.datasets import assert_each_group, cancer
from tests.support.hosts import HOSTS, call
from tests.support.known import assert_scores

pytestmark = pytest.mark.parametrize("host", HOSTS)
each_weight = pytest.mark.parametrize("weight", [None, "w"])


def counted(rows, weights, thresholds):
    weights = np.ones(rows.height) if weights is None else weights
    positive = rows["y"].to_numpy() == 1
    flagged = rows["s"].to_numpy() >= np.array(thresholds)[:, None]
    cells = flagged & positive, flagged & ~positive, ~flagged & positive, ~flagged & ~positive
    return {
        "threshold": thresholds,
        **dict(zip(["tp", "fp", "fn", "tn"], cells @ weights, strict=True)),
    }


def falling(rows):
    return rows["s"].unique().sort(descending=True).to_numpy()


def five_by_rank(rows):
    scores = falling(rows)
    return scores[np.floor(np.linspace(0, len(scores) - 1, 5) + 0.5).astype(int)]


@each_weight
@pytest.mark.parametrize(
    ("thresholds", "chosen"),
    [
        (None, falling),
        (5, five_by_rank),
        (1, lambda rows: falling(rows)[:1]),
        (1000, falling),
        ([0.5, -inf, 0.83, 2, 0.5], lambda rows: [2, 0.83, 0.5, -inf]),
    ],
    ids=["all", "five", "one", "too many", "listed"],
)
def test_counts_at_thresholds(host, weight, thresholds, chosen):
    def expected(rows, weights):
        return counted(rows, weights, chosen(rows))

    arguments = "threshold_table", "y", "s", thresholds, []
    table = assert_each_group(host, cancer(), weight, expected, *arguments)
    assert table.dtypes[1:] == [pl.Float64] + 4 * [pl.Float64 if weight else pl.Int64]


def test_the_default_metrics(host):
    table = call(host, cancer(), "threshold_table", "y", "s", [0.5])
    assert table.columns[5:] == ["precision", "recall", "fpr", "f1", "accuracy"]


def test_every_label_metric_at_a_threshold(host):
    cases = [case for case in CASES if case.options.get("threshold") == 0.5]
    metrics = [
        fm.metric(case.name, name=str(case), **case.options | {"threshold": None})
        for case in cases
        if case.name not in ("tp", "fp", "fn", "tn")
    ]
    table = call(
        host, ROWS, "threshold_table", "is_true", "score", [0.5], metrics, by="g", weight="times"
    )
    for case in cases:
        column = table[case.name if case.name in table.columns else str(case)]
        assert_values(column, [case.expected(rows, "times") for rows in GROUPS.values()], case)


@each_weight
def test_roc_curve(host, weight):
    def expected(rows, weights):
        curve = sk.roc_curve(rows["y"], rows["s"], sample_weight=weights, drop_intermediate=False)
        return {"threshold": curve[2], "fpr": curve[0], "tpr": curve[1]}

    assert_each_group(host, cancer(), weight, expected, "roc_curve", "y", "s")


@each_weight
def test_pr_curve(host, weight):
    def expected(rows, weights):
        precision, recall, cuts = sk.precision_recall_curve(
            rows["y"], rows["s"], sample_weight=weights
        )
        return {"threshold": cuts[::-1], "recall": recall[-2::-1], "precision": precision[-2::-1]}

    assert_each_group(host, cancer(), weight, expected, "pr_curve", "y", "s")


@each_weight
def test_det_curve(host, weight):
    def expected(rows, weights):
        fpr, tpr, cuts = sk.roc_curve(
            rows["y"], rows["s"], sample_weight=weights, drop_intermediate=False
        )
        return {"threshold": cuts[1:], "fpr": fpr[1:], "fnr": 1 - tpr[1:]}

    assert_each_group(host, cancer(), weight, expected, "det_curve", "y", "s")


@each_weight
def test_gain_curve(host, weight):
    def expected(rows, weights):
        cuts, tp, fp, fn, tn = counted(rows, weights, falling(rows)).values()
        share, gain = (tp + fp) / (tp + fp + fn + tn), tp / (tp + fn)
        return {"threshold": cuts, "share": share, "gain": gain, "lift": gain / share}

    assert_each_group(host, cancer(), weight, expected, "gain_curve", "y", "s")


def test_infinite_scores_and_signed_zeros(host):
    frame = pl.DataFrame({"y": [1, 0, 1, 0, 1], "s": [inf, 0.0, -0.0, -inf, -inf]})
    table = call(host, frame, "threshold_table", "y", "s")
    assert_columns(table, threshold=[inf, 0, -inf], tp=[1, 2, 3], fp=[0, 1, 2])
    curve = call(host, frame, "roc_curve", "y", "s")
    assert_columns(curve, fpr=[0, 0, 0.5, 1], tpr=[0, 1 / 3, 2 / 3, 1])


@pytest.mark.parametrize(
    "method", ["threshold_table", "roc_curve", "pr_curve", "calibration_curve"]
)
def test_a_group_without_scores_keeps_a_row(host, method):
    frame = pl.DataFrame({"g": [1, 2, 2], "y": [1, 0, 1], "s": [None, 0.2, 0.6]})
    (row,) = call(host, frame, method, "y", "s", by="g").filter(g=1).drop("g").to_dicts()
    assert row == {name: 0 if name in ("n", "tp", "fp", "fn", "tn") else None for name in row}


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("threshold_table", {}),
        ("threshold_table", {"thresholds": 3}),
        ("roc_curve", {"thresholds": [0.3, 0.6]}),
        ("calibration_curve", {"bins": 4}),
        ("calibration_curve", {"bins": 4, "strategy": "quantile"}),
    ],
)
def test_weights_equal_repeats(host, method, options):
    frame = ROWS.filter(pl.col("times").sum().over("g") > 0).drop_nulls("times")
    arguments = method, "is_true", {"raw": "score", "flipped": "complement"}
    weighted = call(host, frame, *arguments, by="g", weight="times", **options)
    plain = call(host, repeated(frame, "times"), *arguments, by="g", **options)
    assert_columns(weighted, **plain.drop("n", strict=False).to_dict())


@pytest.mark.parametrize("strategy", ["uniform", "quantile"])
@pytest.mark.parametrize("score", ["s", "fine"])
def test_calibration_curve(host, strategy, score):
    table = call(host, cancer(), "calibration_curve", "y", score, 8, strategy, by="g")
    assert table.columns == ["g", "bin", "n", "predicted", "observed"]
    for (key,), rows in cancer().group_by("g"):
        observed, predicted = calibration_curve(rows["y"], rows[score], n_bins=8, strategy=strategy)
        assert_columns(table.filter(g=key), observed=observed, predicted=predicted)
        assert table.filter(g=key)["n"].sum() == rows.height


@pytest.mark.parametrize("dtype", [pl.Float32, pl.Float64])
def test_a_probability_on_an_edge_is_in_the_lower_bin(host, dtype):
    frame = pl.DataFrame({"y": [0, 1, 0, 1, 1], "s": pl.Series([0, 0.1, 0.3, 0.7, 1], dtype=dtype)})
    assert_columns(
        call(host, frame, "calibration_curve", "y", "s"), bin=[0, 2, 6, 9], n=[2, 1, 1, 1]
    )


def test_listed_thresholds(host):
    frame = pl.DataFrame({"y": [0, 1, 0, 1], "s": [0.3, 0.45, 0.6, 0.8]})
    table = call(host, frame, "threshold_table", "y", "s", thresholds=[0.2, 0.5, 0.7])
    assert_columns(table, threshold=[0.7, 0.5, 0.2], tp=[1, 1, 2], fp=[0, 1, 2])
    assert_columns(table, fn=[1, 1, 0], tn=[2, 1, 0])


def test_an_iterator_of_thresholds_serves_every_model(host):
    frame = pl.DataFrame({"y": [0, 1], "s": [0.3, 0.8], "r": [0.6, 0.4]})
    table = call(host, frame, "threshold_table", "y", ["s", "r"], thresholds=iter([0.5]))
    assert_columns(table, tp=[1, 0], fp=[0, 1])


def test_a_float32_score_meets_its_threshold(host):
    frame = pl.DataFrame({"y": [1, 0, 0], "s": np.float32([0.7, 0.2, 0.9])})
    assert_columns(call(host, frame, "threshold_table", "y", "s", thresholds=[0.7]), tp=[1], fp=[1])
    assert_scores(host, frame, "s", {"threshold": 0.7}, tp=[1], fp=[1])


def test_threshold_above_every_score(host):
    frame = pl.DataFrame({"y": [1, 0, 1], "s": [0.2, 0.4, 0.6]})
    table = call(host, frame, "threshold_table", "y", "s", thresholds=[0.9])
    assert_columns(table, tp=[0], fp=[0], fn=[2], tn=[1], precision=[None])


def test_a_listed_infinite_threshold_is_the_start_of_the_roc_curve(host):
    frame = pl.DataFrame({"y": [1, 0], "s": [0.7, 0.2]})
    assert_columns(call(host, frame, "roc_curve", "y", "s", [inf, 0.5]), tpr=[0, 1])
