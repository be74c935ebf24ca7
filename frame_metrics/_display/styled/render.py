"""A sheet as a Great Tables table, in which the caller's names and labels stay text."""

from __future__ import annotations

import hashlib
import html
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import polars as pl

from frame_metrics._display.styled import words
from frame_metrics._display.styled.sheet import Cell, Column, Heading, Sheet

try:
    from great_tables import GT, loc, style
    from great_tables import html as as_html
except ImportError as error:
    raise ImportError(
        'styled tables need Great Tables: pip install great-tables, or pip install ".[plot]" in a '
        "clone of frame_metrics."
    ) from error

__all__ = ["GT", "render"]

# The tints are translucent, so that they suit a dark page too.
BEST = "font-weight: 700; background-color: rgba(0, 158, 115, 0.16);"
SUMMARY = "font-style: italic; background-color: rgba(128, 128, 128, 0.1);"
NUMBERS = "font-variant-numeric: tabular-nums;"
# Where room is short, an aside moves below its number as a whole.
ASIDE = "font-size: 85%; font-weight: 400; opacity: 0.75;"
PART = "part"


def render(sheet: Sheet) -> GT:
    sheet = sheet.narrowed()
    # Great Tables would take some of the caller's names for patterns, and put them into ids.
    columns = {f"c{place}": column for place, column in enumerate(sheet.columns)}
    texts = {name: [*map(_text, column.cells)] for name, column in columns.items()}
    texts |= {PART: list(sheet.parts)} if sheet.parts else {}
    table = GT(
        pl.DataFrame(texts, dict.fromkeys(texts, pl.String)),
        rowname_col="c0" if sheet.parts else None,
        groupname_col=PART if sheet.parts else None,
        # Its own id would be random.
        id="fm" + hashlib.sha256(ascii(sheet).encode()).hexdigest()[:10],
    )
    if sheet.parts:
        table = table.tab_stubhead(_heading(columns.pop("c0").heading))
        table = table.tab_style(style.css(SUMMARY), loc.stub(list(sheet.summaries)))
    table = _with_marks(_with_headings(table, columns), columns, list(sheet.summaries))
    if notes := " ".join(_notes(sheet)):
        table = table.tab_source_note(notes)
    return table.tab_options(
        table_font_size="14px",
        table_margin_left="0",
        data_row_padding="4px",
        data_row_padding_horizontal="7px",
        column_labels_padding_horizontal="7px",
        row_group_padding="5px",
        row_group_padding_horizontal="7px",
        column_labels_font_weight="600",
        row_group_font_weight="600",
        stub_border_style="none",
        source_notes_font_size="12px",
        quarto_disable_processing=True,
    )


def _with_headings(table: GT, columns: dict[str, Column]) -> GT:
    table = table.cols_label({name: _heading(own.heading) for name, own in columns.items()})
    table = table.cols_align("right", [name for name, own in columns.items() if not own.is_text])
    for spanner, under in groupby(columns, lambda name: columns[name].spanner):
        if spanner:
            names = list(under)
            table = table.tab_spanner(_heading(spanner), names, id=f"over-{names[0]}-")
    return table


def _with_marks(table: GT, columns: dict[str, Column], summaries: list[int]) -> GT:
    numbers = [name for name, own in columns.items() if not own.is_text]
    table = table.tab_style(style.css(NUMBERS), loc.body(numbers))
    table = table.tab_style(style.css(SUMMARY), loc.body(list(columns), summaries))
    for name, column in columns.items():
        if best := [row for row, cell in enumerate(column.cells) if cell.is_best]:
            table = table.tab_style(style.css(BEST), loc.body(name, best))
        if with_interval := [row for row, cell in enumerate(column.cells) if cell.interval]:
            # Unlike a formatter of HTML, this one also serves `as_latex`.
            table = table.fmt_markdown(name, with_interval)
    return table


def _text(cell: Cell) -> str:
    if not cell.interval:
        return cell.text
    return f'{cell.text} <span style="{ASIDE} white-space: nowrap;">({cell.interval})</span>'


def _heading(heading: Heading) -> Any:
    """Great Tables reads a heading with {{ }} as a unit, and then escapes none of it."""
    text = html.escape(heading.text).replace("{", "&#123;")
    hint = f' <span style="{ASIDE} display: block;">{heading.hint}</span>'
    return as_html(text + hint if heading.hint else text)


def _notes(sheet: Sheet) -> Iterator[str]:
    cells = [cell for column in sheet.columns for cell in column.cells]
    if not cells:
        yield words.NO_ROWS
    yield from sheet.notes
    if any(cell.is_best for cell in cells):
        yield words.BEST
    if any(cell.interval for cell in cells):
        yield words.INTERVALS
