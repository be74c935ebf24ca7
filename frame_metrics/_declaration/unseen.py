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

from frame_metrics._core.arrays import Floats, Ints, sum_by
from frame_metrics._core.columns import GROUP, Column
from frame_metrics._core.terms import matches
from frame_metrics._core.weights import effective_size_by
from frame_metrics._engines.factorize import combine_codes, factorize
from frame_metrics._engines.resampled.draws import SPARE_COPIES, SPARE_ROWS
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.inputs import PREDICTION, TRUTH, Inputs

# The classes of a group that get made-up rows: the rarest two, and the two with the heaviest rows.
MOST_CLASSES = math.isqrt(SPARE_ROWS)
# A class may weigh this many standard errors more than its few rows show.
WEIGHT_MARGIN = 2

# Columns of the tables below. ROW is a real row of the class, which lends its other columns.
CLASS, ROW = "<class>", "<row>"
# What a row of the class weighs if picked by its weight, and how many such rows the class equals.
WEIGHT, SIZE = "<weight>", "<size>"
# How many such rows of the class come together in one unit of the bootstrap.
CLUMP = "<clump>"
# The places, each below MOST_CLASSES, of a made-up row's class and prediction in its group.
TRUTH_PLACE, PREDICTION_PLACE = "<truth place>", "<prediction place>"


@dataclass(frozen=True)
class TrueClasses:
    """The true classes of every group."""

    # Each row's class, numbered through all the groups.
    of_row: Ints
    # GROUP, CLASS, ROW, WEIGHT, CLUMP and TRUTH_PLACE of the classes that get made-up rows.
    chosen: pl.DataFrame

    @classmethod
    def of(cls, rows: Rows, inputs: Inputs, pos_label: Hashable, unit: Ints | None) -> TrueClasses:
        """`unit` has each row's place in its group, where rows are drawn together.

        Without a truth, all the rows of a group are one class.
        """
        if inputs.given(TRUTH) is None:
            labelled = np.zeros(rows.length, np.int64), 1
        elif pos_label is None:
            codes, distinct = factorize(rows.columns[inputs.truth.alias])
            labelled = codes, len(distinct)
        else:
            labelled = rows.values(matches(inputs.truth.alias, pos_label)).astype(np.int64), 2
        return cls.of_codes(rows, inputs, labelled, unit)

    @classmethod
    def of_codes(
        cls, rows: Rows, inputs: Inputs, labelled: tuple[Ints, int], unit: Ints | None
    ) -> TrueClasses:
        """From the code of each row's class, and the number of codes."""
        of_row, (group, _) = combine_codes([(rows.group_codes, rows.n_groups), labelled])
        count = len(group)
        first_row = np.full(count, rows.length)
        np.minimum.at(first_row, of_row, np.arange(rows.length))
        weights, weight = rows.floats(inputs.row_weight), np.ones(count)
        if inputs.weight:
            size = effective_size_by(of_row, weights, count)
            seen = sum_by(of_row, weights, count) / size
            weight = _plausible_weights(seen, weights, of_row, group)
        else:
            size = sum_by(of_row, None, count)
        clump = np.ones(count)
        if unit is not None:
            part, (of_part, _) = combine_codes([(of_row, count), (unit, int(unit.max()) + 1)])
            clump = size / effective_size_by(of_part, sum_by(part, weights, len(of_part)), count)
        classes = {GROUP: group, CLASS: np.arange(count), ROW: first_row, WEIGHT: weight}
        return cls(of_row, _chosen(pl.DataFrame({**classes, SIZE: size, CLUMP: clump})))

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
    # How many times a row is added, to find the mean effect of one.
    copies: int = SPARE_COPIES
    # If the metric takes a truth of tags, what stands in for `table` there.
    of_tags: Callable[[Rows, Sequence[Inputs], Ints | None], pl.DataFrame] | None = None

    def table(self, rows: Rows, all_inputs: Sequence[Inputs], unit: Ints | None) -> pl.DataFrame:
        """GROUP, ROW, CLUMP and both places of each made-up row, and its values under aliases."""
        inputs = all_inputs[0]
        if self.of_tags and not has_one_class_a_row(inputs):
            return self.of_tags(rows, all_inputs, unit)
        classes = TrueClasses.of(rows, inputs, self.pos_label, unit)
        weight = [pl.col(WEIGHT).alias(inputs.weight.alias)] if inputs.weight else []
        truths = classes.chosen.select(GROUP, ROW, CLUMP, TRUTH_PLACE, *weight)
        if inputs.given(TRUTH):
            labels = rows.columns[inputs.truth.alias].gather(classes.chosen[ROW])
            seen = truths.with_columns(labels.alias(inputs.truth.alias))
            truths = pl.concat([seen, self._absent_class(rows, inputs, seen)])
        predictions = self.predictions(rows, classes, all_inputs)
        return truths.join(predictions, on=GROUP).sort(GROUP, TRUTH_PLACE, PREDICTION_PLACE)

    def _absent_class(self, rows: Rows, inputs: Inputs, seen: pl.DataFrame) -> pl.DataFrame:
        """For each group that has room, a class that it lacks. Its rarest class lends the rest."""
        truth, dtype = inputs.truth.alias, seen.schema[inputs.truth.alias]
        place = pl.len().over(GROUP).cast(pl.Int64)
        spare = seen.with_columns(place.alias(TRUTH_PLACE)).unique(GROUP, keep="first")
        known = [label for label, _ in inputs.labelled(PREDICTION)]
        if self.pos_label is not None or not known:
            spare = spare.filter(pl.col(TRUTH_PLACE) == 1)
            known = _two_labels(rows, inputs, self.pos_label) if spare.height else []
        labels = pl.Series(truth, known, strict=False).cast(dtype, strict=False).drop_nulls()
        spare = spare.filter(pl.col(TRUTH_PLACE) < MOST_CLASSES).drop(truth)
        # A group with room has fewer than MOST_CLASSES classes, so it lacks one of these labels.
        possible = spare.join(
            labels.head(MOST_CLASSES).to_frame(), how="cross", maintain_order="left_right"
        )
        absent = possible.join(seen, on=[GROUP, truth], how="anti", maintain_order="left")
        return absent.unique(GROUP, keep="first").select(seen.columns)


