"""From a score's resamples to its interval and p-value."""

from __future__ import annotations

from typing import TypeAlias

import numpy as np

from frame_metrics._core.arrays import Array, Floats, Mask

# If more resamples than this have no answer, the score rests on about four rows or fewer.
MOST_UNANSWERED = 0.015
# Resamples that differ by less than this share of the score differ by rounding alone.
ROUNDING = 1e-10
# A percentile with fewer resamples beyond it than this is extrapolated instead.
FEWEST_BEYOND = 5
# Enough to find a p-value to about ten digits.
HALVINGS = 40

# The share of normal values that are at most one standard deviation above their mean.
ONE_DEVIATE = 0.8413

DOWN, UP = -1, 1

# The first row is for the way down and the second for the way up. Each group has a column.
Sides: TypeAlias = Floats


def with_growing_spread(reach: Floats, size: Floats) -> Floats:
    """How far above a size of errors its interval ends, from how far it would with a fixed spread.

    A sample that lacks the large errors shows too small a spread as well. So the spread is taken to
    grow with the score, which moves the end out by up to twice as far.
    """
    return reach / (1 - np.fmin(reach / size, 0.5))


class Spread:
    """Percentiles, corrected for small samples. The p-value is read off the same ends."""

    @np.errstate(all="ignore")
    def __init__(
        self,
        estimate: Floats,
        resamples: Floats,
        freedom: Floats,
        widening: Floats,
        room: Sides,
        row_sizes: Sides,
        event_sizes: Sides,
        biases: tuple[float, float],
        *,
        is_average: bool,
        baseline: Floats | None = None,
        is_error_size: bool = False,
        size_of_noise: float | None = None,
    ) -> None:
        """A row of `resamples` for each estimate. With a `baseline` score, they are differences.

        `widening` is the factor by which the resamples are known to understate the spread, and
        `room` the distance to the most extreme block. One made-up row could move a score by
        `row_sizes`, and one more rare event of any kind by `event_sizes`. `Resample` has the rest.
        """
        from scipy.special import ndtri, stdtrit

        self._sorted = np.sort(resamples, axis=1)
        self._answers = np.count_nonzero(~np.isnan(resamples), axis=1)
        self._estimate, self._freedom, self._widening = estimate, freedom, widening
        self._event_size = {DOWN: event_sizes[0], UP: event_sizes[1]}
        self._row_size = {DOWN: row_sizes[0], UP: row_sizes[1]}
        self._is_average = is_average
        self._room = {DOWN: room[0], UP: room[1]}
        # As in the sign test, n blocks all fall on one side of the truth with a chance of 2⁻ⁿ.
        self._deviate_of_room = -stdtrit(freedom, 0.5 ** (freedom + 1))
        self._is_error_size, self._size_of_noise = is_error_size, size_of_noise
        self._noise = ROUNDING * np.abs(estimate if baseline is None else baseline)
        self.is_answered: Mask = self._answers >= (1 - MOST_UNANSWERED) * resamples.shape[1]

        median = self._quantile(0.5)
        moves = np.outer(biases, estimate - median)
        self._shift = {DOWN: moves.min(axis=0), UP: moves.max(axis=0)}

        last_tail = min(FEWEST_BEYOND / (resamples.shape[1] + 1), 0.25)
        self._last_deviate = -ndtri(last_tail)
        below, above = median - self._quantile(last_tail), self._quantile(1 - last_tail) - median
        # A side may be short by chance, so it goes on at least as steeply as the mean of both.
        self._slope = {
            side: np.maximum(length, (below + above) / 2) / self._last_deviate
            for side, length in ((DOWN, below), (UP, above))
        }

    @np.errstate(all="ignore")
    def interval(self, level: float | Floats) -> tuple[Floats, Floats]:
        """NaN where there is none."""
        from scipy.special import stdtrit

        tail = (1 - level) / 2
        deviate = -stdtrit(self._freedom, tail)
        width = self._percentile(UP, deviate) - self._percentile(DOWN, deviate)
        unseen = self._event_size[DOWN] + self._event_size[UP]
        is_sound = self.is_answered & np.isfinite(self._estimate) & (width + unseen > self._noise)
        low, high = (
            self._estimate + side * self._reach(side, deviate, tail) for side in (DOWN, UP)
        )
        return np.where(is_sound, low, np.nan), np.where(is_sound, high, np.nan)

    @np.errstate(all="ignore")
    def p_value(self, has_interval: Mask) -> Floats:
        """1 minus the level at which the interval just reaches zero."""
        from scipy.special import stdtr

        distance = np.abs(self._estimate)
        # The deviate is searched as a hyperbolic sine, to span 0 to 1e13 in few steps.
        short, far = np.zeros(len(distance)), np.full(len(distance), 30.0)
        for _ in range(HALVINGS):
            middle = (short + far) / 2
            deviate = np.sinh(middle)
            tail = np.maximum(stdtr(self._freedom, -deviate), np.finfo(float).tiny)
            down, up = (self._reach(side, deviate, tail) for side in (DOWN, UP))
            reaches_zero = np.where(self._estimate > 0, down, up) >= distance
            short, far = np.where(reaches_zero, short, middle), np.where(reaches_zero, middle, far)
        found = np.where(has_interval, 2 * stdtr(self._freedom, -np.sinh(short)), np.nan)
        is_tie = self.is_answered & np.isfinite(distance) & (distance <= self._noise)
        return np.where(is_tie, 1.0, found)

    def _reach(self, side: int, deviate: Array, tail: Floats | float) -> Floats:
        """How far an end lies from the estimate, to leave a chance of `tail` beyond it."""
        end = self._percentile(side, deviate) + self._shift[side]
        shown = np.maximum(side * (end - self._estimate), 0)
        plain = self._widening * shown
        # A kind of row that is expected k times goes unseen with a chance of exp(−k).
        events = -np.log(tail)
        reach = np.hypot(plain, events * self._event_size[side])
        if self._is_error_size and side == UP:
            reach = np.fmax(reach, with_growing_spread(plain, self._estimate))
        # Only rows of a kind never seen take an average beyond every block of time. Other scores
        # may be biased in a block, so their blocks only hold back the widening.
        least = events * self._row_size[side]
        if not self._is_average:
            least = np.hypot(shown, events * self._event_size[side])
        room = self._room[side] * np.fmax(deviate / self._deviate_of_room, 1)
        reach = np.minimum(reach, np.maximum(room, least))
        if self._size_of_noise is not None and side == DOWN:
            # The resamples scatter around the noise that was seen, so they seldom come near 0.
            standard_error = (self._quantile(ONE_DEVIATE) - self._quantile(1 - ONE_DEVIATE)) / 2
            standard_error *= self._widening
            may_be_noise = self._estimate <= (self._size_of_noise + deviate) * standard_error
            reach = np.where(may_be_noise, self._estimate, reach)
        return reach

    def _percentile(self, side: int, deviate: Array) -> Floats:
        """The percentile that lies this many standard deviations out on a normal curve."""
        from scipy.special import ndtr

        within = np.minimum(deviate, self._last_deviate)
        return self._quantile(ndtr(side * within)) + side * (deviate - within) * self._slope[side]

    def _quantile(self, share: Array | float) -> Floats:
        last = np.maximum(self._answers - 1, 0)
        place = np.clip(share * (self._answers + 1) - 1, 0, last)
        rows = np.arange(len(place))
        below, above = (self._sorted[rows, end(place).astype(int)] for end in (np.floor, np.ceil))
        return np.where(below == above, below, below + (above - below) * (place % 1))
