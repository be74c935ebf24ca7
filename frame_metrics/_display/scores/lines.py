"""Scores and their intervals, as lines along the last key."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import polars as pl

from frame_metrics._display.drawing.canvas import PANEL_WIDTH, Chart, alt
from frame_metrics._display.drawing.encodings import (
    DARK,
    MOST_TICKS,
    PALETTE,
    colour_above,
    legend_above,
    position,
    scale_of,
    tick_formats,
    tooltips,
)
from frame_metrics._display.reading.columns import ALL
from frame_metrics._display.reading.table import Table
from frame_metrics._display.scores.axis import Measure, ScoreAxis
from frame_metrics._display.scores.dots import hollows
from frame_metrics._display.scores.gaps import MOST_DOTS, with_gaps
from frame_metrics._display.scores.panels import panels
from frame_metrics._display.scores.words import Words

GAP_COLOUR = "#DDDDDD"
HEIGHT = 200
# Up to this many numbers have a tick each.
MOST_NAMED = 15

Layers = Callable[[Table, Any, ScoreAxis], list[Any]]


def lines(
    table: Table,
    words: Words,
    behind: Layers | None = None,
    in_front: Layers | None = None,
    *,
    beside: Sequence[str] = (),
    panel: str | None = None,
) -> Chart:
    """A line for each model. A total or a missing key has no position, and is a level line.

    `behind` gives more layers, from a metric's scores, a chart in their colours, and their axis.
    `in_front` likewise, from the chart of the points. The axis also holds the columns `beside`.
    With `panel`, that column's values are facets, and the lines have one colour.
    """
    positions = table.positions[-1]
    assert positions is not None
    is_long = positions.drop_nulls().n_unique() > MOST_DOTS
    table = with_gaps(table.with_columns(at=positions))
    has_gaps = table.data["gap_start"].is_not_null().any()
    if has_gaps:
        has_infinite = table.data["value"].cast(pl.Float64).is_infinite().any()
        words = words.noting(f"Grey bands have no {'finite ' if has_infinite else ''}score")
    else:
        table = table.without("gap_start", "gap_end")
    has_bars = "low" in table.data.columns and table.data["is_alone"].any()
    table = table if has_bars else table.without("is_alone")
    is_one_colour = panel and len(table.distinct(panel)) > 1
    colour = alt.value(PALETTE[0]) if is_one_colour else colour_above(table, title=words.model)
    base = alt.Chart().encode(along(table, "at"), color=colour)
    if positions.has_nulls():
        base = base.transform_filter("isValid(datum.at)")

    def layers(scores: Table, measure: Measure) -> list[Any]:
        y = ScoreAxis(measure, "y", scores, ["value", *beside])
        tips = words.tooltips(scores, measure)
        points = base.encode(y.of("value"), tooltip=tips)
        found = [_gaps(table, words)] if has_gaps else []
        found += behind(scores, base, y) if behind else []
        if "low" in scores.data.columns:
            found.append(base.mark_area(opacity=0.2).encode(y.of("low"), y2="high:Q"))
        if has_bars:
            bars = base.mark_rule(opacity=0.3, strokeWidth=5).transform_filter("datum.is_alone")
            found.append(bars.encode(y.of("low"), y2="high:Q"))
        line = base.mark_line(strokeJoin="round", strokeWidth=1 if is_long else 2)
        found.append(line.encode(y.of("value")))
        if positions.has_nulls():
            found.append(_levels(table).encode(y.of("value"), color=colour, tooltip=tips))
        # A point without a dot is still there for its tooltip.
        seen = alt.when("datum.has_dot").then(alt.value(1)).otherwise(alt.value(0))
        found.append(points.mark_circle(size=20 if is_long else 30).encode(opacity=seen))
        if "low" in scores.data.columns:
            found.append(hollows(points, 8).transform_filter("datum.has_dot"))
        return [*found, *y.guides(), *(in_front(scores, points, y) if in_front else [])]

    facet_keys, size = len(table.key_names) - 1, (PANEL_WIDTH, HEIGHT)
    return panels(table, words, layers, facet_keys=facet_keys, size=size, panel=panel)


def scatter(table: Table, words: Words) -> Chart:
    """For more numbers than rows could name. They may be ids, so no line suggests a trend."""
    positions = table.positions[-1]
    assert positions is not None
    table = table.with_columns(at=positions.cast(pl.Float64))
    words = words.noting(f"Too many to name: each dot is one {table.key_names[-1]}")
    colour = colour_above(table, title=words.model)
    base = alt.Chart().encode(along(table, "at"), color=colour)
    base = base.transform_filter("isValid(datum.at)")

    def layers(scores: Table, measure: Measure) -> list[Any]:
        y, tips = ScoreAxis(measure, "y", scores), words.tooltips(scores, measure)
        points = base.encode(y.of("value"), tooltip=tips)
        found = [points.mark_circle(size=20, opacity=1)]
        if "low" in scores.data.columns:
            bars = base.mark_rule(opacity=0.3).encode(y.of("low"), y2="high:Q")
            found = [bars, *found, hollows(points, 8)]
        if positions.has_nulls():
            found.append(_levels(table).encode(y.of("value"), color=colour, tooltip=tips))
        return [*found, *y.guides()]

    facet_keys = len(table.key_names) - 1
    return panels(table, words, layers, facet_keys=facet_keys, size=(PANEL_WIDTH, HEIGHT))


def along(table: Table, field: str, title: str | None = None) -> Any:
    """The horizontal axis. It has no grid lines, since a narrow gap would look like one."""
    at = table.data["at"].drop_nulls().unique().sort()
    x = position(table, field, title or table.key_names[-1], at)
    # With more ticks than steps, some would fall at noon, or on fold 0.5.
    ticks = min(max(len(at) - 1, 1), MOST_TICKS)
    axis: dict[str, Any] = {"grid": False, "labelSeparation": 4, "tickCount": ticks}
    if at.dtype.is_temporal():
        return x.axis(format=tick_formats(at), **axis)
    at = at.cast(pl.Float64).filter(at.is_finite())
    if (at % 1 == 0).all():
        # No comma, or a year would read 2,024.
        axis["format"] = "d"
        if len(at) <= MOST_NAMED:
            axis |= {"values": at.to_list(), "tickCount": alt.Undefined, "labelOverlap": "greedy"}
    return x.axis(**axis)


def _gaps(table: Table, words: Words) -> Any:
    """A band over each gap. Its outline keeps a gap of one day in a year wide enough to see."""
    band = alt.Chart().mark_rect(fill=GAP_COLOUR, stroke=GAP_COLOUR, strokeWidth=2)
    tips = tooltips(table, {"at": "No score from"}, model=words.model)
    band = band.encode(
        along(table, "gap_start"), x2="gap_end", tooltip=tips[len(table.key_names) :]
    )
    return band.transform_filter("isValid(datum.gap_start)")


def _levels(table: Table) -> Any:
    key = table.series[-2]
    names = table.data.filter(pl.col("at").is_null())[key].unique().sort().to_list()
    dashes = scale_of({name: [8, 4] if name == ALL else [2, 3] for name in names})
    legend = legend_above(names, symbolStrokeColor=DARK, symbolSize=200)
    rules = alt.Chart().mark_rule(strokeWidth=1.5).transform_filter("!isValid(datum.at)")
    return rules.encode(alt.StrokeDash(f"{key}:N", title=None, scale=dashes, legend=legend))
