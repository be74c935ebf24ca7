"""One score as an aggregate that polars evaluates in any context.

A metric that is one pass of sums becomes native polars aggregates. Any other gathers each group's
rows in a list and scores all the lists in one call, so Python never runs once for each group.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Ints
from frame_metrics._core.columns import only_column
from frame_metrics._core.errors import MetricsError, require_choice
from frame_metrics._core.interrupts import interruptible, listen
from frame_metrics._declaration.definition import ChosenMetric
from frame_metrics._declaration.options import KeysOption, Option
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.evaluation import Checking, Evaluation
from frame_metrics._evaluation.inputs import TRUTH, Role
from frame_metrics._evaluation.native import aggregated_score, runs_natively
from frame_metrics._evaluation.plan import Plan, run_plans
from frame_metrics._hosts.elements import Element, Lists
from frame_metrics._hosts.polars_frames import InputSelection, name_of
from frame_metrics._tables.models import require_roles, take_models
from frame_metrics._tables.scores import as_column


class ScoreExpression:
    def __init__(
        self, metric: ChosenMetric, given: Mapping[Role, object], weight: object, missing: str
    ) -> None:
        require_choice("missing", missing, ("drop", "raise"))
        given = {role: spec for role, spec in given.items() if spec is not None or role != TRUTH}
        require_roles(metric, given)
        # Every input gets a stand-in label, under which the plan finds it in a frame later.
        self._inputs: dict[str, pl.Expr] = {}
        self._lists: dict[Lists, Lists] = {}
        self._given = {role: self._take_role(role, spec) for role, spec in given.items()}
        self._weight = None if weight is None else self._take(weight)
        self._missing = missing
        self._metric = self._with_options_taken(metric)
        is_whole = metric.is_whole_number(is_weighted=weight is not None)
        self._dtype = pl.Int64() if is_whole else pl.Float64()

    def build(self) -> pl.Expr:
        has_features = any(role.is_many for role in self._given)
        if has_features:
            # Distances can take minutes. Any other score is done before Ctrl-C is missed.
            listen()
        # Before polars 2 an expression cannot learn its inputs' dtypes, which native sums need.
        if hasattr(pl, "pipe_with_dtype") and not has_features:
            score = pl.pipe_with_dtype(list(self._inputs.values()), self._with_dtypes)
        else:
            score = self._from_lists(self._inputs)
        return score.alias(self._metric.name)

    def _take(self, spec: object) -> str:
        """Note an input, and return the label that stands for it."""
        label = f"input{len(self._inputs)}"
        self._inputs[label] = _as_expression(spec)
        return label

    def _take_role(self, role: Role, spec: object) -> object:
        if role.is_many:
            specs = spec if isinstance(spec, list | tuple) else [spec]
            if not specs:
                raise MetricsError(f"{role.name} holds no column. Give at least one.")
            return self._take(pl.struct([_as_expression(part) for part in specs]))
        if role.takes_labelled(spec):
            parts = {label: self._take_part(part) for label, part in spec._columns.items()}
            return spec._with_columns(parts)
        return self._take(spec)

    def _take_part(self, spec: object) -> object:
        """One of a role's labelled columns. The elements of one column of lists share an input."""
        if not isinstance(spec, Element):
            return self._take(spec)
        if spec.lists not in self._lists:
            self._lists[spec.lists] = replace(spec.lists, spec=self._take(spec.lists.spec))
        return replace(spec, lists=self._lists[spec.lists])

    def _with_options_taken(self, metric: ChosenMetric) -> ChosenMetric:
        definition = metric.definition
        for name in metric.frame_options:
            raise MetricsError(
                f"an expression cannot match its groups to {name}=. "
                f"Use df.metrics.{definition.name}."
            )
        options = {
            name: self._take_option(definition.options[name], value)
            for name, value in metric.options.items()
        }
        return replace(metric, options=options)

    def _take_option(self, option: Option, value: object) -> object:
        if isinstance(option, KeysOption) and isinstance(value, list | tuple):
            return [*map(self._take, value)]
        return self._take(value) if option.is_column(value) else value

    def _plan(self, frame: pl.DataFrame, groups: Ints | None = None) -> tuple[InputSelection, Plan]:
        names = {label: name_of(expression) for label, expression in self._inputs.items()}
        selection = InputSelection(frame, names, groups)
        models = take_models(selection, self._given, self._weight, self._missing)
        ((plan,),) = models.as_units().plans([self._metric])
        return selection, plan

    def _with_dtypes(self, typed: Sequence[tuple[pl.Expr, pl.DataType]]) -> pl.Expr:
        inputs = {label: expr for label, (expr, _) in zip(self._inputs, typed, strict=True)}
        schema = {label: dtype for label, (_, dtype) in zip(self._inputs, typed, strict=True)}
        selection, plan = self._plan(pl.DataFrame(schema=schema))
        if selection.has_derived_columns or not runs_natively(plan):
            return self._from_lists(inputs)
        columns = {alias: inputs[label] for alias, label in selection.labels.items()}
        return aggregated_score(plan, columns, selection.rows().schema, self._dtype)

    def _from_lists(self, inputs: Mapping[str, pl.Expr]) -> pl.Expr:
        lists = pl.struct(expr.alias(label) for label, expr in inputs.items()).implode()
        scores = lists.map_batches(self._score_lists, self._dtype, is_elementwise=True)
        # Beside whole columns, polars 1.44 would otherwise copy the list for every row first.
        return scores.first()

    def _score_lists(self, lists: pl.Series) -> pl.Series:
        sizes = lists.list.len().fill_null(0).to_numpy()
        frame = lists.explode(empty_as_null=False, keep_nulls=False).struct.unnest()
        groups = None if len(lists) == 1 else np.repeat(np.arange(len(lists)), sizes)
        selection, plan = self._plan(frame, groups)
        rows = selection.rows()
        if groups is not None:
            rows = Rows.grouped(rows.columns, groups, len(lists))
        evaluation = Evaluation.of_rows(rows, Checking.THOSE_FOR_ANY_PART)
        with interruptible():
            (scores,) = run_plans(evaluation, [plan])
        return as_column("", scores).cast(self._dtype)


def _as_expression(spec: object) -> pl.Expr:
    if isinstance(spec, pl.Expr):
        return spec
    if not isinstance(spec, str):
        raise MetricsError(
            f"an expression takes a column name or another expression, "
            f"not a {type(spec).__name__}. To score a frame, or several models, use df.metrics."
        )
    return pl.col(only_column(spec))
