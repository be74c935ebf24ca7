"""`fm.window`, a key of calendar or rolling windows."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Any, Literal

import polars as pl

from frame_metrics._core.errors import MetricsError, quote, require_choice
from frame_metrics._core.times.durations import Duration
from frame_metrics._core.times.windows import Schedule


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

    @property
    def schedule(self) -> Schedule:
        return Schedule(Duration(self.every), Duration(self.period), self.label == "right")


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
        time: a column of dates, datetimes, ISO 8601 text or whole numbers.
        every: how often a window starts, as a polars duration: "1h", "1d", "1w", "1mo", or "7i".
        period: how long it lasts. By default until the next one starts.
        label: whether the key is a window's start or its end. With "right", rolling windows look
            back from their end, so that the last one ends with the data.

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
    step = Duration.of("every", every)
    if len(step.parts) > 1:
        try:
            pl.Series([datetime.min]).dt.truncate(step.text)
        except pl.exceptions.PolarsError:
            raise MetricsError(
                f"every={quote(step.text)} mixes units of the calendar. Give it in one, such as "
                '"36h".'
            ) from None
    length = step if period is None else Duration.of("period", period)
    return Window(time, step.text, length.text, label)


window.__module__ = "frame_metrics"
