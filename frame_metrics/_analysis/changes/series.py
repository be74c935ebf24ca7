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
from frame_metrics._core.arrays import Floats, Ints
from frame_metrics._declaration.definition import ChosenMetric

N_PARTS = 16
# A period's noise counts towards that of the others as at most this many times the median.
MOST_NOISE = 10
# A score with a sign has no "twice as bad". A move of so many times the rows' spread stands in.
GROSS_BIAS = 4
# Differences below these shares of the scores' size and of their range are rounding.
ROUNDING_OF_SIZE, ROUNDING_OF_RANGE = 1e-9, 1e-5


@dataclass(frozen=True)
class Scale:
    """The log of a score's distance from one end of its range, or else the score itself.

    That end is the best one where there is such an end, so that twice the loss, or twice the share
    of wrong answers, is always the same step.
    """

    end: float | None = None
    # Added to the distance, so that a period without errors or events has a log.
    offset: float = 0.0

    @classmethod
    def of(cls, metric: ChosenMetric, scores: Floats, variances: Floats) -> Scale:
        """The offset is about the sampling noise of a period with a low score."""
        low, high = metric.range
        end = high if metric.definition.direction == "maximize" and high < math.inf else low
        if math.isinf(end):
            return cls()
        distances = np.abs(scores - end)
        if not (is_off := distances > ROUNDING_OF_SIZE * abs(end)).any():
            return cls(end, 1.0)
        noise = np.median(np.sqrt(variances[is_off]) / distances[is_off])
        offset = np.quantile(distances[is_off], 0.2) * np.clip(noise, 0.01, 1)
        # Where some periods have no error at all, the least distance is that of about one.
        return cls(end, float(offset if is_off.all() else max(offset, distances[is_off].min() / 2)))

    def __call__(self, scores: Floats) -> Floats:
        return scores if self.end is None else np.log(np.abs(scores - self.end) + self.offset)

    def excess(self, scores: Floats, means_of_parts: Floats) -> Floats:
        """How many times as far from the end the scores are as the means of their parts, or 1.

        A ratio of sums is no mean of its parts. Yet if one part has the period's only event,
        leaving that part out must take the score all the way to the end.
        """
        if self.end is None:
            return np.ones(len(scores))
        whole, parts = np.abs(scores - self.end), np.abs(means_of_parts - self.end)
        return np.divide(
            whole, parts, out=np.ones(len(scores)), where=(parts > 0) & (parts < whole)
        )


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
        scale = Scale.of(metric, scores, _jackknife(shifts))
        values = scale(scores)
        left_out = [
            np.clip(scores[:, None] + moved * scale.excess(scores, mean)[:, None], *metric.range)
            for moved, mean in dealt
        ]
        measured = np.max([_jackknife(scale(one) - values[:, None]) for one in left_out], axis=0)
        freedoms = np.maximum(np.isfinite(shifts).sum(axis=1) - 1, 0)
        of_one_row = _usual((measured * sizes)[freedoms > 0])
        usual = of_one_row / sizes
        rounding = ROUNDING_OF_SIZE * np.abs(values).max() + ROUNDING_OF_RANGE * np.ptp(values)
        # A period that owes its score to one wild row measures a large noise, and is held to it.
        noise = np.max([usual, measured, _around(measured * sizes, 5, 0.5) / sizes], axis=0)
        noise += _of_short_periods(sizes, of_one_row if scale.end is None else min(of_one_row, 2))
        noise = np.maximum(noise, (rounding or 1) ** 2 * np.median(sizes) / sizes)
        # The log of a noisy score is too low on average. And a score such as the greatest error
        # depends on the number of rows, which shows as a gap between the parts and the whole.
        gap = np.median(scale(np.where(np.isnan(mean_of_parts), scores, mean_of_parts)) - values)
        of_log = np.minimum(usual, np.sqrt(usual)) * (scale.end is not None)
        biases = np.array([of_log, gap / math.log(N_PARTS) * np.log(sizes / np.median(sizes))])
        doubling = GROSS_BIAS * math.sqrt(of_one_row) if scale.end is None else math.log(2)
        return cls(places, scale, values, noise, int(freedoms.sum()), biases, doubling)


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


def _usual(variances: Floats) -> float:
    if not (variances > 0).any():
        return 0.0
    return float(np.minimum(variances, MOST_NOISE * np.median(variances[variances > 0])).mean())


def _around(values: Floats, width: int, quantile: float) -> Floats:
    """A quantile of the values within `width` periods around each."""
    padded = np.pad(values, width // 2, mode="reflect")
    found: Floats = np.quantile(sliding_window_view(padded, width), quantile, axis=1)
    return found


def _of_short_periods(sizes: Floats, of_one_row: float) -> Floats:
    """A week that has rows on only some days, as the first often does, may hold only a weekend.

    Its score may then be off by about half the spread of single rows, however many it has.
    """
    lacking = 1 - np.minimum(sizes / _around(sizes, 9, 0.25), 1)
    return of_one_row * (lacking / 2) ** 2
