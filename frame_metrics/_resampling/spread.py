"""From a score's resamples to its interval and p-value."""

from __future__ import annotations

import numpy as np

from frame_metrics._arrays import Array, Floats

# If more resamples than this have no answer, the score rests on about four rows or fewer.
MOST_UNANSWERED = 0.015
# Resamples that differ by less than this share of the score differ by rounding alone.
ROUNDING = 1e-10


class Spread:
    """Percentiles of the resamples, widened for few units and moved against their bias."""

    @np.errstate(all="ignore")
    def __init__(
        self, estimate: Floats, resamples: Floats, units: Floats, baseline: Floats | None = None
    ) -> None:
        """A row of `resamples` for each estimate. With a `baseline` score, they are differences."""
        self._sorted = np.sort(resamples, axis=1)
        self._answers = np.count_nonzero(~np.isnan(resamples), axis=1)
        self._freedom = units - 1
        self._estimate = estimate
        self._noise = ROUNDING * np.abs(estimate if baseline is None else baseline)
        # Resamples lie one bias above the estimate. Most estimates lie another above the truth,
        # but not those adjusted for chance, so the interval spans both. A difference also spans
        # no move at all, or resamples in which two models tie would count against the tie.
        moves = np.outer([1, 2] if baseline is None else [0, 2], estimate - self._quantile(0.5))
        self._shifts = moves.min(axis=0), moves.max(axis=0)
        is_answered = self._answers >= (1 - MOST_UNANSWERED) * resamples.shape[1]
        self._is_sound = is_answered & np.isfinite(estimate)

    @np.errstate(all="ignore")
    def interval(self, level: float) -> tuple[Floats, Floats]:
        from scipy.special import ndtr, stdtrit

        tail = ndtr(stdtrit(self._freedom, (1 - level) / 2))
        low, high = self._quantile(tail), self._quantile(1 - tail)
        is_sound = self._is_sound & (high - low > self._noise)
        down, up = self._shifts
        return np.where(is_sound, low + down, np.nan), np.where(is_sound, high + up, np.nan)

    @np.errstate(all="ignore")
    def p_value(self) -> Floats:
        """One less the level at which the interval just reaches zero."""
        from scipy.special import ndtri, stdtr

        down, up = (shift[:, None] for shift in self._shifts)
        beyond = np.minimum((self._sorted + down <= 0).sum(1), (self._sorted + up >= 0).sum(1))
        tail = np.minimum((beyond + 0.5) / (self._answers + 1), 0.5)
        width = self._quantile(1) - self._quantile(0)
        without_spread = np.where(np.abs(self._estimate) <= self._noise, 1, np.nan)
        found = np.where(width > self._noise, 2 * stdtr(self._freedom, ndtri(tail)), without_spread)
        return np.where(self._is_sound, found, np.nan)

    def _quantile(self, share: Array | float) -> Floats:
        last = np.maximum(self._answers - 1, 0)
        place = np.clip(share * (self._answers + 1) - 1, 0, last)
        rows = np.arange(len(place))
        below, above = (self._sorted[rows, end(place).astype(int)] for end in (np.floor, np.ceil))
        return np.where(below == above, below, below + (above - below) * (place % 1))
