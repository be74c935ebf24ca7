"""Paired differences of models from a baseline."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._analysis.intervals import percentiles
from frame_metrics._analysis.intervals.bootstrap import (
    Bootstrap,
    as_bootstrap,
    method_for,
    policy_of,
    resampler_for,
)
from frame_metrics._analysis.intervals.percentiles import Scored
from frame_metrics._core.arrays import Floats
from frame_metrics._core.columns import GROUP
from frame_metrics._core.errors import MetricsError, unknown
from frame_metrics._declaration.definition import ChosenMetric
from frame_metrics._declaration.ends import Ends, warn_if_all_withheld
from frame_metrics._declaration.intervals import ClosedFormWithTest, Resample
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.plan import run_plans
from frame_metrics._tables.models import Models
from frame_metrics._tables.scores import as_column


class Comparison:
    def __init__(
        self, models: Models, metric: ChosenMetric, baseline: Hashable, ci: float | Bootstrap
    ) -> None:
        names = list(models.names or ())
        if len(names) < 2:
            raise MetricsError(
                "compare needs two or more models. Pass a list of columns, or {name: column}."
            )
        if baseline is not None and str(baseline) not in names:
            raise unknown("model", baseline, names)
        policy = policy_of(metric)
        self._baseline = names[0] if baseline is None else str(baseline)
        order = sorted(range(len(names)), key=lambda index: names[index] != self._baseline)
        every_column = dict.fromkeys(column for own in models.inputs for column in own.columns)
        paired = [models.inputs[index].including(*every_column) for index in order]
        self._bound = [own for (own,) in replace(models, inputs=paired).bound([metric])]
        self._others = replace(models, inputs=paired[1:], names=[names[i] for i in order[1:]])
        self._metric, self._level = metric, as_bootstrap(ci).level
        self._resampler = resampler_for(models.selection, as_bootstrap(ci))
        method = method_for(policy, self._bound, ci)
        self._method = (
            method if isinstance(method, Resample | ClosedFormWithTest) else method.otherwise
        )

    def result(self) -> Any:
        return self._others.selection.table(self._compute)

    @np.errstate(invalid="ignore")
    def _compute(self, evaluation: Evaluation) -> pl.DataFrame:
        base, *values = run_plans(evaluation, [own.plan for own in self._bound])
        tests = self._tests(evaluation, base, values)
        n = evaluation.group_values(self._bound[0].plan.inputs.n).astype(np.int64)
        warn_if_all_withheld(
            f"the difference in {self._metric.name}",
            [ends for ends, _ in tests],
            [~np.isnan(value - base) & (n > 0) for value in values],
        )
        heads = {
            GROUP: np.arange(evaluation.n_groups),
            "baseline": pl.repeat(self._baseline, evaluation.n_groups, dtype=pl.String, eager=True),
            "n": n,
        }
        names = "value", "baseline_value", "difference", "low", "high", "p_value"
        columns = [
            (value, base, value - base, *self._within_range(ends), p_value)
            for value, (ends, p_value) in zip(values, tests, strict=True)
        ]
        return self._others.stack(
            [pl.DataFrame(heads).hstack([*map(as_column, names, own)]) for own in columns]
        )

    def _tests(
        self, evaluation: Evaluation, base: Floats, values: Sequence[Floats]
    ) -> list[tuple[Ends, Floats]]:
        """For each model: the ends of its difference, and the p-value."""
        method, (baseline, *models) = self._method, self._bound
        others = list(zip(models, values, strict=True))
        if isinstance(method, Resample):
            scored = [Scored(model, method, value) for model, value in others]
            against = Scored(baseline, method, base)
            return percentiles.tests(self._resampler, evaluation, against, scored, self._level)
        return [
            method.test(evaluation, model, baseline, value - base, self._level)
            for model, value in others
        ]

    def _within_range(self, ends: Ends) -> tuple[Floats, Floats]:
        least, greatest = self._metric.definition.range
        widest = greatest - least
        return np.clip(ends.low, -widest, widest), np.clip(ends.high, -widest, widest)
