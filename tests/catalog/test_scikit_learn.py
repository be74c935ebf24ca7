"""Where scikit-learn has the metric, the two agree, also under fractional weights."""

import inspect
from functools import partial

import numpy as np
import polars as pl
import pytest
from sklearn import metrics as sk

from tests.catalog.agreement import assert_values
from tests.catalog.cases import CASES, despite_warnings
from tests.catalog.data import ordinary
from tests.hosts import HOSTS, call


def likelihood_ratio(side, y, p, sample_weight=None):
    return sk.class_likelihood_ratios(y, p, sample_weight=sample_weight)[side]


def d2_pinball(y, p, sample_weight=None, **options):
    """Without weights, scikit-learn 1.8 interpolates its baseline, which then is not the best."""
    weights = np.ones(len(y)) if sample_weight is None else sample_weight
    return sk.d2_pinball_score(y, p, sample_weight=weights, **options)


TWINS = {
    "mae": sk.mean_absolute_error,
    "mse": sk.mean_squared_error,
    "rmse": sk.root_mean_squared_error,
    "msle": sk.mean_squared_log_error,
    "rmsle": sk.root_mean_squared_log_error,
    "mape": sk.mean_absolute_percentage_error,
    "median_ae": sk.median_absolute_error,
    "max_error": sk.max_error,
    "r2": sk.r2_score,
    "explained_variance": sk.explained_variance_score,
    "pinball": sk.mean_pinball_loss,
    "poisson_deviance": sk.mean_poisson_deviance,
    "gamma_deviance": sk.mean_gamma_deviance,
    "tweedie_deviance": sk.mean_tweedie_deviance,
    "d2_absolute_error": sk.d2_absolute_error_score,
    "d2_pinball": d2_pinball,
    "d2_tweedie": sk.d2_tweedie_score,
    "accuracy": sk.accuracy_score,
    "balanced_accuracy": sk.balanced_accuracy_score,
    "precision": partial(sk.precision_score, zero_division=0),
    "recall": partial(sk.recall_score, zero_division=0),
    "f1": sk.f1_score,
    "fbeta": sk.fbeta_score,
    "jaccard": sk.jaccard_score,
    "mcc": sk.matthews_corrcoef,
    "kappa": sk.cohen_kappa_score,
    "youden_j": partial(sk.balanced_accuracy_score, adjusted=True),
    "positive_likelihood_ratio": partial(likelihood_ratio, 0),
    "negative_likelihood_ratio": partial(likelihood_ratio, 1),
    "roc_auc": sk.roc_auc_score,
    "average_precision": sk.average_precision_score,
    "log_loss": sk.log_loss,
    "brier": sk.brier_score_loss,
    "top_k_accuracy": sk.top_k_accuracy_score,
    "homogeneity": sk.homogeneity_score,
    "completeness": sk.completeness_score,
    "v_measure": sk.v_measure_score,
    "rand": sk.rand_score,
    "adjusted_rand": sk.adjusted_rand_score,
    "mutual_info": sk.mutual_info_score,
    "normalized_mutual_info": sk.normalized_mutual_info_score,
    "adjusted_mutual_info": sk.adjusted_mutual_info_score,
    "fowlkes_mallows": sk.fowlkes_mallows_score,
    "silhouette": sk.silhouette_score,
    "davies_bouldin": sk.davies_bouldin_score,
    "calinski_harabasz": sk.calinski_harabasz_score,
}
THEIR_NAMES = {"quantile": "alpha", "penalty": "weights", "distance": "metric"}
# At a zero truth, their mape divides by epsilon.
ROWS = ordinary(300, 7).filter(pl.col("y") != 0)


def has_twin(case):
    if case.name not in TWINS or {"threshold", "pos_label", "zeros", "noise"} & set(case.options):
        return False
    is_averaged = "average" in case.options
    if is_averaged and ("likelihood" in case.name or case.name == "youden_j"):
        return False
    return case.options.get("quantile") not in (0, 1) and case.options.get("k", 2) < 4


@despite_warnings
@pytest.mark.filterwarnings("ignore:y_pred contains classes not in y_true")
@pytest.mark.parametrize("case", [*filter(has_twin, CASES)], ids=str)
def test_agreement(case):
    rows, twin = ROWS, TWINS[case.name]
    options = {THEIR_NAMES.get(name, name): value for name, value in case.options.items()}
    second = case.second
    if isinstance(second, dict):
        second = [second[label] for label in sorted(second)]
        options = {"multi_class": "ovr"} | options if case.name == "roc_auc" else options
    if case.name == "top_k_accuracy":
        # scikit-learn breaks ties by the order of the labels.
        rng = np.random.default_rng(0)
        rows = rows.with_columns(rows[name] + rng.random(rows.height) / 1e6 for name in second)
    arrays = rows[case.first].to_numpy(), rows[second].to_numpy()
    expected = {None: twin(*arrays, **options)}
    if "sample_weight" in inspect.signature(twin).parameters and "ovo" not in options.values():
        expected["share"] = twin(*arrays, sample_weight=rows["share"].to_numpy(), **options)
    rows = rows.with_columns(g=0)
    for host in HOSTS:
        for weight, value in expected.items():
            table = call(
                host, rows, case.name, *case.arguments, by="g", weight=weight, **case.options
            )
            assert_values(table[case.name], [value], f"{host}, weight={weight}")
