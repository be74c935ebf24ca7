"""The rules on a column of times: that text sorts as time does, and that steps are even."""

from __future__ import annotations

import datetime as dt
from collections.abc import Mapping
from itertools import pairwise

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats
from frame_metrics._core.columns import Column
from frame_metrics._core.errors import listing, quote, warn
from frame_metrics._core.terms import Term, greatest, least, number, where
from frame_metrics._evaluation.evaluation import Evaluation

# Calendar months, days around a change of the clocks and 4-4-5 retail months differ by no more
# than this. A step over an absent row is about twice another.
EVEN_ENOUGH = 1.25
FRIDAY = 5
SECONDS_A_DAY = 86_400


def is_unordered_text(column: Column) -> bool:
    """Whether the alphabet sorts it, and not an order that its type declares."""
    return isinstance(column.dtype, pl.String | pl.Categorical)


def read_text_times(column: Column, values: pl.Series) -> pl.DataFrame | None:
    """Each distinct `text` and its `time`. None, with a warning, if text order is not time's."""
    texts = values.cast(pl.String).drop_nulls().unique().sort().to_list()
    way_out = "Convert it to dates or numbers, or to an ordered type such as an Enum."
    times = []
    for text in texts:
        try:
            times.append(_from_iso(text))
        except ValueError:
            warn(
                f"{column} holds text such as {quote(text)}, which is no ISO date or time, so "
                f"the rows are put in the order of the alphabet. {way_out}"
            )
            return None
    # Times compare as moments where they have an offset, but have their weekday on the clock.
    moments = [time if time.tzinfo else time.replace(tzinfo=dt.UTC) for time in times]
    for place, (earlier, later) in enumerate(pairwise(moments)):
        if later < earlier:
            warn(
                f"{column} holds text, in which {quote(texts[place])} sorts before "
                f"{quote(texts[place + 1])} although it is the later time. {way_out}"
            )
            return None
    has_one_offset = len({time.utcoffset() for time in times}) <= 1
    if not has_one_offset:
        times = [moment.astimezone(moments[0].tzinfo) for moment in moments]
    table = {"text": texts, "time": [time.replace(tzinfo=None) for time in times]}
    return pl.DataFrame(table, {"text": pl.String, "time": pl.Datetime("us")})


def _from_iso(text: str) -> dt.datetime:
    """Python reads all of ISO 8601 but a bare year, a month and a time of day."""
    if text[2:3] == ":":
        return dt.datetime.fromisoformat(f"2000-01-03T{text}")
    completion = {4: "-01-01", 7: "" if "W" in text else "-01"}.get(len(text), "")
    return dt.datetime.fromisoformat(text + completion)


def clock_of(times: pl.Series) -> dict[str, pl.Series]:
    """Each time's `position` on its axis, in days where it is a time, and its `weekday` or 0."""
    has_weekday = isinstance(times.dtype, pl.Date | pl.Datetime)
    if times.dtype.is_temporal():
        # Counted from the first, so that the finest steps keep their digits.
        position = (times - times.head(1)).dt.total_days(fractional=True)
    else:
        position = (times.to_physical() if times.dtype == pl.Enum else times).cast(pl.Float64)
    weekday = times.dt.weekday() if has_weekday else pl.zeros(len(times), eager=True)
    return {"position": position, "weekday": weekday.cast(pl.Float64)}


def has_distances(dtype: pl.DataType) -> bool:
    return dtype.is_numeric() or dtype.is_temporal() or dtype == pl.Enum


def step_extremes(has_step: Term) -> dict[str, Term]:
    """Aggregates of a series with the columns `step`, `weekday` and `weekday_before`."""
    step, weekday, before = map(number, ("step", "weekday", "weekday_before"))
    working_step = where(before.eq(FRIDAY) & weekday.eq(1), step - 2, step)
    return {
        "shortest": least(step, has_step),
        "longest": greatest(step, has_step),
        "shortest_working": least(working_step, has_step),
        "longest_working": greatest(working_step, has_step),
        "latest_weekday": greatest(where(before > weekday, before, weekday), has_step),
    }


def warn_of_uneven_steps(
    column: Column, evaluation: Evaluation, extremes: Mapping[str, Floats]
) -> None:
    """`extremes` has each of `step_extremes` for each series, NaN for one without a step."""
    is_uneven = extremes["longest"] > EVEN_ENOUGH * extremes["shortest"]
    is_even_on_working_days = (extremes["latest_weekday"] <= FRIDAY) & (
        extremes["longest_working"] <= EVEN_ENOUGH * extremes["shortest_working"]
    )
    uneven = np.flatnonzero(is_uneven & ~is_even_on_working_days)
    if not len(uneven):
        return
    is_in_days = column.dtype.is_temporal() or is_unordered_text(column)
    shortest, longest = (
        _as_text(extremes[end][uneven[0]], is_in_days) for end in ("shortest", "longest")
    )
    # The groups of a bare expression have no keys that the caller would know.
    series = ""
    if keys := evaluation.key_values()[uneven[0]]:
        others = f" and {len(uneven) - 1:,} more" if len(uneven) > 1 else ""
        series = f" in the series {listing(keys)}{others}"
    warn(
        f"{column} is unevenly spaced{series}, with steps from {shortest} to {longest}. A season "
        "is counted in rows, so an absent row shifts it. Give each absent time a row with a "
        "missing truth. If the steps are meant to be uneven, order by a number for each row."
    )


def _as_text(step: float, is_in_days: bool) -> str:
    if not is_in_days or step >= dt.timedelta.max.days:
        return f"{step:g}"
    duration = dt.timedelta(milliseconds=round(step * SECONDS_A_DAY * 1000))
    return str(duration).removesuffix(", 0:00:00")
