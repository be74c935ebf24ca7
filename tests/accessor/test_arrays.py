"""Metrics of arrays, Series and lists."""

import datetime as dt
from decimal import Decimal
from math import isnan, nan

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import metrics as sk

import frame_metrics as fm
from tests.catalog.cases import CASES, PLAIN, despite_warnings
from tests.catalog.data import GROUPS
from tests.support.agreement import assert_values
from tests.support.processes import run

CONTAINERS = {
    "numpy": lambda values: values.to_numpy(),
    "polars": lambda values: values,
    "pandas": lambda values: values.to_pandas(),
    "list": lambda values: values.rows() if isinstance(values, pl.DataFrame) else values.to_list(),
}


def score(case, rows, container, weight=None):
    def values(names):
        if isinstance(names, dict):
            return getattr(fm, case.maker)({label: values(name) for label, name in names.items()})
        return CONTAINERS[container](rows[names])

    options = case.options | {name: values(column) for name, column in case.column_options.items()}
    function = getattr(fm, case.name)
    arrays = map(values, case.arguments_with(case.second))
    value = function(*arrays, weight=weight and values(weight), **options)
    assert type(value) is float
    return None if isnan(value) else value


@despite_warnings
@pytest.mark.parametrize("case", CASES, ids=str)
def test_every_metric_agrees_with_its_reference(case):
    rows = GROUPS["a first"]
    for weight in (None, case.weight("times")):
        found = [score(case, rows, container, weight) for container in CONTAINERS]
        assert_values(found, [case.expected(rows, weight)] * len(CONTAINERS))


@pytest.mark.parametrize("case", PLAIN, ids=str)
def test_no_rows(case):
    rows = GROUPS["a first"].clear()
    assert_values([score(case, rows, "numpy")], [case.expected(rows)])


@pytest.mark.parametrize(
    "truth",
    [
        (1, 2.0, None, 4),
        [1, np.float32(2), nan, np.int8(4)],
        [True, 2, pd.NA, 4],
        np.array([1, 2, None, 4]),
        np.array([[1], [2], [nan], [4]]),
        np.array([1, 2, nan, 4], ">f8"),
        np.array([1, 2, nan, 4], np.longdouble),
        np.ma.array([1, 2, 99, 4], mask=[0, 0, 1, 0]),
        pd.array([1, 2, None, 4]),
        pd.Index([1, 2, nan, 4]),
        pd.DataFrame({"y": [1, 2, nan, 4]}),
        pl.DataFrame({"y": [1, 2, None, 4]}),
    ],
    ids=lambda truth: type(truth).__name__,
)
def test_other_containers_and_their_gaps(truth):
    assert fm.mae(truth, range(4)) == 1
    with pytest.raises(fm.MetricsError, match='"truth"'):
        fm.mae(truth, range(4), missing="raise")


def test_a_threshold_may_still_be_any_number():
    assert fm.recall([1, 1], [0.6, 0.2], threshold=Decimal("0.5")) == 0.5


def test_lists_of_text_are_labels():
    assert fm.accuracy(["a", "b", nan, "a"], ["a", "a", "a", None]) == 0.5
    assert fm.accuracy(truth=np.array(["a", "b"]), pred=pd.Categorical(["a", "a"])) == 0.5
    assert isnan(fm.mae([], []))


def test_pandas_objects_are_matched_by_index():
    truth = pd.Series([1, 2, 4], index=[*"abc"])
    pred = pd.Series([9, 8, 2, 1], index=[*"zcba"])
    weight = pd.Series([2, 1, 1], index=[*"cab"])
    assert fm.mae(truth, pred, weight=weight) == 2
    assert fm.mae(truth, [8, 2, 1]) == 10 / 3
    assert fm.mae(truth.set_axis([0, 0, 1]), pd.Series([1, 2, 7], index=[0, 0, 1])) == 1
    points, labels = pd.DataFrame({"x": [0, 1, 5, 7]}), pd.Series([0, 0, 1, 1])
    expected = sk.silhouette_score(points, labels)
    assert fm.silhouette(points, labels.iloc[[2, 0, 3, 1]]) == pytest.approx(expected)


