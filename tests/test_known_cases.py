"""Small cases whose answers can be worked out on paper, on every host."""

from math import inf, log, nan, sqrt

import numpy as np
import polars as pl
import pytest

import frame_metrics as fm
from tests.support.agreement import assert_columns
from tests.support.hosts import HOSTS, call

pytestmark = pytest.mark.parametrize("host", HOSTS)

PETS = {
    "y": ["cat", "cat", "cat", "dog", "cat", "dog", "dog", "cat", "dog", "cat"],
    "s": [0.75, 0.31, 0.69, 0.42, 0.54, 0.36, 0.78, 0.82, 0.11, 0.49],
}
CAT_FROM_60 = {"threshold": 0.6, "pos_label": "cat"}


def two_by_two(tn, fp, fn, tp):
    counts = [tn, fp, fn, tp]
    return pl.DataFrame(
        {"y": np.repeat([0, 0, 1, 1], counts), "p": np.repeat([0, 1, 0, 1], counts)}
    )


def assert_scores(host, columns, pred, options=None, **expected):
    table = call(host, pl.DataFrame(columns), "evaluate", "y", pred, [*expected], **options or {})
    assert_columns(table, **expected)


NUMBERS = {
    "F2": (PETS, "fbeta", {"beta": 2, **CAT_FROM_60}, 15 / 28),
    "text labels": (PETS, "roc_auc", {"pos_label": "cat"}, 17 / 24),
    "unsigned differences": (
        {"y": np.uint8([3, 200, 10]), "p": np.uint8([5, 100, 40])},
        "mse",
        {},
        10904 / 3,
    ),
    "constant truth": ({"y": [0.1, 0.1, 0.1], "p": [0.1, 0.2, 0.3]}, "r2", {}, nan),
    "zero truth": ({"y": [0, 2, 4], "p": [1, 1, 5]}, "mape", {}, inf),
    "zero truth skipped": ({"y": [0, 2, 4], "p": [1, 1, 5]}, "mape", {"zeros": "skip"}, 0.375),
    "both zero": ({"y": [0, 1], "p": [0, 3]}, "smape", {}, 0.5),
    "missing score": ({"y": [0, 0, 1, 1], "s": [nan, 0.2, 0.6, 0.9]}, "roc_auc", {}, 1),
    "large counts": (two_by_two(400_000, 100_000, 100_000, 400_000), "mcc", {}, 0.6),
    "large offset": (
        {"x": np.array([0, 1, 4, 5]) + 1.7e9, "c": [0, 0, 1, 1]},
        "silhouette",
        {},
        47 / 63,
    ),
    "noise": (
        {"x": [0, 1, 4, 5, -20, 30], "c": [0, 0, 1, 1, -1, -1]},
        "silhouette",
        {"noise": -1},
        47 / 63,
    ),
    "one-member cluster": ({"x": [0, 1, 5], "c": [0, 0, 1]}, "silhouette", {}, 31 / 60),
    "coincident centroids": ({"x": [-1, 1, -3, 3], "c": [0, 0, 1, 1]}, "davies_bouldin", {}, inf),
}


@pytest.mark.parametrize("case", NUMBERS)
def test_one_number(host, case):
    columns, metric, options, expected = NUMBERS[case]
    frame = pl.DataFrame(columns)
    first, second = frame.columns
    value = call(host, frame, metric, ["x"] if first == "x" else first, second, **options)
    if host.startswith("lazy"):
        value = value[metric].fill_null(nan).item()
    assert isinstance(value, float)
    assert value == pytest.approx(expected, rel=1e-9, nan_ok=True)


ERRORS = {
    "log domain": ({"y": [1, 3], "guess": [1, -4]}, "msle", ("y", "guess"), {}, "guess"),
    "negative weight": (
        {"y": [1, 2], "p": [1, 3], "exposure": [1, -1]},
        "mae",
        ("y", "p"),
        {"weight": "exposure"},
        "exposure.*negative",
    ),
    "numbers as text": ({"price": ["12,5", "3"], "p": [1, 3]}, "mae", ("price", "p"), {}, "price"),
    "misspelt column": ({"y": [1], "y_hat": [1]}, "mae", ("y", "yhat"), {}, "yhat.*y_hat"),
    "no positive label": (PETS, "roc_auc", ("y", "s"), {}, "cat.*pos_label"),
    "scores as labels": ({"y": [1, 0], "p": [0.8, 0.3]}, "f1", ("y", "p"), {}, "threshold"),
}


