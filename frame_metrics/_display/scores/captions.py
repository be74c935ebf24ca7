"""Rows that are named above their marks, since a name beside them would fill a phone's width."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from frame_metrics._display.drawing.canvas import PANEL_WIDTH, alt
from frame_metrics._display.drawing.guides import LINE
from frame_metrics._display.drawing.labels import BREAK, count_lines, labels_of
from frame_metrics._display.reading.table import Table, require_few
from frame_metrics._display.scores.dots import MOST_ROWS

# In pixels: the width of a row, and the height of its marks.
WIDTH, MARKS = PANEL_WIDTH + 40, 24
# The letters in a line of a caption, and the lines of each of its parts.
LETTERS, MOST_LINES = 54, 4


@dataclass(frozen=True)
class Captions:
    # With the columns `row` and `caption`.
    table: Table

    @classmethod
    def of(
        cls, table: Table, row: pl.Expr | pl.Series, *parts: Sequence[str], way_out: str
    ) -> Captions:
        """Each of the `parts` has a text for each mark, and starts a new line."""
        fitted = [map(labels_of(texts, LETTERS, MOST_LINES).__getitem__, texts) for texts in parts]
        captions = [BREAK.join(lines) for lines in zip(*fitted, strict=True)]
        table = table.with_columns(row=row, caption=pl.Series(captions, dtype=pl.String))
        require_few(len(table.distinct("row")), MOST_ROWS, "rows", way_out)
        return cls(table)

    @property
    def size(self) -> tuple[int, int]:
        return WIDTH, self._row_height * max(len(self.table.distinct("row")), 1)

    @property
    def rows(self) -> alt.Y:
        """The marks lie low in their row, below its caption."""
        scale = alt.Scale(type="band", paddingInner=0, paddingOuter=0)
        return alt.Y("row:O", scale=scale, axis=None, bandPosition=1 - MARKS / 2 / self._row_height)

    @property
    def _row_height(self) -> int:
        return count_lines(self.table.distinct("caption")) * LINE + MARKS


def caption(row: Any) -> Any:
    """The layer of the captions, from a chart that has their `rows`."""
    above = alt.ExprRef(f"-{LINE} * length(split(datum.caption, '{BREAK}'))")
    text = row.mark_text(align="left", dx=4, dy=above, lineBreak=BREAK, lineHeight=LINE)
    return text.encode(x=alt.value(0), text="caption:N")
