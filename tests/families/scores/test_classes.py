"""Class scores from one column or a matrix, their curves, and their metrics against tags."""

import pickle
from functools import cache

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn import metrics as sk
from sklearn.datasets import load_iris, make_multilabel_classification
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

import frame_metrics as fm
from tests.support.datasets import assert_each_group
from tests.support.hosts import HOSTS, call

SPECIES = ["setosa", "versicolor", "virginica"]
PROBA = fm.class_scores("proba", labels=SPECIES)
TAGS = list("abcde")
TAG_SCORES = fm.class_scores("scores", labels=TAGS)
TAG_COLUMNS = fm.label_set({tag: tag for tag in TAGS})
TABLES = ["roc_curve", "pr_curve", "threshold_table", "calibration_curve", "gains_table"]
on_every_host = pytest.mark.parametrize("host", HOSTS)


@cache
def iris():
    x, codes = load_iris(return_X_y=True)
    y = np.array(SPECIES)[codes]
    proba = LogisticRegression().fit(x[:, :2], y).predict_proba(x[:, :2])
    columns = {"y": y, "proba": proba, **dict(zip(SPECIES, proba.T, strict=True))}
    return pl.DataFrame(columns).with_columns(g=pl.int_range(pl.len()) % 2)


def iris_in_lists():
    return iris().with_columns(pl.col("proba").arr.to_list())


@cache
def tagged():
    """Every row has some tags and lacks others, as scikit-learn's "samples" needs."""
    _, y = make_multilabel_classification(200, n_classes=5, allow_unlabeled=False, random_state=0)
    y, rng = y[y.sum(axis=1) < 5], np.random.default_rng(0)
    columns = {
        "tags": [[tag for tag, has in zip(TAGS, row, strict=True) if has] for row in y],
        "scores": (0.3 * y + rng.uniform(0, 0.7, y.shape)).round(1),
        **dict(zip(TAGS, y.T, strict=True)),
    }
    return pl.DataFrame(columns | {"g": rng.integers(0, 2, len(y)), "w": rng.uniform(1, 3, len(y))})


