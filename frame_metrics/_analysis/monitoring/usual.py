"""What the history says of any later window: its level, and how far it may stray.

A score is a level, a swing that a window's rows share, and the noise of those rows. Arrays have a
row for each series and a column for each window. Only the history's windows are fitted.
"""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from frame_metrics._analysis.monitoring.windows import Timetable
from frame_metrics._core.arrays import Floats, Mask

# A history needs so many windows with a score. Each further level that is fitted needs one more.
FEWEST_WINDOWS = 8
# A weekday or a time of day has a level of its own once it has come so often.
FEWEST_IN_A_PHASE = 2
ITERATIONS = 5
MOST_CORRELATION = 0.95
# However alike its windows are, a history is taken to tell as much as so many independent ones.
FEWEST_INDEPENDENT = 3


class Prediction(NamedTuple):
    level: Floats
    # How far from its level a window may lie on either side.
    reach: Floats
    # The share of its variance that is the noise of its rows.
    of_noise: Floats


def predict(values: Floats, noise: Floats, timetable: Timetable, tail: float) -> Prediction:
    """Student's prediction limits, which leave a chance of `tail` on each side.

    `values` are NaN outside the history, and every series has at least FEWEST_WINDOWS.
    """
    plain = _predict(values, noise, replace(timetable, phase=0 * timetable.phase), tail)
    if not timetable.phase.any():
        return plain
    rhythmic = _predict(values, noise, timetable, tail)
    # A rhythm costs degrees of freedom, so it is kept only if it narrows the band even so.
    gains = np.where(np.isnan(values), np.nan, np.log(plain.reach / rhythmic.reach))
    is_better = (np.nansum(gains, axis=1, keepdims=True) > 0) & ~np.isnan(rhythmic.reach)
    return Prediction(*np.where(is_better, rhythmic, plain))


def _predict(values: Floats, noise: Floats, timetable: Timetable, tail: float) -> Prediction:
    """With a level for each phase. The reach is NaN where the history is too short for that."""
    past, by_phase = slice(timetable.n_past), timetable.by_phase
    is_known = ~np.isnan(values[:, past])
    known, known_noise = np.where(is_known, values[:, past], 0), noise[:, past]
    in_phase, count = by_phase(is_known), _sum(is_known)
    n_levels = _sum(is_known / np.maximum(in_phase[:, past], 1)).round()
    freedom = count - n_levels

    # The swing and the levels depend on each other, since both say how much each window weighs.
    weights = is_known * 1.0
    for _ in range(ITERATIONS):
        levels = by_phase(weights * known) / by_phase(weights)
        residuals = np.where(is_known, known - levels[:, past], 0)
        beyond_noise = np.where(is_known, residuals**2 * count / freedom - known_noise, 0)
        shares = (weights / _sum(weights)) ** 2
        swing = np.maximum(_sum(shares * beyond_noise) / _sum(shares), 0)
        weights = np.where(is_known, 1 / (swing + known_noise), 0)

    correlations = _correlations(residuals * np.sqrt(weights), count, timetable.overlap)
    # So many windows in a row tell as much as one does, of a level and of a variance.
    run, run_of_squares = (1 + 2 * _sum(correlations**power) for power in (1, 2))
    run = np.minimum(run, count / FEWEST_INDEPENDENT)
    # Noise can hide a swing, so no window is trusted more than those of the history were.
    variance = np.maximum(swing + noise, count / _sum(weights))
    # Windows that are alike show less than their true spread.
    variance *= (count - 1) / (count - run)
    variance += 1 / by_phase(weights) + (run - 1) / _sum(weights)
    # With less freedom than the shortest history has, no break would reach the limits.
    deviate = -stdtrit(np.maximum(freedom / run_of_squares, FEWEST_WINDOWS - 1), tail)
    reach = deviate * np.sqrt(variance)
    is_enough = (in_phase >= FEWEST_IN_A_PHASE) & (freedom >= FEWEST_WINDOWS - 1)
    return Prediction(levels, np.where(is_enough, reach, np.nan), noise / (swing + noise))


def _correlations(residuals: Floats, count: Floats, overlap: float) -> Floats:
    """Of windows that lie 1, 2, ... apart: as seen, and at least as if each followed the last."""
    width = residuals.shape[1]
    sums = np.fft.irfft(np.abs(np.fft.rfft(residuals, 2 * width)) ** 2)[:, :width]
    seen = np.nan_to_num(sums[:, 1:] / sums[:, :1])
    # A short series shows too low a correlation, since its mean follows the swing. And too low an
    # estimate costs more false alarms than too high a one saves, so its error is added too.
    first = seen[:, :1]
    first = first + (1 + 4 * first) / count + np.sqrt((1 - first**2) / count)
    first = np.clip(first, overlap, MOST_CORRELATION)
    return np.maximum(seen * np.cumprod(seen > 0, axis=1), first ** np.arange(1, width))


def _sum(values: Floats | Mask) -> Floats:
    return values.sum(axis=1, keepdims=True)
