"""Rows that the data could have held but may not, such as a false alarm where none was seen.

No resample can draw a row that is not there. So each group gets made-up rows that pair a true class
with a prediction. They are never resampled: each is added alone, to see how it moves the score.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import polars as pl

from frame_metrics._arrays import Ints, sum_by
from frame_metrics._columns import GROUP, Column
from frame_metrics._engines.factorize import combine_codes, factorize
from frame_metrics._engines.memory import MemoryRows
from frame_metrics._summaries import labels
from frame_metrics._summaries.sample import Sample
from frame_metrics._terms import matches

# The classes of a group that get made-up rows: the rarest two, and the two with the heaviest rows.
MOST_CLASSES = 4

# Columns of the tables below. ROW is a real row of the class, which lends its other columns.
CLASS, ROW = "<class>", "<row>"
# What a row of the class weighs if picked by its weight, and how many such rows the class equals.
WEIGHT, SIZE = "<weight>", "<size>"
# The places, each below MOST_CLASSES, of a made-up row's class and prediction in its group.
TRUTH_PLACE, PREDICTION_PLACE = "<truth place>", "<prediction place>"


@dataclass(frozen=True)
class _Classes:
    """The true classes of every group."""

    # Each row's class, numbered through all the groups.
    of_row: Ints
    # GROUP, CLASS, ROW, WEIGHT and TRUTH_PLACE of the classes that get made-up rows.
    chosen: pl.DataFrame

    @classmethod
    def of(cls, rows: MemoryRows, sample: Sample, pos_label: Hashable) -> _Classes:
        if pos_label is None:
            codes, distinct = factorize(rows.columns[sample.truth.alias])
            labelled = codes, len(distinct)
        else:
            labelled = rows.values(matches(sample.truth.alias, pos_label)).astype(np.int64), 2
        of_row, (group, _) = combine_codes([(rows.group_codes, rows.n_groups), labelled])
        count = len(group)
        first_row = np.full(count, rows.length)
        np.minimum.at(first_row, of_row, np.arange(rows.length))
        if sample.weight:
            weights = rows.floats(sample.row_weight)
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


# Takes the rows, their classes and each model's sample. Gives GROUP, PREDICTION_PLACE, and a
# value under the alias of every column of predictions.
Predictions: TypeAlias = Callable[[MemoryRows, _Classes, Sequence[Sample]], pl.DataFrame]


@dataclass(frozen=True)
class UnseenRows:
    """How to make up the rows for one kind of metric."""

    predictions: Predictions
    # If given, all other labels are one class.
    pos_label: Hashable = None

    def table(self, rows: MemoryRows, samples: Sequence[Sample]) -> pl.DataFrame:
        """GROUP, ROW and both places of each made-up row, and its own values under aliases."""
        classes = _Classes.of(rows, samples[0], self.pos_label)
        predictions = self.predictions(rows, classes, samples)
        weight = samples[0].weight
        own_weight = [pl.col(WEIGHT).alias(weight.alias)] if weight else []
        truths = classes.chosen.select(GROUP, ROW, TRUTH_PLACE, *own_weight)
        return truths.join(predictions, on=GROUP).sort(GROUP, TRUTH_PLACE, PREDICTION_PLACE)


def can_make_up_rows(samples: Sequence[Sample]) -> bool:
    """Not if one column plays two parts, as when the truth is also given as a model."""
    truth, weight = samples[0].truth, samples[0].weight
    predicted = {column.alias for column in _predicted_columns(samples)}
    if weight and weight.alias in {truth.alias, *predicted}:
        return False
    return truth.alias not in predicted


def each_label(rows: MemoryRows, classes: _Classes, samples: Sequence[Sample]) -> pl.DataFrame:
    """For predicted labels: the label of each class."""
    truth, predicted = samples[0].truth, _predicted_columns(samples)
    dtype = labels.common_dtype(truth, *predicted)
    true_labels = labels.as_labels(rows.columns[truth.alias].gather(classes.chosen[ROW]), dtype)
    found = classes.chosen.select(
        GROUP, ROW, pl.col(TRUTH_PLACE).alias(PREDICTION_PLACE), true_labels
    )
    only_classes = found.filter(pl.len().over(GROUP) == 1)
    if only_classes.height:
        found = pl.concat([found, _wrong_label(rows, only_classes, predicted)])

    def as_prediction(column: Column) -> pl.Series:
        """A label that a column's dtype cannot hold is one that the model cannot predict."""
        real = rows.columns[column.alias].gather(found[ROW])
        label = found["label"].cast(pl.String) if column.kind == "text" else found["label"]
        return label.cast(real.dtype, strict=False).fill_null(real).alias(column.alias)

    return found.select(GROUP, PREDICTION_PLACE, *map(as_prediction, predicted))


