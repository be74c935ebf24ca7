"""The axis of one metric: its name, its unit, and ends that all of its facets share."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from frame_metrics._core.rounding import ROUNDING
from frame_metrics._display.drawing.canvas import alt
from frame_metrics._display.drawing.encodings import guide
from frame_metrics._display.drawing.precision import rounded
from frame_metrics._display.metric_facts import MetricFacts
from frame_metrics._display.reading.table import Table

# The room on either side of the values, as a share of their span.
MARGIN = 0.06


@dataclass(frozen=True)
class Measure:
    """What an axis of scores holds."""

    name: str
    # Such as "lower is better".
    better: str = ""
    is_share: bool = False
    range: tuple[float, float] = (-math.inf, math.inf)
    # Values that the axis always reaches, each with a dashed line.
    marked: Sequence[float] = ()
    starts_at_zero: bool = False

    @classmethod
    def of(cls, facts: MetricFacts) -> Measure:
        marked = [] if facts.target is None else [facts.target]
        return cls(facts.name, facts.better, facts.is_share, facts.range, marked)

    @property
    def title(self) -> str:
        return f"{self.name} ({self.better})" if self.better else self.name


class ScoreAxis:
    """An "x" or "y" axis that holds every score. Margins and bars stop at the metric's range."""

    def __init__(
        self, measure: Measure, channel: str, table: Table, scores: Sequence[str] = ("value",)
    ) -> None:
        self.measure, self.channel = measure, channel
        values = [*_extremes(table, scores), *measure.marked, *[0.0] * measure.starts_at_zero]
        bars = _extremes(table, ("low", "high"))
        floor, ceiling = min([measure.range[0], *values]), max([measure.range[1], *values])
        least, most = min([*values, *bars], default=0), max([*values, *bars], default=0)
        if math.isclose(least, most, rel_tol=ROUNDING):
            # Fitted to one value, an axis has one tick, and rounds it: 0.73 would read as 1.
            least, most = (min(least, 0), max(most, 0)) if most else (0, 1)
        margin = MARGIN * (most - least)
        ends = [max(least - margin, floor), min(most + margin, ceiling)]
        self.ends = rounded(pl.Series(ends, dtype=pl.Float64)).to_list()

    def of(self, field: str) -> Any:
        """The encoding of a field on this axis."""
        scale = alt.Scale(domain=self.ends, nice=False, zero=False, clamp=True)
        number_format: Any = "%" if self.measure.is_share else alt.Undefined
        axis = alt.Axis(format=number_format, tickCount=5, labelFlush=False, labelSeparation=6)
        encoding = alt.X if self.channel == "x" else alt.Y
        return encoding(f"{field}:Q", title=self.measure.title, scale=scale, axis=axis)

    def guides(self) -> list[Any]:
        return [guide(**{self.channel: value}) for value in self.measure.marked]


def _extremes(table: Table, fields: Sequence[str]) -> list[float]:
    columns = [table.data[name].cast(pl.Float64) for name in fields if name in table.data.columns]
    finite = [column.filter(column.is_finite()).to_list() for column in columns]
    return [end(values) for values in finite if values for end in (min, max)]
