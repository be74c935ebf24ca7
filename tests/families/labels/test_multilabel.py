"""Sets of tags, against scikit-learn on the digits and against small cases worked by hand."""

import ast

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import sparse
from sklearn import metrics as sk

import frame_metrics as fm
from tests.families.labels.tagged import (
    AVERAGES,
    FORMS,
    SCORES,
    TAGS,
    averages,
    matrices,
    tagged,
)
from tests.support.hosts import HOSTS, call

SMALL = pl.DataFrame({"y": [["a", "b"], ["b"], []], "p": [["b", "a"], ["b", "c"], ["a"]]})
TWINS = {"f1": sk.f1_score, "precision": sk.precision_score, "jaccard": sk.jaccard_score}
EVERY_WAY = [*averages("f1"), "accuracy", "hamming_loss"]


def test_a_small_case():
    assert SMALL.metrics.f1("y", "p", average="micro") == pytest.approx(6 / 8)
    assert SMALL.metrics.f1("y", "p", average="macro") == pytest.approx((2 / 3 + 1 + 0) / 3)
    assert SMALL.metrics.f1("y", "p", pos_label="a") == pytest.approx(2 / 3)
    assert SMALL.metrics.specificity("y", "p", average="samples") == pytest.approx(
        (1 + 1 / 2 + 2 / 3) / 3
    )
    found = SMALL.metrics.evaluate("y", "p", ["accuracy", "hamming_loss"])
    assert found.row(0)[2:] == pytest.approx((1 / 3, 2 / 9))


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("host", "weight"), [("polars", None), *((host, "w") for host in HOSTS[:3])]
)
def test_each_group_agrees_with_scikit_learn(host, weight, form):
    truth, pred, options = FORMS[form]
    metrics = [*(spec for name in TWINS for spec in averages(name)), "accuracy", "hamming_loss"]
    shared = {"by": "g", "weight": weight, "total": True}
    table = call(host, tagged(), "evaluate", truth, pred, metrics, **shared, **options)
    for row in table.to_dicts():
        rows = tagged() if row["is_total"] else tagged().filter(g=row["g"])
        y, p = matrices(rows)
        weights = {"sample_weight": rows[weight] if weight else None}
        assert row["accuracy"] == pytest.approx(sk.accuracy_score(y, p, **weights))
        assert row["hamming_loss"] == pytest.approx(sk.hamming_loss(y, p, **weights))
        for name, twin in TWINS.items():
            for average in AVERAGES:
                expected = twin(y, p, average=average, zero_division=0, **weights)
                assert row[f"{name} {average}"] == pytest.approx(expected)


@pytest.mark.parametrize("form", FORMS)
def test_labels_are_the_tags_that_count(form):
    truth, pred, options = FORMS[form]
    labels = ["prime", "even", "unused"]
    metrics = [*averages("f1", labels=labels), fm.metric("hamming_loss", labels=labels)]
    y, p = (np.pad(matrix[:, [2, 0]], ((0, 0), (0, 1))) for matrix in matrices(tagged()))
    expected = [
        sk.f1_score(y, p, average=how, zero_division=int(how == "samples")) for how in AVERAGES
    ]
    found = tagged().metrics.evaluate(truth, pred, metrics, **options).row(0)[2:]
    assert found == pytest.approx([*expected, sk.hamming_loss(y, p)])


@pytest.mark.parametrize("convert", [np.asarray, np.ndarray.tolist, pd.DataFrame, sparse.csr_array])
def test_matrices_work_as_in_scikit_learn(convert):
    y, p = (np.pad(matrix, ((0, 0), (0, 1))) for matrix in matrices(tagged()))
    given = convert(y), convert(p)
    for average in AVERAGES:
        expected = sk.f1_score(y, p, average=average, zero_division=0)
        assert fm.f1(*given, average=average) == pytest.approx(expected)
    assert fm.accuracy(*given) == pytest.approx(sk.accuracy_score(y, p))
    assert fm.hamming_loss(*given) == pytest.approx(sk.hamming_loss(y, p))
    found = fm.recall(given[0], convert(p * 0.8), threshold=0.5, average="micro")
    assert found == pytest.approx(sk.recall_score(y, p, average="micro"))