def either_side_of_threshold(
    rows: MemoryRows, classes: _Classes, samples: Sequence[Sample]
) -> pl.DataFrame:
    """For scores at a threshold: one below any threshold, and one above."""
    scores = {column.alias: [-np.inf, np.inf] for column in _predicted_columns(samples)}
    sides = pl.DataFrame({PREDICTION_PLACE: [0, 1], **scores})
    return classes.chosen.select(GROUP).unique().join(sides, how="cross")


def each_class_first_and_last(
    rows: MemoryRows, classes: _Classes, samples: Sequence[Sample]
) -> pl.DataFrame:
    """For ranks among class scores: the first class on top of all others, and then below them."""
    first_classes = classes.chosen.filter(pl.col(TRUTH_PLACE) == 0)
    truth = samples[0].truth
    is_first = {
        column.alias: rows.floats(matches(truth.alias, label))[first_classes[ROW].to_numpy()]
        for sample in samples
        for label, column in sample.classes
    }
    on_top = first_classes.select(GROUP).hstack(pl.DataFrame(is_first))
    at_bottom = on_top.with_columns(-pl.col(*is_first))
    return pl.concat(
        side.with_columns(pl.lit(place).alias(PREDICTION_PLACE))
        for place, side in enumerate([on_top, at_bottom])
    )


def median_scores(rows: MemoryRows, classes: _Classes, samples: Sequence[Sample]) -> pl.DataFrame:
    """For scores: each class's median. An extreme score would widen large samples' intervals."""
    scores = _scores(rows, samples)
    return classes.typical(scores, pl.col(scores.columns).quantile(0.5, "nearest"))


def high_scores(rows: MemoryRows, classes: _Classes, samples: Sequence[Sample]) -> pl.DataFrame:
    """For scores of which the top ones matter most: each class's upper quartile."""
    scores = _scores(rows, samples)
    upper_quartile = pl.col(scores.columns).quantile(0.75, "nearest")
    return classes.typical(scores, upper_quartile)


def commonest_clusters(
    rows: MemoryRows, classes: _Classes, samples: Sequence[Sample]
) -> pl.DataFrame:
    """For clusters: the one that holds most of each class."""
    coded = {column.alias: rows.coded(column.alias) for column in _predicted_columns(samples)}
    codes = pl.DataFrame({alias: codes for alias, (codes, _) in coded.items()})
    found = classes.typical(codes, pl.col(*coded).mode().min())
    return found.with_columns(
        clusters.gather(found[alias]).alias(alias) for alias, (_, clusters) in coded.items()
    )


def _chosen(classes: pl.DataFrame) -> pl.DataFrame:
    """Each group's classes that get made-up rows, with their TRUTH_PLACE."""
    place = pl.int_range(pl.len()).over(GROUP)
    # In single precision, so that the rounding of a sum cannot break a tie.
    size, heaviness = pl.col(SIZE).cast(pl.Float32), pl.col(WEIGHT).cast(pl.Float32)
    by_rarity = classes.sort(GROUP, size, ROW).with_columns(is_rare=place < MOST_CLASSES // 2)
    rare_then_heavy = GROUP, ~pl.col("is_rare"), pl.when(~pl.col("is_rare")).then(-heaviness)
    ordered = by_rarity.sort(rare_then_heavy, maintain_order=True)
    return ordered.with_columns(place.alias(TRUTH_PLACE)).filter(pl.col(TRUTH_PLACE) < MOST_CLASSES)


def _scores(rows: MemoryRows, samples: Sequence[Sample]) -> pl.DataFrame:
    columns = _predicted_columns(samples)
    return pl.DataFrame({column.alias: rows.floats(column.number) for column in columns})


def _wrong_label(
    rows: MemoryRows, only_classes: pl.DataFrame, predicted: Sequence[Column]
) -> pl.DataFrame:
    """For groups whose truth is one class: another label that some model gives there."""
    dtype = only_classes.schema["label"]
    groups = pl.DataFrame({GROUP: rows.group_codes})
    given = pl.concat(
        groups.with_columns(given=labels.as_labels(rows.columns[column.alias], dtype)).unique()
        for column in predicted
    )
    wrong = only_classes.join(given, on=GROUP).filter(pl.col("given") != pl.col("label"))
    first_wrong = wrong.sort("given").unique(GROUP, keep="first")
    return first_wrong.select(GROUP, ROW, pl.col(PREDICTION_PLACE) + 1, label="given")


def _predicted_columns(samples: Sequence[Sample]) -> list[Column]:
    by_alias = {column.alias: column for sample in samples for column in _predictions_of(sample)}
    return list(by_alias.values())


def _predictions_of(sample: Sample) -> list[Column]:
    return [column for _, column in sample.classes] or [sample.pred]
