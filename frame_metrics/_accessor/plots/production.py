"""Charts of a release gate, of alerts, and of why a score moved."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from frame_metrics._accessor.plots.base import OfTables, arguments_of, facts
from frame_metrics._accessor.production_methods import ProductionMethods
from frame_metrics._accessor.types import MetricsSpec
from frame_metrics._analysis.intervals.bootstrap import Bootstrap
from frame_metrics._catalog.resolve import listed
from frame_metrics._hosts.select import select

if TYPE_CHECKING:
    from frame_metrics._display.drawing.canvas import Chart
    from frame_metrics._display.reading.table import Table


class ProductionPlots(OfTables):
    @arguments_of(ProductionMethods.check)
    def check(self, **given: Any) -> Chart:
        """How much worse each group is, with its interval and verdict, for each requirement."""
        from frame_metrics._analysis.gates.rules import AT_LEAST, AT_MOST, MARGIN
        from frame_metrics._display.metric_facts import facts_of
        from frame_metrics._display.production import gates

        table = self._scores("check", given)
        asked = [
            gates.Asked(kind, facts_of(metric), limit)
            for kind in (MARGIN, AT_LEAST, AT_MOST)
            for metric, limit in (given[kind] or {}).items()
        ]
        table = table.scored_by([one.facts for one in asked])
        return gates.of_call(table, asked, is_relative=given["relative"])

    @arguments_of(ProductionMethods.monitor)
    def monitor(self, metrics: MetricsSpec, **given: Any) -> Chart:
        """The scores over time within their usual band, with a mark for each alert."""
        from frame_metrics._display.production import alerts

        metrics = listed(metrics)
        table, n_by = self._with_inner_keys("monitor", given | {"metrics": metrics}, "window")
        return alerts.monitor(replace(table, window=n_by).scored_by(facts(metrics)))

    @arguments_of(ProductionMethods.explain_change)
    def explain_change(self, **given: Any) -> Chart:
        """A waterfall from the reference's score, through mix and within, to this frame's."""
        from frame_metrics._display.production import waterfall

        table, n_by = self._with_inner_keys("explain_change", given, "across")
        return waterfall.explain_change(table.scored_by(facts(given["metric"])), n_by)

    def _with_inner_keys(
        self, name: str, given: Mapping[str, Any], inner: str
    ) -> tuple[Table, int]:
        """A table that has the keys of the argument `inner` after those of `by`, and their count.

        No key is written as pooled, since a total keeps those of `by` even where they are null.
        """
        from frame_metrics._display.reading.door import PlainFrame
        from frame_metrics._display.reading.kinds import kind_named
        from frame_metrics._display.reading.stored import Stored
        from frame_metrics._display.reading.table import Table
        from frame_metrics._tables.averaging import Averaging

        frame = PlainFrame.of(getattr(self._tables, name)(**given))
        selection = select(self._frame, given["by"])
        n_by = len(selection.keys)
        keys = frame.data.columns[: n_by + len(select(self._frame, given[inner]).keys)]
        stored = Stored(frame, kind_named(name), keys)
        table = Table.of_columns(stored, [name for name in stored.columns if name != "is_total"])
        if stored.has("is_total"):
            table = table.with_columns(stored["is_total"])
        ci, per = given["ci"], given["per"]
        averaging = None if per is None else Averaging.of(selection, per)
        level = ci.level if isinstance(ci, Bootstrap) else ci
        return replace(table, level=level, averaging=averaging), n_by
