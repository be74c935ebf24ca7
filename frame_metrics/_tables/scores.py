"""Score tables: a row for each group and model, a column for each metric."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, count
from typing import Any, Protocol, TypeAlias

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Array, Floats
from frame_metrics._core.columns import GROUP, Column
from frame_metrics._core.errors import MetricsError, quote, require_flag
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.definition import ChosenMetric
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.plan import Plan, run_plans
from frame_metrics._tables.kind import TableKind
from frame_metrics._tables.models import Models
from frame_metrics._tables.totals import Total, require_total, with_totals

Bounds: TypeAlias = tuple[Floats, Floats]
# For each model, each metric on its columns.
BoundModels: TypeAlias = Sequence[Sequence[BoundMetric]]

EVALUATE = TableKind(
    "evaluate", "[is_total level model] n n_missing [n_units n_unscored] <metrics>", across="model"
)
EVALUATE_LONG = TableKind(
    "evaluate_long",
    "[is_total level model n n_missing n_units n_unscored] metric value [value_low value_high]",
    labels=["model", "metric"],
    scores=["value"],
    rivals=["value"],
    across="model",
    cell="value",
)


class Intervals(Protocol):
    def __call__(
        self,
        evaluation: Evaluation,
        bound: BoundModels,
        values: Sequence[Sequence[Floats]],
        subject: str | None,
    ) -> Sequence[Sequence[Bounds]]:
        """Given, for each model, each metric and its values: their (low, high).

        A metric that gets none at all is warned of as `subject`, with its name for the `{}`.
        """

    @property
    def columns(self) -> Sequence[Column]:
        """The columns of clusters or times by which the bootstrap draws its rows."""


RESERVED = ("is_total", "model", "n", "n_missing", "n_clusters", "n_noise")


@dataclass(frozen=True)
class _Scores:
    """One model's part of a table. Each count and each value is an array over the groups."""

    counts: Mapping[str, Floats]
    values: Sequence[Floats]
    bounds: Sequence[Bounds] | None
    # In long shape, the counts that differ from one metric to the next.
    counts_by_metric: Sequence[Mapping[str, Floats]] = ()


