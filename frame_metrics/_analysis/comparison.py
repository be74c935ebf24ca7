"""Paired differences of models from a baseline."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._analysis import delong
from frame_metrics._analysis.bootstrap import (
    Bootstrap,
    require_resamplable,
    resampled_scores,
    resampler_for,
)
from frame_metrics._analysis.intervals import allows_formula, as_bootstrap
from frame_metrics._arrays import Floats
from frame_metrics._catalog.metric import Metric
from frame_metrics._columns import GROUP
from frame_metrics._engines.rows import Rows
from frame_metrics._errors import MetricsError, unknown
from frame_metrics._resampling.spread import Spread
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
        is_auc = delong.is_binary_auc(metric, self._plans[0])
        self._by_delong = (
            is_auc and allows_formula(models, ci) and not any(s.classes for s in paired)
        )

    def result(self) -> Any:
        return self._others.selection.table(self._compute)

    @np.errstate(invalid="ignore")
    def _compute(self, rows: Rows) -> pl.DataFrame:
        base, *values = run_plans(rows, self._plans)
        tests = (self._delong if self._by_delong else self._bootstrap)(rows, base, values)
        heads = {
            GROUP: np.arange(rows.n_groups),
            "baseline": pl.repeat(self._baseline, rows.n_groups, dtype=pl.String, eager=True),
            "n": rows.total(self._plans[0].sample.n).astype(np.int64),
        }
        names = "value", "baseline_value", "difference", "low", "high", "p_value"
        columns = [
            (value, base, value - base, *test) for value, test in zip(values, tests, strict=True)
        ]
        return self._others.stack(
            [pl.DataFrame(heads).hstack([*map(as_column, names, own)]) for own in columns]
        )

    def _delong(self, rows: Rows, base: Floats, values: Sequence[Floats]) -> Floats:
        """For each model: low, high and p-value."""
        from scipy.special import ndtr

        tests = np.empty((len(values), 3, rows.n_groups))
        for test, plan, value in zip(tests, self._plans[1:], values, strict=True):
            error = delong.paired_standard_error(rows, self._metric, plan, self._plans[0])
            test[:2] = delong.normal_interval(value - base, error, self._level)
            test[2] = 2 * ndtr(-np.abs(value - base) / np.where(error > 0, error, np.nan))
            test[2, (error == 0) & (value == base)] = 1
        return tests

    def _bootstrap(self, rows: Rows, base: Floats, values: Sequence[Floats]) -> Floats:
        tests = np.full((len(values), 3, rows.n_groups), np.nan)
        metrics = [self._metric] * len(self._plans)
        for part in resampled_scores(self._resampler, rows, metrics, self._plans):
            for test, value, scores in zip(tests, values, part.scores[1:], strict=True):
                difference, moved = (value - base)[part.groups], scores - part.scores[0]
                spread = Spread(difference, moved, part.effective_units, base[part.groups])
                test[:, part.groups] = *spread.interval(self._level), spread.p_value()
        return tests
