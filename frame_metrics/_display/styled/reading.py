"""A result's numbers as Python has them, and its keys as text, with the totals named."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable
from decimal import Decimal
from typing import TypeVar

import polars as pl

from frame_metrics._core.errors import MetricsError, quote
from frame_metrics._display.digits import Number
from frame_metrics._display.reading.columns import standing_in
from frame_metrics._display.reading.stored import Stored

T = TypeVar("T", bound=Hashable)
TOTAL, SUBTOTAL = "Total", "Subtotal"


def is_number(value: object) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def numbers_of(stored: Stored, name: str) -> list[Number]:
    values = stored.frame.objects(name)
    for value in values:
        if value is not None and not is_number(value):
            raise MetricsError(
                f"the column {quote(name)} of this result should hold numbers, but it "
                f"holds {quote(value)}. Style the table before turning its numbers into text."
            )
    return [float(value) if isinstance(value, Decimal) else value for value in values]


def marks_of_totals(stored: Stored) -> list[str]:
    return ["is_total", "level"] if "level" in stored.declared else ["is_total"]


def named_keys(stored: Stored) -> list[pl.Series]:
    """The keys as text. A total's name stands in the first key that it pools."""
    keys, kept = [], stored.keys_kept
    for place, name in enumerate(stored.keys):
        texts = stored.frame.texts(name).set(kept < place, "")
        word = SUBTOTAL if place > len(stored.added_keys) else TOTAL
        keys.append(standing_in(texts, kept == place, word))
    return keys


def rows_by(values: Iterable[T]) -> dict[T, list[int]]:
    rows = defaultdict(list)
    for row, value in enumerate(values):
        rows[value].append(row)
    return dict(rows)
