"""Deviances of the Tweedie family, for counts, amounts and other skewed truths."""

from __future__ import annotations

from math import inf

from frame_metrics._catalog.regression import regression_metric
from frame_metrics._summaries.sums import Sums
from frame_metrics._terms import NO_ANSWER, ONE, Term, per_row, ratio, where


@regression_metric(direction="minimize", range=(0, inf), formula="mean(2(y ln(y/p) − y + p))")
def poisson_deviance(rows: Sums) -> Term:
    """Mean Poisson deviance, for counts. It needs y ≥ 0 and p > 0."""
    return tweedie_deviance(rows, power=1)


@regression_metric(direction="minimize", range=(0, inf), formula="mean(2(ln(p/y) + y/p − 1))")
def gamma_deviance(rows: Sums) -> Term:
    """Mean gamma deviance, for positive amounts. It needs y > 0 and p > 0."""
    return tweedie_deviance(rows, power=2)


@regression_metric(
    direction="minimize", range=(0, inf), formula="mean(2 ∫ (y − t) / t^power dt, from p to y)"
)
def tweedie_deviance(rows: Sums, *, power: float = 0.0) -> Term:
    """Mean Tweedie deviance. Unless the power is 0 it needs p > 0; from 1, y ≥ 0; from 2, y > 0."""
    if power != 0:
        rows.require(rows.pred, rows.pred > 0, "above 0")
    if power >= 2:
        rows.require(rows.truth, rows.truth > 0, "above 0")
    elif power >= 1:
        rows.require(rows.truth, rows.truth >= 0, "of at least 0")
    return rows.mean(_unit_deviance(rows.truth, rows.pred, power))


@regression_metric(
    direction="maximize",
    range=(-inf, 1),
    formula="1 − deviance / deviance of the mean",
    no_answer="the truth is constant",
)
def d2_tweedie(rows: Sums, *, power: float = 0.0) -> Term:
    """The share of the Tweedie deviance explained. 0 is as good as predicting the mean."""
    mean = rows.mean(rows.truth)
    # At a large offset the mean is rounded, which adds the deviance of the true mean from it.
    rounding = rows.mean(rows.truth - per_row(mean)) ** 2
    surplus = rounding / mean**power if power else rounding
    baseline = rows.mean(_unit_deviance(rows.truth, per_row(mean), power)) - surplus
    explained = 1 - ratio(tweedie_deviance(rows, power=power), baseline)
    is_constant = rows.is_constant(rows.truth)
    return where(is_constant | (mean <= 0) if power else is_constant, NO_ANSWER, explained)


def _unit_deviance(truth: Term, pred: Term, power: float) -> Term:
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
