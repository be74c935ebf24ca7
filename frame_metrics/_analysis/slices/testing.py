"""From what a metric declares about slices to the test that the search uses."""

from __future__ import annotations

import numpy as np

from frame_metrics._analysis.slices.contrasts import Contrast, Proportions, Rankings, Ratios
from frame_metrics._analysis.slices.risks import RiskRatios, miscalibration
from frame_metrics._core.arrays import Floats
from frame_metrics._core.errors import MetricsError
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.definition import ChosenMetric
from frame_metrics._declaration.slices import (
    FOR_PROBABILITIES,
    NoSlices,
    ObservedOverExpected,
    RankedRows,
    RiskRows,
    RowParts,
    SliceTest,
)
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.inputs import PREDICTION


def slice_test(metric: ChosenMetric) -> SliceTest:
    policy = metric.definition.slices
    if isinstance(policy, NoSlices):
        raise MetricsError(
            f"worst_slices cannot test {metric.name}: it is no mean loss, rate of errors or AUC, "
            "so a slice could stand out by its size or its mix of truths alone. "
            f"Search by {policy.instead}, then score the slices found with evaluate. "
            + FOR_PROBABILITIES
        )
    return policy


def contrast_for(metric: ChosenMetric, bound: BoundMetric, rows: Rows) -> Contrast | None:
    """The test for rows that are all used, or None where they give the metric no answer."""
    evidence = slice_test(metric).evidence(bound, rows)
    if isinstance(evidence, RankedRows):
        if evidence.positive.all() or not evidence.positive.any():
            return None
        return Rankings(evidence.positive, evidence.scores, evidence.weights)
    if isinstance(evidence, RiskRows):
        if not evidence.probabilities.any():
            return None
        return RiskRatios(evidence.positive, evidence.probabilities, evidence.weights)
    losses, bases = finite_losses(metric, bound, evidence), evidence.bases
    if not bases.any():
        return None
    is_share = ((bases == 0) | (bases == 1)) & ((losses == 0) | (losses == bases))
    if is_share.all():
        return Proportions(losses, bases)
    return Ratios(losses, bases, is_signed=metric.definition.best is not None)


def finite_losses(metric: ChosenMetric, bound: BoundMetric, parts: RowParts) -> Floats:
    """What each row adds to the metric, turned so that 0 is the best."""
    values, bases = parts.values, parts.bases
    if n_infinite := np.sum(~np.isfinite(values)):
        ways_out = ", ".join(filter(None, ["Filter those rows out", parts.if_infinite]))
        raise MetricsError(
            f"{metric.name} of {bound.plan.inputs.columns_in(PREDICTION)[0]} is infinite in "
            f"{n_infinite:,} of the rows, so slices cannot be compared. {ways_out}."
        )
    direction, best = metric.definition.direction, metric.definition.best
    return bases - values if direction == "maximize" else values - (best or 0) * bases


def badness(metric: ChosenMetric, values: Floats) -> Floats:
    """The metric's values on the scale on which slices are ranked."""
    if isinstance(metric.definition.slices, ObservedOverExpected):
        # A slice that was found lacks an answer only if its positives all had a probability of 0.
        return np.nan_to_num(miscalibration(values, np.ones(len(values))), nan=1.0)
    return metric.definition.as_loss(values)
