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
from frame_metrics._core.arrays import Floats
from frame_metrics._core.columns import Column
from frame_metrics._core.products import Product, products_of
from frame_metrics._core.terms import ONE, total
from frame_metrics._core.weights import effective_size
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.intervals import Resample
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.influence import influence_of, sums_behind, weight_sums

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


def schedule_noise(evaluation: Evaluation, metric: BoundMetric) -> None:
    """Put the sums on the pass that computes the scores."""
    inputs = metric.plan.inputs
    evaluation.schedule((total(ONE, inputs.used), *weight_sums(inputs)))
    evaluation.schedule(product.sum for product in _products(metric) or ())


@np.errstate(all="ignore")
def with_noise(
    evaluation: Evaluation, metric: BoundMetric, value: Floats, clusters: Sequence[Column]
) -> WindowScores:
    inputs = metric.plan.inputs
    size = effective_size(*evaluation.in_one_pass(weight_sums(inputs)[:SECOND]))
    if _products(metric) is None:
        return WindowScores(value, size, np.full(len(value), np.nan), np.zeros(len(value)))
    influence = influence_of(evaluation, metric.plan)
    moments = ScoreMoments.of(evaluation, influence, inputs, may_reread=False, order=SECOND)
    variance = moments.variance
    if clusters:
        derived = Derived(evaluation, Scored(metric, Resample(), value), influence, [], False)
        # Clusters alone would show no noise in a window that has only one, such as a day.
        variance = np.maximum(variance, UnitSums.of([derived], clusters).variance(0))
    variance = np.where(np.isfinite(variance), variance, np.nan)
    return WindowScores(value, size, variance, np.nan_to_num(influence.step))


def _products(metric: BoundMetric) -> Sequence[Product] | None:
    """None where the variance would cost as much as the score again, or cannot be derived."""
    sums = sums_behind(metric.plan, may_rank=False)
    if sums is None or len(products := products_of(sums, SECOND)) > MOST_PRODUCTS:
        return None
    return products
