"""The loss of one row under a prediction of a quantile."""

from __future__ import annotations

from frame_metrics._core.terms import Term, where


def pinball_loss(error: Term, quantile: float) -> Term:
    if 0 < quantile < 1:
        return error * where(error >= 0, quantile, quantile - 1)
    # At the quantiles 0 and 1 one side is free, and 0 × an infinite error must not become NaN.
    under, over = (slope * error if slope else 0 for slope in (quantile, quantile - 1))
    return where(error >= 0, under, over)
