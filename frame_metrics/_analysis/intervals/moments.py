"""The variance and the skewness of a score, and the interval and p-value that follow from them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from frame_metrics._core.arrays import Floats, sum_by
from frame_metrics._core.products import products_of
from frame_metrics._core.terms import ONE, total
from frame_metrics._declaration.wilson import deviate_for
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.influence import Influence
from frame_metrics._evaluation.inputs import Inputs

# A variance that is less than this share of the parts that cancel in it has too few digits left.
LEAST_SHARE_OF_PARTS = 1e-8


@dataclass(frozen=True)
class Moments:
    """Those of a score in each group, from one sample to another. NaN where they are unknown."""

    variance: Floats
    # That of the score. It is the rows' over the root of their number.
    skewness: Floats

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, evaluation: Evaluation, influence: Influence, inputs: Inputs) -> Moments:
        products, n_used = products_of(tuple(influence.by_sum)), total(ONE, inputs.used)
        sums = [product.sum for product in products]
        cells = influence.in_cells(evaluation, inputs, sums)
        powers, size = np.zeros((3, len(cells.group))), np.zeros(len(cells.group))
        for places, summed in products:
            factor = _orderings(places) * math.prod(cells.slopes[place] for place in places)
            powers[len(places) - 1] += (part := factor * cells.values[summed])
            if len(places) == 2:
                size += np.abs(part)
        n, first, second, third, parts = (
            sum_by(cells.group, values, evaluation.n_groups)
            for values in (cells.values[n_used], *powers, size)
        )
        # The rows' influences add up to 0 already, unless the score is a count of them.
        mean = first / n
        squares, cubes = second - mean * first, third - 3 * mean * second + 2 * mean**2 * first
        squares[~(squares > LEAST_SHARE_OF_PARTS * parts)] = np.nan
        return cls(squares * n / (n - 1), cubes / squares / np.sqrt(squares))

    @np.errstate(all="ignore")
    def interval(self, estimate: Floats, level: float | Floats) -> tuple[Floats, Floats]:
        """A sample that lacks the long tail shows too little spread too, so that end moves out.

        It does so by Hall's transformation. The other end would move in, but stays, since the
        skewness that a sample shows is often luck.
        """
        deviate, error = deviate_for(level), np.sqrt(self.variance)
        down, up = (
            np.fmax(-_untransformed(-deviate, side * self.skewness), deviate) for side in (-1, 1)
        )
        return estimate - down * error, estimate + up * error

    @np.errstate(all="ignore")
    def p_value(self, difference: Floats) -> Floats:
        """1 minus the level at which the interval just reaches zero."""
        deviate = difference / np.sqrt(self.variance)
        least = np.fmin(np.abs(deviate), np.sign(deviate) * _transformed(deviate, self.skewness))
        return np.array([math.erfc(max(one, 0) / math.sqrt(2)) for one in least])


def _orderings(places: Sequence[int]) -> int:
    return math.factorial(len(places)) // math.prod(
        math.factorial(places.count(place)) for place in set(places)
    )


def _transformed(deviate: Floats, skewness: Floats) -> Floats:
    """A rising cubic that makes the t statistic of skewed rows nearly normal."""
    return deviate + skewness * deviate**2 / 3 + skewness**2 * deviate**3 / 27 + skewness / 6


def _untransformed(deviate: Floats, skewness: Floats) -> Floats:
    shifted = deviate - skewness / 6
    root = np.cbrt(1 + skewness * shifted)
    # As a quotient, which does not cancel where there is no skew.
    return 3 * shifted / (root**2 + root + 1)
