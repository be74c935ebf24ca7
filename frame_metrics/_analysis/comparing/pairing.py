"""The models of a call on the rows, or the units, that all of them have."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from frame_metrics._analysis.comparing.pivot import Pivot, in_wide_form, of_model, own_columns
from frame_metrics._core.arrays import Floats, Ints
from frame_metrics._core.columns import Column
from frame_metrics._core.errors import (
    MetricsError,
    listing,
    quote,
    unknown,
    warn,
    warn_of_no_effect,
)
from frame_metrics._core.terms import total
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.definition import ChosenMetric
from frame_metrics._engines.readings import ROW_COUNT
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.arrangement import first_members, places_in
from frame_metrics._evaluation.evaluation import Checking, Evaluation
from frame_metrics._evaluation.inputs import TRUTH
from frame_metrics._evaluation.plan import run_plans
from frame_metrics._tables.averaging import Averaging, UnitScore
from frame_metrics._tables.models import Models


@dataclass(frozen=True)
class Paired:
    """One metric of every model. With `per=`, the rows of the evaluation are the units."""

    evaluation: Evaluation
    # Empty for a frame in long form that has no rows.
    names: Sequence[str]
    bound: Sequence[BoundMetric]
    values: Sequence[Floats]
    # For each group: the rows that count, and the group of the result whose keys it has.
    n: Ints
    shown_as: pl.Series

    def place_of(self, model: Hashable) -> int:
        """By default the first."""
        if model is None or not self.names:
            return 0
        if str(model) not in self.names:
            raise unknown("model", model, self.names)
        return self.names.index(str(model))


class Pairing:
    def __init__(
        self, models: Models, metrics: Sequence[ChosenMetric], pair_on: object, call: str
    ) -> None:
        if not metrics:
            raise MetricsError("metric is empty. Name at least one of fm.list_metrics().")
        self._models, self._selection, self._call = models, models.selection, call
        self._pair_on: list[Column] = []
        if self._selection.model is None:
            self._require_several(models.names or ())
            if pair_on is not None:
                warn_of_no_effect("pair_on", "without model=, each row holds all the models")
        elif pair_on is not None:
            self._pair_on = [*map(self._selection.key, self._selection.expand(pair_on))]
        if self._selection.model and not self._pair_on and models.averaging is None:
            raise MetricsError(
                f"with model=, {call} must know which rows belong together. Pass pair_on=, the "
                "keys that identify a row across models, or per= to pair whole units."
            )
        # For each metric, each model.
        self._bound = [*zip(*models.bound(metrics), strict=True)]

    def paired(self, shown: Evaluation, carried: Sequence[Column]) -> list[Paired]:
        """For each metric. `carried` are the columns by which the bootstrap draws."""
        selection, averaging = self._selection, self._models.averaging
        averaging = averaging and replace(averaging, carried=tuple(carried))
        keys = tuple(key.alias for key in selection.keys)
        names, bound, groups = self._models.names or (), self._bound, shown
        if selection.model and not self._pair_on:
            assert averaging is not None
            groups = selection.arrangement.groups(shown.finest, keys)
            found = [self._of_long_units(averaging, shown, groups, own) for (own,) in bound]
            self._warn_of_unpaired_groups(groups, found)
            return found
        if selection.model:
            names, bound, finest = self._in_wide_form(shown)
            groups = selection.arrangement.groups(finest, keys)
        on_shared_rows = [_on_shared_rows(models) for models in bound]
        if averaging is None:
            for metric in (metric for models in on_shared_rows for metric in models):
                metric.plan.schedule(groups)
        found = []
        for models in on_shared_rows:
            plans = [metric.plan for metric in models]
            if averaging:
                units = averaging.units_in_memory(selection.arrangement, groups, plans)
                scores = [UnitScore.numbered(place) for place in range(len(plans))]
                found.append(_of_units(averaging, units, names, scores, _shown_as(groups, shown)))
            else:
                values = run_plans(groups, plans)
                n = groups.group_values(plans[0].inputs.n).astype(np.int64)
                found.append(Paired(groups, names, models, values, n, _shown_as(groups, shown)))
        if selection.model:
            self._warn_of_unpaired_groups(groups, found)
        return found

    def _warn_of_unpaired_groups(self, groups: Evaluation, found: Sequence[Paired]) -> None:
        has_rows = groups.group_values(ROW_COUNT) > 0
        unpaired = has_rows & np.all([own.n == 0 for own in found], axis=0)
        if unpaired.any():
            where = f" in {unpaired.sum():,} of {has_rows.sum():,} groups" if groups.keys else ""
            warn(
                f"{self._call} found nothing that all the models have a score for{where}. Leave "
                "out a model that is absent, or check the keys by which the rows are paired."
            )

    def _in_wide_form(
        self, shown: Evaluation
    ) -> tuple[list[str], list[tuple[BoundMetric, ...]], Evaluation]:
        finest, model = shown.finest, self._selection.model
        assert model is not None
        way_out = "Pivot the frame there, or pair whole units with per= alone."
        rows = finest.rows("pairing the models' rows", way_out)
        keys = [key for key in finest.keys if key != model.alias]
        pivot = Pivot(rows.columns, [*keys, *(key.alias for key in self._pair_on)], model.alias)
        self._require_pairs(pivot, rows)
        own = {column.alias for (metric,) in self._bound for column in own_columns(metric)}
        bound = [
            tuple(in_wide_form(metric, place) for place in range(pivot.n_models))
            for (metric,) in self._bound
        ]
        return pivot.names, bound, finest.on_other_rows(Rows(pivot.wide(own), keys))

    def _of_long_units(
        self, averaging: Averaging, shown: Evaluation, groups: Evaluation, metric: BoundMetric
    ) -> Paired:
        assert self._selection.model is not None
        model, unit = self._selection.model.alias, UnitScore.numbered(0)
        scored = averaging.scored_units(self._selection.arrangement, shown, [metric.plan])
        columns = averaging.scores(scored, shown, [metric.plan]) | averaging.carried_columns(scored)
        keys = [key for key in scored.keys if key != model]
        pivot = Pivot(columns | scored.key_table.to_dict(), keys, model)
        if pivot.names:
            self._require_several(pivot.names)
        wide = pivot.wide(unit.aliases)
        rows = Rows(wide)
        if groups.keys:
            holders = places_in(groups.key_table, pl.DataFrame({k: wide[k] for k in groups.keys}))
            rows = Rows.grouped(wide, holders, groups.n_groups)
        scores = [
            UnitScore(*(of_model(own, place) for own in (unit.score, unit.weight, unit.size)))
            for place in range(pivot.n_models)
        ]
        units = Evaluation.of_rows(rows, Checking.NONE)
        # Where a null prediction is a value, a row that a model lacks is no gap either.
        if not metric.plan.inputs.may_be_null:
            _warn_of_unequal_units(rows, scores)
        return _of_units(averaging, units, pivot.names, scores, _shown_as(groups, shown))

    def _require_several(self, names: Sequence[str]) -> None:
        if len(names) < 2:
            raise MetricsError(
                f"{self._call} needs two or more models. Pass a list of columns, or "
                "{name: column}, or in long form model=, a column with several names."
            )

    def _require_pairs(self, pivot: Pivot, rows: Rows) -> None:
        if pivot.names:
            self._require_several(pivot.names)
        pair_on, inputs = listing(key.name for key in self._pair_on), self._models.inputs[0]
        if len(pivot.repeated_rows):
            assert self._selection.model is not None
            name = rows.columns[self._selection.model.alias][int(pivot.repeated_rows[0])]
            raise MetricsError(
                f"pair_on={pair_on} repeats within the model {quote(name)}, so its rows cannot be "
                "paired. Add the keys that tell them apart, or pair whole units with per= alone."
            )
        for column in (*inputs.columns_in(TRUTH), *([inputs.weight] if inputs.weight else [])):
            if len(pivot.differing_rows(column)):
                raise MetricsError(
                    f"rows with the same pair_on={pair_on} differ in {column}, so they are not one "
                    "row of several models. Check the keys. If each model has a truth of its own, "
                    "such as right or wrong, pair with per= alone."
                )


def _on_shared_rows(models: Sequence[BoundMetric]) -> list[BoundMetric]:
    every_column = dict.fromkeys(
        column
        for own in models
        for column in own.inputs.columns
        if column not in own.plan.inputs.may_be_null
    )
    return [replace(own, inputs=own.inputs.including(*every_column)) for own in models]


def _of_units(
    averaging: Averaging,
    units: Evaluation,
    names: Sequence[str],
    scores: Sequence[UnitScore],
    shown_as: pl.Series,
) -> Paired:
    bound = [averaging.averaged(own, among=scores) for own in scores]
    values = run_plans(units, [own.plan for own in bound])
    sizes = [units.group_values(total(own.size.number, bound[0].inputs.counted)) for own in scores]
    return Paired(units, names, bound, values, np.min(sizes, axis=0).astype(np.int64), shown_as)


def _warn_of_unequal_units(units: Rows, scores: Sequence[UnitScore]) -> None:
    is_paired = np.all([units.values(own.score.present) for own in scores], axis=0)
    sizes = np.array([units.floats(own.size.number)[is_paired] for own in scores])
    if unequal := np.count_nonzero((sizes != sizes[0]).any(axis=0)):
        warn(
            f"the models have different numbers of rows in {unequal:,} of {is_paired.sum():,} "
            "units, so they are not scored on the same rows. To use only those that all of them "
            "have, pass pair_on= too."
        )


def _shown_as(groups: Evaluation, shown: Evaluation) -> pl.Series:
    return pl.Series(np.arange(shown.n_groups)) if groups is shown else first_members(groups, shown)
