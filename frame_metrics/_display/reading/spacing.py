"""How positions are spaced along an axis: whether evenly, and where the clocks change."""

from __future__ import annotations

import numpy as np
import polars as pl

from frame_metrics._core.times.durations import HOUR, MINUTE

# How far from a whole number of steps rounding may put a number, in steps.
SLACK = 1e-3
# No clock is put back by more. Offsets that differ by more are those of several places.
LARGEST_CLOCK_CHANGE = 2 * HOUR
_OFFSET = r":\d\d(?:\.\d+)? ?(?<sign>[+-])(?<hours>\d\d):?(?<minutes>\d\d)?$"


def are_evenly_spaced(numbers: pl.Series) -> bool:
    """Whether these count steps, as months and horizons do, and so are probably no ids.

    A few may be absent. Any two numbers are evenly spaced, so it takes three.
    """
    distinct = numbers.drop_nulls().unique().sort().cast(pl.Float64).drop_nans().to_numpy()
    if len(distinct) < 3 or not np.isfinite(distinct).all():
        return False
    distances = np.diff(distinct)
    # Long ids can be one float.
    if not distances.all():
        return False
    steps = distances / distances.min()
    skipped = steps.round() - 1
    return bool(
        np.abs(steps - steps.round()).max() < SLACK
        and skipped.sum() < len(steps)
        and np.count_nonzero(skipped) <= max(len(steps) // 4, 1)
    )


def offsets_in(texts: pl.Series) -> pl.Series:
    """In microseconds, the offsets from UTC with which times are written, and 0 for none."""
    sign, hours, minutes = texts.str.extract_groups(_OFFSET).struct.unnest()
    size = hours.cast(pl.Int64) * HOUR + minutes.cast(pl.Int64).fill_null(0) * MINUTE
    return (size * (sign + "1").cast(pl.Int64)).fill_null(0)


def in_order_of_time(clocks: pl.Series, offsets: pl.Series) -> pl.Series:
    """Places on an axis of the local clock, at which a line never turns back. All in microseconds.

    The times of an hour that the clock shows twice are spread between their two neighbours.
    """
    known = clocks.is_not_null()
    if (
        not 0
        < np.ptp(offsets.filter(known).to_numpy() if known.any() else 0)
        <= LARGEST_CLOCK_CHANGE
    ):
        return clocks
    moments = clocks - offsets
    distinct, first = np.unique(moments.filter(known).to_numpy(), return_index=True)
    shown = clocks.filter(known).to_numpy()[first]
    # The clock never shows a time before such a break again, nor has it shown one after it.
    is_break = np.maximum.accumulate(shown)[:-1] < np.minimum.accumulate(shown[::-1])[::-1][1:]
    is_kept = np.append(True, is_break) & np.append(is_break, True)
    is_kept[0] |= not is_kept.any()
    ahead = np.interp(
        moments.fill_null(0).to_numpy(), distinct[is_kept], (shown - distinct)[is_kept]
    )
    return moments + pl.Series(ahead).cast(moments.dtype)
