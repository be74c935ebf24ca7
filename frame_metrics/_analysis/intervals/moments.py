"""The variance and the skewness of a score, and the interval and p-value that follow from them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from frame_metrics._analysis.intervals.spread import DOWN, UP
from frame_metrics._core.arrays import Floats, sum_by
from frame_metrics._core.products import products_of
from frame_metrics._core.terms import ONE, total
from frame_metrics._core.weights import effective_size
from frame_metrics._declaration.wilson import deviate_for
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.influence import Influence, weight_sums
from frame_metrics._evaluation.inputs import Inputs

# A variance that is less than this share of the parts that cancel in it has too few digits left.
LEAST_SHARE_OF_PARTS = 1e-8
# That of a count of eleven rare events. Beyond it, the correction for skewness is a rough one.
MOST_SKEWNESS = 0.3
# Where a few rows make a difference, as many could have gone the other way. The tail of a sum with
# random signs is at most 3.18 times the normal one, which moves a 95% end out by this factor.
WIDENING_FOR_FEW_ROWS = 1.23


@dataclass(frozen=True)
class ScoreMoments:
    """Those of a score in each group, from one sample to another. NaN where they are unknown."""

    variance: Floats
    # That of the score. It is the rows' over the root of their number.
    skewness: Floats
    # How many rows of equal weight would be as precise.
    size: Floats

    @classmethod
    @np.errstate(all="ignore")
    def of(
        cls,
        evaluation: Evaluation,
        influence: Influence,
        inputs: Inputs,
        *,
        may_reread: bool,
        order: int = 3,
    ) -> ScoreMoments:
        """With `may_reread`, a second pass saves the groups whose sums of products cancel.

        An `order` of 2 takes fewer sums, and leaves the skewness unknown.
        """
        products, n_used = products_of(tuple(influence.by_sum), order), total(ONE, inputs.used)
        sums = [product.sum for product in products]
        cells = influence.in_cells(evaluation, inputs, sums)
        powers, uncancelled = np.zeros((3, len(cells.group))), np.zeros(len(cells.group))
        for places, summed in products:
            factor = _orderings(places) * math.prod(cells.slopes[place] for place in places)
            powers[len(places) - 1] += (part := factor * cells.values[summed])
            if len(places) == 2:
                uncancelled += np.abs(part)
        n, first, second, third, parts = (
            sum_by(cells.group, values, evaluation.n_groups)
            for values in (cells.values[n_used], *powers, uncancelled)
        )
        squares, cubes = _central(n, first, second, third)
        least = LEAST_SHARE_OF_PARTS * parts
        if may_reread and not influence.keys and (squares < least).any():
            rows, moved = influence.of_each_row(evaluation)
            sums = [
                total(power, inputs.used) for power in (moved, moved * moved, moved * moved * moved)
            ]
            first, second, third = rows.in_one_pass(sums)
            squares, cubes = _central(n, first, second, third)
            # Only the values themselves cancel now, and not their squares.
            least = np.maximum(LEAST_SHARE_OF_PARTS * second, LEAST_SHARE_OF_PARTS**3 * parts)
        squares = np.where(parts == 0, 0, np.where(squares > least, squares, np.nan))
        size = effective_size(*evaluation.in_one_pass(weight_sums(inputs))[:2])
        skewness = cubes / squares / np.sqrt(squares) if order > 2 else np.nan * squares
        return cls(squares * size / (size - 1), skewness, size)

    def interval(
        self, estimate: Floats, level: float | Floats, *, is_difference: bool
    ) -> tuple[Floats, Floats]:
        """A sample that lacks the long tail shows too little spread too, so that end moves out.

        It does so by Hall's transformation. The other end would move in, but stays, since the
        skewness that a sample shows is often luck.
        """
        down, up = (self._reach(level, side, is_difference=is_difference) for side in (DOWN, UP))
        return estimate - down, estimate + up

    @np.errstate(all="ignore")
    def p_value(self, difference: Floats) -> Floats:
        """1 minus the level at which the interval just reaches zero."""
        skewness, error = self._towards(-np.sign(difference), is_difference=True)
        deviate = np.abs(difference) / error
        least = np.fmin(deviate, -_transformed(-deviate, skewness))
        normal = _as_normal(np.maximum(least, 0), self.size - 1)
        return np.array([math.erfc(one / math.sqrt(2)) for one in normal])

    def _towards(self, side: Floats | int, *, is_difference: bool) -> tuple[Floats, Floats]:
        """The skewness to correct for on one side, and the standard error to take there.

        Hall's cubic turns back beyond MOST_SKEWNESS. From there on the error grows instead, about
        as the exact upper bound of a count of rare events does.
        """
        skewness = side * self.skewness
        widening = 1 + np.maximum(skewness - MOST_SKEWNESS, 0)
        if is_difference:
            widening = np.where(skewness < -MOST_SKEWNESS, WIDENING_FOR_FEW_ROWS, widening)
        return skewness.clip(-MOST_SKEWNESS, MOST_SKEWNESS), widening * np.sqrt(self.variance)

    @np.errstate(all="ignore")
    def _reach(self, level: float | Floats, side: int, *, is_difference: bool) -> Floats:
        skewness, error = self._towards(side, is_difference=is_difference)
        deviate = _as_student(deviate_for(level), self.size - 1)
        return np.fmax(-_untransformed(-deviate, skewness), deviate) * error


def _central(n: Floats, first: Floats, second: Floats, third: Floats) -> tuple[Floats, Floats]:
    """The rows' influences add up to 0 already, unless the score is a count of them."""
    mean = first / n
    return second - mean * first, third - 3 * mean * second + 2 * mean**2 * first


def _as_student(deviate: Floats, freedom: Floats) -> Floats:
    """Within 0.1% from 29 degrees of freedom on. Loading SciPy would take longer than the call."""
    return np.sqrt(freedom * np.expm1(deviate**2 * (freedom - 1.5) / (freedom - 1) ** 2))


def _as_normal(deviate: Floats, freedom: Floats) -> Floats:
    return (freedom - 1) * np.sqrt(np.log1p(deviate**2 / freedom) / (freedom - 1.5))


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
