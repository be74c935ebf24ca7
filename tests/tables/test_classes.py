"""Confusion matrices, reports and class distributions, against scikit-learn."""

import tracemalloc

import numpy as np
import polars as pl
import pytest
from sklearn import metrics as sk

import frame_metrics as fm
from tests.support.agreement import assert_columns
from tests.support.datasets import assert_each_group, digits
from tests.support.hosts import HOSTS, call
from tests.support.known import two_by_two

pytestmark = pytest.mark.parametrize("host", HOSTS)
each_weight = pytest.mark.parametrize("weight", [None, "w"])
DIGITS = list(range(10))
SPARSE = pl.DataFrame({"g": [1, 1, 1, 2], "y": [*"aabc"], "p": [*"adbc"]})


@each_weight
@pytest.mark.parametrize(
    ("normalize", "theirs"),
    [(None, None), ("actual", "true"), ("predicted", "pred"), ("all", "all")],
)
def test_confusion_matrix(host, weight, normalize, theirs):
    def expected(rows, weights):
        cells = sk.confusion_matrix(rows["y"], rows["p"], sample_weight=weights, normalize=theirs)
        return {"actual": np.repeat(DIGITS, 10), "predicted": DIGITS * 10, "count": cells.ravel()}

    arguments = "confusion_matrix", "y", "p"
    table = assert_each_group(host, digits(), weight, expected, *arguments, normalize=normalize)
    assert table["count"].dtype == (pl.Float64 if weight or normalize else pl.Int64)


@each_weight
def test_a_wide_matrix_of_chosen_labels(host, weight):
    labels = [8, 1, 11, 3]

    def expected(rows, weights):
        cells = sk.confusion_matrix(rows["y"], rows["p"], sample_weight=weights, labels=labels)
        return {"actual": labels, **dict(zip(map(str, labels), cells.T, strict=True))}

    arguments = "confusion_matrix", "y", "p", labels
    assert_each_group(host, digits(), weight, expected, *arguments, wide=True)


def test_every_group_and_model_has_the_same_labels(host):
    table = call(host, SPARSE, "confusion_matrix", "y", ["p", "y"], by="g", normalize="actual")
    assert_columns(table, g=np.repeat([1, 2], 32), predicted=[*"abcd"] * 16)
    assert_columns(table.filter(g=1, model="p", actual="a"), count=[0.5, 0, 0, 0.5])
    assert_columns(table.filter(g=2, model="y", actual="a"), count=[None] * 4)


def test_enums_give_their_order_and_unused_labels(host):
    sizes = pl.Enum(["small", "medium", "large"])
    frame = pl.DataFrame({"y": ["large", "small"], "p": ["small", "small"]}).cast(sizes)
    table = call(host, frame, "confusion_matrix", "y", "p", wide=True)
    assert table.columns == ["actual", *sizes.categories]
    assert_columns(table, actual=sizes.categories, small=[1, 0, 1], medium=[0, 0, 0])


def test_kappa_follows_the_order_of_an_enum(host):
    sizes = ["small", "medium", "large"]
    y, p = [0, 0, 1, 2, 2, 1, 0], [0, 1, 1, 0, 2, 2, 1]
    frame = pl.DataFrame({"g": 0, "y": np.take(sizes, y), "p": np.take(sizes, p)})
    for columns in (["y"], ["y", "p"]):
        typed = frame.with_columns(pl.col(columns).cast(pl.Enum(sizes)))
        table = call(host, typed, "kappa", "y", "p", by="g", penalty="quadratic")
        assert_columns(table, kappa=[sk.cohen_kappa_score(y, p, weights="quadratic")])


