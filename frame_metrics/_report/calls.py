"""The public calls of which a report is made, each with its source."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from inspect import signature
from typing import Any

import polars as pl

from frame_metrics._catalog.metric import Metric
from frame_metrics._display.reading.door import PlainFrame
from frame_metrics._report.answer import Answer
from frame_metrics._report.content import Exhibit
from frame_metrics._report.source import Source


@dataclass(frozen=True)
class Calls:
    # `df.metrics`, `fm.style` and `fm.plot`. They are of a higher layer, so they are handed in.
    accessor: Any
    style: Callable[..., Any]
    plot: Callable[..., Any]
    # How the source reaches the accessor.
    prefix: str
    source: Source = field(default_factory=Source)

    def table(self, method: str, *args: object, shared: Mapping[str, Any], **own: Any) -> Answer:
        """The method gets all of its `own` arguments, and the `shared` ones that it takes."""
        function = getattr(self.accessor, method)
        kwargs = _keywords(function, shared, own)
        table = function(*args, **kwargs)
        call = self.source.statement(f"table = {self.prefix}.{method}", args, kwargs)
        is_lazy = isinstance(table, pl.LazyFrame)
        return Answer(PlainFrame.of(table), f"{call}.collect()" if is_lazy else call)

    def exhibit(
        self,
        name: str,
        title: str,
        answer: Answer,
        note: str = "",
        *,
        shown: Answer | None = None,
        is_drawn: bool = False,
        metric: str | Metric | None = None,
    ) -> Exhibit:
        """A table, or the rows of it that are `shown`. `metric` is for one that lacks its name."""
        table = (answer if shown is None else shown).table
        kwargs = {} if metric is None else {"metric": metric}
        functions = ["fm.plot", "fm.style"] if is_drawn else ["fm.style"]
        variable = self.source.written(object(), "table")
        lines = [
            answer.call,
            *(self.source.statement(own, [variable], kwargs) for own in functions),
        ]
        chart = partial(self.plot, table, **kwargs) if is_drawn else None
        styled = partial(self.style, table, **kwargs) if len(table) else None
        return Exhibit(name, title, "\n".join(lines), note, answer.table, styled, chart)

    def drawing(
        self,
        method: str,
        title: str,
        note: str,
        *args: object,
        shared: Mapping[str, Any],
        **own: Any,
    ) -> Exhibit:
        """A chart of the frame. It is drawn at once, so that a report does not hold the rows."""
        function = getattr(self.accessor.plot, method)
        kwargs = _keywords(function, shared, own)
        chart = function(*args, **kwargs)
        call = self.source.statement(f"{self.prefix}.plot.{method}", args, kwargs)
        return Exhibit(method, title, call, note, chart=lambda: chart)


def _keywords(
    function: Callable[..., Any], shared: Mapping[str, Any], own: Mapping[str, Any]
) -> dict[str, Any]:
    """Without those that only repeat a default."""
    parameters = signature(function).parameters

    def is_default(name: str, value: object) -> bool:
        default = parameters[name].default
        return value is default or (isinstance(value, str | int) and value == default)

    given = {**own, **{k: v for k, v in shared.items() if k in parameters and k not in own}}
    return {name: value for name, value in given.items() if not is_default(name, value)}
