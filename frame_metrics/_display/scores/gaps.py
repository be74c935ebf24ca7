"""Where a line of scores is broken, and which of its points need a dot."""

from __future__ import annotations

from dataclasses import replace

import polars as pl

from frame_metrics._core.times.durations import DAY
from frame_metrics._display.reading.table import Table

# Beyond this many points in a line, their dots would run together.
MOST_DOTS = 40
# A step this many times the shortest one has skipped a time. Months, and days on which clocks
# change, vary by less.
SKIPPED = 1.5
_HAS_SCORE = pl.col("value").is_finite().fill_null(False)


def with_gaps(table: Table) -> Table:
    """Adds `has_dot`, and the `gap_start` and `gap_end` of each stretch of `at` without a score.

    A run of times that a line skips gets one row without a value, which breaks the line.
    """
    data, lines = table.data, [*table.series[:-2], "model", "metric"]
    is_time = data["at"].dtype.is_temporal()
    place = pl.col("at").dt.epoch("us") if is_time else pl.col("at")
    data = _without_empty_counts(data).with_columns(place=place.cast(pl.Float64))
    steps = data["place"].filter(data["place"].is_finite()).unique().sort().diff().drop_nulls()
    step: float = min(steps, default=0)
    is_gap = pl.col("place").is_not_null() & ~_HAS_SCORE
    data = data.with_columns(
        gap_start=pl.when(is_gap).then(pl.col("place") - step / 2),
        gap_end=pl.when(is_gap).then(pl.col("place") + step / 2),
    )
    # Between irregular times, such as those of events, nothing is known to be absent.
    if is_time and (step == DAY or 2 * (steps < SKIPPED * step).sum() >= len(steps)):
        data = pl.concat([data, _skipped(data, lines, step)], how="diagonal_relaxed")
    data = data.with_columns(has_dot=_has_dot(lines, len(steps) < MOST_DOTS))
    if is_time:
        times = pl.col("place", "gap_start", "gap_end").cast(pl.Int64).cast(pl.Datetime("us"))
        data = data.with_columns(times).with_columns(at="place")
    # The rows that were added have no place among the positions.
    return replace(table, data=data.drop("place"), positions=())


def _without_empty_counts(data: pl.DataFrame) -> pl.DataFrame:
    """A count is 0 in an empty window, which would draw an outage as a score."""
    if "n" not in data.columns:
        return data
    is_empty = (pl.col("n") == 0) & (pl.col("value") == 0)
    scores = [name for name in ("value", "low", "high") if name in data.columns]
    return data.with_columns(pl.when(~is_empty).then(pl.col(scores)))


def _skipped(data: pl.DataFrame, lines: list[str], step: float) -> pl.DataFrame:
    place, following = pl.col("place"), pl.col("following")
    points = data.drop_nulls("place").sort("place").select(*lines, place)
    points = points.with_columns(following=place.shift(-1).over(lines))
    return points.filter(following - place >= SKIPPED * step).select(
        *lines, place=place + step, gap_start=place + step / 2, gap_end=following - step / 2
    )


def _has_dot(lines: list[str], is_short: bool) -> pl.Expr:
    """No line leads to a score between two gaps, so it has a dot however many points there are."""
    is_point = _HAS_SCORE & pl.col("place").is_not_null()
    if is_short:
        return is_point
    is_joined = is_point.shift(1, fill_value=False) | is_point.shift(-1, fill_value=False)
    return is_point & ~is_joined.over(lines, order_by="place")
