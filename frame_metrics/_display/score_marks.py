"""Scores and their intervals, as dots in rows or as lines along the last key."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import polars as pl

from frame_metrics._display.canvas import Chart, alt, colour, draw, position
from frame_metrics._display.score_axis import FROM_DATA, with_room
from frame_metrics._display.score_words import Words
from frame_metrics._display.table import ALL, Table, require_few

MOST_ROWS = 100
LANES = alt.Axis(grid=True, tickBand="extent")


def dots(
    table: Table, words: Words, guides: Sequence[Any] = (), *, by_model: bool = False
) -> Chart:
    """A row for each value of the last key, or for each model. The other keys are facets."""
    by_model = by_model or not table.key_names
    field, name = ("model", "Model") if by_model else (table.series[-2], table.key_names[-1])
    rows, models = table.distinct(field), table.distinct("model")
    require_few(len(rows), MOST_ROWS, "rows", "Filter the rows, or group by a coarser key.")
    if "is_total" in table.data.columns:
        # The first facet's subtotal comes before the rows that only later facets have.
        rows.sort(key=lambda row: row == ALL)
    scale = alt.Scale(type="band", domain=rows, paddingInner=0, paddingOuter=0)
    base = alt.Chart().encode(
        alt.Y(f"{field}:N", title=None if rows == [""] else name, scale=scale, axis=LANES),
        color=colour(table),
        tooltip=words.tooltips(table),
    )
    if not by_model:
        offsets = alt.Scale(domain=models, padding=1)
        # The domain sets the order. Without a sort, Vega-Lite pastes the names into an expression.
        base = base.encode(alt.YOffset("model:N", scale=offsets, sort="ascending"))
    height = len(rows) * (14 + 7 * (1 if by_model else len(models)))
    facet_keys = len(table.key_names) - (0 if by_model else 1)
    return dots_in_rows(table, words, base, height, facet_keys, guides)


def dots_in_rows(
    table: Table, words: Words, base: Any, height: int, facet_keys: int, guides: Sequence[Any] = ()
) -> Chart:
    """`base` gives each score its row, its colour and its tooltip."""
    title = words.axis_title(table)
    table, room = with_room(table, "x", title, facet_keys)
    axis = words.axis(tickCount=5, labelFlush=False)
    x = alt.X("value:Q", title=title, scale=FROM_DATA, axis=axis)
    layers = [base.mark_circle(size=60, opacity=1).encode(x), *guides, *room]
    if "low" in table.data.columns:
        bars = base.mark_rule(strokeWidth=2)
        layers.append(bars.encode(alt.X("low:Q", title=title), x2="high:Q"))
        layers.append(_hollows(base.encode(x), 26))
    return draw(
        table,
        layers,
        words.title,
        subtitle=words.subtitle(table),
        facet_keys=facet_keys,
        panel="metric",
        free=["x"],
        size=(300, height),
    )


def lines(table: Table, words: Words, guides: Sequence[Any] = ()) -> Chart:
    """A line for each model. A total or a missing key has no place on it, and is a level line."""
    positions, facet_keys = table.positions[-1], len(table.key_names) - 1
    assert positions is not None
    table = table.with_columns(at=positions)
    if table.window is not None:
        table = _with_gaps(table)
    title, tips = words.axis_title(table), words.tooltips(table)
    table, room = with_room(table, "y", title, facet_keys)
    y = alt.Y("value:Q", title=title, scale=FROM_DATA, axis=words.axis())
    base = alt.Chart().encode(position(table, "at", table.key_names[-1]), color=colour(table))
    levels = []
    if positions.has_nulls():
        base = base.transform_filter("isValid(datum.at)")
        levels.append(_levels(table).encode(y, tooltip=tips))
    layers = [
        base.mark_line(strokeJoin="round").encode(y),
        *levels,
        base.mark_circle(opacity=1).encode(y, tooltip=tips),
    ]
    if "low" in table.data.columns:
        band = base.mark_area(opacity=0.2)
        layers.insert(0, band.encode(alt.Y("low:Q", title=title), y2="high:Q"))
        layers.append(_hollows(base.encode(y, tooltip=tips), 10))
    return draw(
        table,
        [*layers, *guides, *room],
        words.title,
        subtitle=words.subtitle(table),
        facet_keys=facet_keys,
        panel="metric",
        free=["y"],
        size=(380, 220),
    )


def _with_gaps(table: Table) -> Table:
    """A count is 0 in an empty window, which would draw an outage as a score."""
    is_empty = (pl.col("n") == 0) & (pl.col("value") == 0)
    scores = [name for name in ("value", "low", "high") if name in table.data.columns]
    return table.with_columns(pl.when(~is_empty).then(pl.col(scores)))


def _levels(table: Table) -> Any:
    key = table.series[-2]
    names = table.data.filter(pl.col("at").is_null())[key].unique().sort().to_list()
    dashes = alt.Scale(domain=names, range=[[8, 4] if name == ALL else [2, 3] for name in names])
    legend = alt.Legend(symbolStrokeColor="#444444", symbolSize=400)
    rules = alt.Chart().mark_rule(strokeWidth=1.5).transform_filter("!isValid(datum.at)")
    return rules.encode(
        alt.StrokeDash(f"{key}:N", title=table.key_names[-1], scale=dashes, legend=legend),
        color=colour(table),
    )


def _hollows(dots: Any, size: int) -> Any:
    """A dot without an interval must not look like one with a very narrow interval."""
    centres = dots.mark_circle(size=size, opacity=1).encode(color=alt.value("white"))
    return centres.transform_filter("!isValid(datum.low)")
