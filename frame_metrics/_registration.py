"""Put `.metrics` on the hosts' classes, without loading what is behind it."""

from __future__ import annotations

from functools import cache
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

import polars as pl
from polars.dataframe.group_by import DynamicGroupBy, GroupBy, RollingGroupBy
from polars.lazyframe.group_by import LazyGroupBy

from frame_metrics._core.forks import refuse_unsafe_fork, watch_forks
from frame_metrics._core.groupers import PANDAS_GROUPS, PANDAS_WINDOWS, record_lazy_groups
from frame_metrics._core.libraries import when_imported

if TYPE_CHECKING:
    import pandas as pd


@cache
def _load(name: str) -> Any:
    refuse_unsafe_fork(needs_polars=False)
    return resolve_name(f"frame_metrics._accessor.{name}")


class _Accessor:
    """Makes a new accessor each time.

    polars' own registration caches it on the frame, and that cycle keeps a large frame alive
    until garbage collection. Both hosts' registrations also warn when they are run again.
    """

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, owner: Any, kind: type | None = None) -> Any:
        accessor = _load(self._name)
        return accessor if owner is None else accessor(owner)


class _PandasAccessor(_Accessor):
    """pandas offers columns as attributes too. Writes go where they would without the library."""

    def __get__(self, frame: pd.DataFrame | None, kind: type | None = None) -> Any:
        if frame is not None:
            if "metrics" in vars(frame):
                return vars(frame)["metrics"]
            if "metrics" in frame.columns:
                return _load("metrics_column:AccessorBesideColumn")(frame)
        return super().__get__(frame, kind)

    def __set__(self, frame: pd.DataFrame, value: Any) -> None:
        _load("metrics_column:assign")(frame, value)

    def __delete__(self, frame: pd.DataFrame) -> None:
        _load("metrics_column:delete")(frame)


class _PandasGroupsAccessor(_Accessor):
    """pandas offers the columns of a grouped frame as attributes too, and there they come first."""

    def __get__(self, grouped: Any, kind: type | None = None) -> Any:
        if grouped is not None and "metrics" in getattr(grouped.obj, "columns", ()):
            return _load("metrics_column:column_of_groups")(grouped)
        return super().__get__(grouped, kind)


def _register_on_pandas(pandas: Any) -> None:
    pandas.DataFrame.metrics = _PandasAccessor("accessor:FrameMetrics")
    for name in (*PANDAS_GROUPS, *PANDAS_WINDOWS):
        getattr(pandas.api.typing, name).metrics = _PandasGroupsAccessor("grouped:GroupedMetrics")


def register() -> None:
    # Importing pandas would take longer than most calls on a polars frame.
    when_imported("pandas", _register_on_pandas)
    for host in (pl.DataFrame, pl.LazyFrame):
        host.metrics = _Accessor("accessor:FrameMetrics")  # type: ignore[union-attr]
    for grouped in (GroupBy, LazyGroupBy, DynamicGroupBy, RollingGroupBy):
        grouped.metrics = _Accessor("grouped:GroupedMetrics")  # type: ignore[union-attr]
    record_lazy_groups()
    pl.Expr.metrics = _Accessor("expressions:ExpressionMetrics")  # type: ignore[attr-defined]
    watch_forks()
