"""cross_validate and cv_summary against scikit-learn on the same folds."""

import numpy as np
import polars as pl
import pytest
from sklearn import config_context
from sklearn.base import BaseEstimator, clone
from sklearn.datasets import load_iris
from sklearn.ensemble import (
    RandomForestRegressor,
    StackingClassifier,
    StackingRegressor,
    VotingClassifier,
)
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, RidgeClassifier
from sklearn.metrics import log_loss, r2_score
from sklearn.model_selection import (
    GridSearchCV,
    PredefinedSplit,
    TimeSeriesSplit,
    cross_val_predict,
    cross_val_score,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline, make_pipeline

import frame_metrics as fm
from tests.support.hosts import HOSTS, call

X, CLASSES = load_iris(return_X_y=True)
FEATURES = ["a", "b", "c"]
IRIS = pl.DataFrame(X, [*FEATURES, "y"]).with_columns(kind=np.array([*"zxw"])[CLASSES])
FOLDED = IRIS.metrics.folds()
LINE = {"line": LinearRegression()}
eager = pytest.mark.parametrize("host", ["polars", "pandas"])


def peer(function, estimator, df, truth="y", **options):
    features, folds = df[FEATURES].to_numpy(), PredefinedSplit(df["fold"])
    return function(estimator, features, df[truth].to_numpy(), cv=folds, **options)


@eager
def test_each_repeat_matches_scikit_learn(host):
    found = call(host, IRIS.metrics.folds(repeats=3), "cross_validate", LINE, FEATURES, "y")
    repeats = found.partition_by("repeat")
    for part in repeats:
        np.testing.assert_allclose(part["line"], peer(cross_val_predict, LINE["line"], part))
    scores = np.concatenate([peer(cross_val_score, LINE["line"], part) for part in repeats])
    pooled = np.mean([r2_score(part["y"], part["line"]) for part in repeats])
    for summarised_on in HOSTS[:4]:
        row = call(summarised_on, found, "cv_summary", "y", "line", "r2").row(0)
        assert row == pytest.approx(("r2", scores.mean(), scores.std(ddof=1), 15, pooled))


@eager
def test_forward_folds_match_scikit_learn(host):
    df = IRIS.metrics.folds(order_by=pl.int_range(pl.len()))
    found = call(host, df, "cross_validate", LINE, FEATURES, "y", forward=True)
    assert found["line"].is_null().equals(found["fold"] == 0)
    errors = -cross_val_score(
        LINE["line"], X[:, :3], X[:, 3], cv=TimeSeriesSplit(4), scoring="neg_mean_absolute_error"
    )
    row = call(host, found, "cv_summary", "y", "line", "mae").row(0)
    assert row == pytest.approx(("mae", errors.mean(), errors.std(ddof=1), 4, errors.mean()))


@pytest.mark.parametrize("dtype", [int, bool])
def test_labels_with_gaps_stay_in_their_rows_under_any_index(dtype):
    labels = np.array([0, 1, 0, 1, 1, 0], dtype)
    df = pl.DataFrame({"x": labels * 1.0, "y": labels, "fold": [0, 0, 1, 1, 2, 2]}).to_pandas()
    df.index = df.index[::-1]
    found = df.metrics.cross_validate({"nb": GaussianNB()}, ["x"], "y", forward=True)["nb"]
    assert found.isna().tolist() == [True, True, False, False, False, False]
    assert found.dropna().tolist() == [0, 1, 1, 0]


@eager
def test_labels_and_probabilities(host):
    bayes = {"nb": GaussianNB()}
    labels = call(host, FOLDED, "cross_validate", bayes, FEATURES, "kind")["nb"]
    assert labels.to_list() == peer(cross_val_predict, GaussianNB(), FOLDED, "kind").tolist()

    found = call(host, FOLDED, "cross_validate", bayes, FEATURES, "kind", "fold", "predict_proba")
    expected = peer(cross_val_predict, GaussianNB(), FOLDED, "kind", method="predict_proba")
    np.testing.assert_allclose(found["nb_w", "nb_x", "nb_z"], expected)
    scores = fm.class_scores({label: f"nb_{label}" for label in "wxz"})
    summary = call(host, found, "cv_summary", "kind", scores, "log_loss")
    assert summary["pooled"].item() == pytest.approx(log_loss(IRIS["kind"], expected))

    df = FOLDED.with_columns(is_x=pl.col("kind") == "x")
    found = call(host, df, "cross_validate", bayes, FEATURES, "is_x", "fold", "predict_proba")
    expected = peer(cross_val_predict, GaussianNB(), df, "is_x", method="predict_proba")
    np.testing.assert_allclose(found["nb"], expected[:, 1])


def search(*candidates):
    """A search that cannot know its methods before it has chosen the last step."""
    undecided = Pipeline([("last", "passthrough")])
    return GridSearchCV(undecided, {"last": candidates}, scoring=lambda *given: 0, cv=2)


STACK = StackingClassifier([("nb", GaussianNB())], cv=2)
LATE_METHODS = {
    "a stack of regressors": (StackingRegressor([*LINE.items()], cv=2), "y", "predict"),
    "a stack of classifiers": (STACK, "kind", "predict"),
    "a stack's probabilities": (STACK, "kind", "predict_proba"),
    "a stack in a pipeline": (make_pipeline(SimpleImputer(), STACK), "kind", "predict_proba"),
    "a search": (search(LinearRegression()), "y", "predict"),
    "a search's probabilities": (search(GaussianNB()), "kind", "predict_proba"),
}


@pytest.mark.parametrize("case", LATE_METHODS)
def test_estimators_that_show_their_method_only_once_fitted(case):
    estimator, truth, method = LATE_METHODS[case]
    assert not hasattr(estimator, method)
    found = FOLDED.metrics.cross_validate({"m": estimator}, FEATURES, truth, method=method)
    found = found.drop(FOLDED.columns).to_numpy().squeeze()
    expected = peer(cross_val_predict, Declaring(estimator), FOLDED, truth, method=method)
    assert found.ravel().tolist() == pytest.approx(expected.ravel().tolist())


class Declaring(BaseEstimator):
    """cross_val_predict itself takes only estimators that show their methods from the start."""

    def __init__(self, inner):
        self.inner = inner

    def fit(self, features, truth):
        self.fitted_ = clone(self.inner).fit(features, truth)
        self.classes_ = np.unique(truth)
        return self

    def predict(self, features):
        return self.fitted_.predict(features)

    def predict_proba(self, features):
        return self.fitted_.predict_proba(features)


def test_a_plain_object_may_gain_its_method_by_fitting():
    class Wrapper:
        def fit(self, features, truth):
            self.predict = LinearRegression().fit(features, truth).predict

    found = FOLDED.metrics.cross_validate({"m": Wrapper}, FEATURES, "y")
    np.testing.assert_allclose(found["m"], peer(cross_val_predict, LinearRegression(), FOLDED))


@pytest.mark.parametrize(
    "estimator",
    [
        LinearRegression(),
        search(RidgeClassifier()),
        VotingClassifier([("nb", GaussianNB())], voting="hard"),
        StackingClassifier([("nb", GaussianNB())], RidgeClassifier(), cv=2),
    ],
    ids=["a regressor", "a search", "a vote", "a stack"],
)
def test_an_estimator_that_never_shows_the_method(estimator):
    with pytest.raises(fm.MetricsError, match='"m" has no method predict_proba'):
        FOLDED.metrics.cross_validate({"m": estimator}, FEATURES, "kind", method="predict_proba")


def test_a_class_that_was_not_trained_on_has_probability_zero():
    found = IRIS.metrics.cross_validate(
        {"p": GaussianNB}, FEATURES, "kind", "kind", "predict_proba"
    )
    assert found.filter(kind="x")["p_x"].to_list() == [0] * 50
    np.testing.assert_allclose(found["p_w"] + found["p_x"] + found["p_z"], 1)


def test_a_fitted_warm_start_does_not_leak():
    def forest():
        return RandomForestRegressor(3, warm_start=True, random_state=0)

    fitted = forest().fit(IRIS[FEATURES], IRIS["y"])
    found = FOLDED.metrics.cross_validate({"fitted": fitted, "new": forest}, FEATURES, "y")
    assert found["fitted"].equals(found["new"])
    np.testing.assert_allclose(found["new"], peer(cross_val_predict, forest(), FOLDED))


@eager
def test_weights_and_missing_values(host):
    gap = pl.int_range(pl.len()) % 10 == 0
    df = FOLDED.with_columns(y=pl.when(~gap).then("y"))
    found = call(host, df, "cross_validate", LINE, FEATURES, "y", weight="a")
    known = df.drop_nulls()
    weights = {"sample_weight": known["a"].to_numpy()}
    expected = peer(cross_val_predict, LINE["line"], known, params=weights)
    np.testing.assert_allclose(found.drop_nulls()["line"], expected)
    assert not found["line"].has_nulls()

    df = FOLDED.with_columns(b=pl.when(~gap).then("b"))
    with pytest.raises(fm.MetricsError, match='column "b" is missing in 15 rows'):
        call(host, df, "cross_validate", LINE, FEATURES, "y")
    imputing = make_pipeline(SimpleImputer(), LinearRegression())
    found = call(host, df, "cross_validate", {"p": imputing}, FEATURES, "y")
    np.testing.assert_allclose(found["p"], peer(cross_val_predict, imputing, df))


class MeanOfFeatures:
    warm_start = True

    def fit(self, features, truth):
        self.mean_ = features.to_numpy().mean()
        return self

    def predict(self, features):
        return np.full(len(features), self.mean_)


def test_plain_estimators_that_cannot_give_a_fair_answer_are_refused():
    fitted = MeanOfFeatures().fit(IRIS[FEATURES], None)
    with pytest.raises(fm.MetricsError, match="is fitted"):
        FOLDED.metrics.cross_validate({"p": fitted}, FEATURES, "y")
    gappy = FOLDED.with_columns(b=pl.when(pl.col("b") > 3).then("b"))
    with pytest.raises(fm.MetricsError, match=r'column "b" is missing .* only NaN'):
        gappy.metrics.cross_validate({"p": MeanOfFeatures()}, FEATURES, "y")


@pytest.mark.parametrize("host", HOSTS)
def test_a_summary_by_group_skips_folds_without_rows(host):
    df = pl.DataFrame(
        {"g": [*"aaab"], "fold": [0, 1, None, 0], "y": 1, "p": [1, None, 1, None], "q": 0}
    )
    assert call(host, df, "cv_summary", "y", ["p", "q"], "tp", by="g").rows() == [
        ("a", "p", "tp", 1, None, 1, 1),
        ("a", "q", "tp", 0, 0, 2, 0),
        ("b", "p", "tp", None, None, 0, None),
        ("b", "q", "tp", 0, None, 1, 0),
    ]


@pytest.mark.parametrize(
    ("frame", "estimators", "features", "message"),
    [
        (FOLDED.lazy(), LINE, FEATURES, "collect"),
        (FOLDED, LinearRegression(), FEATURES, "name each"),
        (FOLDED, {"scaler": SimpleImputer()}, FEATURES, "no method predict"),
        (FOLDED, {"y": LinearRegression()}, FEATURES, "would replace"),
        (FOLDED, LINE, ["a", "y"], "among the features"),
        (FOLDED.filter(fold=0), LINE, FEATURES, "at least 2 folds"),
        (FOLDED.with_columns(repeat=pl.col("a").cast(int)), LINE, FEATURES, "rename it"),
    ],
)
def test_refusals(frame, estimators, features, message):
    with pytest.raises(fm.MetricsError, match=message):
        frame.metrics.cross_validate(estimators, features, "y")


@pytest.mark.parametrize("dtype", [pl.Int128, pl.Decimal(4, 1)])
def test_a_truth_in_a_dtype_that_numpy_lacks(dtype):
    frame = FOLDED.with_columns(y=pl.Series(CLASSES))
    found = frame.cast({"y": dtype}).metrics.cross_validate({"nb": GaussianNB()}, FEATURES, "y")
    assert found["nb"].to_list() == peer(cross_val_predict, GaussianNB(), frame).tolist()


@pytest.mark.parametrize(
    ("models", "truth", "cause"),
    [
        (LINE, pl.concat_list("y", "y"), "holds List"),
        (LINE, pl.col("y").cast(pl.Int128) + pl.lit(2**70), "too large"),
        ({"line": lambda features, truth: None}, "y", '"line" cannot be made anew'),
    ],
)
def test_what_cannot_be_fitted(models, truth, cause):
    with pytest.raises(fm.MetricsError, match=cause):
        FOLDED.metrics.cross_validate(models, FEATURES, truth)


@eager
def test_an_error_of_the_estimator_names_it_and_the_text_among_its_features(host):
    with pytest.raises(ValueError, match=r'(?s)convert.*"line" raised this.*text in "kind"'):
        call(host, FOLDED, "cross_validate", LINE, ["a", "kind"], "y")


def test_weights_reach_a_pipeline_in_the_way_that_its_error_tells():
    def predicted(estimator):
        return FOLDED.metrics.cross_validate({"line": estimator}, FEATURES, "y", weight="a")["line"]

    with pytest.raises(ValueError, match="set_fit_request"):
        predicted(make_pipeline(SimpleImputer(), LinearRegression()))
    with config_context(enable_metadata_routing=True):
        weighted = LinearRegression().set_fit_request(sample_weight=True)
        found = predicted(make_pipeline(SimpleImputer(), weighted))
    weights = {"sample_weight": FOLDED["a"].to_numpy()}
    expected = peer(cross_val_predict, LinearRegression(), FOLDED, params=weights)
    np.testing.assert_allclose(found, expected, rtol=1e-9)


@pytest.mark.filterwarnings("error")
def test_a_fold_that_no_model_predicts_is_no_skipping():
    frame = pl.DataFrame({"fold": np.arange(100) // 20, "y": 1.0})
    later = pl.when(pl.col("fold") > 0).then(2.0)
    frame = frame.with_columns(a=later, b=later, c=pl.when(pl.col("fold") > 1).then(2.0))
    assert frame.metrics.cv_summary("y", ["a", "b"], ["mae"])["n_folds"].to_list() == [4, 4]
    with pytest.warns(fm.MetricsWarning, match=r'20 of 80 rows whose .* column "c"'):
        frame.metrics.cv_summary("y", ["a", "c"], ["mae"])
