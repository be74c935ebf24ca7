"""The tests behind the findings. They need only the scores and intervals of a report's tables."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from frame_metrics._core.arrays import Floats, Mask
from frame_metrics._display.metric_facts import MetricFacts

# Limits on the degrees of freedom. The first is low, since there may be few blocks or clusters.
FREEDOM_OF_BLOCKS = 15
MOST_FREEDOM = 100


@dataclass(frozen=True)
class Scores:
    """One metric of one model, in some groups."""

    facts: MetricFacts
    value: Floats
    low: Floats
    high: Floats
    # The rows or units of each group.
    size: Floats
    level: float
    is_dependent: bool

    @property
    def is_testable(self) -> Mask:
        return np.isfinite(self.value + self.low + self.high)

    @property
    def freedom(self) -> Floats:
        return np.clip(self.size - 1, 1, FREEDOM_OF_BLOCKS if self.is_dependent else MOST_FREEDOM)

    def errors(self, upwards: Mask | bool) -> Floats:
        """Standard errors, from one side of the intervals, since they can be lopsided."""
        reach = np.where(upwards, self.high - self.value, self.value - self.low)
        return reach / stdtrit(self.freedom, (1 + self.level) / 2)

    def is_worse(self, value: Floats, other: Floats) -> Mask:
        return self.facts.as_loss(value) > self.facts.as_loss(other)

    @property
    def n_sides(self) -> int:
        """A metric with a target can be worse in either direction."""
        return 1 if self.facts.target is None else 2


@np.errstate(all="ignore")
def chance_off_target(scores: Scores, target: float) -> Floats:
    """The two-sided p-value of each score against a fixed value."""
    gap = np.abs(scores.value - target) / scores.errors(upwards=scores.value < target)
    return np.nan_to_num(2 * stdtr(scores.freedom, -gap), nan=1.0)


@np.errstate(all="ignore")
def chance_worse_than_others(scores: Scores) -> Floats:
    """For each group, the p-value of its being worse than the mean of the others, uncorrected.

    What the groups share, such as a bad day, cancels in their difference. The test still counts it
    as noise, and so errs on the side of caution.
    """
    size = np.where(scores.is_testable, scores.size, 0)
    size_of_others = size.sum() - size

    def sum_of_others(parts: Floats) -> Floats:
        parts = np.where(scores.is_testable, parts, 0)
        return parts.sum() - parts

    others = sum_of_others(size * scores.value) / size_of_others
    is_above = scores.value > others
    rising, falling = (sum_of_others((size * scores.errors(up)) ** 2) for up in (True, False))
    variance_of_others = np.where(is_above, rising, falling) / size_of_others**2
    error = np.sqrt(scores.errors(upwards=~is_above) ** 2 + variance_of_others)
    chance = scores.n_sides * stdtr(scores.freedom, -np.abs(scores.value - others) / error)
    is_claimed = scores.is_testable & scores.is_worse(scores.value, others)
    return np.where(is_claimed, np.nan_to_num(chance, nan=1.0), 1.0)
