"""The logistic regression of the truth on a probability's logit, in all groups at once.

Each step of Newton's method is one pass of sums, so the same code serves every engine.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats, Ints, Mask
from frame_metrics._core.terms import ALWAYS, Term, greatest, least, number, total, where
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.evaluation import Checking, Evaluation, SummaryOfRows
from frame_metrics._evaluation.inputs import Inputs

MOST_PASSES = 100
# Each step squares the error, so after a step this small only rounding is left.
LAST_STEP = 1e-7
# Where the loss is nearly straight, Newton's step is far too long. It is cut to this, or to the
# size of the coefficients if that is more.
LONGEST_STEP = 4.0
# A loss may rise by this share through rounding alone.
LOSS_NOISE = 1e-10


@dataclass(frozen=True)
class Recalibration:
    """The line from the predicted logit to the true one, NaN where no line fits best."""

    intercept: Floats
    slope: Floats


@dataclass(frozen=True)
class RecalibrationOf(SummaryOfRows):
    """Without `fits_slope`, the slope is held at 1.

    A probability of 0 or 1 has an infinite logit, which no line moves. If it is right, it adds
    nothing to the loss. If it is wrong, the loss of every rising line is infinite.
    """

    inputs: Inputs
    positive: Term
    fits_slope: bool

    def compute(self, evaluation: Evaluation) -> Recalibration:
        """In memory, the logits are computed once, and not again in every pass."""
        rows, points = evaluation.rows("a logistic regression"), self.points
        kept = np.flatnonzero(rows.values(points.among))
        terms = points.logit, points.positive, points.weight
        logits, positive, weights = (rows.floats(term)[kept] for term in terms)
        groups, is_possible = rows.group_codes[kept], evaluation.group_values(self._refuted) == 0
        return recalibration(logits, positive, weights, groups, is_possible, self.fits_slope)

    def from_sums(self, evaluation: Evaluation) -> Recalibration:
        """For an engine that cannot hand over its rows."""
        evaluation.schedule(self.points.outline)
        is_possible = evaluation.group_values(self._refuted) == 0
        return _fit(evaluation, self.points, is_possible, self.fits_slope)

    @property
    def is_uncertain(self) -> Term:
        return (self.inputs.pred.number > 0) & (self.inputs.pred.number < 1)

    @property
    def points(self) -> _Points:
        score = self.inputs.pred.number
        # The second form keeps the digits of a logit near 0.
        logit = where(
            score < 0.25, (score / (1 - score)).log(), ((2 * score - 1) / (1 - score)).log1p()
        )
        among = self.inputs.used & self.is_uncertain
        return _Points(logit, self.positive, self.inputs.row_weight, among)

    @property
    def _refuted(self) -> Term:
        """The number of rows that were certain and wrong."""
        score = self.inputs.pred.number
        return total(1, self.inputs.used & score.eq(where(self.positive, 0, 1)))


def recalibration(
    logits: Floats,
    positive: Floats,
    weights: Floats,
    groups: Ints,
    is_possible: Mask,
    fits_slope: bool,
) -> Recalibration:
    """Of finite logits in memory. `is_possible` says for each group whether to fit a line."""
    arrays = {"logit": logits, "positive": positive, "weight": weights}
    columns = {name: pl.Series(values) for name, values in arrays.items()}
    evaluation = Evaluation.of_rows(Rows.grouped(columns, groups, len(is_possible)), Checking.NONE)
    points = _Points(number("logit"), number("positive").eq(1), number("weight"), ALWAYS)
    return _fit(evaluation, points, is_possible, fits_slope)


class _Points(NamedTuple):
    """The rows of the regression."""

    logit: Term
    positive: Term
    weight: Term
    among: Term

    @property
    def outline(self) -> list[Term]:
        """For the positives and then the negatives: weight, lowest, highest and summed logit."""
        return [
            aggregate
            for side in (self.among & self.positive, self.among & ~self.positive)
            for aggregate in (
                total(self.weight, side),
                least(self.logit, side),
                greatest(self.logit, side),
                total(self.weight * self.logit, side),
            )
        ]

    def loss_sums(self, fits_slope: bool) -> list[Term]:
        """The log loss of a group's line, its downhill gradient, and its second derivatives."""
        x = (self.logit - number("line_centre")) / number("line_scale")
        fitted = number("line_height") + number("line_slope") * x
        is_called = fitted > 0
        # The odds of the less likely class, which cannot overflow.
        odds = (-abs(fitted)).exp()
        # A residual is split into a whole number and a fraction, which are summed apart. In one
        # sum, whole numbers that later cancel would round the fractions away.
        whole = where(self.positive, 1, 0) - where(is_called, 1, 0)
        fraction = where(is_called, odds, -odds) / (1 + odds)
        loss = odds.log1p() - whole * fitted
        variance = odds / (1 + odds) ** 2
        parts = [loss, whole, fraction, variance]
        parts += [(whole + fraction) * x, variance * x, variance * x * x] if fits_slope else []
        return [total(self.weight * part, self.among) for part in parts]


