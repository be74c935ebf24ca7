"""What `fm.scorer` makes of gaps, of scores without an answer, of pairs and of tags."""

from math import inf
from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn import metrics as sk
from sklearn.datasets import make_classification, make_multilabel_classification
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import AdaBoostClassifier, HistGradientBoostingClassifier
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV, Ridge, RidgeClassifier
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    TunedThresholdClassifierCV,
    permutation_test_score,
)
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import ClassifierChain
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import frame_metrics as fm

# Only the last feature tells of the rare class, so a model without it flags nothing.
X = np.random.default_rng(0).normal(size=(240, 3))
RARE = (X[:, 2] + np.random.default_rng(1).normal(0, 0.3, 240) > 1).astype(int)
FEATURES, TAGS = make_multilabel_classification(80, 6, n_classes=3, random_state=0)


def answering(answer, method="predict", **attributes):
    return SimpleNamespace(**{method: lambda rows: answer}, **attributes)


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("mae", np.array([1, np.nan, 0])),
        ("mae", np.array([[1], [np.nan], [0]], np.float32)),
        ("mae", np.ma.masked_equal([1, 9, 0], 9)),
        ("mae", pl.Series([1, None, 0])),
        ("accuracy", [1, None, 0]),
        ("accuracy", pd.Series([1, pd.NA, 0], dtype="Int64")),
        ("accuracy", np.array(["a", None, "b"])),
        ("accuracy", [["a"], None, []]),
        ("ndcg", [0.5, float("nan"), 0.1]),
    ],
)
def test_missing_predictions_are_refused(name, answer):
    with pytest.raises(fm.MetricsError, match="predict gave NaN or None for 1 of 3 rows"):
        fm.scorer(name)(answering(answer), X[:3], [1, 1, 0])


@pytest.mark.parametrize("name", ["roc_auc", "log_loss"])
def test_missing_scores_are_refused(name):
    model = answering(np.array([[0.2, 0.8], [np.nan] * 2]), "predict_proba", classes_=[0, 1])
    with pytest.raises(fm.MetricsError, match="predict_proba gave NaN"):
        fm.scorer(name)(model, X[:2], [1, 0])


def test_a_missing_truth_is_left_out():
    assert fm.scorer("mae")(answering([1, 2, 3]), X[:3], [2, None, 4]) == -1


@pytest.mark.parametrize(
    ("name", "worst"), [("mcc", -1), ("precision", 0), ("fdr", -1), ("calibration_slope", -inf)]
)
def test_no_answer_is_the_worst_score(name, worst):
    assert fm.scorer(name)(DummyClassifier().fit(X, RARE), X, RARE) == worst


def test_one_cluster_is_the_worst_score():
    one = answering(np.zeros(len(X), int))
    assert [fm.scorer(name)(one, X) for name in ("silhouette", "davies_bouldin")] == [-1, -inf]


# Each release of scikit-learn has other names for the arguments of LogisticRegressionCV.
@pytest.mark.filterwarnings("ignore::FutureWarning:sklearn")
def test_searches_pass_over_a_model_without_an_answer():
    shared = {"scoring": fm.scorer("mcc"), "cv": 3}
    search = GridSearchCV(RidgeClassifier(), {"alpha": [1e6, 0.1]}, **shared).fit(X, RARE)
    assert search.best_params_ == {"alpha": 0.1}
    assert np.isfinite(search.cv_results_["std_test_score"]).all()
    # Its strongest penalties predict one class, which has no mcc.
    assert sk.matthews_corrcoef(RARE, LogisticRegressionCV(**shared).fit(X, RARE).predict(X)) > 0.5
    selector = SequentialFeatureSelector(LogisticRegression(), n_features_to_select=1, **shared)
    assert selector.fit(X, RARE).get_support().tolist() == [False, False, True]


def test_a_permutation_test_tells_noise_from_signal():
    shared = {"scoring": fm.scorer("mcc"), "cv": 2, "n_permutations": 9}
    p_values = [
        permutation_test_score(LogisticRegression(), features, RARE, **shared)[2]
        for features in (X[:, :2], X)
    ]
    assert p_values[0] > 0.5
    assert p_values[1] == 0.1


def test_early_stopping_goes_on_from_a_start_without_an_answer():
    found, expected = (
        HistGradientBoostingClassifier(
            scoring=scoring, early_stopping=True, n_iter_no_change=8, max_iter=30, random_state=0
        ).fit(X, RARE)
        for scoring in (fm.scorer("mcc"), "matthews_corrcoef")
    )
    assert found.n_iter_ == expected.n_iter_ > 8


def test_a_tuned_threshold_avoids_an_infinite_score():
    scorer = fm.scorer("negative_likelihood_ratio")
    tuned = TunedThresholdClassifierCV(LogisticRegression(), scoring=scorer, cv=2, thresholds=12)
    tuned.set_params(store_cv_results=True).fit(X, RARE)
    assert tuned.cv_results_["scores"][0] == -inf
    assert -0.2 < tuned.best_score_ <= 0


