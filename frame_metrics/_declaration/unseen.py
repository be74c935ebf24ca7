"""Rows that the data could have held but may not, such as a false alarm where none was seen.

No resample can draw a row that is not there. So each group gets made-up rows that pair a true class
with a prediction. They are never resampled: each is added alone, to see how it moves the score.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Ints, sum_by
from frame_metrics._core.columns import GROUP, Column
from frame_metrics._core.terms import matches
from frame_metrics._engines.factorize import combine_codes, factorize
from frame_metrics._engines.resampled.draws import SPARE_ROWS
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.inputs import PREDICTION, TRUTH, Inputs

# The classes of a group that get made-up rows: the rarest two, and the two with the heaviest rows.
MOST_CLASSES = math.isqrt(SPARE_ROWS)

# Columns of the tables below. ROW is a real row of the class, which lends its other columns.
CLASS, ROW = "<class>", "<row>"
# What a row of the class weighs if picked by its weight, and how many such rows the class equals.
WEIGHT, SIZE = "<weight>", "<size>"
# The places, each below MOST_CLASSES, of a made-up row's class and prediction in its group.
TRUTH_PLACE, PREDICTION_PLACE = "<truth place>", "<prediction place>"


@dataclass(frozen=True)
class TrueClasses:
    """The true classes of every group."""

    # Each row's class, numbered through all the groups.
    of_row: Ints
    # GROUP, CLASS, ROW, WEIGHT and TRUTH_PLACE of the classes that get made-up rows.
    chosen: pl.DataFrame

    @classmethod
    def of(cls, rows: Rows, inputs: Inputs, pos_label: Hashable) -> TrueClasses:
        if pos_label is None:
            codes, distinct = factorize(rows.columns[inputs.truth.alias])
            labelled = codes, len(distinct)
        else:
            labelled = rows.values(matches(inputs.truth.alias, pos_label)).astype(np.int64), 2
        of_row, (group, _) = combine_codes([(rows.group_codes, rows.n_groups), labelled])
        count = len(group)
        first_row = np.full(count, rows.length)
        np.minimum.at(first_row, of_row, np.arange(rows.length))
        if inputs.weight:
            weights = rows.floats(inputs.row_weight)
            total = sum_by(of_row, weights, count)
            # Kish's formula, on shares because the squares of weights may overflow or vanish.
            size = 1 / sum_by(of_row, (weights / total[of_row]) ** 2, count)
        else:
            total = size = sum_by(of_row, None, count)
        classes = {GROUP: group, CLASS: np.arange(count), ROW: first_row, WEIGHT: total / size}
        return cls(of_row, _chosen(pl.DataFrame({**classes, SIZE: size})))

    def typical(self, values: pl.DataFrame, aggregate: pl.Expr) -> pl.DataFrame:
        """An aggregate of the rows' values in each chosen class, as one of the predictions."""
        found = values.with_columns(pl.Series(CLASS, self.of_row)).group_by(CLASS).agg(aggregate)
        places = self.chosen.select(GROUP, CLASS, pl.col(TRUTH_PLACE).alias(PREDICTION_PLACE))
        return places.join(found, on=CLASS).drop(CLASS)


# Takes the rows, their classes and each model's inputs. Gives GROUP, PREDICTION_PLACE, and a
# value under the alias of every column of predictions.
Predictions: TypeAlias = Callable[[Rows, TrueClasses, Sequence[Inputs]], pl.DataFrame]


@dataclass(frozen=True)
class UnseenRows:
    """How to make up the rows for one kind of metric."""

    predictions: Predictions
    # If given, all other labels are one class.
    pos_label: Hashable = None

    def table(self, rows: Rows, all_inputs: Sequence[Inputs]) -> pl.DataFrame:
        """GROUP, ROW and both places of each made-up row, and its own values under aliases."""
        classes = TrueClasses.of(rows, all_inputs[0], self.pos_label)
        predictions = self.predictions(rows, classes, all_inputs)
        weight = all_inputs[0].weight
        own_weight = [pl.col(WEIGHT).alias(weight.alias)] if weight else []
        truths = classes.chosen.select(GROUP, ROW, TRUTH_PLACE, *own_weight)
        return truths.join(predictions, on=GROUP).sort(GROUP, TRUTH_PLACE, PREDICTION_PLACE)


def can_make_up_rows(all_inputs: Sequence[Inputs]) -> bool:
    """Not if one column plays two parts, as when the truth is also given as a model.

    Nor if a row's truth is several tags, and so no one class.
    """
    truth, weight = all_inputs[0].given(TRUTH), all_inputs[0].weight
    if not isinstance(truth, Column) or truth.dtype.is_nested():
        return False
    predicted = {column.alias for column in predicted_columns(all_inputs)}
    if weight and weight.alias in {truth.alias, *predicted}:
        return False
    return truth.alias not in predicted


def _chosen(classes: pl.DataFrame) -> pl.DataFrame:
    """Each group's classes that get made-up rows, with their TRUTH_PLACE."""
    place = pl.int_range(pl.len()).over(GROUP)
    # In single precision, so that the rounding of a sum cannot break a tie.
    size, heaviness = pl.col(SIZE).cast(pl.Float32), pl.col(WEIGHT).cast(pl.Float32)
    by_rarity = classes.sort(GROUP, size, ROW).with_columns(is_rare=place < MOST_CLASSES // 2)
    rare_then_heavy = GROUP, ~pl.col("is_rare"), pl.when(~pl.col("is_rare")).then(-heaviness)
    ordered = by_rarity.sort(rare_then_heavy, maintain_order=True)
    return ordered.with_columns(place.alias(TRUTH_PLACE)).filter(pl.col(TRUTH_PLACE) < MOST_CLASSES)


def predicted_columns(all_inputs: Sequence[Inputs]) -> list[Column]:
    columns = (column for inputs in all_inputs for column in inputs.columns_in(PREDICTION))
    return list({column.alias: column for column in columns}.values())
