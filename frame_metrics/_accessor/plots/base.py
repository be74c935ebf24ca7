"""What every chart method shares: the table that it draws, and that table's arguments."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import wraps
from inspect import signature
from typing import TYPE_CHECKING, Any

from frame_metrics._accessor.base import OnFrame, give_methods_pointers, name_methods_plainly
from frame_metrics._accessor.types import MetricsSpec
from frame_metrics._analysis.intervals.bootstrap import Bootstrap
from frame_metrics._catalog.resolve import listed
from frame_metrics._hosts.select import select

if TYPE_CHECKING:
    from frame_metrics._display.drawing.canvas import Chart
    from frame_metrics._display.metric_facts import MetricFacts
    from frame_metrics._display.reading.table import Table
    from frame_metrics._hosts.selection import Selection

    ChartMethod = Callable[..., Chart]


def arguments_of(table_method: Callable[..., Any]) -> Callable[[ChartMethod], ChartMethod]:
    """Give a chart the signature of a table or another chart, and then its keyword-only parameters.

    The chart gets every argument by keyword, with the defaults filled in.
    """

    def decorate(draw: ChartMethod) -> ChartMethod:
        declared = signature(draw)
        added = [p for p in declared.parameters.values() if p.kind is p.KEYWORD_ONLY]
        shown = declared.replace(parameters=[*signature(table_method).parameters.values(), *added])

        @wraps(draw)
        def method(*args: Any, **kwargs: Any) -> Chart:
            try:
                # So that a misspelt keyword is named, and not the argument that it leaves out.
                shown.bind_partial(*args, **kwargs)
                call = shown.bind(*args, **kwargs)
            except TypeError as error:
                raise TypeError(f"plot.{draw.__name__}() {error}") from None
            call.apply_defaults()
            return draw(**call.arguments)

        method.__signature__ = shown  # type: ignore[attr-defined]
        return method

    return decorate


class OfTables:
    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        name_methods_plainly(cls, "plot.")
        give_methods_pointers(cls)

    def __init__(self, tables: OnFrame[Any, Any]) -> None:
        self._tables = tables
        self._frame = tables._frame

    def _table(self, name: str, arguments: Mapping[str, Any], /, **changed: Any) -> Table:
        """Call the table's method with the arguments that it takes. `changed` overrides them."""
        from frame_metrics._display.reading.table import Table

        method = getattr(self._tables, name)
        known = signature(method).parameters
        given = {key: value for key, value in arguments.items() if key in known} | changed
        kind = f"{name}_long" if given.get("long") else name
        return Table.of(method(**given), len(select(self._frame, given["by"]).keys), kind)

    def _scores(self, name: str, arguments: Mapping[str, Any], /, **changed: Any) -> Table:
        """A table of scores, with its confidence level, its averaging and its window."""
        from frame_metrics._tables.averaging import Averaging

        table = self._table(name, arguments, **changed)
        selection = select(self._frame, arguments["by"])
        ci, per = arguments.get("ci"), arguments.get("per")
        return replace(
            table,
            level=ci.level if isinstance(ci, Bootstrap) else ci,
            averaging=None if per is None else Averaging.of(selection, per),
            window=window_of(selection),
        )


def window_of(selection: Selection) -> int | None:
    """The place of the window among the keys, if there is one."""
    window = selection.arrangement.window
    return None if window is None else selection.shown_keys.index(window[0])


def facts(metrics: MetricsSpec) -> list[MetricFacts]:
    from frame_metrics._display.metric_facts import facts_of

    return [facts_of(metric) for metric in listed(metrics)]
