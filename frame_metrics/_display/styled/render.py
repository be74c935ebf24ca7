"""A sheet as a Great Tables table, in which the caller's names and labels stay text."""

from __future__ import annotations

import hashlib
import html
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import polars as pl

from frame_metrics._display.styled import words
from frame_metrics._display.styled.sheet import Cell, Heading, Sheet, SheetColumn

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
TONES = {
    "bad": "font-weight: 600; background-color: rgba(213, 94, 0, 0.35);",
    "doubtful": "font-weight: 600; background-color: rgba(240, 200, 66, 0.35);",
    "good": "background-color: rgba(0, 158, 115, 0.16);",
}
SUMMARY = "font-style: italic; background-color: rgba(128, 128, 128, 0.1);"
NUMBERS = "font-variant-numeric: tabular-nums; white-space: nowrap;"
# Where room is short, an aside moves to the next line as a whole.
ASIDE = "font-size: 85%; font-weight: 400; opacity: 0.75; white-space: nowrap;"
BELOW = f"{ASIDE} display: block;"
# A note takes the width that the table has without it, and stays on a narrow screen.
NOTE = "display: block; width: 0; min-width: min(100%, 85vw);"
# Labels up to this length stay on one line. Longer ones wrap, but not at every word.
LONGEST_LABEL = 20
SHORT_TEXT, LONG_TEXT = "white-space: nowrap;", "min-width: 11em; overflow-wrap: anywhere;"
# A heading with a longer word, such as a model's name, would push other columns off the screen.
LONG_HEADING = "display: inline-block; min-width: 7em; overflow-wrap: anywhere;"
PART = "part"
_MARKUP = re.compile(r"[\W_]")


class StyledTable(GT):
    def _repr_html_(self) -> str:
        """A notebook's MathJax would set the label "$5 to $9" as a formula."""
        table = super()._repr_html_()  # type: ignore[no-untyped-call]
        return table.replace('<table class="', '<table class="mathjax_ignore tex2jax_ignore ', 1)


def render(sheet: Sheet) -> GT:
    sheet = sheet.narrowed()
    # Great Tables would take some of the caller's names for patterns, and put them into ids.
    columns = {f"c{place}": column for place, column in enumerate(sheet.columns)}
    # Below their numbers, intervals leave room for the models to stand side by side.
    n_with_intervals = sum(any(cell.interval for cell in column.cells) for column in sheet.columns)
    aside = BELOW if n_with_intervals > 1 else ASIDE
    texts = {name: [_text(cell, aside) for cell in columns[name].cells] for name in columns}
    texts |= {PART: list(sheet.parts)} if sheet.parts else {}
    table: GT = StyledTable(
        pl.DataFrame(texts, dict.fromkeys(texts, pl.String)),
        groupname_col=PART if sheet.parts else None,
        auto_align=False,
        # The default id would be random.
        id="fm" + hashlib.sha256(ascii(sheet).encode()).hexdigest()[:10],
    )
    table = _with_marks(_with_headings(table, columns), columns, list(sheet.summaries))
    if notes := " ".join(_notes(sheet)):
        table = table.tab_source_note(as_html(f'<span style="{NOTE}">{_escaped(notes)}</span>'))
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
        source_notes_font_size="12px",
        quarto_disable_processing=True,
    )


def _with_headings(table: GT, columns: dict[str, SheetColumn]) -> GT:
    table = table.cols_label({name: _heading(columns[name].heading) for name in columns})
    table = table.cols_align("right", [name for name in columns if not columns[name].is_text])
    table = table.cols_align("left", [name for name in columns if columns[name].is_text])
    for spanner, under in groupby(columns, lambda name: columns[name].spanner):
        if spanner:
            names = list(under)
            table = table.tab_spanner(_heading(spanner), names, id=f"over-{names[0]}-")
    return table


def _with_marks(table: GT, columns: dict[str, SheetColumn], summaries: list[int]) -> GT:
    table = table.tab_style(style.css(SUMMARY), loc.body(list(columns), summaries))
    for name, column in columns.items():
        table = table.tab_style(style.css(_css(column)), loc.body(name))
        if best := [row for row, cell in enumerate(column.cells) if cell.is_best]:
            table = table.tab_style(style.css(BEST), loc.body(name, best))
        for tone, css in TONES.items():
            if rows := [row for row, cell in enumerate(column.cells) if cell.tone == tone]:
                table = table.tab_style(style.css(css), loc.body(name, rows))
        if with_aside := [row for row, cell in enumerate(column.cells) if _aside(cell)]:
            table = table.tab_style(style.css("white-space: normal;"), loc.body(name, with_aside))
            # Unlike a formatter of HTML, this one leaves no tags in LaTeX.
            table = table.fmt_markdown(name, with_aside)
    return table


def _css(column: SheetColumn) -> str:
    if not column.is_text:
        return NUMBERS
    return LONG_TEXT if any(len(cell.text) > LONGEST_LABEL for cell in column.cells) else SHORT_TEXT


def _aside(cell: Cell) -> str:
    return cell.interval or cell.hint


def _text(cell: Cell, css: str) -> str:
    """Plain text, which Great Tables escapes, or with an aside Markdown, which it does not."""
    if not _aside(cell):
        return cell.text
    text = _MARKUP.sub(lambda match: f"&#{ord(match[0])};", cell.text) if cell.hint else cell.text
    return f'{text} <span style="{css if cell.interval else ASIDE}">({_aside(cell)})</span>'


def _escaped(text: str) -> str:
    """Great Tables reads text with {{ }} as a unit, and in a heading then escapes none of it."""
    return html.escape(text).replace("{", "&#123;")


def _heading(heading: Heading) -> Any:
    text = _escaped(heading.text)
    if any(len(word) > LONGEST_LABEL for word in heading.text.split()):
        text = f'<span style="{LONG_HEADING}">{text}</span>'
    elif " " not in text and "-" in text:
        text = f'<span style="{SHORT_TEXT}">{text}</span>'
    hint = f' <span style="{BELOW}">{heading.hint}</span>'
    return as_html(text + hint if heading.hint else text)


def _notes(sheet: Sheet) -> Iterator[str]:
    cells = [cell for column in sheet.columns for cell in column.cells]
    if not cells:
        yield sheet.empty_note
    yield from sheet.notes
    if any(cell.is_best for cell in cells):
        yield sheet.best_note
    if any(cell.interval for cell in cells):
        yield words.INTERVALS
