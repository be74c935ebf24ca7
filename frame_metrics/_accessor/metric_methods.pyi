# Written by scripts/write_from_catalog.py. Change the catalog, not this file.
# mypy: disable-error-code="overload-overlap"
# ruff: noqa: E501
# fmt: off
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, Literal, Unpack, overload

from frame_metrics._accessor import types as t
from frame_metrics._accessor.base import Frame, OnFrame, Score

class MetricMethods(OnFrame[Frame, Score]):
    @overload
    def me(self, truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForScore]) -> Score:
        """Mean error, or bias. Negative means that the model predicts too much."""
    @overload
    def me(self, truth: t.ColumnSpec, pred: t.ModelsSpec, **shared: Unpack[t.ForTable]) -> Frame:
        """Mean error, or bias. Negative means that the model predicts too much."""
    @overload
    def mae(self, truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForScore]) -> Score:
        """Mean absolute error, in the units of the truth."""
    @overload
    def mae(self, truth: t.ColumnSpec, pred: t.ModelsSpec, **shared: Unpack[t.ForTable]) -> Frame:
        """Mean absolute error, in the units of the truth."""
    @overload
    def mse(self, truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForScore]) -> Score:
        """Mean squared error."""
    @overload
    def mse(self, truth: t.ColumnSpec, pred: t.ModelsSpec, **shared: Unpack[t.ForTable]) -> Frame:
        """Mean squared error."""
    @overload
    def rmse(self, truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForScore]) -> Score:
        """Root mean squared error, in the units of the truth."""
    @overload
    def rmse(self, truth: t.ColumnSpec, pred: t.ModelsSpec, **shared: Unpack[t.ForTable]) -> Frame:
        """Root mean squared error, in the units of the truth."""
    @overload
    def msle(self, truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForScore]) -> Score:
        """Mean squared logarithmic error. Both columns must be above -1."""
    @overload
    def msle(self, truth: t.ColumnSpec, pred: t.ModelsSpec, **shared: Unpack[t.ForTable]) -> Frame:
        """Mean squared logarithmic error. Both columns must be above -1."""
    @overload
    def rmsle(self, truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForScore]) -> Score:
        """Root mean squared logarithmic error. Both columns must be above -1."""
    @overload
    def rmsle(self, truth: t.ColumnSpec, pred: t.ModelsSpec, **shared: Unpack[t.ForTable]) -> Frame:
        """Root mean squared logarithmic error. Both columns must be above -1."""
    @overload
    def mape(self, truth: t.ColumnSpec, pred: t.OneModel, *, zeros: Literal["keep", "skip"] = 'keep', **shared: Unpack[t.ForScore]) -> Score:
        """Mean absolute percentage error, as a fraction. An error on a zero truth makes it infinite."""
    @overload
    def mape(self, truth: t.ColumnSpec, pred: t.ModelsSpec, *, zeros: Literal["keep", "skip"] = 'keep', **shared: Unpack[t.ForTable]) -> Frame:
        """Mean absolute percentage error, as a fraction. An error on a zero truth makes it infinite."""
    @overload
    def smape(self, truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForScore]) -> Score:
        """Symmetric mean absolute percentage error, as a fraction. 0/0 counts as 0."""
    @overload
    def smape(self, truth: t.ColumnSpec, pred: t.ModelsSpec, **shared: Unpack[t.ForTable]) -> Frame:
        """Symmetric mean absolute percentage error, as a fraction. 0/0 counts as 0."""
    @overload
    def wape(self, truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForScore]) -> Score:
        """Weighted absolute percentage error: all errors as a fraction of all truths."""
    @overload
    def wape(self, truth: t.ColumnSpec, pred: t.ModelsSpec, **shared: Unpack[t.ForTable]) -> Frame:
        """Weighted absolute percentage error: all errors as a fraction of all truths."""
    @overload
    def median_ae(self, truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForScore]) -> Score:
        """Median absolute error, which outliers do not move."""
    @overload
    def median_ae(self, truth: t.ColumnSpec, pred: t.ModelsSpec, **shared: Unpack[t.ForTable]) -> Frame:
        """Median absolute error, which outliers do not move."""
    @overload
    def max_error(self, truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForScore]) -> Score:
        """The greatest absolute error."""
    @overload
    def max_error(self, truth: t.ColumnSpec, pred: t.ModelsSpec, **shared: Unpack[t.ForTable]) -> Frame:
        """The greatest absolute error."""
    @overload
    def r2(self, truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForScore]) -> Score:
        """Coefficient of determination. 0 is as good as predicting the mean."""
    @overload
    def r2(self, truth: t.ColumnSpec, pred: t.ModelsSpec, **shared: Unpack[t.ForTable]) -> Frame:
        """Coefficient of determination. 0 is as good as predicting the mean."""
    @overload
    def explained_variance(self, truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForScore]) -> Score:
        """Like R², but blind to a constant bias."""
    @overload
    def explained_variance(self, truth: t.ColumnSpec, pred: t.ModelsSpec, **shared: Unpack[t.ForTable]) -> Frame:
        """Like R², but blind to a constant bias."""
    @overload
    def ccc(self, truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForScore]) -> Score:
        """Lin's concordance correlation: how closely the points lie on the line p = y."""
    @overload
    def ccc(self, truth: t.ColumnSpec, pred: t.ModelsSpec, **shared: Unpack[t.ForTable]) -> Frame:
        """Lin's concordance correlation: how closely the points lie on the line p = y."""
    @overload
    def huber(self, truth: t.ColumnSpec, pred: t.OneModel, *, delta: float = 1.0, **shared: Unpack[t.ForScore]) -> Score:
        """Huber loss: squared for small errors, linear for large ones."""
    @overload
    def huber(self, truth: t.ColumnSpec, pred: t.ModelsSpec, *, delta: float = 1.0, **shared: Unpack[t.ForTable]) -> Frame:
        """Huber loss: squared for small errors, linear for large ones."""
    @overload
    def log_cosh(self, truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForScore]) -> Score:
        """Log-cosh loss, a smooth relative of the Huber loss."""
    @overload
    def log_cosh(self, truth: t.ColumnSpec, pred: t.ModelsSpec, **shared: Unpack[t.ForTable]) -> Frame:
        """Log-cosh loss, a smooth relative of the Huber loss."""
    @overload
    def d2_absolute_error(self, truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForScore]) -> Score:
        """The share of the absolute error explained. 0 is as good as predicting the median."""
    @overload
    def d2_absolute_error(self, truth: t.ColumnSpec, pred: t.ModelsSpec, **shared: Unpack[t.ForTable]) -> Frame:
        """The share of the absolute error explained. 0 is as good as predicting the median."""
    @overload
    def d2_pinball(self, truth: t.ColumnSpec, pred: t.OneModel, *, quantile: float = 0.5, **shared: Unpack[t.ForScore]) -> Score:
        """The share of the pinball loss explained. 0 is as good as predicting the truth's quantile."""
    @overload
    def d2_pinball(self, truth: t.ColumnSpec, pred: t.ModelsSpec, *, quantile: float = 0.5, **shared: Unpack[t.ForTable]) -> Frame:
        """The share of the pinball loss explained. 0 is as good as predicting the truth's quantile."""
    @overload
    def poisson_deviance(self, truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForScore]) -> Score:
        """Mean Poisson deviance, for counts. It needs y ≥ 0 and p > 0."""
    @overload
    def poisson_deviance(self, truth: t.ColumnSpec, pred: t.ModelsSpec, **shared: Unpack[t.ForTable]) -> Frame:
        """Mean Poisson deviance, for counts. It needs y ≥ 0 and p > 0."""
    @overload
    def gamma_deviance(self, truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForScore]) -> Score:
        """Mean gamma deviance, for positive amounts. It needs y > 0 and p > 0."""
    @overload
    def gamma_deviance(self, truth: t.ColumnSpec, pred: t.ModelsSpec, **shared: Unpack[t.ForTable]) -> Frame:
        """Mean gamma deviance, for positive amounts. It needs y > 0 and p > 0."""
    @overload
    def tweedie_deviance(self, truth: t.ColumnSpec, pred: t.OneModel, *, power: float = 0.0, **shared: Unpack[t.ForScore]) -> Score:
        """Mean Tweedie deviance. Unless the power is 0 it needs p > 0; from 1, y ≥ 0; from 2, y > 0."""
    @overload
    def tweedie_deviance(self, truth: t.ColumnSpec, pred: t.ModelsSpec, *, power: float = 0.0, **shared: Unpack[t.ForTable]) -> Frame:
        """Mean Tweedie deviance. Unless the power is 0 it needs p > 0; from 1, y ≥ 0; from 2, y > 0."""
    @overload
    def d2_tweedie(self, truth: t.ColumnSpec, pred: t.OneModel, *, power: float = 0.0, **shared: Unpack[t.ForScore]) -> Score:
        """The share of the Tweedie deviance explained. 0 is as good as predicting the mean."""
    @overload
    def d2_tweedie(self, truth: t.ColumnSpec, pred: t.ModelsSpec, *, power: float = 0.0, **shared: Unpack[t.ForTable]) -> Frame:
        """The share of the Tweedie deviance explained. 0 is as good as predicting the mean."""
    @overload
    def mean_truth(self, truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForScore]) -> Score:
        """The mean of the truth over the scored rows. Of a Boolean or 0/1 truth, the base rate."""
    @overload
    def mean_truth(self, truth: t.ColumnSpec, pred: t.ModelsSpec, **shared: Unpack[t.ForTable]) -> Frame:
        """The mean of the truth over the scored rows. Of a Boolean or 0/1 truth, the base rate."""
    @overload
    def mean_pred(self, truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForScore]) -> Score:
        """The mean of the prediction, over every row that has one. The truth may be null, or `None`.

To hold it beside `mean_truth`, first filter out the rows that have no truth."""
    @overload
    def mean_pred(self, truth: t.ColumnSpec, pred: t.ModelsSpec, **shared: Unpack[t.ForTable]) -> Frame:
        """The mean of the prediction, over every row that has one. The truth may be null, or `None`.

To hold it beside `mean_truth`, first filter out the rows that have no truth."""
    @overload
    def mase(self, truth: t.ColumnSpec, pred: t.OneModel, *, order_by: t.ColumnSpec, season: int = 1, train: Any = None, series: t.KeysSpec | None = None, cutoff: t.ColumnSpec | None = None, **shared: Unpack[t.ForScore]) -> Score:
        """Mean absolute scaled error. Below 1 beats repeating the value of a season earlier."""
    @overload
    def mase(self, truth: t.ColumnSpec, pred: t.ModelsSpec, *, order_by: t.ColumnSpec, season: int = 1, train: Any = None, series: t.KeysSpec | None = None, cutoff: t.ColumnSpec | None = None, **shared: Unpack[t.ForTable]) -> Frame:
        """Mean absolute scaled error. Below 1 beats repeating the value of a season earlier."""
    @overload
    def rmsse(self, truth: t.ColumnSpec, pred: t.OneModel, *, order_by: t.ColumnSpec, season: int = 1, train: Any = None, series: t.KeysSpec | None = None, cutoff: t.ColumnSpec | None = None, **shared: Unpack[t.ForScore]) -> Score:
        """Root mean squared scaled error. Unlike `mase`, it does not reward forecasting the median."""
    @overload
    def rmsse(self, truth: t.ColumnSpec, pred: t.ModelsSpec, *, order_by: t.ColumnSpec, season: int = 1, train: Any = None, series: t.KeysSpec | None = None, cutoff: t.ColumnSpec | None = None, **shared: Unpack[t.ForTable]) -> Frame:
        """Root mean squared scaled error. Unlike `mase`, it does not reward forecasting the median."""
    @overload
    def pinball(self, truth: t.ColumnSpec, pred: t.OneModel, *, quantile: float = 0.5, **shared: Unpack[t.ForScore]) -> Score:
        """Pinball loss, for predictions of a quantile. Of `fm.quantiles`, the mean over them."""
    @overload
    def pinball(self, truth: t.ColumnSpec, pred: t.ModelsSpec, *, quantile: float = 0.5, **shared: Unpack[t.ForTable]) -> Frame:
        """Pinball loss, for predictions of a quantile. Of `fm.quantiles`, the mean over them."""
    @overload
    def scaled_pinball(self, truth: t.ColumnSpec, pred: t.OneModel, *, quantile: float = 0.5, order_by: t.ColumnSpec, season: int = 1, train: Any = None, series: t.KeysSpec | None = None, cutoff: t.ColumnSpec | None = None, **shared: Unpack[t.ForScore]) -> Score:
        """Pinball loss over the mean absolute error of the naive forecast."""
    @overload
    def scaled_pinball(self, truth: t.ColumnSpec, pred: t.ModelsSpec, *, quantile: float = 0.5, order_by: t.ColumnSpec, season: int = 1, train: Any = None, series: t.KeysSpec | None = None, cutoff: t.ColumnSpec | None = None, **shared: Unpack[t.ForTable]) -> Frame:
        """Pinball loss over the mean absolute error of the naive forecast."""
    @overload
    def crps(self, truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForScore]) -> Score:
        """Continuous ranked probability score, approximated from quantiles. Of one column, its mae."""
    @overload
    def crps(self, truth: t.ColumnSpec, pred: t.ModelsSpec, **shared: Unpack[t.ForTable]) -> Frame:
        """Continuous ranked probability score, approximated from quantiles. Of one column, its mae."""
    @overload
    def wql(self, truth: t.ColumnSpec, pred: t.OneModel, **shared: Unpack[t.ForScore]) -> Score:
        """Weighted quantile loss: all of `crps` as a fraction of all truths."""
    @overload
    def wql(self, truth: t.ColumnSpec, pred: t.ModelsSpec, **shared: Unpack[t.ForTable]) -> Frame:
        """Weighted quantile loss: all of `crps` as a fraction of all truths."""
    @overload
    def coverage(self, truth: t.ColumnSpec, pred: t.OneModel, *, level: float | None = None, **shared: Unpack[t.ForScore]) -> Score:
        """The share of the truths in the central interval, ends included. It should be the level."""
    @overload
    def coverage(self, truth: t.ColumnSpec, pred: t.ModelsSpec, *, level: float | None = None, **shared: Unpack[t.ForTable]) -> Frame:
        """The share of the truths in the central interval, ends included. It should be the level."""
    @overload
    def interval_width(self, truth: t.ColumnSpec, pred: t.OneModel, *, level: float | None = None, **shared: Unpack[t.ForScore]) -> Score:
        """The mean width of the central interval. Narrow is good only if `coverage` holds."""
    @overload
    def interval_width(self, truth: t.ColumnSpec, pred: t.ModelsSpec, *, level: float | None = None, **shared: Unpack[t.ForTable]) -> Frame:
        """The mean width of the central interval. Narrow is good only if `coverage` holds."""
    @overload
    def winkler(self, truth: t.ColumnSpec, pred: t.OneModel, *, level: float | None = None, **shared: Unpack[t.ForScore]) -> Score:
        """Winkler's interval score: the width, and a penalty for each truth outside."""
    @overload
    def winkler(self, truth: t.ColumnSpec, pred: t.ModelsSpec, *, level: float | None = None, **shared: Unpack[t.ForTable]) -> Frame:
        """Winkler's interval score: the width, and a penalty for each truth outside."""
    @overload
    def tp(self, truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, **shared: Unpack[t.ForScore]) -> Score:
        """True positives."""
    @overload
    def tp(self, truth: t.ColumnSpec, pred: t.ModelsSpec, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, **shared: Unpack[t.ForTable]) -> Frame:
        """True positives."""
    @overload
    def fp(self, truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, **shared: Unpack[t.ForScore]) -> Score:
        """False positives, or false alarms."""
    @overload
    def fp(self, truth: t.ColumnSpec, pred: t.ModelsSpec, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, **shared: Unpack[t.ForTable]) -> Frame:
        """False positives, or false alarms."""
    @overload
    def fn(self, truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, **shared: Unpack[t.ForScore]) -> Score:
        """False negatives, or misses."""
    @overload
    def fn(self, truth: t.ColumnSpec, pred: t.ModelsSpec, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, **shared: Unpack[t.ForTable]) -> Frame:
        """False negatives, or misses."""
    @overload
    def tn(self, truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, **shared: Unpack[t.ForScore]) -> Score:
        """True negatives."""
    @overload
    def tn(self, truth: t.ColumnSpec, pred: t.ModelsSpec, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, **shared: Unpack[t.ForTable]) -> Frame:
        """True negatives."""
    @overload
    def accuracy(self, truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, **shared: Unpack[t.ForScore]) -> Score:
        """The share of rows predicted correctly. A set of tags must match exactly."""
    @overload
    def accuracy(self, truth: t.ColumnSpec, pred: t.ModelsSpec, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, **shared: Unpack[t.ForTable]) -> Frame:
        """The share of rows predicted correctly. A set of tags must match exactly."""
    @overload
    def hamming_loss(self, truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForScore]) -> Score:
        """The share of wrong labels. In sets of tags, each tag of each row is one label."""
    @overload
    def hamming_loss(self, truth: t.ColumnSpec, pred: t.ModelsSpec, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForTable]) -> Frame:
        """The share of wrong labels. In sets of tags, each tag of each row is one label."""
    @overload
    def balanced_accuracy(self, truth: t.ColumnSpec, pred: t.OneModel, *, adjusted: bool = False, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, **shared: Unpack[t.ForScore]) -> Score:
        """Accuracy as if every class in the truth were equally common."""
    @overload
    def balanced_accuracy(self, truth: t.ColumnSpec, pred: t.ModelsSpec, *, adjusted: bool = False, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, **shared: Unpack[t.ForTable]) -> Frame:
        """Accuracy as if every class in the truth were equally common."""
    @overload
    def precision(self, truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForScore]) -> Score:
        """The share of predicted positives that are positive."""
    @overload
    def precision(self, truth: t.ColumnSpec, pred: t.ModelsSpec, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForTable]) -> Frame:
        """The share of predicted positives that are positive."""
    @overload
    def ppv(self, truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForScore]) -> Score:
        """The share of predicted positives that are positive."""
    @overload
    def ppv(self, truth: t.ColumnSpec, pred: t.ModelsSpec, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForTable]) -> Frame:
        """The share of predicted positives that are positive."""
    @overload
    def recall(self, truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForScore]) -> Score:
        """The share of positives that are found."""
    @overload
    def recall(self, truth: t.ColumnSpec, pred: t.ModelsSpec, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForTable]) -> Frame:
        """The share of positives that are found."""
    @overload
    def sensitivity(self, truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForScore]) -> Score:
        """The share of positives that are found."""
    @overload
    def sensitivity(self, truth: t.ColumnSpec, pred: t.ModelsSpec, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForTable]) -> Frame:
        """The share of positives that are found."""
    @overload
    def tpr(self, truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForScore]) -> Score:
        """The share of positives that are found."""
    @overload
    def tpr(self, truth: t.ColumnSpec, pred: t.ModelsSpec, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForTable]) -> Frame:
        """The share of positives that are found."""
    @overload
    def specificity(self, truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForScore]) -> Score:
        """The share of negatives that are left alone."""
    @overload
    def specificity(self, truth: t.ColumnSpec, pred: t.ModelsSpec, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForTable]) -> Frame:
        """The share of negatives that are left alone."""
    @overload
    def tnr(self, truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForScore]) -> Score:
        """The share of negatives that are left alone."""
    @overload
    def tnr(self, truth: t.ColumnSpec, pred: t.ModelsSpec, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForTable]) -> Frame:
        """The share of negatives that are left alone."""
    @overload
    def npv(self, truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForScore]) -> Score:
        """Negative predictive value: the share of predicted negatives that are negative."""
    @overload
    def npv(self, truth: t.ColumnSpec, pred: t.ModelsSpec, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForTable]) -> Frame:
        """Negative predictive value: the share of predicted negatives that are negative."""
    @overload
    def fdr(self, truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForScore]) -> Score:
        """False discovery rate: the share of predicted positives that are false alarms."""
    @overload
    def fdr(self, truth: t.ColumnSpec, pred: t.ModelsSpec, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForTable]) -> Frame:
        """False discovery rate: the share of predicted positives that are false alarms."""
    @overload
    def fpr(self, truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForScore]) -> Score:
        """False positive rate: the share of negatives that raise an alarm."""
    @overload
    def fpr(self, truth: t.ColumnSpec, pred: t.ModelsSpec, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForTable]) -> Frame:
        """False positive rate: the share of negatives that raise an alarm."""
    @overload
    def fnr(self, truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForScore]) -> Score:
        """False negative rate: the share of positives that are missed."""
    @overload
    def fnr(self, truth: t.ColumnSpec, pred: t.ModelsSpec, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForTable]) -> Frame:
        """False negative rate: the share of positives that are missed."""
    @overload
    def f1(self, truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForScore]) -> Score:
        """The harmonic mean of precision and recall."""
    @overload
    def f1(self, truth: t.ColumnSpec, pred: t.ModelsSpec, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForTable]) -> Frame:
        """The harmonic mean of precision and recall."""
    @overload
    def fbeta(self, truth: t.ColumnSpec, pred: t.OneModel, *, beta: float, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForScore]) -> Score:
        """A harmonic mean of precision and recall, in which recall counts `beta` times as much."""
    @overload
    def fbeta(self, truth: t.ColumnSpec, pred: t.ModelsSpec, *, beta: float, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForTable]) -> Frame:
        """A harmonic mean of precision and recall, in which recall counts `beta` times as much."""
    @overload
    def jaccard(self, truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForScore]) -> Score:
        """The overlap of the positives and the predicted positives, over their union."""
    @overload
    def jaccard(self, truth: t.ColumnSpec, pred: t.ModelsSpec, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForTable]) -> Frame:
        """The overlap of the positives and the predicted positives, over their union."""
    @overload
    def mcc(self, truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, **shared: Unpack[t.ForScore]) -> Score:
        """Matthews correlation between the truth and the prediction."""
    @overload
    def mcc(self, truth: t.ColumnSpec, pred: t.ModelsSpec, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, **shared: Unpack[t.ForTable]) -> Frame:
        """Matthews correlation between the truth and the prediction."""
    @overload
    def kappa(self, truth: t.ColumnSpec, pred: t.OneModel, *, penalty: Literal[None, "linear", "quadratic"] = None, labels: Iterable[Hashable] | None = None, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, **shared: Unpack[t.ForScore]) -> Score:
        """Cohen's kappa: agreement beyond chance."""
    @overload
    def kappa(self, truth: t.ColumnSpec, pred: t.ModelsSpec, *, penalty: Literal[None, "linear", "quadratic"] = None, labels: Iterable[Hashable] | None = None, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, **shared: Unpack[t.ForTable]) -> Frame:
        """Cohen's kappa: agreement beyond chance."""
    @overload
    def youden_j(self, truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForScore]) -> Score:
        """Youden's J, or informedness."""
    @overload
    def youden_j(self, truth: t.ColumnSpec, pred: t.ModelsSpec, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForTable]) -> Frame:
        """Youden's J, or informedness."""
    @overload
    def selection_rate(self, truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForScore]) -> Score:
        """The share of rows predicted positive. The truth may be null, or `None`.

It needs the truth only with `at=` or `average=`, and in the tables of thresholds and of
classes. There it leaves out the rows that have none."""
    @overload
    def selection_rate(self, truth: t.ColumnSpec, pred: t.ModelsSpec, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForTable]) -> Frame:
        """The share of rows predicted positive. The truth may be null, or `None`.

It needs the truth only with `at=` or `average=`, and in the tables of thresholds and of
classes. There it leaves out the rows that have none."""
    @overload
    def positive_likelihood_ratio(self, truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForScore]) -> Score:
        """By how much a positive prediction multiplies the odds of being positive."""
    @overload
    def positive_likelihood_ratio(self, truth: t.ColumnSpec, pred: t.ModelsSpec, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForTable]) -> Frame:
        """By how much a positive prediction multiplies the odds of being positive."""
    @overload
    def negative_likelihood_ratio(self, truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForScore]) -> Score:
        """By how much a negative prediction multiplies the odds of being positive."""
    @overload
    def negative_likelihood_ratio(self, truth: t.ColumnSpec, pred: t.ModelsSpec, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'binary', labels: Iterable[Hashable] | None = None, **shared: Unpack[t.ForTable]) -> Frame:
        """By how much a negative prediction multiplies the odds of being positive."""
    @overload
    def net_benefit(self, truth: t.ColumnSpec, pred: t.OneModel, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, pos_label: Hashable = None, **shared: Unpack[t.ForScore]) -> Score:
        """True positives a row, less the false alarms at the price that the threshold implies."""
    @overload
    def net_benefit(self, truth: t.ColumnSpec, pred: t.ModelsSpec, *, threshold: float | t.ColumnSpec | Mapping[Any, Any] | None = None, pos_label: Hashable = None, **shared: Unpack[t.ForTable]) -> Frame:
        """True positives a row, less the false alarms at the price that the threshold implies."""
    @overload
    def roc_auc(self, truth: t.ColumnSpec, score: t.OneModel, *, max_fpr: float | None = None, pos_label: Hashable = None, multi_class: Literal["ovr", "ovo"] = 'ovr', average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'macro', **shared: Unpack[t.ForScore]) -> Score:
        """The area under the ROC curve. 0.5 is chance."""
    @overload
    def roc_auc(self, truth: t.ColumnSpec, score: t.ModelsSpec, *, max_fpr: float | None = None, pos_label: Hashable = None, multi_class: Literal["ovr", "ovo"] = 'ovr', average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'macro', **shared: Unpack[t.ForTable]) -> Frame:
        """The area under the ROC curve. 0.5 is chance."""
    @overload
    def average_precision(self, truth: t.ColumnSpec, score: t.OneModel, *, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'macro', **shared: Unpack[t.ForScore]) -> Score:
        """The area under the precision-recall steps. Chance is the share of positives."""
    @overload
    def average_precision(self, truth: t.ColumnSpec, score: t.ModelsSpec, *, pos_label: Hashable = None, average: Literal["binary", "macro", "micro", "weighted", "samples"] = 'macro', **shared: Unpack[t.ForTable]) -> Frame:
        """The area under the precision-recall steps. Chance is the share of positives."""
    @overload
    def gini(self, truth: t.ColumnSpec, score: t.OneModel, *, pos_label: Hashable = None, **shared: Unpack[t.ForScore]) -> Score:
        """The Gini coefficient of a ranking. 0 is chance."""
    @overload
    def gini(self, truth: t.ColumnSpec, score: t.ModelsSpec, *, pos_label: Hashable = None, **shared: Unpack[t.ForTable]) -> Frame:
        """The Gini coefficient of a ranking. 0 is chance."""
    @overload
    def ks(self, truth: t.ColumnSpec, score: t.OneModel, *, pos_label: Hashable = None, **shared: Unpack[t.ForScore]) -> Score:
        """The Kolmogorov-Smirnov distance between the scores of positives and of negatives."""
    @overload
    def ks(self, truth: t.ColumnSpec, score: t.ModelsSpec, *, pos_label: Hashable = None, **shared: Unpack[t.ForTable]) -> Frame:
        """The Kolmogorov-Smirnov distance between the scores of positives and of negatives."""
    @overload
    def log_loss(self, truth: t.ColumnSpec, score: t.OneModel, *, pos_label: Hashable = None, **shared: Unpack[t.ForScore]) -> Score:
        """Log loss, or cross-entropy. As in scikit-learn, a probability below 2⁻⁵² counts as that."""
    @overload
    def log_loss(self, truth: t.ColumnSpec, score: t.ModelsSpec, *, pos_label: Hashable = None, **shared: Unpack[t.ForTable]) -> Frame:
        """Log loss, or cross-entropy. As in scikit-learn, a probability below 2⁻⁵² counts as that."""
    @overload
    def brier(self, truth: t.ColumnSpec, score: t.OneModel, *, pos_label: Hashable = None, **shared: Unpack[t.ForScore]) -> Score:
        """Brier score: the squared error of the probabilities. It is at most 1 for two classes."""
    @overload
    def brier(self, truth: t.ColumnSpec, score: t.ModelsSpec, *, pos_label: Hashable = None, **shared: Unpack[t.ForTable]) -> Frame:
        """Brier score: the squared error of the probabilities. It is at most 1 for two classes."""
    @overload
    def d2_log_loss(self, truth: t.ColumnSpec, score: t.OneModel, *, pos_label: Hashable = None, **shared: Unpack[t.ForScore]) -> Score:
        """The share of log loss that is saved over always predicting the classes' shares."""
    @overload
    def d2_log_loss(self, truth: t.ColumnSpec, score: t.ModelsSpec, *, pos_label: Hashable = None, **shared: Unpack[t.ForTable]) -> Frame:
        """The share of log loss that is saved over always predicting the classes' shares."""
    @overload
    def d2_brier(self, truth: t.ColumnSpec, score: t.OneModel, *, pos_label: Hashable = None, **shared: Unpack[t.ForScore]) -> Score:
        """Brier skill: the share of `brier` that is saved over predicting the classes' shares."""
    @overload
    def d2_brier(self, truth: t.ColumnSpec, score: t.ModelsSpec, *, pos_label: Hashable = None, **shared: Unpack[t.ForTable]) -> Frame:
        """Brier skill: the share of `brier` that is saved over predicting the classes' shares."""
    @overload
    def hinge_loss(self, truth: t.ColumnSpec, score: t.OneModel, *, pos_label: Hashable = None, **shared: Unpack[t.ForScore]) -> Score:
        """The loss of a support vector machine, for scores such as `decision_function` gives.

The margin is the score, negated for a negative. Of class scores, it is the true class's score
less the highest other one."""
    @overload
    def hinge_loss(self, truth: t.ColumnSpec, score: t.ModelsSpec, *, pos_label: Hashable = None, **shared: Unpack[t.ForTable]) -> Frame:
        """The loss of a support vector machine, for scores such as `decision_function` gives.

The margin is the score, negated for a negative. Of class scores, it is the true class's score
less the highest other one."""
    @overload
    def ece(self, truth: t.ColumnSpec, score: t.OneModel, *, pos_label: Hashable = None, bins: int = 10, strategy: Literal["uniform", "quantile"] = 'uniform', **shared: Unpack[t.ForScore]) -> Score:
        """Expected calibration error: of the positive class, or of each row's top class."""
    @overload
    def ece(self, truth: t.ColumnSpec, score: t.ModelsSpec, *, pos_label: Hashable = None, bins: int = 10, strategy: Literal["uniform", "quantile"] = 'uniform', **shared: Unpack[t.ForTable]) -> Frame:
        """Expected calibration error: of the positive class, or of each row's top class."""
    @overload
    def calibration_slope(self, truth: t.ColumnSpec, score: t.OneModel, *, pos_label: Hashable = None, **shared: Unpack[t.ForScore]) -> Score:
        """1 is best. Below it the probabilities are too extreme, and above it too timid."""
    @overload
    def calibration_slope(self, truth: t.ColumnSpec, score: t.ModelsSpec, *, pos_label: Hashable = None, **shared: Unpack[t.ForTable]) -> Frame:
        """1 is best. Below it the probabilities are too extreme, and above it too timid."""
    @overload
    def calibration_intercept(self, truth: t.ColumnSpec, score: t.OneModel, *, pos_label: Hashable = None, **shared: Unpack[t.ForScore]) -> Score:
        """The shift of all logits that fits best. 0 is best, and above it risk is too low."""
    @overload
    def calibration_intercept(self, truth: t.ColumnSpec, score: t.ModelsSpec, *, pos_label: Hashable = None, **shared: Unpack[t.ForTable]) -> Frame:
        """The shift of all logits that fits best. 0 is best, and above it risk is too low."""
    @overload
    def observed_expected(self, truth: t.ColumnSpec, score: t.OneModel, *, pos_label: Hashable = None, **shared: Unpack[t.ForScore]) -> Score:
        """The positives that occurred over those expected. 1 is best, and above it risk is too low."""
    @overload
    def observed_expected(self, truth: t.ColumnSpec, score: t.ModelsSpec, *, pos_label: Hashable = None, **shared: Unpack[t.ForTable]) -> Frame:
        """The positives that occurred over those expected. 1 is best, and above it risk is too low."""
    @overload
    def top_k_accuracy(self, truth: t.ColumnSpec, score: t.OneModel, *, k: int = 2, **shared: Unpack[t.ForScore]) -> Score:
        """How often the true class is among the `k` highest scores. Ties share the places left."""
    @overload
    def top_k_accuracy(self, truth: t.ColumnSpec, score: t.ModelsSpec, *, k: int = 2, **shared: Unpack[t.ForTable]) -> Frame:
        """How often the true class is among the `k` highest scores. Ties share the places left."""
    @overload
    def ndcg(self, relevance: t.ColumnSpec, score: t.OneModel, *, gain: Literal["linear", "exponential"] = 'linear', k: int | None = None, **shared: Unpack[t.ForScore]) -> Score:
        """Normalised discounted cumulative gain: the share of the best possible `dcg`."""
    @overload
    def ndcg(self, relevance: t.ColumnSpec, score: t.ModelsSpec, *, gain: Literal["linear", "exponential"] = 'linear', k: int | None = None, **shared: Unpack[t.ForTable]) -> Frame:
        """Normalised discounted cumulative gain: the share of the best possible `dcg`."""
    @overload
    def dcg(self, relevance: t.ColumnSpec, score: t.OneModel, *, gain: Literal["linear", "exponential"] = 'linear', k: int | None = None, **shared: Unpack[t.ForScore]) -> Score:
        """Discounted cumulative gain: relevance added up, each counting less the lower it ranks."""
    @overload
    def dcg(self, relevance: t.ColumnSpec, score: t.ModelsSpec, *, gain: Literal["linear", "exponential"] = 'linear', k: int | None = None, **shared: Unpack[t.ForTable]) -> Frame:
        """Discounted cumulative gain: relevance added up, each counting less the lower it ranks."""
    @overload
    def mrr(self, relevance: t.ColumnSpec, score: t.OneModel, *, k: int | None = None, **shared: Unpack[t.ForScore]) -> Score:
        """Mean reciprocal rank: how soon the first relevant item comes."""
    @overload
    def mrr(self, relevance: t.ColumnSpec, score: t.ModelsSpec, *, k: int | None = None, **shared: Unpack[t.ForTable]) -> Frame:
        """Mean reciprocal rank: how soon the first relevant item comes."""
    @overload
    def precision_at_k(self, relevance: t.ColumnSpec, score: t.OneModel, *, k: int | None = None, **shared: Unpack[t.ForScore]) -> Score:
        """The share of the top `k` places that hold a relevant item; without `k`, of all retrieved."""
    @overload
    def precision_at_k(self, relevance: t.ColumnSpec, score: t.ModelsSpec, *, k: int | None = None, **shared: Unpack[t.ForTable]) -> Frame:
        """The share of the top `k` places that hold a relevant item; without `k`, of all retrieved."""
    @overload
    def recall_at_k(self, relevance: t.ColumnSpec, score: t.OneModel, *, k: int | None = None, **shared: Unpack[t.ForScore]) -> Score:
        """The share of the relevant items that are in the top `k`."""
    @overload
    def recall_at_k(self, relevance: t.ColumnSpec, score: t.ModelsSpec, *, k: int | None = None, **shared: Unpack[t.ForTable]) -> Frame:
        """The share of the relevant items that are in the top `k`."""
    @overload
    def map_at_k(self, relevance: t.ColumnSpec, score: t.OneModel, *, k: int | None = None, **shared: Unpack[t.ForScore]) -> Score:
        """Mean average precision: the precision down to each relevant item, 0 for one not reached."""
    @overload
    def map_at_k(self, relevance: t.ColumnSpec, score: t.ModelsSpec, *, k: int | None = None, **shared: Unpack[t.ForTable]) -> Frame:
        """Mean average precision: the precision down to each relevant item, 0 for one not reached."""
    @overload
    def hit_rate(self, relevance: t.ColumnSpec, score: t.OneModel, *, k: int | None = None, **shared: Unpack[t.ForScore]) -> Score:
        """The share of queries with a relevant item in the top `k`."""
    @overload
    def hit_rate(self, relevance: t.ColumnSpec, score: t.ModelsSpec, *, k: int | None = None, **shared: Unpack[t.ForTable]) -> Frame:
        """The share of queries with a relevant item in the top `k`."""
    @overload
    def mean_score(self, score: t.OneModel, **shared: Unpack[t.ForScore]) -> Score:
        """The mean of marks, ratings or rewards. Of Booleans, the share that are true."""
    @overload
    def mean_score(self, score: t.ModelsSpec, **shared: Unpack[t.ForTable]) -> Frame:
        """The mean of marks, ratings or rewards. Of Booleans, the share that are true."""
    @overload
    def homogeneity(self, truth: t.ColumnSpec, cluster: t.OneModel, *, noise: Hashable = None, **shared: Unpack[t.ForScore]) -> Score:
        """How far each cluster holds one class only."""
    @overload
    def homogeneity(self, truth: t.ColumnSpec, cluster: t.ModelsSpec, *, noise: Hashable = None, **shared: Unpack[t.ForTable]) -> Frame:
        """How far each cluster holds one class only."""
    @overload
    def completeness(self, truth: t.ColumnSpec, cluster: t.OneModel, *, noise: Hashable = None, **shared: Unpack[t.ForScore]) -> Score:
        """How far each class lies in one cluster only."""
    @overload
    def completeness(self, truth: t.ColumnSpec, cluster: t.ModelsSpec, *, noise: Hashable = None, **shared: Unpack[t.ForTable]) -> Frame:
        """How far each class lies in one cluster only."""
    @overload
    def v_measure(self, truth: t.ColumnSpec, cluster: t.OneModel, *, beta: float = 1.0, noise: Hashable = None, **shared: Unpack[t.ForScore]) -> Score:
        """A harmonic mean of homogeneity and completeness. A `beta` above 1 favours completeness."""
    @overload
    def v_measure(self, truth: t.ColumnSpec, cluster: t.ModelsSpec, *, beta: float = 1.0, noise: Hashable = None, **shared: Unpack[t.ForTable]) -> Frame:
        """A harmonic mean of homogeneity and completeness. A `beta` above 1 favours completeness."""
    @overload
    def rand(self, truth: t.ColumnSpec, cluster: t.OneModel, *, noise: Hashable = None, **shared: Unpack[t.ForScore]) -> Score:
        """Rand index: the share of pairs of rows that both labellings join, or both part."""
    @overload
    def rand(self, truth: t.ColumnSpec, cluster: t.ModelsSpec, *, noise: Hashable = None, **shared: Unpack[t.ForTable]) -> Frame:
        """Rand index: the share of pairs of rows that both labellings join, or both part."""
    @overload
    def adjusted_rand(self, truth: t.ColumnSpec, cluster: t.OneModel, *, noise: Hashable = None, **shared: Unpack[t.ForScore]) -> Score:
        """Rand index adjusted for chance: 0 for random clusters, 1 for the classes themselves."""
    @overload
    def adjusted_rand(self, truth: t.ColumnSpec, cluster: t.ModelsSpec, *, noise: Hashable = None, **shared: Unpack[t.ForTable]) -> Frame:
        """Rand index adjusted for chance: 0 for random clusters, 1 for the classes themselves."""
    @overload
    def mutual_info(self, truth: t.ColumnSpec, cluster: t.OneModel, *, noise: Hashable = None, **shared: Unpack[t.ForScore]) -> Score:
        """Mutual information between classes and clusters, in nats."""
    @overload
    def mutual_info(self, truth: t.ColumnSpec, cluster: t.ModelsSpec, *, noise: Hashable = None, **shared: Unpack[t.ForTable]) -> Frame:
        """Mutual information between classes and clusters, in nats."""
    @overload
    def normalized_mutual_info(self, truth: t.ColumnSpec, cluster: t.OneModel, *, average_method: Literal["arithmetic", "geometric", "min", "max"] = 'arithmetic', noise: Hashable = None, **shared: Unpack[t.ForScore]) -> Score:
        """Mutual information as a share of the mean entropy."""
    @overload
    def normalized_mutual_info(self, truth: t.ColumnSpec, cluster: t.ModelsSpec, *, average_method: Literal["arithmetic", "geometric", "min", "max"] = 'arithmetic', noise: Hashable = None, **shared: Unpack[t.ForTable]) -> Frame:
        """Mutual information as a share of the mean entropy."""
    @overload
    def adjusted_mutual_info(self, truth: t.ColumnSpec, cluster: t.OneModel, *, average_method: Literal["arithmetic", "geometric", "min", "max"] = 'arithmetic', noise: Hashable = None, **shared: Unpack[t.ForScore]) -> Score:
        """Mutual information adjusted for chance. Weights must be whole numbers."""
    @overload
    def adjusted_mutual_info(self, truth: t.ColumnSpec, cluster: t.ModelsSpec, *, average_method: Literal["arithmetic", "geometric", "min", "max"] = 'arithmetic', noise: Hashable = None, **shared: Unpack[t.ForTable]) -> Frame:
        """Mutual information adjusted for chance. Weights must be whole numbers."""
    @overload
    def fowlkes_mallows(self, truth: t.ColumnSpec, cluster: t.OneModel, *, noise: Hashable = None, **shared: Unpack[t.ForScore]) -> Score:
        """The geometric mean of precision and recall over pairs of rows."""
    @overload
    def fowlkes_mallows(self, truth: t.ColumnSpec, cluster: t.ModelsSpec, *, noise: Hashable = None, **shared: Unpack[t.ForTable]) -> Frame:
        """The geometric mean of precision and recall over pairs of rows."""
    @overload
    def purity(self, truth: t.ColumnSpec, cluster: t.OneModel, *, noise: Hashable = None, **shared: Unpack[t.ForScore]) -> Score:
        """The accuracy of naming each cluster after its commonest class."""
    @overload
    def purity(self, truth: t.ColumnSpec, cluster: t.ModelsSpec, *, noise: Hashable = None, **shared: Unpack[t.ForTable]) -> Frame:
        """The accuracy of naming each cluster after its commonest class."""
    @overload
    def silhouette(self, features: t.FeaturesSpec, cluster: t.OneModel, *, noise: Hashable = None, distance: Literal["euclidean", "sqeuclidean", "manhattan", "cosine"] = 'euclidean', sample: int | None = None, seed: int = 0, **shared: Unpack[t.ForScore]) -> Score:
        """How much nearer points are to their own cluster than to the next. A lone point scores 0."""
    @overload
    def silhouette(self, features: t.FeaturesSpec, cluster: t.ModelsSpec, *, noise: Hashable = None, distance: Literal["euclidean", "sqeuclidean", "manhattan", "cosine"] = 'euclidean', sample: int | None = None, seed: int = 0, **shared: Unpack[t.ForTable]) -> Frame:
        """How much nearer points are to their own cluster than to the next. A lone point scores 0."""
    @overload
    def davies_bouldin(self, features: t.FeaturesSpec, cluster: t.OneModel, *, noise: Hashable = None, **shared: Unpack[t.ForScore]) -> Score:
        """How like its most similar cluster each cluster is. Coincident centroids make it infinite."""
    @overload
    def davies_bouldin(self, features: t.FeaturesSpec, cluster: t.ModelsSpec, *, noise: Hashable = None, **shared: Unpack[t.ForTable]) -> Frame:
        """How like its most similar cluster each cluster is. Coincident centroids make it infinite."""
    @overload
    def dunn(self, features: t.FeaturesSpec, cluster: t.OneModel, *, noise: Hashable = None, distance: Literal["euclidean", "sqeuclidean", "manhattan", "cosine"] = 'euclidean', sample: int | None = None, seed: int = 0, **shared: Unpack[t.ForScore]) -> Score:
        """Dunn index: the narrowest gap between clusters, against the widest cluster."""
    @overload
    def dunn(self, features: t.FeaturesSpec, cluster: t.ModelsSpec, *, noise: Hashable = None, distance: Literal["euclidean", "sqeuclidean", "manhattan", "cosine"] = 'euclidean', sample: int | None = None, seed: int = 0, **shared: Unpack[t.ForTable]) -> Frame:
        """Dunn index: the narrowest gap between clusters, against the widest cluster."""
    @overload
    def calinski_harabasz(self, features: t.FeaturesSpec, cluster: t.OneModel, *, noise: Hashable = None, **shared: Unpack[t.ForScore]) -> Score:
        """The variance between clusters over the variance within them."""
    @overload
    def calinski_harabasz(self, features: t.FeaturesSpec, cluster: t.ModelsSpec, *, noise: Hashable = None, **shared: Unpack[t.ForTable]) -> Frame:
        """The variance between clusters over the variance within them."""
    @overload
    def inertia(self, features: t.FeaturesSpec, cluster: t.OneModel, *, noise: Hashable = None, **shared: Unpack[t.ForScore]) -> Score:
        """The sum of squared distances to the centroids, which k-means minimizes."""
    @overload
    def inertia(self, features: t.FeaturesSpec, cluster: t.ModelsSpec, *, noise: Hashable = None, **shared: Unpack[t.ForTable]) -> Frame:
        """The sum of squared distances to the centroids, which k-means minimizes."""
