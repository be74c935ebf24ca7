"""Numbers that a file's reader took for text, and the cell that made it do so."""

from __future__ import annotations

import polars as pl

# A number as people write it, perhaps with a currency, separators or a percent sign.
_WRITTEN_NUMBER = r"^[\s\p{Sc}(+\-−]*[.,]?\d[\d\s.,'\u2019]*([eE][+-]?\d+)?[\s\p{Sc}%)]*$"
# What spreadsheets and other programs write where a value is missing.
_MARKERS = r"(?i)^\s*(|na|n/a|null|none|missing|[-.?]|#.+)\s*$"

READ_AS_NUMBERS = (
    "Convert it first, or read the file with its decimal mark, its thousands separator and its "
    "marker for missing values."
)
# For where the rows are not at hand, as in a LazyFrame.
TO_FIND_THE_CELL = "The cells to blame are those that .cast(pl.Float64, strict=False) makes null."


def first_unreadable(texts: pl.Series) -> str | None:
    """The first text that is no plain number."""
    texts = texts.drop_nulls()
    return next(iter(texts.filter(texts.cast(pl.Float64, strict=False).is_null()).head(1)), None)


def cell_to_blame(labels: pl.Series) -> str | None:
    """The first text that is no plain number, if at least half of the labels look like numbers."""
    are_numbers = 2 * labels.str.contains(_WRITTEN_NUMBER).sum() >= labels.count()
    return first_unreadable(labels) if are_numbers else None


def has_a_word(labels: pl.Series) -> bool:
    """Whether some text is neither a number, however written, nor a marker of a missing one."""
    return not (labels.str.contains(_WRITTEN_NUMBER) | labels.str.contains(_MARKERS)).all()
