"""Each row's prediction: a label, a score at a threshold, or the top class of `fm.class_scores`."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError, listing, quote
from frame_metrics._core.given_labels import as_distinct_labels
from frame_metrics._core.terms import ALWAYS, Term, constant, matches, where
from frame_metrics._engines.contract import CellKey
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.checks import require_numbers
from frame_metrics._evaluation.inputs import PREDICTION, ColumnSet, Inputs


def class_columns(inputs: Inputs) -> dict[Hashable, Column]:
    """The column of scores of each class, or nothing if the prediction has another form."""
    given = inputs.given(PREDICTION)
    if isinstance(given, ColumnSet) and given.kind and given.kind._maker == "class_scores":
        return dict(given.labelled)
    return {}


def score_column(inputs: Inputs, pos_label: Hashable) -> Column:
    """The column of scores that is compared with a threshold."""
    if not (columns := class_columns(inputs)):
        return inputs.pred
    if pos_label is None:
        raise MetricsError(
            "a threshold on fm.class_scores needs pos_label=, to score that class against the "
            "rest. Without a threshold, each row's top class is its prediction."
        )
    if pos_label not in columns:
        raise MetricsError(
            f"pos_label={quote(pos_label)} has no column in class_scores, whose labels are "
            f"{listing(columns)}. Pass one of those."
        )
    return columns[pos_label]


def flagged_rows(score: Column, threshold: float | Column) -> Term:
    """The condition that a score reaches the threshold, compared in the score's precision."""
    require_numbers(score, "a threshold")
    if not isinstance(threshold, Column):
        return score.number >= constant(in_precision_of(score, [threshold])[0])
    require_numbers(threshold, "a threshold")
    if isinstance(score.dtype, pl.Float16):
        raise MetricsError(f"{score} is Float16. Cast it to Float32 to use a column of thresholds.")
    is_single = isinstance(score.dtype, pl.Float32)
    return score.number >= (threshold.number.as_float32() if is_single else threshold.number)


@np.errstate(over="ignore")
def in_precision_of(score: Column, values: Iterable[float]) -> tuple[float, ...]:
    """Thresholds, rounded to the score's dtype, so that a Float32 score of 0.7 reaches 0.7."""
    narrow: dict[Any, Any] = {pl.Float32: np.float32, pl.Float16: np.float16}
    rounded = np.array(list(values), np.float64).astype(narrow.get(type(score.dtype), np.float64))
    return tuple(rounded.tolist())


def predicted_column(inputs: Inputs) -> Column:
    """The column of predicted labels. For class scores, a stand-in with only a dtype and a name."""
    if not class_columns(inputs):
        return inputs.pred
    return Column("", "class_scores", _classes(inputs).dtype, description="class_scores")


def predicted_key(inputs: Inputs) -> CellKey:
    """The key that groups rows by predicted label. `labels_of_keys` decodes its values."""
    return _top_place(inputs) if class_columns(inputs) else inputs.pred.alias


def labels_of_keys(inputs: Inputs, keys: pl.Series) -> pl.Series:
    return _classes(inputs).gather(keys.cast(pl.Int64)) if class_columns(inputs) else keys


def predicted_labels(rows: Rows, inputs: Inputs) -> pl.Series:
    key = predicted_key(inputs)
    keys = rows.columns[key] if isinstance(key, str) else pl.Series(rows.values(key))
    return labels_of_keys(inputs, keys)


def predicts(inputs: Inputs, label: Hashable) -> Term:
    """The condition that a row's predicted label is this one."""
    if not (classes := list(class_columns(inputs))):
        return matches(inputs.pred.alias, label)
    return _top_place(inputs).eq(classes.index(label)) if label in classes else ~ALWAYS


def _classes(inputs: Inputs) -> pl.Series:
    labels = as_distinct_labels(class_columns(inputs))
    if len({isinstance(label, str) for label in labels}) > 1:
        raise MetricsError("the labels of class_scores must be all numbers or all text.")
    return pl.Series(labels, strict=False)


def _top_place(inputs: Inputs) -> Term:
    columns = class_columns(inputs).values()
    for column in columns:
        require_numbers(column, "the top class")
    return top_class([column.number for column in columns])[1]


def top_class(scores: Sequence[Term], start: int = 0) -> tuple[Term, Term]:
    """The highest score, and its first place, counted from `start`.

    Halving the list keeps the term shallow, however many classes there are.
    """
    if len(scores) == 1:
        return scores[0], constant(start)
    half = len(scores) // 2
    score, place = top_class(scores[:half], start)
    later_score, later_place = top_class(scores[half:], start + half)
    is_beaten = later_score > score
    return where(is_beaten, later_score, score), where(is_beaten, later_place, place)
