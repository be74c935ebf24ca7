"""The table of some metrics for each class or tag, followed by their averages."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._catalog.resolve import resolve
from frame_metrics._core.columns import GROUP
from frame_metrics._core.errors import MetricsError, quote
from frame_metrics._core.settings import require_room
from frame_metrics._declaration.definition import ChosenMetric
from frame_metrics._evaluation.evaluation import Check, Evaluation
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._evaluation.plan import Plan, run_plans
from frame_metrics._families.labels.confusion import TABLE
from frame_metrics._families.labels.counts.classes import ClassCountsOf, ClassTotals
from frame_metrics._families.labels.counts.pairs import CountsOf
from frame_metrics._families.labels.predictions import class_columns
from frame_metrics._families.labels.rules import (
    as_labels,
    common_dtype,
    in_truth_order,
    label_dtype,
    whole_labels,
)
from frame_metrics._families.labels.tables import (
    AVERAGES,
    AVERAGES_OF_TAGS,
    IN_CLASSIFICATION_REPORT,
)
from frame_metrics._families.labels.tags.counts import TagTotalsOf
from frame_metrics._families.labels.tags.given import is_multilabel
from frame_metrics._families.labels.tags.sets import TagSets
from frame_metrics._tables.classes import FOR_SCORES, too_many_labels
from frame_metrics._tables.kind import TableKind
from frame_metrics._tables.models import Models
from frame_metrics._tables.scores import as_column

CLASSIFICATION_REPORT = TableKind(
    "classification_report",
    "[model] kind label <metrics> support",
    labels=["model", "kind", "label"],
    answers=["label"],
    across="model",
)


@dataclass(frozen=True)
class _Column:
    """One metric of one model."""

    metric: ChosenMetric
    # By the kind of its row. A count has no average.
    averages: dict[str, Plan]
    # For a metric of scores, by label. A label metric is read off each class's counts instead.
    of_classes: dict[Any, Plan]


@dataclass(frozen=True)
class _Report:
    """What one model's table needs."""

    inputs: Inputs
    totals: ClassCountsOf | TagTotalsOf
    checks: tuple[Check, ...]
    columns: Sequence[_Column]


def classification_report(models: Models, metrics: Sequence[ChosenMetric], threshold: Any) -> Any:
    first = models.inputs[0]
    has_tags = is_multilabel(first)
    if threshold is not None and not has_tags:
        raise MetricsError(
            "in classification_report, threshold= is for a truth of tags. With one label a row, "
            f"{FOR_SCORES}, or pass fm.class_scores(...) for each row's top class."
        )
    if not metrics:
        raise MetricsError("metrics is empty. Name at least one, such as f1.")
    for metric in metrics:
        _require_by_class(metric)
    kinds = AVERAGES_OF_TAGS if has_tags else AVERAGES
    reports = [_report(model, metrics, kinds, threshold) for model in models.apart()]
    if has_tags:
        sets = [report.totals.sets for report in reports if isinstance(report.totals, TagTotalsOf)]
        dtype = common_dtype(*(element for tags in sets for element in tags.elements))
        dtype = pl.String() if isinstance(dtype, pl.Enum) else dtype
    else:
        dtype = label_dtype(*models.inputs)

    def compute(evaluation: Evaluation) -> pl.DataFrame:
        for report in reports:
            evaluation.schedule(checks=report.inputs.checks + report.checks)
        totals = [evaluation.summary(report.totals) for report in reports]
        seen = [as_labels(of_model.labels, dtype) for of_model in totals]
        every = pl.concat(seen)
        labels = every.unique().sort() if has_tags else in_truth_order(first.truth, every)[1]
        way_out = too_many_labels("the truth", len(labels))
        height, width = len(labels) + len(kinds), len(metrics) + len(CLASSIFICATION_REPORT.required)
        require_room(evaluation.n_groups * height, width * len(reports), way_out)
        tables = zip(reports, totals, seen, strict=True)
        return models.stack([_table(evaluation, *model, labels, list(kinds)) for model in tables])

    return models.selection.table(compute)


