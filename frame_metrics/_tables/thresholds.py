"""Threshold tables, and the curves that are read off them."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from numbers import Integral, Real
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._core.columns import GROUP
from frame_metrics._core.errors import MetricsError, quote, require_count
from frame_metrics._core.settings import require_room
from frame_metrics._declaration.definition import ChosenMetric
from frame_metrics._engines.polars_terms import to_polars
from frame_metrics._evaluation.evaluation import Check, Evaluation
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._families.labels.confusion import COUNTS
from frame_metrics._families.labels.metrics import CURVES
from frame_metrics._families.labels.options import POS_LABEL
from frame_metrics._families.labels.predictions import in_precision_of
from frame_metrics._families.scores.one_class import OneClass
from frame_metrics._families.scores.ranking import ListedStepsOf, RankingOf, StepsOf, group_spans
from frame_metrics._tables.by_class import table_by_class
from frame_metrics._tables.kind import TableKind
from frame_metrics._tables.models import Models

FEWER_THRESHOLDS = (
    "it has a row for each threshold in each group. Ask for fewer, as thresholds=100."
)

at_thresholds = partial(
    TableKind, labels=["model", "label"], places=["threshold"], cuts=["threshold"]
)
THRESHOLD_TABLE = at_thresholds("threshold_table", "[model label] threshold tp fp fn tn <metrics>")
ROC_CURVE = at_thresholds("roc_curve", "[model label] threshold fpr tpr")
PR_CURVE = at_thresholds("pr_curve", "[model label] threshold recall precision")
DET_CURVE = at_thresholds("det_curve", "[model label] threshold fpr fnr")
GAIN_CURVE = at_thresholds("gain_curve", "[model label] threshold share gain lift", shares=["gain"])


@dataclass(frozen=True)
class ThresholdCounts:
    """One model's counts at each threshold, before any row is read."""

    request: StepsOf | ListedStepsOf
    checks: tuple[Check, ...]

    @classmethod
    def of(
        cls,
        inputs: Inputs,
        thresholds: object,
        pos_label: Hashable,
        metrics: Sequence[ChosenMetric] = (),
    ) -> ThresholdCounts:
        one = OneClass.of(inputs, POS_LABEL.read(pos_label), "a threshold")
        return cls.of_class(one, thresholds, metrics)

    @classmethod
    def of_class(
        cls, one: OneClass, thresholds: object, metrics: Sequence[ChosenMetric] = ()
    ) -> ThresholdCounts:
        """`metrics` are those that will be read off the counts."""
        for metric in filter(prices_by_threshold, metrics):
            one = one.as_probabilities(metric.name)
        inputs = one.inputs
        ranking, checks = RankingOf(inputs, one.positive, one.score), inputs.checks + one.checks
        if thresholds is None:
            return cls(StepsOf(ranking), checks)
        if isinstance(thresholds, Integral):
            require_count("thresholds", thresholds)
            return cls(StepsOf(ranking, int(thresholds)), checks)
        rising = _rising(thresholds)
        return cls(ListedStepsOf(ranking, rising, in_precision_of(inputs.pred, rising)), checks)

    def compute(self, evaluation: Evaluation, cells_a_step: int) -> pl.DataFrame:
        """GROUP, threshold, tp, fp, fn and tn."""
        evaluation.schedule(checks=self.checks)
        if isinstance(self.request, ListedStepsOf):
            cells = self.request.cells(evaluation)
            require_room(
                evaluation.n_groups * len(self.request.edges), cells_a_step, FEWER_THRESHOLDS
            )
            return self.request.cumulate(cells, evaluation.n_groups)
        steps = evaluation.summary(self.request)
        require_room(steps.height, cells_a_step, FEWER_THRESHOLDS)
        return steps


def threshold_table(
    models: Models, thresholds: object, metrics: Sequence[ChosenMetric], pos_label: Hashable
) -> Any:
    columns = metric_columns(metrics)

    def finish(steps: pl.DataFrame) -> pl.DataFrame:
        return steps.with_columns(columns)

    return _from_steps(models, thresholds, pos_label, 5 + len(columns), finish, metrics)