@pytest.mark.parametrize("kind", [list, tuple, set, frozenset, np.array])
def test_tags_in_any_collection(kind):
    y, p = ([*map(kind, SMALL[name].to_list())] for name in "yp")
    assert fm.f1(y, p, average="micro") == 0.75
    frame = pd.DataFrame({"y": [*y, np.nan], "p": [*p, ["a"]]})
    assert frame.metrics.f1("y", "p", average="micro") == 0.75


@pytest.mark.parametrize("inner", [pl.String, pl.Categorical, pl.Enum(["c", "b", "a"])])
def test_a_null_list_is_missing_and_repeats_and_null_tags_are_nothing(inner):
    y = pl.Series([["a", "a", None], [], None], dtype=pl.List(inner))
    frame = pl.DataFrame({"y": y, "p": [["a"], [], ["b"]]})
    assert frame.metrics.evaluate("y", "p", ["accuracy", "hamming_loss"]).row(0) == (2, 1, 1, 0)


def test_a_model_that_predicts_no_tag_and_a_frame_without_rows():
    frame = pl.DataFrame({"y": [["a"], []], "p": [[], []]})
    assert frame.metrics.evaluate("y", "p", EVERY_WAY).row(0) == (2, 0, 0, 0, 0, 0.5, 0.5, 0.5)
    assert frame.clear().metrics.evaluate("y", "p", EVERY_WAY).row(0) == (0, 0, *[None] * 6)


BEST = {
    "precision": 1,
    "recall": 1,
    "specificity": 1,
    "npv": 1,
    "f1": 1,
    "jaccard": 1,
    "youden_j": 1,
}
BEST |= {"fdr": 0, "fpr": 0, "fnr": 0, "negative_likelihood_ratio": 0}


@pytest.mark.parametrize("tags", [[["a"], [], ["a", "b"]], [[], []]], ids=["some", "none"])
@pytest.mark.parametrize("host", HOSTS[:3])
def test_rows_with_no_tag_or_every_tag_keep_a_score_perfect(host, tags):
    frame = pl.DataFrame({"y": pl.Series(tags, dtype=pl.List(pl.String))})
    found = call(host, frame, "evaluate", "y", "y", list(BEST), average="samples")
    assert found.row(0)[2:] == tuple(BEST.values())


def test_the_share_of_flagged_tags_is_zero_without_any():
    assert fm.selection_rate([set(), set()], [set(), set()], average="samples") == 0


@pytest.mark.parametrize("average", ["samples", "macro", "weighted"])
def test_predicting_nothing_earns_no_best_value(average):
    frame = pl.DataFrame({"y": [["a"], ["b"]], "p": [["a"], []]})
    found = frame.metrics.evaluate("y", "p", ["precision", "fdr"], average=average)
    assert found.row(0)[2:] == (0.5, 0.5)


def test_many_tags_in_many_groups_need_no_dense_table():
    tags = np.arange(50_000)
    frame = pl.DataFrame({"y": np.c_[tags, tags + 1], "p": np.c_[tags, tags + 2], "g": tags})
    assert frame.metrics.f1("y", "p", average="micro") == 0.5
    assert frame.metrics.f1("y", "p", average="macro", per="g") == pytest.approx(1 / 3)


@pytest.mark.parametrize("form", FORMS)
def test_a_bare_expression(form):
    truth, pred, options = FORMS[form]
    score = fm.f1(truth, pred, average="samples", **options)
    expected = tagged().metrics.f1(truth, pred, average="samples", by="g", **options)
    assert_frame_equal(tagged().group_by("g").agg(score).sort("g"), expected.select("g", "f1"))


def test_every_form_has_the_same_intervals_and_windows():
    frame = tagged().with_row_index("t").cast({"t": pl.Int64})
    for shared in ({"ci": fm.Bootstrap(resamples=200)}, {"by": fm.window("t", "100i", "200i")}):
        first, *others = (
            frame.metrics.evaluate(truth, pred, EVERY_WAY, weight="w", **shared, **options)
            for truth, pred, options in FORMS.values()
        )
        assert first.null_count().sum_horizontal().item() == 0
        for other in others:
            assert_frame_equal(other, first)


