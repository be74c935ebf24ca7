"""Charts of how groups differ from each other, and a frame from a reference."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

from frame_metrics._accessor.plots.base import OfTables, facts, listed, window_of
from frame_metrics._accessor.types import (
    Average,
    By,
    ColumnSpec,
    FeaturesSpec,
    MetricsSpec,
    Missing,
    ModelsSpec,
)
from frame_metrics._analysis.intervals.request import Interval
from frame_metrics._hosts.select import select

if TYPE_CHECKING:
    from frame_metrics._display.drawing.canvas import Chart


class ShiftPlots(OfTables):
    def disparity(
        self,
        truth: ColumnSpec,
        pred: ModelsSpec,
        across: By,
        metrics: MetricsSpec,
        *,
        by: By = None,
        weight: ColumnSpec = None,
        missing: Missing = "drop",
        threshold: float | ColumnSpec = None,
        pos_label: Hashable = None,
        average: Average | None = None,
        model: ColumnSpec = None,
        ci: Interval = None,
        min_rows: int | None = None,
    ) -> Chart:
        """A line from the lowest group to the highest. Over time, the gap between them."""
        from frame_metrics._display.scores import disparities

        metrics = listed(metrics)
        table = self._scores("disparity", locals()).scored_by(facts(metrics))
        names = [str(key.name) for key in select(self._frame, across).keys]
        return disparities.disparity(table, " and ".join(names))

    def drift(
        self,
        columns: FeaturesSpec,
        reference: Any,
        bins: int = 10,
        *,
        by: By = None,
        within: By = None,
        weight: ColumnSpec = None,
        metric: Literal["psi", "distance"] = "psi",
    ) -> Chart:
        """Each column's `metric`: the most moved first, or along a window or the last key."""
        from frame_metrics._display.reading.table import Table
        from frame_metrics._display.scores import drifts

        tables: Any = self._tables
        result = tables.drift(columns, reference, bins, by=by, within=within, weight=weight)
        selection = select(self._frame)
        keys = [key for own in (within, by) if own is not None for key in selection.expand(own)]
        selection.group_by(keys)
        table = replace(Table.of(result, len(selection.keys)), window=window_of(selection))
        return drifts.drift(table, metric)
