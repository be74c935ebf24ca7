"""Scores and their intervals, as dots in rows."""

from __future__ import annotations

from typing import Any

import polars as pl

from frame_metrics._display.drawing.canvas import PANEL_WIDTH, Chart, alt
from frame_metrics._display.drawing.encodings import colour, legend_above
from frame_metrics._display.reading.columns import ALL
from frame_metrics._display.reading.table import Table, require_few
from frame_metrics._display.scores.axis import Measure, ScoreAxis
from frame_metrics._display.scores.panels import panels
from frame_metrics._display.scores.words import Words

MOST_ROWS = 100
# In pixels, the height of a row with one dot.
LANE = 21


def dots(table: Table, words: Words, *, by_model: bool = False) -> Chart:
    """A row for each value of the last key, or for each model. The other keys are facets."""
    by_model = by_model or not table.key_names
    field, name = ("model", words.model) if by_model else (table.series[-2], table.key_names[-1])
    models = table.distinct("model")
    rows = list(models) if by_model else table.last_key_in_order
    require_few(len(rows), MOST_ROWS, "rows", "Filter the rows, or group by a coarser key.")
    if "is_total" in table.data.columns:
        # The first facet's subtotal comes before the rows that only later facets have.
        rows.sort(key=lambda row: row == ALL)
    # Rows that name the models need no legend.
    legend = None if by_model else legend_above(models, symbolOpacity=1)
    hue = colour(table, legend, title=words.model)
    base = alt.Chart().encode(lanes(field, None if rows == [""] else name, rows), color=hue)
    if not by_model:
        offsets = alt.Scale(domain=models, padding=1)
        # The domain sets the order. Without a sort, Vega-Lite pastes the names into an expression.
        base = base.encode(alt.YOffset("model:N", scale=offsets, sort="ascending"))
    height = len(rows) * (LANE if by_model else 14 + 7 * len(models))
    facet_keys = len(table.key_names) - (0 if by_model else 1)
    return dots_in_rows(table, words, base, height, facet_keys)


def lanes(field: str, title: str | None, order: Any = alt.Undefined) -> alt.Y:
    """A row for each value of a field, with grid lines between the rows."""
    scale = alt.Scale(type="band", domain=order, paddingInner=0, paddingOuter=0)
    return alt.Y(f"{field}:N", title=title, scale=scale).axis(grid=True, tickBand="extent")


def dots_in_rows(table: Table, words: Words, base: Any, height: int, facet_keys: int) -> Chart:
    """`base` gives each score its row and its colour."""

    def layers(scores: Table, measure: Measure) -> list[Any]:
        x = ScoreAxis(measure, "x", scores)
        marks = base.encode(x.of("value"), tooltip=words.tooltips(scores, measure))
        found = [marks.mark_circle(size=60, opacity=1), *x.guides()]
        if "low" in scores.data.columns:
            found.append(marks.mark_rule(strokeWidth=2).encode(x.of("low"), x2="high:Q"))
            found.append(hollows(marks, 26))
        return found

    if not table.data["value"].cast(pl.Float64).is_finite().fill_null(False).all():
        words = words.noting("Null and infinite scores have no dot")
    return panels(table, words, layers, facet_keys=facet_keys, size=(PANEL_WIDTH, height))


def hollows(dots: Any, size: int) -> Any:
    """A dot without an interval must not look like one with a very narrow interval."""
    centres = dots.mark_circle(size=size, opacity=1).encode(color=alt.value("white"))
    return centres.transform_filter("!isValid(datum.low)")
