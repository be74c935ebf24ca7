"""Threshold tables, and the curves that are read off them."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._catalog import labels as rates
from frame_metrics._catalog.definition import LABELS
from frame_metrics._catalog.label_plans import label_formula
from frame_metrics._catalog.metric import Metric
from frame_metrics._catalog.options import checked
from frame_metrics._columns import GROUP
from frame_metrics._engines.polars_terms import to_polars
from frame_metrics._engines.rows import Check, Rows
from frame_metrics._errors import MetricsError, quote, require_count
from frame_metrics._settings import require_room
from frame_metrics._summaries.checks import require_numbers
from frame_metrics._summaries.confusion import TABLE
from frame_metrics._summaries.labels import in_precision_of, positive_rows
from frame_metrics._summaries.ranking import COUNTS, ListedStepsOf, RankingOf, StepsOf, group_spans
from frame_metrics._summaries.sample import Sample
from frame_metrics._tables.models import Models
from frame_metrics._terms import Term, ratio

DEFAULT_METRICS = ("precision", "recall", "fpr", "f1", "accuracy")
CURVES: Mapping[str, Mapping[str, Term]] = {
    "roc": {"fpr": rates.fpr(TABLE), "tpr": rates.recall(TABLE)},
    "pr": {"recall": rates.recall(TABLE), "precision": rates.precision(TABLE)},
    "det": {"fpr": rates.fpr(TABLE), "fnr": rates.fnr(TABLE)},
    "gain": {
        "share": rates.selection_rate(TABLE),
        "gain": rates.recall(TABLE),
        "lift": ratio(rates.recall(TABLE), rates.selection_rate(TABLE)),
    },
}
FEWER_THRESHOLDS = (
    "it has a row for each threshold in each group. Ask for fewer, as thresholds=100."
)


@dataclass(frozen=True)
class Steps:
    """One model's counts at each threshold, before any row is read."""

    request: StepsOf | ListedStepsOf
    checks: tuple[Check, ...]

    @classmethod
    def of(cls, sample: Sample, thresholds: object, pos_label: Hashable) -> Steps:
        require_numbers(sample.pred, "a threshold")
        positive, checks = positive_rows(sample, checked("pos_label", pos_label))
        ranking, checks = RankingOf(sample, positive, sample.pred.number), sample.checks + checks
        if thresholds is None:
            return cls(StepsOf(ranking), checks)
        if isinstance(thresholds, Integral):
            require_count("thresholds", thresholds)
            return cls(StepsOf(ranking, int(thresholds)), checks)
        rising = _rising(thresholds)
        return cls(ListedStepsOf(ranking, rising, in_precision_of(sample.pred, rising)), checks)

    def compute(self, rows: Rows, cells_a_step: int) -> pl.DataFrame:
        """GROUP, threshold, tp, fp, fn and tn."""
        rows.expect(checks=self.checks)
        if isinstance(self.request, ListedStepsOf):
            cells = self.request.cells(rows)
            require_room(rows.n_groups * len(self.request.edges), cells_a_step, FEWER_THRESHOLDS)
            return self.request.cumulate(cells, rows.n_groups)
        steps = rows.summary(self.request)
        require_room(steps.height, cells_a_step, FEWER_THRESHOLDS)
        return steps


def threshold_table(
    models: Models, thresholds: object, metrics: Sequence[Metric], pos_label: Hashable
) -> Any:
    columns = metric_columns(metrics)
    return _from_steps(
        models, thresholds, pos_label, 5 + len(columns), lambda steps: steps.with_columns(columns)
    )


def curve(models: Models, kind: str, thresholds: object, pos_label: Hashable) -> Any:
    axes = [to_polars(term, {}).alias(name) for name, term in CURVES[kind].items()]

    def finish(steps: pl.DataFrame) -> pl.DataFrame:
        steps = with_nothing_flagged(steps) if kind == "roc" else steps
        return steps.select(GROUP, "threshold", *axes)

    return _from_steps(models, thresholds, pos_label, 1 + len(axes), finish)


def metric_columns(metrics: Sequence[Metric]) -> list[pl.Expr]:
    """Label metrics as expressions over the columns tp, fp, fn and tn."""
    for metric in metrics:
        options = metric._options
        if metric._definition.family is not LABELS:
            raise MetricsError(
                f"{metric.name} is no label metric, so it has no value at a threshold. "
                "Ask for it in evaluate."
            )
        if options["threshold"] is not None or options["pos_label"] is not None:
            raise MetricsError(
                f"{metric.name} has a threshold or pos_label of its own, "
                "but here the table sets them."
            )
        if metric.name in ("threshold", *COUNTS) and metric.name != metric._definition.name:
            raise MetricsError(f"a metric cannot be called {quote(metric.name)}. Rename it.")
    return [
        to_polars(label_formula(metric._definition, TABLE, metric._options), {}).alias(metric.name)
        for metric in metrics
        if metric.name not in COUNTS
    ]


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


def with_every_group(table: pl.DataFrame, rows: Rows, zero: Sequence[str]) -> pl.DataFrame:
    """Give a group whose rows are all missing one row: 0 in the `zero` columns, else null."""
    first, _ = group_spans(table)
    if not rows.keys or len(first) == rows.n_groups:
        return table
    absent = np.setdiff1d(np.arange(rows.n_groups), table[GROUP].gather(first).to_numpy())
    empty = pl.DataFrame({GROUP: absent}).with_columns(pl.lit(0).alias(name) for name in zero)
    empty = empty.cast({name: table.schema[name] for name in empty.columns})
    return pl.concat([table, empty], how="diagonal").sort(GROUP, maintain_order=True)


def _from_steps(
    models: Models,
    thresholds: object,
    pos_label: Hashable,
    width: int,
    finish: Callable[[pl.DataFrame], pl.DataFrame],
) -> Any:
    steps = {sample: Steps.of(sample, thresholds, pos_label) for sample in models.samples}

    def compute(rows: Rows, sample: Sample) -> pl.DataFrame:
        table = steps[sample].compute(rows, width * len(models.samples))
        return finish(with_every_group(table, rows, COUNTS))

    return models.table(compute)


def _rising(thresholds: object) -> tuple[float, ...]:
    values = list(thresholds) if np.iterable(thresholds) else []
    if not values or not all(isinstance(v, Real | Decimal) and not math.isnan(v) for v in values):
        raise MetricsError(
            "thresholds takes None for every distinct score, a whole number for so many of them, "
            f"or a list of numbers such as [0.5], not {thresholds!r}."
        )
    return tuple(sorted({float(value) for value in values}))