def test_ordered_categories_keep_their_grades():
    grades, truth, pred = [3, 1, 9, 2], [3, 1, 2, 2, 3], [1, 1, 2, 3, 2]
    ordered = pd.Series(pd.Categorical(truth, grades, ordered=True))
    expected = sk.cohen_kappa_score(truth, pred, labels=grades, weights="linear")
    assert fm.kappa(ordered, pred, penalty="linear") == pytest.approx(expected)


def test_arrays_are_in_time_order_unless_told_otherwise():
    assert fm.mase([1, 5, 3], [2, 6, 4]) == 1 / 3
    assert fm.mase([1, 5, 3], [2, 6, 4], order_by=[1, 3, 2]) == 1 / 2


@pytest.mark.parametrize("container", [list, np.array, pd.Series, pl.Series])
def test_a_history_as_an_array(container):
    days, train = container([dt.date(2024, 1, 2), dt.date(2024, 1, 1)]), container([0, 2, 8])
    assert fm.mase([1, 5], [2, 6], train=train) == 1 / 4
    assert fm.mase([1, 5], [2, 6], order_by=days, train=train, season=2) == 1 / 8


@pytest.mark.parametrize(
    ("ask", "words"),
    [
        (lambda: fm.mae("y", np.ones(2)), "pred holds values, but truth names a column"),
        (lambda: fm.mae([1], pl.col("p")), "truth holds values, but pred names a column"),
        (lambda: fm.mae("y", ["p", "q"]), "several models, use df.metrics"),
        (lambda: fm.mae([1], [1], weight="w"), "weight names a column"),
        (lambda: fm.mae("y", "p", weight=[1]), "weight holds values"),
        (lambda: fm.f1([1], [1], threshold="t"), "threshold names a column"),
        (lambda: fm.silhouette(["a", "b"], [0, 1]), "features names a column"),
        (lambda: fm.silhouette(np.eye(2), "c"), "cluster names a column"),
        (lambda: fm.log_loss([0], fm.class_scores({0: [1], 1: "b"})), r"score\[1\] names"),
        (lambda: pl.col("y").metrics.mae([1]), "pred holds values"),
        (lambda: fm.mae([1, 2], [1]), "pred has 1 rows, but truth has 2"),
        (lambda: fm.f1([1, 0, 1], [1, 0, 1], threshold=[0.2, 0.5]), "threshold has 2 rows"),
        (lambda: fm.silhouette(np.eye(3), [0, 1]), "cluster has 2 rows, but features has 3"),
        (lambda: fm.mae([1, 2], 1), "pred must be an array"),
        (lambda: fm.mae([1], {"a": [1]}), "pred must be an array"),
        (lambda: fm.roc_auc([0, 1], np.eye(2)), "2 columns.*fm.class_scores"),
        (lambda: fm.mae(np.ones((1, 1, 1)), [1]), "3 dimensions"),
        (lambda: fm.silhouette([[1, 2], [1]], [0, 1]), "different lengths"),
        (lambda: fm.accuracy([1, "1"], [1, 1]), 'no one type, such as 1, "1"'),
        (lambda: fm.accuracy(["1", 1], [1, 1]), "no one type"),
        (lambda: fm.mae(pd.Series([1, 2]), pd.Series([1, 2], [1, 2])), "lacks rows of truth: 0"),
        (lambda: fm.mae(pd.Series([1, 2]), pd.Series([1, 2], [0, 0])), "repeats a label"),
        (lambda: fm.mase([1], [1], train=[[1, 2]]), "one array of the earlier"),
        (lambda: fm.mase([1], [1], train=pl.DataFrame({"y": [1]})), "one array of the earlier"),
    ],
)
def test_refusals(ask, words):
    with pytest.raises(fm.MetricsError, match=words):
        ask()


def test_only_the_help_of_the_function_offers_arrays():
    assert "arrays" in fm.mae.__doc__
    assert "arrays" not in pl.col("y").metrics.mae.__doc__


@pytest.mark.process
def test_arrays_do_not_import_pandas(monkeypatch):
    monkeypatch.setattr("tests.support.processes.IMPORTS", "")
    code = """
        import sys, numpy as np, polars as pl, frame_metrics as fm
        print(fm.mae(np.array([1, 2]), [2, 5.0], weight=pl.Series([1, 1])))
        print(fm.accuracy(np.array(["a", None]), np.array(["a", "b"])))
        print(fm.inertia(np.eye(2), [0, 0]), "pandas" in sys.modules)
    """
    assert run(code) == ["2.0", "1.0", "1.0 False"]
