"""The predictions of the rows that the bootstrap makes up for metrics of scores."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import polars as pl

from frame_metrics._core.columns import GROUP
from frame_metrics._core.terms import matches
from frame_metrics._declaration.unseen import (
    PREDICTION_PLACE,
    ROW,
    TRUTH_PLACE,
    TrueClasses,
    predicted_columns,
)
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.inputs import PREDICTION, Inputs


def each_class_first_and_last(
    rows: Rows, classes: TrueClasses, all_inputs: Sequence[Inputs]
) -> pl.DataFrame:
    """For ranks among class scores: the first class on top of all others, and then below them."""
    first_classes = classes.chosen.filter(pl.col(TRUTH_PLACE) == 0)
    truth = all_inputs[0].truth
    is_first = {
        column.alias: rows.floats(matches(truth.alias, label))[first_classes[ROW].to_numpy()]
        for inputs in all_inputs
        for label, column in inputs.labelled(PREDICTION)
    }
    on_top = first_classes.select(GROUP).hstack(pl.DataFrame(is_first))
    at_bottom = on_top.with_columns(-pl.col(*is_first))
    return pl.concat(
        side.with_columns(pl.lit(place).alias(PREDICTION_PLACE))
        for place, side in enumerate([on_top, at_bottom])
    )


def _quantile_of_class(
    share: float, rows: Rows, classes: TrueClasses, all_inputs: Sequence[Inputs]
) -> pl.DataFrame:
    scores = {column.alias: rows.floats(column.number) for column in predicted_columns(all_inputs)}
    return classes.typical(pl.DataFrame(scores), pl.col(*scores).quantile(share, "nearest"))


# An extreme score would widen large samples' intervals.
median_scores = partial(_quantile_of_class, 0.5)
# For metrics in which the top scores matter most.
high_scores = partial(_quantile_of_class, 0.75)
