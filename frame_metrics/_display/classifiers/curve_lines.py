"""What the charts of a classifier's scores share: colours, axes of shares, and tooltips."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from frame_metrics._display.drawing.canvas import PALETTE, alt, tooltips
from frame_metrics._display.drawing.narrow import colour_above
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
UNIT = alt.Scale(domain=[0, 1])
PERCENT = ".4~%"
DASHES = [4, 4]
# The least distance between two labels, as a share of their axis.
LABEL_ROOM = 0.11


@dataclass(frozen=True)
class Hue:
    """What the colours tell apart, and how many of the keys are then left for the facets."""

    field: str
    title: str
    facet_keys: int | None

    @classmethod
    def of(cls, table: Table) -> Hue:
        """Classes are colours unless models need those, or there are too few colours."""
        if 0 < len(table.classes) <= len(PALETTE) and len(table.distinct("model")) == 1:
            return cls(table.series[-2], "Class", -1)
        return cls("model", "Model", None)

    @property
    def is_class(self) -> bool:
        return self.facet_keys is not None

    def colour(self, table: Table) -> Any:
        return colour_above(table, "legend" if "legend" in table.data else self.field, self.title)


def share_axes(x: str, y: str) -> tuple[alt.X, alt.Y]:
    """Two of the SHARES, from 0% to 100%."""
    axis = alt.Axis(format=PERCENT, tickCount=5)
    return (
        alt.X(f"{x}:Q", title=SHARES[x], scale=UNIT, axis=axis),
        alt.Y(f"{y}:Q", title=SHARES[y], scale=UNIT, axis=axis),
    )


def spaced(wanted: Iterable[float], place: Callable[[float], float]) -> list[float]:
    """Those ticks that have room, the earlier first. `place` is from 0 to 1 along the axis."""
    ticks: list[float] = []
    for tick in wanted:
        is_clear = all(abs(place(tick) - place(other)) >= LABEL_ROOM for other in ticks)
        if 0 <= place(tick) <= 1 and is_clear:
            ticks.append(tick)
    return sorted(ticks)


def hover(base: Any, table: Table, titles: Mapping[str, str], shares: Iterable[str]) -> Any:
    """Unseen points with a tooltip of those of the `titles` that the table has."""
    shown = {field: title for field, title in titles.items() if field in table.data}
    points = base.mark_circle(size=50, opacity=0, clip=True)
    return points.encode(tooltip=tooltips(table, shown, list(shares)))


def once_a_line(table: Table, value: pl.Expr) -> pl.Expr:
    """The value in each line's first row that has it, for a mark that is drawn once."""
    return (
        pl.when(value.is_not_null() & (value.is_not_null().cum_sum() == 1))
        .then(value)
        .over(table.series)
    )
