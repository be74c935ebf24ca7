"""The `.metrics` accessor, put together from its parts, and `fm.on`."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, Any, Protocol, overload

import polars as pl

from frame_metrics._accessor.base import Frame, Score
from frame_metrics._accessor.choice_methods import ChoiceMethods
from frame_metrics._accessor.class_methods import ClassMethods
from frame_metrics._accessor.cluster_methods import ClusterMethods
from frame_metrics._accessor.comparison_methods import ComparisonMethods
from frame_metrics._accessor.drift_methods import DriftMethods
from frame_metrics._accessor.forecast_methods import ForecastMethods
from frame_metrics._accessor.metric_methods import MetricMethods
from frame_metrics._accessor.plot_methods import PlotMethods
from frame_metrics._accessor.report_methods import ReportMethods
from frame_metrics._accessor.score_methods import ScoreMethods
from frame_metrics._accessor.slice_methods import SliceMethods
from frame_metrics._accessor.split_methods import SplitMethods
from frame_metrics._accessor.threshold_methods import ThresholdMethods
from frame_metrics._catalog.names import hint_for_attribute
from frame_metrics._hosts.select import select

if TYPE_CHECKING:
    import pandas as pd


class FrameMetrics(
    MetricMethods[Frame, Score],
    ScoreMethods[Frame, Score],
    ThresholdMethods[Frame, Score],
    ClassMethods[Frame, Score],
    ClusterMethods[Frame, Score],
    DriftMethods[Frame, Score],
    ChoiceMethods[Frame, Score],
    ComparisonMethods[Frame, Score],
    ForecastMethods[Frame, Score],
    SliceMethods[Frame, Score],
    SplitMethods[Frame, Score],
    PlotMethods[Frame, Score],
    ReportMethods[Frame, Score],
):
    """Model evaluation on one frame. `fm.list_metrics()` names the metrics."""

    # Hidden from type checkers, which would otherwise accept any name.
    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            with suppress(AttributeError):
                return super().__getattr__(name)
            hint = "" if name.startswith("_") else f" {hint_for_attribute(name, _methods())}"
            raise AttributeError(f".metrics has no {name!r}.{hint}", name=name, obj=self)


def _methods() -> list[str]:
    return [name for part in FrameMetrics.__mro__ for name in vars(part) if name[0] != "_"]


# By their shape, so that type checking needs neither pyspark nor duckdb.
class _SparkFrame(Protocol):
    def createOrReplaceTempView(self, name: str) -> None: ...


class _DuckDBRelation(Protocol):
    def sql_query(self) -> str: ...


@overload
def on(frame: pl.DataFrame) -> FrameMetrics[pl.DataFrame, float]: ...
@overload
def on(frame: pl.LazyFrame) -> FrameMetrics[pl.LazyFrame, pl.LazyFrame]: ...
@overload
def on(frame: pd.DataFrame) -> FrameMetrics[pd.DataFrame, float]: ...
@overload
def on(frame: _SparkFrame | _DuckDBRelation) -> FrameMetrics[pl.DataFrame, float]: ...
def on(frame: Any) -> FrameMetrics[Any, Any]:
    """The same as `frame.metrics`, but visible to type checkers, and for Spark and DuckDB too.

    Examples:
        >>> fm.on(pl.DataFrame({"y": [1, 2], "p": [1, 3]})).mae("y", "p")
        0.5
    """
    select(frame)
    return FrameMetrics(frame)