@each_weight
def test_classification_report(host, weight):
    def expected(rows, weights):
        each, *averages = (
            sk.precision_recall_fscore_support(
                rows["y"], rows["p"], average=mean, sample_weight=weights
            )
            for mean in (None, "micro", "macro", "weighted")
        )
        rates = {
            name: [*each[i], *(average[i] for average in averages)]
            for i, name in enumerate(["precision", "recall", "f1"])
        }
        return {
            "kind": ["class"] * 10 + ["accuracy", "macro", "weighted"],
            "label": DIGITS + [None] * 3,
            **rates,
            "support": [*each[3], *[each[3].sum()] * 3],
        }

    assert_each_group(host, digits(), weight, expected, "classification_report", "y", "p")


def test_a_report_of_classes_without_an_answer(host):
    assert_columns(
        call(host, SPARSE, "classification_report", "y", "p", by="g").filter(g=1),
        label=[*"abcd", None, None, None],
        precision=[1, 1, None, 0, 2 / 3, 2 / 3, 1],
        recall=[0.5, 1, None, None, 2 / 3, 0.5, 2 / 3],
        support=[2, 1, 0, 0, 3, 3, 3],
    )


@each_weight
def test_class_distribution(host, weight):
    def expected(rows, weights):
        counts = np.bincount(rows["y"], weights)
        return {"label": DIGITS, "count": counts, "share": counts / counts.sum()}

    assert_each_group(host, digits(), weight, expected, "class_distribution", "y")


def test_a_distribution_leaves_out_missing_labels(host):
    frame = pl.DataFrame({"g": [1, 1, 1, 2], "y": ["b", None, "a", None]})
    table = call(host, frame, "class_distribution", "y", by="g")
    assert_columns(table, label=[*"abab"], count=[1, 1, 0, 0], share=[0.5, 0.5, None, None])


def test_fifty_thousand_classes_need_no_dense_matrix(host):
    k = 50_000
    # Each class has two rows. One is right, and the other is taken for the next class.
    frame = pl.DataFrame({"y": np.tile(np.arange(k), 2), "p": np.r_[0:k, 1:k, 0]})
    expected = {
        "accuracy": 0.5,
        "balanced_accuracy": 0.5,
        "f1": 0.5,
        "mcc": (0.5 - 1 / k) / (1 - 1 / k),
        "kappa": 1 - (k - 1) / k / ((k**2 - 1) / 6) * k / 2,
        "homogeneity": 1 - np.log(2) / np.log(k),
        "adjusted_rand": -1 / (2 * k - 2),
    }
    options = {"f1": {"average": "macro"}, "kappa": {"penalty": "quadratic"}}
    metrics = [fm.metric(name, **options.get(name, {})) for name in expected]
    call(host, frame.head(9), "evaluate", "y", "p", metrics)  # Compiling takes memory too.
    tracemalloc.start()
    try:
        scores = call(host, frame, "evaluate", "y", "p", [*metrics, "adjusted_mutual_info"])
        report = call(host, frame, "classification_report", "y", "p")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < k * k / 20
    assert_columns(scores, **{name: [value] for name, value in expected.items()})
    assert report.height == k + 3
    with pytest.raises(fm.MetricsError, match="50,000 labels"):
        call(host, frame, "confusion_matrix", "y", "p")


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


def test_confusion_of_four_classes(host):
    columns = {"y": [1, 4, 2, 3, 2, 3, 4, 1, 2, 3, 4], "p": [1, 2, 3, 4, 1, 2, 3, 4, 1, 2, 4]}
    assert_columns(
        call(host, pl.DataFrame(columns), "confusion_matrix", "y", "p"),
        actual=np.repeat([1, 2, 3, 4], 4),
        predicted=[1, 2, 3, 4] * 4,
        count=[1, 0, 0, 1, 2, 0, 1, 0, 0, 2, 0, 1, 0, 1, 1, 1],
    )


def test_labels_of_which_none_occurs_are_refused(host):
    with pytest.raises(fm.MetricsError, match=r'none of labels="A", "B" occurs.*"a", "b"'):
        call(host, pl.DataFrame({"y": [*"ab"]}), "confusion_matrix", "y", "y", ["A", "B"])
