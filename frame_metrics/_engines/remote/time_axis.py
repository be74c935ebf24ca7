"""A column of times in Spark or DuckDB. What must be read is read on the driver, once a value."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import narwhals.stable.v2 as nw
import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats
from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError
from frame_metrics._core.settings import settings
from frame_metrics._core.terms import Term, greatest, least
from frame_metrics._core.times.clock import (
    SECONDS_A_DAY,
    as_moments,
    as_steps,
    clock_of,
    has_distances,
)
from frame_metrics._core.times.numbers import may_hold_years
from frame_metrics._core.times.reading import is_written
from frame_metrics._engines.remote.backend import Query
from frame_metrics._engines.remote.engine import LABEL_ROW_CELLS, RemoteEngine

RANK = "rank_in_time"


def span_of(time: Column) -> tuple[Term, ...]:
    """The aggregates that show whether whole numbers may spell times."""
    extremes = least(time.number, time.present), greatest(time.number, time.present)
    return extremes if time.dtype.is_numeric() else ()


@dataclass(frozen=True)
class Axis:
    """The engine sorts by a `moment`: the time itself, or for text its rank among the `times`."""

    column: Column
    # The `position` and `weekday` of each `moment`, where the engine cannot find them.
    clock: pl.DataFrame | None = None
    # For text: each text with its rank, and the time of each rank.
    ranks: pl.DataFrame | None = None
    times: pl.Series | None = None

    @classmethod
    def of(cls, time: Column, span: Sequence[Floats], engine: RemoteEngine) -> Axis:
        """`span` has the values of `span_of` in each group."""
        if time.dtype.is_numeric():
            lows, highs = span
            low, high = np.fmin.reduce(lows, initial=np.inf), np.fmax.reduce(highs, initial=-np.inf)
            needs_reading = may_hold_years(float(low), float(high))
        else:
            is_plain = isinstance(time.dtype, pl.Date | pl.Datetime)
            needs_reading = is_written(time.dtype) or (has_distances(time.dtype) and not is_plain)
        return cls.read(time, engine) if needs_reading else cls(time)

    @classmethod
    def read(cls, time: Column, engine: RemoteEngine) -> Axis:
        most = settings.max_cells // LABEL_ROW_CELLS
        distinct = engine.query.select(time.alias).drop_nulls().unique().head(most + 1)
        values = engine.backend.collected(distinct)[time.alias].cast(time.dtype)
        moments = as_moments(values, time)
        times = as_steps(moments, time)
        if times.dtype.is_numeric() and times.equals(values):
            return cls(time)
        if len(values) > most:
            raise MetricsError(
                f"{time} has over {most:,} distinct values, too many to bring out of "
                f"{engine.backend.name} and read as times. Cast it to a timestamp first."
            )
        if not is_written(time.dtype):
            return cls(time, pl.DataFrame({"moment": values, **clock_of(times)}))
        times = times.unique().sort()
        ranks = pl.DataFrame({time.alias: values, RANK: _rank_among(times, moments)})
        clock = pl.DataFrame({"moment": _rank_among(times, times), **clock_of(times)})
        return cls(time, clock, ranks, times)

    @property
    def moment(self) -> str:
        """Its column in the engine that `joined` gives."""
        return self.column.alias if self.ranks is None else RANK

    def joined(self, engine: RemoteEngine) -> RemoteEngine:
        return engine if self.ranks is None else engine.with_table(self.ranks, [self.column.alias])

    def times_at(self, moments: pl.Series) -> pl.Series:
        if self.times is None:
            return moments.cast(self.column.dtype)
        return self.times.gather(moments.cast(pl.Int64))

    def moments_at(self, times: pl.Series) -> pl.Series:
        return times if self.times is None else _rank_among(self.times, times)

    def with_clock(self, steps: Query, engine: RemoteEngine) -> Query:
        """With the columns of `clock_of`. Where there are no distances, all are at 0."""
        dtype, moment = self.column.dtype, nw.col("moment")
        if self.clock is not None:
            clock = engine.backend.uploaded(self.clock, like=steps)
            return engine.backend.joined(steps, clock, ["moment"], is_small=True)
        position = weekday = nw.lit(0.0)
        if isinstance(dtype, pl.Date | pl.Datetime):
            steps = engine.backend.with_seconds(steps, "seconds", "moment")
            position, weekday = nw.col("seconds") / SECONDS_A_DAY, moment.dt.weekday()
        elif dtype.is_numeric():
            position = moment
        return steps.with_columns(
            position=position.cast(nw.Float64), weekday=weekday.cast(nw.Float64)
        )


def _rank_among(times: pl.Series, values: pl.Series) -> pl.Series:
    """A value that lies between two of the sorted times gets the half between their ranks."""
    before, up_to = (
        times.search_sorted(values, side).cast(pl.Float64) for side in ("left", "right")
    )
    return (before + up_to - 1) / 2
