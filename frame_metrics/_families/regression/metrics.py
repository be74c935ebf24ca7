"""Errors of numeric predictions. In formulas, y is the truth, p the prediction and e = y − p."""

from __future__ import annotations

from functools import partial
from math import inf, log

from frame_metrics._core.rounding import is_rounding
from frame_metrics._core.terms import ALWAYS, NO_ANSWER, Term, per_row, ratio, where
from frame_metrics._declaration.aims import at_the_mean, at_the_median
from frame_metrics._declaration.intervals import NoInterval, Resample
from frame_metrics._declaration.slices import MeanOfRows, NoSlices, RatioOfSums
from frame_metrics._evaluation.inputs import PREDICTION
from frame_metrics._families.regression.family import (
    ERROR_SIZE,
    prediction_metric,
    regression_metric,
)
from frame_metrics._families.regression.losses import pinball_loss, unit_deviance
from frame_metrics._families.regression.sums import Sums

IN_REGRESSION_REPORT = ("me", "mae", "rmse", "wape", "smape", "r2")

NOT_A_MEAN = NoSlices(instead="mae or rmse")

error_size = partial(regression_metric, direction="minimize", range=(0, inf), interval=ERROR_SIZE)
mean_loss = partial(error_size, slices=MeanOfRows())
loss_of_mean = partial(mean_loss, aim=at_the_mean)
share_explained = partial(
    regression_metric, direction="maximize", range=(-inf, 1), interval=Resample(), slices=NOT_A_MEAN
)


@regression_metric(
    direction="zero",
    range=(-inf, inf),
    formula="mean(e)",
    interval=Resample(),
    slices=MeanOfRows(),
    elsewhere=("bias", "mean_error", "mbe"),
    example=-0.25,
)
def me(group: Sums) -> Term:
    """Mean error, or bias. Negative means that the model predicts too much."""
    return group.mean(group.error)


@mean_loss(formula="mean(|e|)", aim=at_the_median, elsewhere=("mean_absolute_error",), example=1.25)
def mae(group: Sums) -> Term:
    """Mean absolute error, in the units of the truth."""
    return group.mean(abs(group.error))


@loss_of_mean(formula="mean(e²)", elsewhere=("mean_squared_error",), example=2.75)
def mse(group: Sums) -> Term:
    """Mean squared error."""
    return group.mean(group.error**2)


@error_size(
    formula="√mean(e²)",
    slices=MeanOfRows(of=mse),
    aim=at_the_mean,
    elsewhere=("root_mean_squared_error",),
    example=1.658,
)
def rmse(group: Sums) -> Term:
    """Root mean squared error, in the units of the truth."""
    return mse(group).sqrt()


@mean_loss(
    formula="mean((ln(1 + y) − ln(1 + p))²)", elsewhere=("mean_squared_log_error",), example=0.144
)
def msle(group: Sums) -> Term:
    """Mean squared logarithmic error. Both columns must be above -1."""
    group.require(group.truth, group.truth > -1, "above -1")
    group.require(group.pred, group.pred > -1, "above -1")
    lesser = where(group.truth < group.pred, group.truth, group.pred)
    # One logarithm of a quotient, since two of large values would cancel.
    return group.mean((abs(group.error) / (1 + lesser)).log1p() ** 2)


@error_size(
    formula="√msle",
    slices=MeanOfRows(of=msle),
    elsewhere=("root_mean_squared_log_error",),
    example=0.38,
)
def rmsle(group: Sums) -> Term:
    """Root mean squared logarithmic error. Both columns must be above -1."""
    return msle(group).sqrt()


@error_size(
    result="share",
    formula="mean(|e| / |y|)",
    slices=MeanOfRows(if_infinite='or use fm.metric("mape", zeros="skip")'),
    elsewhere=("mean_absolute_percentage_error",),
    example=0.49,
)
def mape(group: Sums, *, zeros: str = "keep") -> Term:
    """Mean absolute percentage error, as a fraction. An error on a zero truth makes it infinite."""
    relative = where(group.error.eq(0), 0, abs(group.error) / abs(group.truth))
    return group.mean(relative, ~group.truth.eq(0) if zeros == "skip" else ALWAYS)


