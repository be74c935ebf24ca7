"""The public calls of which a report is made, each with its source."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from inspect import signature
from typing import Any

import polars as pl

from frame_metrics._display.reading.door import PlainFrame
from frame_metrics._report.answer import Answer
from frame_metrics._report.source import Source

Keywords = Mapping[str, Any]


@dataclass(frozen=True)
class Calls:
    # `df.metrics`, `fm.style` and `fm.plot`. They are of a higher layer, so they are handed in.
    accessor: Any
    style: Callable[..., Any]
    plot: Callable[..., Any]
    # The accessor as source: "df.metrics" or "fm.on(df)".
    prefix: str
    source: Source = field(default_factory=Source)

    def table(self, method: str, *args: object, shared: Keywords, **given: Any) -> Answer:
        """The method gets all the `given` keywords, and those in `shared` that it takes."""
        function = getattr(self.accessor, method)
        kwargs = _keywords(function, shared, given)
        table = function(*args, **kwargs)
        call = self.source.statement(f"table = {self.prefix}.{method}", args, kwargs)
        is_lazy = isinstance(table, pl.LazyFrame)
        return Answer(PlainFrame.of(table), f"{call}.collect()" if is_lazy else call)

    def chart(self, method: str, *args: object, shared: Keywords, **given: Any) -> tuple[Any, str]:
        """A chart and its source. It is drawn at once, so that a report does not hold the rows."""
        function = getattr(self.accessor.plot, method)
        kwargs = _keywords(function, shared, given)
        chart = function(*args, **kwargs)
        return chart, self.source.statement(f"{self.prefix}.plot.{method}", args, kwargs)


def _keywords(function: Callable[..., Any], shared: Keywords, given: Keywords) -> dict[str, Any]:
    """The keywords of a call, without those that only repeat a default."""
    parameters = signature(function).parameters

    def is_default(name: str, value: object) -> bool:
        default = parameters[name].default
        return value is default or (isinstance(value, str | int) and value == default)

    merged = {**given, **{k: v for k, v in shared.items() if k in parameters and k not in given}}
    return {name: value for name, value in merged.items() if not is_default(name, value)}
