"""The losses of one row that take more than a line to write."""

from __future__ import annotations

from math import inf

from frame_metrics._core.terms import ONE, Term, where


def pinball_loss(error: Term, quantile: float) -> Term:
    if 0 < quantile < 1:
        return error * where(error >= 0, quantile, quantile - 1)
    # At the quantiles 0 and 1 one side is free, and 0 × an infinite error must not become NaN.
    under, over = (slope * error if slope else 0 for slope in (quantile, quantile - 1))
    return where(error >= 0, under, over)


def unit_deviance(truth: Term, pred: Term, power: float) -> Term:
    """The deviance in the Tweedie family, without the cancellation of the textbook forms."""
    if power == 0:
        return (truth - pred) ** 2
    quotient, excess = truth / pred, (truth - pred) / pred
    if power == 1:
        closed = where(truth.eq(0), 0, quotient * quotient.log()) - excess
    elif power == 2:
        closed = excess - quotient.log()
    else:
        raised = where(quotient > 0, quotient, 0) ** (2 - power)
        closed = (raised - 1 - (2 - power) * excess) / ((1 - power) * (2 - power))
    # Near the prediction the closed forms cancel, and the Taylor series is exact.
    series = ONE
    for order in range(6, 0, -1):
        series = 1 - series * excess * ((power + order - 1) / (order + 2))
    is_near = abs(excess) < 0.01 / max(1, abs(power) / 3)
    scaled = pred ** (2 - power) * where(is_near, excess**2 * series, 2 * closed)
    return where(pred.eq(inf), inf, scaled)