@regression_metric(
    direction="minimize",
    range=(0, 2),
    result="share",
    formula="mean(2|e| / (|y| + |p|))",
    interval=ERROR_SIZE,
    slices=MeanOfRows(),
    example=0.348,
)
def smape(group: Sums) -> Term:
    """Symmetric mean absolute percentage error, as a fraction. 0/0 counts as 0."""
    relative = abs(group.error) / (abs(group.truth) + abs(group.pred))
    return 2 * group.mean(where(group.error.eq(0), 0, where(abs(group.error) < inf, relative, 1)))


@error_size(
    result="share",
    formula="Σ|e| / Σ|y|",
    no_answer="every truth is zero",
    slices=RatioOfSums(
        lambda group: group.sum(abs(group.error)), lambda group: group.sum(abs(group.truth))
    ),
    aim=at_the_median,
    elsewhere=("wmape",),
    example=0.278,
)
def wape(group: Sums) -> Term:
    """Weighted absolute percentage error: all errors as a fraction of all truths."""
    return ratio(group.sum(abs(group.error)), group.sum(abs(group.truth)))


@error_size(
    formula="median(|e|)", slices=NOT_A_MEAN, elsewhere=("median_absolute_error",), example=1
)
def median_ae(group: Sums) -> Term:
    """Median absolute error, which outliers do not move."""
    return group.quantile(abs(group.error), 0.5)


@regression_metric(
    direction="minimize",
    range=(0, inf),
    formula="max(|e|)",
    interval=NoInterval(
        "no resample can exceed the greatest error seen, so the interval would miss every greater "
        "one. Use median_ae or rmse."
    ),
    slices=NOT_A_MEAN,
    example=3,
)
def max_error(group: Sums) -> Term:
    """The greatest absolute error."""
    return group.max(abs(group.error))


@share_explained(formula="1 − mean(e²) / var(y)", no_answer="the truth is constant", example=0.476)
def r2(group: Sums) -> Term:
    """Coefficient of determination. 0 is as good as predicting the mean."""
    return 1 - ratio(mse(group), group.variance(group.truth))


@share_explained(formula="1 − var(e) / var(y)", no_answer="the truth is constant", example=0.488)
def explained_variance(group: Sums) -> Term:
    """Like R², but blind to a constant bias."""
    unexplained = where(mse(group).eq(inf), inf, group.variance(group.error))
    return 1 - ratio(unexplained, group.variance(group.truth))


@regression_metric(
    direction="maximize",
    range=(-1, 1),
    formula="2 cov(y, p) / (var(y) + var(p) + mean(e)²)",
    no_answer="both columns are the same constant, or a prediction is infinite",
    interval=Resample(),
    slices=NOT_A_MEAN,
    example=0.676,
)
def ccc(group: Sums) -> Term:
    """Lin's concordance correlation: how closely the points lie on the line p = y."""
    truth, pred = group.truth, group.pred
    variances = group.variance(truth) + group.variance(pred)
    rounding = max(group.rounding(truth), group.rounding(pred))
    is_same_constant = variances.eq(0) & is_rounding(abs(me(group)), group.mean(truth), rounding)
    concordance = ratio(2 * group.covariance(truth, pred), variances + me(group) ** 2)
    return where(is_same_constant | mse(group).eq(inf), NO_ANSWER, concordance)


@mean_loss(formula="mean(e²/2 up to |e| = δ, then δ(|e| − δ/2))", example=0.875)
def huber(group: Sums, *, delta: float = 1.0) -> Term:
    """Huber loss: squared for small errors, linear for large ones."""
    size = abs(group.error)
    return group.mean(where(size <= delta, size**2 / 2, delta * (size - delta / 2)))


@mean_loss(formula="mean(ln cosh e)", example=0.794)
def log_cosh(group: Sums) -> Term:
    """Log-cosh loss, a smooth relative of the Huber loss."""
    size, square = abs(group.error), group.error**2
    # cosh overflows for large errors, and the closed form cancels for small ones.
    series = square * (1 / 2 - square * (1 / 12 - square / 45))
    return group.mean(where(size < 0.01, series, size + (-2 * size).exp().log1p() - log(2)))


