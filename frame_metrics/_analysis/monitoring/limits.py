"""The usual band of each window, in the metric's own unit."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from frame_metrics._analysis.changes.scale import MOST_NOISE, ROUNDING_OF_SIZE, Scale, usual_noise
from frame_metrics._analysis.monitoring.noise import WindowScores
from frame_metrics._analysis.monitoring.usual import Prediction, predict
from frame_metrics._analysis.monitoring.windows import Timetable
from frame_metrics._core.arrays import Floats, Mask, quantile_of_rows

# The square of this is still a float.
LEAST_SPREAD = 1e-150
# However wild one row is, it moves a mean by one of its standard errors, and a root of one by two.
ONE_ROW = 2.5


class UsualBand(NamedTuple):
    low: Floats
    centre: Floats
    high: Floats


def usual_band(scores: WindowScores, steps: Floats, timetable: Timetable, tail: float) -> UsualBand:
    """Arrays have a row for each series. `steps` counts the days or hours that have rows."""
    is_past = np.isfinite(scores.value) & (np.arange(len(timetable.phase)) < timetable.n_past)
    least = scores.least.min(axis=1, keepdims=True, where=is_past, initial=np.inf)
    most = scores.most.max(axis=1, keepdims=True, where=is_past, initial=-np.inf)
    band, has_end = np.empty((3, *steps.shape)), (np.isfinite(least) | np.isfinite(most)).ravel()
    # Series with an end to their range have another scale than those without.
    for some in filter(np.any, (has_end, ~has_end)):
        limits = least[some], most[some]
        found = _band(scores.at(some), is_past[some], limits, steps[some], timetable, tail)
        band[:, some] = np.clip(found, *limits)
    return UsualBand(*np.where(np.isnan(scores.value), np.nan, band))


@np.errstate(all="ignore")
def _band(
    scores: WindowScores,
    is_past: Mask,
    limits: tuple[Floats, Floats],
    steps: Floats,
    timetable: Timetable,
    tail: float,
) -> UsualBand:
    past = np.where(is_past, scores.value, np.nan)
    median, (least, most) = quantile_of_rows(past, 0.5), limits
    # A score is skewed away from the nearer end of its range, be that the good or the bad one.
    end = np.where(median - least <= most - median, least, most)
    scale = Scale.of(end, past, scores.variance)
    values = scale(past)
    prediction = predict(values, _noise(scale, scores, values, median, steps), timetable, tail)
    # In a window with few mistakes or none, no bell curve fits. So a few more rows are
    # usual: a kind of row that is expected k times goes unseen with a chance of exp(−k).
    few = -math.log(tail) / 2
    down = up = np.fmax(few * _of_wild_row(scores, is_past), ONE_ROW * np.sqrt(scores.variance))
    if scale.end is None:
        low, centre, high = (prediction.level + side * prediction.reach for side in (-1, 0, 1))
    else:
        low, centre, high = _on_log_scale(scale, prediction, np.where(end == least, 1, -1))
        # A wild row takes a score away from its end.
        down, up = down * (end != least), up * (end == least)
    low = np.minimum(low, centre - np.maximum(down, few * scores.step))
    high = np.maximum(high, centre + np.maximum(up, few * scores.step))
    # What the history has had is no news, and `mape` is infinite wherever a truth is 0.
    earlier = scores.value[:, : timetable.n_past]
    low = np.where(np.isneginf(earlier).any(axis=1, keepdims=True), -np.inf, low)
    high = np.where(np.isposinf(earlier).any(axis=1, keepdims=True), np.inf, high)
    return UsualBand(low, centre, high)


def _of_wild_row(scores: WindowScores, is_past: Mask) -> Floats:
    """How far a rare row, such as a default or a large claim, would move each window's score.

    The history's second wildest window shows that, since the wildest may have been an accident.
    """
    of_one_row = np.where(is_past, scores.variance * scores.size, np.nan)
    wild = np.where(of_one_row > MOST_NOISE * quantile_of_rows(of_one_row, 0.5), of_one_row, 0)
    return np.sqrt(np.sort(wild, axis=1)[:, -2, None] / scores.size)


def _noise(
    scale: Scale, scores: WindowScores, values: Floats, median: Floats, steps: Floats
) -> Floats:
    """Each window's variance on the scale, were there no swing."""
    measured, size, is_past = scores.variance, scores.size, ~np.isnan(values)
    if scale.end is not None:
        measured = measured / np.exp(2 * np.maximum(scale(scores.value), scale(median)))
    of_past = np.where(is_past, measured * size, np.nan)
    # If the noise is not known, all of the history's spread may be noise.
    all_spread = np.nanmean(size * (values - scale(median)) ** 2, axis=1, keepdims=True)
    is_measured = (~np.isnan(of_past)).any(axis=1, keepdims=True)
    of_one_row = np.where(is_measured, usual_noise(of_past), all_spread)
    # A window that owes its score to one wild row measures a large noise, and is held to it.
    noise = np.fmax(of_one_row / size, measured)
    usual_steps = quantile_of_rows(np.where(is_past, steps, np.nan), 0.25)
    noise += scale.noise_of_part(steps / usual_steps, of_one_row)
    rounding = ROUNDING_OF_SIZE * (np.abs(median) if scale.end is None else 1)
    return np.maximum(noise, np.maximum(rounding, LEAST_SPREAD) ** 2)


def _on_log_scale(scale: Scale, prediction: Prediction, side: Floats) -> Floats:
    """`side` is 1 where the scores lie above the scale's end, and -1 where they lie below.

    The log of a count of mistakes has a long tail towards none, which its root has not. So on that
    side the scale is a power: the root if all the spread is noise, and the log if none of it is.
    """
    assert scale.end is not None
    level, reach, of_noise = prediction
    power = np.maximum(of_noise / 2, 1e-6)
    near = np.maximum(1 - power * reach, 0) ** (1 / power)
    factors = np.array([near, np.ones_like(reach), np.exp(reach)])
    return np.sort(scale.end + side * (np.exp(level) * factors - scale.offset), axis=0)
