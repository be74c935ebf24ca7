"""Several models' scores in each unit, and the units that they share."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from frame_metrics._analysis.comparing.pivot import Pivot
from frame_metrics._analysis.comparing.shared_rows import Lineup, SharedRows
from frame_metrics._core.arrays import Floats, Ints, Mask, sum_by
from frame_metrics._core.keys import places_in
from frame_metrics._core.terms import total
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.arrangement import Arrangement, holders
from frame_metrics._evaluation.evaluation import Checking, Evaluation
from frame_metrics._evaluation.plan import Plan
from frame_metrics._tables.averaging import Averaging, UnitScore
from frame_metrics._tables.skipping import loses_over_a_tenth


@dataclass(frozen=True)
class SharedUnits:
    # The models' places in the call. The next four have a row for each, and a column for each unit.
    places: Sequence[int]
    score: Floats
    weight: Floats
    # The rows that a model was scored on, and those that it predicts, whatever the others do.
    size: Floats
    predicted: Floats
    # For each unit: its rows with a known truth, its group, and what the bootstrap draws it by.
    known: Floats
    group: Ints
    carried: Mapping[str, pl.Series]
    groups: Evaluation
    # True where rows cannot be paired: then only a unit's size shows if the models share its rows.
    compares_sizes: bool = False

    @classmethod
    def of_wide_form(
        cls,
        averaging: Averaging,
        arrangement: Arrangement,
        groups: Evaluation,
        rows: SharedRows,
        lineups: Sequence[Lineup],
    ) -> list[SharedUnits]:
        """For each lineup. All are scored in one pass."""
        plans = [model.plan for lineup in lineups for model in lineup.values()]
        scored = averaging.scored_units(arrangement, groups, plans)
        scores, (known, *predicted) = _scores(averaging, scored, groups, plans, rows)
        of_units = known, holders(groups, scored), averaging.carried_columns(scored), groups
        parts = np.split(scores, np.cumsum([len(lineup) for lineup in lineups])[:-1], axis=1)
        return [
            cls([*lineup], score, weight, size, np.array([predicted[m] for m in lineup]), *of_units)
            for lineup, (score, weight, size) in zip(lineups, parts, strict=True)
        ]

    @classmethod
    def of_long_form(
        cls,
        averaging: Averaging,
        arrangement: Arrangement,
        shown: Evaluation,
        groups: Evaluation,
        metric: BoundMetric,
    ) -> tuple[list[str], SharedUnits]:
        """With the models' names. `shown` has the model as a key, and `groups` does not."""
        assert arrangement.model is not None
        rows = SharedRows(shown, [metric])
        scored = averaging.scored_units(arrangement, shown, [metric.plan])
        scores, counts = _scores(averaging, scored, shown, [metric.plan], rows)
        keys = [key for key in scored.keys if key != arrangement.model]
        columns = averaging.carried_columns(scored) | scored.key_table.to_dict()
        pivot = Pivot(columns, keys, arrangement.model)
        wide, (score, weight, size) = pivot.wide(()), scores[:, 0]
        known, predicted = (pivot.by_model(count, 0) for count in counts)
        group = np.zeros(known.shape[1], np.int64)
        if groups.keys:
            group = places_in(groups.key_table, pl.DataFrame({k: wide[k] for k in groups.keys}))
        return pivot.names, cls(
            range(pivot.n_models),
            pivot.by_model(score, np.nan),
            pivot.by_model(weight, 0),
            pivot.by_model(size, 0),
            predicted,
            known.max(axis=0),
            group,
            {column.alias: wide[column.alias] for column in averaging.carried},
            groups,
            # Where a null prediction is a value, as in search, models may differ in their rows.
            compares_sizes=not metric.plan.inputs.may_be_null,
        )

    @property
    def is_scored(self) -> Mask:
        """For each unit, whether all the models have a score."""
        return np.asarray(~np.isnan(self.score).any(axis=0))

    @property
    def is_short(self) -> Mask:
        """By model and unit, whether another model's score rests on more rows."""
        is_smaller: Mask = self.size < self.size.max(axis=0)
        return is_smaller & self.is_scored & self.compares_sizes

    @property
    def are_often_unequal(self) -> bool:
        """Whether the units in which some model is short are too many to leave out."""
        scored = self.is_scored.sum()
        return bool(loses_over_a_tenth(scored, scored - self.is_short.any(axis=0).sum()))

    @property
    def are_unequal_by_chance(self) -> bool:
        """Whether each model often has the most rows, as when an A/B test deals them out."""
        is_short = self.is_short[:, self.is_short.any(axis=0)]
        fair_share = is_short.shape[1] / len(is_short)
        return bool((~is_short).sum(axis=1).min() >= fair_share / 2)

    @cached_property
    def has_unit(self) -> Mask:
        # If one model lacks a unit, the others' size there is 0 too. They still count as having it.
        return (self.predicted > 0) & ((self.size == 0) | ~np.isnan(self.score))

    def count_beside(self, places: Sequence[int]) -> Floats:
        """By model and group, the units that it shares with all of these. The total comes last."""
        shared = self.has_unit[list(places)].all(axis=0)
        return np.array([self._count(has_unit & shared) for has_unit in self.has_unit])

    def count_common(self) -> Floats:
        return self._count(np.logical_and.reduce(self.has_unit))

    def count_skipped(self, place: int, baseline: int) -> tuple[Floats, Floats]:
        """By group: the rows that the baseline predicts and a model does not, and all of those."""
        due = self.predicted[baseline]
        return self._by_group(np.maximum(due - self.predicted[place], 0)), self._by_group(due)

    def _count(self, chosen: Mask) -> Floats:
        return np.append(self._by_group(chosen), chosen.sum())

    def _by_group(self, values: Floats | Mask) -> Floats:
        return sum_by(self.group, values, self.groups.n_groups)

    def against(self, baseline: int) -> list[SharedUnits]:
        """The baseline with each other model, or with all that share the same units with it."""
        first = self.places.index(baseline)
        alike = defaultdict(list)
        for row in range(len(self.places)):
            if row != first:
                pair = self.of_models([first, row])
                alike[pair.is_scored.tobytes(), row if pair.is_short.any() else None].append(row)
        return [self.of_models([first, *rows]) for rows in alike.values()]

    def averaged(self, averaging: Averaging) -> tuple[Evaluation, Lineup, Floats]:
        """The shared units as rows, each model's average of them, and each group's rows in them."""
        is_shared, units = self.is_scored, [*map(UnitScore.numbered, self.places)]
        if not self.are_often_unequal:
            is_shared = is_shared & ~self.is_short.any(axis=0)
        scores = np.where(is_shared, self.score, np.nan)
        arrays = {unit.score.alias: score for unit, score in zip(units, scores, strict=True)}
        arrays[units[0].weight.alias] = self.weight[0]
        columns = {**self.carried, **{alias: pl.Series(values) for alias, values in arrays.items()}}
        rows = Rows(columns)
        if self.groups.keys:
            rows = Rows.grouped(columns, self.group, self.groups.n_groups)
        lineup = {
            place: averaging.averaged(replace(unit, weight=units[0].weight))
            for place, unit in zip(self.places, units, strict=True)
        }
        n = np.min([self._by_group(sizes) for sizes in is_shared * self.size], axis=0)
        return Evaluation.of_rows(rows, Checking.NONE), lineup, n

    def of_models(self, rows: list[int]) -> SharedUnits:
        """With only some of the models, by their rows here."""
        return replace(
            self,
            places=[self.places[row] for row in rows],
            score=self.score[rows],
            weight=self.weight[rows],
            size=self.size[rows],
            predicted=self.predicted[rows],
        )


def _scores(
    averaging: Averaging, units: Evaluation, groups: Evaluation, plans: list[Plan], rows: SharedRows
) -> tuple[Floats, list[Floats]]:
    """Score, weight and size by plan and unit, and each unit's known and predicted rows."""
    counts = [total(1, condition) for condition in (rows.known, *rows.predicts)]
    units.schedule(counts)
    columns = averaging.scores(units, groups, plans)
    by_plan = [UnitScore.numbered(place).aliases for place in range(len(plans))]
    scores = [[columns[alias].to_numpy() for alias in aliases] for aliases in by_plan]
    return np.stack(scores, axis=1, dtype=np.float64), units.in_one_pass(counts)
