"""Where the windows over some times start and end."""

from __future__ import annotations

from dataclasses import dataclass

import polars as pl

from frame_metrics._core.settings import CELLS_A_GROUP, require_room
from frame_metrics._core.times.durations import HOUR, Duration
from frame_metrics._core.times.zones import QUARTER_HOUR, first_moments, local_clock, zone_of


@dataclass(frozen=True)
class Schedule:
    """How often a window comes, how long it lasts, and which end names it."""

    every: Duration
    period: Duration
    is_named_by_end: bool

    @property
    def divides_hours(self) -> bool:
        """Then windows keep both their length and the local clock when the clocks change."""
        return self.every.parts.keys() == {"us"} and HOUR % self.every.length == 0

    def bounds(self, times: pl.Series) -> tuple[pl.Series, pl.Series]:
        """The start and the end of each window. Neither ever falls.

        The times are whole numbers or a local clock. If windows divide hours, they may have a zone.
        """
        if not times.count():
            return times.clear(), times.clear()
        edges = self._edges(times.gather([times.arg_min(), times.arg_max()]))  # type: ignore[list-item]
        starts, ends = edges[:-1], edges[1:]
        if self.period.parts == self.every.parts:
            return starts, ends
        if self.is_named_by_end and self.period.length > self.every.length:
            return _shifted(ends, self.period, -1), ends
        return starts, _shifted(starts, self.period, 1)

    def _edges(self, outer: pl.Series) -> pl.Series:
        """Each multiple of `every`, from the last up to the first time to the first after all."""
        (first, last), length = outer.to_physical(), self.every.length
        shown = outer.cast(pl.String).str.strip_suffix(".000000").str.strip_suffix(" 00:00:00")
        require_room(
            (last - first) // length,
            CELLS_A_GROUP,
            f"it has a window every {self.every.text} from {shown[0]} to {shown[1]}. "
            "Take longer steps, or fewer times.",
        )
        if outer.dtype.is_integer() or zone_of(outer.dtype):
            start = first - (first + _offset(outer)) % length
            return pl.int_range(start, last + length + 1, length, eager=True).cast(outer.dtype)
        every, time = self.every.text, pl.first()
        edges = pl.datetime_range(time.first().dt.truncate(every), time.last(), every)
        starts = outer.to_frame().select(edges).to_series()
        return starts.append(starts.tail(1).dt.offset_by(every))


def _offset(times: pl.Series) -> int:
    """How far the first time's clock is ahead of UTC, in the steps in which moments are summed."""
    if not zone_of(times.dtype):
        return 0
    offset: int = (local_clock(times).to_physical() - times.to_physical())[0]
    return offset // QUARTER_HOUR * QUARTER_HOUR


def _shifted(times: pl.Series, duration: Duration, sign: int) -> pl.Series:
    """Days and months move on the local calendar, and hours by their length."""
    parts, zone = duration.parts, zone_of(times.dtype)
    fixed = parts.pop("us", 0) + parts.pop("i", 0)
    if parts:
        calendar = "".join(f"{count}{unit}" for unit, count in parts.items())
        clock = local_clock(times).dt.offset_by(calendar if sign > 0 else f"-{calendar}")
        times = first_moments(clock, zone) if zone else clock
    # A repeated hour, or the end of a short month, could make a bound fall.
    return (times.to_physical() + sign * fixed).cum_max().cast(times.dtype)