@pytest.mark.parametrize("case", ERRORS)
def test_error(host, case):
    columns, metric, arguments, options, words = ERRORS[case]
    with pytest.raises(fm.MetricsError, match=words):
        call(host, pl.DataFrame(columns), metric, *arguments, **options)


def test_one_model_over_and_one_under(host):
    columns = {"y": [2] * 6, "over": [2, 2, 3, 3, 3, 2], "under": [2, 2, 1, 1, 1, 2]}
    msle = [log(4 / 3) ** 2 / 2, log(3 / 2) ** 2 / 2]
    models = ["over", "under"]
    assert_scores(host, columns, models, me=[-0.5, 0.5], mae=[0.5, 0.5], mse=[0.5, 0.5])
    assert_scores(host, columns, models, rmse=[sqrt(0.5)] * 2, msle=msle, rmsle=np.sqrt(msle))
    assert_scores(host, columns, models, mape=[0.25, 0.25], smape=[0.2, 1 / 3])
    table = call(host, pl.DataFrame(columns), "mae", "y", models)
    assert_columns(table, model=models, n=[6, 6])


def test_one_large_error_against_two_small(host):
    columns = {"y": [1, 2, 1, 1, 1, 1], "a": [1.0, 1.5, 1.5, 1, 1, 1], "b": [1, 3, 1, 1, 1, 1]}
    assert_scores(host, columns, ["a", "b"], mae=[1 / 6, 1 / 6], mse=[1 / 12, 1 / 6])


def test_errors_that_cancel(host):
    assert_scores(host, {"y": [0, 5, 6, 3], "p": [2.0, 3, 4, 5]}, "p", me=[0], mae=[2])


def test_missing_predictions(host):
    frame = pl.DataFrame({"y": [1, 2, 3, 10], "p": [2.0, None, 5, nan]})
    table = call(host, frame, "evaluate", "y", "p", metrics=["mse", "r2"])
    assert_columns(table, n=[2], n_missing=[2], mse=[2.5], r2=[-1.5])


def test_null_key_and_pooled_total(host):
    frame = pl.DataFrame({"g": ["a", "a", None], "y": [1, 1, 7], "p": [0, 0, 0]})
    table = call(host, frame, "mae", "y", "p", by="g", total=True)
    assert_columns(table, g=["a", None, None], is_total=[False, False, True])
    assert_columns(table, n=[2, 1, 3], mae=[1, 7, 3])


def test_text_labels_at_a_threshold(host):
    assert_scores(host, PETS, "s", CAT_FROM_60, tp=[3], fp=[1], fn=[3], tn=[3], accuracy=[0.6])
    rates = {"precision": [0.75], "recall": [0.5], "specificity": [0.75], "f1": [0.6]}
    assert_scores(host, PETS, "s", CAT_FROM_60, **rates)


def test_rates_of_a_two_by_two_table(host):
    rates = {"fpr": [0.2], "recall": [0.65], "precision": [13 / 19], "npv": [24 / 31]}
    assert_scores(host, two_by_two(24, 6, 7, 13), "p", accuracy=[0.74], **rates)


def test_report_of_a_two_by_two_table(host):
    def with_averages(of_0, of_1):
        return [of_0, of_1, 0.74, (of_0 + of_1) / 2, 0.6 * of_0 + 0.4 * of_1]

    assert_columns(
        call(host, two_by_two(24, 6, 7, 13), "classification_report", "y", "p"),
        kind=["class", "class", "accuracy", "macro", "weighted"],
        precision=with_averages(24 / 31, 13 / 19),
        recall=with_averages(0.8, 0.65),
        f1=with_averages(48 / 61, 2 / 3),
        support=[30, 20, 50, 50, 50],
    )


def test_tied_scores(host):
    columns = {"y": [1, 0, 1, 0, 0], "s": [0.8, 0.8, 0.3, 0.3, 0.1]}
    assert_scores(host, columns, "s", roc_auc=[2 / 3], average_precision=[0.5])


