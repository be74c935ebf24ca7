"""Put `.metrics` on the hosts' classes, without loading what is behind it."""

from __future__ import annotations

from functools import cache
from pkgutil import resolve_name
from typing import Any

import pandas as pd
import polars as pl

from frame_metrics._core.forks import watch_forks


@cache
def _load(name: str) -> Any:
    # Every first use imports this one module, so that threads wait their turn on its lock.
    return resolve_name(f"frame_metrics._public:{name}")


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
                return _load("metrics_column.AccessorBesideColumn")(frame)
        return super().__get__(frame, kind)

    def __set__(self, frame: pd.DataFrame, value: Any) -> None:
        _load("metrics_column.assign")(frame, value)

    def __delete__(self, frame: pd.DataFrame) -> None:
        _load("metrics_column.delete")(frame)


def register() -> None:
    pd.DataFrame.metrics = _PandasAccessor("FrameMetrics")  # type: ignore[attr-defined]
    for host in (pl.DataFrame, pl.LazyFrame):
        host.metrics = _Accessor("FrameMetrics")  # type: ignore[union-attr]
    pl.Expr.metrics = _Accessor("expressions.ExpressionMetrics")  # type: ignore[attr-defined]
    watch_forks()
