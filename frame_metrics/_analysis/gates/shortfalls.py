"""How much worse a model is than its baseline or a fixed bar, with the interval of that."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import product

import numpy as np

from frame_metrics._analysis.comparing.paired_tests import differences_from_first, size_of
from frame_metrics._analysis.comparing.pairing import Paired
from frame_metrics._analysis.gates.rules import AT_LEAST, Requirement
from frame_metrics._analysis.intervals.score_intervals import ScoreIntervals
from frame_metrics._core.arrays import Floats, Ints, Mask
from frame_metrics._declaration.definition import ChosenMetric
from frame_metrics._declaration.ends import Ends
from frame_metrics._declaration.intervals import resampling_of
from frame_metrics._declaration.wilson import deviate_for
from frame_metrics._evaluation.disagreement import count_differing

# From so many rows on which two models differ, those show how large a difference can be.
MANY_DIFFERING = 100


@dataclass(frozen=True)
class Shortfall:
    """One requirement of one model, in each group."""

    n: Ints
    value: Floats
    reference: Floats
    worse_by: Floats
    # The interval of `worse_by`. It is asked for at two levels: to pass a model, and to fail it.
    ends: Callable[[ScoreIntervals], Ends]
    # Where the model predicts just what the baseline does.
    is_unchanged: Mask


def against_bar(requirement: Requirement, alone: Paired) -> Shortfall:
    (bound,), (value,), bar = alone.bound, alone.values, requirement.limit
    sign = -1 if requirement.kind == AT_LEAST else 1

    def ends(intervals: ScoreIntervals) -> Ends:
        found = intervals.of_score(alone.evaluation, requirement.metric, bound, value)
        return _times(sign, Ends(found.low - bar, found.high - bar, found.withheld))

    nowhere = np.zeros(len(value), np.bool_)
    return Shortfall(alone.n, value, np.full(len(value), bar), sign * (value - bar), ends, nowhere)


class AgainstBaseline:
    """One metric of the models of a lineup, whose first is the baseline. They share their tests."""

    def __init__(self, metric: ChosenMetric, paired: Paired, *, relative: bool) -> None:
        self._metric, self._paired, self._relative = metric, paired, relative
        self._base = paired.values[0]
        self._tests, self._of_base = cache(self._find_tests), cache(self._find_of_base)

    def shortfalls(self) -> dict[int, Shortfall]:
        """By the models' places in the call."""
        places = enumerate(self._paired.places[1:], start=1)
        return {place: self._of_model(model) for model, place in places}

    def _of_model(self, model: int) -> Shortfall:
        paired, base, value = self._paired, self._base, self._paired.values[model]
        inputs = (paired.bound[one].plan.inputs for one in (model, 0))
        differing = count_differing(paired.evaluation, *inputs)
        is_unchanged = np.isfinite(value) & (value == base) & (differing == 0)
        worse_by = np.where(is_unchanged, 0, self._worse_by(value, base))
        ends = partial(self._ends, model, differing, is_unchanged)
        return Shortfall(paired.n, value, base, worse_by, ends, is_unchanged)

    @np.errstate(all="ignore")
    def _worse_by(self, value: Floats, base: Floats) -> Floats:
        as_loss = self._metric.definition.as_loss
        return (as_loss(value) - as_loss(base)) / (size_of(as_loss(base)) if self._relative else 1)

    def _ends(
        self, model: int, differing: Floats, is_unchanged: Mask, intervals: ScoreIntervals
    ) -> Ends:
        if is_unchanged.all():
            return Ends(0 * differing, 0 * differing)
        found = self._tests(intervals)[model - 1]
        high = found.high + self._of_unseen_rows(found, differing, intervals)
        low, high = np.where(is_unchanged, 0, [found.low, high])
        return Ends(low, high, found.withheld)

    def _find_of_base(self, intervals: ScoreIntervals) -> Ends:
        paired = self._paired
        return intervals.of_score(paired.evaluation, self._metric, paired.bound[0], self._base)

    def _find_tests(self, intervals: ScoreIntervals) -> Sequence[Ends]:
        definition = self._metric.definition
        relative = self._relative and definition.best is None
        found = differences_from_first(self._paired, self._metric, intervals, relative=relative)
        gaps = [ends.or_exact(difference) for difference, ends in found]
        if definition.best is None:
            return [_times(-1 if definition.direction == "maximize" else 1, gap) for gap in gaps]
        return [self._around(definition.best, self._of_base(intervals), gap) for gap in gaps]

    def _around(self, best: float, of_base: Ends, gap: Ends) -> Ends:
        """For a metric that can be too high as well as too low, such as a bias.

        Whether a shift is for the worse depends on which side of the best value the baseline lies.
        So this is the range over every baseline and every difference that their intervals allow.
        Its ends lie at those intervals' ends, or where one of the two models is at the best value.
        """
        places = (-np.inf, best, best - gap.low, best - gap.high, np.inf)
        bases = [np.clip(place, of_base.low, of_base.high) for place in places]
        found = [
            self._worse_by(base + np.clip(value - base, gap.low, gap.high), base)
            for base, value in product(bases, (-np.inf, best, np.inf))
        ]
        low, high = np.fmin.reduce(found), np.max(found, axis=0)
        # A baseline that may be perfect leaves no share of its loss too large.
        return Ends(low, np.where(np.isnan(high), np.inf + 0 * low, high), gap.withheld)

    @np.errstate(all="ignore")
    def _of_unseen_rows(self, gap: Ends, differing: Floats, intervals: ScoreIntervals) -> Floats:
        """How much worse the rows that a sample lacks could make a model that differs in few.

        A kind of row that is expected k times goes unseen with a chance of exp(−k). Such a row may
        differ as those seen do. And if most rows do not differ, it may do so as any two rows do.
        """
        paired, method = self._paired, intervals.method(self._metric, self._paired.bound)
        # The tests of right and wrong answers already make up such rows.
        if resampling_of(method).is_right_or_wrong:
            return 0 * differing
        doubt = np.maximum(1 - differing / MANY_DIFFERING, 0) * (differing > 0)
        of_one_row = (gap.high - gap.low) / np.sqrt(differing)
        n = paired.evaluation.group_values(paired.bound[0].plan.inputs.n)
        if (is_rare := (doubt > 0) & (2 * differing < n)).any():
            ends, loss = self._of_base(intervals), self._metric.definition.as_loss(self._base)
            unit = size_of(loss) if self._relative else 1
            of_any_row = (ends.high - ends.low) / np.sqrt(n) / unit
            of_one_row = np.where(is_rare, np.fmax(of_one_row, of_any_row), of_one_row)
        count, width = -math.log((1 - intervals.level) / 2), 2 * deviate_for(intervals.level)
        return np.nan_to_num(doubt * count * math.sqrt(2) * of_one_row / width)


def _times(sign: int, ends: Ends) -> Ends:
    return ends if sign > 0 else Ends(0 - ends.high, 0 - ends.low, ends.withheld)