def test_one_class_in_a_group(host):
    columns = {"g": [1, 1, 2, 2], "y": [1, 1, 0, 1], "s": [0.2, 0.5, 0.1, 0.7]}
    assert_scores(host, columns, "s", {"by": "g"}, roc_auc=[None, 1])


def test_listed_thresholds(host):
    frame = pl.DataFrame({"y": [0, 1, 0, 1], "s": [0.3, 0.45, 0.6, 0.8]})
    table = call(host, frame, "threshold_table", "y", "s", thresholds=[0.2, 0.5, 0.7])
    assert_columns(table, threshold=[0.7, 0.5, 0.2], tp=[1, 1, 2], fp=[0, 1, 2])
    assert_columns(table, fn=[1, 1, 0], tn=[2, 1, 0])


def test_a_float32_score_meets_its_threshold(host):
    frame = pl.DataFrame({"y": [1, 0, 0], "s": np.float32([0.7, 0.2, 0.9])})
    assert_columns(call(host, frame, "threshold_table", "y", "s", thresholds=[0.7]), tp=[1], fp=[1])
    assert_scores(host, frame, "s", {"threshold": 0.7}, tp=[1], fp=[1])


def test_threshold_above_every_score(host):
    frame = pl.DataFrame({"y": [1, 0, 1], "s": [0.2, 0.4, 0.6]})
    table = call(host, frame, "threshold_table", "y", "s", thresholds=[0.9])
    assert_columns(table, tp=[0], fp=[0], fn=[2], tn=[1], precision=[None])


def test_a_constraint_that_cannot_be_met(host):
    frame = pl.DataFrame({"y": [0, 1, 0, 1], "s": [0.9, 0.7, 0.5, 0.2]})
    goal = {"maximize": "recall", "at_least": {"precision": 0.8}}
    table = call(host, frame, "best_threshold", "y", "s", **goal)
    assert_columns(table, threshold=[None], feasible=[False])


def test_confusion_of_four_classes(host):
    columns = {"y": [1, 4, 2, 3, 2, 3, 4, 1, 2, 3, 4], "p": [1, 2, 3, 4, 1, 2, 3, 4, 1, 2, 4]}
    assert_columns(
        call(host, pl.DataFrame(columns), "confusion_matrix", "y", "p"),
        actual=np.repeat([1, 2, 3, 4], 4),
        predicted=[1, 2, 3, 4] * 4,
        count=[1, 0, 0, 1, 2, 0, 1, 0, 0, 2, 0, 1, 0, 1, 1, 1],
    )


def test_a_class_absent_from_a_group(host):
    frame = pl.DataFrame({"g": [1, 1, 1, 2], "y": [*"aabc"], "p": [*"aabc"]})
    table = call(host, frame.cast({"y": pl.Categorical}), "f1", "y", "p", by="g", average="macro")
    assert_columns(table, f1=[1, 1])


def test_sixteen_points_in_four_and_three_clusters(host):
    columns = {
        "x": np.array([20, 30, 15, 24, 14, 32, 40, 20, 64, 74, 69, 71, 89, 94, 76, 83]) / 100,
        "y": np.array([10, 20, 12, 11, 64, 76, 68, 66, 45, 62, 53, 55, 10, 12, 8, 16]) / 100,
        "kind": np.repeat([1, 1, 2, 3], 4),
        "k4": np.repeat([0, 1, 2, 3], 4),
        "k3": np.repeat([0, 0, 1, 2], 4),
    }
    scores = {
        "homogeneity": [1, 1],
        "completeness": [0.75, 1],
        "v_measure": [6 / 7, 1],
        "silhouette": [0.736880596410856, 0.5116645553090192],
        "davies_bouldin": [0.3260565846680059, 0.6665979795736164],
        "dunn": [1.2411536680627682, 0.4867123266251727],
    }
    arguments = "cluster_scores", ["x", "y"], ["k4", "k3"]
    table = call(host, pl.DataFrame(columns), *arguments, truth="kind", metrics=[*scores])
    assert_columns(table, model=["k4", "k3"], n_clusters=[4, 3], **scores)
