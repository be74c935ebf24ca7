"""Errors of numeric predictions. In formulas, y is the truth, p the prediction and e = y − p."""

from __future__ import annotations

from dataclasses import replace
from math import inf, log

from frame_metrics._catalog.definition import REGRESSION, Declare, Definition, Options
from frame_metrics._columns import Column
from frame_metrics._summaries.naive_forecast import History, NaiveErrorsOf, ScaledErrorOf
from frame_metrics._summaries.plan import Plan
from frame_metrics._summaries.sample import Sample
from frame_metrics._summaries.sums import Sums
from frame_metrics._terms import ALWAYS, NO_ANSWER, Term, per_row, ratio, summarized, where


def _plan(definition: Definition, sample: Sample, options: Options) -> Plan:
    if "order_by" in options:
        sample = replace(sample, others=(options["order_by"],))
    rows = Sums(sample, definition.name)
    value = definition.apply(rows, options)
    return Plan(sample, value, tuple(rows.checks))


regression_metric = Declare(REGRESSION, _plan)


@regression_metric(direction="zero", range=(-inf, inf), formula="mean(e)")
def me(rows: Sums) -> Term:
    """Mean error, or bias. Negative means that the model predicts too much."""
    return rows.mean(rows.error)


@regression_metric(direction="minimize", range=(0, inf), formula="mean(|e|)")
def mae(rows: Sums) -> Term:
    """Mean absolute error, in the units of the truth."""
    return rows.mean(abs(rows.error))


@regression_metric(direction="minimize", range=(0, inf), formula="mean(e²)")
def mse(rows: Sums) -> Term:
    """Mean squared error."""
    return rows.mean(rows.error**2)


@regression_metric(direction="minimize", range=(0, inf), formula="√mean(e²)")
def rmse(rows: Sums) -> Term:
    """Root mean squared error, in the units of the truth."""
    return mse(rows).sqrt()


@regression_metric(direction="minimize", range=(0, inf), formula="mean((ln(1 + y) − ln(1 + p))²)")
def msle(rows: Sums) -> Term:
    """Mean squared logarithmic error. Both columns must be above -1."""
    rows.require(rows.truth, rows.truth > -1, "above -1")
    rows.require(rows.pred, rows.pred > -1, "above -1")
    lesser = where(rows.truth < rows.pred, rows.truth, rows.pred)
    # One logarithm of a quotient, since two of large values would cancel.
    return rows.mean((abs(rows.error) / (1 + lesser)).log1p() ** 2)


@regression_metric(direction="minimize", range=(0, inf), formula="√msle")
def rmsle(rows: Sums) -> Term:
    """Root mean squared logarithmic error. Both columns must be above -1."""
    return msle(rows).sqrt()


@regression_metric(direction="minimize", range=(0, inf), formula="mean(|e| / |y|)")
def mape(rows: Sums, *, zeros: str = "keep") -> Term:
    """Mean absolute percentage error, as a fraction. An error on a zero truth makes it infinite."""
    relative = where(rows.error.eq(0), 0, abs(rows.error) / abs(rows.truth))
    return rows.mean(relative, ~rows.truth.eq(0) if zeros == "skip" else ALWAYS)


@regression_metric(direction="minimize", range=(0, 2), formula="mean(2|e| / (|y| + |p|))")
def smape(rows: Sums) -> Term:
    """Symmetric mean absolute percentage error, as a fraction. 0/0 counts as 0."""
    relative = abs(rows.error) / (abs(rows.truth) + abs(rows.pred))
    return 2 * rows.mean(where(rows.error.eq(0), 0, where(abs(rows.error) < inf, relative, 1)))


@regression_metric(
    direction="minimize", range=(0, inf), formula="Σ|e| / Σ|y|", no_answer="every truth is zero"
)
def wape(rows: Sums) -> Term:
    """Weighted absolute percentage error: all errors as a fraction of all truths."""
    return ratio(rows.sum(abs(rows.error)), rows.sum(abs(rows.truth)))


@regression_metric(
    direction="minimize",
    range=(0, inf),
    formula="mae / mean(|y − y a season earlier|)",
    no_answer="the naive forecast is perfect, or the series is no longer than a season",
)
def mase(rows: Sums, *, order_by: Column, season: int = 1, train: History | None = None) -> Term:
    """Mean absolute scaled error. Below 1 beats repeating the value of a season earlier."""
    naive_errors = NaiveErrorsOf(rows.sample, order_by, season)
    return summarized(ScaledErrorOf(abs(rows.error), naive_errors, train))


