"""One score as an aggregate that polars evaluates in any context.

A metric that is one pass of sums becomes native polars aggregates. Any other gathers each group's
rows in a list and scores all the lists in one call, so Python never runs once for each group.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._catalog.metric import Metric
from frame_metrics._engines.memory import MemoryRows
from frame_metrics._errors import MetricsError, require_choice
from frame_metrics._hosts.polars_frames import InputSelection, name_of
from frame_metrics._summaries.plan import Plan, run_plans
from frame_metrics._summaries.ranking import COUNTS
from frame_metrics._tables.aggregates import aggregated_score
from frame_metrics._tables.models import ClassScores, take_models
from frame_metrics._tables.scores import as_column
from frame_metrics._terms import walk


class ScoreExpression:
    def __init__(
        self,
        metric: Metric,
        truth: object,
        pred: object,
        weight: object,
        missing: str,
        features: object,
    ) -> None:
        require_choice("missing", missing, ("drop", "raise"))
        self._inputs: dict[str, pl.Expr] = {}
        self._arguments: dict[str, Any] = {
            "truth": None if features is not None else self._take(truth),
            "pred": self._take_prediction(pred),
            "weight": None if weight is None else self._take(weight),
            "missing": missing,
            "features": None if features is None else self._take_features(features),
        }
        self._metric = Metric(metric.name, metric._definition, self._take_options(metric._options))
        is_count = metric._definition.name in COUNTS and weight is None
        self._dtype = pl.Int64() if is_count else pl.Float64()

    def build(self) -> pl.Expr:
        # Before polars 2 an expression cannot learn its inputs' dtypes, which native sums need.
        if hasattr(pl, "pipe_with_dtype") and self._arguments["features"] is None:
            score = pl.pipe_with_dtype(list(self._inputs.values()), self._with_dtypes)
        else:
            score = self._from_lists(self._inputs)
        return score.alias(self._metric.name)

    def _take(self, spec: object) -> str:
        """Note an input, and return the label that stands for it."""
        label = f"input{len(self._inputs)}"
        self._inputs[label] = _as_expression(spec)
        return label

    def _take_prediction(self, pred: object) -> object:
        if isinstance(pred, ClassScores):
            return ClassScores({label: self._take(spec) for label, spec in pred._columns.items()})
        return self._take(pred)

    def _take_features(self, features: object) -> str:
        specs = features if isinstance(features, list | tuple) else [features]
        if not specs:
            raise MetricsError("features holds no column. Give at least one.")
        return self._take(pl.struct([_as_expression(spec) for spec in specs]))

    def _take_options(self, options: Mapping[str, Any]) -> dict[str, Any]:
        if options.get("train") is not None:
            raise MetricsError(
                "an expression cannot match its groups to train=. Use df.metrics.mase."
            )
        return {
            name: self._take(value)
            if name == "order_by" or (name == "threshold" and isinstance(value, str | pl.Expr))
            else value
            for name, value in options.items()
        }

    def _plan(self, frame: pl.DataFrame) -> tuple[InputSelection, Plan]:
        names = {label: name_of(expression) for label, expression in self._inputs.items()}
        selection = InputSelection(frame, names)
        ((plan,),) = take_models(selection, **self._arguments).plans([self._metric])
        return selection, plan

    def _with_dtypes(self, typed: Sequence[tuple[pl.Expr, pl.DataType]]) -> pl.Expr:
        inputs = {label: expr for label, (expr, _) in zip(self._inputs, typed, strict=True)}
        schema = {label: dtype for label, (_, dtype) in zip(self._inputs, typed, strict=True)}
        selection, plan = self._plan(pl.DataFrame(schema=schema))
        has_text = any(column.kind != "numbers" for column in plan.sample.columns)
        # An error about text labels lists them, and a check of class scores may look twice.
        names_labels = has_text and self._metric._options.get("pos_label") is None
        checks_need_rows = names_labels or bool(plan.sample.classes)
        is_one_pass = not any(term.op in ("summary", "per_row") for term in walk([plan.value]))
        if checks_need_rows or not is_one_pass:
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
        selection, plan = self._plan(frame)
        rows = selection.rows()
        if len(lists) != 1:
            groups = np.repeat(np.arange(len(lists)), sizes)
            rows = MemoryRows.grouped(rows.columns, groups, len(lists))
        rows.is_whole = False
        return as_column("", run_plans(rows, [plan])[0]).cast(self._dtype)


def _as_expression(spec: object) -> pl.Expr:
    if isinstance(spec, pl.Expr):
        return spec
    if not isinstance(spec, str):
        raise MetricsError(
            f"an expression takes a column name or another expression, "
            f"not a {type(spec).__name__}. To score a frame, or several models, use df.metrics."
        )
    is_pattern = spec == "*" or (spec.startswith("^") and spec.endswith("$"))
    # Such a name can only be reached by a pattern that matches nothing else.
    return pl.col(f"^{re.escape(spec)}$" if is_pattern else spec)
