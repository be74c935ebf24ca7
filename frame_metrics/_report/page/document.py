"""Put a report's content, its figures and their scripts into one HTML page."""

from __future__ import annotations

import base64
import hashlib
from functools import cache
from importlib.resources import files

from frame_metrics._core.progress import track
from frame_metrics._report.content import Content
from frame_metrics._report.page.budget import MOST_BYTES, size, within
from frame_metrics._report.page.figures import Absence, Figures, drawing_of, grid_of
from frame_metrics._report.page.highlight import tokens

try:
    import jinja2
    import vl_convert
except ImportError as error:
    raise ImportError(
        "a report's page needs the plot extra: pip install altair great-tables jinja2 "
        'vl-convert-python, or pip install ".[plot]" in a clone of frame_metrics.'
    ) from error

# A table of more rows is folded away, if a chart shows the same.
MOST_OPEN_ROWS = 10
# A table of more rows than this stays folded on paper, unless the reader has opened it.
MOST_PRINTED_ROWS = 40


def render(content: Content) -> str:
    figures = _figures(content)
    longest = MOST_BYTES
    # Words come before figures, but a name as long as a book must not take all the room.
    notes: Figures = {key: item for key, item in figures.items() if isinstance(item, Absence)}
    while (words := size(_page(content, notes, longest))) > MOST_BYTES // 2 and longest > 10:
        longest //= 4
    return _page(content, within(MOST_BYTES - words, figures), longest)


def _figures(content: Content) -> Figures:
    exhibits = [exhibit for section in content.sections for exhibit in section.exhibits]
    figures: Figures = {}
    for number, exhibit in track(enumerate(exhibits, 1), len(exhibits), "Writing the report"):
        if exhibit.chart:
            figures[number, "chart"] = drawing_of(exhibit.chart)
        if exhibit.styled:
            figures[number, "table"] = grid_of(exhibit.styled, f"table-{number}")
    return figures


def _page(content: Content, figures: Figures, longest: int) -> str:
    """The page, with no text of more characters than `longest`."""
    names = [exhibit.name for section in content.sections for exhibit in section.exhibits]
    scripts = [_vega(), _asset("fit.js") + _asset("page.js")]
    return _template().render(
        content=content,
        # Anchors are numbers, so that no name of the caller's reaches an address.
        numbers={name: number for number, name in enumerate(names, 1)},
        figures=figures,
        most_open_rows=MOST_OPEN_ROWS,
        most_printed_rows=MOST_PRINTED_ROWS,
        short=lambda text: text if len(text) <= longest else text[:longest] + "…",
        tokens=tokens,
        style=_asset("page.css"),
        scripts=scripts,
        script_hashes=[_hash(script) for script in scripts],
    )


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string(_asset("page.html.jinja"))


@cache
def _vega() -> str:
    """Vega, Vega-Lite and Vega-Embed as one script, which takes over a second to make."""
    return vl_convert.javascript_bundle(snippet="window.vegaEmbed = vegaEmbed;")


def _asset(name: str) -> str:
    return (files(__package__) / name).read_text(encoding="utf-8")


def _hash(script: str) -> str:
    """The hash by which the page's security policy allows this script to run."""
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
