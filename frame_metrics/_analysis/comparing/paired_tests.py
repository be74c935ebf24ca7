"""The test of each model's difference from another: a metric's formula, or the bootstrap."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from frame_metrics._analysis.comparing.pairing import Paired
from frame_metrics._analysis.intervals import percentiles
from frame_metrics._analysis.intervals.percentiles import Scored
from frame_metrics._analysis.intervals.score_intervals import ScoreIntervals
from frame_metrics._declaration.ends import Ends
from frame_metrics._declaration.intervals import ClosedForm, ClosedFormWithTest, Resample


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
    resample = method if isinstance(method, Resample) else method.otherwise
    against, *scored = (Scored(bound[m], resample, values[m]) for m in (baseline, *others))
    return percentiles.tests(intervals.resampler, evaluation, against, scored, level)
