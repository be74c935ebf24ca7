"""Score tables: a row for each group and model, a column for each metric."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, count
from typing import Any, Protocol, TypeAlias

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Array, Floats
from frame_metrics._core.columns import GROUP, Column
from frame_metrics._core.errors import MetricsError, quote, require_flag
from frame_metrics._core.terms import total
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.definition import ChosenMetric
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.plan import Plan, run_plans
from frame_metrics._tables.models import Models
from frame_metrics._tables.skipping import Skipping, loses_over_a_tenth
from frame_metrics._tables.totals import Total, require_total, with_totals

Bounds: TypeAlias = tuple[Floats, Floats]


class Intervals(Protocol):
    def __call__(
        self,
        evaluation: Evaluation,
        bound: Sequence[Sequence[BoundMetric]],
        values: Sequence[Sequence[Floats]],
        subject: str | None,
    ) -> Sequence[Sequence[Bounds]]:
        """Given, for each model, each metric and its values: their (low, high).

        A metric that gets none at all is warned of as `subject`, with its name for the `{}`.
        """

    @property
    def columns(self) -> Sequence[Column]:
        """Those by which the bootstrap draws."""


RESERVED = ("is_total", "model", "n", "n_missing", "n_clusters", "n_noise")


@dataclass(frozen=True)
class _Scores:
    """One model's part of a table. Each count and each value is an array over the groups."""

    # Those that hold for all the metrics, and those that are each metric's own in long shape.
    counts: Mapping[str, Floats]
    own_counts: Sequence[Mapping[str, Floats]]
    values: Sequence[Floats]
    bounds: Sequence[Bounds] | None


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
        require_total(self.total)
        require_flag("long", self.long)
        if not self.metrics:
            raise MetricsError("metrics is empty. Name at least one of fm.list_metrics().")
        reserved = [*RESERVED, *["level"] * (self.total == "rollup")]
        reserved += ["n_units", "n_unscored"] if self.models.averaging else []
        for metric in self.metrics:
            if metric.name in reserved:
                raise MetricsError(f"a metric cannot be called {quote(metric.name)}. Rename it.")
        bound = self.models.bound(self.metrics)
        return self.models.selection.table(lambda evaluation: self.compute(evaluation, bound))

    def compute(
        self, evaluation: Evaluation, bound: Sequence[Sequence[BoundMetric]]
    ) -> pl.DataFrame:
        def tabulate(groups: Evaluation, is_last: bool) -> pl.DataFrame:
            # A total may get an interval where no group does, so it decides on a warning.
            subject = ("the total of {}" if groups.of_groups else "{}") if is_last else None
            score = self._averaged if self.models.averaging else self._pooled
            shape = self._long if self.long else self._wide
            return self.models.stack([*map(shape, score(groups, bound, subject))])

        if not self.total:
            return tabulate(evaluation, True)
        return with_totals(self.models.selection, evaluation, self.total, tabulate)

    def _pooled(
        self, groups: Evaluation, bound: Sequence[Sequence[BoundMetric]], subject: str | None
    ) -> Iterator[_Scores]:
        plans = [[metric.plan for metric in of_model] for of_model in bound]
        everything = [plan for own in (*plans, *self.counts.values()) for plan in own]
        value = dict(zip(everything, run_plans(groups, everything), strict=True))
        values = [[value[plan] for plan in own] for own in plans]
        bounds = self.intervals(groups, bound, values, subject) if self.intervals else None
        for model, own in enumerate(plans):
            more = {name: value[of_model[model]] for name, of_model in self.counts.items()}
            counts = _counts_of_rows(groups, own) | more
            yield _Scores(counts, (), values[model], bounds[model] if bounds else None)

    def _averaged(
        self, groups: Evaluation, bound: Sequence[Sequence[BoundMetric]], subject: str | None
    ) -> Iterator[_Scores]:
        from frame_metrics._tables.averaging import UnitScore, count_units

        averaging, arrangement = self.models.averaging, self.models.selection.arrangement
        assert averaging is not None
        plans = [[metric.plan for metric in of_model] for of_model in bound]
        everything = [plan for own in plans for plan in own]
        if self.intervals:
            averaging = replace(averaging, carried=tuple(self.intervals.columns))
            units = averaging.units_in_memory(arrangement, groups, everything)
        else:
            units = averaging.units(arrangement, groups, everything)
        numbered = map(UnitScore.numbered, count())
        scores = [[next(numbered) for _ in own] for own in plans]
        averages = [[*map(averaging.averaged, own)] for own in scores]
        for average in chain(*averages):
            average.plan.schedule(units)
        of_units = count_units(units, [[own] for own in chain(*scores)] if self.long else scores)
        values = [run_plans(units, [average.plan for average in own]) for own in averages]
        bounds = self.intervals(units, averages, values, subject) if self.intervals else None
        for model, own in enumerate(plans):
            counts, own_counts = _counts_of_rows(groups, own), []
            if self.long:
                own_counts = of_units[model * len(own) : (model + 1) * len(own)]
            else:
                counts |= of_units[model]
            yield _Scores(counts, own_counts, values[model], bounds[model] if bounds else None)

    def _wide(self, scores: _Scores) -> pl.DataFrame:
        columns = [pl.Series(GROUP, np.arange(len(scores.values[0])))]
        columns += [pl.Series(name, own.astype(np.int64)) for name, own in scores.counts.items()]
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
        names, size = pl.Series("metric", [own.name for own in self.metrics]), len(scores.values[0])
        shared = {GROUP: np.arange(size), **scores.counts}
        counts = {name: [own] * len(names) for name, own in shared.items()}
        for own in scores.own_counts:
            for name, values in own.items():
                counts.setdefault(name, []).append(values)
        numbers = {"value": scores.values}
        if scores.bounds:
            numbers["value_low"], numbers["value_high"] = zip(*scores.bounds, strict=True)
        return pl.DataFrame(
            [
                *(pl.Series(n, np.array(own, np.int64).T.ravel()) for n, own in counts.items()),
                names.gather(np.tile(np.arange(len(names)), size)),
                *(as_column(name, np.array(own).T.ravel()) for name, own in numbers.items()),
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


def single_score(models: Models, metric: ChosenMetric) -> float:
    """One metric of one model over all rows, without the cost of a table."""
    ((bound,),), selection = models.bound([metric]), models.selection
    groups = selection.evaluation()
    if models.averaging:
        groups = selection.arrangement.groups(groups, ())
    skipping = Skipping(metric.name, bound)
    # Counting again is quick in memory, and most calls have no need to. A query is read only once.
    if groups.finest.engine.is_remote:
        groups.schedule(skipping.counts)
    if models.averaging:
        return _single_average(models, groups, skipping)
    ((value,),) = run_plans(groups, [bound.plan])
    skipping.warn_of_rows(groups)
    return float(value)


def _single_average(models: Models, groups: Evaluation, skipping: Skipping) -> float:
    from frame_metrics._tables.averaging import UnitScore

    averaging, arrangement = models.averaging, models.selection.arrangement
    assert averaging is not None
    plans = [skipping.metric.plan, skipping.plan_of_units]
    units = averaging.units(arrangement, groups, plans)
    scores, is_skipped = map(UnitScore.numbered, range(2))
    present, is_scored = is_skipped.score.present, scores.score.present
    counts = total(is_skipped.score.number, present), total(1, present), total(1, is_scored)
    units.schedule(counts)
    ((value,),) = run_plans(units, [averaging.averaged(scores).plan])
    if not skipping.warn_of_rows(groups):
        skipped, known, scored = (units.group_values(count)[0] for count in counts)
        if not skipping.warn(skipped, known, "units", scored) and loses_over_a_tenth(known, scored):
            _warn_of_unanswered_units(models, groups, skipping)
    return float(value)


def _warn_of_unanswered_units(models: Models, groups: Evaluation, skipping: Skipping) -> None:
    """It scores the units again, so it is only for a call in which many have no score."""
    from frame_metrics._tables.averaging import UnitScore

    if (perfect := skipping.plan_of_perfect_labels) is None:
        return
    assert models.averaging is not None
    plans = [skipping.metric.plan, perfect]
    units = models.averaging.units(models.selection.arrangement, groups, plans)
    is_scored, could_be = (UnitScore.numbered(place).score.present for place in range(2))
    units.schedule(counts := (total(1, could_be & ~is_scored), total(1, could_be | is_scored)))
    skipping.warn_of_answers(*(units.group_values(count)[0] for count in counts))
