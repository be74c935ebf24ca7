# Written by scripts/write_from_catalog.py. Change the catalog, not this file.
# ruff: noqa: E501, RUF022
# fmt: off
from collections.abc import Hashable, Iterable
from typing import Any, Literal, Unpack

import polars as pl

from frame_metrics._accessor import types as t

__all__ = ['me', 'mae', 'mse', 'rmse', 'msle', 'rmsle', 'mape', 'smape', 'wape', 'mase', 'median_ae', 'max_error', 'r2', 'explained_variance', 'ccc', 'pinball', 'huber', 'log_cosh', 'd2_absolute_error', 'd2_pinball', 'poisson_deviance', 'gamma_deviance', 'tweedie_deviance', 'd2_tweedie', 'tp', 'fp', 'fn', 'tn', 'accuracy', 'balanced_accuracy', 'precision', 'ppv', 'recall', 'sensitivity', 'tpr', 'specificity', 'tnr', 'npv', 'fdr', 'fpr', 'fnr', 'f1', 'fbeta', 'jaccard', 'mcc', 'kappa', 'youden_j', 'selection_rate', 'positive_likelihood_ratio', 'negative_likelihood_ratio', 'roc_auc', 'average_precision', 'gini', 'ks', 'log_loss', 'brier', 'ece', 'top_k_accuracy', 'homogeneity', 'completeness', 'v_measure', 'rand', 'adjusted_rand', 'mutual_info', 'normalized_mutual_info', 'adjusted_mutual_info', 'fowlkes_mallows', 'purity', 'silhouette', 'davies_bouldin', 'dunn', 'calinski_harabasz', 'inertia']

class ExpressionMetrics:
    def __init__(self, expression: pl.Expr) -> None: ...

