"""`fm.on`, the accessor as a function."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Protocol, overload

import polars as pl

from frame_metrics._accessor.accessor import FrameMetrics
from frame_metrics._hosts.groupings import is_grouped
from frame_metrics._hosts.select import select

if TYPE_CHECKING:
    import pandas as pd
    from pandas.api.typing import DataFrameGroupBy
    from polars.dataframe.group_by import GroupBy
    from polars.lazyframe.group_by import LazyGroupBy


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
def on(frame: GroupBy) -> FrameMetrics[pl.DataFrame, pl.DataFrame]: ...
@overload
def on(frame: LazyGroupBy) -> FrameMetrics[pl.LazyFrame, pl.LazyFrame]: ...
@overload
def on(frame: DataFrameGroupBy[Any, Any]) -> FrameMetrics[pd.DataFrame, pd.DataFrame]: ...
@overload
def on(frame: _SparkFrame | _DuckDBRelation) -> FrameMetrics[pl.DataFrame, float]: ...
def on(frame: Any) -> Any:
    """The same as `frame.metrics`, but visible to type checkers, and for Spark and DuckDB too.

    It also takes what pandas' `groupby` or polars' `group_by` returned.

    Examples:
        >>> fm.on(pl.DataFrame({"y": [1, 2], "p": [1, 3]})).mae("y", "p")
        0.5
    """
    if is_grouped(frame):
        from frame_metrics._accessor.grouped import GroupedMetrics

        return GroupedMetrics(frame)
    select(frame)
    return FrameMetrics(frame)
