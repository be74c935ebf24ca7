"""Models that stand side by side in the rows, put on the rows that they share."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import polars as pl

from frame_metrics._analysis.comparing.pivot import columns_of_model
from frame_metrics._core.arrays import Floats
from frame_metrics._core.columns import Column
from frame_metrics._core.terms import Term, combine, total
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.arrangement import Arrangement
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._tables.skipping import all_present, known_truths

# Models that are scored on the same rows, by their places in the call. A baseline comes first.
Lineup: TypeAlias = dict[int, BoundMetric]

# Each model reads the others' columns to see which rows they lack. Beyond this many readings,
# the shared rows are marked in one added column instead.
MOST_READINGS = 10_000
_IS_SHARED = Column("is_shared", "is_shared", pl.Float64())


class SharedRows:
    """Everything here is a count by group, so it needs no row of Spark, DuckDB or a LazyFrame."""

    def __init__(self, groups: Evaluation, models: Sequence[BoundMetric]) -> None:
        self.groups, self.models = groups, models
        self._needs = [*map(_needed_columns, models)]
        self.known = known_truths(models[0])
        # For each model, the rows with a known truth that it predicts.
        self.predicts = [self.known & all_present(needs) for needs in self._needs]
        groups.schedule(total(1, rows) for rows in (self.known, *self.predicts))

    def shared_by(self, places: Iterable[int]) -> Term:
        return combine(operator.and_, [self.predicts[place] for place in places])

    def count(self, conditions: Iterable[Term]) -> Floats:
        """By condition and group, and last for all the rows, since windows may overlap."""
        counts = [total(1, rows) for rows in conditions]
        by_group = self.groups.in_one_pass(counts)
        totals = [self.groups.finest.group_values(count).sum() for count in counts]
        return np.column_stack([by_group, totals])

    def count_beside(self, places: Sequence[int]) -> Floats:
        """By model and group, the rows that it shares with all of these."""
        if not places:
            return self.count(self.predicts)
        shared = self.shared_by(places)
        return self.count(shared & predicts for predicts in self.predicts)

    def count_common(self) -> Floats:
        """By group, the rows that all the models have."""
        return self.count([combine(operator.and_, self.predicts)]).ravel()

    def count_skipped(self, place: int, baseline: int | None) -> tuple[Floats, Floats]:
        """By group: the rows due that a model skips, and all that are due.

        A row is due if its truth is known, and the baseline predicts it if there is one.
        """
        rows = self.known if baseline is None else self.predicts[baseline]
        predicted = self.predicts[place] if baseline is None else self.shared_by([baseline, place])
        due, kept = self.groups.in_one_pass([total(1, rows), total(1, predicted)])
        return due - kept, due

    def all_together(self, arrangement: Arrangement) -> tuple[Evaluation, Lineup]:
        """The models on the rows that all of them have, and the groups to score them in."""
        everyone = range(len(self.models))
        groups, lacking = self.groups, list(everyone)
        groups.schedule([total(1, self.shared_by(everyone))])
        if self.models[0].inputs.missing == "raise":
            lacking = []
        elif len(everyone) ** 2 > MOST_READINGS:
            some = combine(operator.or_, self.predicts)
            most, *counts = self.count([some, *self.predicts])[:, -1]
            lacking = [place for place in everyone if counts[place] < most]
        columns = [column for place in lacking for column in self._needs[place]]
        if len(lacking) * len(everyone) > MOST_READINGS:
            rows = groups.finest.rows(
                "pairing so many models that lack different rows",
                "Keep only the rows that all the models have there.",
            )
            is_shared = pl.Series(np.where(rows.values(all_present(columns)), 1, np.nan))
            marked = Rows({**rows.columns, _IS_SHARED.alias: is_shared}, groups.finest.keys)
            groups = arrangement.groups(groups.finest.on_other_rows(marked), groups.keys)
            columns = [_IS_SHARED]
        return groups, {place: _needing(self.models[place], columns) for place in everyone}

    def pairs(self, baseline: int) -> list[Lineup]:
        """The baseline with each other model, on the rows that those two have."""
        pairs = [
            {
                baseline: _needing(self.models[baseline], self._needs[place]),
                place: _needing(model, self._needs[baseline]),
            }
            for place, model in enumerate(self.models)
            if place != baseline
        ]
        self.groups.schedule(total(1, self.shared_by(pair)) for pair in pairs)
        self.groups.schedule(pair[baseline].plan.inputs.n for pair in pairs)
        self.groups.schedule([self.models[baseline].plan.inputs.n])
        return pairs

    def merged(self, pairs: Sequence[Lineup], baseline: int) -> list[Lineup]:
        """The models that have all of the baseline's rows can share one resampling."""
        whole = self.groups.group_values(self.models[baseline].plan.inputs.n)
        complete: Lineup = {}
        lineups = []
        for pair in pairs:
            if np.array_equal(self.groups.group_values(pair[baseline].plan.inputs.n), whole):
                complete |= pair
            else:
                lineups.append(pair)
        return [complete, *lineups] if complete else lineups


def _needed_columns(model: BoundMetric) -> list[Column]:
    return [c for c in columns_of_model(model) if c not in model.plan.inputs.may_be_null]


def _needing(metric: BoundMetric, columns: Sequence[Column]) -> BoundMetric:
    """The metric on the rows that have these columns too."""
    return replace(metric, inputs=metric.inputs.including(*dict.fromkeys(columns)))
