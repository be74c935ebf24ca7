"""The steps of time in which rows are summed, before windows are put together from them."""

from __future__ import annotations

from typing import NamedTuple

import polars as pl


class Grain(NamedTuple):
    """So many microseconds ("us") or whole numbers ("i"), or one "d", "w" or "mo"."""

    size: int
    unit: str

    def start_of(self, times: pl.Expr) -> pl.Expr:
        if self.unit == "i":
            return times.cast(pl.Int64) // self.size * self.size
        return times.dt.truncate(f"{self.size}{self.unit}")

    def dtype_for(self, times: pl.DataType) -> pl.DataType:
        return pl.Int64() if self.unit == "i" else times
