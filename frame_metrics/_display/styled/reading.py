"""The columns of a pandas or polars result as plain values, with its totals named."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import pandas as pd
import polars as pl

from frame_metrics._core.errors import MetricsError, quote
from frame_metrics._display.digits import Number
from frame_metrics._display.reading.columns import as_text
from frame_metrics._display.reading.stored import Stored, unnamed

TOTAL, SUBTOTAL = "Total", "Subtotal"


def rows_of(frame: Any, places: Sequence[int]) -> Any:
    return frame.iloc[list(places)] if isinstance(frame, pd.DataFrame) else frame[list(places)]


def values_of(column: Any) -> list[Any]:
    """Python's own values, and None for any kind of missing one."""
    if isinstance(column, pd.Series):
        return list(column.astype(object).where(column.notna(), None))
    return list((unnamed(column).fill_nan(None) if column.dtype.is_float() else column).to_list())


def is_number(value: object) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def numbers_of(column: Any) -> list[Number]:
    values = values_of(column)
    for value in values:
        if value is not None and not is_number(value):
            raise MetricsError(
                f"the column {quote(column.name)} of this result should hold numbers, but it "
                f"holds {quote(value)}. Style the table before turning its numbers into text."
            )
    return [float(own) if isinstance(own, Decimal) else own for own in values]


def labels_of(column: Any) -> pl.Series:
    column = unnamed(column)
    # Next to the null of a total, pandas reads the whole numbers of a file as floats.
    if isinstance(column, pd.Series) and column.dtype.kind == "f" and column.hasnans:
        known = column.dropna()
        if ((known.abs() < 2**53) & (known == known.round())).all():
            column = column.astype("Int64")
    elif isinstance(column, pl.Series) and column.dtype == pl.Object:
        column = pd.Series(column.to_list(), dtype=object)
    if isinstance(column, pd.Series) and column.dtype.kind == "O":
        # Lists and the like cannot be told apart until they are text.
        column = pd.Series([v if v is None else str(v) for v in values_of(column)], dtype=object)
    return as_text(column)


def keys_kept(stored: Stored) -> pl.Series:
    """For each row, how many leading keys it has. A total or a subtotal pools the others."""
    if not stored.has("is_total"):
        return pl.repeat(stored.n_keys, len(stored.frame), dtype=pl.Int64, eager=True)
    is_total = values_of(stored.frame["is_total"])
    levels = numbers_of(stored.frame["level"]) if has_levels(stored) else [0] * len(is_total)
    kept = (
        level if total else stored.n_keys for total, level in zip(is_total, levels, strict=True)
    )
    return pl.Series([int(own or 0) for own in kept], dtype=pl.Int64)


def has_levels(stored: Stored) -> bool:
    """Elsewhere, "level" may be the name of a key or a metric."""
    return list(stored.frame.columns[stored.n_keys :][:2]) == ["is_total", "level"]


def named_keys(stored: Stored, kept: pl.Series) -> list[pl.Series]:
    """The keys as text. A total's name stands in the first key that it pools."""
    keys = []
    for place, name in enumerate(stored.keys):
        texts = labels_of(stored.frame[name]).set(kept < place, "")
        keys.append(standing_in(texts, kept == place, SUBTOTAL if place else TOTAL))
    return keys


def standing_in(texts: pl.Series, where: pl.Series, word: str) -> pl.Series:
    """Put a word in some rows. A label that reads the same is quoted, so that it stays apart."""
    return texts.replace(word, quote(word)).set(where, word) if where.any() else texts
