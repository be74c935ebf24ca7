"""Intervals for score tables: which method each metric gets."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from frame_metrics._analysis import delong
from frame_metrics._analysis.bootstrap import (
    Bootstrap,
    is_count,
    require_resamplable,
    resampled_scores,
    resampler_for,
)
from frame_metrics._analysis.wilson import is_proportion, trials_of, wilson
from frame_metrics._arrays import Floats
from frame_metrics._catalog.metric import Metric
from frame_metrics._engines.rows import Rows
from frame_metrics._resampling.spread import Spread
from frame_metrics._summaries.plan import Plan, run_plans
from frame_metrics._summaries.sample import Sample
from frame_metrics._tables.models import Models
from frame_metrics._tables.scores import Bounds, Intervals

Interval: TypeAlias = float | Bootstrap | None


def intervals_for(models: Models, metrics: Sequence[Metric], ci: Interval) -> Intervals | None:
    return None if ci is None else _Intervals(models, metrics, ci)


def as_bootstrap(ci: float | Bootstrap) -> Bootstrap:
    return ci if isinstance(ci, Bootstrap) else Bootstrap(ci)


def allows_formula(models: Models, ci: float | Bootstrap) -> bool:
    """Wilson's and DeLong's formulas take rows that are independent and weigh the same."""
    return not isinstance(ci, Bootstrap) and models.samples[0].weight is None


class _Intervals:
    def __init__(self, models: Models, metrics: Sequence[Metric], ci: float | Bootstrap) -> None:
        for metric in metrics:
            require_resamplable(metric)
        self._metrics = metrics
        self._level = as_bootstrap(ci).level
        self._resampler = resampler_for(models.selection, as_bootstrap(ci))
        self._allows_formula = allows_formula(models, ci)
        # For each proportion of some of the rows, each model's plan for their number.
        self._trials = {
            metric: [plan for (plan,) in models.plans([trials])]
            for metric in metrics
            if self._allows_formula and is_proportion(metric) and (trials := trials_of(metric))
        }

    def __call__(
        self, rows: Rows, plans: Sequence[Sequence[Plan]], values: Sequence[Sequence[Floats]]
    ) -> list[list[Bounds]]:
        return [self._of_model(rows, *own) for own in enumerate(zip(plans, values, strict=True))]

    def _of_model(
        self, rows: Rows, model: int, scores: tuple[Sequence[Plan], Sequence[Floats]]
    ) -> list[Bounds]:
        found: dict[Metric, Bounds] = {}
        to_resample: dict[Sample, list[tuple[Metric, Plan, Floats]]] = defaultdict(list)
        for metric, plan, value in zip(self._metrics, *scores, strict=True):
            if self._allows_formula and is_proportion(metric):
                found[metric] = self._wilson(rows, model, metric, plan, value)
            elif self._allows_formula and delong.is_binary_auc(metric, plan):
                error = delong.standard_error(rows, metric, plan)
                found[metric] = delong.normal_interval(value, error, self._level)
            else:
                to_resample[plan.sample].append((metric, plan, value))
        for together in to_resample.values():
            found |= self._bootstrap(rows, *zip(*together, strict=True))
        return [_within_range(metric, found[metric]) for metric in self._metrics]

    def _wilson(self, rows: Rows, model: int, metric: Metric, plan: Plan, value: Floats) -> Bounds:
        if metric in self._trials:
            return wilson(value, run_plans(rows, [self._trials[metric][model]])[0], self._level)
        n = rows.total(plan.sample.n)
        whole = np.maximum(n, 1) if is_count(metric) else 1
        low, high = wilson(value / whole, np.where(n > 0, n, np.nan), self._level)
        return low * whole, high * whole

    def _bootstrap(
        self, rows: Rows, metrics: Sequence[Metric], plans: Sequence[Plan], values: Sequence[Floats]
    ) -> dict[Metric, Bounds]:
        ends = np.full((len(metrics), 2, rows.n_groups), np.nan)
        for part in resampled_scores(self._resampler, rows, metrics, plans):
            for own, value, scores in zip(ends, values, part.scores, strict=True):
                spread = Spread(value[part.groups], scores, part.effective_units)
                own[:, part.groups] = spread.interval(self._level)
        return {metric: (low, high) for metric, (low, high) in zip(metrics, ends, strict=True)}


def _within_range(metric: Metric, bounds: Bounds) -> Bounds:
    low, high = (np.clip(end, *metric._definition.range) for end in bounds)
    return np.where(low < high, low, np.nan), np.where(low < high, high, np.nan)
