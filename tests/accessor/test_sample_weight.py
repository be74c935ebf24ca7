"""On arrays, a metric takes its weights as scikit-learn and the boosting libraries pass them."""

import pickle

import numpy as np
import polars as pl
import pytest
import sklearn
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import brier_score_loss, make_scorer, mean_absolute_error
from sklearn.model_selection import GridSearchCV, cross_val_score

import frame_metrics as fm

_random = np.random.default_rng(0)
X, WEIGHTS = _random.normal(size=(60, 2)), _random.uniform(0.1, 5, 60)
Y = X[:, 0] + _random.normal(size=60)


def test_it_is_the_weight():
    # (1 × 0.2² + 3 × 0.4²) / 4
    assert fm.brier([0, 1], [0.2, 0.6], sample_weight=[1, 3]) == pytest.approx(0.13)
    assert fm.brier([0, 1], [0.2, 0.6], sample_weight=None) == pytest.approx(0.1)
    assert fm.brier([0, 1], [0.2, 0.6], weight=[1, 3], sample_weight=None) == pytest.approx(0.13)


def test_both_names_are_refused():
    with pytest.raises(fm.MetricsError, match="Give only one"):
        fm.mae([1], [2], weight=[1], sample_weight=[1])


@pytest.mark.parametrize("column", ["w", pl.col("w")])
def test_a_column_is_named_by_weight(column):
    with pytest.raises(fm.MetricsError, match="write weight="):
        fm.mae("y", "p", sample_weight=column)
    with pytest.raises(TypeError, match="called weight="):
        pl.col("y").metrics.mae("p", sample_weight=column)


def test_as_xgboost_calls_it():
    """It passes Float32 throughout, logs the function's name, and pickles it with the model."""
    truth, score, weight = np.array([Y > 0, 1 / (1 + np.exp(-X[:, 0])), WEIGHTS], np.float32)
    function = pickle.loads(pickle.dumps(fm.brier))
    expected = brier_score_loss(truth, score, sample_weight=weight)
    assert function.__name__ == "brier"
    assert function(truth, score, sample_weight=weight) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("ours", "theirs", "model", "truth", "method"),
    [
        (fm.mae, mean_absolute_error, LinearRegression, Y, "predict"),
        (fm.brier, brier_score_loss, LogisticRegression, Y > 0, "predict_proba"),
    ],
)
def test_make_scorer_passes_it(ours, theirs, model, truth, method):
    def scores(function):
        scorer = make_scorer(function, response_method=method, greater_is_better=False)
        search = GridSearchCV(model(), {"fit_intercept": [True]}, scoring=scorer, cv=2)
        searched = search.fit(X, truth, sample_weight=WEIGHTS).best_score_
        direct = scorer(model().fit(X, truth), X, truth, sample_weight=WEIGHTS)
        with sklearn.config_context(enable_metadata_routing=True):
            routed = cross_val_score(
                model().set_fit_request(sample_weight=False),
                X,
                truth,
                scoring=scorer.set_score_request(sample_weight=True),
                params={"sample_weight": WEIGHTS},
            )
        return [searched, direct, *routed]

    assert_allclose(scores(ours), scores(theirs))
