"""The `.metrics` accessor, put together from its parts."""

from __future__ import annotations

from typing import TYPE_CHECKING

from frame_metrics._accessor.base import Frame, Score
from frame_metrics._accessor.class_methods import ClassMethods
from frame_metrics._accessor.cluster_methods import ClusterMethods
from frame_metrics._accessor.comparison_methods import ComparisonMethods
from frame_metrics._accessor.forecast_methods import ForecastMethods
from frame_metrics._accessor.metric_methods import MetricMethods
from frame_metrics._accessor.production_methods import ProductionMethods
from frame_metrics._accessor.report_methods import ReportMethods
from frame_metrics._accessor.score_methods import ScoreMethods
from frame_metrics._accessor.shift_methods import ShiftMethods
from frame_metrics._accessor.slice_methods import SliceMethods
from frame_metrics._accessor.split_methods import SplitMethods
from frame_metrics._accessor.threshold_methods import ThresholdMethods

if TYPE_CHECKING:
    from frame_metrics._accessor.plots.namespace import Plots


class FrameMetrics(
    MetricMethods[Frame, Score],
    ScoreMethods[Frame, Score],
    ThresholdMethods[Frame, Score],
    ClassMethods[Frame, Score],
    ClusterMethods[Frame, Score],
    ShiftMethods[Frame, Score],
    ComparisonMethods[Frame, Score],
    ProductionMethods[Frame, Score],
    ForecastMethods[Frame, Score],
    SliceMethods[Frame, Score],
    SplitMethods[Frame, Score],
    ReportMethods[Frame, Score],
):
    """Model evaluation on one frame. `fm.list_metrics()` names the metrics."""

    @property
    def plot(self) -> Plots:
        """Altair charts, each with the arguments of the table of its name."""
        from frame_metrics._accessor.plots.namespace import Plots

        return Plots(self)
