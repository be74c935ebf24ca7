"""Charts of how groups differ, a frame from a reference, and one time from another."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

from frame_metrics._accessor.plots.base import OfTables, arguments_of, facts, window_of
from frame_metrics._accessor.shift_methods import ShiftMethods
from frame_metrics._accessor.types import MetricsSpec
from frame_metrics._catalog.resolve import listed
from frame_metrics._evaluation.window import Window
from frame_metrics._hosts.select import select

if TYPE_CHECKING:
    from frame_metrics._display.drawing.canvas import Chart


class ShiftPlots(OfTables):
    @arguments_of(ShiftMethods.disparity)
    def disparity(self, metrics: MetricsSpec, **given: Any) -> Chart:
        """A line from the lowest group to the highest. Over time, the gap between them."""
        from frame_metrics._display.scores import disparities

        metrics = listed(metrics)
        table = self._scores("disparity", given, metrics=metrics).scored_by(facts(metrics))
        names = [str(key.name) for key in select(self._frame, given["across"]).keys]
        return disparities.disparity(table, " and ".join(names))

    @arguments_of(ShiftMethods.drift)
    def drift(self, *, metric: Literal["psi", "distance"] = "psi", **given: Any) -> Chart:
        """Each column's `metric`: the most moved first, or along a window or the last key."""
        from frame_metrics._display.reading.table import Table
        from frame_metrics._display.scores import drifts

        tables: Any = self._tables
        result = tables.drift(**given)
        selection = select(self._frame)
        specs = [given[name] for name in ("within", "by") if given[name] is not None]
        selection.group_by([key for spec in specs for key in selection.expand(spec)])
        table = Table.of(result, len(selection.keys), "drift")
        return drifts.drift(replace(table, window=window_of(selection)), metric, given["adjust"])

    @arguments_of(ShiftMethods.changes)
    def changes(self, metrics: MetricsSpec, time: Any, every: Any, **given: Any) -> Chart:
        """The scores by period, with a band over each step or stretch and a line for a trend."""
        from frame_metrics._analysis.changes.periods import period_key
        from frame_metrics._display.scores import changes

        metrics, key = listed(metrics), period_key(self._frame, time, every)
        every = key.every if isinstance(key, Window) else None
        tables: Any = self._tables
        result = tables.changes(metrics=metrics, time=time, every=every, **given)
        by = [*select(self._frame).expand_optional("by", given["by"], may_be_empty=True), key]
        scores = self._scores(
            "evaluate", given | {"by": by, "ci": None}, metrics=metrics, long=True
        )
        return changes.over_time(scores.scored_by(facts(metrics)), result)
