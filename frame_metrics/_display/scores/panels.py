"""A chart for each metric, so that its facets share an axis which no other metric has."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from frame_metrics._display.drawing.canvas import MOST_FACETS, Chart, alt, colour, draw
from frame_metrics._display.drawing.text import inert
from frame_metrics._display.reading.table import MOST_MARKS, Table, require_few
from frame_metrics._display.scores.axis import Measure
from frame_metrics._display.scores.words import Words

# In pixels, without its axes. With them, one panel fits a phone.
PANEL_WIDTH = 300
# The letters in a line of a title, a subtitle or a legend that is as wide as a panel with its axis.
TITLE_LETTERS, NOTE_LETTERS = 48, 60


def panels(
    table: Table,
    words: Words,
    layers_of: Callable[[Table, Measure], Sequence[Any]],
    *,
    facet_keys: int,
    size: tuple[int, int],
    panel: str | None = None,
    has_own_rows: bool = False,
) -> Chart:
    """`layers_of` draws one metric's scores. Its first keys and any `panel` are facets."""
    facets = table.data.select("metric", *table.series[:facet_keys]).n_unique()
    require_few(
        facets, MOST_FACETS, "facets", "Filter the rows, or group by fewer or coarser keys."
    )
    require_few(table.data.height, MOST_MARKS, "marks", "Ask for fewer groups, models or metrics.")

    def chart_of(metric: str) -> Chart:
        own = table.of_metrics([metric])
        layers = layers_of(own, words.measure(table.facts_of(metric)))
        chart = draw(own, layers, metric, facet_keys=facet_keys, panel=panel, size=size)
        if has_own_rows and isinstance(chart, alt.FacetChart):
            chart = chart.resolve_scale(y="independent")
        return chart.properties(title=alt.Title(inert(metric), anchor="start", fontSize=12))

    first, *others = map(chart_of, table.distinct("metric") or list(table.facts)[:1] or ["Score"])
    if others:
        across = 2 if len(others) == 3 else 3
        first = alt.ConcatChart(concat=[first, *others], columns=1 if facet_keys else across)
    return first.properties(title=heading(words.title, words.sentences(table) or _if_empty(table)))


def heading(title: str, sentences: Sequence[str]) -> alt.Title:
    """Wrapped, since a long line would make the whole chart as wide as itself."""
    notes = [f"{own}." for own in sentences[:-1]] + list(sentences[-1:])
    pieces = [piece for own in notes for piece in _lines(own.split(" "), NOTE_LETTERS)]
    text, subtitle = _lines(title.split(" "), TITLE_LETTERS), _lines(pieces, NOTE_LETTERS)
    return alt.Title(_as_text(text), subtitle=_as_text(subtitle), anchor="start")


def model_colour(table: Table, words: Words) -> Any:
    encoding = colour(table, title=words.model)
    names = table.distinct("model")
    return encoding if names == [""] else encoding.legend(legend_above(names, symbolOpacity=1))


def legend_above(names: Sequence[str], **options: Any) -> alt.Legend:
    """Beside the panel, it would take a third of a phone's width."""
    longest = max(map(len, names), default=0)
    columns = max(TITLE_LETTERS // (longest + 4), 1)
    return alt.Legend(
        orient="top",
        titleOrient="left",
        columns=columns,
        labelLimit=PANEL_WIDTH,
        offset=10,
        **options,
    )


def _if_empty(table: Table) -> list[str]:
    return ["No rows"] if table.data.is_empty() else []


def _lines(pieces: Iterable[str], letters: int) -> list[str]:
    lines: list[str] = []
    for piece in pieces:
        if lines and len(lines[-1]) + 1 + len(piece) <= letters:
            lines[-1] += f" {piece}"
        else:
            lines.append(piece)
    return lines


def _as_text(lines: Sequence[str]) -> Any:
    safe = [inert(line) for line in lines]
    return safe if len(safe) > 1 else safe[0] if safe else alt.Undefined
