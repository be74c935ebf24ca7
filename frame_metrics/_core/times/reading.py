"""What the values of a column mean as times. Every call that takes a time reads it here."""

from __future__ import annotations

import polars as pl

from frame_metrics._core.columns import Column
from frame_metrics._core.times.numbers import spelling_of
from frame_metrics._core.times.text import text_as_times


def is_text(dtype: pl.DataType) -> bool:
    """Whether values must be read to be put in order. An Enum declares an order of its own."""
    return isinstance(dtype, pl.String | pl.Categorical)


def as_times(values: pl.Series, column: Column) -> pl.Series:
    """Values whose order and distances are those of time, one for each that is given.

    Text becomes times, or is refused. Whole numbers become times if all of them spell one, as
    20250106 does. Anything else stays as it is.
    """
    if is_text(values.dtype):
        return text_as_times(values, column)
    spelling = spelling_of(values)
    return values if spelling is None else spelling.read(values)
