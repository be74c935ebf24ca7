"""A chart for each metric, so that its facets share an axis which no other metric has."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from frame_metrics._display.drawing.canvas import (
    FEWER_FACETS,
    MOST_FACETS,
    Chart,
    alt,
    draw,
    heading,
)
from frame_metrics._display.drawing.notebook import shown_offline
from frame_metrics._display.drawing.text import inert
from frame_metrics._display.reading.table import MOST_MARKS, Table, require_few
from frame_metrics._display.scores.axis import Measure
from frame_metrics._display.scores.words import Words


def panels(
    table: Table,
    words: Words,
    layers_of: Callable[[Table, Measure], Sequence[Any]],
    *,
    facet_keys: int,
    size: tuple[int, int],
    panel: str | None = None,
) -> Chart:
    """`layers_of` draws one metric's scores. The first `facet_keys` keys and `panel` are facets."""
    facets = table.data.select("metric", *table.series[:facet_keys]).n_unique()
    require_few(facets, MOST_FACETS, "facets", FEWER_FACETS)
    require_few(table.data.height, MOST_MARKS, "marks", "Ask for fewer groups, models or metrics.")

    def chart_of(metric: str) -> Chart:
        scores = table.of_metrics([metric])
        layers = layers_of(scores, words.measure(table.facts_of(metric)))
        chart = draw(scores, layers, metric, facet_keys=facet_keys, panel=panel, size=size)
        return titled(chart, metric)

    metrics = table.distinct("metric") or list(table.facts)[:1] or ["Score"]
    return arranged([*map(chart_of, metrics)], table, words)


def titled(panel: Chart, title: str) -> Chart:
    return panel.properties(title=alt.Title(inert(title), anchor="start", fontSize=12))


def arranged(charts: Sequence[Chart], table: Table, words: Words) -> Chart:
    """Under one heading. Those that have facets stand below each other."""
    first, *others = charts
    if others:
        across = 1 if isinstance(first, alt.FacetChart) else 2 if len(others) == 3 else 3
        first = alt.ConcatChart(concat=[first, *others], columns=across)
    return shown_offline(first.properties(title=heading(words.title, words.sentences(table))))