class TestOneColumn:
    @on_every_host
    @pytest.mark.parametrize("frame", [iris, iris_in_lists])
    def test_arrays_and_lists(self, host, frame):
        y, proba = iris()["y"], iris()["proba"].to_numpy()
        found = call(host, frame(), "evaluate", "y", PROBA, ["log_loss", "roc_auc", "d2_brier"])
        auc = sk.roc_auc_score(y, proba, multi_class="ovr")
        assert found.row(0)[2:] == pytest.approx(
            (sk.log_loss(y, proba), auc, sk.d2_brier_score(y, proba))
        )

    @pytest.mark.parametrize(
        "form",
        [
            np.asarray,
            np.ndarray.tolist,
            pl.Series,
            pl.DataFrame,
            pd.DataFrame,
            lambda matrix: pd.Series(list(matrix)),
            lambda matrix: pd.Series(list(matrix)).to_numpy(),
        ],
    )
    def test_values(self, form):
        y, proba = iris()["y"], iris()["proba"].to_numpy()
        scores = fm.class_scores(form(proba), labels=np.array(SPECIES))
        expected = pytest.approx(sk.log_loss(y, proba))
        assert iris().metrics.log_loss("y", scores) == expected
        assert iris().to_pandas().metrics.log_loss("y", scores) == expected
        assert iris().lazy().metrics.log_loss("y", scores).collect()["log_loss"][0] == expected
        assert fm.log_loss(y, scores) == expected

    def test_a_pandas_series_is_aligned(self):
        frame = iris().to_pandas()
        scores = fm.class_scores(frame["proba"].iloc[::-1], labels=SPECIES)
        assert frame.metrics.log_loss("y", scores) == frame.metrics.log_loss("y", PROBA)

    @pytest.mark.parametrize("frame", [iris, iris_in_lists])
    @pytest.mark.parametrize("given", ["proba", pl.col("proba"), SPECIES])
    def test_expressions(self, frame, given):
        scores = pickle.loads(pickle.dumps(fm.class_scores(given, labels=SPECIES)))
        found = frame().group_by("g").agg(fm.log_loss("y", scores)).sort("g")["log_loss"]
        parts = (iris().filter(g=g) for g in (0, 1))
        assert found.to_list() == pytest.approx(
            [sk.log_loss(p["y"], p["proba"].to_numpy()) for p in parts]
        )

    @on_every_host
    def test_a_null_list_or_element_is_missing(self, host):
        rows = pl.DataFrame({"y": [0, 1, 1], "p": [[0.75, 0.25], None, [None, 0.5]]})
        scores = fm.class_scores("p", labels=[0, 1])
        assert call(host, rows, "evaluate", "y", scores, ["brier"]).rows() == [(1, 2, 0.0625)]
        assert call(host, rows.clear(), "evaluate", "y", scores, ["brier"]).rows() == [(0, 0, None)]

    @on_every_host
    @pytest.mark.parametrize(
        ("frame", "scores", "message"),
        [
            (iris, fm.class_scores("proba", labels=SPECIES[:2]), "3 values, but labels= has 2"),
            (iris_in_lists, fm.class_scores("proba", [*SPECIES, "x"]), "but labels= has 4"),
            (iris, fm.class_scores("setosa", labels=SPECIES), "needs a list of values"),
            (iris, "proba", r"pass it as fm.class_scores"),
            (iris, np.ones((150, 3)), r"pass it as fm.class_scores"),
        ],
    )
    def test_refusals(self, host, frame, scores, message):
        with pytest.raises(fm.MetricsError, match=message):
            call(host, frame(), "roc_auc", "y", scores)

    @pytest.mark.parametrize(
        ("given", "labels", "message"),
        [
            ("proba", None, "labels=clf.classes_"),
            (np.ones((4, 3)), [0, 1], "3 columns, but labels= has 2"),
            (np.ones(4), [0, 1], "a column for each label"),
            ([[0.5, 0.5], [1.0]], [0, 1], "needs a matrix of numbers"),
            ("proba", {0, 1}, "no order"),
            ("proba", [0, 0], "distinct"),
            ({0: "a", 1: "b"}, [0, 1], "Leave labels= out"),
        ],
    )
    def test_wrong_arguments(self, given, labels, message):
        with pytest.raises(fm.MetricsError, match=message):
            fm.class_scores(given, labels)


def test_ece_takes_the_first_of_equal_top_classes():
    rows = pl.DataFrame({"y": ["a", "b"], "p": [[0.4, 0.4, 0.2], [0.1, 0.8, 0.1]]})
    assert rows.metrics.ece("y", fm.class_scores("p", list("abc"))) == pytest.approx(
        (0.6 + 0.2) / 2
    )
    assert rows.metrics.ece("y", fm.class_scores("p", list("cab"))) == pytest.approx(
        (0.4 + 0.8) / 2
    )


@pytest.mark.parametrize("n_rows", [100, 150])
def test_hinge_loss_as_a_scorer(n_rows):
    x, y = load_iris().data[:n_rows, :2], iris()["y"].to_numpy()[:n_rows]
    model = LinearSVC().fit(x, y)
    expected = sk.hinge_loss(y, model.decision_function(x))
    assert fm.scorer("hinge_loss")(model, x, y) == pytest.approx(-expected)


