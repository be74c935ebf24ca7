# Written by scripts/write_from_catalog.py. Change the catalog, not this file.
# mypy: disable-error-code="overload-overlap"
# ruff: noqa: E501, RUF022
# fmt: off
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, Literal, Unpack, overload

import polars as pl

from frame_metrics._accessor import types as t
from frame_metrics._accessor.types import Values
from frame_metrics._evaluation.inputs import ColumnsByLabel

__all__ = ['me', 'mae', 'mse', 'rmse', 'msle', 'rmsle', 'mape', 'smape', 'wape', 'median_ae', 'max_error', 'r2', 'explained_variance', 'ccc', 'huber', 'log_cosh', 'd2_absolute_error', 'd2_pinball', 'poisson_deviance', 'gamma_deviance', 'tweedie_deviance', 'd2_tweedie', 'mean_truth', 'mean_pred', 'mase', 'rmsse', 'pinball', 'scaled_pinball', 'crps', 'wql', 'coverage', 'interval_width', 'winkler', 'tp', 'fp', 'fn', 'tn', 'accuracy', 'hamming_loss', 'balanced_accuracy', 'precision', 'ppv', 'recall', 'sensitivity', 'tpr', 'specificity', 'tnr', 'npv', 'fdr', 'fpr', 'fnr', 'f1', 'fbeta', 'jaccard', 'mcc', 'kappa', 'youden_j', 'selection_rate', 'positive_likelihood_ratio', 'negative_likelihood_ratio', 'net_benefit', 'roc_auc', 'average_precision', 'gini', 'ks', 'log_loss', 'brier', 'd2_log_loss', 'd2_brier', 'hinge_loss', 'ece', 'calibration_slope', 'calibration_intercept', 'observed_expected', 'top_k_accuracy', 'ndcg', 'dcg', 'mrr', 'precision_at_k', 'recall_at_k', 'map_at_k', 'hit_rate', 'mean_score', 'homogeneity', 'completeness', 'v_measure', 'rand', 'adjusted_rand', 'mutual_info', 'normalized_mutual_info', 'adjusted_mutual_info', 'fowlkes_mallows', 'purity', 'silhouette', 'davies_bouldin', 'dunn', 'calinski_harabasz', 'inertia']

class ExpressionMetrics:
    def __init__(self, expression: pl.Expr) -> None: ...