@np.errstate(all="ignore")
def _fit(
    evaluation: Evaluation, points: _Points, is_possible: Mask, fits_slope: bool
) -> Recalibration:
    outline = evaluation.in_one_pass(points.outline)
    positives, low_positive, high_positive, positive_logits = outline[:4]
    negatives, low_negative, high_negative, negative_logits = outline[4:]
    has_fit = is_possible & (positives > 0) & (negatives > 0)
    if fits_slope:
        # If a threshold parts the classes, a steeper line is always better.
        has_fit &= (low_positive < high_negative) & (low_negative < high_positive)
    # Centred and scaled, the logits give well-conditioned equations however close together.
    centre = np.where(has_fit, (positive_logits + negative_logits) / (positives + negatives), 0)
    span = np.maximum(high_positive, high_negative) - np.minimum(low_positive, low_negative)
    scale = np.where(has_fit & fits_slope, span / 4, 1)
    sums = points.loss_sums(fits_slope)

    def sums_at(line: Floats) -> Floats:
        values = {"line_centre": centre, "line_scale": scale}
        values |= {"line_height": line[0], "line_slope": line[1]}
        return np.array(evaluation.with_group_values(values).in_one_pass(sums))

    base_rate = np.where(has_fit, np.log(positives / negatives), 0)
    start = np.array([base_rate, np.full(len(centre), 0.0 if fits_slope else 1.0)])
    height, slope = _minimum(sums_at, start, has_fit)
    return Recalibration(height - slope * centre / scale, slope / scale)


def _minimum(sums_at: Callable[[Floats], Floats], start: Floats, is_open: Mask) -> Floats:
    """Each group's best line. A step that raises the loss is halved and tried again."""
    line, step = start, np.zeros_like(start)
    least_loss, found = np.full(len(is_open), np.inf), np.full_like(start, np.nan)
    for _ in range(MOST_PASSES):
        if not is_open.any():
            break
        loss, *derivatives = sums_at(line + step)
        proposed = _newton_step(derivatives)
        is_taken = is_open & (loss <= least_loss * (1 + LOSS_NOISE)) & np.isfinite(proposed).all(0)
        line = np.where(is_taken, line + step, line)
        least_loss = np.where(is_taken, loss, least_loss)
        size, length = np.abs(line).max(axis=0), np.abs(proposed).max(axis=0)
        shortened = proposed * np.minimum(1, np.maximum(size, LONGEST_STEP) / length)
        step = np.where(is_taken, shortened, step / 2)
        is_done = is_taken & (length <= LAST_STEP * np.maximum(size, 1))
        found = np.where(is_done, line + step, found)
        is_open = is_open & ~is_done
    return found


def _newton_step(derivatives: Sequence[Floats]) -> Floats:
    whole, fraction, variance, *of_slope = derivatives
    residual = whole + fraction
    if not of_slope:
        return np.array([residual / variance, np.zeros_like(residual)])
    residual_x, variance_x, variance_xx = of_slope
    mean_x = variance_x / variance
    slope = (residual_x - mean_x * residual) / (variance_xx - mean_x * variance_x)
    return np.array([residual / variance - mean_x * slope, slope])