def _require_by_class(metric: ChosenMetric) -> None:
    options = metric.options
    if not ("average" in options or metric.definition.result == "count"):
        raise MetricsError(
            f"{metric.name} has no value for each class. Ask for it in evaluate. The report takes "
            "the counts, such as tp, and the metrics that have average=, such as f1 and roc_auc."
        )
    for name in ("threshold", "at", "pos_label", "average", "labels"):
        if options.get(name) != metric.definition.defaults.get(name):
            raise MetricsError(f"{metric.name} has its own {name}=, but here the report sets that.")
    if metric.name in CLASSIFICATION_REPORT.required:
        raise MetricsError(f"a metric cannot be called {quote(metric.name)}. Rename it.")


def _is_of_counts(metric: ChosenMetric) -> bool:
    return metric.definition.kind.at_threshold is not None


def _report(
    model: Models, metrics: Sequence[ChosenMetric], kinds: dict[str, str], threshold: Any
) -> _Report:
    (inputs,) = model.inputs
    if not is_multilabel(inputs):
        checks = whole_labels(inputs, FOR_SCORES)
        columns = [_column(model, metric, kinds, None) for metric in metrics]
        return _Report(inputs, ClassCountsOf(CountsOf(inputs)), checks, columns)
    # Any label metric shows how the threshold is bound, and which rows then count.
    (any_rate,) = resolve(IN_CLASSIFICATION_REPORT[0], threshold=threshold, average="micro")
    ((bound,),) = model.bound([any_rate])
    sets = TagSets.of(bound.inputs, bound.options["threshold"])
    model = replace(model, inputs=[bound.inputs])
    columns = [_column(model, metric, kinds, bound.options["threshold"]) for metric in metrics]
    return _Report(bound.inputs, TagTotalsOf(sets), sets.checks, columns)


def _column(model: Models, metric: ChosenMetric, kinds: dict[str, str], threshold: Any) -> _Column:
    def plan(**options: Any) -> Plan:
        ((found,),) = model.plans([replace(metric, options={**metric.options, **options})])
        return found

    if _is_of_counts(metric):
        kinds = kinds if "average" in metric.options else {}
        averages = {
            kind: plan(average=average, threshold=threshold) for kind, average in kinds.items()
        }
        return _Column(metric, averages, {})
    if not (labels := class_columns(model.inputs[0])):
        raise MetricsError(
            f"{metric.name} needs a score for each class. Pass fm.class_scores(...) as pred."
        )
    averages = {
        kind: plan(average=average) for kind, average in kinds.items() if average != "samples"
    }
    # The averages check the rows. A class that never occurs has no answer, and is no error.
    of_classes = {label: replace(plan(pos_label=label), checks=()) for label in labels}
    return _Column(metric, averages, of_classes)


def _table(
    evaluation: Evaluation,
    report: _Report,
    totals: ClassTotals,
    seen: pl.Series,
    labels: pl.Series,
    kinds: Sequence[str],
) -> pl.DataFrame:
    """`labels` are those that all models show, and `seen` those of `totals`, in the same dtype."""
    k, n = len(labels), evaluation.n_groups
    height = k + len(kinds)
    place_of = {label: place for place, label in enumerate(labels.to_list())}
    cells = totals.group, np.array([*map(place_of.get, seen.to_list())], np.int64)[totals.label]

    def shown(column: _Column) -> pl.Series:
        metric, values = column.metric, np.full((n, height), np.nan)
        if _is_of_counts(metric):
            values[cells] = totals.evaluate(metric.definition.function_with(metric.options)(TABLE))
        plans = {k + kinds.index(kind): plan for kind, plan in column.averages.items()}
        plans |= {
            place_of[label]: plan for label, plan in column.of_classes.items() if label in place_of
        }
        for place, found in zip(plans, run_plans(evaluation, list(plans.values())), strict=True):
            values[:, place] = found
        series = as_column(metric.name, values.ravel())
        is_whole = metric.is_whole_number(is_weighted=report.inputs.weight is not None)
        return series.cast(pl.Int64) if is_whole else series

    support = np.zeros((n, height), np.float64 if report.inputs.weight else np.int64)
    support[cells] = totals.tp + totals.fn
    support[:, k:] = support.sum(axis=1, keepdims=True)
    place = np.tile(np.arange(height), n)
    return pl.DataFrame(
        [
            pl.Series(GROUP, np.repeat(np.arange(n), height)),
            pl.Series("kind", ["class"] * k + list(kinds)).gather(place),
            labels.extend_constant(None, len(kinds)).gather(place).alias("label"),
            *map(shown, report.columns),
            pl.Series("support", support.ravel()),
        ]
    )
