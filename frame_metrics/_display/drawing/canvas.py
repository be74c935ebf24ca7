"""What all charts share: colours for models, facets for groups, titles, tooltips and data."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Any, TypeAlias

import polars as pl
import polars.selectors as cs

from frame_metrics._display.drawing.text import inert, with_inert_text
from frame_metrics._display.reading.table import MOST_MARKS, Table, require_few

try:
    import altair as alt
except ImportError as error:
    raise ImportError(
        'charts need Altair: pip install altair vl-convert-python, or pip install ".[plot]" in a '
        "clone of frame_metrics."
    ) from error

__all__ = ["alt"]

Chart: TypeAlias = alt.LayerChart | alt.FacetChart | alt.ConcatChart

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
MOST_FACETS = 24
# The significant digits of a chart's numbers.
DIGITS = 10
# In pixels, of a row of panels without their axes.
WIDTH = 900
MONTHS = alt.Axis(format={"quarter": "%b", "month": "%b"}, labelSeparation=4)


def colour(
    table: Table, field: str = "model", title: str | None = "Model", neutral: str | None = None
) -> Any:
    """A colour for each value of a field, and grey for the `neutral` one."""
    names = [name for name in table.distinct(field) if name != neutral]
    if names == [""]:
        return alt.value(PALETTE[0])
    require_few(len(names), len(PALETTE), "colours", "Draw a few at a time.")
    every = table.models if table.models and len(table.models) <= len(PALETTE) else names
    colours = {name: PALETTE[every.index(name)] for name in names} | (
        {neutral: "#444444"} if neutral else {}
    )
    scale = alt.Scale(domain=list(colours), range=list(colours.values()))
    legend = alt.Legend(labelLimit=320, symbolOpacity=1)
    return alt.Color(f"{field}:N", title=title, scale=scale, legend=legend)


def position(table: Table, field: str, title: str) -> alt.X:
    """A horizontal axis of numbers or times."""
    if table.data[field].dtype.is_temporal():
        # In UTC, the viewer's own time zone shifts nothing.
        return alt.X(f"{field}:T", title=title, scale=alt.Scale(type="utc"), axis=MONTHS)
    return alt.X(f"{field}:Q", title=title, scale=alt.Scale(zero=False, nice=False, padding=8))


def tooltips(
    table: Table, titles: Mapping[str, str], percentages: Collection[str] = ()
) -> list[alt.Tooltip]:
    keys = dict(zip(table.series, table.key_names, strict=False))
    model = {} if table.distinct("model") == [""] else {"model": "Model"}
    # Vega shows "title" as a heading, loads "image" as an address, drops a repeated title, and
    # puts the field's name for an empty one.
    taken = ["title", "image", ""]
    tips = []
    for field, title in {**keys, **model, **titles}.items():
        while title in taken:
            title += " "
        taken.append(title)
        tips.append(
            _tooltip(table.data[field], title, ",.2~%" if field in percentages else ",.6~g")
        )
    return tips


def _tooltip(values: pl.Series, title: str, number_format: str) -> alt.Tooltip:
    if values.dtype.is_temporal():
        is_days = (values.dt.truncate("1d") == values).all()
        form = "%Y-%m-%d" if is_days else "%Y-%m-%d %H:%M:%S"
        return alt.Tooltip(f"{values.name}:T", title=title, format=form, formatType="utc")
    if values.dtype.is_float():
        return alt.Tooltip(f"{values.name}:Q", title=title, format=number_format)
    return alt.Tooltip(f"{values.name}:N", title=title)


def guide(**position: float) -> Any:
    """A dashed line at fixed values, once in each facet. As the first layer it hides the grid."""
    rule = alt.Chart().mark_rule(color="gray", strokeDash=[4, 4], aria=False)
    # As fields. With a constant on a scale, VegaFusion drops the other layers' values from it.
    fields = {f"{channel}_guide": repr(value) for channel, value in position.items()}
    rule = rule.transform_aggregate(n="count()").transform_calculate(**fields)
    return rule.encode(**{channel: f"{channel}_guide:Q" for channel in position})


def draw(
    table: Table,
    layers: Sequence[Any],
    title: str,
    *,
    subtitle: str = "",
    facet_keys: int | None = None,
    panel: str | None = None,
    free: Sequence[str] = (),
    size: tuple[int, int] = (300, 300),
) -> Chart:
    """Layers over a table, with a facet for each of its first keys and each value of `panel`.

    The `free` scales are each facet's own if there are several panels.
    """
    parts = [
        pl.lit(f"{name} = ") + pl.col(key)
        for key, name in zip(table.series, table.key_names[:facet_keys], strict=False)
    ]
    if panel and len(table.distinct(panel)) > 1:
        parts.append(pl.col(panel))
    if parts:
        table = table.with_columns(facet=pl.concat_str(parts, separator=", "))
        way_out = "Filter the rows, or group by fewer or coarser keys."
        if table.classes and "threshold" in table.data.columns:
            way_out += " pos_label= picks one class."
        require_few(len(table.distinct("facet")), MOST_FACETS, "facets", way_out)
    require_few(table.data.height, MOST_MARKS, "marks", "Ask for fewer groups, labels or bins.")
    if table.data.is_empty():
        subtitle = subtitle or "No rows"
    heading = alt.Title(inert(title), subtitle=inert(subtitle) or alt.Undefined, anchor="start")
    layered = _layered(layers).properties(width=size[0], height=size[1])
    marks, names = _without_repeats(table.data)
    layered.data = _inline(marks)
    chart: Chart = layered
    if parts:
        columns = max(min(2 if len(table.distinct("facet")) == 4 else 3, WIDTH // size[0]), 1)
        # By first appearance. A list of the names would be pasted into an expression.
        order = alt.EncodingSortField("id", op="min")
        facet = alt.Facet("facet:N", title=None, sort=order, header=alt.Header(labelFontSize=12))
        # A shared axis would be drawn under the gaps of the last row too.
        chart = layered.facet(facet, columns=columns).resolve_axis(x="independent")
        if panel and len(table.distinct(panel)) > 1:
            chart = chart.resolve_scale(**dict.fromkeys(free, "independent"))
    source = alt.LookupData(_inline(names), "id", names.columns[1:])
    return chart.transform_lookup("id", from_=source).properties(title=heading)


def _layered(layers: Sequence[Any]) -> alt.LayerChart:
    """The layers as one chart, with the text of their titles and scales made inert."""
    layered = alt.LayerChart(data=alt.NamedData("later"), layer=layers)
    # As Altair writes a part of a chart: without the theme, and without calling on VegaFusion.
    spec = layered.to_dict(validate=False, context={"top_level": False, "pre_transform": False})
    safe = with_inert_text(spec)
    return layered if safe == spec else alt.LayerChart.from_dict(safe)


def _without_repeats(data: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The marks, and the names that they share by `id`, so that long names cost little."""
    texts = [own.name for own in data.select(cs.string()) if own.n_unique() <= 100]
    names = data.select(texts).unique(maintain_order=True).with_row_index("id")
    marks = data.join(names, on=texts, nulls_equal=True, maintain_order="left")
    return marks.drop(texts), names


def _inline(data: pl.DataFrame) -> alt.InlineData:
    """Values given inline pass by Altair's data transformers, and so by its row limit."""
    inline = alt.InlineData(values=[])
    # The constructor would hold each record to the schema, which is most of a chart's time.
    inline.values = _records(data)
    return inline


def _records(data: pl.DataFrame) -> list[dict[str, Any]]:
    """Rows that JSON can hold: it has no infinity, and no times."""
    records = data.with_columns(
        pl.when(cs.float().is_finite()).then(cs.float().round_sig_figs(DIGITS)),
        (cs.date() | cs.datetime()).cast(pl.Datetime).dt.strftime("%Y-%m-%dT%H:%M:%S%.3fZ"),
    ).to_dicts()
    return with_inert_text(records)