def me(truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Mean error, or bias. Negative means that the model predicts too much."""
def mae(truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Mean absolute error, in the units of the truth."""
def mse(truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Mean squared error."""
def rmse(truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Root mean squared error, in the units of the truth."""
def msle(truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Mean squared logarithmic error. Both columns must be above -1."""
def rmsle(truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Root mean squared logarithmic error. Both columns must be above -1."""
def mape(truth: t.ColumnSpec, pred: t.OneModel, *, zeros: Literal["keep", "skip"] = 'keep', **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Mean absolute percentage error, as a fraction. An error on a zero truth makes it infinite."""
def smape(truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Symmetric mean absolute percentage error, as a fraction. 0/0 counts as 0."""
def wape(truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Weighted absolute percentage error: all errors as a fraction of all truths."""
def mase(truth: t.ColumnSpec, pred: t.OneModel, *, order_by: t.ColumnSpec, season: int = 1, train: Any = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Mean absolute scaled error. Below 1 beats repeating the value of a season earlier."""
def median_ae(truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Median absolute error, which outliers do not move."""
def max_error(truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The greatest absolute error."""
def r2(truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Coefficient of determination. 0 is as good as predicting the mean."""
def explained_variance(truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Like R², but blind to a constant bias."""
def ccc(truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Lin's concordance correlation: how closely the points lie on the line p = y."""
def pinball(truth: t.ColumnSpec, pred: t.OneModel, *, quantile: float = 0.5, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Pinball loss, for predictions of a quantile."""
def huber(truth: t.ColumnSpec, pred: t.OneModel, *, delta: float = 1.0, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Huber loss: squared for small errors, linear for large ones."""
def log_cosh(truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Log-cosh loss, a smooth relative of the Huber loss."""
def d2_absolute_error(truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The share of the absolute error explained. 0 is as good as predicting the median."""
def d2_pinball(truth: t.ColumnSpec, pred: t.OneModel, *, quantile: float = 0.5, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The share of the pinball loss explained. 0 is as good as predicting the truth's quantile."""
def poisson_deviance(truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Mean Poisson deviance, for counts. It needs y ≥ 0 and p > 0."""
def gamma_deviance(truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Mean gamma deviance, for positive amounts. It needs y > 0 and p > 0."""
def tweedie_deviance(truth: t.ColumnSpec, pred: t.OneModel, *, power: float = 0.0, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Mean Tweedie deviance. Unless the power is 0 it needs p > 0; from 1, y ≥ 0; from 2, y > 0."""
def d2_tweedie(truth: t.ColumnSpec, pred: t.OneModel, *, power: float = 0.0, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The share of the Tweedie deviance explained. 0 is as good as predicting the mean."""
def tp(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | None = None, pos_label: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """True positives."""
def fp(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | None = None, pos_label: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """False positives, or false alarms."""
def fn(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | None = None, pos_label: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """False negatives, or misses."""
def tn(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | None = None, pos_label: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """True negatives."""
def accuracy(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | None = None, pos_label: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The share of rows predicted correctly."""
def balanced_accuracy(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | None = None, pos_label: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Accuracy as if every class in the truth were equally common."""
def precision(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted"] = 'binary', **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The share of predicted positives that are positive."""
def ppv(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted"] = 'binary', **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The share of predicted positives that are positive."""
def recall(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted"] = 'binary', **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The share of positives that are found."""
def sensitivity(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted"] = 'binary', **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The share of positives that are found."""
def tpr(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted"] = 'binary', **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The share of positives that are found."""
def specificity(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted"] = 'binary', **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The share of negatives that are left alone."""
def tnr(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted"] = 'binary', **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The share of negatives that are left alone."""
def npv(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted"] = 'binary', **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Negative predictive value: the share of predicted negatives that are negative."""
def fdr(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted"] = 'binary', **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """False discovery rate: the share of predicted positives that are false alarms."""
def fpr(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted"] = 'binary', **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """False positive rate: the share of negatives that raise an alarm."""
def fnr(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted"] = 'binary', **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """False negative rate: the share of positives that are missed."""
def f1(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted"] = 'binary', **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The harmonic mean of precision and recall."""
def fbeta(truth: t.ColumnSpec, pred: t.OneModel, *, beta: float, threshold: float | t.ColumnSpec | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted"] = 'binary', **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """A harmonic mean of precision and recall, in which recall counts `beta` times as much."""
def jaccard(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted"] = 'binary', **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The overlap of the positives and the predicted positives, over their union."""
def mcc(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | None = None, pos_label: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Matthews correlation between the truth and the prediction."""
def kappa(truth: t.ColumnSpec, pred: t.OneModel, *, penalty: Literal[None, "linear", "quadratic"] = None, labels: Iterable[Hashable] | None = None, threshold: float | t.ColumnSpec | None = None, pos_label: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Cohen's kappa: agreement beyond chance."""
def youden_j(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted"] = 'binary', **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Youden's J, or informedness."""
def selection_rate(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted"] = 'binary', **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The share of rows predicted positive."""
def positive_likelihood_ratio(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted"] = 'binary', **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """By how much a positive prediction multiplies the odds of being positive."""
def negative_likelihood_ratio(truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted"] = 'binary', **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """By how much a negative prediction multiplies the odds of being positive."""
def roc_auc(truth: t.ColumnSpec, score: t.OneModel, *, pos_label: Hashable = None, multi_class: Literal["ovr", "ovo"] = 'ovr', average: Literal["binary", "macro", "micro", "weighted"] = 'macro', **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The area under the ROC curve. 0.5 is chance."""
def average_precision(truth: t.ColumnSpec, score: t.OneModel, *, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted"] = 'macro', **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The area under the precision-recall steps. Chance is the share of positives."""
def gini(truth: t.ColumnSpec, score: t.OneModel, *, pos_label: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The Gini coefficient of a ranking. 0 is chance."""
def ks(truth: t.ColumnSpec, score: t.OneModel, *, pos_label: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The Kolmogorov-Smirnov distance between the scores of positives and of negatives."""
def log_loss(truth: t.ColumnSpec, score: t.OneModel, *, pos_label: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Log loss, or cross-entropy. As in scikit-learn, a probability below 2⁻⁵² counts as that."""
def brier(truth: t.ColumnSpec, score: t.OneModel, *, pos_label: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Brier score: the squared error of the probabilities. It is at most 1 for two classes."""
def ece(truth: t.ColumnSpec, score: t.OneModel, *, pos_label: Hashable = None, bins: int = 10, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Expected calibration error of the probability of the positive class."""
def top_k_accuracy(truth: t.ColumnSpec, score: t.OneModel, *, k: int = 2, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """How often the true class is among the `k` highest scores. Ties share the places left."""
def homogeneity(truth: t.ColumnSpec, cluster: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """How far each cluster holds one class only."""
def completeness(truth: t.ColumnSpec, cluster: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """How far each class lies in one cluster only."""
def v_measure(truth: t.ColumnSpec, cluster: t.OneModel, *, beta: float = 1.0, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """A harmonic mean of homogeneity and completeness. A `beta` above 1 favours completeness."""
def rand(truth: t.ColumnSpec, cluster: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Rand index: the share of pairs of rows that both labellings join, or both part."""
def adjusted_rand(truth: t.ColumnSpec, cluster: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Rand index adjusted for chance: 0 for random clusters, 1 for the classes themselves."""
def mutual_info(truth: t.ColumnSpec, cluster: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Mutual information between classes and clusters, in nats."""
def normalized_mutual_info(truth: t.ColumnSpec, cluster: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Mutual information as a share of the mean entropy."""
def adjusted_mutual_info(truth: t.ColumnSpec, cluster: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Mutual information adjusted for chance. Weights must be whole numbers."""
def fowlkes_mallows(truth: t.ColumnSpec, cluster: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The geometric mean of precision and recall over pairs of rows."""
def purity(truth: t.ColumnSpec, cluster: t.OneModel, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The accuracy of naming each cluster after its commonest class."""
def silhouette(features: t.FeaturesSpec, cluster: t.OneModel, *, noise: Hashable = None, distance: Literal["euclidean", "sqeuclidean", "manhattan", "cosine"] = 'euclidean', sample: int | None = None, seed: int = 0, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """How much nearer points are to their own cluster than to the next. A lone point scores 0."""
def davies_bouldin(features: t.FeaturesSpec, cluster: t.OneModel, *, noise: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """How like its most similar cluster each cluster is. Coincident centroids make it infinite."""
def dunn(features: t.FeaturesSpec, cluster: t.OneModel, *, noise: Hashable = None, distance: Literal["euclidean", "sqeuclidean", "manhattan", "cosine"] = 'euclidean', sample: int | None = None, seed: int = 0, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """Dunn index: the narrowest gap between clusters, against the widest cluster."""
def calinski_harabasz(features: t.FeaturesSpec, cluster: t.OneModel, *, noise: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The variance between clusters over the variance within them."""
def inertia(features: t.FeaturesSpec, cluster: t.OneModel, *, noise: Hashable = None, **shared: Unpack[t.ForExpression]) -> pl.Expr:
    """The sum of squared distances to the centroids, which k-means minimizes."""
