"""Tables with a row for each label: confusion matrices and class distributions."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Array, Floats, sum_by
from frame_metrics._core.columns import GROUP, Column
from frame_metrics._core.errors import MetricsError, listing, require_choice, require_flag
from frame_metrics._core.given_labels import as_distinct_labels
from frame_metrics._core.settings import require_room
from frame_metrics._engines.factorize import factorize
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._families.labels.counts.pairs import Counts, CountsOf
from frame_metrics._families.labels.rules import (
    as_labels,
    in_truth_order,
    label_dtype,
    require_labels,
    require_same_kind,
    whole_labels,
)
from frame_metrics._families.labels.tags.given import is_multilabel
from frame_metrics._tables.kind import TableKind
from frame_metrics._tables.models import Models
from frame_metrics._tables.scores import as_column, by_group_and_item

FOR_SCORES = 'apply a threshold first, as in pl.col("score") >= 0.5'

CONFUSION_MATRIX = TableKind(
    "confusion_matrix",
    "[model] actual predicted count",
    labels=["model", "actual", "predicted"],
    across="predicted",
    cell="count",
)
WIDE_MATRIX = TableKind(
    "confusion_matrix_wide", "[model] actual <labels>", labels=["model", "actual"]
)
CLASS_DISTRIBUTION = TableKind("class_distribution", "label count share", labels=["label"])


def confusion_matrix(
    models: Models,
    labels: object,
    normalize: str | None,
    wide: bool,
    most_in_full: float = math.inf,
) -> Any:
    """Of more labels than `most_in_full`, the empty cells off the diagonal get no row."""
    require_choice("normalize", normalize, (None, "actual", "predicted", "all"))
    require_flag("wide", wide)
    if is_multilabel(models.inputs[0]):
        raise MetricsError(
            "a confusion matrix needs one label a row. For the counts of each tag, use "
            'classification_report with the metrics "tp", "fp", "fn" and "tn".'
        )
    shown = None if labels is None else _given_labels(models, labels)
    dtype = label_dtype(*models.inputs)
    if shown is None and isinstance(dtype, pl.Enum):
        shown = dtype.categories.cast(dtype)
    if wide and shown is None and models.selection.is_lazy:
        raise MetricsError(
            "a wide matrix has a column for each label, which a LazyFrame cannot know before it is "
            "read. Pass labels=[...], cast both columns to an Enum, or leave wide=False."
        )
    is_count = models.inputs[0].weight is None and normalize is None

    def matrix(counts: Counts) -> pl.DataFrame:
        k, n = len(counts.labels), counts.n_groups
        if k > most_in_full:
            require_room(n * k, 3 * len(models.inputs), too_many_labels(models.inputs[0].truth, k))
            return _sparse(counts, normalize, is_count)
        width = (k + 1 if wide else 3 * k) * len(models.inputs)
        require_room(n * k, width, too_many_labels(models.inputs[0].truth, k))
        place = (counts.group * k + counts.actual) * k + counts.predicted
        cells = sum_by(place, counts.weight, n * k * k).reshape(n, k, k)
        if normalize:
            axis = {"actual": (2,), "predicted": (1,), "all": (1, 2)}[normalize]
            cells = _shares(cells, axis)
        values = cells.astype(np.int64) if is_count else cells
        return (_wide if wide else _long)(values, counts.labels)

    def compute(evaluation: Evaluation) -> pl.DataFrame:
        counts = _with_same_labels(evaluation, models, dtype, shown, is_strict=labels is not None)
        return models.stack([*map(matrix, counts)])

    return models.selection.table(compute)


def class_distribution(models: Models) -> Any:
    require_labels(models.inputs[0].truth)

    def compute(evaluation: Evaluation, inputs: Inputs) -> pl.DataFrame:
        evaluation.schedule(checks=inputs.checks)
        cells = evaluation.cells((inputs.truth.alias,), (inputs.total_weight,))
        weight = cells.values[inputs.total_weight]
        kept = np.flatnonzero(weight > 0)
        codes, labels = factorize(cells.keys[0].gather(kept))
        k, n = len(labels), evaluation.n_groups
        require_room(n * k, 3, too_many_labels(inputs.truth, k))
        counts = sum_by(cells.group[kept] * k + codes, weight[kept], n * k).reshape(n, k)
        shown = counts if inputs.weight else counts.astype(np.int64)
        return by_group_and_item({"label": labels, "count": shown, "share": _shares(counts, (1,))})

    return models.table(compute)


def _with_same_labels(
    evaluation: Evaluation,
    models: Models,
    dtype: pl.DataType,
    labels: pl.Series | None,
    is_strict: bool,
) -> list[Counts]:
    """Each model's counts of these labels, or by default of all that any model has."""
    for inputs in models.inputs:
        evaluation.schedule(checks=inputs.checks + whole_labels(inputs, FOR_SCORES))
    by_model = [evaluation.summary(CountsOf(inputs)) for inputs in models.inputs]
    seen = [as_labels(counts.labels, dtype) for counts in by_model]
    if labels is None:
        labels = in_truth_order(models.inputs[0].truth, pl.concat(seen))[1] if seen[1:] else seen[0]
    elif is_strict and len(seen[0]) and {*labels}.isdisjoint(pl.concat(seen)):
        raise MetricsError(
            f"none of labels={listing(labels)} occurs. The labels seen are {listing(seen[0])}."
        )
    pairs = zip(by_model, seen, strict=True)
    return [replace(counts, labels=cast).relabelled(labels) for counts, cast in pairs]