@pytest.mark.parametrize(("name", "score"), [("roc_auc", 0), ("d2_log_loss", 0), ("recall", 0)])
def test_a_fold_of_one_class_keeps_the_order_of_the_models(name, score):
    model = DecisionTreeClassifier(min_samples_leaf=15, random_state=0)
    truth = np.where(np.arange(len(X)) < 40, 0, RARE)
    grid = {"ccp_alpha": [1, 0]}
    search = GridSearchCV(model, grid, scoring=fm.scorer(name), cv=KFold(6))
    with pytest.warns(fm.MetricsWarning, match=f"leaves {name} no answer.*stratified"):
        search.fit(X, truth)
    assert search.cv_results_["split0_test_score"].tolist() == [score] * 2
    assert search.best_params_ == {"ccp_alpha": 0}


def test_a_fold_without_a_positive_does_not_drown_a_ratio():
    row = np.arange(len(X))
    truth = (row >= len(X) / 5) & (row % 10 == 0)
    grid, scoring = {"strategy": ["uniform", "prior"]}, fm.scorer("observed_expected")
    search = GridSearchCV(DummyClassifier(), grid, scoring=scoring, cv=KFold(6))
    with pytest.warns(fm.MetricsWarning, match="every model scores -1 on them"):
        search.fit(X, truth)
    assert search.best_params_ == {"strategy": "prior"}


@pytest.mark.parametrize(("name", "score"), [("r2", 0), ("wape", -1), ("mase", -1)])
def test_a_fold_of_one_value_keeps_the_order_of_the_models(name, score):
    truth = np.where(np.arange(len(X)) < 40, 0, X[:, 0])
    search = GridSearchCV(Ridge(), {"alpha": [1e6, 1]}, scoring=fm.scorer(name), cv=KFold(6))
    with pytest.warns(fm.MetricsWarning, match=f"every model scores {score} on them"):
        search.fit(X, truth)
    assert search.best_params_ == {"alpha": 1}
    assert np.isfinite(search.cv_results_["mean_test_score"]).all()


WRAPPERS = {
    "alone": lambda svc, *rows: svc.fit(*rows),
    "pipeline": lambda svc, *rows: make_pipeline(StandardScaler(), svc).fit(*rows),
    "search": lambda svc, *rows: GridSearchCV(make_pipeline(svc), {}, cv=2).fit(*rows),
    "frozen": lambda svc, *rows: FrozenEstimator(svc.fit(*rows)),
    "each class": lambda svc, *rows: OneVsRestClassifier(svc).fit(*rows),
    "boosted": lambda svc, *rows: AdaBoostClassifier(svc, n_estimators=2).fit(*rows),
}


@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize("n_classes", [2, 3, 4])
def test_pairwise_decisions_score_as_those_of_each_class(wrapper, n_classes):
    rows = make_classification(80, 6, n_informative=4, n_classes=n_classes, random_state=0)
    by_pair, by_class = (
        WRAPPERS[wrapper](SVC(C=50, gamma=0.01, decision_function_shape=shape), *rows)
        for shape in ("ovo", "ovr")
    )
    expected = sk.hinge_loss(rows[1], by_class.decision_function(rows[0]))
    assert fm.scorer("hinge_loss")(by_pair, *rows) == pytest.approx(-expected)
    assert fm.scorer("roc_auc")(by_pair, *rows) == fm.scorer("roc_auc")(by_class, *rows)


@pytest.mark.parametrize(
    "model",
    [
        OneVsRestClassifier(LogisticRegression()),
        ClassifierChain(LogisticRegression()),
        RidgeClassifier(),
        DecisionTreeClassifier(max_depth=2, random_state=0),
    ],
    ids=str,
)
@pytest.mark.parametrize("n_tags", [2, 3])
def test_tags_score_as_in_scikit_learn(model, n_tags):
    truth = TAGS[:, :n_tags]
    model.fit(FEATURES, truth)
    if isinstance(model, DecisionTreeClassifier):
        scores = np.column_stack([shares[:, 1] for shares in model.predict_proba(FEATURES)])
    else:
        scores = model.decision_function(FEATURES)
    for scorer, expected in [
        (fm.scorer("roc_auc"), sk.roc_auc_score(truth, scores)),
        (fm.scorer("roc_auc", pos_label=0), sk.roc_auc_score(truth[:, 0], scores[:, 0])),
        (fm.scorer("average_precision"), sk.average_precision_score(truth, scores)),
        (fm.scorer("hamming_loss"), -sk.hamming_loss(truth, model.predict(FEATURES))),
    ]:
        for convert in (np.asarray, pd.DataFrame, sparse.csr_array):
            assert scorer(model, FEATURES, convert(truth)) == pytest.approx(expected)


def test_a_tag_that_the_estimator_never_saw():
    model = DecisionTreeClassifier(max_depth=2, random_state=0).fit(FEATURES, TAGS * [1, 0, 1])
    expected = sk.f1_score(TAGS, model.predict(FEATURES), average="micro")
    found = fm.scorer("f1", average="micro", threshold=0.5001)(model, FEATURES, TAGS)
    assert found == pytest.approx(expected)


def test_several_outputs_that_are_no_tags_are_refused():
    truth = TAGS + TAGS[::-1]
    with pytest.raises(fm.MetricsError, match="several outputs"):
        fm.scorer("roc_auc")(DecisionTreeClassifier().fit(FEATURES, truth), FEATURES, truth)
