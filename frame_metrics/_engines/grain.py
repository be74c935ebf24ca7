"""The steps of time in which rows are summed, before windows are put together from them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias

import polars as pl

from frame_metrics._core.times.numbers import SPELLINGS

# Only all the numbers of a column show whether they spell times, so these are left as they are.
MAY_SPELL_TIMES = sorted({spelling.bounds for spelling in SPELLINGS})
# What a float becomes if it is no whole number, so that it can be refused among the steps.
NOT_WHOLE = -(2**62)


@dataclass(frozen=True)
class CalendarGrain:
    """The local date on which a time's day, week or month starts."""

    # "d", "w" or "mo".
    unit: str
    dtype = pl.Date()

    def start_of(self, times: pl.Expr) -> pl.Expr:
        days = times.dt.date()
        return days if self.unit == "d" else days.dt.truncate(f"1{self.unit}")


@dataclass(frozen=True)
class ClockGrain:
    """Steps of `size` microseconds, on the local clock or on that of UTC."""

    size: int
    is_local: bool
    dtype = pl.Datetime("us")

    def start_of(self, times: pl.Expr) -> pl.Expr:
        clock = times.dt.replace_time_zone(None) if self.is_local else times
        return (clock.dt.epoch("us") // self.size * self.size).cast(self.dtype)


@dataclass(frozen=True)
class NumberGrain:
    size: int
    of_floats: bool
    dtype = pl.Int64()

    def start_of(self, times: pl.Expr) -> pl.Expr:
        if self.of_floats:
            is_broken = (times != times.floor()) | (times.abs() > -NOT_WHOLE)
            whole = times.cast(self.dtype, strict=False)
            times = pl.when(is_broken & times.is_not_nan()).then(NOT_WHOLE).otherwise(whole)
        numbers = times.cast(self.dtype)
        if self.size == 1:
            return numbers
        is_kept = pl.any_horizontal(numbers.is_between(*bounds) for bounds in MAY_SPELL_TIMES)
        return pl.when(is_kept).then(numbers).otherwise(numbers // self.size * self.size)

    def sql(self, time: str) -> str:
        """For both Spark and DuckDB."""
        if self.of_floats:
            is_broken = f"abs({time}) > {-NOT_WHOLE} OR {time} % 1 <> 0"
            time = (
                f"CASE WHEN isnan({time}) THEN NULL WHEN {is_broken} THEN {NOT_WHOLE} "
                f"ELSE {time} END"
            )
        number = f"CAST({time} AS BIGINT)"
        is_kept = " OR ".join(f"{number} BETWEEN {low} AND {high}" for low, high in MAY_SPELL_TIMES)
        return f"CASE WHEN {is_kept} THEN {number} ELSE {floored(number, self.size)} END"


@dataclass(frozen=True)
class TextGrain:
    """Text without the digits that no window needs, so that few distinct texts are read.

    What `pattern` matches is replaced by its first group.
    """

    pattern: str
    dtype = pl.String()

    def start_of(self, times: pl.Expr) -> pl.Expr:
        return times.cast(self.dtype).str.replace(self.pattern, "${1}")


Grain: TypeAlias = CalendarGrain | ClockGrain | NumberGrain | TextGrain


def floored(number: str, size: int) -> str:
    """SQL for the multiple of `size` at or below a whole number, which may be negative."""
    return f"({number} - ({number} % {size} + {size}) % {size})"
