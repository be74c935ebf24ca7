"""Quantiles and the errors of the naive forecast, found in Spark or DuckDB."""

from __future__ import annotations

import narwhals.stable.v2 as nw
import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats
from frame_metrics._core.columns import GROUP
from frame_metrics._core.terms import ALWAYS, Term, greatest, least, number, total
from frame_metrics._engines.remote.backend import Query
from frame_metrics._engines.remote.engine import RemoteEngine
from frame_metrics._engines.remote.running_sums import SCORE, SMALL_GROUPS, ScoreSteps
from frame_metrics._engines.remote.terms import Translation
from frame_metrics._engines.remote.units import UnitEngine
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.implementations import implements
from frame_metrics._families.regression import times
from frame_metrics._families.regression.naive_forecast import NaiveErrorsOf
from frame_metrics._families.regression.quantiles import QuantileOf

# Times held as text are read on the driver. Of more, only so many are checked, and not their steps.
MOST_TEXTS = 100_000


@implements(QuantileOf, RemoteEngine)
def quantile(request: QuantileOf, evaluation: Evaluation, engine: RemoteEngine) -> Floats:
    table = engine.numbered(_splitting(request, engine, evaluation.group_values(request.inputs.n)))
    return engine.by_group(table, "low", np.nan) / 2 + engine.by_group(table, "high", np.nan) / 2


@implements(QuantileOf, UnitEngine)
def quantile_of_units(request: QuantileOf, groups: Evaluation, engine: UnitEngine) -> Term:
    low, high = engine.columns_of(
        _splitting(request, engine, SMALL_GROUPS), ["low", "high"]
    ).values()
    return low / 2 + high / 2


def _splitting(request: QuantileOf, engine: RemoteEngine, sizes: Floats) -> Query:
    """For each group, the values `low` and `high` between which the quantile lies."""
    inputs = request.inputs
    amounts = {"weight": total(inputs.row_weight, ALWAYS)}
    score_steps = ScoreSteps(engine, request.value, inputs.used, sizes, amounts)
    ends = {
        end: greatest(number(SCORE), number("weight_below") <= share * number("weight_total"))
        for end, share in zip(("low", "high"), request.shares, strict=True)
    }
    cumulated = score_steps.cumulated(below=["weight"])
    return engine.reduced({}, ends | engine.summed_controls, query=cumulated)


@implements(NaiveErrorsOf, RemoteEngine)
def naive_errors(
    request: NaiveErrorsOf, evaluation: Evaluation, engine: RemoteEngine
) -> tuple[Floats, Floats]:
    """Each series is the work of one task."""
    inputs, time = request.inputs, request.order_by
    # This pass runs the checks, and finds the groups.
    evaluation.group_values(inputs.n)
    at_a_time = {
        "truth": least(inputs.truth.number, inputs.used),
        "highest": greatest(inputs.truth.number, inputs.used),
        "weight": total(inputs.row_weight, inputs.used),
    }
    # Rows without a time stay for the controls. They sort to one end, and have no truth.
    series = engine.reduced({"moment": time.alias}, at_a_time | engine.controls)
    series = _with_clock(series, request, engine)

    def before(name: str, steps: int = 1) -> nw.Expr:
        return nw.col(name).shift(steps).over(*engine.keys, order_by="moment")

    series = series.with_columns(
        earlier=before("truth", request.season),
        position_before=before("position"),
        weekday_before=before("weekday"),
    ).with_columns(
        error=(nw.col("truth") - nw.col("earlier")).abs(),
        step=nw.col("position") - nw.col("position_before"),
    )
    extremes = times.step_extremes(number("step") > 0)
    found = Translation(engine.backend, series, engine.schema, list(extremes.values()))
    weight, error = nw.col("weight"), nw.col("error")
    aggregates = {
        "errors": (weight * error).sum(),
        "weights": nw.when(~error.is_null()).then(weight).sum(),
        "unclear": nw.when(nw.col("truth") != nw.col("highest")).then(nw.col("moment")).min(),
        **{name: found[term] for name, term in extremes.items()},
        **{name: nw.col(name).sum() for name in engine.controls},
    }
    series = found.query
    table = engine.numbered(
        series.group_by(engine.keys).agg(**aggregates)
        if engine.keys
        else series.select(**aggregates)
    )
    if table["unclear"].count():
        raise request.repeated_time(table.sort(GROUP)["unclear"].drop_nulls()[0])
    steps = {name: engine.by_group(table, name, np.nan) for name in extremes}
    times.warn_of_uneven_steps(time, evaluation, steps)
    return engine.by_group(table, "errors", 0.0), engine.by_group(table, "weights", 0.0)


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