class TestCurves:
    @on_every_host
    @pytest.mark.parametrize("table", TABLES)
    def test_each_class_is_taken_against_the_rest(self, host, table):
        found = call(host, iris(), table, "y", PROBA, by="g")
        assert found.columns[:2] == ["g", "label"]
        assert found.select("g", "label").equals(found.select("g", "label").sort("g", "label"))
        for label in SPECIES:
            alone = call(host, iris(), table, pl.col("y") == label, label, by="g")
            assert_frame_equal(found.filter(label=label).drop("label"), alone)
        picked = call(host, iris(), table, "y", PROBA, by="g", pos_label=label)
        assert_frame_equal(picked, alone)

    def test_models(self):
        found = iris().metrics.roc_curve("y", {"one": PROBA, "two": PROBA}, [0.5])
        assert found.columns[:2] == ["model", "label"]
        assert iris().metrics.roc_curve("y", PROBA, model="g").columns[:2] == ["model", "label"]
        with pytest.raises(fm.MetricsError, match="Pass pos_label="):
            iris().metrics.roc_curve("y", {"all": PROBA, "one": "setosa"})

    def test_tags(self):
        found = tagged().metrics.pr_curve("tags", TAG_SCORES).filter(label="b").drop("label")
        assert_frame_equal(found, tagged().metrics.pr_curve("b", pl.col("scores").arr.get(1)))


class TestTags:
    @on_every_host
    @pytest.mark.parametrize("average", ["micro", "macro", "weighted", "samples"])
    @pytest.mark.parametrize(("truth", "weight"), [("tags", None), (TAG_COLUMNS, "w")])
    def test_averages(self, host, average, truth, weight):
        def expected(rows, w):
            arrays = rows[TAGS].to_numpy(), rows["scores"].to_numpy()
            options = {"average": average, "sample_weight": w}
            return {
                "n": [rows.height],
                "n_missing": [0],
                "roc_auc": [sk.roc_auc_score(*arrays, **options)],
                "average_precision": [sk.average_precision_score(*arrays, **options)],
            }

        arguments = truth, TAG_SCORES, ["roc_auc", "average_precision"]
        assert_each_group(host, tagged(), weight, expected, "evaluate", *arguments, average=average)

    @pytest.mark.parametrize("truth", ["tags", TAG_COLUMNS])
    @pytest.mark.parametrize("average", ["micro", "macro", "samples"])
    def test_intervals_and_expressions(self, truth, average):
        arrays = tagged()[TAGS].to_numpy(), tagged()["scores"].to_numpy()
        expected = sk.roc_auc_score(*arrays, average=average)
        table = tagged().metrics.roc_auc(truth, TAG_SCORES, average=average, ci=0.9)
        value, low, high = table.row(0)[2:]
        assert expected - 0.1 < low < value < high < expected + 0.1
        found = tagged().select(fm.roc_auc(truth, TAG_SCORES, average=average)).item()
        assert found == pytest.approx(expected)

    def test_rows_without_an_answer_are_left_out_of_samples(self):
        rows = pl.DataFrame({"y": [["a"], [], ["a", "b"], None], "s": [[0.2, 0.7]] * 4})
        arguments = "y", fm.class_scores("s", ["a", "b"]), ["roc_auc", "average_precision"]
        assert rows.metrics.evaluate(*arguments, average="samples").rows() == [(3, 1, 0, 0.75)]

    def test_pos_label_picks_a_tag(self):
        expected = sk.brier_score_loss(tagged()["c"], tagged()["scores"].arr.get(2))
        assert tagged().metrics.brier("tags", TAG_SCORES, pos_label="c") == pytest.approx(expected)

    @pytest.mark.parametrize(
        ("metric", "truth", "scores", "options", "message"),
        [
            ("roc_auc", "tags", "w", {}, "Name its tag with pos_label="),
            ("roc_auc", "tags", TAG_SCORES, {"multi_class": "ovo"}, "needs one label a row"),
            ("roc_auc", fm.label_set({"a": "a"}), TAG_SCORES, {}, "no column in label_set"),
            ("log_loss", "tags", TAG_SCORES, {}, "the truth holds tags"),
        ],
    )
    def test_refusals(self, metric, truth, scores, options, message):
        with pytest.raises(fm.MetricsError, match=message):
            getattr(tagged().metrics, metric)(truth, scores, **options)
