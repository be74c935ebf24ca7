"""The errors of the naive forecast, found in the engine. Each series is the work of one task."""

from __future__ import annotations

import narwhals.stable.v2 as nw
import numpy as np
import polars as pl

from frame_metrics._arrays import Floats
from frame_metrics._columns import GROUP
from frame_metrics._remote.backend import Query
from frame_metrics._remote.rows import RemoteRows
from frame_metrics._remote.terms import Translation
from frame_metrics._summaries import times
from frame_metrics._summaries.naive_forecast import NaiveErrorsOf
from frame_metrics._terms import greatest, least, number, total

# Times held as text are read on the driver. Of more, only so many are checked, and not their steps.
MOST_TEXTS = 100_000


def naive_errors(request: NaiveErrorsOf, rows: RemoteRows) -> tuple[Floats, Floats]:
    sample, time = request.sample, request.order_by
    # This pass runs the checks, and finds the groups.
    rows.total(sample.n)
    at_a_time = {
        "truth": least(sample.truth.number, sample.used),
        "highest": greatest(sample.truth.number, sample.used),
        "weight": total(sample.row_weight, sample.used),
    }
    # Rows without a time stay for the witnesses. They sort to one end, and have no truth.
    series = rows.reduced({"moment": time.alias}, at_a_time | rows.witnesses)
    series = _with_clock(series, request, rows)

    def before(name: str, steps: int = 1) -> nw.Expr:
        return nw.col(name).shift(steps).over(*rows.keys, order_by="moment")

    series = series.with_columns(
        earlier=before("truth", request.season),
        position_before=before("position"),
        weekday_before=before("weekday"),
    ).with_columns(
        error=(nw.col("truth") - nw.col("earlier")).abs(),
        step=nw.col("position") - nw.col("position_before"),
    )
    extremes = times.step_extremes(number("step") > 0)
    found = Translation(rows.backend, series, rows.schema, list(extremes.values()))
    weight, error = nw.col("weight"), nw.col("error")
    aggregates = {
        "errors": (weight * error).sum(),
        "weights": nw.when(~error.is_null()).then(weight).sum(),
        "unclear": nw.when(nw.col("truth") != nw.col("highest")).then(nw.col("moment")).min(),
        **{name: found[term] for name, term in extremes.items()},
        **{name: nw.col(name).sum() for name in rows.witnesses},
    }
    series = found.query
    table = rows.numbered(
        series.group_by(rows.keys).agg(**aggregates) if rows.keys else series.select(**aggregates)
    )
    if table["unclear"].count():
        raise request.repeated_time(table.sort(GROUP)["unclear"].drop_nulls()[0])
    steps = {name: rows.by_group(table, name, np.nan) for name in extremes}
    times.warn_of_uneven_steps(time, rows, steps)
    return rows.by_group(table, "errors", 0.0), rows.by_group(table, "weights", 0.0)


def _with_clock(series: Query, request: NaiveErrorsOf, rows: RemoteRows) -> Query:
    """With the columns of `times.clock_of`. Where there are no distances, all are at 0."""
    dtype, moment = request.order_by.dtype, nw.col("moment")
    position = weekday = nw.lit(0.0)
    if isinstance(dtype, pl.Date | pl.Datetime):
        series = rows.backend.with_seconds(series, "seconds", "moment")
        position, weekday = nw.col("seconds") / times.SECONDS_A_DAY, moment.dt.weekday()
    elif dtype.is_numeric():
        position = moment
    elif (clock := _clock_of_distinct_times(series, request, rows)) is not None:
        uploaded = rows.backend.uploaded(clock, like=series)
        return rows.backend.joined(series, uploaded, ["moment"], is_small=True)
    return series.with_columns(position=position.cast(nw.Float64), weekday=weekday.cast(nw.Float64))


def _clock_of_distinct_times(
    series: Query, request: NaiveErrorsOf, rows: RemoteRows
) -> pl.DataFrame | None:
    time = request.order_by
    distinct = rows.backend.collected(
        series.select("moment").drop_nulls().unique().head(MOST_TEXTS + 1)
    )
    moments = values = distinct["moment"].cast(time.dtype)
    if times.is_unordered_text(time):
        if (read := times.read_text_times(time, moments)) is None:
            return None
        moments, values = read["text"], read["time"]
    if not 0 < len(values) <= MOST_TEXTS or not times.has_distances(values.dtype):
        return None
    return pl.DataFrame({"moment": moments, **times.clock_of(values)})
