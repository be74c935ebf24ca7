"""The shapes that a change may have, each with its share of the chance of a false finding."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from frame_metrics._core.arrays import Floats, Ints

Kind: TypeAlias = Literal["step", "stretch", "trend"]

# A trend that is straight in the score itself bends on the log scale, the more the larger it is.
# These are the factors by which such trends grow. At 1, a trend is straight on the log scale.
FACTORS = 2.0 ** np.arange(-8, 8.5, 0.5)
FACTORS_OF_LATE_TRENDS = (1, 3, 10, 30, 100)
MOST_LATE_STARTS = 64
FEWEST_PERIODS_OF_A_TREND = 4
# A new level that comes within this share of the periods is the usual one.
EARLY = 0.1


@dataclass(frozen=True, eq=False)
class Shape:
    kind: Kind
    # Its first period and the one after its last, among those that have a score.
    first: int
    stop: int
    # How much of the change each period has, from 0 to 1.
    profile: Floats
    # What is set aside with it, so that no other change is found in what it fails to fit.
    leeway: Floats


class Shapes:
    """All that are tried on one series, by number: the runs of periods, and then the curves.

    The curves are the steps that come in the middle of a period, and then the trends.
    """

    def __init__(self, places: Ints) -> None:
        count = self._count = len(places)
        self._time = (places - places[0]) / (places[-1] - places[0])
        # A run from the first period is the same as the step at its end.
        self.first, self.stop = (ends + 1 for ends in np.triu_indices(count, 1))
        is_step, lengths = self.stop == count, self.stop - self.first
        # Long runs are much alike, so short ones get more of the chance.
        of_runs = np.where(is_step, 0.3, 0.12 / lengths**1.25) / (count - 1)
        periods = np.arange(count)
        half_steps = np.heaviside(periods - periods[1:-1, None], 0.5)
        trends = self._trends() if count >= FEWEST_PERIODS_OF_A_TREND else []
        self._origins = [(start, factor) for start, factor, _ in trends]
        self.curves = np.vstack([half_steps, *(self._curve(*trend) for trend in self._origins)])
        self.first_trend = len(of_runs) + len(half_steps)
        # Shapes that overlap tend to stand out together, so the shares may add up to more than 1.
        of_curves = [0.2 / count] * len(half_steps) + [share for _, _, share in trends]
        self.shares = np.append(of_runs, of_curves)

    def __getitem__(self, index: int) -> Shape:
        if index >= self.first_trend:
            return self._trend(*self._origins[index - self.first_trend])
        if index >= len(self.first):
            return self._run(index - len(self.first) + 1, self._count)
        return self._run(int(self.first[index]), int(self.stop[index]))

    def _run(self, first: int, stop: int) -> Shape:
        count, periods = self._count, np.arange(self._count)
        profile = ((first <= periods) & (periods < stop)).astype(float)
        # A change seldom comes just as a period starts, so those at its edges lie in between.
        edges = [first - 1, first, *([stop - 1, stop] if stop < count else [])]
        leeway = np.equal.outer(edges, periods).astype(float)
        if stop == count and first <= EARLY * count:
            return Shape("stretch", 0, first, 1 - profile, leeway)
        return Shape("step" if stop == count else "stretch", first, stop, profile, leeway)

    def _trend(self, start: int, factor: float) -> Shape:
        line = self._curve(start, 1)
        onset = np.equal.outer([start - 1, start], np.arange(self._count))
        leeway = np.vstack([line, line**2, self._curve(start, 3 * factor), onset])
        return Shape("trend", start, self._count, self._curve(start, factor), leeway)

    def _trends(self) -> list[tuple[int, float, float]]:
        """Each one's start, factor and share."""
        whole = [(0, factor, 0.15 / (1 + abs(np.log2(factor)))) for factor in FACTORS]
        latest = self._count - max(self._count // 5, FEWEST_PERIODS_OF_A_TREND + 2)
        starts = range(max(self._count // 10, 2), latest, self._count // MOST_LATE_STARTS + 1)
        late = [(start, f, 0.002 / f) for start in starts for f in FACTORS_OF_LATE_TRENDS]
        return whole + late

    def _curve(self, start: int, factor: float) -> Floats:
        origin = self._time[max(start - 1, 0)]
        line: Floats = np.maximum(self._time - origin, 0) / (1 - origin)
        return line if factor == 1 else np.log1p((factor - 1) * line) / np.log(factor)
