"""A truth of zeros and ones has two classes, even for a metric that takes it as a number."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import partial

import polars as pl

from frame_metrics._core.columns import GROUP, Column
from frame_metrics._core.terms import total
from frame_metrics._declaration.unseen import (
    PREDICTION_PLACE,
    TrueClasses,
    UnseenRows,
    predicted_columns,
)
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import Inputs


def unseen_flags(finest: Evaluation, all_inputs: Sequence[Inputs]) -> UnseenRows | None:
    """The rows to make up for a metric that declares none, if its truth is such a flag."""
    truth, predicted = all_inputs[0].truth, predicted_columns(all_inputs)
    rows = finest.rows("the bootstrap")
    if not _holds_flags(rows, truth) or any(column.kind != "numbers" for column in predicted):
        return None
    if not rows.values(truth.number.eq(1)).any() and zeros_are_amounts(finest, all_inputs):
        return None
    flags = [column for column in predicted if _holds_flags(rows, column)]
    return UnseenRows(partial(_low_and_high, flags), pos_label=1)


def zeros_are_amounts(finest: Evaluation, all_inputs: Sequence[Inputs]) -> bool:
    """For a truth that is 0 in every row. If so, nothing says how large the next one is."""
    dtype = all_inputs[0].truth.dtype
    if not dtype.is_integer():
        return dtype != pl.Boolean
    columns = [column for column in predicted_columns(all_inputs) if column.kind == "numbers"]
    outside = (total(1, c.present & ((c.number < 0) | (c.number > 1))) for c in columns)
    return any(count.any() for count in finest.in_one_pass(outside))


def _holds_flags(rows: Rows, column: Column) -> bool:
    is_other = column.present & ~(column.number.eq(0) | column.number.eq(1))
    return column.kind == "numbers" and not rows.values(is_other).any()


def _low_and_high(
    flags: Collection[Column], rows: Rows, classes: TrueClasses, all_inputs: Sequence[Inputs]
) -> pl.DataFrame:
    """Both values of predictions that are flags too, and the quartiles of any others."""
    columns = predicted_columns(all_inputs)
    numbers = {column.alias: rows.floats(column.number) for column in columns}
    groups = pl.DataFrame({GROUP: rows.group_codes, **numbers}).group_by(GROUP)

    def value(column: Column, place: int) -> pl.Expr:
        quartile = pl.col(column.alias).quantile((0.25, 0.75)[place], "nearest")
        return (pl.lit(place) if column in flags else quartile).cast(rows.schema[column.alias])

    return pl.concat(
        groups.agg(**{column.alias: value(column, place) for column in columns}).with_columns(
            pl.lit(place).alias(PREDICTION_PLACE)
        )
        for place in range(2)
    )
