"""What every chart method shares: the table that it draws."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from inspect import signature
from typing import TYPE_CHECKING, Any

from frame_metrics._accessor.base import OnFrame
from frame_metrics._accessor.method_names import name_methods_plainly
from frame_metrics._analysis.intervals.bootstrap import Bootstrap
from frame_metrics._hosts.select import select

if TYPE_CHECKING:
    from frame_metrics._display.table import Table


class OfTables:
    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        name_methods_plainly(cls, "plot.")

    def __init__(self, tables: OnFrame[Any, Any], frame: object) -> None:
        self._tables = tables
        self._frame = frame

    def _table(self, name: str, arguments: Mapping[str, Any], /, **changed: Any) -> Table:
        """The table of this name. It takes all that it knows of a chart's `locals()`."""
        from frame_metrics._display.table import Table

        method = getattr(self._tables, name)
        known = signature(method).parameters
        given = {key: value for key, value in arguments.items() if key in known} | changed
        return Table.of(method(**given), len(select(self._frame, given["by"]).keys))

    def _scores(self, name: str, arguments: Mapping[str, Any], /, **changed: Any) -> Table:
        """A table of scores, with what its rows do not say of how they were made."""
        from frame_metrics._tables.averaging import Averaging

        table = self._table(name, arguments, **changed)
        selection, ci, per = select(self._frame, arguments["by"]), arguments["ci"], arguments["per"]
        window = selection.arrangement.window
        return replace(
            table,
            level=ci.level if isinstance(ci, Bootstrap) else ci,
            averaging=None if per is None else Averaging.of(selection, per),
            window=None if window is None else selection.shown_keys.index(window[0]),
        )
