"""`fm.scorer` gives what scikit-learn's own scorers give, wherever those are used."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn import metrics as sk
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.model_selection import GridSearchCV, TunedThresholdClassifierCV, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import frame_metrics as fm
from tests.catalog.cases import PLAIN

X, THREE = make_classification(150, 6, n_informative=4, n_classes=3, flip_y=0.2, random_state=0)
TWO = (THREE == 1).astype(int)
WORDS, ANSWERS = np.array(["ant", "bee", "cow"])[THREE], np.array(["no", "yes"])[TWO]
AMOUNTS = np.exp(X[:, 0] / 3) + 5
WEIGHTS = np.random.default_rng(0).integers(1, 4, len(X))
GRID = {"var_smoothing": [1e-9, 0.3, 10]}


def fitted(truth):
    return make_pipeline(StandardScaler(), LogisticRegression()).fit(X, truth)


def squared_error(truth, pred, weight):
    return np.average((truth - pred) ** 2, weights=weight)


CUSTOM = fm.custom_metric("custom", squared_error, direction="minimize", numpy=True)


@pytest.mark.parametrize(
    ("name", "options", "twin", "truth"),
    [
        ("f1", {}, "f1", TWO),
        ("f1", {}, "f1", TWO == 1),
        ("f1", {"average": "macro"}, "f1_macro", WORDS),
        ("accuracy", {}, "accuracy", WORDS),
        ("roc_auc", {}, "roc_auc", TWO),
        ("roc_auc", {}, "roc_auc", ANSWERS),
        ("roc_auc", {"pos_label": "no"}, "roc_auc", ANSWERS),
        ("roc_auc", {}, "roc_auc_ovr", WORDS),
        ("roc_auc", {"multi_class": "ovo", "average": "weighted"}, "roc_auc_ovo_weighted", THREE),
        ("average_precision", {}, "average_precision", 2 * TWO - 1),
        ("average_precision", {}, "average_precision", TWO == 1),
        ("average_precision", {}, "average_precision", THREE),
        ("log_loss", {}, "neg_log_loss", ANSWERS),
        ("log_loss", {}, "neg_log_loss", THREE.astype(float)),
        ("brier", {}, "neg_brier_score", TWO),
        ("top_k_accuracy", {}, "top_k_accuracy", WORDS),
        ("mutual_info", {}, "mutual_info_score", THREE),
    ],
)
def test_classifiers_score_as_in_scikit_learn(name, options, twin, truth):
    model = fitted(truth)
    assert fm.scorer(name, **options)(model, X, truth) == pytest.approx(
        sk.get_scorer(twin)(model, X, truth)
    )


@pytest.mark.parametrize("case", [c for c in PLAIN if c.definition.direction != "none"], ids=str)
def test_every_metric_with_a_better_side_makes_a_scorer(case):
    models = {"regression": (Ridge(), AMOUNTS), "geometry": (KMeans(2, random_state=0), None)}
    models["forecasts"] = models["regression"]
    model, truth = models.get(case.family, (LogisticRegression(), TWO))
    options = {
        name: value for name, value in case.options.items() if name not in case.column_options
    }
    if "level" in case.definition.options:
        with pytest.raises(fm.MetricsError, match="one value a row"):
            fm.scorer(case.name)(model.fit(X, truth), X, truth)
        return
    scorer = pickle.loads(pickle.dumps(fm.scorer(case.name, **options)))
    score = scorer(model.fit(X, truth), X, truth)
    low, high = case.definition.range
    if (best := case.definition.best) is not None:
        low, high = 0, max(high - best, best - low)
    assert low <= (score if case.definition.direction == "maximize" else -score) <= high


@pytest.mark.parametrize("truth", [[1, 0, 0, 0], [1, 1, 1, 0]])
def test_a_ratio_is_bad_on_both_sides_of_one(truth):
    even = LogisticRegression().fit([[0], [0]], [0, 1])
    assert fm.scorer("observed_expected")(even, [[0]] * 4, truth) == pytest.approx(
        -abs(np.log(sum(truth) / 2))
    )


@pytest.mark.parametrize("shift", [-2, 2])
def test_a_bias_is_bad_in_both_directions(shift):
    assert fm.scorer("me")(Ridge().fit(X, AMOUNTS), X, AMOUNTS + shift) == pytest.approx(-2)


@pytest.mark.parametrize("model", [LogisticRegression(), RidgeClassifier(), GaussianNB()], ids=str)
@pytest.mark.parametrize("label", ["no", "yes"])
def test_pos_label_picks_the_scores(model, label):
    methods = ("decision_function", "predict_proba")
    twin = sk.make_scorer(sk.average_precision_score, response_method=methods, pos_label=label)
    model.fit(X, ANSWERS)
    found = fm.scorer("average_precision", pos_label=label)(model, X, ANSWERS)
    assert found == pytest.approx(twin(model, X, ANSWERS))


def test_a_threshold_cuts_probabilities_or_else_margins():
    model, margins = fitted(WORDS), RidgeClassifier().fit(X, TWO)
    expected = sk.fbeta_score(WORDS == "bee", model.predict_proba(X)[:, 1] >= 0.3, beta=2)
    scorer = fm.scorer(fm.metric("fbeta", beta=2), threshold=0.3, pos_label="bee")
    assert scorer(model, X, WORDS) == pytest.approx(expected)
    expected = sk.f1_score(TWO, margins.decision_function(X) >= -0.2)
    assert fm.scorer("f1", threshold=-0.2)(margins, X, TWO) == pytest.approx(expected)


@pytest.mark.parametrize("model", [KMeans(3, random_state=0), AgglomerativeClustering(3)], ids=str)
def test_clusterings(model):
    before, rows = model.fit(X).labels_.copy(), X[:60]
    can_assign = hasattr(model, "predict")
    labels = model.predict(rows) if can_assign else sklearn.clone(model).fit_predict(rows)
    assert fm.scorer("silhouette")(model, rows) == pytest.approx(sk.silhouette_score(rows, labels))
    assert fm.scorer("davies_bouldin")(model, rows) == pytest.approx(
        -sk.davies_bouldin_score(rows, labels)
    )
    assert fm.scorer("rand")(model, rows, WORDS[:60]) == pytest.approx(
        sk.rand_score(WORDS[:60], labels)
    )
    assert model.labels_.tolist() == before.tolist()


def test_weights_go_by_position_as_they_do_in_fit():
    truth, model = pd.Series(AMOUNTS, index=range(len(X))[::-1]), Ridge().fit(X, AMOUNTS)
    expected = sk.mean_absolute_error(AMOUNTS, model.predict(X), sample_weight=WEIGHTS)
    assert fm.scorer("mae")(model, X, truth, sample_weight=pd.Series(WEIGHTS)) == pytest.approx(
        -expected
    )


def test_a_custom_metric_is_told_what_it_gets():
    model = fitted(TWO)
    scorer = pickle.loads(pickle.dumps(fm.scorer(CUSTOM, response_method="predict_proba")))
    assert scorer(model, X, TWO) == pytest.approx(sk.get_scorer("neg_brier_score")(model, X, TWO))
    other = fm.scorer(CUSTOM, response_method=["predict_proba", "predict"], pos_label=0)
    assert other(model, X, 1 - TWO) == pytest.approx(scorer(model, X, TWO))
    of_labels = pytest.approx(model.score(X, TWO) - 1)
    assert fm.scorer(CUSTOM, response_method="predict")(model, X, TWO) == of_labels
    with pytest.warns(fm.MetricsWarning, match='"custom" gets the labels.*response_method='):
        assert fm.scorer(CUSTOM)(model, X, TWO) == of_labels
    model = Ridge().fit(X, AMOUNTS)
    assert fm.scorer(CUSTOM)(model, X, AMOUNTS) == pytest.approx(
        -sk.mean_squared_error(AMOUNTS, model.predict(X))
    )


@pytest.mark.parametrize("n_jobs", [1, pytest.param(2, marks=pytest.mark.process)])
def test_a_search_picks_the_same_model(n_jobs):
    ours, twin = (
        GridSearchCV(GaussianNB(), GRID, scoring=scoring, cv=3, n_jobs=n_jobs).fit(X, WORDS)
        for scoring in (fm.scorer("log_loss"), "neg_log_loss")
    )
    assert ours.best_params_ == twin.best_params_
    assert ours.cv_results_["mean_test_score"] == pytest.approx(twin.cv_results_["mean_test_score"])
    assert fm.scorer("log_loss")(ours, X, WORDS) == pytest.approx(twin.score(X, WORDS))


def test_several_scorers_with_weights():
    scoring = {"ours": fm.scorer("roc_auc"), "twin": "roc_auc"}
    search = GridSearchCV(GaussianNB(), GRID, scoring=scoring, refit="ours", cv=3)
    results = search.fit(X, TWO, sample_weight=WEIGHTS).cv_results_
    assert results["mean_test_ours"] == pytest.approx(results["mean_test_twin"])


def test_weights_under_metadata_routing():
    with sklearn.config_context(enable_metadata_routing=True):
        model = Ridge().set_fit_request(sample_weight=False)
        ours = pickle.loads(pickle.dumps(fm.scorer("r2").set_score_request(sample_weight=True)))
        twin = sk.get_scorer("r2").set_score_request(sample_weight=True)
        found, expected = (
            cross_val_score(model, X, AMOUNTS, scoring=scoring, params={"sample_weight": WEIGHTS})
            for scoring in (ours, twin)
        )
    assert found == pytest.approx(expected)


@pytest.mark.parametrize(
    ("ours", "twin", "truth"),
    [
        (fm.scorer("f1"), "f1", TWO),
        (fm.scorer("f1", pos_label="no"), sk.make_scorer(sk.f1_score, pos_label="no"), ANSWERS),
        # It has no answer at the lowest threshold.
        (fm.scorer("mcc"), "matthews_corrcoef", TWO),
    ],
)
def test_a_tuned_threshold_is_the_same(ours, twin, truth):
    found, expected = (
        TunedThresholdClassifierCV(LogisticRegression(), scoring=scoring, cv=2, thresholds=12).fit(
            X, truth
        )
        for scoring in (ours, twin)
    )
    assert found.best_threshold_ == expected.best_threshold_
    assert found.best_score_ == pytest.approx(expected.best_score_)


@pytest.mark.parametrize(
    ("ask", "words"),
    [
        (lambda: fm.scorer("mean_truth"), "no better side"),
        (lambda: fm.scorer(fm.custom_metric("custom", squared_error)), "direction="),
        (lambda: fm.scorer("neg_log_loss"), 'mean "log_loss"'),
        (lambda: fm.scorer("fbeta"), "needs beta="),
        (lambda: fm.scorer("fbeta", beta=-1), "beta must be"),
        (lambda: fm.scorer("mae", pos_label=1), 'no option "pos_label"'),
        (lambda: fm.scorer("f1", threshold="cut"), "one fold's rows"),
        (lambda: fm.scorer("f1", response_method="proba"), '"predict_proba"'),
        (
            lambda: fm.scorer("log_loss")(RidgeClassifier().fit(X, TWO), X, TWO),
            "needs predict_proba",
        ),
        (lambda: fm.scorer("average_precision")(fitted(ANSWERS), X, ANSWERS), "Pass pos_label="),
        (lambda: fm.scorer("gini")(fitted(THREE), X, THREE), "name one with pos_label="),
        (lambda: fm.scorer("gini", pos_label=7)(fitted(TWO), X, TWO), "none of the estimator's"),
        (lambda: fm.scorer("log_loss")(fitted(TWO), X, THREE), "holds 2"),
        (lambda: fm.scorer("rand")(fitted(TWO), X), "needs the truth"),
        (
            lambda: TunedThresholdClassifierCV(GaussianNB(), scoring=fm.scorer("ks")).fit(X, TWO),
            "cannot choose a threshold",
        ),
    ],
)
def test_refusals(ask, words):
    with pytest.raises(fm.MetricsError, match=words):
        ask()
