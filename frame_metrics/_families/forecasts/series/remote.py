"""The errors of the naive forecast, found in Spark or DuckDB. Each series is one task's work."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import narwhals.stable.v2 as nw
import numpy as np
import polars as pl

from frame_metrics._core.arrays import Ints
from frame_metrics._core.columns import GROUP
from frame_metrics._core.terms import greatest, least, total
from frame_metrics._core.times.reading import is_written
from frame_metrics._engines.remote.backend import Query
from frame_metrics._engines.remote.engine import RemoteEngine
from frame_metrics._engines.remote.terms import Translation
from frame_metrics._engines.remote.time_axis import Axis, span_of
from frame_metrics._evaluation.evaluation import Checking, Evaluation
from frame_metrics._evaluation.implementations import implements
from frame_metrics._families.forecasts.seasons.grids import Grids, fit_grids, warn_if_off_grid
from frame_metrics._families.forecasts.seasons.steps import SPACING, STEP_COLUMNS, Spacing
from frame_metrics._families.forecasts.series.first_times import FirstTimesOf, times_by_group
from frame_metrics._families.forecasts.series.interleaving import are_in_step, refuse_interleaved
from frame_metrics._families.forecasts.series.naive_forecast import (
    GREATEST,
    SUMS,
    NaiveErrors,
    NaiveErrorsOf,
    NaiveErrorsUpTo,
    WholeSeries,
)
from frame_metrics._families.forecasts.series.timelines import repeated_time


@implements(FirstTimesOf, RemoteEngine)
def first_times(request: FirstTimesOf, evaluation: Evaluation, engine: RemoteEngine) -> pl.Series:
    # The pending pass runs the checks, and finds the groups.
    evaluation.run_pending()
    time, controls = request.order_by, engine.controls
    axis = Axis.read(time, engine) if is_written(time.dtype) else Axis(time)
    engine = axis.joined(engine)
    found = Translation(
        engine.backend, engine.query, engine.schema, [request.among, *controls.values()]
    )
    aggregates = {
        "time": nw.when(found[request.among]).then(nw.col(axis.moment)).min(),
        **{name: found[term] for name, term in controls.items()},
    }
    table = _by_group(found.query, aggregates, engine)
    table = table.with_columns(time=axis.times_at(table["time"]))
    return times_by_group(table, evaluation.n_groups)


@implements(NaiveErrorsOf, RemoteEngine)
def naive_errors(
    request: NaiveErrorsOf, evaluation: Evaluation, engine: RemoteEngine
) -> WholeSeries:
    pairs = evaluation.summary(_PairsOf(request, engine))
    if (table := pairs.table) is None:
        table = _by_group(pairs.query, _of_pairs(engine), engine)
    found = {name: engine.by_group(table, name, 0.0) for name in (*SUMS, *GREATEST)}
    last_known = table.with_columns(time=pairs.axis.times_at(table["time"]))
    return WholeSeries(
        request.beyond_rounding(found), times_by_group(last_known, evaluation.n_groups)
    )


@implements(NaiveErrorsUpTo, RemoteEngine)
def naive_errors_up_to(
    request: NaiveErrorsUpTo, evaluation: Evaluation, engine: RemoteEngine
) -> NaiveErrors:
    """Each cutoff is put into its series as one more row, whose running sums are the answer."""
    pairs = evaluation.summary(_PairsOf(request.naive, engine))
    steps, count = pairs.query.filter(~nw.col("moment").is_null()), len(request.group)
    moments = pairs.axis.moments_at(request.cutoffs)
    asked = pl.DataFrame({"moment": moments, "asked": np.arange(count)})
    if engine.keys:
        asked = asked.hstack(engine.key_table[request.group])
    cutoffs = engine.backend.uploaded(asked, like=steps)
    values = [*SUMS, *GREATEST]
    names = [*engine.keys, "moment", "asked", *values]
    # A step sorts before or after all the cutoffs at the same time.
    not_asked = -1 if request.inclusive else count
    both = nw.concat(
        [
            steps.with_columns(asked=nw.lit(not_asked, nw.Int64)).select(names),
            cutoffs.with_columns(**dict.fromkeys(values, nw.lit(0.0, nw.Float64))).select(names),
        ]
    )
    so_far = both.with_columns(
        running.over(*engine.keys, order_by=["moment", "asked"])
        for running in (nw.col(*SUMS).cum_sum(), nw.col(*GREATEST).cum_max())
    )
    answers = so_far.filter(nw.col("asked") != not_asked).select("asked", *values)
    table = engine.pooled().collected(answers).sort("asked")
    return request.naive.beyond_rounding({name: table[name].to_numpy() for name in values})


@dataclass(frozen=True)
class _Pairs:
    axis: Axis
    # A row for each group and `moment`, with what it adds to each of SUMS and GREATEST.
    query: Query
    # Their totals by group, if the query that measured the spacing gave them.
    table: pl.DataFrame | None = None


@dataclass(frozen=True)
class _PairsOf:
    """Each truth with the one a season earlier.

    The query that measures the spacing also sums the errors, so evenly spaced series need no other.
    """

    naive: NaiveErrorsOf
    engine: RemoteEngine

    def compute(self, evaluation: Evaluation) -> _Pairs:
        naive, engine, moment = self.naive, self.engine, nw.col("moment")
        # This pass runs the checks, and finds the groups.
        span = span_of(naive.order_by)
        evaluation.schedule(span, [naive.finite_truth])
        evaluation.group_values(naive.inputs.n)
        axis = Axis.of(naive.order_by, [*map(evaluation.group_values, span)], engine)
        steps = self._steps(axis)
        pairs = self._with_errors(
            steps.with_columns(earlier=_before("truth", engine, naive.season))
        )
        found = Translation(engine.backend, pairs, _STEP_SCHEMA, [*SPACING.values()])
        aggregates = {
            **_of_pairs(engine),
            "unclear": nw.when(nw.col("truth") != nw.col("highest")).then(moment).min(),
            "start": nw.col("position").min(),
            **{name: found[term] for name, term in SPACING.items()},
        }
        table = _by_group(found.query, aggregates, engine)
        if table["unclear"].count():
            unclear = axis.times_at(table.sort(GROUP)["unclear"].drop_nulls())[0]
            raise repeated_time(naive.order_by, unclear, naive.by_series)
        spacing = Spacing(naive.season, *(engine.by_group(table, name, np.nan) for name in SPACING))
        shortest = np.fmin.reduce(spacing.shortest, initial=np.inf)
        longest = np.fmax.reduce(spacing.longest, initial=-np.inf)
        starts = table["start"].drop_nulls().to_numpy()
        if naive.assumed_keys and len(starts) > 1 and not are_in_step(shortest, longest, starts):
            refuse_interleaved(naive.assumed_keys, evaluation, _Merging(steps, engine))
        if not spacing.needs_grid.any():
            return _Pairs(axis, pairs, table)
        grids = fit_grids(Evaluation(engine.over(steps, STEP_COLUMNS), Checking.NONE), spacing)
        warn_if_off_grid(naive.order_by, evaluation, spacing, grids)
        return _Pairs(axis, self._with_errors(self._on_grids(steps, grids)))

    def _steps(self, axis: Axis) -> Query:
        """A row for each group and `moment`, with its `truth` and the STEP_COLUMNS."""
        inputs, engine = self.naive.inputs, self.engine
        at_a_time = {
            "truth": least(inputs.truth.number, inputs.used),
            "highest": greatest(inputs.truth.number, inputs.used),
            "weight": total(inputs.row_weight, inputs.used),
        }
        # Rows without a time stay for the control sums. They sort to one end, and have no truth.
        steps = axis.joined(engine).reduced({"moment": axis.moment}, at_a_time | engine.controls)
        steps = axis.with_clock(steps, engine).with_columns(
            weekday_before=_before("weekday", engine),
            position_before=_before("position", engine),
            season_before=_before("position", engine, self.naive.season),
        )
        position = nw.col("position")
        return steps.with_columns(
            step=position - nw.col("position_before"), span=position - nw.col("season_before")
        )

    def _on_grids(self, steps: Query, grids: Grids) -> Query:
        """With the truth that is `earlier` by a season of each series' grid."""
        engine, keys = self.engine, self.engine.keys
        placed = engine.over(steps, STEP_COLUMNS).with_group_values(grids.columns)
        found = Translation(engine.backend, placed.query, placed.schema, [grids.ticks])
        steps = found.query.with_columns(ticks=found[grids.ticks]).with_columns(
            place=nw.col("ticks").cum_sum().over(*keys, order_by="moment")
        )
        later = steps.select(*keys, place=nw.col("place") + nw.col("lag"), earlier=nw.col("truth"))
        return engine.backend.joined(steps, later, [*keys, "place"], is_small=False)

    def _with_errors(self, steps: Query) -> Query:
        error, truth = nw.col("error"), nw.col("truth")
        weight = nw.lit(1.0) if self.naive.by_series else nw.col("weight")
        added = weight * error, weight * error * error, weight, error
        return steps.with_columns(error=(truth - nw.col("earlier")).abs()).with_columns(
            *(
                nw.when(~error.is_null()).then(value).otherwise(0.0).cast(nw.Float64).alias(name)
                for name, value in zip((*SUMS, "greatest_error"), added, strict=True)
            ),
            greatest_truth=truth.abs().fill_null(0.0),
        )


