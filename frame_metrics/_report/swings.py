"""Tests that take a score's swing from period to period for its noise.

That swing includes what the rows of a period share, which the spread within it does not show.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.special import stdtr

from frame_metrics._core.arrays import Floats
from frame_metrics._report.significance import MOST_FREEDOM, Scores

# The swing needs this many periods to be measured. Correlated periods count for less than one.
FEWEST_PERIODS = 6
# The scores of fewer rows are too skewed, and some are biased.
FEWEST_ROWS = 10
MOST_CORRELATION = 0.9
# What the rows of a time share, such as a storm, has heavier tails than each row's noise. It is
# modelled as Student's t with this many degrees of freedom, a number found by simulation.
FREEDOM_OF_SHARED = 10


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

    A stretch must stand out twice: from the noise within the periods, and from the swing between.
    """
    places = np.flatnonzero(scores.is_testable)
    count, values = len(places), scores.value[places]
    weights = np.minimum(scores.size[places], np.median(scores.size[places]))
    first, last = np.triu_indices(count)
    leaves_enough = last - first < count - max(3, count // 4)
    first, last = first[leaves_enough], last[leaves_enough]
    # From here on, a matrix has a row for each stretch and a column for each period.
    inside = (first[:, None] <= np.arange(count)) & (np.arange(count) <= last[:, None])
    stretch, others = (side * weights / (side @ weights)[:, None] for side in (inside, ~inside))
    is_worse = scores.is_worse(stretch @ values, others @ values)
    if not is_worse.any():
        return None
    # A loss varies in proportion to its size, so losses are compared on the log scale.
    is_loss = scores.facts.direction != "maximize" and (values > 0).all()
    evened = np.log(values) if is_loss else values
    contrasts = stretch - others
    clarity = np.abs(contrasts @ evened) / np.sqrt(contrasts**2 @ (1 / weights))
    best = int(np.argmax(np.where(is_worse, clarity, -1)))
    contrast, gap = contrasts[best], contrasts[best] @ values

    rising, falling = scores.errors(upwards=True)[places], scores.errors(upwards=False)[places]
    # Intervals can be lopsided, so each period uses the half that points across the gap.
    errors = np.where(inside[best] == (gap < 0), rising, falling)
    freedom = np.minimum(scores.freedom[places][inside[best]].sum(), MOST_FREEDOM)
    within = stdtr(freedom, -abs(gap) / np.sqrt(contrast**2 @ errors**2))

    residuals = evened - np.where(inside[best], stretch[best] @ evened, others[best] @ evened)
    noise = (rising + falling) / 2 / (values if is_loss else 1)
    shared = np.clip(1 - (weights @ noise**2) / (weights @ residuals**2), 0, 1)
    between = _chance(contrast @ evened, contrast, residuals, weights, n_means=2, shared=shared)

    chance = float(np.max([between, within])) * scores.n_sides * len(first)
    means = float(stretch[best] @ values), float(others[best] @ values)
    return Stretch(int(places[first[best]]), int(places[last[best]]), *means, chance)


@np.errstate(all="ignore")
def gaps_within_periods(values: Floats, sizes: Floats) -> tuple[Floats, Floats]:
    """For each group: how far its score lies above that of the others, and the one-sided p-value.

    Both arguments have a row for each group and a column for each period. A group is compared with
    the others of the same period, so that what they share cancels.
    """
    sizes = np.where(np.isfinite(values) & (sizes >= FEWEST_ROWS), sizes, 0)
    totals = np.where(sizes > 0, values * sizes, 0)
    other_sizes = sizes.sum(axis=0) - sizes
    differences = values - (totals.sum(axis=0) - totals) / other_sizes
    is_paired = (sizes > 0) & (other_sizes > 0)
    gaps, chances = np.zeros(len(values)), np.ones(len(values))
    for group in np.flatnonzero(is_paired.sum(axis=1) >= FEWEST_PERIODS):
        periods = is_paired[group]
        weights = 1 / (1 / sizes[group, periods] + 1 / other_sizes[group, periods])
        weights = np.minimum(weights, np.median(weights))
        mean, paired = weights / weights.sum(), differences[group, periods]
        gaps[group] = gap = mean @ paired
        chances[group] = _chance(gap, mean, paired - gap, weights, n_means=1, shared=0)
    return gaps, np.nan_to_num(chances, nan=1.0)


def _chance(
    gap: float, contrast: Floats, residuals: Floats, weights: Floats, n_means: int, shared: float
) -> float:
    """Student's one-sided test of a contrast of periods whose residuals are an AR(1) series.

    `shared` is the part of their variance that the noise within periods does not explain.
    """
    count, scaled = len(residuals), residuals * np.sqrt(weights)
    seen = float(np.nan_to_num(scaled[1:] @ scaled[:-1] / (scaled @ scaled)))
    # Fitting each mean lowers the measured correlation by about the first term. The second adds up
    # to one standard error, since the stretch was chosen for standing out.
    hidden = n_means * (1 + 4 * max(seen, 0)) / count + shared / np.sqrt(count)
    correlation = np.clip(seen + hidden, 0, MOST_CORRELATION)
    independent_share = (1 - correlation) / (1 + correlation)
    if count * independent_share < FEWEST_PERIODS:
        return 1.0
    lags = np.abs(np.subtract.outer(np.arange(count), np.arange(count)))
    parts = contrast / np.sqrt(weights)
    variance = scaled @ scaled / (count - n_means) * (parts @ correlation**lags @ parts)
    freedom = 1 / (1 / ((count - n_means) * independent_share) + shared**2 / FREEDOM_OF_SHARED)
    return float(stdtr(freedom, -abs(gap) / np.sqrt(variance)))
