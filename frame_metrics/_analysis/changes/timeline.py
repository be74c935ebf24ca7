"""Which period each of an engine's groups lies in, and when each period starts and ends."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Ints
from frame_metrics._core.columns import Column
from frame_metrics._core.times.durations import DAY
from frame_metrics._core.times.numbers import spelling_of
from frame_metrics._engines.factorize import factorize
from frame_metrics._evaluation.cutting import Cutting
from frame_metrics._evaluation.window import Window
from frame_metrics._hosts.selection import Selection

# The place of rows that have no time.
UNTIMED = -1


@dataclass(frozen=True)
class Spans:
    """The periods from the first row's to the last row's, with the empty ones."""

    # The period of each of the engine's groups.
    place: Ints
    # Each period's first and last day, instant or number.
    start: pl.Series
    end: pl.Series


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

    @property
    def cycle(self) -> int:
        """How many periods make the day or the week whose rhythm they would show, or else 1."""
        length = self.cutting.schedule.every.length if self.cutting else 0
        if length == DAY:
            return 7
        return DAY // length if DAY // 24 <= length < DAY and DAY % length == 0 else 1

    def spans(self, keys: pl.DataFrame) -> Spans:
        steps = keys[self.steps.alias]
        if self.cutting is None:
            codes, times = factorize(steps)
            return Spans(np.where(codes < times.count(), codes, UNTIMED), *[times.drop_nulls()] * 2)
        by_end = replace(self.cutting.schedule, is_named_by_end=True)
        starts, place, _ = self.cutting.covering(steps)
        stops, place_by_end, _ = replace(self.cutting, schedule=by_end).covering(steps)
        # Where the clock skips a period, the two kinds of label may not pair off.
        stops = starts.clone().scatter(place, stops.gather(place_by_end))
        start, end = self._as_given(steps, starts.head(-1), stops.head(-1))
        return Spans(np.where(place < len(start), place, UNTIMED), start, end)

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
