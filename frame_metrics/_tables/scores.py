"""Score tables: a row for each group and model, a column for each metric."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Array, Floats
from frame_metrics._core.columns import GROUP
from frame_metrics._core.errors import MetricsError, quote, require_flag
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.definition import ChosenMetric
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.plan import Plan, run_plans
from frame_metrics._tables.models import Models

Bounds: TypeAlias = tuple[Floats, Floats]
# Given, for each model, each metric and its values: their (low, high).
Intervals: TypeAlias = Callable[
    [Evaluation, Sequence[Sequence[BoundMetric]], Sequence[Sequence[Floats]]],
    Sequence[Sequence[Bounds]],
]

RESERVED = ("is_total", "model", "n", "n_missing", "n_clusters", "n_noise")


@dataclass(frozen=True)
class ScoreTable:
    models: Models
    metrics: Sequence[ChosenMetric]
    total: bool = False
    long: bool = False
    intervals: Intervals | None = None
    # More counts to show after `n_missing`, with a plan for each model.
    counts: Mapping[str, Sequence[Plan]] = field(default_factory=dict)

    def result(self) -> Any:
        require_flag("total", self.total)
        require_flag("long", self.long)
        if not self.metrics:
            raise MetricsError("metrics is empty. Name at least one of fm.list_metrics().")
        for metric in self.metrics:
            if metric.name in RESERVED:
                raise MetricsError(f"a metric cannot be called {quote(metric.name)}. Rename it.")
        bound = self.models.bound(self.metrics)
        return self.models.selection.table(lambda evaluation: self.compute(evaluation, bound))

    def compute(
        self, evaluation: Evaluation, bound: Sequence[Sequence[BoundMetric]]
    ) -> pl.DataFrame:
        table = self._of_groups(evaluation, bound)
        if not self.total:
            return table
        # As a Series: given an expression, polars would take a metric called "*" for a pattern.
        if not evaluation.keys:
            return table.insert_column(1, pl.Series("is_total", [True] * table.height, pl.Boolean))
        pooled = self._of_groups(evaluation.pooled(), bound).with_columns(pl.lit(None).alias(GROUP))
        both = pl.concat([table, pooled], how="vertical_relaxed")
        return both.insert_column(1, both[GROUP].is_null().alias("is_total"))

    def _of_groups(
        self, evaluation: Evaluation, bound: Sequence[Sequence[BoundMetric]]
    ) -> pl.DataFrame:
        plans = [[metric.plan for metric in of_model] for of_model in bound]
        everything = [plan for own in (*plans, *self.counts.values()) for plan in own]
        value = dict(zip(everything, run_plans(evaluation, everything), strict=True))
        values = [[value[plan] for plan in own] for own in plans]
        bounds = self.intervals(evaluation, bound, values) if self.intervals else None
        tables = []
        for model, own in enumerate(plans):
            # Metrics may read different columns. These are the rows that all of them have.
            counts = {
                GROUP: np.arange(evaluation.n_groups),
                "n": np.min([evaluation.group_values(plan.inputs.n) for plan in own], axis=0),
                "n_missing": np.max(
                    [evaluation.group_values(plan.inputs.n_missing) for plan in own], axis=0
                ),
                **{name: value[of_model[model]] for name, of_model in self.counts.items()},
            }
            heads = {name: column.astype(np.int64) for name, column in counts.items()}
            shape = self._long if self.long else self._wide
            tables.append(shape(heads, values[model], bounds[model] if bounds else None))
        return self.models.stack(tables)

    def _wide(
        self,
        heads: Mapping[str, Array],
        values: Sequence[Floats],
        bounds: Sequence[Bounds] | None,
    ) -> pl.DataFrame:
        columns = [pl.Series(*head) for head in heads.items()]
        is_weighted = self.models.inputs[0].weight is not None
        for index, metric in enumerate(self.metrics):
            is_whole = metric.is_whole_number(is_weighted=is_weighted)
            scores = values[index].astype(np.int64) if is_whole else values[index]
            columns.append(as_column(metric.name, scores))
            if bounds:
                columns.append(as_column(f"{metric.name}_low", bounds[index][0]))
                columns.append(as_column(f"{metric.name}_high", bounds[index][1]))
        return pl.DataFrame(columns)

    def _long(
        self,
        heads: Mapping[str, Array],
        values: Sequence[Floats],
        bounds: Sequence[Bounds] | None,
    ) -> pl.DataFrame:
        names = pl.Series("metric", [metric.name for metric in self.metrics])
        scores = {"value": values}
        if bounds:
            scores["value_low"], scores["value_high"] = zip(*bounds, strict=True)
        return pl.DataFrame(
            [
                *(pl.Series(name, np.repeat(head, len(names))) for name, head in heads.items()),
                names.gather(np.tile(np.arange(len(names)), len(heads[GROUP]))),
                *(as_column(name, np.array(score).T.ravel()) for name, score in scores.items()),
            ]
        )


def as_column(name: str, values: Array) -> pl.Series:
    """A column of a result, in which no answer is null."""
    return pl.Series(name, values, nan_to_null=True)


def single_score(models: Models, metric: ChosenMetric) -> float:
    """One metric of one model over all rows, without the cost of a table."""
    (plans,) = models.plans([metric])
    return float(run_plans(models.selection.evaluation(), plans)[0][0])
