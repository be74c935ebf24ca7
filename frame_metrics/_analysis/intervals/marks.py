"""A mean of marks that are 0 or 1 is a share, though its metric declares no range and no classes.

Fifty right answers of fifty do not vary, yet the next may be wrong. So such marks are treated as
the rows of a label metric are: as right or wrong, with made-up rows of both kinds.
"""

from __future__ import annotations

from collections.abc import Sequence

import polars as pl

from frame_metrics._core.columns import GROUP
from frame_metrics._core.terms import ONE, Term, total
from frame_metrics._declaration.intervals import Resample
from frame_metrics._declaration.unseen import (
    PREDICTION_PLACE,
    TrueClasses,
    UnseenRows,
    predicted_columns,
)
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import Inputs

# How far rounding may put a unit's mean of ones from 1, or its mean of zeros from 0.
ROUNDING_OF_A_MEAN = 1e-12


def counts_of_marks(inputs: Inputs, method: Resample) -> list[Term]:
    """The rows whose mark is 0 or 1, and those that show that other marks occur."""
    if method.marks is None:
        return []
    mark = inputs.pred.number
    if method.marks == "single":
        is_flag = mark.eq(0) | mark.eq(1)
        is_other = ~is_flag
    else:
        # A unit with marks of both kinds has a mean in between.
        excess = abs(mark - 0.5) - 0.5
        is_flag, is_other = abs(excess) <= ROUNDING_OF_A_MEAN, excess > ROUNDING_OF_A_MEAN
    return [total(ONE, inputs.used & rows) for rows in (is_flag, is_other)]


def are_right_or_wrong(evaluation: Evaluation, inputs: Inputs, method: Resample) -> bool:
    """All groups decide this together, since one group's ratings of 1 to 5 may all be 1."""
    if not (counts := counts_of_marks(inputs, method)):
        return False
    flags, others = evaluation.finest.in_one_pass(counts)
    return bool(flags.any() and not others.any())


def _zero_and_one(rows: Rows, classes: TrueClasses, all_inputs: Sequence[Inputs]) -> pl.DataFrame:
    marks = {column.alias: [0.0, 1.0] for column in predicted_columns(all_inputs)}
    both = pl.DataFrame({PREDICTION_PLACE: [0, 1], **marks})
    return classes.chosen.select(GROUP).unique().join(both, how="cross")


RIGHT_AND_WRONG = UnseenRows(_zero_and_one)
