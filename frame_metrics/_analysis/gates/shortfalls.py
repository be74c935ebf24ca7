"""How much worse a model is than its baseline or a fixed bar, with the interval of that."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from frame_metrics._analysis.comparing.paired_tests import differences_from_first, size_of
from frame_metrics._analysis.comparing.pairing import Paired
from frame_metrics._analysis.gates.rules import AT_LEAST, Requirement
from frame_metrics._analysis.intervals.score_intervals import ScoreIntervals
from frame_metrics._core.arrays import Floats, Ints, Mask
from frame_metrics._declaration.definition import Definition
from frame_metrics._declaration.ends import Ends
from frame_metrics._evaluation.disagreement import never_differ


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


@np.errstate(all="ignore")
def against_baseline(
    requirement: Requirement, paired: Paired, *, relative: bool
) -> dict[int, Shortfall]:
    """By their places in the call, for all the models of a lineup but its baseline."""
    metric, definition, base = requirement.metric, requirement.metric.definition, paired.values[0]

    def worse_by(value: Floats, base: Floats) -> Floats:
        loss = definition.as_loss(base)
        return (definition.as_loss(value) - loss) / (size_of(loss) if relative else 1)

    @cache
    @np.errstate(all="ignore")
    def all_ends(intervals: ScoreIntervals) -> Sequence[Ends]:
        is_straight = definition.best is None
        found = differences_from_first(paired, metric, intervals, relative=relative and is_straight)
        gaps = [ends.or_exact(difference) for difference, ends in found]
        if is_straight:
            return [_times(-1 if definition.direction == "maximize" else 1, gap) for gap in gaps]
        of_base = intervals.of_score(paired.evaluation, metric, paired.bound[0], base)
        return [_around_best(definition, of_base, gap, worse_by) for gap in gaps]

    def of_model(model: int) -> Shortfall:
        value = paired.values[model]
        is_unchanged = np.isfinite(value) & (value == base)
        if is_unchanged.any():
            inputs = (paired.bound[place].plan.inputs for place in (model, 0))
            is_unchanged &= never_differ(paired.evaluation, *inputs)

        def ends(intervals: ScoreIntervals) -> Ends:
            if is_unchanged.all():
                return Ends(0 * value, 0 * value)
            found = all_ends(intervals)[model - 1]
            return Ends(*np.where(is_unchanged, 0, [found.low, found.high]), found.withheld)

        gap = np.where(is_unchanged, 0, worse_by(value, base))
        return Shortfall(paired.n, value, base, gap, ends, is_unchanged)

    return {paired.places[model]: of_model(model) for model in range(1, len(paired.places))}


def _times(sign: int, ends: Ends) -> Ends:
    return ends if sign > 0 else Ends(0 - ends.high, 0 - ends.low, ends.withheld)


def _around_best(
    definition: Definition, of_base: Ends, gap: Ends, worse_by: Callable[[Floats, Floats], Floats]
) -> Ends:
    """For a metric that can be too high as well as too low, such as a bias.

    Whether a shift is for the worse depends on which side of the best value the baseline lies. So
    this is the range over every baseline and every difference that their intervals allow. Its ends
    lie at those intervals' ends, or where one of the two models is at the best value.
    """
    best = definition.best
    assert best is not None
    turns = (best, best - gap.low, best - gap.high)
    bases = [of_base.low, of_base.high, *(np.clip(at, of_base.low, of_base.high) for at in turns)]
    found = [
        worse_by(base + np.clip(shift - base, gap.low, gap.high), base)
        for base, shift in product(bases, (-np.inf, best, np.inf))
    ]
    return Ends(np.min(found, axis=0), np.max(found, axis=0), gap.withheld)
