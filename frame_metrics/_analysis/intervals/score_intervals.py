"""Intervals for score tables."""

from __future__ import annotations

import copy
from collections import defaultdict
from collections.abc import Sequence
from typing import Self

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
from frame_metrics._core.columns import Column
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.definition import ChosenMetric
from frame_metrics._declaration.ends import Ends, warn_if_all_withheld
from frame_metrics._declaration.intervals import ClosedForm, Resample
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._tables.copies import WITH_CLUSTERS, refuse_copies
from frame_metrics._tables.models import Models
from frame_metrics._tables.scores import Bounds


class ScoreIntervals:
    def __init__(
        self, models: Models, metrics: Sequence[ChosenMetric], ci: float | Bootstrap
    ) -> None:
        self.policies = [policy_in(models, metric) for metric in metrics]
        self._metrics, self._ci = metrics, ci
        self._level = as_bootstrap(ci).level
        self.resampler = resampler_for(models.selection, as_bootstrap(ci), len(models.inputs))
        self._copies = refuse_copies(models, WITH_CLUSTERS, self.resampler.columns)

    @property
    def columns(self) -> Sequence[Column]:
        return self.resampler.columns

    def at(self, level: float) -> Self:
        intervals = copy.copy(self)
        intervals._level = level
        return intervals

    def __call__(
        self,
        evaluation: Evaluation,
        bound: Sequence[Sequence[BoundMetric]],
        values: Sequence[Sequence[Floats]],
        subject: str | None,
    ) -> list[list[Bounds]]:
        if self._copies and evaluation.of_groups:
            self._copies.require_apart(evaluation)
        ends = [self._of_model(evaluation, *model) for model in zip(bound, values, strict=True)]
        if subject:
            for index, metric in enumerate(self._metrics):
                answered = [
                    _has_answer(evaluation, own[index], own_values[index])
                    for own, own_values in zip(bound, values, strict=True)
                ]
                warn_if_all_withheld(
                    subject.format(metric.name), [own[index] for own in ends], answered
                )
        return [list(map(_within_range, self._metrics, own)) for own in ends]

    def _of_model(
        self, evaluation: Evaluation, metrics: Sequence[BoundMetric], values: Sequence[Floats]
    ) -> list[Ends]:
        found: dict[BoundMetric, Ends] = {}
        to_resample: dict[object, list[Scored]] = defaultdict(list)
        for policy, metric, value in zip(self.policies, metrics, values, strict=True):
            method = method_for(policy, [metric], self._ci)
            if isinstance(method, Resample):
                scored = Scored(metric, method, value)
                to_resample[scored.inputs, scored.unseen].append(scored)
            else:
                found[metric] = method.interval(evaluation, metric, value, self._level)
        for together in to_resample.values():
            ends = percentiles.intervals(self.resampler, evaluation, together, self._level)
            found.update(zip((own.metric for own in together), ends, strict=True))
        return [found[metric] for metric in metrics]


def policy_in(models: Models, metric: ChosenMetric) -> Resample | ClosedForm:
    if models.averaging:
        from frame_metrics._tables.averaging import policy_over_units

        return policy_over_units(metric.definition).within(metric.range)
    return policy_of(metric)


def _has_answer(evaluation: Evaluation, metric: BoundMetric, values: Floats) -> Mask:
    return ~np.isnan(values) & (evaluation.group_values(metric.plan.inputs.n) > 0)


def _within_range(metric: ChosenMetric, ends: Ends) -> Bounds:
    low, high = (np.clip(end, *metric.range) for end in (ends.low, ends.high))
    return np.where(low < high, low, np.nan), np.where(low < high, high, np.nan)
