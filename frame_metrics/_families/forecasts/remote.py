"""The errors of the naive forecast, found in Spark or DuckDB. Each series is one task's work."""

from __future__ import annotations

from collections.abc import Mapping

import narwhals.stable.v2 as nw
import numpy as np
import polars as pl

from frame_metrics._core.columns import GROUP
from frame_metrics._core.terms import greatest, least, number, total
from frame_metrics._engines.remote.backend import Query
from frame_metrics._engines.remote.engine import RemoteEngine
from frame_metrics._engines.remote.terms import Translation
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.implementations import implements
from frame_metrics._families.forecasts import times
from frame_metrics._families.forecasts.history import FirstTimesOf
from frame_metrics._families.forecasts.naive_forecast import (
    NaiveErrors,
    NaiveErrorsOf,
    NaiveErrorsUpTo,
    WholeSeries,
)
from frame_metrics._families.forecasts.timelines import repeated_time

# Times held as text are read on the driver. Of more, only so many are checked, and not their steps.
MOST_TEXTS = 100_000
SUMS = NaiveErrors._fields


@implements(FirstTimesOf, RemoteEngine)
def first_times(request: FirstTimesOf, evaluation: Evaluation, engine: RemoteEngine) -> pl.Series:
    # What is scheduled runs the checks, and finds the groups.
    evaluation.run_pending()
    controls = engine.controls
    found = Translation(
        engine.backend, engine.query, engine.schema, [request.among, *controls.values()]
    )
    aggregates = {
        "time": nw.when(found[request.among]).then(nw.col(request.order_by.alias)).min(),
        **{name: found[term] for name, term in controls.items()},
    }
    table = _by_group(found.query, aggregates, engine).cast({"time": request.order_by.dtype})
    return FirstTimesOf.by_group(table, evaluation.n_groups)


@implements(NaiveErrorsOf, RemoteEngine)
def naive_errors(
    request: NaiveErrorsOf, evaluation: Evaluation, engine: RemoteEngine
) -> WholeSeries:
    time, moment = request.order_by, nw.col("moment")
    steps = _with_clock(_steps(request, evaluation, engine), request, engine)
    steps = steps.with_columns(
        position_before=_before("position", engine), weekday_before=_before("weekday", engine)
    ).with_columns(step=nw.col("position") - nw.col("position_before"))
    extremes = times.step_extremes(number("step") > 0)
    found = Translation(engine.backend, steps, engine.schema, list(extremes.values()))
    aggregates = {
        **{name: nw.col(name).sum() for name in (*SUMS, *engine.controls)},
        "time": nw.when(~nw.col("truth").is_null()).then(moment).max(),
        "unclear": nw.when(nw.col("truth") != nw.col("highest")).then(moment).min(),
        **{name: found[term] for name, term in extremes.items()},
    }
    table = _by_group(found.query, aggregates, engine).cast({"time": time.dtype})
    if table["unclear"].count():
        unclear = table.sort(GROUP)["unclear"].drop_nulls()[0]
        raise repeated_time(time, unclear, request.by_series)
    by_group = {name: engine.by_group(table, name, np.nan) for name in extremes}
    times.warn_of_uneven_steps(time, evaluation, by_group)
    errors = NaiveErrors(*(engine.by_group(table, name, 0.0) for name in SUMS))
    return WholeSeries(errors, FirstTimesOf.by_group(table, evaluation.n_groups))


@implements(NaiveErrorsUpTo, RemoteEngine)
def naive_errors_up_to(
    request: NaiveErrorsUpTo, evaluation: Evaluation, engine: RemoteEngine
) -> NaiveErrors:
    """Each cutoff joins its series as one more row, where a running sum passes it."""
    # This checks the times.
    evaluation.summary(request.naive)
    steps = _steps(request.naive, evaluation, engine).filter(~nw.col("moment").is_null())
    asked = pl.DataFrame({"moment": request.cutoffs, "asked": np.arange(len(request.group))})
    if engine.keys:
        asked = asked.hstack(engine.key_table[request.group])
    cutoffs = engine.backend.uploaded(asked, like=steps)
    names = [*engine.keys, "moment", "asked", *SUMS]
    both = nw.concat(
        [
            steps.with_columns(asked=nw.lit(-1, nw.Int64)).select(names),
            cutoffs.with_columns(**dict.fromkeys(SUMS, nw.lit(0.0, nw.Float64))).select(names),
        ]
    )
    so_far = both.with_columns(
        nw.col(*SUMS).cum_sum().over(*engine.keys, order_by=["moment", "asked"])
    )
    answers = so_far.filter(nw.col("asked") >= 0).select("asked", *SUMS)
    table = engine.pooled().collected(answers).sort("asked")
    return NaiveErrors(*(table[name].to_numpy() for name in SUMS))


def _steps(request: NaiveErrorsOf, evaluation: Evaluation, engine: RemoteEngine) -> Query:
    """A row for each group and `moment`, with its `truth` and what it adds to each of SUMS."""
    inputs = request.inputs
    # This pass runs the checks, and finds the groups.
    evaluation.schedule(checks=[request.finite_truth])
    evaluation.group_values(inputs.n)
    at_a_time = {
        "truth": least(inputs.truth.number, inputs.used),
        "highest": greatest(inputs.truth.number, inputs.used),
        "weight": total(inputs.row_weight, inputs.used),
    }
    # Rows without a time stay for the controls. They sort to one end, and have no truth.
    steps = engine.reduced({"moment": request.order_by.alias}, at_a_time | engine.controls)
    error = nw.col("error")
    weight = nw.lit(1.0) if request.by_series else nw.col("weight")
    added = {"absolute": weight * error, "squared": weight * error * error, "weight": weight}
    return (
        steps.with_columns(earlier=_before("truth", engine, request.season))
        .with_columns(error=(nw.col("truth") - nw.col("earlier")).abs())
        .with_columns(
            nw.when(~error.is_null()).then(own).otherwise(0.0).cast(nw.Float64).alias(name)
            for name, own in added.items()
        )
    )


def _before(name: str, engine: RemoteEngine, steps: int = 1) -> nw.Expr:
    return nw.col(name).shift(steps).over(*engine.keys, order_by="moment")


def _by_group(
    query: Query, aggregates: Mapping[str, nw.Expr], engine: RemoteEngine
) -> pl.DataFrame:
    keys = engine.keys
    return engine.numbered(
        query.group_by(keys).agg(**aggregates) if keys else query.select(**aggregates)
    )


def _with_clock(series: Query, request: NaiveErrorsOf, engine: RemoteEngine) -> Query:
    """With the columns of `times.clock_of`. Where there are no distances, all are at 0."""
    dtype, moment = request.order_by.dtype, nw.col("moment")
    position = weekday = nw.lit(0.0)
    if isinstance(dtype, pl.Date | pl.Datetime):
        series = engine.backend.with_seconds(series, "seconds", "moment")
        position, weekday = nw.col("seconds") / times.SECONDS_A_DAY, moment.dt.weekday()
    elif dtype.is_numeric():
        position = moment
    elif (clock := _clock_of_distinct_times(series, request, engine)) is not None:
        uploaded = engine.backend.uploaded(clock, like=series)
        return engine.backend.joined(series, uploaded, ["moment"], is_small=True)
    return series.with_columns(position=position.cast(nw.Float64), weekday=weekday.cast(nw.Float64))


def _clock_of_distinct_times(
    series: Query, request: NaiveErrorsOf, engine: RemoteEngine
) -> pl.DataFrame | None:
    time = request.order_by
    distinct = engine.backend.collected(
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
