"""Put `.metrics` on the hosts' classes, without loading what is behind it."""

from __future__ import annotations

from functools import cached_property
from pkgutil import resolve_name
from typing import Any

import pandas as pd
import polars as pl


class _Accessor:
    """Makes a new accessor each time.

    polars' own registration caches it on the frame, and that cycle keeps a large frame alive
    until garbage collection. Both hosts' registrations also warn when they are run again.
    """

    def __init__(self, name: str) -> None:
        self._name = name

    @cached_property
    def _accessor(self) -> Any:
        # Every first use imports this one module, so that threads wait their turn on its lock.
        return resolve_name(f"frame_metrics._public:{self._name}")

    def __get__(self, owner: object, kind: type) -> Any:
        return self._accessor if owner is None else self._accessor(owner)


def register() -> None:
    for host in (pd.DataFrame, pl.DataFrame, pl.LazyFrame):
        host.metrics = _Accessor("FrameMetrics")  # type: ignore[union-attr]
    pl.Expr.metrics = _Accessor("expressions.ExpressionMetrics")  # type: ignore[attr-defined]
