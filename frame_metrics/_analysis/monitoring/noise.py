"""How far its own rows let each window's score vary, where that follows from sums.

Nothing here depends on other windows or on the order of the rows. So later rows revise nothing,
and every host gives the same limits.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from frame_metrics._analysis.intervals.derived import Derived
from frame_metrics._analysis.intervals.from_sums import MOST_PRODUCTS
from frame_metrics._analysis.intervals.moments import ScoreMoments
from frame_metrics._analysis.intervals.percentiles import Scored
from frame_metrics._analysis.intervals.unit_sums import UnitSums
from frame_metrics._core.arrays import Floats, Ints, Mask
from frame_metrics._core.columns import Column
from frame_metrics._core.products import Product, products_of
from frame_metrics._core.rounding import ROUNDING
from frame_metrics._core.terms import ONE, Term, total
from frame_metrics._core.weights import effective_size
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.definition import ChosenMetric
from frame_metrics._declaration.intervals import Resample
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.influence import influence_of, sums_behind, weight_sums
from frame_metrics._evaluation.quotient import as_quotient

# That of a variance, among the moments.
SECOND = 2


class WindowScores(NamedTuple):
    """One metric of one model, in each group."""

    value: Floats
    # How many rows of equal weight would be as precise.
    size: Floats
    # NaN where it is not known.
    variance: Floats
    # How far one more row could move a score that counts rows, and otherwise 0.
    step: Floats
    # The range that the window's rows allow the score, be that the metric's or a narrower one.
    least: Floats
    most: Floats

    def at(self, chosen: Ints | Mask) -> WindowScores:
        return WindowScores(*(numbers[chosen] for numbers in self))


def schedule_noise(evaluation: Evaluation, chosen: ChosenMetric, metric: BoundMetric) -> None:
    """Put the sums on the pass that computes the scores."""
    inputs = metric.plan.inputs
    evaluation.schedule((total(ONE, inputs.used), *weight_sums(inputs), *_extremes(chosen, metric)))
    evaluation.schedule(product.sum for product in _products(metric) or ())


@np.errstate(all="ignore")
def with_noise(
    evaluation: Evaluation,
    chosen: ChosenMetric,
    metric: BoundMetric,
    value: Floats,
    clusters: Sequence[Column],
) -> WindowScores:
    inputs = metric.plan.inputs
    size = effective_size(*evaluation.in_one_pass(weight_sums(inputs)[:SECOND]))
    least, most = (np.full(len(value), float(end)) for end in chosen.range)
    if extremes := _extremes(chosen, metric):
        lowest, highest = evaluation.in_one_pass(extremes)
        least[lowest >= 0], most[(lowest >= 0) & (highest <= 1 + ROUNDING)] = 0, 1
    if _products(metric) is None:
        return WindowScores(value, size, np.nan * size, np.zeros(len(value)), least, most)
    influence = influence_of(evaluation, metric.plan)
    moments = ScoreMoments.of(evaluation, influence, inputs, may_reread=False, order=SECOND)
    variance = moments.variance
    if clusters:
        derived = Derived(evaluation, Scored(metric, Resample(), value), influence, [], False)
        # Clusters alone would show no noise in a window that has only one, such as a day.
        variance = np.maximum(variance, UnitSums.of([derived], clusters).variance(0))
    variance = np.where(np.isfinite(variance), variance, np.nan)
    return WindowScores(value, size, variance, np.nan_to_num(influence.step), least, most)


def _extremes(chosen: ChosenMetric, metric: BoundMetric) -> tuple[Term, ...]:
    """A mean of predictions declares no range, but its rows show if they are risks or amounts."""
    is_open = np.isinf(chosen.range).all() and chosen.definition.best is None
    quotient = as_quotient(metric.plan.value) if is_open else None
    return quotient.extremes if quotient else ()


def _products(metric: BoundMetric) -> Sequence[Product] | None:
    """None where the variance would cost as much as the score again, or cannot be derived."""
    sums = sums_behind(metric.plan, may_rank=False)
    if sums is None or len(products := products_of(sums, SECOND)) > MOST_PRODUCTS:
        return None
    return products
