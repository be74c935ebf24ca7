"""The predictions of the rows that the bootstrap makes up for label metrics."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from frame_metrics._core.columns import GROUP, Column
from frame_metrics._declaration.options import Options
from frame_metrics._declaration.unseen import (
    PREDICTION_PLACE,
    ROW,
    TRUTH_PLACE,
    TrueClasses,
    UnseenRows,
    predicted_columns,
)
from frame_metrics._engines.polars_terms import is_label
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.inputs import PREDICTION, Inputs
from frame_metrics._families.labels.averages import is_binary
from frame_metrics._families.labels.options import takes_scores
from frame_metrics._families.labels.predictions import class_columns, predicted_labels
from frame_metrics._families.labels.rules import as_labels, label_dtype
from frame_metrics._families.labels.tags.given import holds_tags
from frame_metrics._families.labels.tags.unseen import UnseenTags
from frame_metrics._families.labels.without_truth import needs_true_classes


def unseen_rows(options: Options) -> UnseenRows:
    pos_label = options["pos_label"] if is_binary(options) else None
    labels = options.get("labels") if pos_label is None else (pos_label,)
    tags = UnseenTags(options["threshold"], labels)
    if takes_scores(options):
        return UnseenRows(either_side_of_threshold, options["pos_label"], of_tags=tags)
    return UnseenRows(each_label, pos_label, of_tags=tags)


def unseen_flagged_rows(options: Options) -> UnseenRows:
    """For a metric that may be given no truth: a row that is flagged, and one that is not."""
    if needs_true_classes(options):
        return unseen_rows(options)
    if takes_scores(options):
        return UnseenRows(either_side_of_threshold)
    return UnseenRows(_EitherLabel(1 if options["pos_label"] is None else options["pos_label"]))


@dataclass(frozen=True)
class _EitherLabel:
    """For predicted labels or tags: a prediction without the positive one, and one with it."""

    positive: Hashable

    def __call__(
        self, rows: Rows, classes: TrueClasses, all_inputs: Sequence[Inputs]
    ) -> pl.DataFrame:
        columns = {}
        for inputs in all_inputs:
            if not (labelled := inputs.labelled(PREDICTION)):
                columns[inputs.pred.alias] = self._labels(rows, inputs.pred)
            for label, column in labelled:
                is_positive = label == self.positive
                columns[column.alias] = pl.Series([not is_positive, is_positive]).cast(pl.Float64)
        sides = pl.DataFrame({PREDICTION_PLACE: [0, 1], **columns})
        return classes.chosen.select(GROUP).unique().join(sides, how="cross")

    def _labels(self, rows: Rows, column: Column) -> pl.Series:
        positive, real = self.positive, rows.columns[column.alias]
        if holds_tags(column):
            return pl.Series([[], [positive]])
        if column.kind == "text":
            return pl.Series([f"not {positive}", positive])
        # No other value suits every dtype, so a real one stands for the negative label if it can.
        real = real.filter(rows.values(column.present))
        others = real.filter(~is_label(real, real.dtype, positive))
        made_up = int(not positive) if column.kind == "numbers" else positive
        labels = pl.Series([others[0] if len(others) else made_up, positive], strict=False)
        return labels.cast(real.dtype, strict=False)


def each_label(rows: Rows, classes: TrueClasses, all_inputs: Sequence[Inputs]) -> pl.DataFrame:
    """For predicted labels: the label of each class."""
    truth, dtype = all_inputs[0].truth, label_dtype(*all_inputs)
    true_labels = as_labels(rows.columns[truth.alias].gather(classes.chosen[ROW]), dtype)
    found = classes.chosen.select(
        GROUP, ROW, pl.col(TRUTH_PLACE).alias(PREDICTION_PLACE), true_labels
    )
    only_classes = found.filter(pl.len().over(GROUP) == 1)
    if only_classes.height:
        found = pl.concat([found, _wrong_label(rows, only_classes, all_inputs)])

    def as_prediction(column: Column) -> pl.Series:
        """If the column's dtype cannot hold a label, the row keeps its real prediction."""
        real = rows.columns[column.alias].gather(found[ROW])
        label = found["label"].cast(pl.String) if column.kind == "text" else found["label"]
        return label.cast(real.dtype, strict=False).fill_null(real).alias(column.alias)

    columns = {}
    for inputs in all_inputs:
        if not (scores := class_columns(inputs)):
            columns[inputs.pred.alias] = as_prediction(inputs.pred)
        for label, column in scores.items():
            columns[column.alias] = is_label(found["label"], dtype, label).cast(pl.Float64)
    return found.select(GROUP, PREDICTION_PLACE, **columns)


def either_side_of_threshold(
    rows: Rows, classes: TrueClasses, all_inputs: Sequence[Inputs]
) -> pl.DataFrame:
    """For scores at a threshold: one below any threshold, and one above."""
    scores = {column.alias: [-np.inf, np.inf] for column in predicted_columns(all_inputs)}
    sides = pl.DataFrame({PREDICTION_PLACE: [0, 1], **scores})
    return classes.chosen.select(GROUP).unique().join(sides, how="cross")


def _wrong_label(
    rows: Rows, only_classes: pl.DataFrame, all_inputs: Sequence[Inputs]
) -> pl.DataFrame:
    """For groups whose truth is one class: another label that some model gives there."""
    dtype = only_classes.schema["label"]
    groups = pl.DataFrame({GROUP: rows.group_codes})
    given = pl.concat(
        groups.with_columns(given=as_labels(predicted_labels(rows, inputs), dtype)).unique()
        for inputs in all_inputs
    )
    wrong = only_classes.join(given, on=GROUP).filter(pl.col("given") != pl.col("label"))
    first_wrong = wrong.sort("given").unique(GROUP, keep="first")
    return first_wrong.select(GROUP, ROW, pl.col(PREDICTION_PLACE) + 1, label="given")
