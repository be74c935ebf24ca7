"""The models of a call, and the plans of its metrics for each."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count
from typing import TYPE_CHECKING, Any

import polars as pl

from frame_metrics._core.columns import GROUP, Column
from frame_metrics._core.errors import MetricsError, quote, require_choice, warn_of_no_effect
from frame_metrics._declaration.binding import bind
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.definition import ChosenMetric, Definition
from frame_metrics._declaration.family import Argument
from frame_metrics._declaration.options import Call, ValuesByModel
from frame_metrics._evaluation.checks import require_numbers
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import FEATURES, PREDICTION, TRUTH, ColumnSet, Inputs, Role
from frame_metrics._evaluation.plan import Plan
from frame_metrics._hosts.selection import Selection
from frame_metrics._tables.by_model import for_each_model
from frame_metrics._tables.levels import require_same_levels

if TYPE_CHECKING:
    from frame_metrics._tables.averaging import Averaging


@dataclass(frozen=True)
class Models:
    selection: Selection
    inputs: Sequence[Inputs]
    # None where the caller gave one prediction. In long form, the host adds the `model` column.
    names: Sequence[str] | None
    # What the caller gave for each role, to find it in another frame too.
    given: Mapping[Role, object]
    averaging: Averaging | None = None
    # Whether each group is itself a unit, as in a bare expression, which has no `per=`.
    groups_are_units: bool = False
    # All the call's models, if `inputs` has only some. They must share their classes and scales.
    among: Sequence[Inputs] = ()

    def per(self, units: object) -> Models:
        """Scored apart for each unit, and then averaged."""
        if units is None:
            return self
        from frame_metrics._tables.averaging import Averaging

        has_weights = self.inputs[0].weight is not None
        return replace(self, averaging=Averaging.of(self.selection, units, has_weights))

    def beside(self, baseline: object) -> tuple[Models, str]:
        """In wide form: with the baseline among the models, all named, and with its name.

        It is the name of one of several models, or else a further prediction.
        """
        names = self.named().names
        assert names is not None
        if len(names) > 1 and isinstance(baseline, str | int) and str(baseline) in names:
            return self, str(baseline)
        inputs = self.inputs[0].having(PREDICTION, self.selection.columns_in(PREDICTION, baseline))
        name = _plain_name(inputs, "baseline")
        while name in names:
            name = f"baseline {name}"
        return replace(self, inputs=[*self.inputs, inputs], names=[*names, name]), name

    def named(self) -> Models:
        """In wide form: with a name even for a single model."""
        return replace(self, names=self.names or [_plain_name(self.inputs[0], "model")])

    def as_units(self) -> Models:
        return replace(self, groups_are_units=True)

    def apart(self) -> list[Models]:
        """Each model alone, under its name."""
        among = replace(self, among=self.inputs)
        return [
            replace(among, inputs=[inputs], names=self.names and [self.names[place]])
            for place, inputs in enumerate(self.inputs)
        ]

    def with_inputs(self, change: Callable[[Inputs], Inputs]) -> Models:
        return replace(self, inputs=[change(inputs) for inputs in self.inputs])

    def stack(self, tables: Sequence[pl.DataFrame]) -> pl.DataFrame:
        """One table from each model's: by group, then by model as given."""
        if self.names is None and self.selection.model is None:
            return tables[0]
        if "model" in tables[0].columns:
            raise MetricsError(
                'a metric or label called "model" clashes with the column of models.'
            )
        if self.names is None:
            return tables[0]
        # As a Series: given an expression, polars would take a label such as "*" for a pattern.
        named = [
            table.insert_column(1, pl.Series("model", [name]).new_from_index(0, table.height))
            for name, table in zip(self.names, map(pl.DataFrame.clone, tables), strict=True)
        ]
        stacked = pl.concat(named, how="vertical_relaxed")
        is_grouped = len(named) > 1 and self.selection.keys
        return stacked.sort(GROUP, maintain_order=True) if is_grouped else stacked

    def table(self, compute: Callable[[Evaluation, Inputs], pl.DataFrame]) -> Any:
        """Stack each model's table, whose first column is GROUP, in the caller's kind of frame."""
        return self.selection.table(
            lambda evaluation: self.stack([compute(evaluation, inputs) for inputs in self.inputs])
        )

    def bound(self, metrics: Sequence[ChosenMetric]) -> list[list[BoundMetric]]:
        """For each model, each metric on its columns."""
        by_metric = []
        for metric, models in zip(metrics, _inputs_by_metric(metrics, self.inputs), strict=True):
            if metric.definition.kind.unit and not (self.averaging or self.groups_are_units):
                raise _needs_units(metric.definition)
            by_metric.append(self._bind(metric, models, metrics))
            if self.names:
                require_same_levels(by_metric[-1], self.names)
        if by_metric and self.inputs[0].missing == "raise":
            self._warn_if_nothing_is_missing([of_metric[0] for of_metric in by_metric])
        return [list(of_model) for of_model in zip(*by_metric, strict=True)]

    def as_scored(
        self,
        groups: Evaluation,
        bound: Sequence[Sequence[BoundMetric]],
        carried: Sequence[Column] | None = None,
    ) -> tuple[Evaluation, Sequence[Sequence[BoundMetric]]]:
        """With `per=`, the units' scores as rows and the metrics that average them. Else as given.

        For intervals, give the columns by which the bootstrap draws, even if there are none. The
        units then carry them, and come into memory.
        """
        if self.averaging is None:
            return groups, bound
        from frame_metrics._tables.averaging import UnitScore

        averaging = replace(self.averaging, carried=tuple(carried or ()))
        plans = [metric.plan for metric in chain(*bound)]
        units = averaging.units(self.selection.arrangement, groups, plans, carried is not None)
        scores = map(UnitScore.numbered, count())
        return units, [[averaging.averaged(next(scores)) for _ in of_model] for of_model in bound]

    def plans(self, metrics: Sequence[ChosenMetric]) -> list[list[Plan]]:
        return [[metric.plan for metric in of_model] for of_model in self.bound(metrics)]

    def _bind(
        self, metric: ChosenMetric, models: Sequence[Inputs], together: Sequence[ChosenMetric]
    ) -> list[BoundMetric]:
        every = self.among or self.inputs
        call = Call(self.selection, self.given, every[0].missing, metric.options, every)
        if not any(isinstance(value, ValuesByModel) for value in metric.options.values()):
            return bind(metric, call, models, together)
        by_model = for_each_model(metric, self.selection, self.names)
        return [
            bind(of_model, replace(call, options=of_model.options), [inputs], together)[0]
            for of_model, inputs in zip(by_model, models, strict=True)
        ]

    def _warn_if_nothing_is_missing(self, metrics: Sequence[BoundMetric]) -> None:
        weighs_units = self.averaging is not None and self.averaging.weight is not None
        if not (weighs_units or any(metric.plan.inputs.required for metric in metrics)):
            warn_of_no_effect("missing", f"to {metrics[0].name}, null is a value and not a gap")


