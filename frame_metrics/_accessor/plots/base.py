"""What every chart method shares: the table that it draws."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from inspect import signature
from typing import TYPE_CHECKING, Any

from frame_metrics._accessor.base import OnFrame
from frame_metrics._accessor.method_names import name_methods_plainly
from frame_metrics._accessor.types import MetricsSpec
from frame_metrics._analysis.intervals.bootstrap import Bootstrap
from frame_metrics._catalog.metric import Metric
from frame_metrics._hosts.select import select

if TYPE_CHECKING:
    from frame_metrics._display.metric_facts import MetricFacts
    from frame_metrics._display.reading.table import Table
    from frame_metrics._hosts.selection import Selection


class OfTables:
    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        name_methods_plainly(cls, "plot.")

    def __init__(self, tables: OnFrame[Any, Any], frame: object) -> None:
        self._tables = tables
        self._frame = frame

    def _table(self, name: str, arguments: Mapping[str, Any], /, **changed: Any) -> Table:
        """The table of this name. It takes all that it knows of a chart's `locals()`."""
        from frame_metrics._display.reading.table import Table

        method = getattr(self._tables, name)
        known = signature(method).parameters
        given = {key: value for key, value in arguments.items() if key in known} | changed
        return Table.of(method(**given), len(select(self._frame, given["by"]).keys))

    def _scores(self, name: str, arguments: Mapping[str, Any], /, **changed: Any) -> Table:
        """A table of scores, with what its rows do not say of how they were made."""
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
    """Its place among the keys."""
    window = selection.arrangement.window
    return None if window is None else selection.shown_keys.index(window[0])


def listed(metrics: MetricsSpec) -> list[str | Metric]:
    """Once, since an iterator would be spent on the table, and leave nothing for its chart."""
    is_many = isinstance(metrics, Iterable) and not isinstance(metrics, str)
    given: Any = metrics if is_many else [metrics]
    return list(given)


def facts(metrics: MetricsSpec) -> list[MetricFacts]:
    from frame_metrics._display.metric_facts import facts_of

    return [facts_of(own) for own in listed(metrics)]
