"""The best row of the threshold table, under constraints."""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from frame_metrics._analysis.thresholds.costs import COST, TURNOVER, Costs
from frame_metrics._catalog.metric import Metric, MetricSpec
from frame_metrics._catalog.resolve import resolve
from frame_metrics._core.columns import GROUP
from frame_metrics._core.errors import MetricsError, quote, require_number
from frame_metrics._core.rounding import ROUNDING
from frame_metrics._declaration.definition import ChosenMetric
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._families.labels.confusion import COUNTS
from frame_metrics._families.labels.tables import IN_THRESHOLD_TABLE
from frame_metrics._tables.kind import TableKind
from frame_metrics._tables.models import Models
from frame_metrics._tables.thresholds import (
    ThresholdCounts,
    metric_columns,
    prices_by_threshold,
    with_nothing_flagged,
)

FEASIBLE = "feasible"

BEST_THRESHOLD = TableKind(
    "best_threshold", "[model] threshold tp fp fn tn <metrics> feasible", cuts=["threshold"]
)


class Quantity(NamedTuple):
    """A column of the table, signed so that more is better, and its rounding error."""

    value: pl.Expr
    slack: pl.Expr


@dataclass(frozen=True)
class Goal:
    """What to optimise and within which limits. A sign of -1 means that less is better."""

    objective: tuple[MetricSpec, int]
    limits: Sequence[tuple[MetricSpec, int, float]]
    costs: Costs | None

    @classmethod
    def of(
        cls,
        maximize: MetricSpec | None,
        minimize: MetricSpec | None,
        at_least: object,
        at_most: object,
        costs: Costs | None,
    ) -> Goal:
        aims = [(spec, sign) for spec, sign in ((maximize, 1), (minimize, -1)) if spec is not None]
        aims = aims or ([(COST, -1)] if costs else [])
        if len(aims) != 1 or not isinstance(aims[0][0], str | Metric):
            raise MetricsError(
                'best_threshold needs one aim, such as maximize="f1", minimize="fpr" or '
                'cost={"fp": 1, "fn": 5}. Give further ones as at_least= or at_most=.'
            )
        limits = [*_limits("at_least", at_least, 1), *_limits("at_most", at_most, -1)]
        return cls(aims[0], limits, costs)

    @property
    def is_least_cost(self) -> bool:
        return self.objective == (COST, -1)

    def metrics(self) -> dict[MetricSpec, ChosenMetric]:
        specs = list(dict.fromkeys([self.objective[0], *(spec for spec, _, _ in self.limits)]))
        if COST in specs:
            if self.costs is None:
                raise MetricsError('"cost" needs prices. Pass them as cost={"fp": 1, "fn": 5}.')
            specs.remove(COST)
        metrics = resolve(specs)
        for metric in metrics:
            if metric.name in (COST, FEASIBLE):
                raise MetricsError(f"a metric cannot be called {quote(metric.name)}. Rename it.")
        return dict(zip(specs, metrics, strict=True))


def best_threshold(models: Models, goal: Goal, thresholds: object, pos_label: Hashable) -> Any:
    named = goal.metrics()
    taken = {metric.name: metric for metric in named.values()}
    shown = {metric.name: metric for metric in resolve(IN_THRESHOLD_TABLE)} | taken
    judged_columns = metric_columns(list(taken.values()))
    shown_columns = metric_columns(list(shown.values()))
    aimed_at = named.get(goal.objective[0])
    if aimed_at and prices_by_threshold(aimed_at):
        raise MetricsError(
            f"{aimed_at.name} prices a false alarm by the threshold itself, so it is always best "
            'at the lowest one. State the prices, as in cost={"fp": 1, "fn": 4}.'
        )
    aim = _quantity(aimed_at, goal.objective[1])
    conditions = [aim.value.is_not_nan(), pl.sum_horizontal(COUNTS) > 0]
    for spec, sign, limit in goal.limits:
        value, slack = _quantity(named.get(spec), sign)
        conditions.append(value.is_not_nan() & (value + slack >= sign * limit))

    if goal.costs:
        prices = goal.costs.by_row.values()
        models = models.with_inputs(lambda inputs: inputs.including(*prices))
    if np.iterable(thresholds) and (thresholds := list(thresholds)) and goal.is_least_cost:
        thresholds = [*thresholds, math.inf]
    requests = {
        inputs: ThresholdCounts.of(inputs, thresholds, pos_label, list(taken.values()))
        for inputs in models.inputs
    }

    def compute(evaluation: Evaluation, inputs: Inputs) -> pl.DataFrame:
        steps = requests[inputs].compute(evaluation, len(COUNTS) + 1 + len(judged_columns))
        if goal.is_least_cost:
            steps = _with_abstention(steps)
        if goal.costs:
            steps = goal.costs.added_to(steps, evaluation, requests[inputs].request.ranking)
        best = _highest_of_best(steps.with_columns(judged_columns).filter(conditions), aim)
        cost = [COST] if goal.costs else []
        best = best.select(GROUP, "threshold", *COUNTS, *shown_columns, *cost)
        groups = pl.DataFrame({GROUP: np.arange(evaluation.n_groups)}, {GROUP: best.schema[GROUP]})
        table = groups.join(best, on=GROUP, how="left", maintain_order="left")
        return table.with_columns(pl.col("threshold").is_not_null().alias(FEASIBLE))

    return models.table(compute)


def _limits(argument: str, given: object, sign: int) -> list[tuple[MetricSpec, int, float]]:
    if given is None:
        return []
    if not isinstance(given, Mapping):
        raise MetricsError(
            f'{argument} takes a limit for each metric, such as {{"recall": 0.8}}, not {given!r}.'
        )
    for spec, limit in given.items():
        require_number(f"{argument}[{quote(spec)}]", limit)
    return [(spec, sign, float(limit)) for spec, limit in given.items()]


def _quantity(metric: ChosenMetric | None, sign: int) -> Quantity:
    """A metric's column, or else the cost."""
    if metric is None:
        return Quantity(pl.col(COST) * sign, pl.col(TURNOVER) * ROUNDING)
    value = pl.col(metric.name).cast(pl.Float64)
    # A metric that can be negative is a difference of shares, and carries their rounding.
    size = pl.lit(1.0) if metric.definition.range[0] < 0 else value
    return Quantity(value * sign, size * ROUNDING)


def _with_abstention(steps: pl.DataFrame) -> pl.DataFrame:
    """Offer to flag nothing, unless an infinite score would meet even the threshold `inf`."""
    group, threshold = pl.col(GROUP), pl.col("threshold")
    is_repeated = group.eq_missing(group.shift(-1)) & threshold.eq_missing(threshold.shift(-1))
    return with_nothing_flagged(steps).filter(~is_repeated)


def _highest_of_best(steps: pl.DataFrame, aim: Quantity) -> pl.DataFrame:
    best = steps.filter(aim.value + aim.slack >= aim.value.max().over(GROUP))
    return best.filter(pl.col(GROUP).is_first_distinct())