def take_models(
    selection: Selection, given: Mapping[Role, object], weight: object = None, missing: str = "drop"
) -> Models:
    """Take a call's columns. The PREDICTION is one model, a list of them, or a mapping by name.

    The TRUTH may be None, since some metrics take none.
    """
    require_choice("missing", missing, ("drop", "raise"))
    given = {role: spec for role, spec in given.items() if spec is not None or role != TRUTH}
    shared = {
        role: selection.columns_in(role, spec) for role, spec in given.items() if role != PREDICTION
    }
    weight_column = None if weight is None else selection.column(weight)
    if weight_column:
        require_numbers(weight_column, "a weight")

    def inputs_of(model: object) -> Inputs:
        columns = {**shared, PREDICTION: selection.columns_in(PREDICTION, model)}
        return Inputs(tuple((role, columns[role]) for role in given), weight_column, missing)

    pred = given[PREDICTION]
    if not (isinstance(pred, Mapping | pl.selectors.Selector) or selection.is_list(pred)):
        return Models(selection, [inputs_of(pred)], None, given)
    if selection.model:
        raise MetricsError(
            "model= is for long form, where one column holds the predictions of every model. "
            "With a column for each model, leave it out."
        )
    specs = list(pred.values()) if isinstance(pred, Mapping) else selection.expand(pred)
    inputs = [inputs_of(spec) for spec in specs]
    labels = list(pred if isinstance(pred, Mapping) else map(_name_of, inputs))
    return Models(selection, inputs, _distinct_names(labels), given)


def _inputs_by_metric(
    metrics: Sequence[ChosenMetric], models: Sequence[Inputs]
) -> list[Sequence[Inputs]]:
    """For each metric, each model's inputs. A null truth matters only to metrics that read one.

    Any other role holds for the whole call: a point without its features is in no score of
    `cluster_scores`.
    """
    given = dict(models[0].by_role)
    found = []
    for metric in metrics:
        require_roles(metric, given)
        ignores_truth = TRUTH in given and not metric.reads_truth
        found.append([inputs.without(TRUTH) for inputs in models] if ignores_truth else models)
    takes_truth = any(TRUTH in metric.definition.family.roles for metric in metrics)
    if metrics and TRUTH in given and not takes_truth:
        warn_of_no_effect("truth", "none of the metrics takes one")
    return found


def require_roles(metric: ChosenMetric, given: Collection[Role]) -> None:
    for argument in metric.definition.family.arguments:
        if argument.role not in given and (argument.role != TRUTH or metric.reads_truth):
            raise _not_given(metric.definition, argument)


def _not_given(definition: Definition, argument: Argument) -> MetricsError:
    ways_out = {TRUTH: "Pass a column as truth=", FEATURES: "Ask for it in cluster_scores"}
    way_out = ways_out.get(argument.role, f"Use df.metrics.{definition.name}")
    return MetricsError(
        f"{definition.name} needs the {argument.name}, which this call was not given. {way_out}."
    )


def _needs_units(definition: Definition) -> MetricsError:
    name, unit = definition.name, definition.kind.unit
    return MetricsError(
        f"{name} scores each {unit} on its own, and needs per=, the column that names it. "
        f'df.metrics.{name}(..., per="{unit}") gives the mean, and with by="{unit}" too, the score '
        "of each. evaluate, compare and leaderboard also take per=."
    )


def _name_of(inputs: Inputs) -> Hashable:
    pred = inputs.given(PREDICTION)
    if isinstance(pred, ColumnSet) and pred.kind:
        maker = pred.kind._maker
        raise MetricsError(
            f'name each model of {maker.replace("_", " ")}: {{"name": fm.{maker}(...), ...}}.'
        )
    return inputs.pred.name


def _plain_name(inputs: Inputs, otherwise: str) -> str:
    return otherwise if inputs.labelled(PREDICTION) else str(inputs.pred.name)


def _distinct_names(labels: Sequence[Hashable]) -> list[str]:
    names = [str(label) for label in labels]
    if not names:
        raise MetricsError("no model was given. Pass at least one column of predictions.")
    ((name, times),) = Counter(names).most_common(1)
    if times > 1:
        raise MetricsError(
            f'two models are called {quote(name)}. Name them in a mapping: {{"name": column, ...}}.'
        )
    return names
