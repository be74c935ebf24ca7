"""How large a fault must be to matter. On many rows, a test also finds those that do not."""

from __future__ import annotations

import math

from frame_metrics._display.metric_facts import MetricFacts

# A fault matters if mending it would remove this share of the model's loss.
LEAST_GAIN = 0.01
# Small values and rare events add little to a loss, however wrong they are. So a fault also
# matters if it is off by this factor in its own rows.
LEAST_FACTOR = 1.15
LEAST_FACTOR_OF_SLOPE = 1.25
# A change of the mean error matters from this share of the model's mean absolute error.
LEAST_SHIFT = 0.25
# Any other change matters from this factor.
LEAST_FACTOR_OF_CHANGE = 1.1


def factor(value: float, other: float) -> float:
    """The larger of two sizes over the smaller."""
    low, high = sorted([value, other])
    return high / low if low > 0 else 1.0 if low == high else math.inf


def shortfall(facts: MetricFacts, score: float) -> float:
    """How far a score is from the best possible, such as 0.2 for an accuracy of 0.8."""
    best = facts.range[1] if facts.direction == "maximize" else facts.range[0]
    return abs(score - best) if math.isfinite(best) else abs(score)