_STEP_SCHEMA = dict.fromkeys(STEP_COLUMNS, pl.Float64())


@dataclass(frozen=True)
class _Merging:
    steps: Query
    engine: RemoteEngine

    def have_one_truth(self, merged: Ints) -> bool:
        truth = nw.col("truth")
        times = self._with_series(merged).group_by("series", "moment")
        unclear = times.agg(low=truth.min(), high=truth.max()).filter(
            nw.col("low") < nw.col("high")
        )
        return self.engine.backend.collected(unclear.select("series").head(1)).is_empty()

    def ranks(self, merged: Ints) -> pl.DataFrame:
        rank = nw.col("rank")
        ranked = self._with_series(merged).with_columns(
            rank=nw.col("moment").rank("dense").over("series").cast(nw.Int64)
        )
        aggregates = {"count": nw.len(), "first": rank.min(), "last": rank.max()}
        return _by_group(ranked, aggregates, self.engine)

    def _with_series(self, merged: Ints) -> Query:
        steps = self.engine.over(self.steps.filter(~nw.col("moment").is_null()), ())
        query = steps.with_group_values({"series": merged.astype(np.float64)}).query
        return query.filter(~nw.col("series").is_null())


def _of_pairs(engine: RemoteEngine) -> dict[str, nw.Expr]:
    return {
        **{name: nw.col(name).sum() for name in (*SUMS, *engine.controls)},
        **{name: nw.col(name).max() for name in GREATEST},
        "time": nw.when(~nw.col("truth").is_null()).then(nw.col("moment")).max(),
    }


def _before(name: str, engine: RemoteEngine, steps: int = 1) -> nw.Expr:
    return nw.col(name).shift(steps).over(*engine.keys, order_by="moment")


def _by_group(
    query: Query, aggregates: Mapping[str, nw.Expr], engine: RemoteEngine
) -> pl.DataFrame:
    keys = engine.keys
    return engine.numbered(
        query.group_by(keys).agg(**aggregates) if keys else query.select(**aggregates)
    )
