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


@dataclass(frozen=True)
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
    """All that are tried on one series: first the runs of periods, and then the trends."""

    def __init__(self, places: Ints) -> None:
        count = self._count = len(places)
        self._time = (places - places[0]) / (places[-1] - places[0])
        # A run from the first period is the same as the step at its end.
        self.first, self.stop = (ends + 1 for ends in np.triu_indices(count, 1))
        is_step, lengths = self.stop == count, self.stop - self.first
        # Long runs are much alike, so short ones get more of the chance.
        of_stretches = ~is_step / lengths / max((~is_step / lengths).sum(), 1)
        trends = [*self._trends()] if count >= FEWEST_PERIODS_OF_A_TREND else []
        self._origins = [(start, factor) for start, factor, _ in trends]
        self.curves = np.reshape([self._curve(*trend) for trend in self._origins], (-1, count))
        of_runs = np.where(is_step, 0.4 / (count - 1), 0.35 * of_stretches)
        # Shapes that overlap tend to stand out together, so the shares may add up to more than 1.
        self.shares = np.append(of_runs, [share for _, _, share in trends])

    def __getitem__(self, index: int) -> Shape:
        count, periods = self._count, np.arange(self._count)
        if (trend := index - len(self.first)) >= 0:
            start, factor = self._origins[trend]
            line, onset = self._curve(start, 1), np.equal.outer([start - 1, start], periods)
            leeway = np.vstack([line, line**2, self._curve(start, 3 * factor), onset])
            return Shape("trend", start, count, self.curves[trend], leeway)
        first, stop = int(self.first[index]), int(self.stop[index])
        profile = ((first <= periods) & (periods < stop)).astype(float)
        # A change seldom comes just as a period starts, so those at its edges lie in between.
        edges = [first - 1, first, *([stop - 1, stop] if stop < count else [])]
        leeway = np.equal.outer(edges, periods).astype(float)
        if stop == count and first <= EARLY * count:
            return Shape("stretch", 0, first, 1 - profile, leeway)
        return Shape("step" if stop == count else "stretch", first, stop, profile, leeway)

    def _trends(self) -> list[tuple[int, float, float]]:
        """Each one's start, factor and share."""
        whole = [(0, factor, 0.15 / (1 + abs(np.log2(factor)))) for factor in FACTORS]
        latest = self._count - max(self._count // 5, FEWEST_PERIODS_OF_A_TREND + 2)
        starts = range(max(self._count // 10, 2), latest, self._count // MOST_LATE_STARTS + 1)
        late = [(start, factor, 0.001) for start in starts for factor in FACTORS_OF_LATE_TRENDS]
        return whole + late

    def _curve(self, start: int, factor: float) -> Floats:
        origin = self._time[max(start - 1, 0)]
        line: Floats = np.maximum(self._time - origin, 0) / (1 - origin)
        return line if factor == 1 else np.log1p((factor - 1) * line) / np.log(factor)
