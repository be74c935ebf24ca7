"""The shares that go into the PSI. Bins with few rows would inflate it by chance alone."""

from __future__ import annotations

import numpy as np
from scipy.special import chdtri

from frame_metrics._analysis.drift.bins import ENOUGH_ROWS, ROUNDING, Bins, Sizes, reaches
from frame_metrics._core.arrays import Floats, Mask

# A larger p-value than this says that chance explains the gaps.
BY_CHANCE = 0.05


def credible_shares(bins: Bins, p_value: Floats) -> Floats:
    """A row of shares for each side, without the part of the thin bins' gaps that is chance.

    Where some bins stand out, the others have surely lost the share that those gained. Only how
    the others divide the remainder is in doubt, so they are judged as a sample by themselves.
    """
    rows = bins.sizes.joint[bins.group] * bins.shares.max(axis=0) / bins.inflation
    is_thin = ~(reaches(rows, ENOUGH_ROWS) | bins.stands_out)
    if not bins.stands_out.any():
        return np.where(is_thin, _shrunk(bins, is_thin, p_value), bins.shares)
    others, remainder = _other_bins(bins)
    is_thin &= (remainder > ROUNDING).all(axis=0)
    # A bin that stands out makes its group's p-value small, which says nothing about the others.
    p_value = np.where(bins.sum(bins.stands_out) > 0, 1.0, p_value)
    return np.where(is_thin, remainder * _shrunk(others, is_thin, p_value), bins.shares)


def _other_bins(bins: Bins) -> tuple[Bins, Floats]:
    """The bins that do not stand out, scaled to sum to 1, and the share of each side they had."""
    sides, stands_out = (bins.current, bins.reference), bins.stands_out
    # By side, by weights or their squares, and by group.
    remainder = np.array([[1 - bins.sum(row * stands_out) for row in side] for side in sides])
    remainder = remainder.clip(ROUNDING)
    weight, squares = remainder[:, 0], remainder[:, -1]
    rows = np.array([bins.sizes.current, bins.sizes.reference]) * weight**2 / squares
    remainder = remainder.take(bins.group, -1)
    current, reference = np.array(sides) * ~stands_out / remainder
    return Bins(Sizes(*rows), bins.group, current, reference, bins.clumping), remainder[:, 0]


def _shrunk(bins: Bins, is_thin: Mask, p_value: Floats) -> Floats:
    """Shrink the gaps of each group by one factor, since no thin bin says much alone.

    The factor takes from the thin bins' chi-squared what chance gives it: its mean and two standard
    deviations. Another test may see more, such as how far a few numbers have moved. So chi-squared
    counts as at least the value that would give the group's `p_value`.
    """
    count, chi_squared = bins.sum(is_thin), bins.sum(np.where(is_thin, bins.chi_squared, 0.0))
    moved = np.flatnonzero((p_value < BY_CHANCE) & (count > 0))
    chi_squared[moved] = np.maximum(chi_squared[moved], chdtri(count[moved], p_value[moved]))
    by_chance = count + 2 * np.sqrt(2 * count)
    factor = np.sqrt(np.fmax(1 - by_chance / chi_squared, 0.0))[bins.group]
    shrunk: Floats = bins.pooled[0] + factor * (bins.shares - bins.pooled[0])
    return shrunk
