"""A window over one column: the steps in which rows are summed, and the windows of each step."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Ints
from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError, quote
from frame_metrics._core.times.durations import DAY, HOUR, MINUTE, Duration
from frame_metrics._core.times.numbers import spelling_of, whole_numbers
from frame_metrics._core.times.text import WITH_A_CLOCK, WITH_SECONDS, text_as_times
from frame_metrics._core.times.windows import Schedule
from frame_metrics._core.times.zones import QUARTER_HOUR, first_moments, local_clock, zone_of
from frame_metrics._engines.factorize import factorize
from frame_metrics._engines.grain import (
    NOT_WHOLE,
    CalendarGrain,
    ClockGrain,
    Grain,
    NumberGrain,
    TextGrain,
)

# Calendar windows refuse numbers that spell no date. One step this wide keeps their groups few.
_ALL_NUMBERS = 10**18


@dataclass(frozen=True)
class Cutting:
    """Windows are cut on the local clock, which follows the host's rules of time zones."""

    time: Column
    schedule: Schedule
    # The zone of the windows' labels. Without one they show the local clock.
    zone: str | None
    # Whether to sum by day, and short windows by hour, to see how much of a window has rows.
    is_fine: bool = False

    def __post_init__(self) -> None:
        time, units = self.time, self._units
        is_calendar = isinstance(time.dtype, pl.Date | pl.Datetime) or time.kind == "text"
        if not is_calendar and not (time.dtype.is_integer() or time.dtype.is_float()):
            raise MetricsError(
                f"{time} holds {time.kind}, but a window needs dates, datetimes, whole numbers or "
                "ISO 8601 text. Convert it first."
            )
        if "i" in units and is_calendar:
            raise MetricsError(f'{time} holds times, so its windows need a duration such as "1d".')
        if "i" in units and len(units) > 1:
            raise MetricsError('give every and period both as counts, as "7i", or both as times.')
        self._require_clock(time.dtype)

    @property
    def grain(self) -> Grain:
        """The steps in which to sum the rows. No window starts or ends inside a step."""
        units, size = self._units, self._common_length
        if self.time.dtype.is_numeric():
            return NumberGrain(size if "i" in units else _ALL_NUMBERS, self.time.dtype.is_float())
        if self.time.kind == "text":
            if "us" not in units:
                return TextGrain(WITH_A_CLOCK)
            return TextGrain(WITH_SECONDS if size % MINUTE == 0 else "^()")
        if self.is_fine and self.time.dtype != pl.Date and self.schedule.period.length <= DAY:
            size, units = math.gcd(size, HOUR), {"us"}
        if "us" not in units:
            return CalendarGrain(units.pop() if len(units) == 1 and not self.is_fine else "d")
        if self._counts_moments:
            return ClockGrain(math.gcd(size, QUARTER_HOUR), is_local=False)
        return ClockGrain(size, is_local=True)

    def covering(self, steps: pl.Series) -> tuple[pl.Series, Ints, Ints]:
        """Every window's label. For each step, its first window and the one after its last.

        Rows without a time lie in one extra window at the end, whose label is null.
        """
        codes, distinct = factorize(steps)
        times, labels, lows, highs = self._laid_out(distinct)
        moments = times.to_physical().fill_null(0).to_numpy()
        first, end = (np.searchsorted(bounds, moments, "right") for bounds in (highs, lows))
        untimed = times.is_null().to_numpy()
        first[untimed], end[untimed] = len(labels), len(labels) + 1
        return labels.extend_constant(None, 1), first[codes], end[codes]

    def starts_around(self, steps: pl.Series, time: pl.Series) -> tuple[pl.Series, int]:
        """Where each window starts, and how many end before a time, given as a Series of one."""
        distinct = factorize(steps)[1]
        times, _, lows, highs = self._laid_out(distinct)
        starts, moment = pl.Series(lows).cast(times.dtype), whole_numbers(time)
        if starts.is_empty():
            return starts, 0
        if times.dtype.is_temporal():
            spelling = spelling_of(distinct) or spelling_of(time)
            read = spelling.read(time) if spelling and len(moment) else time
            moment = self._on_axis(read) if read.dtype.is_temporal() else read.clear()
        if not moment.count():
            holds = "times" if times.dtype.is_temporal() else "whole numbers"
            raise MetricsError(
                f"{self.time} holds {holds}, so {time.name} must be one too, not {quote(time[0])}."
            )
        return starts, int(np.searchsorted(highs, moment.to_physical()[0], "right"))

    def _on_axis(self, time: pl.Series) -> pl.Series:
        """As `_times` gives the steps. A time without a zone is on the column's clock."""
        if self.zone and zone_of(time.dtype):
            time = time.dt.convert_time_zone(self.zone)
        if not self._counts_moments:
            time = local_clock(time)
        elif not zone_of(time.dtype):
            time = first_moments(local_clock(time), str(self.zone))
        return time.dt.cast_time_unit("us")

    def _laid_out(self, distinct: pl.Series) -> tuple[pl.Series, pl.Series, Ints, Ints]:
        """Some distinct steps as times, and each window's label, start and end."""
        if self.time.dtype.is_float() and (distinct <= NOT_WHOLE).any():
            name = quote(self.time.name)
            raise MetricsError(
                f"{self.time} holds numbers that are not whole, but a window needs dates, "
                "datetimes, whole numbers or ISO 8601 text. Convert it to times, or round it down "
                f"with pl.col({name}).floor() in polars or df[{name}] // 1 in pandas."
            )
        times, schedule, spelling = distinct, self.schedule, spelling_of(distinct)
        if spelling and "i" in self._units:
            step = Duration(spelling.step)
            every, period = (step.repeated(n.length) for n in (schedule.every, schedule.period))
            times = local_clock(spelling.read(distinct))
            schedule = replace(schedule, every=every, period=period)
        elif "i" not in self._units:
            times = self._times(distinct)
        starts, ends = schedule.bounds(times)
        labels = ends if schedule.is_named_by_end else starts
        if "i" not in self._units:
            labels = self._as_given(labels)
        elif spelling:
            labels = spelling.write(labels)
        return times, *_one_for_each_label(labels, starts, ends)

    @property
    def _units(self) -> set[str]:
        return {*self.schedule.every.parts, *self.schedule.period.parts}

    @property
    def _common_length(self) -> int:
        parts = [*self.schedule.every.parts.items(), *self.schedule.period.parts.items()]
        return math.gcd(*(count if unit in ("us", "i") else DAY for unit, count in parts))

    @property
    def _counts_moments(self) -> bool:
        """Whether steps follow UTC, so that an hour which the clock repeats has two windows."""
        return self.zone is not None and self.schedule.divides_hours

    def _times(self, steps: pl.Series) -> pl.Series:
        """The steps as datetimes in microseconds."""
        if self._counts_moments:
            return steps.dt.replace_time_zone("UTC").dt.convert_time_zone(str(self.zone))
        if steps.count() and self.time.kind == "text":
            steps = text_as_times(steps, self.time, as_written="us" not in self._units)
        elif steps.count() and steps.dtype.is_integer():
            if not (spelling := spelling_of(steps)):
                raise MetricsError(
                    f"{self.time} holds whole numbers that do not all spell a date, as 20250106 "
                    'does. Count its windows in steps, as "7i", or convert it to times, as with '
                    "pl.from_epoch or pd.to_datetime."
                )
            steps = spelling.read(steps)
        elif not steps.dtype.is_temporal():
            return pl.repeat(None, len(steps), dtype=pl.Datetime("us"), eager=True)
        if steps.dtype == pl.Time:
            raise MetricsError(f"{self.time} holds times of day, but a window needs their dates.")
        self._require_clock(steps.dtype)
        return local_clock(steps).dt.cast_time_unit("us")

    def _require_clock(self, dtype: pl.DataType) -> None:
        if dtype == pl.Date and "us" in self._units:
            raise MetricsError(
                f'{self.time} holds dates, so its windows are whole days, such as "1d".'
            )

    def _as_given(self, labels: pl.Series) -> pl.Series:
        """Labels in the column's dtype. Text and numbers give dates, or datetimes for hours."""
        dtype = self.time.dtype
        if not isinstance(dtype, pl.Datetime):
            return labels if "us" in self._units else labels.dt.date()
        if self.zone and not self._counts_moments:
            labels = first_moments(labels, self.zone)
        return labels.dt.cast_time_unit(dtype.time_unit)


def _one_for_each_label(
    labels: pl.Series, starts: pl.Series, ends: pl.Series
) -> tuple[pl.Series, Ints, Ints]:
    """A window that a clock skips has the label of its neighbour, and becomes part of that."""
    is_first = labels.ne_missing(labels.shift(1))
    is_last = labels.ne_missing(labels.shift(-1))
    starts, ends = starts.filter(is_first), ends.filter(is_last)
    return labels.filter(is_first), starts.to_physical().to_numpy(), ends.to_physical().to_numpy()
