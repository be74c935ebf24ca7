"""The models of a call on the rows, or the units, that they share."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from frame_metrics._analysis.comparing.omissions import Omissions
from frame_metrics._analysis.comparing.pivot import Pivot, columns_of_model, in_wide_form
from frame_metrics._analysis.comparing.shared_rows import Lineup, SharedRows
from frame_metrics._analysis.comparing.shared_units import SharedUnits
from frame_metrics._core.arrays import Floats, Ints
from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError, listing, quote, unknown, warn_of_no_effect
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.definition import ChosenMetric
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.arrangement import Arrangement, first_members
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import PREDICTION
from frame_metrics._evaluation.plan import run_plans
from frame_metrics._tables.averaging import Averaging
from frame_metrics._tables.models import Models

# Each model costs milliseconds however few its rows, and ten times that with the bootstrap or as
# columns of an SQL query. These limits keep a call on a small frame to seconds.
MOST_MODELS = 4000
MOST_TESTED_MODELS = MOST_MODELS_IN_SQL = 300


@dataclass(frozen=True)
class Paired:
    """One metric of some models on the same rows. With `per=`, those rows are the units."""

    evaluation: Evaluation
    # The models' places in the call.
    places: Sequence[int]
    bound: Sequence[BoundMetric]
    values: Sequence[Floats]
    # For each group, the rows that count.
    n: Ints

    @classmethod
    def of(cls, evaluation: Evaluation, lineup: Lineup, n: Floats | None = None) -> Paired:
        plans = [model.plan for model in lineup.values()]
        values = run_plans(evaluation, plans)
        n = evaluation.group_values(plans[0].inputs.n) if n is None else n
        return cls(evaluation, [*lineup], [*lineup.values()], values, n.astype(np.int64))


@dataclass(frozen=True)
class Layout:
    """A call's models side by side, whichever form the frame has."""

    groups: Evaluation
    # Empty for a frame in long form that has no rows.
    names: Sequence[str]
    # For each metric: its models, or their scores by unit where only whole units can be paired.
    by_metric: Sequence[Sequence[BoundMetric] | SharedUnits]
    averaging: Averaging | None
    arrangement: Arrangement
    omissions: Omissions
    # The groups of the result. In long form they have the model as a key, and `groups` does not.
    shown: Evaluation
    # Whether the result counts the rows that each model skips, so that they need no warning.
    counts_skips: bool = False

    @property
    def shown_as(self) -> pl.Series:
        """For each group, the group of the result whose keys it has."""
        if self.groups is self.shown:
            return pl.Series(np.arange(self.shown.n_groups))
        return first_members(self.groups, self.shown)

    def place_of(self, baseline: Hashable) -> int:
        """The place of the model that `baseline=` names. By default it is the first."""
        if baseline is None or not self.names:
            return 0
        if str(baseline) not in self.names:
            raise unknown("model", baseline, self.names)
        return self.names.index(str(baseline))

    def all_together(self) -> Paired:
        """The one metric of the models, on what they all have."""
        (models,), omissions, averaging = self.by_metric, self.omissions, self.averaging
        if isinstance(models, SharedUnits):
            units = models
        else:
            rows, arrangement = SharedRows(self.groups, models), self.arrangement
            groups, lineup = rows.all_together(arrangement)
            if averaging:
                (units,) = SharedUnits.of_wide_form(averaging, arrangement, groups, rows, [lineup])
            else:
                paired = Paired.of(groups, lineup)
            omissions.of_sparse_models(rows, "rows")
            omissions.of_rows(rows, [*lineup])
        if averaging:
            omissions.of_sparse_models(units, "units")
            omissions.of_units(units)
            paired = Paired.of(*units.averaged(averaging))
        self._warn([[paired]])
        return paired

    def against(self, baseline: int) -> list[list[Paired]]:
        """For each metric, each model on what it shares with the baseline, which comes first."""
        found = [self._against(models, baseline) for models in self.by_metric]
        self._warn(found)
        return found

    def alone(self, models: Sequence[BoundMetric] | SharedUnits, place: int) -> Paired:
        """One of `by_metric` for one model, on all that this model has."""
        groups, averaging = self.groups, self.averaging
        if isinstance(models, SharedUnits):
            units = models.of_models([place])
        elif averaging:
            rows, lineups = SharedRows(groups, models), [{place: models[place]}]
            (units,) = SharedUnits.of_wide_form(averaging, self.arrangement, groups, rows, lineups)
        else:
            return Paired.of(groups, {place: models[place]})
        assert averaging is not None
        return Paired.of(*units.averaged(averaging))

    def _against(self, models: Sequence[BoundMetric] | SharedUnits, baseline: int) -> list[Paired]:
        groups, averaging = self.groups, self.averaging
        if isinstance(models, SharedUnits):
            scored = [models]
        else:
            rows = SharedRows(groups, models)
            pairs = rows.pairs(baseline)
            if averaging:
                # So that Spark and DuckDB count and check in one pass.
                plans = [model.plan for pair in pairs for model in pair.values()]
                averaging.schedule(groups, plans)
            lineups = rows.merged(pairs, baseline)
            for lineup in lineups:
                self.omissions.of_rows(rows, [baseline] if self.counts_skips else [*lineup])
            if averaging is None:
                return [Paired.of(groups, lineup) for lineup in lineups]
            scored = SharedUnits.of_wide_form(averaging, self.arrangement, groups, rows, lineups)
        assert averaging is not None
        shared = [part for units in scored for part in units.against(baseline)]
        for units in shared:
            self.omissions.of_units(units)
        return [Paired.of(*units.averaged(averaging)) for units in shared]

    def _warn(self, found: Sequence[Sequence[Paired]]) -> None:
        if self.arrangement.model:
            by_metric = [np.any([paired.n == 0 for paired in some], axis=0) for some in found]
            self.omissions.of_unpaired_groups(self.groups, np.all(by_metric, axis=0))
        self.omissions.warn()


