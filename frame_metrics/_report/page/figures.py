"""An exhibit's chart and table, as the text that the page holds."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass

from frame_metrics._core.errors import MetricsError
from frame_metrics._display.drawing.specification import specification
from frame_metrics._report.content import Exhibit

# Each table brings 20 kB of styles. The page has one set for all.
_STYLE_SHEET = re.compile(r"<style>.*?</style>", re.DOTALL)


@dataclass(frozen=True)
class Drawing:
    # Vega-Lite, as JSON that is safe inside a <script>.
    source: str


@dataclass(frozen=True)
class HtmlTable:
    # HTML, in which Great Tables has escaped the caller's text.
    source: str
    n_rows: int


@dataclass(frozen=True)
class Absence:
    """What the page says in place of a chart or a table."""

    reason: str


Figure = Drawing | HtmlTable | Absence


def drawing_of(exhibit: Exhibit) -> Drawing | Absence | None:
    if exhibit.chart is None:
        return None
    try:
        spec = specification(exhibit.chart())
    except MetricsError as error:
        return Absence(f"No chart: {error}")
    source = json.dumps(spec, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
    return Drawing(source.replace("<", r"\u003c"))


def grid_of(exhibit: Exhibit, html_id: str) -> HtmlTable | Absence | None:
    if exhibit.styled is None:
        return None
    try:
        # Two equal tables would have the same ids.
        html = exhibit.styled().with_id(html_id).as_raw_html()
    except MetricsError as error:
        return Absence(f"No table: {error}")
    source = _STYLE_SHEET.sub("", html)
    return HtmlTable(source, source.partition("<tbody")[2].partition("</tbody>")[0].count("<tr"))
