"""Score tables: a row for each group and model, a column for each metric."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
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
from frame_metrics._tables.totals import Total, with_totals

Bounds: TypeAlias = tuple[Floats, Floats]
# For each model, each metric on its columns.
BoundModels: TypeAlias = Sequence[Sequence[BoundMetric]]
# `plans[column][model]` holds one plan. With `long=True` it may hold one for each metric.
CountPlans: TypeAlias = Mapping[str, Sequence[Sequence[Plan]]]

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

    def schedule(self, evaluation: Evaluation, bound: BoundModels) -> None:
        """Put the sums that the intervals need on the pass that computes the scores."""

    @property
    def columns(self) -> Sequence[Column]:
        """The columns of clusters or times by which the bootstrap draws its rows."""


RESERVED = ("is_total", "model", "n", "n_missing", "n_clusters", "n_noise")


@dataclass(frozen=True)
class ScoreTable:
    models: Models
    metrics: Sequence[ChosenMetric]
    total: Total = False
    long: bool = False
    intervals: Intervals | None = None
    # More counts to show after `n_missing`.
    counts: CountPlans = field(default_factory=dict)

    def result(self) -> Any:
        """Plan the metrics, score the groups, and return a frame of the caller's kind."""
        self._check_arguments()
        selection = self.models.selection
        tabulate = partial(self._tabulate, self.models.bound(self.metrics))
        if self.total:
            tabulate = partial(with_totals, selection, self.total, tabulate)
        if selection.is_query:
            return selection.table(tabulate)
        groups = selection.groups()
        return selection.result(groups, tabulate(groups))

    def _check_arguments(self) -> None:
        require_total(self.total)
        require_flag("long", self.long)
        if not self.metrics:
            raise MetricsError("metrics is empty. Name at least one of fm.list_metrics().")
        reserved = [*RESERVED, *["level"] * (self.total == "rollup")]
        reserved += ["n_units", "n_unscored"] if self.models.averaging else []
        if self.intervals and not self.long:
            reserved += [f"{one.name}_{end}" for one in self.metrics for end in ("low", "high")]
        for metric in self.metrics:
            if metric.name in reserved:
                raise MetricsError(f"a metric cannot be called {quote(metric.name)}. Rename it.")

    def _tabulate(
        self, bound: BoundModels, groups: Evaluation, is_last: bool = True
    ) -> pl.DataFrame:
        carried = self.intervals.columns if self.intervals else None
        (scored, metrics), counts = self.models.as_scored(groups, bound, carried), self.counts
        if self.models.averaging:
            from frame_metrics._tables.averaging import count_units

            counts = count_units(metrics, by_metric=self.long)
        plans = [[metric.plan for metric in of_model] for of_model in metrics]
        every_plan = list(chain(*plans, *chain(*counts.values())))
        if self.intervals:
            self.intervals.schedule(scored, metrics)
        found = dict(zip(every_plan, run_plans(scored, every_plan), strict=True))
        values = [[found[plan] for plan in of_model] for of_model in plans]
        # A total may get an interval where no group does, so only the last level warns of none.
        subject = ("the total of {}" if groups.of_groups else "{}") if is_last else None
        bounds = self.intervals(scored, metrics, values, subject) if self.intervals else None
        shape, tables = self._long if self.long else self._wide, []
        for model, of_model in enumerate(bound):
            shown = _counts_of_rows(groups, [metric.plan for metric in of_model])
            for name, by_model in counts.items():
                shown[name] = np.array([found[plan] for plan in by_model[model]])
            tables.append(shape(shown, values[model], bounds[model] if bounds else ()))
        return self.models.stack(tables)

    def _wide(
        self, counts: Mapping[str, Floats], values: Sequence[Floats], bounds: Sequence[Bounds]
    ) -> pl.DataFrame:
        columns = [pl.Series(GROUP, np.arange(len(values[0])))]
        columns += [pl.Series(name, n.ravel().astype(np.int64)) for name, n in counts.items()]
        is_weighted = self.models.inputs[0].weight is not None
        for index, metric in enumerate(self.metrics):
            is_whole = metric.is_whole_number(is_weighted=is_weighted) and not self.models.averaging
            column = as_column(metric.name, values[index])
            columns.append(column.cast(pl.Int64) if is_whole else column)
            if bounds:
                columns.append(as_column(f"{metric.name}_low", bounds[index][0]))
                columns.append(as_column(f"{metric.name}_high", bounds[index][1]))
        return pl.DataFrame(columns)

    def _long(
        self, counts: Mapping[str, Floats], values: Sequence[Floats], bounds: Sequence[Bounds]
    ) -> pl.DataFrame:
        whole = {name: np.array(n, np.int64, ndmin=2).T for name, n in counts.items()}
        numbers = {"value": np.transpose(values)}
        if bounds:
            numbers["value_low"], numbers["value_high"] = np.moveaxis(np.array(bounds), 0, -1)
        names = pl.Series([metric.name for metric in self.metrics])
        return by_group_and_item({**whole, "metric": names, **numbers})


def require_total(total: object) -> None:
    if not (isinstance(total, bool | np.bool_) or (isinstance(total, str) and total == "rollup")):
        raise MetricsError(f'total must be True, False or "rollup", not {quote(total)}.')


def _counts_of_rows(groups: Evaluation, plans: Sequence[Plan]) -> dict[str, Floats]:
    """Metrics may read different columns. These are the rows that all of them have."""
    return {
        "n": np.min([groups.group_values(plan.inputs.n) for plan in plans], axis=0),
        "n_missing": np.max([groups.group_values(plan.inputs.n_missing) for plan in plans], axis=0),
    }


def as_column(name: str, values: Array) -> pl.Series:
    """A column of a result, in which no answer is null."""
    return pl.Series(name, values, nan_to_null=True)


def by_group_and_item(columns: Mapping[str, Array | pl.Series]) -> pl.DataFrame:
    """A row for each item, such as a label, in each group.

    A Series has a value for each item. An array has a row for each group, and is broadcast.
    """
    shape = np.broadcast_shapes(*(values.shape for values in columns.values()))
    group, item = np.indices(shape).reshape(2, -1)
    flat = [
        values.gather(item).alias(name)
        if isinstance(values, pl.Series)
        else as_column(name, np.broadcast_to(values, shape).ravel())
        for name, values in columns.items()
    ]
    return pl.DataFrame([pl.Series(GROUP, group), *flat])
