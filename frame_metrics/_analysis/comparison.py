"""Paired differences of models from a baseline."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._analysis import delong, percentiles
from frame_metrics._analysis.bootstrap import (
    Bootstrap,
    as_bootstrap,
    require_resamplable,
    resampler_for,
)
from frame_metrics._analysis.ends import Ends, warn_if_all_withheld
from frame_metrics._analysis.methods import comparison_method
from frame_metrics._analysis.percentiles import Percentiles, Scored
from frame_metrics._arrays import Floats
from frame_metrics._catalog.metric import Metric
from frame_metrics._columns import GROUP
from frame_metrics._engines.rows import Rows
from frame_metrics._errors import MetricsError, unknown
from frame_metrics._summaries.plan import run_plans
from frame_metrics._tables.models import Models
from frame_metrics._tables.scores import as_column


class Comparison:
    def __init__(
        self, models: Models, metric: Metric, baseline: Hashable, ci: float | Bootstrap
    ) -> None:
        names = list(models.names or ())
        if len(names) < 2:
            raise MetricsError(
                "compare needs two or more models. Pass a list of columns, or {name: column}."
            )
        if baseline is not None and str(baseline) not in names:
            raise unknown("model", baseline, names)
        require_resamplable(metric)
        self._baseline = names[0] if baseline is None else str(baseline)
        order = sorted(range(len(names)), key=lambda index: names[index] != self._baseline)
        every_column = dict.fromkeys(column for own in models.samples for column in own.columns)
        paired = [models.samples[index].including(*every_column) for index in order]
        self._plans = [plan for (plan,) in replace(models, samples=paired).plans([metric])]
        self._others = replace(models, samples=paired[1:], names=[names[i] for i in order[1:]])
        self._metric, self._level = metric, as_bootstrap(ci).level
        self._resampler = resampler_for(models.selection, as_bootstrap(ci))
        self._method = comparison_method(metric, [plan.sample for plan in self._plans], ci)

    def result(self) -> Any:
        return self._others.selection.table(self._compute)

    @np.errstate(invalid="ignore")
    def _compute(self, rows: Rows) -> pl.DataFrame:
        base, *values = run_plans(rows, self._plans)
        tests = self._tests(rows, base, values)
        n = rows.total(self._plans[0].sample.n).astype(np.int64)
        warn_if_all_withheld(
            f"the difference in {self._metric.name}",
            [ends for ends, _ in tests],
            [~np.isnan(value - base) & (n > 0) for value in values],
        )
        heads = {
            GROUP: np.arange(rows.n_groups),
            "baseline": pl.repeat(self._baseline, rows.n_groups, dtype=pl.String, eager=True),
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
        self, rows: Rows, base: Floats, values: Sequence[Floats]
    ) -> list[tuple[Ends, Floats]]:
        """For each model: the ends of its difference, and the p-value."""
        metric, method, (base_plan, *plans) = self._metric, self._method, self._plans
        others = list(zip(plans, values, strict=True))
        if isinstance(method, Percentiles):
            baseline = Scored(metric, method, base_plan, base)
            models = [Scored(metric, method, plan, value) for plan, value in others]
            return percentiles.tests(self._resampler, rows, baseline, models, self._level)
        return [
            delong.test(rows, metric, plan, base_plan, value - base, self._level)
            for plan, value in others
        ]

    def _within_range(self, ends: Ends) -> tuple[Floats, Floats]:
        least, greatest = self._metric._definition.range
        widest = greatest - least
        return np.clip(ends.low, -widest, widest), np.clip(ends.high, -widest, widest)
