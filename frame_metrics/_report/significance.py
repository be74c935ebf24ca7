"""The tests behind the findings. They need only the scores and intervals of its tables."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from frame_metrics._core.arrays import Floats, Mask
from frame_metrics._display.metric_facts import MetricFacts

# An interval from blocks or clusters may rest on few of them, and then says little of far tails.
FREEDOM_OF_BLOCKS = 15
MOST_FREEDOM = 100
# With fewer, the swing between periods cannot be measured.
FEWEST_PERIODS = 6
MOST_CORRELATION = 0.9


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
        return np.vectorize(self.facts.as_loss)(value) > np.vectorize(self.facts.as_loss)(other)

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

    What the groups share, such as a bad day, cancels in their difference. It is counted as if it
    did not, so the test errs on the side of caution.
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


class Stretch(NamedTuple):
    """Neighbouring periods, by the places of the first and the last."""

    first: int
    last: int
    mean: float
    mean_of_others: float
    # Corrected for all the stretches that were tried.
    chance: float


@np.errstate(all="ignore")
def worst_stretch(scores: Scores) -> Stretch | None:
    """The periods that are most clearly worse than the others, or None if none is worse.

    A stretch must stand out twice: from the noise within the periods, and from the swing between
    them, which holds whatever the rows of a time have in common.
    """
    places = np.flatnonzero(scores.is_testable)
    count, values = len(places), scores.value[places]
    weights = np.minimum(scores.size[places], np.median(scores.size[places]))
    first, last = np.triu_indices(count)
    leaves_enough = last - first < count - max(3, count // 4)
    first, last = first[leaves_enough], last[leaves_enough]
    inside = (first[:, None] <= np.arange(count)) & (np.arange(count) <= last[:, None])
    own, others = (side * weights / (side @ weights)[:, None] for side in (inside, ~inside))
    is_worse = scores.is_worse(own @ values, others @ values)
    if not is_worse.any():
        return None
    # Losses swing by factors, so that a high one is less of a surprise than a low one.
    is_loss = scores.facts.direction != "maximize" and (values > 0).all()
    even = np.log(values) if is_loss else values
    contrasts = own - others
    clarity = np.abs(contrasts @ even) / np.sqrt(contrasts**2 @ (1 / weights))
    best = int(np.argmax(np.where(is_worse, clarity, -1)))
    contrast = contrasts[best]
    residuals = even - np.where(inside[best], own[best] @ even, others[best] @ even)
    between = _chance_by_swing(contrast, even, residuals, weights)

    # Each period's interval counts on the side that faces the periods it is held against.
    is_lower = inside[best] == (contrast @ values < 0)
    errors = np.where(is_lower, scores.errors(True)[places], scores.errors(False)[places])
    error = np.sqrt(contrast**2 @ errors**2)
    freedom = min(scores.freedom[places][inside[best]].sum(), MOST_FREEDOM)
    within = stdtr(freedom, -abs(contrast @ values) / error)
    chance = float(np.maximum(between, within)) * scores.n_sides * len(first)
    means = float(own[best] @ values), float(others[best] @ values)
    return Stretch(int(places[first[best]]), int(places[last[best]]), *means, chance)


def _chance_by_swing(contrast: Floats, values: Floats, residuals: Floats, weights: Floats) -> float:
    """Student's test of a contrast of periods whose residuals are an AR(1) series."""
    count, scaled = len(values), residuals * np.sqrt(weights)
    seen = np.nan_to_num(scaled[1:] @ scaled[:-1] / (scaled @ scaled))
    # Fitting two means takes about this much from the correlation that a short series shows.
    correlation = np.clip(seen + 2 * (1 + 4 * max(seen, 0)) / count, 0, MOST_CORRELATION)
    lags = np.abs(np.subtract.outer(np.arange(count), np.arange(count)))
    parts = contrast / np.sqrt(weights)
    variance = scaled @ scaled / (count - 2) * (parts @ correlation**lags @ parts)
    freedom = (count - 2) * (1 - correlation**2) / (1 + correlation**2)
    return float(stdtr(max(freedom, 2), -abs(contrast @ values) / np.sqrt(variance)))