@share_explained(
    formula="1 − mae / mae of the median", no_answer="the truth is constant", example=0.375
)
def d2_absolute_error(group: Sums) -> Term:
    """The share of the absolute error explained. 0 is as good as predicting the median."""
    return d2_pinball(group)


@share_explained(
    formula="1 − pinball / pinball of the truth's quantile",
    no_answer="the truth is constant, or the quantile is 0 or 1",
    example=0.375,
)
def d2_pinball(group: Sums, *, quantile: float = 0.5) -> Term:
    """The share of the pinball loss explained. 0 is as good as predicting the truth's quantile."""
    baseline_error = group.truth - per_row(group.quantile(group.truth, quantile))
    baseline = group.mean(pinball_loss(baseline_error, quantile))
    error = group.truth - group.inputs.column(PREDICTION, quantile).number
    explained = 1 - ratio(group.mean(pinball_loss(error, quantile)), baseline)
    return where(group.is_constant(group.truth), NO_ANSWER, explained)


@loss_of_mean(formula="mean(2(y ln(y/p) − y + p))", example=0.726)
def poisson_deviance(group: Sums) -> Term:
    """Mean Poisson deviance, for counts. It needs y ≥ 0 and p > 0."""
    return tweedie_deviance(group, power=1)


@loss_of_mean(formula="mean(2(ln(p/y) + y/p − 1))", example=0.21)
def gamma_deviance(group: Sums) -> Term:
    """Mean gamma deviance, for positive amounts. It needs y > 0 and p > 0."""
    return tweedie_deviance(group, power=2)


@loss_of_mean(formula="mean(2 ∫ (y − t) / t^power dt, from p to y)", example=2.75)
def tweedie_deviance(group: Sums, *, power: float = 0.0) -> Term:
    """Mean Tweedie deviance. Unless the power is 0 it needs p > 0; from 1, y ≥ 0; from 2, y > 0."""
    if power != 0:
        group.require(group.pred, group.pred > 0, "above 0")
    if power >= 2:
        group.require(group.truth, group.truth > 0, "above 0")
    elif power >= 1:
        group.require(group.truth, group.truth >= 0, "of at least 0")
    return group.mean(unit_deviance(group.truth, group.pred, power))


@share_explained(
    formula="1 − deviance / deviance of the mean", no_answer="the truth is constant", example=0.476
)
def d2_tweedie(group: Sums, *, power: float = 0.0) -> Term:
    """The share of the Tweedie deviance explained. 0 is as good as predicting the mean."""
    mean = group.mean(group.truth)
    # At a large offset the mean is rounded, which makes the baseline too large by this surplus.
    rounding = group.mean(group.truth - per_row(mean)) ** 2
    surplus = rounding / mean**power if power else rounding
    baseline = group.mean(unit_deviance(group.truth, per_row(mean), power)) - surplus
    explained = 1 - ratio(tweedie_deviance(group, power=power), baseline)
    is_constant = group.is_constant(group.truth)
    return where(is_constant | (mean <= 0) if power else is_constant, NO_ANSWER, explained)


@regression_metric(
    direction="none",
    range=(-inf, inf),
    formula="mean(y)",
    interval=Resample(),
    slices=NoSlices(instead="me"),
    elsewhere=("base_rate",),
    example=4.5,
)
def mean_truth(group: Sums) -> Term:
    """The mean of the truth over the scored rows. Of a Boolean or 0/1 truth, the base rate."""
    return group.mean(group.truth)


@prediction_metric(
    direction="none",
    range=(-inf, inf),
    formula="mean(p)",
    interval=Resample(marks="single"),
    slices=NoSlices(instead="me"),
    elsewhere=("mean_prediction",),
    example=4.75,
)
def mean_pred(group: Sums) -> Term:
    """The mean of the prediction, over every row that has one. The truth may be null, or `None`.

    To hold it beside `mean_truth`, first filter out the rows that have no truth.
    """
    return group.mean(group.pred)
