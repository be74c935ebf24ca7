"""Label metrics of a score for each class, and the columns of the report."""

from functools import cache

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn import metrics as sk
from sklearn.datasets import load_iris
from sklearn.naive_bayes import GaussianNB

import frame_metrics as fm
from tests.support.hosts import call

NAMES = ["setosa", "versicolor", "virginica"]
SCORES = fm.class_scores({name: name for name in NAMES})


@cache
def irises():
    iris = load_iris()
    x, y = iris.data[:, :2], iris.target_names[iris.target]
    model = GaussianNB().fit(x, y)
    scores = pl.DataFrame(model.predict_proba(x), NAMES)
    return scores.with_columns(y=pl.Series(y), p=pl.Series(model.predict(x)))


def test_the_first_of_equal_scores_is_the_top_class():
    frame = pl.DataFrame({"y": ["c", "b"], "c": [0.4, 0.2], "b": [0.2, 0.4], "a": [0.4, 0.4]})
    assert frame.metrics.accuracy("y", fm.class_scores({name: name for name in "cba"})) == 1


@pytest.mark.parametrize("host", ["polars", "pandas", "lazy"])
@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("confusion_matrix", {}),
        ("classification_report", {}),
        ("evaluate", {"metrics": ["accuracy", "mcc", "f1"], "average": "macro", "ci": 0.9}),
        ("evaluate", {"metrics": ["recall", "f1"], "pos_label": "virginica", "ci": 0.9}),
    ],
)
def test_scores_give_what_their_top_classes_give(host, method, options):
    expected = call(host, irises(), method, "y", "p", **options)
    assert_frame_equal(call(host, irises(), method, "y", SCORES, **options), expected)


def test_a_threshold_is_for_one_class():
    frame = irises()
    expected = sk.recall_score(frame["y"] == "virginica", frame["virginica"] >= 0.3)
    assert frame.metrics.recall("y", SCORES, threshold=0.3, pos_label="virginica") == expected
    with pytest.raises(fm.MetricsError, match="pos_label="):
        frame.metrics.recall("y", SCORES, threshold=0.3)


@pytest.mark.parametrize("host", ["polars", "lazy"])
def test_the_report_has_the_chosen_columns(host):
    frame, metrics = irises(), ["tp", fm.metric("fbeta", beta=0), "roc_auc"]
    table = call(host, frame, "classification_report", "y", SCORES, metrics=metrics)
    y, p, scores = frame["y"], frame["p"], frame.select(NAMES).to_numpy()
    assert table.columns == ["kind", "label", "tp", "fbeta", "roc_auc", "support"]
    assert table["tp"].to_list() == [*sk.confusion_matrix(y, p).diagonal(), None, None, None]
    assert table["fbeta"][:3].to_list() == pytest.approx(sk.precision_score(y, p, average=None))
    of_classes, *averaged = (
        sk.roc_auc_score(y, scores, multi_class="ovr", average=average)
        for average in (None, "micro", "macro", "weighted")
    )
    assert table["roc_auc"].to_list() == pytest.approx([*of_classes, *averaged])


@pytest.mark.parametrize(
    ("metric", "message"),
    [
        ("mcc", "no value for each class"),
        ("roc_auc", "a score for each class"),
        (fm.metric("f1", average="macro"), "the report sets"),
    ],
)
def test_columns_that_the_report_cannot_have(metric, message):
    with pytest.raises(fm.MetricsError, match=message):
        irises().metrics.classification_report("y", "p", metrics=[metric])


def test_labels_and_adjusted_agree_with_scikit_learn():
    frame, labels = irises(), ["virginica", "unused", "setosa"]
    y, p = frame["y"], frame["p"]
    for average in ("micro", "macro", "weighted"):
        expected = sk.f1_score(y, p, average=average, labels=labels, zero_division=0)
        assert frame.metrics.f1("y", "p", average=average, labels=labels) == pytest.approx(expected)
    expected = sk.balanced_accuracy_score(y, p, adjusted=True)
    assert frame.metrics.balanced_accuracy("y", "p", adjusted=True) == pytest.approx(expected)
