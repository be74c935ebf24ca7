"""What the charts of a classifier's scores share: colours, axes of shares, and tooltips."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

import polars as pl

from frame_metrics._display.drawing.canvas import alt
from frame_metrics._display.drawing.encodings import PALETTE, colour_above, tooltips
from frame_metrics._display.reading.table import Table

SHARES = {
    "fpr": "False positive rate",
    "tpr": "True positive rate",
    "fnr": "False negative rate",
    "recall": "Recall",
    "precision": "Precision",
    "share": "Share of rows flagged",
    "gain": "Share of positives found",
    "predicted": "Mean predicted probability",
    "observed": "Observed share of positives",
}
PERCENT = ".4~%"
SHARE_AXIS = alt.Axis(format=PERCENT, tickCount=5)
# The least distance between two labels, as a share of their axis.
LABEL_ROOM = 0.11


class Hue:
    """What the colours tell apart, and how many of the keys are then left for the facets."""

    def __init__(self, table: Table) -> None:
        # Classes get the colours if there is one model and the palette has enough.
        self.is_class = 0 < len(table.classes) <= len(PALETTE) and len(table.distinct("model")) == 1
        self.field = table.series[-2] if self.is_class else "model"
        self.facet_keys = -1 if self.is_class else None

    def colour(self, table: Table) -> Any:
        field = "legend" if "legend" in table.data else self.field
        return colour_above(table, field, "Class" if self.is_class else "Model")


def share_axes(titles: Mapping[str, str]) -> tuple[alt.X, alt.Y]:
    """Axes from 0% to 100%, for the two fields in `titles`."""
    (x, y), scale = titles, alt.Scale(domain=[0, 1])
    return (
        alt.X(f"{x}:Q", title=titles[x], scale=scale, axis=SHARE_AXIS),
        alt.Y(f"{y}:Q", title=titles[y], scale=scale, axis=SHARE_AXIS),
    )


def spaced(wanted: Iterable[float], place: Callable[[float], float]) -> list[float]:
    """The ticks that have room, preferring the earlier. `place` is from 0 to 1 along the axis."""
    ticks: list[float] = []
    for tick in wanted:
        is_clear = all(abs(place(tick) - place(other)) >= LABEL_ROOM for other in ticks)
        if 0 <= place(tick) <= 1 and is_clear:
            ticks.append(tick)
    return sorted(ticks)


def hover(base: Any, table: Table, titles: Mapping[str, str], shares: Collection[str]) -> Any:
    """Invisible points that carry a tooltip."""
    points = base.mark_circle(size=50, opacity=0, clip=True)
    return points.encode(tooltip=tooltips(table, titles, shares))


def once_a_line(table: Table, value: pl.Expr) -> pl.Expr:
    """The value in each line's first row that has it, for a mark that is drawn once."""
    is_first = value.is_not_null() & (value.is_not_null().cum_sum() == 1)
    return pl.when(is_first).then(value).over(table.series)
