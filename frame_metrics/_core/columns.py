"""A column of the caller's frame, as the layers below the accessor know it."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from frame_metrics._core.errors import quote
from frame_metrics._core.terms import Term, number, present
from frame_metrics._core.text_numbers import cell_to_blame, first_unreadable

# The column of a result that says which group a row belongs to. A total has one of its groups.
GROUP = "<group>"
# In a result with totals, how many of the keys a row keeps. The others are shown as null.
KEPT_KEYS = "<kept keys>"


@dataclass(frozen=True)
class Column:
    """The engines see only `alias`, so the caller's names never become patterns or SQL."""

    alias: str
    name: Hashable
    dtype: pl.DataType = field(hash=False)
    # Gives its text, for error messages. It holds no rows, since cached plans outlive the call.
    text: Callable[[], pl.Series | None] | None = field(default=None, compare=False)
    # The levels of an ordered pandas categorical of numbers or times, which no polars dtype holds.
    levels: tuple[Hashable, ...] = ()
    # What messages call it, if it is not simply a column of the caller's frame.
    description: str = ""

    def __reduce__(self) -> tuple[Any, ...]:
        """A weak reference cannot be pickled."""
        return Column, (self.alias, self.name, self.dtype, None, self.levels, self.description)

    def __str__(self) -> str:
        return self.description or f"column {quote(self.name)}"

    @property
    def example(self) -> str | None:
        """One of its texts, if possible one that shows why it was not read as numbers."""
        values = None if self.text is None else self.text()
        if values is None:
            return None
        texts = values.cast(pl.String).drop_nulls()
        odd = first_unreadable(texts)
        return next(iter(texts), None) if odd is None else odd

    @property
    def cell_to_blame(self) -> str | None:
        """A text that keeps it from being the numbers that it seems to hold."""
        values = None if self.text is None else self.text()
        if values is None:
            return None
        return cell_to_blame(values.unique(maintain_order=True).cast(pl.String))

    @property
    def grades(self) -> tuple[Hashable, ...]:
        """The values that an ordered type declares, lowest first, used or not."""
        return tuple(self.dtype.categories) if isinstance(self.dtype, pl.Enum) else self.levels

    @property
    def number(self) -> Term:
        return number(self.alias)

    @property
    def present(self) -> Term:
        return present(self.alias)

    @property
    def kind(self) -> str:
        return kind_of(self.dtype)


@dataclass(frozen=True, kw_only=True)
class ScaledColumn(Column):
    """A column of numbers, times those under another alias."""

    factor: str

    @property
    def number(self) -> Term:
        return number(self.alias) * number(self.factor)


def only_column(name: str) -> str:
    """For `pl.col`. A name that looks like a pattern needs a pattern that matches nothing else."""
    is_pattern = name == "*" or (name.startswith("^") and name.endswith("$"))
    return f"^{re.escape(name)}$" if is_pattern else name


def kind_of(dtype: pl.DataType) -> str:
    """What values of a dtype can equal: "numbers", "text", "nothing" (all null), or their like."""
    if dtype.is_numeric() or isinstance(dtype, pl.Boolean):
        return "numbers"
    if isinstance(dtype, pl.String | pl.Categorical | pl.Enum):
        return "text"
    return "nothing" if isinstance(dtype, pl.Null) else f"{dtype.base_type()} values"