def _given_labels(models: Models, labels: object) -> pl.Series:
    values = as_distinct_labels(labels)
    for value in values:
        require_same_kind(models.inputs[0].truth, value, "one of labels")
    return pl.Series("label", values, strict=False)


@np.errstate(invalid="ignore")
def _shares(values: Floats, axis: Sequence[int]) -> Floats:
    return values / values.sum(axis=tuple(axis), keepdims=True)


def _long(cells: Array, labels: pl.Series) -> pl.DataFrame:
    return _listed(np.indices(cells.shape, np.uint32).reshape(3, -1), cells.ravel(), labels)


@np.errstate(invalid="ignore")
def _sparse(counts: Counts, normalize: str | None, is_count: bool) -> pl.DataFrame:
    k, n = len(counts.labels), counts.n_groups
    filled = np.ravel_multi_index((counts.group, counts.actual, counts.predicted), (n, k, k))
    diagonal = np.arange(n * k) * k + np.tile(np.arange(k), n)
    places = np.union1d(filled, diagonal)
    values = sum_by(np.searchsorted(places, filled), counts.weight, len(places))
    cells = group, actual, predicted = np.array(np.unravel_index(places, (n, k, k)))
    if normalize:
        whole = group * k + {"actual": actual, "predicted": predicted, "all": 0}[normalize]
        values = values / sum_by(whole, values, n * k)[whole]
    return _listed(cells, values.astype(np.int64) if is_count else values, counts.labels)


def _listed(cells: Array, values: Array, labels: pl.Series) -> pl.DataFrame:
    group, actual, predicted = cells
    return pl.DataFrame(
        [
            pl.Series(GROUP, group, pl.UInt32),
            labels.gather(actual).alias("actual"),
            labels.gather(predicted).alias("predicted"),
            as_column("count", values),
        ]
    )


def _wide(cells: Array, labels: pl.Series) -> pl.DataFrame:
    names = [str(label) for label in labels.to_list()]
    if "actual" in names:
        raise MetricsError('the label "actual" clashes with the first column. Leave wide=False.')
    group, actual = np.indices(cells.shape[:2], np.uint32).reshape(2, -1)
    columns = {name: as_column(name, cells[:, :, i].ravel()) for i, name in enumerate(names)}
    return pl.DataFrame({GROUP: group, "actual": labels.gather(actual), **columns})


def too_many_labels(truth: Column | str, count: int) -> str:
    return (
        f"there are {count:,} labels. If {truth} or the prediction holds ids, pass the "
        "labels instead. Otherwise ask for fewer labels or groups."
    )