@dataclass(frozen=True)
class ScoreTable:
    models: Models
    metrics: Sequence[ChosenMetric]
    total: Total = False
    long: bool = False
    intervals: Intervals | None = None
    # More counts to show after `n_missing`, with a plan for each model.
    counts: Mapping[str, Sequence[Plan]] = field(default_factory=dict)

    def result(self) -> Any:
        """Plan the metrics, score the groups, and return a frame of the caller's kind."""
        self._check_arguments()
        bound, selection = self.models.bound(self.metrics), self.models.selection
        tabulate = self._with_totals if self.total else self._tabulate
        if selection.is_query:
            return selection.table(partial(tabulate, bound))
        groups = selection.groups()
        return selection.result(groups, tabulate(bound, groups))

    def _check_arguments(self) -> None:
        require_total(self.total)
        require_flag("long", self.long)
        if not self.metrics:
            raise MetricsError("metrics is empty. Name at least one of fm.list_metrics().")
        reserved = [*RESERVED, *["level"] * (self.total == "rollup")]
        reserved += ["n_units", "n_unscored"] if self.models.averaging else []
        for metric in self.metrics:
            if metric.name in reserved:
                raise MetricsError(f"a metric cannot be called {quote(metric.name)}. Rename it.")

    def _with_totals(self, bound: BoundModels, groups: Evaluation) -> pl.DataFrame:
        tabulate = partial(self._tabulate, bound)
        return with_totals(self.models.selection, groups, self.total, tabulate)

    def _tabulate(
        self, bound: BoundModels, groups: Evaluation, is_last: bool = True
    ) -> pl.DataFrame:
        # A total may get an interval where no group does, so only the last level warns of none.
        subject = ("the total of {}" if groups.of_groups else "{}") if is_last else None
        score = self._averaged if self.models.averaging else self._pooled
        shape = self._long if self.long else self._wide
        return self.models.stack([shape(scores) for scores in score(groups, bound, subject)])

    def _pooled(self, groups: Evaluation, bound: BoundModels, subject: str | None) -> list[_Scores]:
        """Each model's scores of all the rows of a group."""
        plans = [[metric.plan for metric in metrics] for metrics in bound]
        every_plan = list(chain(*plans, *self.counts.values()))
        found = dict(zip(every_plan, run_plans(groups, every_plan), strict=True))
        values = [[found[plan] for plan in of_model] for of_model in plans]
        bounds = self.intervals(groups, bound, values, subject) if self.intervals else None
        scores = []
        for model, of_model in enumerate(plans):
            counts = _counts_of_rows(groups, of_model)
            counts |= {name: found[by_model[model]] for name, by_model in self.counts.items()}
            scores.append(_Scores(counts, values[model], bounds[model] if bounds else None))
        return scores

    def _averaged(
        self, groups: Evaluation, bound: BoundModels, subject: str | None
    ) -> list[_Scores]:
        """Each model's average over the units of a group, which are scored apart."""
        from frame_metrics._tables.averaging import UnitScore, count_units

        averaging, arrangement = self.models.averaging, self.models.selection.arrangement
        assert averaging is not None
        plans = [[metric.plan for metric in metrics] for metrics in bound]
        if self.intervals:
            averaging = replace(averaging, carried=tuple(self.intervals.columns))
            units = averaging.units_in_memory(arrangement, groups, list(chain(*plans)))
        else:
            units = averaging.units(arrangement, groups, list(chain(*plans)))
        numbered = map(UnitScore.numbered, count())
        columns = [[next(numbered) for _ in of_model] for of_model in plans]
        averages = [[*map(averaging.averaged, of_model)] for of_model in columns]
        for average in chain(*averages):
            average.plan.schedule(units)
        # Long shape has a row for each metric, which counts the units that this metric scores.
        counted_together = [[column] for column in chain(*columns)] if self.long else columns
        unit_counts = iter(count_units(units, counted_together))
        values = [run_plans(units, [metric.plan for metric in metrics]) for metrics in averages]
        bounds = self.intervals(units, averages, values, subject) if self.intervals else None
        scores = []
        for model, of_model in enumerate(plans):
            counts = _counts_of_rows(groups, of_model) | ({} if self.long else next(unit_counts))
            by_metric = [next(unit_counts) for _ in of_model] if self.long else []
            ends = bounds[model] if bounds else None
            scores.append(_Scores(counts, values[model], ends, by_metric))
        return scores

    def _wide(self, scores: _Scores) -> pl.DataFrame:
        columns = [pl.Series(GROUP, np.arange(len(scores.values[0])))]
        columns += [pl.Series(name, n.astype(np.int64)) for name, n in scores.counts.items()]
        is_weighted = self.models.inputs[0].weight is not None
        for index, (metric, values) in enumerate(zip(self.metrics, scores.values, strict=True)):
            is_whole = metric.is_whole_number(is_weighted=is_weighted) and not self.models.averaging
            column = as_column(metric.name, values)
            columns.append(column.cast(pl.Int64) if is_whole else column)
            if scores.bounds:
                columns.append(as_column(f"{metric.name}_low", scores.bounds[index][0]))
                columns.append(as_column(f"{metric.name}_high", scores.bounds[index][1]))
        return pl.DataFrame(columns)

    def _long(self, scores: _Scores) -> pl.DataFrame:
        names = pl.Series("metric", [metric.name for metric in self.metrics])
        n_groups = len(scores.values[0])
        # Each entry of `counts` and of `numbers` has an array for each metric.
        shared = {GROUP: np.arange(n_groups), **scores.counts}
        counts = {name: [n] * len(names) for name, n in shared.items()}
        for of_metric in scores.counts_by_metric:
            for name, n in of_metric.items():
                counts.setdefault(name, []).append(n)
        numbers = {"value": scores.values}
        if scores.bounds:
            numbers["value_low"], numbers["value_high"] = zip(*scores.bounds, strict=True)
        return pl.DataFrame(
            [
                *(pl.Series(name, np.array(n, np.int64).T.ravel()) for name, n in counts.items()),
                names.gather(np.tile(np.arange(len(names)), n_groups)),
                *(as_column(name, np.array(arrays).T.ravel()) for name, arrays in numbers.items()),
            ]
        )


def _counts_of_rows(groups: Evaluation, plans: Sequence[Plan]) -> dict[str, Floats]:
    """Metrics may read different columns. These are the rows that all of them have."""
    return {
        "n": np.min([groups.group_values(plan.inputs.n) for plan in plans], axis=0),
        "n_missing": np.max([groups.group_values(plan.inputs.n_missing) for plan in plans], axis=0),
    }


def as_column(name: str, values: Array) -> pl.Series:
    """A column of a result, in which no answer is null."""
    return pl.Series(name, values, nan_to_null=True)
