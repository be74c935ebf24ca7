"""Each model's difference from another: its test, and its interval as a share of that score."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from frame_metrics._analysis.comparing.pairing import Paired
from frame_metrics._analysis.intervals.percentiles import Scored
from frame_metrics._analysis.intervals.score_intervals import ScoreIntervals
from frame_metrics._core.arrays import Floats
from frame_metrics._core.terms import ratio
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.definition import ChosenMetric
from frame_metrics._declaration.ends import Ends
from frame_metrics._declaration.intervals import (
    ClosedForm,
    ClosedFormWithTest,
    Resample,
    resampling_of,
)


@np.errstate(invalid="ignore")
def paired_tests(
    paired: Paired,
    baseline: int,
    others: Sequence[int],
    method: Resample | ClosedForm,
    intervals: ScoreIntervals,
) -> list[Ends]:
    """For each of the others: the interval of its difference, with its p-value."""
    evaluation, bound, values = paired.evaluation, paired.bound, paired.values
    base, level = bound[baseline], intervals.level
    if isinstance(method, ClosedFormWithTest):
        return [
            method.test(evaluation, bound[model], base, values[model] - values[baseline], level)
            for model in others
        ]
    resample = resampling_of(method)
    against, *scored = (Scored(bound[m], resample, values[m]) for m in (baseline, *others))
    return intervals.from_sums.tests(evaluation, against, scored, level)


@np.errstate(all="ignore")
def differences_from_first(
    paired: Paired, metric: ChosenMetric, intervals: ScoreIntervals, *, relative: bool
) -> list[tuple[Floats, Ends]]:
    """For each of the other models: its difference from the first, and the test of that."""
    method, base = intervals.method(metric, paired.bound), paired.values[0]
    tests = paired_tests(paired, 0, range(1, len(paired.places)), method, intervals)
    widest = metric.range[1] - metric.range[0]
    shown = [Ends(*np.clip([test.low, test.high], -widest, widest)) for test in tests]
    if relative:
        shown = _as_shares(paired, shown, method, intervals)
    size = size_of(base) if relative else 1
    return [
        ((value - base) / size, replace(test, low=ends.low, high=ends.high))
        for value, test, ends in zip(paired.values[1:], tests, shown, strict=True)
    ]


def size_of(base: Floats) -> Floats:
    return np.where(base != 0, np.abs(base), np.nan)


def _as_shares(
    paired: Paired,
    differences: Sequence[Ends],
    method: Resample | ClosedForm,
    intervals: ScoreIntervals,
) -> list[Ends]:
    """Turn the interval of each model's difference from the first into that of its share."""
    size = size_of(paired.values[0])
    fixed = [Ends(ends.low / size, ends.high / size) for ends in differences]
    if isinstance(method, ClosedFormWithTest):
        return fixed
    resample = resampling_of(method)
    # The metric's range does not bound a share.
    resample, others = resample.within((-np.inf, np.inf)), range(1, len(paired.bound))
    tests = paired_tests(_over_the_baseline(paired), 0, others, resample, intervals)
    return [
        _reconciled(ends, resampled, has_unseen_rows=resample.unseen is not None)
        for ends, resampled in zip(fixed, tests, strict=True)
    ]


def _over_the_baseline(paired: Paired) -> Paired:
    """Each score over the first model's, so that the divisor is resampled too."""
    size = abs(paired.bound[0].plan.value)

    def divided(metric: BoundMetric) -> BoundMetric:
        plan = replace(metric.plan, value=ratio(metric.plan.value, size))
        return replace(metric, planner=lambda _: plan, is_count=False)

    values = [value / size_of(paired.values[0]) for value in paired.values]
    return replace(paired, bound=[*map(divided, paired.bound)], values=values)


def _reconciled(fixed: Ends, resampled: Ends, *, has_unseen_rows: bool) -> Ends:
    """Join a share's two intervals: with the baseline taken as fixed, and with it resampled.

    Only the fixed one agrees with the p-value, so it decides on which side of 0 each end lies.
    And only it allows for unseen rows on which the models would disagree.
    """
    low, high = resampled.low, resampled.high
    if has_unseen_rows:
        low, high = np.fmin(low, fixed.low), np.fmax(high, fixed.high)
    return Ends(
        np.where(np.sign(low) == np.sign(fixed.low), low, fixed.low),
        np.where(np.sign(high) == np.sign(fixed.high), high, fixed.high),
    )