@regression_metric(direction="minimize", range=(0, inf), formula="median(|e|)")
def median_ae(rows: Sums) -> Term:
    """Median absolute error, which outliers do not move."""
    return rows.quantile(abs(rows.error), 0.5)


@regression_metric(direction="minimize", range=(0, inf), formula="max(|e|)")
def max_error(rows: Sums) -> Term:
    """The greatest absolute error."""
    return rows.max(abs(rows.error))


@regression_metric(
    direction="maximize",
    range=(-inf, 1),
    formula="1 − mean(e²) / var(y)",
    no_answer="the truth is constant",
)
def r2(rows: Sums) -> Term:
    """Coefficient of determination. 0 is as good as predicting the mean."""
    return 1 - ratio(mse(rows), rows.variance(rows.truth))


@regression_metric(
    direction="maximize",
    range=(-inf, 1),
    formula="1 − var(e) / var(y)",
    no_answer="the truth is constant",
)
def explained_variance(rows: Sums) -> Term:
    """Like R², but blind to a constant bias."""
    unexplained = where(mse(rows).eq(inf), inf, rows.variance(rows.error))
    return 1 - ratio(unexplained, rows.variance(rows.truth))


@regression_metric(
    direction="maximize",
    range=(-1, 1),
    formula="2 cov(y, p) / (var(y) + var(p) + mean(e)²)",
    no_answer="both columns are the same constant, or a prediction is infinite",
)
def ccc(rows: Sums) -> Term:
    """Lin's concordance correlation: how closely the points lie on the line p = y."""
    spread = rows.variance(rows.truth) + rows.variance(rows.pred) + me(rows) ** 2
    return where(
        mse(rows).eq(inf), NO_ANSWER, ratio(2 * rows.covariance(rows.truth, rows.pred), spread)
    )


@regression_metric(direction="minimize", range=(0, inf), formula="mean(max(q e, (q − 1) e))")
def pinball(rows: Sums, *, quantile: float = 0.5) -> Term:
    """Pinball loss, for predictions of a quantile."""
    return rows.mean(_pinball_loss(rows.error, quantile))


@regression_metric(
    direction="minimize", range=(0, inf), formula="mean(e²/2 up to |e| = δ, then δ(|e| − δ/2))"
)
def huber(rows: Sums, *, delta: float = 1.0) -> Term:
    """Huber loss: squared for small errors, linear for large ones."""
    size = abs(rows.error)
    return rows.mean(where(size <= delta, size**2 / 2, delta * (size - delta / 2)))


@regression_metric(direction="minimize", range=(0, inf), formula="mean(ln cosh e)")
def log_cosh(rows: Sums) -> Term:
    """Log-cosh loss, a smooth relative of the Huber loss."""
    size, square = abs(rows.error), rows.error**2
    # cosh overflows for large errors, and the closed form cancels for small ones.
    series = square * (1 / 2 - square * (1 / 12 - square / 45))
    return rows.mean(where(size < 0.01, series, size + (-2 * size).exp().log1p() - log(2)))


@regression_metric(
    direction="maximize",
    range=(-inf, 1),
    formula="1 − mae / mae of the median",
    no_answer="the truth is constant",
)
def d2_absolute_error(rows: Sums) -> Term:
    """The share of the absolute error explained. 0 is as good as predicting the median."""
    return d2_pinball(rows)


@regression_metric(
    direction="maximize",
    range=(-inf, 1),
    formula="1 − pinball / pinball of the truth's quantile",
    no_answer="the truth is constant, or the quantile is 0 or 1",
)
def d2_pinball(rows: Sums, *, quantile: float = 0.5) -> Term:
    """The share of the pinball loss explained. 0 is as good as predicting the truth's quantile."""
    baseline_error = rows.truth - per_row(rows.quantile(rows.truth, quantile))
    baseline = rows.mean(_pinball_loss(baseline_error, quantile))
    return 1 - ratio(pinball(rows, quantile=quantile), baseline)


def _pinball_loss(error: Term, quantile: float) -> Term:
    # A side that costs nothing costs nothing for an infinite error too.
    under, over = (slope * error if slope else 0 for slope in (quantile, quantile - 1))
    return where(error >= 0, under, over)