def curve(models: Models, kind: str, thresholds: object, pos_label: Hashable) -> Any:
    axes = [to_polars(term, {}).alias(name) for name, term in CURVES[kind].items()]

    def finish(steps: pl.DataFrame) -> pl.DataFrame:
        steps = with_nothing_flagged(steps) if kind == "roc" else steps
        return steps.select(GROUP, "threshold", *axes)

    return _from_steps(models, thresholds, pos_label, 1 + len(axes), finish)


def metric_columns(metrics: Sequence[ChosenMetric]) -> list[pl.Expr]:
    """Label metrics as expressions over the columns tp, fp, fn and tn."""
    columns = {metric.name: _at_each_threshold(metric) for metric in metrics}
    return [column.alias(name) for name, column in columns.items() if name not in COUNTS]


def prices_by_threshold(metric: ChosenMetric) -> bool:
    """Whether it takes the threshold for a risk, so that the scores must be probabilities."""
    return "threshold" in _at_each_threshold(metric).meta.root_names()


def _at_each_threshold(metric: ChosenMetric) -> pl.Expr:
    definition, options = metric.definition, metric.options
    if definition.kind.at_threshold is None:
        raise MetricsError(
            f"{metric.name} is no label metric, so it has no value at a threshold. "
            "Ask for it in evaluate."
        )
    if options["threshold"] is not None or options["pos_label"] is not None:
        raise MetricsError(
            f"{metric.name} has a threshold or pos_label of its own, but here the table sets them."
        )
    if metric.name in ("threshold", *COUNTS) and metric.name != definition.name:
        raise MetricsError(f"a metric cannot be called {quote(metric.name)}. Rename it.")
    return to_polars(definition.kind.at_threshold(definition.function_with(options), options), {})


def with_nothing_flagged(steps: pl.DataFrame) -> pl.DataFrame:
    """Start each group with the threshold `inf`, at which no row is flagged."""
    tp, fp, fn, tn = map(pl.col, COUNTS)
    starts = (
        steps[group_spans(steps)[0]]
        .filter(pl.col("threshold").is_not_null())
        .filter((pl.col("threshold") < math.inf) | (tp + fp > 0))
        .with_columns(threshold=math.inf, tp=tp * 0, fp=fp * 0, fn=tp + fn, tn=fp + tn)
    )
    return pl.concat([starts, steps]).sort(GROUP, maintain_order=True)


def with_every_group(
    table: pl.DataFrame, evaluation: Evaluation, zero: Sequence[str]
) -> pl.DataFrame:
    """Give a group whose rows are all missing one row: 0 in the `zero` columns, else null."""
    first, _ = group_spans(table)
    if not evaluation.keys or len(first) == evaluation.n_groups:
        return table
    absent = np.setdiff1d(np.arange(evaluation.n_groups), table[GROUP].gather(first).to_numpy())
    empty = pl.DataFrame({GROUP: absent}).with_columns(pl.lit(0).alias(name) for name in zero)
    empty = empty.cast({name: table.schema[name] for name in empty.columns})
    return pl.concat([table, empty], how="diagonal").sort(GROUP, maintain_order=True)


def _from_steps(
    models: Models,
    thresholds: object,
    pos_label: Hashable,
    width: int,
    finish: Callable[[pl.DataFrame], pl.DataFrame],
    metrics: Sequence[ChosenMetric] = (),
) -> Any:
    # At once, since each class reads them, and a LazyFrame does so only when it is collected.
    thresholds = _rising(thresholds) if np.iterable(thresholds) else thresholds

    def of_class(evaluation: Evaluation, one: OneClass, n_tables: int) -> pl.DataFrame:
        steps = ThresholdCounts.of_class(one, thresholds, metrics).compute(
            evaluation, width * n_tables
        )
        return finish(with_every_group(steps, evaluation, COUNTS))

    return table_by_class(models, pos_label, "a threshold", of_class)


def _rising(thresholds: object) -> tuple[float, ...]:
    values = list(thresholds) if np.iterable(thresholds) else []
    if not values or not all(isinstance(v, Real | Decimal) and not math.isnan(v) for v in values):
        raise MetricsError(
            "thresholds takes None for every distinct score, a whole number for so many of them, "
            f"or a list of numbers such as [0.5], not {thresholds!r}."
        )
    return tuple(sorted({float(value) for value in values}))
