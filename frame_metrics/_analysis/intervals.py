"""Intervals for score tables."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from frame_metrics._analysis import delong, percentiles, wilson
from frame_metrics._analysis.bootstrap import (
    Bootstrap,
    as_bootstrap,
    require_resamplable,
    resampler_for,
)
from frame_metrics._analysis.ends import Ends, warn_if_all_withheld
from frame_metrics._analysis.methods import Formula, interval_method
from frame_metrics._analysis.percentiles import Percentiles, Scored
from frame_metrics._arrays import Floats
from frame_metrics._catalog.metric import Metric
from frame_metrics._engines.rows import Rows
from frame_metrics._summaries.plan import Plan
from frame_metrics._tables.models import Models
from frame_metrics._tables.scores import Bounds, Intervals

Interval: TypeAlias = float | Bootstrap | None


def intervals_for(
    models: Models, metrics: Sequence[Metric], ci: Interval, total: bool
) -> Intervals | None:
    return None if ci is None else _Intervals(models, metrics, ci, total)


class _Intervals:
    def __init__(
        self, models: Models, metrics: Sequence[Metric], ci: float | Bootstrap, total: bool
    ) -> None:
        for metric in metrics:
            require_resamplable(metric)
        self._metrics, self._ci, self._has_total = metrics, ci, total
        self._level = as_bootstrap(ci).level
        self._resampler = resampler_for(models.selection, as_bootstrap(ci))
        # For each proportion of some of the rows, each model's plan for their number.
        self._trials = {
            metric: [plan for (plan,) in models.plans([trials])]
            for metric in metrics
            if interval_method(metric, models.samples[0], ci) is Formula.WILSON
            and (trials := wilson.trials_of(metric))
        }

    def __call__(
        self, rows: Rows, plans: Sequence[Sequence[Plan]], values: Sequence[Sequence[Floats]]
    ) -> list[list[Bounds]]:
        ends = [
            self._of_model(rows, model, plans[model], values[model]) for model in range(len(plans))
        ]
        # A total may get an interval where no group does. It comes last, and decides on a warning.
        if not (self._has_total and rows.keys):
            for index, metric in enumerate(self._metrics):
                answered = [
                    ~np.isnan(own_values[index]) & (rows.total(own_plans[index].sample.n) > 0)
                    for own_plans, own_values in zip(plans, values, strict=True)
                ]
                subject = f"the total of {metric.name}" if rows.unpooled else metric.name
                warn_if_all_withheld(subject, [own[index] for own in ends], answered)
        return [list(map(_within_range, self._metrics, own)) for own in ends]

    def _of_model(
        self, rows: Rows, model: int, plans: Sequence[Plan], values: Sequence[Floats]
    ) -> list[Ends]:
        found: dict[Metric, Ends] = {}
        to_resample: dict[object, list[Scored]] = defaultdict(list)
        for metric, plan, value in zip(self._metrics, plans, values, strict=True):
            method = interval_method(metric, plan.sample, self._ci)
            if isinstance(method, Percentiles):
                to_resample[plan.sample, method.unseen].append(Scored(metric, method, plan, value))
            elif method is Formula.WILSON:
                trials = self._trials[metric][model] if metric in self._trials else None
                found[metric] = wilson.interval(rows, metric, plan, trials, value, self._level)
            else:
                found[metric] = delong.interval(rows, metric, plan, value, self._level)
        for together in to_resample.values():
            ends = percentiles.intervals(self._resampler, rows, together, self._level)
            found.update(zip((own.metric for own in together), ends, strict=True))
        return [found[metric] for metric in self._metrics]


def _within_range(metric: Metric, ends: Ends) -> Bounds:
    low, high = (np.clip(end, *metric._definition.range) for end in (ends.low, ends.high))
    return np.where(low < high, low, np.nan), np.where(low < high, high, np.nan)
