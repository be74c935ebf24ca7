"""How far one more event would move a score that rests on few of them, or on none.

After one default, resamples hold up to three, but the true number may be 5.6. After none, they hold
none. So each end of an interval allows for a few more events, and this module finds their size.
"""

from __future__ import annotations

import numpy as np

from frame_metrics._analysis.intervals.spread import ROUNDING, Sides
from frame_metrics._core.arrays import Floats

# From this many events on, the allowance would widen an interval by under 5%.
MANY_EVENTS = 30
# This many events are enough to show their size. With fewer, the next may be a whole unit.
TELLING_EVENTS = 10


@np.errstate(all="ignore")
def event_sizes(
    estimate: Floats, resamples: Floats, limits: Sides, units: Floats, row: Sides, clump: Sides
) -> Sides:
    """From each group's resamples, the limits of its score, and its effective number of units.

    One made-up row moves the score by `row`, and as many as its class has in a unit by `clump`.
    """
    variance, skewness = _moments(resamples)
    ahead = np.abs(limits - estimate)
    behind = ahead[::-1]
    # k events of size s move a score k × s from its limit, with a variance of k × s². So k is:
    events = np.where(behind <= ROUNDING * np.abs(estimate), 0, behind**2 / variance)
    by_distance = np.where(events < MANY_EVENTS, variance / behind - variance / ahead, 0)
    by_distance[events == 0] = 0
    # Their skewness is 1 / √k. That reveals them also where many small values hide the limit.
    skewed = np.array([-skewness, skewness])
    by_skewness = np.where(skewed > MANY_EVENTS**-0.5, skewed * np.sqrt(variance), 0)
    seen = np.fmax(row, np.fmax(by_distance, by_skewness))
    at_the_limit = _unit_at_the_limit(ahead, units)
    as_single_rows = np.fmin(events, variance / row**2)
    return np.fmax(_between(seen, at_the_limit, events), _between(seen, clump, as_single_rows))


@np.errstate(invalid="ignore")
def size_of_reversal(difference: Floats, limits: tuple[float, float], units: Floats) -> Sides:
    """Where a model wins every unit by the widest margin, the size of a unit that it loses."""
    widest = limits[1] - limits[0]
    ahead = np.array([widest + difference, widest - difference])
    return np.where(
        ahead[::-1] <= ROUNDING * np.abs(difference), _unit_at_the_limit(ahead, units), 0
    )


def _unit_at_the_limit(ahead: Sides, units: Floats) -> Sides:
    # With 2 added, the end after no event at all is within 1% of the exact binomial bound.
    return np.where(np.isfinite(ahead), ahead / (units + 2), 0)


def _between(seen: Sides, whole_unit: Sides, events: Sides) -> Sides:
    """An event's size: a whole unit if none was seen, and nearer to `seen` with each that was."""
    trust = np.fmin(events / TELLING_EVENTS, 1)
    return np.fmax(seen, seen**trust * whole_unit ** (1 - trust))


def _moments(resamples: Floats) -> tuple[Floats, Floats]:
    """The variance and the skewness of the resamples that have a finite answer."""
    is_known = np.isfinite(resamples)
    count, off = is_known.sum(axis=1), np.where(is_known, resamples, 0)
    off -= (off.sum(axis=1) / count)[:, None]
    off *= is_known
    variance = np.einsum("gr,gr->g", off, off) / count
    off /= np.sqrt(variance)[:, None]
    return variance, np.einsum("gr,gr,gr->g", off, off, off) / count
