"""What the layers of all charts share: colours, legends, positions, tooltips and guides."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from datetime import timedelta
from typing import Any

import polars as pl

from frame_metrics._display.drawing.canvas import TITLE_LETTERS, alt
from frame_metrics._display.drawing.guides import LEGEND_LETTERS
from frame_metrics._display.drawing.precision import tooltip_format
from frame_metrics._display.reading.table import Table, require_few

# Okabe and Ito's colours, then two of Paul Tol's: all made for colour-blind readers.
PALETTE = [
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#D55E00",
    "#000000",
    "#F0E442",
    "#882255",
    "#999999",
]
DARK = "#444444"
DASHES = [4, 4]
MOST_TICKS = 8
# Within a few days, ticks are hours. Within a few weeks, they are days.
FEW_DAYS, FEW_WEEKS = timedelta(days=3), timedelta(weeks=8)
BESIDE = alt.Legend(symbolOpacity=1)


def scale_of(looks: Mapping[str, Any]) -> alt.Scale:
    """A scale that gives each name its colour, shape or dashes."""
    return alt.Scale(domain=list(looks), range=list(looks.values()))


def colour(
    table: Table,
    legend: alt.Legend | None = BESIDE,
    field: str = "model",
    title: str | None = "Model",
    neutral: str | None = None,
) -> Any:
    """A colour for each value of a field, and grey for the `neutral` one."""
    names = [name for name in table.distinct(field) if name != neutral]
    if names == [""]:
        return alt.value(PALETTE[0])
    require_few(len(names), len(PALETTE), "colours", "Draw a few at a time.")
    every = table.models if table.models and len(table.models) <= len(PALETTE) else names
    colours = {name: PALETTE[every.index(name)] for name in names}
    scale = scale_of(colours | ({neutral: DARK} if neutral else {}))
    return alt.Color(f"{field}:N", title=title, scale=scale, legend=legend)


def colour_above(
    table: Table, field: str = "model", title: str | None = "Model", neutral: str | None = None
) -> Any:
    legend = legend_above(table.distinct(field), symbolOpacity=1)
    return colour(table, legend, field, title, neutral)


def colour_of_panel(table: Table) -> Any:
    """Where each model has a panel, its heading makes a legend needless."""
    return colour(table, None if len(table.distinct("model")) > 1 else BESIDE)


def legend_above(names: Sequence[str], **options: Any) -> alt.Legend:
    """Beside the panel, a legend would take a third of a phone's width."""
    longest = max(map(len, names), default=0)
    columns = max(TITLE_LETTERS // (longest + 4), 1)
    side: Any = "left" if longest <= LEGEND_LETTERS - 8 else "top"
    return alt.Legend(orient="top", titleOrient=side, columns=columns, offset=10, **options)


def position(table: Table, field: str, title: str, span: pl.Series | None = None) -> alt.X:
    """A horizontal axis of numbers or times. Layers that share it give one `span` of values."""
    if table.data[field].dtype.is_temporal():
        times = (table.data[field] if span is None else span).drop_nulls()
        if len(times) and _length(times) <= FEW_DAYS:
            title += f", from {times.min():%Y-%m-%d}"  # type: ignore[str-bytes-safe]
        axis = alt.Axis(format=tick_formats(times), labelSeparation=4)
        # In UTC, the viewer's time zone shifts nothing.
        return alt.X(f"{field}:T", title=title, scale=alt.Scale(type="utc"), axis=axis)
    x = alt.X(f"{field}:Q", title=title, scale=alt.Scale(zero=False, nice=False, padding=8))
    if not table.data[field].dtype.is_integer():
        return x
    # No comma, or a year would read 2,024. With more ticks than values, some would be halves.
    return x.axis(format="d", tickCount=min(max(table.data[field].n_unique() - 1, 1), MOST_TICKS))


def tick_formats(times: pl.Series) -> Any:
    """Vega would write the first of a month as "Nov", also among ticks of hours."""
    day = "%b %d"
    month = day if len(times) and _length(times) <= FEW_WEEKS else "%b"
    return {"quarter": month, "month": month, "week": day, "date": day, "hours": "%H:%M"}


def _length(times: pl.Series) -> timedelta:
    return times.max() - times.min()  # type: ignore[operator, return-value]


def tooltips(
    table: Table, titles: Mapping[str, str], percentages: Collection[str] = (), model: str = "Model"
) -> list[alt.Tooltip]:
    """The keys, the model if it has a name, and then those fields in `titles` that it has."""
    keys = dict(zip(table.series, table.key_names, strict=False))
    named = {} if table.distinct("model") == [""] else {"model": model}
    # Vega shows "title" as a heading, loads "image" as an address, drops a repeated title, and
    # puts the field's name for an empty one.
    taken = ["title", "image", ""]
    tips = []
    shown = {field: title for field, title in titles.items() if field in table.data}
    for field, title in (keys | named | shown).items():
        while title in taken:
            title += " "
        taken.append(title)
        tips.append(_tooltip(table.data[field], title, is_share=field in percentages))
    return tips


def _tooltip(values: pl.Series, title: str, *, is_share: bool) -> alt.Tooltip:
    if values.dtype.is_temporal():
        is_days = (values.dt.truncate("1d") == values).all()
        form = "%Y-%m-%d" if is_days else "%Y-%m-%d %H:%M:%S"
        return alt.Tooltip(f"{values.name}:T", title=title, format=form, formatType="utc")
    if values.dtype.is_float():
        return alt.Tooltip(
            f"{values.name}:Q", title=title, format=",.2~%" if is_share else tooltip_format(values)
        )
    return alt.Tooltip(f"{values.name}:N", title=title)


def guide(**position: float) -> Any:
    """A dashed line at fixed values, once in each facet. As the first layer it hides the grid."""
    rule = alt.Chart().mark_rule(color="gray", strokeDash=DASHES, aria=False)
    # Fields, because VegaFusion drops the other layers' values from a scale that has a constant.
    fields = {f"{channel}_guide": repr(value) for channel, value in position.items()}
    rule = rule.transform_aggregate(n="count()").transform_calculate(**fields)
    return rule.encode(**{channel: f"{channel}_guide:Q" for channel in position})
