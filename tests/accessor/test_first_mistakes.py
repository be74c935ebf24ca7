"""What a newcomer gets wrong: each error or warning leads to a call that is right."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import mean_squared_error

import frame_metrics as fm
from tests.support.hosts import HOSTS, call

ROWS = {
    "y": [1, 0, 1, 0],
    "score": [0.9, 0.1, 0.8, 0.2],
    "points": [90, 10, 80, 20],
    "answer": ["yes", "no", "yes", "no"],
    "letter": ["Y", "N", "Y", "N"],
    "kind": ["a", "b", "c", "a"],
}


@pytest.mark.parametrize("host", [pl.DataFrame, pd.DataFrame])
@pytest.mark.parametrize(
    ("ask", "way_out"),
    [
        (lambda m: m.roc_auc("score", "y"), "truth comes first"),
        (lambda m: m.roc_auc("kind", "score"), "fm.class_scores"),
        (lambda m: m.silhouette(["y"], "score"), "features come first"),
        (lambda m: m.v_measure("y", "score"), "bin them"),
        (lambda m: m.confusion_matrix("y", "score"), r'pl.col\("score"\) >= 0.5'),
        (lambda m: m.f1("kind", "kind", average=None), "classification_report"),
        (lambda m: m.mae(["y"], "score"), "Only one belongs here"),
        (lambda m: m.mae({1.0, 0.0}, "score"), "Make it a Series or an array"),
        (lambda m: m.cv_summary("y", "score", ["mae"]), r"\.metrics\.folds\(\)"),
        (lambda m: m.evaluate("y", "score", ["root_mean_squared_error"]), 'mean "rmse"'),
        (lambda m: m.evaluate("y", "score", ["neg_mean_poisson_deviance"]), '"poisson_deviance"'),
        (lambda m: m.evaluate("y", "score", ["r2_score"]), 'mean "r2"'),
        (lambda m: m.evaluate("y", "score", ["pr_auc"]), 'mean "average_precision"'),
        (lambda m: m.evaluate("y", "score", [mean_squared_error]), 'by its name.*"mse"'),
        (lambda m: m.evaluate("y", "score", [len]), "fm.custom_metric"),
        (lambda m: m.mae("y", "score", total="False"), "total must be True, False or"),
        (lambda m: m.evaluate("y", "y", ["mae"], total=pl.lit(True)), "total must be True, False"),
        (lambda m: m.evaluate("y", "score", ["mae"], long="no"), "long must be True or False"),
        (lambda m: m.confusion_matrix("y", "y", wide="false"), "wide must be True or False"),
    ],
)
def test_errors_show_the_way_out(host, ask, way_out):
    with pytest.raises(fm.MetricsError, match=way_out):
        ask(host(ROWS).metrics)


def test_names_and_arguments_from_scikit_learn():
    metrics = pl.DataFrame(ROWS).metrics
    with pytest.raises(AttributeError, match="Here it is called mae"):
        metrics.mean_absolute_error("y", "score")
    with pytest.raises(TypeError, match=r"sample_weight.*It takes truth, pred, by, weight"):
        metrics.mae("y", "score", sample_weight="y")


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("columns", [("answer", "letter"), ("y", "points")])
def test_labels_that_never_match_give_a_warning(host, columns):
    with pytest.warns(fm.MetricsWarning, match="share no label"):
        call(host, pl.DataFrame(ROWS), "accuracy", *columns)


@pytest.mark.parametrize("dtype", ["float64", "float32", "Float64", "double[pyarrow]", object])
def test_gaps_of_pandas_are_null_in_expressions(dtype):
    frame = pd.DataFrame({"delay": pd.Series([30, np.nan, 0], dtype=dtype), "p": [1, 0, 0]})
    late = pl.col("delay") > 15
    assert frame.metrics.evaluate(late, "p", ["accuracy"]).values.tolist() == [[2, 1, 1]]
    assert frame.metrics.me(pl.col("delay").fill_null(4), "p") == 11
    assert frame.metrics.me("p", "p", by=late)["delay"].isna().tolist() == [False, False, True]


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize(
    "function",
    [
        lambda truth, pred: (truth - pred).mean(),
        lambda truth, pred, weight: np.mean(truth - pred),
        lambda truth, pred, weight: (pl.col("points") * truth).sum(),
        mean_squared_error,
    ],
)
def test_a_custom_metric_that_fails_is_named(host, function):
    custom = fm.custom_metric("custom", function)
    with pytest.raises(fm.MetricsError, match=r'"custom" failed.*\(truth, pred, weight\)'):
        call(host, pl.DataFrame(ROWS), "evaluate", "y", "score", [custom])


def test_a_key_function_that_expects_the_frame():
    with pytest.raises(fm.MetricsError, match="each label of the index"):
        pd.DataFrame(ROWS).metrics.mae("y", "score", by=lambda frame: frame["kind"])


def test_arguments_as_numpy_and_decimal_columns_give_them():
    metrics = pl.DataFrame(ROWS).metrics
    assert metrics.recall("y", "score", threshold=Decimal("0.85"), total=np.False_) == 0.5
    assert metrics.threshold_table("y", "score", [Decimal("0.85")])["recall"].to_list() == [0.5]


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda m: m.threshold_table("y", "score", np.array(0.5)), "list of numbers"),
        (
            lambda m: m.best_threshold("y", "score", maximize="f1", thresholds=np.array(0.5)),
            "list of numbers",
        ),
        (lambda m: m.confusion_matrix("y", "y", np.array(1)), "list of distinct labels"),
        (lambda m: m.evaluate("y", "score", np.array("mae")), "metric"),
    ],
)
def test_an_array_of_no_dimensions_is_no_list(ask, cause):
    with pytest.raises(fm.MetricsError, match=cause):
        ask(pl.DataFrame(ROWS).metrics)


def test_a_level_given_as_a_fraction():
    metrics = pl.DataFrame({"y": range(30), "p": 9}).metrics
    assert metrics.mae("y", "p", ci=Fraction(9, 10)).equals(metrics.mae("y", "p", ci=0.9))
