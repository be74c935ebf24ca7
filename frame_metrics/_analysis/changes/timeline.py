"""Which period each of an engine's groups lies in, and when each period starts and ends."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Ints
from frame_metrics._core.columns import Column
from frame_metrics._core.times.durations import DAY, Duration
from frame_metrics._core.times.numbers import spelling_of
from frame_metrics._core.times.zones import local_clock
from frame_metrics._engines.factorize import factorize
from frame_metrics._evaluation.cutting import Cutting
from frame_metrics._evaluation.window import Window
from frame_metrics._hosts.selection import Selection

# The place of rows that have no time.
UNTIMED = -1


@dataclass(frozen=True)
class Calendar:
    """What periods may share besides being neighbours, as a number for each period."""

    # The weekday of a day, or the time of day of a shorter period.
    phase: Ints | None = None
    # The day of a shorter period.
    day: Ints | None = None

    @classmethod
    def of(cls, starts: pl.Series, every: Duration) -> Calendar:
        if not starts.dtype.is_temporal() or every.length > DAY:
            return cls()
        day, time = np.divmod(local_clock(starts).dt.epoch("us").to_numpy(), DAY)
        return cls(day % 7) if every.length == DAY else cls(time, day)


@dataclass(frozen=True)
class Spans:
    """The periods from the first row's to the last row's, with the empty ones."""

    # The period of each of the engine's groups.
    place: Ints
    # Each period's first and last day, instant or number.
    start: pl.Series
    end: pl.Series
    calendar: Calendar


@dataclass(frozen=True)
class Timeline:
    steps: Column
    # Without one, each distinct time is a period.
    cutting: Cutting | None = None

    @classmethod
    def of(cls, selection: Selection, key: object) -> Timeline:
        """`key` is a window, or a column of times."""
        if isinstance(key, Window):
            return cls(*selection.split_steps(key))
        return cls(selection.split_times(key))

    def spans(self, keys: pl.DataFrame) -> Spans:
        steps = keys[self.steps.alias]
        if self.cutting is None:
            codes, times = factorize(steps)
            times = times.drop_nulls()
            return Spans(np.where(codes < len(times), codes, UNTIMED), times, times, Calendar())
        by_end = replace(self.cutting.schedule, is_named_by_end=True)
        starts, place, _ = self.cutting.covering(steps)
        stops, place_by_end, _ = replace(self.cutting, schedule=by_end).covering(steps)
        # Where the clock skips a period, the two kinds of label may not pair off.
        stops = starts.clone().scatter(place, stops.gather(place_by_end))
        start, end = self._as_given(steps, starts.head(-1), stops.head(-1))
        calendar = Calendar.of(starts.head(-1), by_end.every)
        return Spans(np.where(place < len(start), place, UNTIMED), start, end, calendar)

    def _as_given(
        self, steps: pl.Series, starts: pl.Series, stops: pl.Series
    ) -> tuple[pl.Series, pl.Series]:
        """With ends that lie inside their periods. Numbers such as 20250106 stay numbers."""
        if spelling := spelling_of(steps):
            if stops.dtype.is_integer():
                starts, stops = spelling.read(starts), spelling.read(stops)
            ends = stops.cast(pl.Datetime("us")).dt.offset_by("-1us")
            return spelling.write(starts.cast(ends.dtype)), spelling.write(ends)
        dtype = pl.Int64() if steps.dtype.is_integer() else starts.dtype
        return starts.cast(dtype), (stops.to_physical() - 1).cast(dtype)
