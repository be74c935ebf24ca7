"""`fm.window`, a key of calendar or rolling windows, and the arithmetic of its durations."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Any, Literal

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Ints
from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError, quote, require_choice
from frame_metrics._core.settings import require_room
from frame_metrics._engines.grain import Grain

DAY = 86_400_000_000
# Every time zone is a whole number of these from UTC.
QUARTER_HOUR = 900_000_000
# Each unit of polars' durations, as so many of a unit that has no exact length in another.
_UNITS = {
    "us": ("us", 1),
    "ms": ("us", 1000),
    "s": ("us", 1_000_000),
    "m": ("us", 60_000_000),
    "h": ("us", 3_600_000_000),
    "d": ("d", 1),
    "w": ("w", 1),
    "mo": ("mo", 1),
    "q": ("mo", 3),
    "y": ("mo", 12),
    "i": ("i", 1),
}
_PART = re.compile(r"(\d+)([a-z]+)")


@dataclass(frozen=True, eq=False, repr=False)
class Window:
    """What `fm.window` returns."""

    time: Any
    every: str
    period: str
    label: str

    def __repr__(self) -> str:
        return f"window({self.time!r}, {self.every!r}, {self.period!r}, label={self.label!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(window, label=self.label), (self.time, self.every, self.period)  # type: ignore[arg-type]

    def grain(self, time: Column) -> Grain:
        """The steps in which rows are summed. No window starts or ends inside one."""
        parts = [*_parts(self.every), *_parts(self.period)]
        units = {unit for unit, _ in parts}
        self._require_times(time, units)
        if units in ({"mo"}, {"w"}):
            return Grain(1, units.pop())
        if units == {"i"}:
            return Grain(math.gcd(*(count for _, count in parts)), "i")
        if "us" not in units:
            return Grain(1, "d")
        lengths = [count if unit == "us" else DAY for unit, count in parts]
        is_zoned = getattr(time.dtype, "time_zone", None) is not None
        return Grain(math.gcd(*lengths, QUARTER_HOUR if is_zoned else 0), "us")

    def covering(self, steps: pl.Series) -> tuple[pl.Series, Ints, Ints]:
        """Every window's label. For each step, its first window and the one after its last.

        Rows without a time have a last window of their own, whose label is null.
        """
        starts, ends = self._bounds(steps.drop_nulls())
        moments = steps.to_physical().fill_null(0).to_numpy()
        first = np.searchsorted(ends.to_physical().to_numpy(), moments, "right")
        end = np.searchsorted(starts.to_physical().to_numpy(), moments, "right")
        untimed = steps.is_null().to_numpy()
        first[untimed], end[untimed] = len(starts), len(starts) + 1
        labels = starts if self.label == "left" else ends
        if labels.is_duplicated().any():
            raise MetricsError(
                f"several windows of {quote(self.period)} end on the same last day of a month, so "
                'their ends cannot tell them apart. Use label="left", or a period such as "30d".'
            )
        return labels.extend_constant(None, 1), first, end

    def _bounds(self, steps: pl.Series) -> tuple[pl.Series, pl.Series]:
        if steps.is_empty():
            return steps, steps
        outer = steps.gather([steps.arg_min(), steps.arg_max()])  # type: ignore[list-item]
        self._require_room(outer)
        if steps.dtype.is_integer():
            every, period = (sum(n for _, n in _parts(own)) for own in (self.every, self.period))
            starts = pl.int_range(outer[0] // every * every, outer[1] + 1, every, eager=True)
            return starts, starts + period
        time = pl.col("time")
        between = pl.date_range if steps.dtype == pl.Date else pl.datetime_range
        every_start = between(time.first().dt.truncate(self.every), time.last(), self.every)
        starts = outer.to_frame("time").select(every_start).to_series().cast(steps.dtype)
        # An hour that a clock skips or repeats could make an end fall.
        ends = starts.dt.offset_by(self.period).to_physical().cum_max().cast(steps.dtype)
        return starts, ends

    def _require_room(self, outer: pl.Series) -> None:
        lengths = {"i": 1, "us": 1, "d": DAY, "w": 7 * DAY, "mo": 30 * DAY}
        every = sum(count * lengths[unit] for unit, count in _parts(self.every))
        first, last = outer if outer.dtype.is_integer() else outer.dt.epoch("us")
        way_out = f"it has a window every {self.every} from {outer[0]} to {outer[1]}."
        require_room((last - first) // every, 10, f"{way_out} Take longer steps, or fewer times.")

    def _require_times(self, time: Column, units: set[str]) -> None:
        if time.dtype.is_integer():
            if units != {"i"}:
                raise MetricsError(
                    f'{time} holds whole numbers, so its windows are counted in steps, as "7i". '
                    "If these are times, convert them to dates or datetimes."
                )
        elif not isinstance(time.dtype, pl.Date | pl.Datetime):
            raise MetricsError(
                f"{time} holds {time.kind}, but a window needs dates, datetimes or whole numbers. "
                "Convert it first, as with str.to_datetime or pd.to_datetime."
            )
        elif "i" in units:
            raise MetricsError(f'{time} holds times, so its windows need a duration such as "1d".')
        elif time.dtype == pl.Date and "us" in units:
            raise MetricsError(f'{time} holds dates, so its windows are whole days, such as "1d".')


def window(
    time: Any,
    every: str | timedelta,
    period: str | timedelta | None = None,
    *,
    label: Literal["left", "right"] = "left",
) -> Window:
    """Calendar or rolling windows, as a key for `by`. It is named after its column.

    Windows are closed on the left. They run from the first row's to the last row's, for every other
    key, and an empty one keeps its row with `n = 0`.

    Args:
        time: a column of dates or datetimes, or of whole numbers.
        every: how often a window starts, as a polars duration: "1h", "1d", "1w", "1mo", or "7i".
        period: how long it lasts. By default until the next one starts.
        label: whether the key is a window's start or its end.

    Examples:
        >>> from datetime import date
        >>> days = [date(2026, 3, day) for day in (1, 2, 4)]
        >>> df = pl.DataFrame({"day": days, "y": 0, "p": [1, 3, 8]})
        >>> df.metrics.mae("y", "p", by=fm.window("day", "1d"))["mae"].to_list()
        [1.0, 3.0, None, 8.0]
        >>> df.metrics.mae("y", "p", by=fm.window("day", "1d", "2d"))["mae"].to_list()
        [2.0, 3.0, 8.0, 8.0]
    """
    require_choice("label", label, ("left", "right"))
    step = _as_duration("every", every)
    if len({unit for unit, _ in _parts(step)}) > 1:
        try:
            pl.Series([datetime.min]).dt.truncate(step)
        except pl.exceptions.PolarsError:
            raise MetricsError(
                f'every={quote(step)} mixes units of the calendar. Give it in one, such as "36h".'
            ) from None
    return Window(time, step, step if period is None else _as_duration("period", period), label)


window.__module__ = "frame_metrics"


def _as_duration(argument: str, given: object) -> str:
    text = given
    if isinstance(given, timedelta):
        days, rest = divmod(given // timedelta(microseconds=1), DAY)
        text = f"{days * DAY + rest}us" if rest else f"{days}d"
    if isinstance(text, str) and not _PART.sub("", text):
        found = _PART.findall(text)
        if all(unit in _UNITS for _, unit in found) and any(int(count) for count, _ in found):
            return text
    raise MetricsError(
        f'{argument} must be a positive polars duration, such as "15m", "1h", "1d", "1w" or "1mo", '
        f"not {quote(given)}."
    )


def _parts(duration: str) -> list[tuple[str, int]]:
    return [
        (_UNITS[unit][0], int(count) * _UNITS[unit][1]) for count, unit in _PART.findall(duration)
    ]
