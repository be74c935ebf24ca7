"""A table as it will be read: plain text in rows and columns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from frame_metrics._display.signals import Tone
from frame_metrics._display.styled import words

MOST_ROWS = 200
MOST_COLUMNS = 30


@dataclass(frozen=True)
class Cell:
    text: str
    # Numbers only, such as "11.9 to 12.4".
    interval: str = ""
    is_best: bool = False
    # Beside a metric's name, such as "lower is better".
    hint: str = ""
    # That of a verdict or an alert.
    tone: Tone | None = None


@dataclass(frozen=True)
class Heading:
    text: str
    # Such as "lower is better".
    hint: str = ""

    def __str__(self) -> str:
        return f"{self.text} ({self.hint})" if self.hint else self.text


@dataclass(frozen=True)
class SheetColumn:
    heading: Heading
    cells: Sequence[Cell]
    is_text: bool = False
    # The heading that it shares with its neighbours.
    spanner: Heading | None = None

    @classmethod
    def of_texts(cls, heading: str, texts: Sequence[str]) -> SheetColumn:
        return cls(Heading(heading), [*map(Cell, texts)], is_text=True)


@dataclass(frozen=True)
class Sheet:
    columns: Sequence[SheetColumn]
    # The rows that sum others up: totals, subtotals and averages.
    summaries: Sequence[int] = ()
    # For each row, the heading of its part of the table, if it has parts.
    parts: Sequence[str] = ()
    notes: Sequence[str] = ()
    # How many columns there are after these, which were not worth writing.
    more_columns: int = 0
    best_note: str = words.BEST
    empty_note: str = words.NO_ROWS

    def narrowed(self) -> Sheet:
        notes = on_cut(MOST_COLUMNS, len(self.columns) + self.more_columns, "columns")
        return replace(self, columns=self.columns[:MOST_COLUMNS], notes=[*notes, *self.notes])


def on_cut(shown: int, whole: int, what: str, which: str = "the first") -> list[str]:
    """A note, if some are left out."""
    return [f"Only {shown:,} of the {whole:,} {what} are shown: {which}."] if shown < whole else []
