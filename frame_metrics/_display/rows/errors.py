"""Charts of a regression's predictions and residuals."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import polars as pl

from frame_metrics._display.drawing.canvas import Chart, alt, draw
from frame_metrics._display.drawing.encodings import (
    DARK,
    colour_above,
    colour_of_panel,
    guide,
    position,
    tooltips,
)
from frame_metrics._display.reading.table import Table
from frame_metrics._display.rows.bands import Bands, percent
from frame_metrics._display.rows.sampling import sample_note

MISSED = "#CC3311"


def predictions(table: Table, truth: str, bands: Bands) -> Chart:
    if bands.every:
        return _intervals(table, truth, bands)
    ends = pl.concat([table.data["truth"], table.data["pred"]])
    low, high = min(ends, default=0), max(ends, default=1)
    same = alt.Scale(domain=[low, high], zero=False, nice=False, padding=10)
    base = alt.Chart().encode(
        alt.X("truth:Q", title=f"Actual {truth}", scale=same),
        alt.Y("pred:Q", title=_predicted(bands), scale=same),
        color=colour_of_panel(table),
        tooltip=_tooltips(table, bands, {}),
    )
    layers = [*_points(base, table), guide(x=low, y=low, x2=high, y2=high)]
    title, notes = "Predictions against the truth", _on_sample(table)
    return draw(_bare(table), layers, title, notes, panel="model", size=(260, 260))


def _intervals(table: Table, truth: str, bands: Bands) -> Chart:
    """Evenly spaced bars. Placed by their truths, they would hide one another."""
    centre = pl.coalesce("pred", pl.mean_horizontal(*bands.titles))
    table = table.with_columns(place=((centre.rank("ordinal") - 0.5) / pl.len()).over(table.series))
    y = partial(alt.Y, title=truth, scale=alt.Scale(zero=False))
    x = alt.X("place:Q", title="Rows, in order of their prediction", scale=alt.Scale(domain=[0, 1]))
    base = alt.Chart().encode(
        x.axis(labels=False, ticks=False, grid=False),
        color=colour_of_panel(table),
        tooltip=_tooltips(table, bands, {}),
    )
    bars = base.mark_rule(opacity=0.3, strokeWidth=3)
    dark = alt.when("datum.is_missed").then(alt.value(MISSED)).otherwise(alt.value(DARK))
    layers = [
        *(
            bars.encode(y(f"{low}:Q"), y2=f"{high}:Q")
            for low, high in map(bands.fields, bands.every)
        ),
        base.mark_square(size=8, opacity=1).encode(y("pred:Q")),
        *_points(base.encode(y("truth:Q"), color=dark), table, are_few=True),
    ]
    notes = ["Dots are truths, red if missed", *_on_bands(table, bands), *_on_sample(table)]
    title = "Predicted intervals and the truth"
    return draw(_bare(table), layers, title, notes, panel="model", size=(300, 240))


def predictions_along(table: Table, truth: str, x: str, bands: Bands) -> Chart:
    data = table.data
    is_binned, is_mean = data["is_binned"].any(), (data["n"] > 1).any()
    where = f"in bins of {x}" if is_binned else f"at each {x}"
    notes = [*([f"Mean of the rows {where}"] if is_mean else []), *_on_bands(table, bands)]
    model = pl.col("model").replace({"": _predicted(bands), "Actual": "Actual (model)"})
    lines = pl.concat(
        data.with_columns(line=line, value=pl.col(value), is_truth=value == "truth")
        for line, value in ((pl.lit("Actual"), "truth"), (model, "pred"))
    )
    table = replace(table, data=lines)
    y = partial(alt.Y, title=truth, scale=alt.Scale(zero=False))
    base = alt.Chart().encode(
        position(table, "at", x),
        color=colour_above(table, "line", None, neutral="Actual"),
        detail="is_truth:N",
    )
    areas = base.mark_area(opacity=0.2).transform_filter("!datum.is_truth")
    tips = _tooltips(table, bands, {"x": f"{x}, from" if is_binned else x}, n="Rows")
    layers = [
        *(
            areas.encode(y(f"{low}:Q"), y2=f"{high}:Q")
            for low, high in map(bands.fields, bands.every)
        ),
        base.mark_line(strokeWidth=1.2, strokeJoin="round").encode(y("value:Q")),
        base.mark_circle(size=50, opacity=0).encode(y("value:Q"), tooltip=tips),
    ]
    title = f"Predictions along {x}"
    # Each model has a panel, since its truth is that of the rows it has a prediction for.
    return draw(_bare(table), layers, title, notes, panel="model", size=(480, 160))


def residuals(table: Table, x: str | None) -> Chart:
    table = table.with_columns(residual=pl.col("truth") - pl.col("pred"))
    base = alt.Chart().encode(
        position(table, "pred", "Predicted") if x is None else position(table, "x", x),
        alt.Y("residual:Q", title="Residual (actual − predicted)"),
        color=colour_of_panel(table),
        tooltip=_tooltips(table, Bands(), {} if x is None else {"x": x}, residual="Residual"),
    )
    layers, notes = [*_points(base, table), guide(y=0)], _on_sample(table)
    return draw(_bare(table), layers, "Residuals", notes, panel="model", size=(280, 220))


def _points(base: Any, table: Table, *, are_few: bool = False) -> list[Any]:
    """The largest errors are rings, since they are far denser here than among all rows."""
    opacity = 0.8 if are_few or table.data.height < 300 else 0.35
    dots = base.mark_circle(size=18, opacity=opacity).transform_filter("!datum.is_largest")
    rings = base.mark_point(size=22, strokeWidth=1, opacity=0.8)
    has_rings = table.data["is_largest"].any()
    return [dots, rings.transform_filter("datum.is_largest")] if has_rings else [dots]


def _predicted(bands: Bands) -> str:
    if not bands.lone:
        return "Predicted"
    return f"Predicted ({', '.join(map(percent, bands.lone))} quantile)"


def _tooltips(table: Table, bands: Bands, first: Mapping[str, str], **last: str) -> list[Any]:
    line = {"pred": "Predicted"} if table.data["pred"].is_not_null().any() else {}
    titles = {"truth": "Actual", **line, **bands.titles, "held": "Share of all rows held"}
    return tooltips(table, {**first, **titles, **last}, ["held"])


def _bare(table: Table) -> Table:
    """Drop the columns that only the notes needed, since each costs bytes in every mark."""
    unused = ["is_drawn", "is_binned", "widest", *(["n"] if "is_drawn" in table.data else [])]
    return table.without(*unused)


def _on_sample(table: Table) -> list[str]:
    if not (note := sample_note(replace(table, data=table.data.filter("is_drawn")))):
        return []
    largest = table.data.filter("is_largest").group_by(table.series).len()["len"]
    if largest.is_empty():
        return [note]
    count = f"{largest[0]} " if largest.n_unique() == 1 and largest[0] > 1 else ""
    return [note, f"Rings add the {count}largest errors"]


def _on_bands(table: Table, bands: Bands) -> list[str]:
    if not bands.every:
        return []
    names = [band.name for band in bands.every]
    notes = [f"Shaded: {', '.join(names)}"] if len(names) > 1 else []
    for name in names:
        held = table.data.filter(widest=name)["held"]
        if len(held):
            ends = dict.fromkeys(f"{round(100 * end, 1):g}%" for end in (min(held), max(held)))
            notes.append(f"The {name} holds {' to '.join(ends)} of the rows")
    return notes
