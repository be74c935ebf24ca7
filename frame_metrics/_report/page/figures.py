"""An exhibit's chart and table, as the text that the page holds."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from frame_metrics._core.errors import MetricsError
from frame_metrics._display.drawing.specification import specification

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


# By the number of the exhibit, and "chart" or "table".
Figures = dict[tuple[int, str], Drawing | HtmlTable | Absence]


def drawing_of(chart: Callable[[], Any]) -> Drawing | Absence:
    try:
        spec = specification(chart())
    except MetricsError as error:
        return Absence(f"No chart: {error}")
    source = json.dumps(spec, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
    return Drawing(source.replace("<", r"\u003c"))


def grid_of(styled: Callable[[], Any], html_id: str) -> HtmlTable | Absence:
    try:
        # Without an id for each, two equal tables would share the ids of their cells.
        html = styled().with_id(html_id).as_raw_html()
    except MetricsError as error:
        return Absence(f"No table: {error}")
    source = _STYLE_SHEET.sub("", html)
    return HtmlTable(source, source.partition("<tbody")[2].partition("</tbody>")[0].count("<tr"))