def test_compare_in_wide_and_long_form():
    wide = tagged().select("y", "p", q=pl.col("p").list.head(1)).with_row_index()
    long = wide.unpivot(["p", "q"], index=["index", "y"])
    found = wide.metrics.compare("y", ["p", "q"], "f1", average="macro")
    assert found["high"].item() < 0
    paired = {"model": "variable", "pair_on": "index"}
    assert_frame_equal(long.metrics.compare("y", "value", "f1", average="macro", **paired), found)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("host", ["polars", "lazy"])
def test_the_report(host, form):
    truth, pred, options = FORMS[form]
    table = call(host, tagged(), "classification_report", truth, pred, **options)
    expected = sk.classification_report(
        *matrices(tagged()), target_names=TAGS, output_dict=True, zero_division=0
    )
    assert table.height == len(expected)
    for kind, label, *values in table.rows():
        assert values == pytest.approx(list(expected[label or f"{kind} avg"].values()))


@pytest.mark.parametrize(
    ("name", "pred", "options", "message"),
    [
        ("f1", "p", {}, "needs average="),
        ("mcc", "p", {}, "needs one label a row"),
        ("confusion_matrix", "p", {}, "needs one label a row"),
        ("accuracy", "g", {}, "holds one value a row"),
        ("accuracy", "p", {"threshold": 0.5}, "a score for each tag"),
        ("accuracy", fm.class_scores(SCORES), {}, "needs threshold="),
        ("accuracy", fm.class_scores(SCORES), {"at": {"fpr": 0.1}}, "one score"),
        ("accuracy", fm.label_set(SCORES), {}, "holds 0 or 1"),
        ("accuracy", pl.concat_list("g"), {}, "can never be equal"),
        ("f1", "p", {"average": "macro", "labels": [1]}, "can never equal"),
    ],
)
def test_refusals(name, pred, options, message):
    with pytest.raises(fm.MetricsError, match=message):
        getattr(tagged().metrics, name)("y", pred, **options)


def test_lists_that_are_no_tags_are_refused():
    frame = pl.DataFrame({"y": [[0, 1, 1]], "p": [[1, 1, 0]], "s": [[0.2, 0.7, 0.9]], "k": [1]})
    with pytest.raises(fm.MetricsError, match="indicator matrix"):
        frame.metrics.accuracy("y", "p")
    with pytest.raises(fm.MetricsError, match=r"0\.2, which is no tag"):
        frame.metrics.accuracy(pl.concat_list("k"), "s")
    with pytest.raises(fm.MetricsError, match="rows with several tags"):
        frame.metrics.f1("k", "k", average="samples")


@pytest.mark.parametrize("written", ["['b', 'a']", '["b","a"]', "{'b', 'a'}", "[2, 1]"])
def test_lists_that_a_file_has_made_text_are_refused(written):
    df = pd.DataFrame({"y": [written, "[]"], "p": [written, "[]"]})
    with pytest.raises(fm.MetricsError, match=r'"y" holds lists that are written as text'):
        df.metrics.f1("y", "p", average="micro")
    assert df.map(ast.literal_eval).metrics.f1("y", "p", average="micro") == 1


@pytest.mark.parametrize("labels", [["[0, 5]", "[6, 9]"], ["[PAD]", "[CLS]"]])
def test_ranges_and_tokens_in_brackets_are_labels(labels):
    assert fm.f1(labels, labels, average="macro") == 1


@pytest.mark.parametrize("host", [pl.DataFrame.clone, lambda df: duckdb.from_arrow(df.to_arrow())])
def test_tags_that_differ_only_in_case_give_a_warning(host):
    df = host(pl.DataFrame({"y": [["a"], ["b"]], "p": [["A"], ["b"]]}))
    with pytest.warns(fm.MetricsWarning, match='only in case or spaces.*"a" and "A"'):
        assert fm.on(df).f1("y", "p", average="micro") == 0.5


def test_multi_hot_lists_against_named_tags_are_sent_to_label_set():
    df = pl.DataFrame({"y": [["a"], ["b"]], "p": [[1, 0], [0, 1]]})
    with pytest.raises(fm.MetricsError, match=r"multi-hot.*fm\.label_set"):
        df.metrics.f1("y", "p", average="micro")
