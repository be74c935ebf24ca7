"""The chart of `monitor`: scores over time, within their usual band, with the alerts marked."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import polars as pl

from frame_metrics._core.errors import MetricsError
from frame_metrics._display.drawing.canvas import MOST_FACETS, PANEL_WIDTH, Chart, alt, draw
from frame_metrics._display.production.looks import looks
from frame_metrics._display.reading.table import MOST_MARKS, Table
from frame_metrics._display.scores.axis import Measure, ScoreAxis
from frame_metrics._display.scores.lines import HEIGHT, along, lines
from frame_metrics._display.scores.words import Words
from frame_metrics._display.signals import ALERTS

DETAILS = {"usual_low": "Usual low", "usual_high": "Usual high", "alert": "Alert"}
ENDS, HELD = ("usual_low", "usual_high"), ("held_low", "held_high")
HAS_LIMITS = pl.any_horizontal(pl.col(ENDS).is_not_null())
# In pixels, how far from the panel's edge a window without a finite score has its mark.
INSET = 8


def monitor(table: Table) -> Chart:
    title = f"Alerts on {', '.join(table.distinct('metric') or table.facts) or 'scores'}"
    words = Words(title, DETAILS, ["The blue band is what was usual"])
    if table.data.is_empty():
        points = alt.Chart().mark_point().encode(y=alt.Y("value:Q", title=None))
        return draw(table, [points], title, facet_keys=0, size=(PANEL_WIDTH, HEIGHT))
    alert = pl.col("alert")
    table = _with_time_last(table).with_columns(
        pl.col("value", *ENDS).cast(pl.Float64).fill_nan(None),
        is_above=pl.col("value") == float("inf"),
        alert=pl.when(alert.is_in([*ALERTS.tones])).then(alert).otherwise(pl.lit("none")),
    )
    tally = ALERTS.tally(table.data)
    table, on_cut = _most_alerted(table)
    if table.data.select((pl.col("value").is_not_null() & ~HAS_LIMITS).any()).item():
        words = words.noting("A score without a band is not judged")
    words = words.noting(f"Alerts: {tally or 'none'}", *on_cut)
    return lines(_with_bands(table), words, _band, _marks, beside=HELD, panel="model")


def _with_time_last(table: Table) -> Table:
    """The window is the last key, unless the caller has reordered the columns."""
    if table.window is not None:
        return table
    places = [
        (positions.dtype.is_temporal(), not positions.has_nulls(), place)
        for place, positions in enumerate(table.positions)
        if positions is not None
    ]
    if not places:
        raise MetricsError("the chart of monitor needs the column of the windows' times.")
    return replace(table, window=max(places)[-1]).with_window_last()


def _most_alerted(table: Table) -> tuple[Table, list[str]]:
    """Of more groups and models than a chart holds, those with the most alerts, and a note."""
    series = pl.struct(*table.series[:-2], "model")
    data = table.data.with_row_index().with_columns(series=pl.col("index").min().over(series))
    counts = {word: (pl.col("alert") == word).sum() for word in ALERTS.tones}
    found = data.group_by("series", maintain_order=True).agg(pl.len(), **counts)
    longest = max(found["len"])
    room = max(min(MOST_FACETS // len(table.distinct("metric")), MOST_MARKS // longest), 1)
    if found.height <= room:
        return table, []
    alerted = found.filter(pl.sum_horizontal(*counts) > 0)
    which = "those with alerts" if alerted.height <= room else "those with the gravest alerts"
    kept = alerted.sort(*counts, descending=True, maintain_order=True).head(room)
    if kept.is_empty():
        kept, which = found.head(room), "the first"
    note = f"Of the {found.height:,} series, only {kept.height} are drawn: {which}"
    return table.rows(data["series"].is_in(kept["series"].to_list()).arg_true()), [note]


def _with_bands(table: Table) -> Table:
    """Adds the limits that the axis holds, and the band's edges, which stop at the axis' ends."""
    low, high = (pl.col(end).filter(pl.col(end).is_finite()).median() for end in ENDS)
    value = pl.col("value").filter(pl.col("value").is_finite())
    least = pl.min_horizontal(value.min(), low, high).over("metric")
    most = pl.max_horizontal(value.max(), low, high).over("metric")
    # The limits of a window with a few rows can be so wide that every line would look flat.
    room = (most - least) / 2
    held = {
        name: pl.when(pl.col(end).is_between(least - room, most + room)).then(end)
        for name, end in zip(HELD, ENDS, strict=True)
    }
    table, ends = table.with_columns(**held), {}
    for name in table.distinct("metric"):
        measure, scores = Measure.of(table.facts_of(name)), table.of_metrics([name])
        ends[name] = ScoreAxis(measure, "y", scores, ["value", *HELD]).ends
    floor, ceiling = (
        pl.col("metric").replace_strict({name: both[side] for name, both in ends.items()})
        for side in (0, 1)
    )
    times, line = table.positions[-1], [*table.series[:-2], "model", "metric"]
    assert times is not None
    is_joined = HAS_LIMITS.shift(1, fill_value=False) | HAS_LIMITS.shift(-1, fill_value=False)
    table = table.with_columns(at=times)
    return table.with_columns(
        band_low=pl.when(HAS_LIMITS).then(pl.max_horizontal("usual_low", floor)),
        band_high=pl.when(HAS_LIMITS).then(pl.min_horizontal("usual_high", ceiling)),
        is_joined=is_joined.over(line, order_by="at"),
    )


def _band(scores: Table, base: Any, y: ScoreAxis) -> list[Any]:
    band = base.encode(y.of("band_low"), y2="band_high:Q")
    # An area needs two windows side by side. One that is alone gets a bar.
    bars = band.mark_rule(opacity=0.2, strokeWidth=8).transform_filter("!datum.is_joined")
    return [band.mark_area(opacity=0.2, interpolate="step"), bars]


def _marks(scores: Table, points: Any, y: ScoreAxis) -> list[Any]:
    # The scale of colour is the line's, so the alerts take that of fill.
    marks = points.mark_point(filled=True, size=80, opacity=1, stroke="white", strokeWidth=0.5)
    marks = marks.encode(along(scores, "at"), *looks(ALERTS, alt.Fill), color=alt.Undefined)
    marks = marks.transform_filter("isValid(datum.alert) && datum.alert != 'none'")
    edge = alt.value(alt.ExprRef(f"datum.is_above ? {INSET} : {HEIGHT - INSET}"))
    return [marks, marks.encode(y=edge).transform_filter("!isValid(datum.value)")]