def _two_labels(rows: Rows, inputs: Inputs, pos_label: Hashable) -> list[Hashable]:
    """The positive label and a negative one, as far as they are known."""
    truth = inputs.truth
    if truth.kind == "text" and pos_label is not None:
        others = [label for label in truth.grades if label != pos_label]
        return [pos_label, others[0] if others else f"not {pos_label}"]
    if truth.kind != "numbers":
        return [] if pos_label is None else [pos_label]
    if pos_label not in (None, 1):
        return [pos_label, 1]
    numbers = [
        column for column in (truth, *predicted_columns([inputs])) if column.kind == "numbers"
    ]
    return [1, -1 if any(rows.values(column.number.eq(-1)).any() for column in numbers) else 0]


def can_make_up_rows(all_inputs: Sequence[Inputs]) -> bool:
    """Not if one column plays two parts, as when the truth is also given as a model."""
    inputs = all_inputs[0]
    truth = {column.alias for column in inputs.columns_in(TRUTH)}
    predicted = {column.alias for column in predicted_columns(all_inputs)}
    if inputs.weight and inputs.weight.alias in truth | predicted:
        return False
    return not truth & predicted


def has_one_class_a_row(inputs: Inputs) -> bool:
    truth = inputs.given(TRUTH)
    return isinstance(truth, Column) and not truth.dtype.is_nested()


def _plausible_weights(seen: Floats, weights: Floats, of_row: Ints, group: Ints) -> Floats:
    """Each class's weight, raised towards that of its group's commonest class.

    Two defaults may be small loans by chance, and the next one large. But where weights go by
    class, as when negatives were thinned, they vary too little within a class for that.
    """
    count, logs = len(seen), np.log(weights)
    n = sum_by(of_row, None, count)
    mean = sum_by(of_row, logs, count) / n
    deviation = np.sqrt(sum_by(of_row, (logs - mean[of_row]) ** 2, count) / n)
    commonest = np.lexsort((-seen, -n, group))[np.searchsorted(np.sort(group), group)]
    at_most = mean + WEIGHT_MARGIN * deviation[commonest] / np.sqrt(n)
    return np.fmax(seen, seen[commonest] * np.exp(np.fmin(at_most - mean[commonest], 0)))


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