def pairs_rows(pair_on: object, model: object) -> bool:
    """Whether `pair_on` was given and has an effect. It warns if it has none."""
    if pair_on is not None and model is None:
        warn_of_no_effect("pair_on", "without model=, each row holds all the models")
    return pair_on is not None and model is not None


class Pairing:
    def __init__(
        self,
        models: Models,
        metrics: Sequence[ChosenMetric],
        pair_on: object,
        call: str,
        *,
        is_tested: bool,
        has_rivals: bool = True,
    ) -> None:
        """Without `has_rivals` no model meets another, so in long form each is only a group."""
        if not metrics:
            raise MetricsError("metric is empty. Name at least one of fm.list_metrics().")
        self._models, self._selection, self._call = models, models.selection, call
        self._is_tested = is_tested
        self._pair_on: list[Column] = []
        self._pairs_long_form = has_rivals and self._selection.model is not None
        if has_rivals and self._selection.model is None:
            self._require_count(models.names or ())
        if pairs_rows(pair_on, self._selection.model):
            self._pair_on = [*map(self._selection.key, self._selection.expand(pair_on))]
        if self._pair_on and self._selection.is_remote:
            raise _pairs_need_rows(self._selection.units or self._pair_on)
        if self._pairs_long_form and not self._pair_on and models.averaging is None:
            raise MetricsError(
                f"with model=, {call} must know which rows belong together. Pass pair_on=, the "
                "keys that identify a row across models, or per= to pair whole units."
            )
        # For each metric, each model.
        self._bound = [*zip(*models.bound(metrics), strict=True)]

    def layout(self, shown: Evaluation, carried: Sequence[Column]) -> Layout:
        """`carried` are the columns by which the bootstrap draws."""
        selection, averaging = self._selection, self._models.averaging
        averaging = averaging and replace(averaging, carried=tuple(carried))
        arrangement = selection.arrangement
        keys = tuple(key for key in shown.keys if key != arrangement.model)
        groups, names = shown, self._models.names or ()
        by_metric: Sequence[Sequence[BoundMetric] | SharedUnits] = self._bound
        if self._pair_on:
            names, by_metric, finest = self._in_wide_form(shown)
            groups = arrangement.groups(finest, keys)
        elif self._pairs_long_form and averaging:
            groups = arrangement.groups(shown.finest, keys)
            found = [
                SharedUnits.of_long_form(averaging, arrangement, shown, groups, metric)
                for (metric,) in self._bound
            ]
            names, by_metric = found[0][0], [units for _, units in found]
            self._require_names(names)
        omissions = Omissions(self._call, names, self._models.inputs)
        return Layout(groups, names, by_metric, averaging, arrangement, omissions, shown)

    def _in_wide_form(
        self, shown: Evaluation
    ) -> tuple[list[str], list[tuple[BoundMetric, ...]], Evaluation]:
        finest, model = shown.finest, self._selection.model
        assert model is not None
        rows = finest.rows("pairing the models' rows")
        keys = [key for key in finest.keys if key != model.alias]
        pivot = Pivot(rows.columns, [*keys, *(key.alias for key in self._pair_on)], model.alias)
        self._require_names(pivot.names)
        self._require_pairs(pivot)
        aliases = {column.alias for (metric,) in self._bound for column in columns_of_model(metric)}
        bound = [
            tuple(in_wide_form(metric, place) for place in range(pivot.n_models))
            for (metric,) in self._bound
        ]
        return pivot.names, bound, finest.on_other_rows(Rows(pivot.wide(aliases), keys))

    def _require_names(self, names: Sequence[str | None]) -> None:
        if None in names:
            raise MetricsError(
                f"{self._selection.model} is null in some rows, which so belong to no model. Fill "
                "in their model, or filter them out. If a join with the truth made them, join it "
                "to each model's rows before you stack those."
            )
        if names:
            self._require_count(names)

    def _require_count(self, names: Sequence[object]) -> None:
        if len(names) < 2:
            raise MetricsError(
                f"{self._call} needs two or more models. Pass a list of columns, or "
                "{name: column}, or in long form model=, a column with several names."
            )
        selection = self._selection
        if len(names) > MOST_MODELS:
            most = f"{MOST_MODELS:,} models"
            way_out = "Score them with evaluate, and pass the best."
        elif self._is_tested and len(names) > MOST_TESTED_MODELS:
            most = f"{MOST_TESTED_MODELS} models with intervals"
            way_out = "Rank them with leaderboard(ci=None), and pass the best."
        elif selection.is_remote and not selection.model and len(names) > MOST_MODELS_IN_SQL:
            most = f"{MOST_MODELS_IN_SQL} columns of models in Spark or DuckDB"
            way_out = "Unpivot them there, and pass model= and per=."
        else:
            return
        doubt = " Is model= the column of their names?" if selection.model else ""
        raise MetricsError(
            f"{self._call} takes at most {most}, not {len(names):,}.{doubt} {way_out}"
        )

    def _require_pairs(self, pivot: Pivot) -> None:
        pair_on, inputs = listing(key.name for key in self._pair_on), self._models.inputs[0]
        if len(pivot.repeating_models):
            name = pivot.repeating_models[0]
            raise MetricsError(
                f"pair_on={pair_on} repeats within the model {quote(name)}, so its rows cannot be "
                "paired. Add the keys that tell them apart, or pair whole units with per= alone."
            )
        for column in inputs.without(PREDICTION).columns:
            if pivot.differs_within_pairs(column):
                raise MetricsError(
                    f"rows with the same pair_on={pair_on} differ in {column}, so they are not one "
                    "row of several models. Check the keys. If the truth differs by model, "
                    "such as right or wrong, pair with per= alone."
                )


def _pairs_need_rows(keys: Sequence[Column]) -> MetricsError:
    """Other calls advise a random sample of the rows, but that would break up pairs and units."""
    sample = f'.filter("hash({", ".join(str(key.name) for key in keys)}) % 100 = 0")'
    return MetricsError(
        "Spark and DuckDB send back only summaries, and pair_on= needs the rows themselves. Pivot "
        "the frame there, or pair whole units with per= alone. Or make the call in memory, after "
        ".pl() in DuckDB or .toPandas() in Spark. If the rows do not fit, first take a sample "
        f"that is the same for every model: {sample}"
    )
