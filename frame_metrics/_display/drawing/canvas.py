"""Layers and a table, put together as a chart with its facets, its heading and its data."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import polars as pl
import polars.selectors as cs

from frame_metrics._display.drawing.guides import IN_LINES, MOST_LINES, fit_labels
from frame_metrics._display.drawing.labels import labels_of
from frame_metrics._display.drawing.notebook import alt, shown_offline
from frame_metrics._display.drawing.precision import rounded
from frame_metrics._display.drawing.specification import specification
from frame_metrics._display.drawing.text import inert, with_inert_text
from frame_metrics._display.reading.table import MOST_MARKS, Table, require_few

__all__ = ["alt"]

Chart: TypeAlias = alt.LayerChart | alt.FacetChart | alt.ConcatChart

MOST_FACETS = 24
FEWER_FACETS = "Filter the rows, or group by fewer or coarser keys."
NO_ROWS = "No rows"
# Widths in pixels, without the axes. With its axes, one panel fits a phone.
PANEL_WIDTH, ROW_WIDTH = 300, 900
# How many letters fit above one panel: in a line of a title or a legend, and in one of notes.
TITLE_LETTERS, NOTE_LETTERS, HEADER_LETTERS = 48, 60, 40


def draw(
    table: Table,
    layers: Sequence[Any],
    title: str,
    notes: Sequence[str] = (),
    *,
    facet_keys: int | None = None,
    panel: str | None = None,
    size: tuple[int, int] = (300, 300),
) -> Chart:
    """Layers over a table. Its first `facet_keys` keys and the column `panel` are facets."""
    parts = [
        pl.lit(f"{name} = ") + pl.col(key)
        for key, name in zip(table.series, table.key_names[:facet_keys], strict=False)
    ]
    if panel and len(table.distinct(panel)) > 1:
        parts.append(pl.col(panel))
    if parts:
        table = table.with_columns(facet=pl.concat_str(parts, separator=", "))
        way_out = FEWER_FACETS
        if table.classes and "threshold" in table.data.columns:
            way_out += " pos_label= picks one class."
        require_few(len(table.distinct("facet")), MOST_FACETS, "facets", way_out)
        headers = labels_of(table.distinct("facet"), HEADER_LETTERS, MOST_LINES)
        table = table.with_columns(pl.col("facet").replace(headers))
    require_few(table.data.height, MOST_MARKS, "marks", "Ask for fewer groups, labels or bins.")
    layered, data = _layered(layers, table, size)
    marks, names = _without_repeats(data)
    layered.data = _inline(marks)
    chart: Chart = layered
    if parts:
        columns = max(min(2 if len(table.distinct("facet")) == 4 else 3, ROW_WIDTH // size[0]), 1)
        # Facets keep the table's order. A list of names would be pasted into an expression.
        order = alt.EncodingSortField("id", op="min")
        header = alt.Header(labelFontSize=12, **IN_LINES)
        facet = alt.Facet("facet:N", title=None, sort=order, header=header)
        # A shared axis would be drawn under the gaps of the last row too.
        chart = layered.facet(facet, columns=columns).resolve_axis(x="independent")
    source = alt.LookupData(_inline(names), "id", names.columns[1:])
    sentences = [NO_ROWS] if table.data.is_empty() else [note for note in notes if note]
    chart = chart.transform_lookup("id", from_=source).properties(title=heading(title, sentences))
    return shown_offline(chart)


def heading(title: str, sentences: Sequence[str]) -> alt.Title:
    """Wrapped, since a long line would make the whole chart as wide as itself."""
    notes = [f"{sentence}." for sentence in sentences[:-1]] + list(sentences[-1:])
    pieces = [piece for note in notes for piece in _lines(note.split(" "), NOTE_LETTERS)]
    text, subtitle = _lines(title.split(" "), TITLE_LETTERS), _lines(pieces, NOTE_LETTERS)
    return alt.Title(_as_text(text), subtitle=_as_text(subtitle), anchor="start")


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


def _layered(
    layers: Sequence[Any], table: Table, size: tuple[int, int]
) -> tuple[alt.LayerChart, pl.DataFrame]:
    """The layers as one chart whose text fits and is inert, and the data with its labels."""
    layered = alt.LayerChart(data=alt.NamedData("later"), layer=layers)
    spec = specification(layered) | {"width": size[0], "height": size[1]}
    data = fit_labels(spec, table.data, table.models or ())
    layered.layer = [_layer(**layer) for layer in with_inert_text(spec["layer"])]
    return layered.properties(width=spec["width"], height=spec["height"]), data


def _layer(encoding: Mapping[str, Any], **properties: Any) -> alt.Chart:
    """`from_dict` validates each part, which takes twice as long as all the rest of a chart."""
    channels = alt.FacetedEncoding()
    for channel, field in encoding.items():
        channels[channel] = field
    return alt.Chart(encoding=channels, **properties)


def _without_repeats(data: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Move repeated texts to a second table, linked by `id`, so that long names cost little."""
    texts = [column.name for column in data.select(cs.string()) if column.n_unique() <= 100]
    names = data.select(texts).unique(maintain_order=True).with_row_index("id")
    marks = data.join(names, on=texts, nulls_equal=True, maintain_order="left")
    return marks.drop(texts), names


def _inline(data: pl.DataFrame) -> alt.InlineData:
    """Inline values skip Altair's data transformers, and with them its limit on rows."""
    data = data.with_columns(map(rounded, data.select(cs.float())))
    # JSON has no infinity, and no times.
    records = data.with_columns(
        pl.when(cs.float().is_finite()).then(cs.float()),
        (cs.date() | cs.datetime()).cast(pl.Datetime).dt.strftime("%Y-%m-%dT%H:%M:%S%.3fZ"),
    ).to_dicts()
    inline = alt.InlineData(values=[])
    # The constructor would validate each record, which takes longer than the rest of the chart.
    inline.values = with_inert_text(records)
    return inline