@overload
def me(truth: t.Values, pred: t.Values | ColumnsByLabel, *, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Mean error, or bias. Negative means that the model predicts too much."""
@overload
def me(truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Mean error, or bias. Negative means that the model predicts too much."""
@overload
def mae(truth: t.Values, pred: t.Values | ColumnsByLabel, *, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Mean absolute error, in the units of the truth."""
@overload
def mae(truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Mean absolute error, in the units of the truth."""
@overload
def mse(truth: t.Values, pred: t.Values | ColumnsByLabel, *, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Mean squared error."""
@overload
def mse(truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Mean squared error."""
@overload
def rmse(truth: t.Values, pred: t.Values | ColumnsByLabel, *, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Root mean squared error, in the units of the truth."""
@overload
def rmse(truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Root mean squared error, in the units of the truth."""
@overload
def msle(truth: t.Values, pred: t.Values | ColumnsByLabel, *, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Mean squared logarithmic error. Both columns must be above -1."""
@overload
def msle(truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Mean squared logarithmic error. Both columns must be above -1."""
@overload
def rmsle(truth: t.Values, pred: t.Values | ColumnsByLabel, *, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Root mean squared logarithmic error. Both columns must be above -1."""
@overload
def rmsle(truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Root mean squared logarithmic error. Both columns must be above -1."""
@overload
def mape(truth: t.Values, pred: t.Values | ColumnsByLabel, *, zeros: Literal["keep", "skip"] = 'keep', weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Mean absolute percentage error, as a fraction. An error on a zero truth makes it infinite."""
@overload
def mape(truth: t.ColumnSpec, pred: t.OneModel, *, zeros: Literal["keep", "skip"] = 'keep', **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Mean absolute percentage error, as a fraction. An error on a zero truth makes it infinite."""
@overload
def smape(truth: t.Values, pred: t.Values | ColumnsByLabel, *, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Symmetric mean absolute percentage error, as a fraction. 0/0 counts as 0."""
@overload
def smape(truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Symmetric mean absolute percentage error, as a fraction. 0/0 counts as 0."""
@overload
def wape(truth: t.Values, pred: t.Values | ColumnsByLabel, *, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Weighted absolute percentage error: all errors as a fraction of all truths."""
@overload
def wape(truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Weighted absolute percentage error: all errors as a fraction of all truths."""
@overload
def median_ae(truth: t.Values, pred: t.Values | ColumnsByLabel, *, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Median absolute error, which outliers do not move."""
@overload
def median_ae(truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Median absolute error, which outliers do not move."""
@overload
def max_error(truth: t.Values, pred: t.Values | ColumnsByLabel, *, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """The greatest absolute error."""
@overload
def max_error(truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The greatest absolute error."""
@overload
def r2(truth: t.Values, pred: t.Values | ColumnsByLabel, *, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Coefficient of determination. 0 is as good as predicting the mean."""
@overload
def r2(truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Coefficient of determination. 0 is as good as predicting the mean."""
@overload
def explained_variance(truth: t.Values, pred: t.Values | ColumnsByLabel, *, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Like R², but blind to a constant bias."""
@overload
def explained_variance(truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Like R², but blind to a constant bias."""
@overload
def ccc(truth: t.Values, pred: t.Values | ColumnsByLabel, *, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Lin's concordance correlation: how closely the points lie on the line p = y."""
@overload
def ccc(truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Lin's concordance correlation: how closely the points lie on the line p = y."""
@overload
def huber(truth: t.Values, pred: t.Values | ColumnsByLabel, *, delta: float = 1.0, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Huber loss: squared for small errors, linear for large ones."""
@overload
def huber(truth: t.ColumnSpec, pred: t.OneModel, *, delta: float = 1.0, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Huber loss: squared for small errors, linear for large ones."""
@overload
def log_cosh(truth: t.Values, pred: t.Values | ColumnsByLabel, *, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Log-cosh loss, a smooth relative of the Huber loss."""
@overload
def log_cosh(truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Log-cosh loss, a smooth relative of the Huber loss."""
@overload
def d2_absolute_error(truth: t.Values, pred: t.Values | ColumnsByLabel, *, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """The share of the absolute error explained. 0 is as good as predicting the median."""
@overload
def d2_absolute_error(truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The share of the absolute error explained. 0 is as good as predicting the median."""
@overload
def d2_pinball(truth: t.Values, pred: t.Values | ColumnsByLabel, *, quantile: float = 0.5, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """The share of the pinball loss explained. 0 is as good as predicting the truth's quantile."""
@overload
def d2_pinball(truth: t.ColumnSpec, pred: t.OneModel, *, quantile: float = 0.5, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The share of the pinball loss explained. 0 is as good as predicting the truth's quantile."""
@overload
def poisson_deviance(truth: t.Values, pred: t.Values | ColumnsByLabel, *, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Mean Poisson deviance, for counts. It needs y ≥ 0 and p > 0."""
@overload
def poisson_deviance(truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Mean Poisson deviance, for counts. It needs y ≥ 0 and p > 0."""
@overload
def gamma_deviance(truth: t.Values, pred: t.Values | ColumnsByLabel, *, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Mean gamma deviance, for positive amounts. It needs y > 0 and p > 0."""
@overload
def gamma_deviance(truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Mean gamma deviance, for positive amounts. It needs y > 0 and p > 0."""
@overload
def tweedie_deviance(truth: t.Values, pred: t.Values | ColumnsByLabel, *, power: float = 0.0, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Mean Tweedie deviance. Unless the power is 0 it needs p > 0; from 1, y ≥ 0; from 2, y > 0."""
@overload
def tweedie_deviance(truth: t.ColumnSpec, pred: t.OneModel, *, power: float = 0.0, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Mean Tweedie deviance. Unless the power is 0 it needs p > 0; from 1, y ≥ 0; from 2, y > 0."""
@overload
def d2_tweedie(truth: t.Values, pred: t.Values | ColumnsByLabel, *, power: float = 0.0, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """The share of the Tweedie deviance explained. 0 is as good as predicting the mean."""
@overload
def d2_tweedie(truth: t.ColumnSpec, pred: t.OneModel, *, power: float = 0.0, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The share of the Tweedie deviance explained. 0 is as good as predicting the mean."""
@overload
def mean_truth(truth: t.Values, pred: t.Values | ColumnsByLabel, *, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """The mean of the truth over the scored rows. Of a Boolean or 0/1 truth, the base rate."""
@overload
def mean_truth(truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The mean of the truth over the scored rows. Of a Boolean or 0/1 truth, the base rate."""
@overload
def mean_pred(truth: t.Values | None, pred: t.Values | ColumnsByLabel, *, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """The mean of the prediction, over every row that has one. The truth may be null, or `None`.

To hold it beside `mean_truth`, first filter out the rows that have no truth."""
@overload
def mean_pred(truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The mean of the prediction, over every row that has one. The truth may be null, or `None`.

To hold it beside `mean_truth`, first filter out the rows that have no truth."""
@overload
def mase(truth: t.Values, pred: t.Values | ColumnsByLabel, *, order_by: t.Values | None = None, season: int = 1, train: Any = None, series: t.Values | None = None, cutoff: t.Values | None = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Mean absolute scaled error. Below 1 beats repeating the value of a season earlier."""
@overload
def mase(truth: t.ColumnSpec, pred: t.OneModel, *, order_by: t.ColumnSpec, season: int = 1, train: Any = None, series: t.KeysSpec | None = None, cutoff: t.ColumnSpec | None = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Mean absolute scaled error. Below 1 beats repeating the value of a season earlier."""
@overload
def rmsse(truth: t.Values, pred: t.Values | ColumnsByLabel, *, order_by: t.Values | None = None, season: int = 1, train: Any = None, series: t.Values | None = None, cutoff: t.Values | None = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Root mean squared scaled error. Unlike `mase`, it does not reward forecasting the median."""
@overload
def rmsse(truth: t.ColumnSpec, pred: t.OneModel, *, order_by: t.ColumnSpec, season: int = 1, train: Any = None, series: t.KeysSpec | None = None, cutoff: t.ColumnSpec | None = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Root mean squared scaled error. Unlike `mase`, it does not reward forecasting the median."""
@overload
def pinball(truth: t.Values, pred: t.Values | ColumnsByLabel, *, quantile: float = 0.5, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Pinball loss, for predictions of a quantile. Of `fm.quantiles`, the mean over them."""
@overload
def pinball(truth: t.ColumnSpec, pred: t.OneModel, *, quantile: float = 0.5, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Pinball loss, for predictions of a quantile. Of `fm.quantiles`, the mean over them."""
@overload
def scaled_pinball(truth: t.Values, pred: t.Values | ColumnsByLabel, *, quantile: float = 0.5, order_by: t.Values | None = None, season: int = 1, train: Any = None, series: t.Values | None = None, cutoff: t.Values | None = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Pinball loss over the mean absolute error of the naive forecast."""
@overload
def scaled_pinball(truth: t.ColumnSpec, pred: t.OneModel, *, quantile: float = 0.5, order_by: t.ColumnSpec, season: int = 1, train: Any = None, series: t.KeysSpec | None = None, cutoff: t.ColumnSpec | None = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Pinball loss over the mean absolute error of the naive forecast."""
@overload
def crps(truth: t.Values, pred: t.Values | ColumnsByLabel, *, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Continuous ranked probability score, approximated from quantiles. Of one column, its mae."""
@overload
def crps(truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Continuous ranked probability score, approximated from quantiles. Of one column, its mae."""
@overload
def wql(truth: t.Values, pred: t.Values | ColumnsByLabel, *, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Weighted quantile loss: all of `crps` as a fraction of all truths."""
@overload
def wql(truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Weighted quantile loss: all of `crps` as a fraction of all truths."""
@overload
def coverage(truth: t.Values, pred: t.Values | ColumnsByLabel, *, level: float | None = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """The share of the truths in the central interval, ends included. It should be the level."""
@overload
def coverage(truth: t.ColumnSpec, pred: t.OneModel, *, level: float | None = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The share of the truths in the central interval, ends included. It should be the level."""
@overload
def interval_width(truth: t.Values, pred: t.Values | ColumnsByLabel, *, level: float | None = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """The mean width of the central interval. Narrow is good only if `coverage` holds."""
@overload
def interval_width(truth: t.ColumnSpec, pred: t.OneModel, *, level: float | None = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The mean width of the central interval. Narrow is good only if `coverage` holds."""
@overload
def winkler(truth: t.Values, pred: t.Values | ColumnsByLabel, *, level: float | None = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Winkler's interval score: the width, and a penalty for each truth outside."""
@overload
def winkler(truth: t.ColumnSpec, pred: t.OneModel, *, level: float | None = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Winkler's interval score: the width, and a penalty for each truth outside."""
@overload
def tp(truth: t.Values, pred: t.Values | ColumnsByLabel, *, threshold: float | t.Values | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """True positives."""
@overload
def tp(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """True positives."""
@overload
def fp(truth: t.Values, pred: t.Values | ColumnsByLabel, *, threshold: float | t.Values | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """False positives, or false alarms."""
@overload
def fp(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """False positives, or false alarms."""
@overload
def fn(truth: t.Values, pred: t.Values | ColumnsByLabel, *, threshold: float | t.Values | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """False negatives, or misses."""
@overload
def fn(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """False negatives, or misses."""
@overload
def tn(truth: t.Values, pred: t.Values | ColumnsByLabel, *, threshold: float | t.Values | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """True negatives."""
@overload
def tn(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """True negatives."""
@overload
def accuracy(truth: t.Values, pred: t.Values | ColumnsByLabel, *, threshold: float | t.Values | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """The share of rows predicted correctly. A set of tags must match exactly."""
@overload
def accuracy(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The share of rows predicted correctly. A set of tags must match exactly."""
@overload
def hamming_loss(truth: t.Values, pred: t.Values | ColumnsByLabel, *, threshold: float | t.Values | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, labels: Iterable[Hashable] | None = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """The share of wrong labels. In sets of tags, each tag of each row is one label."""
@overload
def hamming_loss(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The share of wrong labels. In sets of tags, each tag of each row is one label."""
@overload
def balanced_accuracy(truth: t.Values, pred: t.Values | ColumnsByLabel, *, adjusted: bool = False, threshold: float | t.Values | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Accuracy as if every class in the truth were equally common."""
@overload
def balanced_accuracy(truth: t.ColumnSpec, pred: t.OneModel, *, adjusted: bool = False, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Accuracy as if every class in the truth were equally common."""
@overload
def precision(truth: t.Values, pred: t.Values | ColumnsByLabel, *, threshold: float | t.Values | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """The share of predicted positives that are positive."""
@overload
def precision(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The share of predicted positives that are positive."""
@overload
def ppv(truth: t.Values, pred: t.Values | ColumnsByLabel, *, threshold: float | t.Values | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """The share of predicted positives that are positive."""
@overload
def ppv(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The share of predicted positives that are positive."""
@overload
def recall(truth: t.Values, pred: t.Values | ColumnsByLabel, *, threshold: float | t.Values | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """The share of positives that are found."""
@overload
def recall(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The share of positives that are found."""
@overload
def sensitivity(truth: t.Values, pred: t.Values | ColumnsByLabel, *, threshold: float | t.Values | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """The share of positives that are found."""
@overload
def sensitivity(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The share of positives that are found."""
@overload
def tpr(truth: t.Values, pred: t.Values | ColumnsByLabel, *, threshold: float | t.Values | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """The share of positives that are found."""
@overload
def tpr(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The share of positives that are found."""
@overload
def specificity(truth: t.Values, pred: t.Values | ColumnsByLabel, *, threshold: float | t.Values | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """The share of negatives that are left alone."""
@overload
def specificity(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The share of negatives that are left alone."""
@overload
def tnr(truth: t.Values, pred: t.Values | ColumnsByLabel, *, threshold: float | t.Values | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """The share of negatives that are left alone."""
@overload
def tnr(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The share of negatives that are left alone."""
@overload
def npv(truth: t.Values, pred: t.Values | ColumnsByLabel, *, threshold: float | t.Values | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Negative predictive value: the share of predicted negatives that are negative."""
@overload
def npv(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Negative predictive value: the share of predicted negatives that are negative."""
@overload
def fdr(truth: t.Values, pred: t.Values | ColumnsByLabel, *, threshold: float | t.Values | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """False discovery rate: the share of predicted positives that are false alarms."""
@overload
def fdr(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """False discovery rate: the share of predicted positives that are false alarms."""
@overload
def fpr(truth: t.Values, pred: t.Values | ColumnsByLabel, *, threshold: float | t.Values | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """False positive rate: the share of negatives that raise an alarm."""
@overload
def fpr(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """False positive rate: the share of negatives that raise an alarm."""
@overload
def fnr(truth: t.Values, pred: t.Values | ColumnsByLabel, *, threshold: float | t.Values | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """False negative rate: the share of positives that are missed."""
@overload
def fnr(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """False negative rate: the share of positives that are missed."""
@overload
def f1(truth: t.Values, pred: t.Values | ColumnsByLabel, *, threshold: float | t.Values | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """The harmonic mean of precision and recall."""
@overload
def f1(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The harmonic mean of precision and recall."""
@overload
def fbeta(truth: t.Values, pred: t.Values | ColumnsByLabel, *, beta: float, threshold: float | t.Values | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """A harmonic mean of precision and recall, in which recall counts `beta` times as much."""
@overload
def fbeta(truth: t.ColumnSpec, pred: t.OneModel, *, beta: float, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """A harmonic mean of precision and recall, in which recall counts `beta` times as much."""
@overload
def jaccard(truth: t.Values, pred: t.Values | ColumnsByLabel, *, threshold: float | t.Values | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """The overlap of the positives and the predicted positives, over their union."""
@overload
def jaccard(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The overlap of the positives and the predicted positives, over their union."""
@overload
def mcc(truth: t.Values, pred: t.Values | ColumnsByLabel, *, threshold: float | t.Values | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Matthews correlation between the truth and the prediction."""
@overload
def mcc(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Matthews correlation between the truth and the prediction."""
@overload
def kappa(truth: t.Values, pred: t.Values | ColumnsByLabel, *, penalty: Literal[None, "linear", "quadratic"] = None, labels: Iterable[Hashable] | None = None, threshold: float | t.Values | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Cohen's kappa: agreement beyond chance."""
@overload
def kappa(truth: t.ColumnSpec, pred: t.OneModel, *, penalty: Literal[None, "linear", "quadratic"] = None, labels: Iterable[Hashable] | None = None, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Cohen's kappa: agreement beyond chance."""
@overload
def youden_j(truth: t.Values, pred: t.Values | ColumnsByLabel, *, threshold: float | t.Values | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Youden's J, or informedness."""
@overload
def youden_j(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Youden's J, or informedness."""
@overload
def selection_rate(truth: t.Values | None, pred: t.Values | ColumnsByLabel, *, threshold: float | t.Values | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """The share of rows predicted positive. The truth may be null, or `None`.

It needs the truth only with `at=` or `average=`, and in the tables of thresholds and of
classes. There it leaves out the rows that have none."""
@overload
def selection_rate(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The share of rows predicted positive. The truth may be null, or `None`.

It needs the truth only with `at=` or `average=`, and in the tables of thresholds and of
classes. There it leaves out the rows that have none."""
@overload
def positive_likelihood_ratio(truth: t.Values, pred: t.Values | ColumnsByLabel, *, threshold: float | t.Values | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """By how much a positive prediction multiplies the odds of being positive."""
@overload
def positive_likelihood_ratio(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """By how much a positive prediction multiplies the odds of being positive."""
@overload
def negative_likelihood_ratio(truth: t.Values, pred: t.Values | ColumnsByLabel, *, threshold: float | t.Values | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """By how much a negative prediction multiplies the odds of being positive."""
@overload
def negative_likelihood_ratio(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """By how much a negative prediction multiplies the odds of being positive."""
@overload
def net_benefit(truth: t.Values, pred: t.Values | ColumnsByLabel, *, threshold: float | t.Values | Mapping[Any, Any] | None = None, pos_label: Hashable = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """True positives a row, less the false alarms at the price that the threshold implies."""
@overload
def net_benefit(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, pos_label: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """True positives a row, less the false alarms at the price that the threshold implies."""
@overload
def roc_auc(truth: t.Values, score: t.Values | ColumnsByLabel, *, max_fpr: float | None = None, pos_label: Hashable = None, multi_class: Literal["ovr", "ovo"] = 'ovr', average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'macro', weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """The area under the ROC curve. 0.5 is chance."""
@overload
def roc_auc(truth: t.ColumnSpec, score: t.OneModel, *, max_fpr: float | None = None, pos_label: Hashable = None, multi_class: Literal["ovr", "ovo"] = 'ovr', average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'macro', **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The area under the ROC curve. 0.5 is chance."""
@overload
def average_precision(truth: t.Values, score: t.Values | ColumnsByLabel, *, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'macro', weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """The area under the precision-recall steps. Chance is the share of positives."""
@overload
def average_precision(truth: t.ColumnSpec, score: t.OneModel, *, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'macro', **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The area under the precision-recall steps. Chance is the share of positives."""
@overload
def gini(truth: t.Values, score: t.Values | ColumnsByLabel, *, pos_label: Hashable = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """The Gini coefficient of a ranking. 0 is chance."""
@overload
def gini(truth: t.ColumnSpec, score: t.OneModel, *, pos_label: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The Gini coefficient of a ranking. 0 is chance."""
@overload
def ks(truth: t.Values, score: t.Values | ColumnsByLabel, *, pos_label: Hashable = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """The Kolmogorov-Smirnov distance between the scores of positives and of negatives."""
@overload
def ks(truth: t.ColumnSpec, score: t.OneModel, *, pos_label: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The Kolmogorov-Smirnov distance between the scores of positives and of negatives."""
@overload
def log_loss(truth: t.Values, score: t.Values | ColumnsByLabel, *, pos_label: Hashable = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Log loss, or cross-entropy. As in scikit-learn, a probability below 2⁻⁵² counts as that."""
@overload
def log_loss(truth: t.ColumnSpec, score: t.OneModel, *, pos_label: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Log loss, or cross-entropy. As in scikit-learn, a probability below 2⁻⁵² counts as that."""
@overload
def brier(truth: t.Values, score: t.Values | ColumnsByLabel, *, pos_label: Hashable = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Brier score: the squared error of the probabilities. It is at most 1 for two classes."""
@overload
def brier(truth: t.ColumnSpec, score: t.OneModel, *, pos_label: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Brier score: the squared error of the probabilities. It is at most 1 for two classes."""
@overload
def d2_log_loss(truth: t.Values, score: t.Values | ColumnsByLabel, *, pos_label: Hashable = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """The share of log loss that is saved over always predicting the classes' shares."""
@overload
def d2_log_loss(truth: t.ColumnSpec, score: t.OneModel, *, pos_label: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The share of log loss that is saved over always predicting the classes' shares."""
@overload
def d2_brier(truth: t.Values, score: t.Values | ColumnsByLabel, *, pos_label: Hashable = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Brier skill: the share of `brier` that is saved over predicting the classes' shares."""
@overload
def d2_brier(truth: t.ColumnSpec, score: t.OneModel, *, pos_label: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Brier skill: the share of `brier` that is saved over predicting the classes' shares."""
@overload
def hinge_loss(truth: t.Values, score: t.Values | ColumnsByLabel, *, pos_label: Hashable = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """The loss of a support vector machine, for scores such as `decision_function` gives.

The margin is the score, negated for a negative. Of class scores, it is the true class's score
less the highest other one."""
@overload
def hinge_loss(truth: t.ColumnSpec, score: t.OneModel, *, pos_label: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The loss of a support vector machine, for scores such as `decision_function` gives.

The margin is the score, negated for a negative. Of class scores, it is the true class's score
less the highest other one."""
@overload
def ece(truth: t.Values, score: t.Values | ColumnsByLabel, *, pos_label: Hashable = None, bins: int = 10, strategy: Literal["uniform", "quantile"] = 'uniform', weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Expected calibration error: of the positive class, or of each row's top class."""
@overload
def ece(truth: t.ColumnSpec, score: t.OneModel, *, pos_label: Hashable = None, bins: int = 10, strategy: Literal["uniform", "quantile"] = 'uniform', **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Expected calibration error: of the positive class, or of each row's top class."""
@overload
def calibration_slope(truth: t.Values, score: t.Values | ColumnsByLabel, *, pos_label: Hashable = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """1 is best. Below it the probabilities are too extreme, and above it too timid."""
@overload
def calibration_slope(truth: t.ColumnSpec, score: t.OneModel, *, pos_label: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """1 is best. Below it the probabilities are too extreme, and above it too timid."""
@overload
def calibration_intercept(truth: t.Values, score: t.Values | ColumnsByLabel, *, pos_label: Hashable = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """The shift of all logits that fits best. 0 is best, and above it risk is too low."""
@overload
def calibration_intercept(truth: t.ColumnSpec, score: t.OneModel, *, pos_label: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The shift of all logits that fits best. 0 is best, and above it risk is too low."""
@overload
def observed_expected(truth: t.Values, score: t.Values | ColumnsByLabel, *, pos_label: Hashable = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """The positives that occurred over those expected. 1 is best, and above it risk is too low."""
@overload
def observed_expected(truth: t.ColumnSpec, score: t.OneModel, *, pos_label: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The positives that occurred over those expected. 1 is best, and above it risk is too low."""
@overload
def top_k_accuracy(truth: t.Values, score: t.Values | ColumnsByLabel, *, k: int = 2, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """How often the true class is among the `k` highest scores. Ties share the places left."""
@overload
def top_k_accuracy(truth: t.ColumnSpec, score: t.OneModel, *, k: int = 2, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """How often the true class is among the `k` highest scores. Ties share the places left."""
@overload
def ndcg(relevance: t.Values, score: t.Values | ColumnsByLabel, *, gain: Literal["linear", "exponential"] = 'linear', k: int | None = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Normalised discounted cumulative gain: the share of the best possible `dcg`."""
@overload
def ndcg(relevance: t.ColumnSpec, score: t.OneModel, *, gain: Literal["linear", "exponential"] = 'linear', k: int | None = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Normalised discounted cumulative gain: the share of the best possible `dcg`."""
@overload
def dcg(relevance: t.Values, score: t.Values | ColumnsByLabel, *, gain: Literal["linear", "exponential"] = 'linear', k: int | None = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Discounted cumulative gain: relevance added up, each counting less the lower it ranks."""
@overload
def dcg(relevance: t.ColumnSpec, score: t.OneModel, *, gain: Literal["linear", "exponential"] = 'linear', k: int | None = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Discounted cumulative gain: relevance added up, each counting less the lower it ranks."""
@overload
def mrr(relevance: t.Values, score: t.Values | ColumnsByLabel, *, k: int | None = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Mean reciprocal rank: how soon the first relevant item comes."""
@overload
def mrr(relevance: t.ColumnSpec, score: t.OneModel, *, k: int | None = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Mean reciprocal rank: how soon the first relevant item comes."""
@overload
def precision_at_k(relevance: t.Values, score: t.Values | ColumnsByLabel, *, k: int | None = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """The share of the top `k` places that hold a relevant item; without `k`, of all retrieved."""
@overload
def precision_at_k(relevance: t.ColumnSpec, score: t.OneModel, *, k: int | None = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The share of the top `k` places that hold a relevant item; without `k`, of all retrieved."""
@overload
def recall_at_k(relevance: t.Values, score: t.Values | ColumnsByLabel, *, k: int | None = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """The share of the relevant items that are in the top `k`."""
@overload
def recall_at_k(relevance: t.ColumnSpec, score: t.OneModel, *, k: int | None = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The share of the relevant items that are in the top `k`."""
@overload
def map_at_k(relevance: t.Values, score: t.Values | ColumnsByLabel, *, k: int | None = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Mean average precision: the precision down to each relevant item, 0 for one not reached."""
@overload
def map_at_k(relevance: t.ColumnSpec, score: t.OneModel, *, k: int | None = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Mean average precision: the precision down to each relevant item, 0 for one not reached."""
@overload
def hit_rate(relevance: t.Values, score: t.Values | ColumnsByLabel, *, k: int | None = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """The share of queries with a relevant item in the top `k`."""
@overload
def hit_rate(relevance: t.ColumnSpec, score: t.OneModel, *, k: int | None = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The share of queries with a relevant item in the top `k`."""
@overload
def mean_score(score: t.Values | ColumnsByLabel, *, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """The mean of marks, ratings or rewards. Of Booleans, the share that are true."""
@overload
def mean_score(score: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The mean of marks, ratings or rewards. Of Booleans, the share that are true."""
@overload
def homogeneity(truth: t.Values, cluster: t.Values | ColumnsByLabel, *, noise: Hashable = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """How far each cluster holds one class only."""
@overload
def homogeneity(truth: t.ColumnSpec, cluster: t.OneModel, *, noise: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """How far each cluster holds one class only."""
@overload
def completeness(truth: t.Values, cluster: t.Values | ColumnsByLabel, *, noise: Hashable = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """How far each class lies in one cluster only."""
@overload
def completeness(truth: t.ColumnSpec, cluster: t.OneModel, *, noise: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """How far each class lies in one cluster only."""
@overload
def v_measure(truth: t.Values, cluster: t.Values | ColumnsByLabel, *, beta: float = 1.0, noise: Hashable = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """A harmonic mean of homogeneity and completeness. A `beta` above 1 favours completeness."""
@overload
def v_measure(truth: t.ColumnSpec, cluster: t.OneModel, *, beta: float = 1.0, noise: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """A harmonic mean of homogeneity and completeness. A `beta` above 1 favours completeness."""
@overload
def rand(truth: t.Values, cluster: t.Values | ColumnsByLabel, *, noise: Hashable = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Rand index: the share of pairs of rows that both labellings join, or both part."""
@overload
def rand(truth: t.ColumnSpec, cluster: t.OneModel, *, noise: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Rand index: the share of pairs of rows that both labellings join, or both part."""
@overload
def adjusted_rand(truth: t.Values, cluster: t.Values | ColumnsByLabel, *, noise: Hashable = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Rand index adjusted for chance: 0 for random clusters, 1 for the classes themselves."""
@overload
def adjusted_rand(truth: t.ColumnSpec, cluster: t.OneModel, *, noise: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Rand index adjusted for chance: 0 for random clusters, 1 for the classes themselves."""
@overload
def mutual_info(truth: t.Values, cluster: t.Values | ColumnsByLabel, *, noise: Hashable = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Mutual information between classes and clusters, in nats."""
@overload
def mutual_info(truth: t.ColumnSpec, cluster: t.OneModel, *, noise: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Mutual information between classes and clusters, in nats."""
@overload
def normalized_mutual_info(truth: t.Values, cluster: t.Values | ColumnsByLabel, *, average_method: Literal["arithmetic", "geometric", "min", "max"] = 'arithmetic', noise: Hashable = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Mutual information as a share of the mean entropy."""
@overload
def normalized_mutual_info(truth: t.ColumnSpec, cluster: t.OneModel, *, average_method: Literal["arithmetic", "geometric", "min", "max"] = 'arithmetic', noise: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Mutual information as a share of the mean entropy."""
@overload
def adjusted_mutual_info(truth: t.Values, cluster: t.Values | ColumnsByLabel, *, average_method: Literal["arithmetic", "geometric", "min", "max"] = 'arithmetic', noise: Hashable = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Mutual information adjusted for chance. Weights must be whole numbers."""
@overload
def adjusted_mutual_info(truth: t.ColumnSpec, cluster: t.OneModel, *, average_method: Literal["arithmetic", "geometric", "min", "max"] = 'arithmetic', noise: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Mutual information adjusted for chance. Weights must be whole numbers."""
@overload
def fowlkes_mallows(truth: t.Values, cluster: t.Values | ColumnsByLabel, *, noise: Hashable = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """The geometric mean of precision and recall over pairs of rows."""
@overload
def fowlkes_mallows(truth: t.ColumnSpec, cluster: t.OneModel, *, noise: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The geometric mean of precision and recall over pairs of rows."""
@overload
def purity(truth: t.Values, cluster: t.Values | ColumnsByLabel, *, noise: Hashable = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """The accuracy of naming each cluster after its commonest class."""
@overload
def purity(truth: t.ColumnSpec, cluster: t.OneModel, *, noise: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The accuracy of naming each cluster after its commonest class."""
@overload
def silhouette(features: t.Values, cluster: t.Values | ColumnsByLabel, *, noise: Hashable = None, distance: Literal["euclidean", "sqeuclidean", "manhattan", "cosine"] = 'euclidean', sample: int | None = None, seed: int = 0, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """How much nearer points are to their own cluster than to the next. A lone point scores 0."""
@overload
def silhouette(features: t.FeaturesSpec, cluster: t.OneModel, *, noise: Hashable = None, distance: Literal["euclidean", "sqeuclidean", "manhattan", "cosine"] = 'euclidean', sample: int | None = None, seed: int = 0, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """How much nearer points are to their own cluster than to the next. A lone point scores 0."""
@overload
def davies_bouldin(features: t.Values, cluster: t.Values | ColumnsByLabel, *, noise: Hashable = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """How like its most similar cluster each cluster is. Coincident centroids make it infinite."""
@overload
def davies_bouldin(features: t.FeaturesSpec, cluster: t.OneModel, *, noise: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """How like its most similar cluster each cluster is. Coincident centroids make it infinite."""
@overload
def dunn(features: t.Values, cluster: t.Values | ColumnsByLabel, *, noise: Hashable = None, distance: Literal["euclidean", "sqeuclidean", "manhattan", "cosine"] = 'euclidean', sample: int | None = None, seed: int = 0, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """Dunn index: the narrowest gap between clusters, against the widest cluster."""
@overload
def dunn(features: t.FeaturesSpec, cluster: t.OneModel, *, noise: Hashable = None, distance: Literal["euclidean", "sqeuclidean", "manhattan", "cosine"] = 'euclidean', sample: int | None = None, seed: int = 0, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Dunn index: the narrowest gap between clusters, against the widest cluster."""
@overload
def calinski_harabasz(features: t.Values, cluster: t.Values | ColumnsByLabel, *, noise: Hashable = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """The variance between clusters over the variance within them."""
@overload
def calinski_harabasz(features: t.FeaturesSpec, cluster: t.OneModel, *, noise: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The variance between clusters over the variance within them."""
@overload
def inertia(features: t.Values, cluster: t.Values | ColumnsByLabel, *, noise: Hashable = None, weight: Values | None = None, sample_weight: Values | None = None, missing: t.Missing = 'drop') -> float:
    """The sum of squared distances to the centroids, which k-means minimizes."""
@overload
def inertia(features: t.FeaturesSpec, cluster: t.OneModel, *, noise: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The sum of squared distances to the centroids, which k-means minimizes."""
