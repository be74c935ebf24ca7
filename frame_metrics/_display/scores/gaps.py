"""Where a line of scores is broken, and which of its points need a dot."""

from __future__ import annotations

from dataclasses import replace

import polars as pl

from frame_metrics._core.times.durations import DAY, HOUR
from frame_metrics._display.metric_facts import facts_of
from frame_metrics._display.reading.spacing import in_order_of_time, offsets_in
from frame_metrics._display.reading.table import Table

# Beyond this many points in a line, their dots would run together.
MOST_DOTS = 40
# A step this many times the shortest one has skipped a time. Months vary by less.
SKIPPED = 1.5
_HAS_SCORE = pl.col("value").is_finite().fill_null(False)
_IS_POINT = _HAS_SCORE & pl.col("place").is_not_null()


def with_gaps(table: Table) -> Table:
    """Adds `has_dot`, `is_alone`, and `gap_start` and `gap_end` where `at` has no score.

    A run of times that a line skips gets one row without a value, which breaks the line.
    """
    data, lines = table.data, [*table.series[:-2], "model", "metric"]
    is_time = data["at"].dtype.is_temporal()
    clock = (data["at"].dt.epoch("us") if is_time else data["at"]).cast(pl.Float64)
    offset = offsets_in(data[table.series[-2]])
    data = _without_empty_counts(data).with_columns(
        place=in_order_of_time(clock, offset), moment=clock - offset, offset=offset
    )
    steps = _steps(data)
    step: float = min(steps, default=0)
    is_short = data["place"].drop_nulls().n_unique() <= MOST_DOTS
    is_gap = pl.col("place").is_not_null() & ~_HAS_SCORE
    data = data.with_columns(
        gap_start=pl.when(is_gap).then(pl.col("place") - step / 2),
        gap_end=pl.when(is_gap).then(pl.col("place") + step / 2),
    )
    # Between irregular times, such as those of events, nothing is known to be absent.
    if is_time and (step == DAY or 2 * (steps < SKIPPED * step).sum() >= len(steps)):
        data = pl.concat([data, _skipped(data, lines, step)], how="diagonal_relaxed")
    data = data.with_columns(is_alone=_is_alone(lines))
    data = data.with_columns(has_dot=_IS_POINT if is_short else pl.col("is_alone"))
    if is_time:
        times = pl.col("place", "gap_start", "gap_end").cast(pl.Int64).cast(pl.Datetime("us"))
        data = data.with_columns(times).with_columns(at="place")
    # The rows that were added have no place among the positions.
    return replace(table, data=data.drop("place", "moment", "offset"), positions=())


def _steps(data: pl.DataFrame) -> pl.Series:
    """The distances between neighbours, except beside a change of the clocks, which bends them."""
    points = data.filter(pl.col("moment").is_finite()).unique("moment").sort("moment")
    steps, is_change = points["moment"].diff(), points["offset"].diff() != 0
    usual = steps.filter(~(is_change | is_change.shift(fill_value=False).fill_null(False)))
    return usual if len(usual) else steps.drop_nulls()


def _without_empty_counts(data: pl.DataFrame) -> pl.DataFrame:
    """A count is 0 in an empty window, which would draw an outage as a score."""
    if "n" not in data.columns:
        return data
    # Any other 0 is a score: `n` is 0 where labels are yet to come, which some metrics do not need.
    known = map(facts_of, data["metric"].unique())
    others = [facts.name for facts in known if facts.is_known and not facts.is_count]
    is_empty = (pl.col("n") == 0) & (pl.col("value") == 0) & ~pl.col("metric").is_in(others)
    scores = [name for name in ("value", "low", "high") if name in data.columns]
    return data.with_columns(pl.when(~is_empty).then(pl.col(scores)))


def _skipped(data: pl.DataFrame, lines: list[str], step: float) -> pl.DataFrame:
    place, following = pl.col("place"), pl.col("following")
    points = data.drop_nulls("place").sort("place")
    points = points.with_columns(
        following=place.shift(-1).over(lines), elapsed=-pl.col("moment").diff(-1).over(lines)
    )
    # Steps of over an hour may keep to the clock, and then last longer when it is put back.
    distance = pl.min_horizontal("elapsed", following - place) if step > HOUR else pl.col("elapsed")
    half = pl.min_horizontal(step / 2, (following - place) / 4)
    return points.filter(distance >= SKIPPED * step).select(
        *lines, place=place + 2 * half, gap_start=place + half, gap_end=following - half
    )


def _is_alone(lines: list[str]) -> pl.Expr:
    """No line or band leads to a score between two gaps, so it needs a dot and a bar."""
    is_joined = _IS_POINT.shift(1, fill_value=False) | _IS_POINT.shift(-1, fill_value=False)
    return _IS_POINT & ~is_joined.over(lines, order_by="place")
