"""An axis of scores that can be read, however few values it holds."""

from __future__ import annotations

from typing import Any

import polars as pl

from frame_metrics._display.canvas import DIGITS, alt
from frame_metrics._display.table import Table

FROM_DATA = alt.Scale(zero=False, padding=10)


def with_room(table: Table, channel: str, title: str, facet_keys: int) -> tuple[Table, list[Any]]:
    """The table and an unseen layer, which stretch to zero each axis that holds a single value.

    Fitted to one value, an axis has one tick, and rounds it: 0.73 would read as 1. A scale's own
    `zero` cannot help, since it holds for all facets.
    """
    ends = [pl.col(end).cast(pl.Float64) for end in ("value", "low", "high") if end in table.data]
    drawn = [pl.when(end.is_finite()).then(end.round_sig_figs(DIGITS)) for end in ends]
    least, most = pl.min_horizontal(drawn).min(), pl.max_horizontal(drawn).max()
    if len(table.distinct("metric")) > 1:
        facet = [*table.series[:facet_keys], "metric"]
        least, most = least.over(facet), most.over(facet)
    stretched = table.with_columns(room=pl.when(least == most).then((most == 0).cast(pl.Float64)))
    if stretched.data["room"].is_null().all():
        return table, []
    unseen = alt.Chart().mark_circle(opacity=0, size=0, aria=False)
    position = {"x": alt.X, "y": alt.Y}[channel]("room:Q", title=title)
    return stretched, [unseen.encode(position)]
