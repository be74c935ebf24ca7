"""Scaled errors, and scores of quantiles and intervals. y is the truth, and e = y − p."""

from __future__ import annotations

from functools import partial
from math import inf

from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError
from frame_metrics._core.terms import Term, ratio, where
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.intervals import NoInterval, Resample
from frame_metrics._declaration.slices import MeanOfRows, NoSlices, RatioOfSums
from frame_metrics._declaration.wilson import Wilson
from frame_metrics._families.forecasts.family import (
    interval_metric,
    quantile_metric,
    scaled_by_absolute_errors,
    scaled_by_squared_errors,
)
from frame_metrics._families.forecasts.forecast import Forecast, ScaledForecast, at_the_quantiles
from frame_metrics._families.forecasts.scales.binding import SCALE, has_row_scales
from frame_metrics._families.regression.family import ERROR_SIZE
from frame_metrics._families.regression.losses import pinball_loss

WITH_ROW_SCALES = NoInterval(
    "its scale comes from neighbours in time, which resampling pulls apart. Name the series with "
    "series=, which fixes each row's scale.",
    unless=lambda options: ERROR_SIZE if has_row_scales(options) else None,
)
NO_SCALE = (
    "the naive forecast is perfect but for rounding, or the series is no longer than a season"
)

quantile_loss = partial(quantile_metric, direction="minimize", range=(0, inf), interval=ERROR_SIZE)


class MeanOfScaledRows(MeanOfRows):
    def require_testable(self, metric: BoundMetric, shown_as: str) -> None:
        if not isinstance(metric.options[SCALE], Column):
            raise MetricsError(
                f"no slice can be tested by {shown_as} without series=, since each slice would "
                "have a separate scale. Name the series, or search by mae or rmse."
            )


@scaled_by_absolute_errors(
    direction="minimize",
    range=(0, inf),
    formula="mean(|e| / mean(|naive error|))",
    no_answer=NO_SCALE,
    interval=WITH_ROW_SCALES,
    slices=MeanOfScaledRows(),
    elsewhere=("mean_absolute_scaled_error",),
    example=0.341,
)
def mase(group: ScaledForecast) -> Term:
    """Mean absolute scaled error. Below 1 beats repeating the value of a season earlier."""
    return group.scaled_mean(abs(group.error))


def _mean_squared_scaled_error(group: ScaledForecast) -> Term:
    return group.scaled_mean(group.error**2)


@scaled_by_squared_errors(
    direction="minimize",
    range=(0, inf),
    formula="√mean(e² / mean(naive error²))",
    no_answer=NO_SCALE,
    interval=WITH_ROW_SCALES,
    slices=MeanOfScaledRows(of=_mean_squared_scaled_error),
    example=0.41,
)
def rmsse(group: ScaledForecast) -> Term:
    """Root mean squared scaled error. Unlike `mase`, it does not reward forecasting the median."""
    return _mean_squared_scaled_error(group).sqrt()


@quantile_loss(
    formula="mean(max(q e, (q − 1) e))",
    slices=MeanOfRows(),
    aim=at_the_quantiles,
    elsewhere=("mean_pinball_loss", "quantile_loss", "mqloss"),
    example=0.3,
)
def pinball(group: Forecast, *, quantile: float = 0.5) -> Term:
    """Pinball loss, for predictions of a quantile. Of `fm.quantiles`, the mean over them."""
    return group.mean(group.pinball_loss(quantile))


@scaled_by_absolute_errors(
    direction="minimize",
    range=(0, inf),
    formula="mean(pinball loss / mean(|naive error|))",
    no_answer=NO_SCALE,
    interval=WITH_ROW_SCALES,
    slices=MeanOfScaledRows(),
    elsewhere=("scaled_quantile_loss", "scaled_mqloss"),
    example=0.17,
)
def scaled_pinball(group: ScaledForecast, *, quantile: float = 0.5) -> Term:
    """Pinball loss over the mean absolute error of the naive forecast."""
    return group.scaled_mean(group.pinball_loss(quantile))


@quantile_loss(
    formula="2 pinball",
    slices=MeanOfRows(),
    aim=at_the_quantiles,
    elsewhere=("crps_quantile", "weighted_interval_score", "wis"),
    example=0.6,
)
def crps(group: Forecast) -> Term:
    """Continuous ranked probability score, approximated from quantiles. Of one column, its mae."""
    return 2 * pinball(group)


def _summed_crps(group: Forecast) -> Term:
    return group.sum(2 * group.pinball_loss())


def _summed_truth(group: Forecast) -> Term:
    return group.sum(abs(group.truth))


@quantile_loss(
    result="share",
    formula="Σ crps of a row / Σ|y|",
    no_answer="every truth is zero",
    slices=RatioOfSums(_summed_crps, _summed_truth),
    aim=at_the_quantiles,
    elsewhere=("scaled_crps", "weighted_quantile_loss"),
    example=0.133,
)
def wql(group: Forecast) -> Term:
    """Weighted quantile loss: all of `crps` as a fraction of all truths."""
    return ratio(_summed_crps(group), _summed_truth(group))


@interval_metric(
    direction="none",
    range=(0, 1),
    result="share",
    formula="mean(low ≤ y ≤ high)",
    interval=Wilson(otherwise=Resample()),
    slices=NoSlices(instead="winkler"),
    elsewhere=("picp",),
    example=0.75,
)
def coverage(group: Forecast, *, level: float | None = None) -> Term:
    """The share of the truths in the central interval, ends included. It should be the level."""
    low, high, _ = group.interval(level)
    return ratio(group.sum(1, (low <= group.truth) & (group.truth <= high)), group.sum(1))


@interval_metric(
    direction="minimize",
    range=(0, inf),
    formula="mean(|high − low|)",
    interval=Resample(),
    slices=MeanOfRows(),
    elsewhere=("sharpness",),
    example=3.5,
)
def interval_width(group: Forecast, *, level: float | None = None) -> Term:
    """The mean width of the central interval. Narrow is good only if `coverage` holds."""
    low, high, _ = group.interval(level)
    # Two ends at the same infinity have no difference, and crossed ends must not cancel others.
    return group.mean(where(low.eq(high), 0, abs(high - low)))


@interval_metric(
    direction="minimize",
    range=(0, inf),
    formula="mean(high − low + 2 × distance of y from the interval / (1 − level))",
    interval=ERROR_SIZE,
    slices=MeanOfRows(),
    elsewhere=("interval_score", "winkler_score"),
    example=6,
)
def winkler(group: Forecast, *, level: float | None = None) -> Term:
    """Winkler's interval score: the width, and a penalty for each truth outside."""
    low, high, tail = group.interval(level)
    # The same as the formula, from two parts that are never negative and so cannot cancel.
    losses = pinball_loss(group.truth - low, tail) + pinball_loss(high - group.truth, tail)
    return group.mean(losses) / tail
