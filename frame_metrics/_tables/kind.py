"""The words in which a kind of table declares its columns, for charts and styled tables to read."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

# Among a kind's columns, these stand for a column for each metric, and one for each label.
METRICS, LABELS = "<metrics>", "<labels>"


@dataclass(frozen=True, eq=False)
class TableKind:
    """The columns of one kind of result, and what each means.

    A column that no field lists is a plain number, flag or text.
    `n`, `support` and `n_...` are counts. The interval of `x` is `x_low` and `x_high`.
    """

    # That of the method which makes it.
    name: str
    # The columns after the keys, in order. A table is recognised by those outside brackets.
    layout: str
    # These identify a row within its group. Charts read them as text, except those that are
    # among `places`, which stay numbers, such as a threshold.
    labels: Sequence[str] = ("model",)
    places: Sequence[str] = ()
    # How many rows of a group may have the same labels.
    most_alike: int = 1
    # Columns whose result is a name, such as the worst group. Null means that none was found.
    answers: Sequence[str] = ()
    # Values of the table's metric, or of the one in the row's `metric`.
    scores: Sequence[str] = ()
    # The scores that a reader compares: several within a row, or one between a group's rows.
    rivals: Sequence[str] = ()
    # Whether the rivals are models, of which the best is marked.
    has_best: bool = False
    # In the metric's unit. A difference has a sign, and a spread has none.
    differences: Sequence[str] = ()
    spreads: Sequence[str] = ()
    # Two numbers that a reader compares, in a unit that differs from row to row.
    pair: Sequence[str] = ()
    # Fractions, which are shown as percentages.
    shares: Sequence[str] = ()
    p_values: Sequence[str] = ()
    # Values of the prediction at which rows are cut apart.
    cuts: Sequence[str] = ()
    # The column whose interval is plain `low` and `high`.
    estimate: str | None = None
    # Columns that are all null unless the call has a use for them.
    on_request: Sequence[str] = ()
    # The label whose values a styled table sets side by side. Without one it lists the rows.
    across: str | None = None
    # The column that fills such a grid, unless each metric has a column.
    cell: str | None = None
    # What it means that there are no rows, without a full stop.
    when_empty: str = "There are no rows"

    @cached_property
    def columns(self) -> list[str]:
        return _names(self.layout)

    @cached_property
    def required(self) -> list[str]:
        return _names(re.sub(r"\[.*?\]", "", self.layout))

    @cached_property
    def head(self) -> list[str]:
        """The required columns before those of any metrics."""
        return [name for name in _names(self.layout.split(METRICS)[0]) if name in self.required]

    @property
    def counts(self) -> list[str]:
        return [name for name in self.columns if re.fullmatch(r"n|n_\w+|support", name)]

    def interval_of(self, column: str) -> tuple[str, str]:
        return ("low", "high") if column == self.estimate else (f"{column}_low", f"{column}_high")


def _names(layout: str) -> list[str]:
    return [name for name in re.findall(r"[\w<>]+", layout) if name not in (METRICS, LABELS)]
