"""A metric's scores by period, on a scale where their noise is even, with the size of that noise.

Each period's rows are dealt into random parts. How far the parts' scores differ shows the
sampling noise of any metric, without resampling.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from frame_metrics._analysis.changes.pooling import Pooled
from frame_metrics._analysis.changes.scale import ROUNDING_OF_SIZE, Scale, usual_noise
from frame_metrics._core.arrays import Floats, Ints
from frame_metrics._declaration.definition import ChosenMetric

N_PARTS = 16
# A score with a sign has no "twice as bad". A move of so many times the rows' spread stands in.
GROSS_BIAS = 4
# Differences below this share of the scores' range are rounding.
ROUNDING_OF_RANGE = 1e-5


@dataclass(frozen=True)
class Series:
    """The periods that have a finite score."""

    # Their places among all periods.
    places: Ints
    scale: Scale
    # On that scale: their scores, and the variance that each would have by its rows alone.
    values: Floats
    noise: Floats
    # The degrees of freedom with which that noise was measured.
    freedom: int
    # A row for each way in which the periods' sizes alone may move their scores, and about how far.
    biases: Floats
    # On that scale, a change that makes the model twice as bad.
    doubling: float

    @classmethod
    def of(cls, metric: ChosenMetric, periods: Pooled, dealings: Sequence[Pooled]) -> Series | None:
        """None if there are not two scores to compare.

        A dealing has a row for each period and a column for each part. The first is that of the
        rows. One of whole clusters may follow, and the greater noise then counts.
        """
        places = np.flatnonzero(np.isfinite(periods.value) & (periods.weight > 0))
        if len(places) < 2:
            return None
        scores, sizes = periods.value[places], periods.size[places]
        dealt = [_shifts(parts.value[places], parts.weight[places]) for parts in dealings]
        shifts, mean_of_parts = dealt[0]
        scale = Scale.of(_best_end(metric), scores, _jackknife(shifts))
        values = scale(scores)
        left_out = [
            np.clip(scores[:, None] + moved * scale.excess(scores, mean)[:, None], *metric.range)
            for moved, mean in dealt
        ]
        measured = np.max([_jackknife(scale(one) - values[:, None]) for one in left_out], axis=0)
        freedoms = np.maximum(np.isfinite(shifts).sum(axis=1) - 1, 0)
        of_one_row = usual_noise(np.where(freedoms > 0, measured * sizes, np.nan)).item()
        usual = of_one_row / sizes
        rounding = ROUNDING_OF_SIZE * np.abs(values).max() + ROUNDING_OF_RANGE * np.ptp(values)
        # A period that owes its score to one wild row measures a large noise, and is held to it.
        noise = np.max([usual, measured, _around(measured * sizes, 5, 0.5) / sizes], axis=0)
        noise += scale.noise_of_part(sizes / _around(sizes, 9, 0.25), of_one_row)
        noise = np.maximum(noise, (rounding or 1) ** 2 * np.median(sizes) / sizes)
        # The log of a noisy score is too low on average. And a score such as the greatest error
        # depends on the number of rows, which shows as a gap between the parts and the whole.
        gap = np.median(scale(np.where(np.isnan(mean_of_parts), scores, mean_of_parts)) - values)
        of_log = np.minimum(usual, np.sqrt(usual)) * (scale.end is not None)
        biases = np.array([of_log, gap / math.log(N_PARTS) * np.log(sizes / np.median(sizes))])
        doubling = GROSS_BIAS * math.sqrt(of_one_row) if scale.end is None else math.log(2)
        return cls(places, scale, values, noise, int(freedoms.sum()), biases, doubling)


def _best_end(metric: ChosenMetric) -> float:
    """So that twice the loss, or twice the share of wrong answers, is always the same step."""
    low, high = metric.range
    return high if metric.definition.direction == "maximize" and high < math.inf else low


def _shifts(scores: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """How far leaving out each part moves the mean of a period's parts, and that mean.

    A shift is NaN for a part that has no score, and for a period's only part.
    """
    is_scored = np.isfinite(scores) & (weights > 0)
    scores, weights = np.where(is_scored, scores, 0), np.where(is_scored, weights, 0)
    with np.errstate(invalid="ignore", divide="ignore"):
        shares = weights / weights.sum(axis=1, keepdims=True)
        mean = (shares * scores).sum(axis=1, keepdims=True)
        shifts = (mean - scores) * shares / (1 - shares)
    return np.where(is_scored & (shares < 1), shifts, np.nan), mean[:, 0]


def _jackknife(shifts: Floats) -> Floats:
    """Each period's variance. It is 0 where that cannot be measured."""
    count = np.maximum(np.isfinite(shifts).sum(axis=1), 1)
    variances: Floats = np.nansum(shifts**2, axis=1) * (count - 1) / count
    return variances


def _around(values: Floats, width: int, quantile: float) -> Floats:
    """A quantile of the values within `width` periods around each."""
    padded = np.pad(values, width // 2, mode="reflect")
    found: Floats = np.quantile(sliding_window_view(padded, width), quantile, axis=1)
    return found
