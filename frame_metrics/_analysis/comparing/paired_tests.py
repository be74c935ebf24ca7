"""The test of each model's difference from another: a metric's formula, or the bootstrap."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from frame_metrics._analysis.comparing.pairing import Paired
from frame_metrics._analysis.intervals import percentiles
from frame_metrics._analysis.intervals.bootstrap import Bootstrap, as_bootstrap, method_for
from frame_metrics._analysis.intervals.percentiles import Scored
from frame_metrics._analysis.intervals.resampler import Resampler
from frame_metrics._core.arrays import Floats
from frame_metrics._declaration.ends import Ends
from frame_metrics._declaration.intervals import ClosedForm, ClosedFormWithTest, Resample


@np.errstate(invalid="ignore")
def paired_tests(
    paired: Paired,
    baseline: int,
    others: Sequence[int],
    policy: Resample | ClosedForm,
    ci: float | Bootstrap,
    resampler: Resampler,
) -> list[tuple[Ends, Floats]]:
    """For each of the others: the ends of its difference, and the p-value."""
    evaluation, bound, values = paired.evaluation, paired.bound, paired.values
    method, level = method_for(policy, bound, ci), as_bootstrap(ci).level
    if isinstance(method, ClosedFormWithTest):
        return [
            method.test(
                evaluation, bound[own], bound[baseline], values[own] - values[baseline], level
            )
            for own in others
        ]
    resample = method if isinstance(method, Resample) else method.otherwise
    against, *scored = (Scored(bound[own], resample, values[own]) for own in (baseline, *others))
    return percentiles.tests(resampler, evaluation, against, scored, level)
