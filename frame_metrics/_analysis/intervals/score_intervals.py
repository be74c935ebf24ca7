"""Intervals for score tables."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from frame_metrics._analysis.intervals import percentiles
from frame_metrics._analysis.intervals.bootstrap import (
    Bootstrap,
    as_bootstrap,
    method_for,
    policy_of,
    resampler_for,
)
from frame_metrics._analysis.intervals.percentiles import Scored
from frame_metrics._core.arrays import Floats, Mask
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.definition import ChosenMetric
from frame_metrics._declaration.ends import Ends, warn_if_all_withheld
from frame_metrics._declaration.intervals import Resample
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._tables.models import Models
from frame_metrics._tables.scores import Bounds


class ScoreIntervals:
    def __init__(
        self, models: Models, metrics: Sequence[ChosenMetric], ci: float | Bootstrap, total: bool
    ) -> None:
        self._policies = [policy_of(metric) for metric in metrics]
        self._metrics, self._ci, self._has_total = metrics, ci, total
        self._level = as_bootstrap(ci).level
        self._resampler = resampler_for(models.selection, as_bootstrap(ci))

    def __call__(
        self,
        evaluation: Evaluation,
        bound: Sequence[Sequence[BoundMetric]],
        values: Sequence[Sequence[Floats]],
    ) -> list[list[Bounds]]:
        ends = [self._of_model(evaluation, *model) for model in zip(bound, values, strict=True)]
        # A total may get an interval where no group does. It comes last, and decides on a warning.
        if not (self._has_total and evaluation.keys):
            for index, metric in enumerate(self._metrics):
                answered = [
                    _has_answer(evaluation, own[index], own_values[index])
                    for own, own_values in zip(bound, values, strict=True)
                ]
                subject = f"the total of {metric.name}" if evaluation.of_groups else metric.name
                warn_if_all_withheld(subject, [own[index] for own in ends], answered)
        return [list(map(_within_range, self._metrics, own)) for own in ends]

    def _of_model(
        self, evaluation: Evaluation, metrics: Sequence[BoundMetric], values: Sequence[Floats]
    ) -> list[Ends]:
        found: dict[BoundMetric, Ends] = {}
        to_resample: dict[object, list[Scored]] = defaultdict(list)
        for policy, metric, value in zip(self._policies, metrics, values, strict=True):
            method = method_for(policy, [metric], self._ci)
            if isinstance(method, Resample):
                scored = Scored(metric, method, value)
                to_resample[scored.inputs, scored.unseen].append(scored)
            else:
                found[metric] = method.interval(evaluation, metric, value, self._level)
        for together in to_resample.values():
            ends = percentiles.intervals(self._resampler, evaluation, together, self._level)
            found.update(zip((own.metric for own in together), ends, strict=True))
        return [found[metric] for metric in metrics]


def _has_answer(evaluation: Evaluation, metric: BoundMetric, values: Floats) -> Mask:
    return ~np.isnan(values) & (evaluation.group_values(metric.plan.inputs.n) > 0)


def _within_range(metric: ChosenMetric, ends: Ends) -> Bounds:
    low, high = (np.clip(end, *metric.definition.range) for end in (ends.low, ends.high))
    return np.where(low < high, low, np.nan), np.where(low < high, high, np.nan)
