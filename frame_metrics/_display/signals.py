"""The words by which a result calls for attention: verdicts and alerts, and how grave each is."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, NamedTuple, TypeAlias

import polars as pl

from frame_metrics._display.reading.stored import Stored

Tone: TypeAlias = Literal["bad", "doubtful", "good"]


class Signals(NamedTuple):
    column: str
    # The gravest first.
    tones: Mapping[str, Tone]
    # The words whose rows a table keeps when it is cut, and what its note calls those rows.
    urgent: tuple[str, ...]
    noun: str

    def tally(self, rows: pl.DataFrame) -> str:
        """As in "2 fail, 30 pass"."""
        counts = ((word, (rows[self.column] == word).sum()) for word in self.tones)
        return ", ".join(f"{count:,} {word}" for word, count in counts if count)

    def gravity(self) -> pl.Expr:
        """For each row, 0 for the gravest word, and the most for no word."""
        places = {word: place for place, word in enumerate(self.tones)}
        return pl.col(self.column).replace_strict(
            places, default=len(places), return_dtype=pl.Int64
        )


VERDICTS = Signals(
    "verdict",
    {"fail": "bad", "undecided": "doubtful", "pass": "good"},
    ("fail", "undecided"),
    "the checks that did not pass",
)
ALERTS = Signals(
    "alert",
    {"worse": "bad", "no data": "doubtful", "better": "good"},
    ("worse", "no data", "better"),
    "the alerts",
)
# By the kind of table.
SIGNALS = {"check": VERDICTS, "monitor": ALERTS}


def urgent_rows(stored: Stored) -> list[int]:
    """The gravest first. Among equals the later come first, since an old alert matters less."""
    if (signals := SIGNALS.get(stored.kind.name)) is None:
        return []
    rows = pl.DataFrame({signals.column: stored.frame.texts(signals.column)}).with_row_index()
    if signals is ALERTS and stored.keys:
        time = stored.keys[-1]
        positions = stored.frame.positions(time, stored.frame.texts(time))
        rows = rows if positions is None else rows[positions.arg_sort(descending=True)]
    rows = rows.filter(pl.col(signals.column).is_in(signals.urgent))
    return rows.sort(signals.gravity(), maintain_order=True)["index"].to_list()
