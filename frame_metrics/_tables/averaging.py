"""Score each unit apart, and average the scores.

The units' scores become the rows of a second, small evaluation. Their average is a metric of
those rows, so that it has intervals and paired tests as any other does.
"""

from __future__ import annotations

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from math import inf

import numpy as np
import polars as pl

from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError
from frame_metrics._core.terms import ALWAYS, NO_ANSWER, ONE, Term, combine, total, where
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.definition import Definition
from frame_metrics._declaration.intervals import Resample
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.arrangement import Arrangement, holders
from frame_metrics._evaluation.checks import require_numbers
from frame_metrics._evaluation.evaluation import Checking, Evaluation
from frame_metrics._evaluation.inputs import PREDICTION, Inputs
from frame_metrics._evaluation.plan import Plan, run_plans
from frame_metrics._families.regression.family import regression_metric
from frame_metrics._families.regression.sums import Sums
from frame_metrics._hosts.selection import Selection
from frame_metrics._tables.per import Per


@dataclass(frozen=True)
class UnitScore:
    """The columns that hold, for each unit, one metric of one model."""

    score: Column
    weight: Column
    # How many rows it was scored on.
    size: Column

    @classmethod
    def numbered(cls, place: int) -> UnitScore:
        names = ("score", "weight", "size")
        return cls(*(Column(f"unit_{name}{place}", name, pl.Float64()) for name in names))

    @property
    def aliases(self) -> tuple[str, str, str]:
        return self.score.alias, self.weight.alias, self.size.alias


@dataclass(frozen=True)
class Averaging:
    keys: tuple[Column, ...]
    weight: Column | None
    average: str
    # Whether the call has a `weight=`, by which some metrics weigh their units.
    has_weights: bool
    # What must be the same in all of a unit's rows, for the bootstrap to draw units by it.
    carried: tuple[Column, ...] = ()

    @classmethod
    def of(cls, selection: Selection, given: object, has_weights: bool = False) -> Averaging:
        per = given if isinstance(given, Per) else Per(given)
        selection.split_units(per.keys)
        weight = None if per.weight is None else selection.column(per.weight)
        if weight:
            require_numbers(weight, "a weight")
        return cls(tuple(selection.units), weight, per.average, has_weights)

    def schedule(self, groups: Evaluation, plans: Sequence[Plan]) -> None:
        """Put the checks and the counts of rows on the first pass."""
        for plan in plans:
            groups.schedule((plan.inputs.n, plan.inputs.n_missing), plan.all_checks)
            if self.weight:
                groups.schedule(checks=Inputs((), self.weight, plan.inputs.missing).checks)

    def units(
        self,
        arrangement: Arrangement,
        groups: Evaluation,
        plans: Sequence[Plan],
        in_memory: bool = False,
    ) -> Evaluation:
        """The same groups, with a row for each unit. It has the `UnitScore` of each plan.

        Spark and DuckDB keep those rows if they can, but the bootstrap needs them `in_memory`.
        """
        self.schedule(groups, plans)
        aliases = tuple(key.alias for key in self.keys)
        if groups.finest.engine.is_remote:
            from frame_metrics._evaluation.remote_units import units_in_engine

            groups.run_pending()
            values = self._values(plans)
            if not in_memory and (units := units_in_engine(groups, aliases, values)):
                return units
        scored = arrangement.units(groups, aliases)
        columns = self.scores(scored, groups, plans) | self.carried_columns(scored)
        if not groups.keys:
            return Evaluation.of_rows(Rows(columns), Checking.NONE)
        rows = Rows.grouped(columns, holders(groups, scored), groups.n_groups)
        return Evaluation.of_rows(rows, Checking.NONE)

    def scored_units(
        self, arrangement: Arrangement, groups: Evaluation, plans: Sequence[Plan]
    ) -> Evaluation:
        """An evaluation with a group for each unit in each group."""
        self.schedule(groups, plans)
        if groups.finest.engine.is_remote:
            groups.run_pending()
        return arrangement.units(groups, tuple(key.alias for key in self.keys))

    def scores(
        self, scored: Evaluation, groups: Evaluation, plans: Sequence[Plan]
    ) -> dict[str, pl.Series]:
        """The columns of every plan's `UnitScore`."""
        values = self._values(plans)
        inputs = [plan.inputs for plan in plans for _ in range(3)]
        found = run_plans(scored, [*map(Plan, inputs, values.values())])
        groups.run_pending()
        columns = dict(zip(values, found, strict=True))
        size = scored.n_groups
        return {alias: pl.Series(np.broadcast_to(value, size)) for alias, value in columns.items()}

    def carried_columns(self, scored: Evaluation) -> dict[str, pl.Series]:
        columns = {}
        for column in self.carried:
            cells = scored.cells((column.alias,), (total(1, ALWAYS),))
            if len(cells.group) > scored.n_groups:
                raise MetricsError(
                    f"with per=, the bootstrap draws whole units, but {column} differs within one. "
                    "Leave it out of fm.Bootstrap, or add it to the keys of per=."
                )
            columns[column.alias] = cells.keys[0]
        return columns

    def averaged(self, unit: UnitScore) -> BoundMetric:
        weight = unit.weight if self.weight or self.has_weights else None
        inputs = Inputs(((PREDICTION, unit.score),), weight)
        function = partial(_mean if self.average == "mean" else _median)
        return BoundMetric(self.average, function, regression_metric.planner, inputs, {}, False)

    def _values(self, plans: Sequence[Plan]) -> dict[str, Term]:
        values: dict[str, Term] = {}
        for place, plan in enumerate(plans):
            inputs, weight = plan.inputs, self.weight
            # A count is 0 in a unit without rows, which is no score to average. Nor can a unit
            # without any weight be averaged, so it too counts as unscored.
            is_scored = total(1, inputs.used & (weight.present if weight else ALWAYS)) > 0
            score = where(is_scored, plan.value, NO_ANSWER)
            weighs = where(is_scored, ONE if plan.unit_weight is None else plan.unit_weight, 0)
            if weight:
                weighs *= total(weight.number, inputs.used & weight.present)
            aliases = UnitScore.numbered(place).aliases
            values.update(zip(aliases, (score, weighs, inputs.n), strict=True))
        return values


def count_units(
    averages: Sequence[Sequence[BoundMetric]], *, by_metric: bool
) -> dict[str, list[list[Plan]]]:
    """For each model, the units that have a score and the rest: by metric, or for all at once."""
    scored = [[average.inputs.pred.present for average in of_model] for of_model in averages]
    if not by_metric:
        scored = [[combine(operator.and_, of_model)] for of_model in scored]
    plan = partial(Plan, averages[0][0].inputs)
    return {
        "n_units": [[plan(total(ONE, rows)) for rows in of_model] for of_model in scored],
        "n_unscored": [[plan(total(ONE, ~rows)) for rows in of_model] for of_model in scored],
    }


def policy_over_units(definition: Definition) -> Resample:
    """Units are independent, however a metric's rows hang together within one."""
    of_rows = definition.interval
    return Resample(
        is_error_size=definition.direction == "minimize" and definition.range == (0, inf),
        marks="averaged" if isinstance(of_rows, Resample) and of_rows.marks else None,
    )


def _mean(units: Sums) -> Term:
    return units.mean(units.pred)


def _median(units: Sums) -> Term:
    return units.quantile(units.pred, 0.5)
