"""The errors of forecasting each value by an earlier one, for whole series or up to cutoffs."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats, Ints
from frame_metrics._core.columns import GROUP, Column
from frame_metrics._core.terms import present
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.checks import Forbid, finite
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._families.forecasts import times
from frame_metrics._families.forecasts.timelines import Timelines, at_places, lined_up
from frame_metrics._kernels.threads import in_threads


class NaiveErrors(NamedTuple):
    """Weighted sums over the pairs of a truth and the truth a season earlier."""

    absolute: Floats
    squared: Floats
    weight: Floats

    def at(self, places: Ints) -> NaiveErrors:
        """The place -1 has no pairs."""
        return NaiveErrors(*(np.append(sums, 0.0)[places] for sums in self))

    @classmethod
    def none(cls, size: int) -> NaiveErrors:
        return cls(*np.zeros((3, size)))


class WholeSeries(NamedTuple):
    errors: NaiveErrors
    last_known_time: pl.Series


@dataclass(frozen=True)
class NaiveErrorsOf:
    """For each group, as a series.

    A row that is not used keeps its place in time. Only the pairs that it is in drop out.
    """

    inputs: Inputs
    order_by: Column
    season: int
    # With `series=`, a time counts once. Otherwise it weighs as much as its rows together.
    by_series: bool = False

    @property
    def finite_truth(self) -> Forbid:
        return finite(self.inputs.truth, self.inputs.used, "a truth")

    def compute(self, evaluation: Evaluation) -> WholeSeries:
        series = self.timelines(evaluation)
        places = series.places(evaluation.n_groups)
        errors = _sums_between(series.edges, series, self.season)
        return WholeSeries(errors.at(places), at_places(series.last_known_times(), places))

    def timelines(self, evaluation: Evaluation) -> Timelines:
        rows = evaluation.rows("the naive forecast")
        # As one group, since sorted series need no group for each row.
        Evaluation.of_rows(rows.pooled()).check_now([self.finite_truth])
        series = lined_up(rows, self.inputs, self.order_by, self.by_series)
        steps = series.step_range
        if not steps or steps[1] > times.EVEN_ENOUGH * steps[0]:
            self._check_times(series, evaluation)
        return series

    def _check_times(self, series: Timelines, evaluation: Evaluation) -> None:
        moments = series.times
        if times.is_unordered_text(self.order_by) and len(moments):
            if (read := times.read_text_times(self.order_by, moments)) is None:
                return
            moments = moments.cast(pl.String).replace_strict(read["text"], read["time"])
        if not times.has_distances(moments.dtype):
            return
        group = np.repeat(series.group, np.diff(series.edges))
        continues = pl.col(GROUP) == pl.col(GROUP).shift()
        steps = pl.DataFrame({GROUP: group, **times.clock_of(moments)}).with_columns(
            step=pl.when(continues).then(pl.col("position").diff()),
            weekday_before=pl.col("weekday").shift(),
        )
        of_steps = Evaluation.of_rows(Rows.grouped(steps.to_dict(), group, evaluation.n_groups))
        aggregates = times.step_extremes(present("step"))
        of_steps.schedule(aggregates.values())
        extremes = {name: of_steps.group_values(term) for name, term in aggregates.items()}
        times.warn_of_uneven_steps(self.order_by, evaluation, extremes)


@dataclass(frozen=True, eq=False)
class NaiveErrorsUpTo:
    """For each pair of a group and a cutoff, over the steps up to and including that cutoff."""

    naive: NaiveErrorsOf
    group: Ints
    # In the dtype of the times, and never missing.
    cutoffs: pl.Series

    def compute(self, evaluation: Evaluation) -> NaiveErrors:
        """The cutoffs cut each series into pieces, so no step is added up more than once."""
        series = self.naive.timelines(evaluation)
        places = series.places(evaluation.n_groups)[self.group]
        has_steps = places >= 0
        ends = np.zeros(len(places), np.int64)
        ends[has_steps] = series.ends_at(places[has_steps], self.cutoffs.filter(has_steps))
        is_cut = np.zeros(len(series.truth) + 1, np.bool_)
        is_cut[series.edges] = is_cut[ends] = True
        cuts = np.flatnonzero(is_cut)
        pieces = pl.DataFrame(_sums_between(cuts, series, self.naive.season)._asdict())
        # Within each series, since one of small values must not inherit another's rounding.
        owner = pl.Series(np.searchsorted(series.edges, cuts[:-1], side="right"))
        so_far = pieces.select(pl.all().cum_sum().over(owner.set_sorted()))
        has_steps &= ends > series.edges[places]
        last_piece = np.where(has_steps, np.searchsorted(cuts, ends) - 1, -1)
        return NaiveErrors(*(sums.to_numpy() for sums in so_far)).at(last_piece)


def _sums_between(cuts: Ints, series: Timelines, season: int) -> NaiveErrors:
    """The sums from each cut to the next. The cuts rise, and include the edges of all series."""
    sums = NaiveErrors.none(len(cuts) - 1)

    @np.errstate(over="ignore", invalid="ignore")
    def add_up(batch: slice) -> None:
        edges = series.edges[batch.start : batch.stop + 1]
        steps, pieces = slice(edges[0], edges[-1]), slice(*np.searchsorted(cuts, edges[[0, -1]]))
        errors = _errors(series.truth[steps], edges - edges[0], season)
        starts = cuts[pieces] - edges[0]
        unpaired = np.flatnonzero(np.isnan(errors))
        errors[unpaired] = 0
        if series.weight is None:
            weighted, ends = errors, np.append(starts, len(errors))
            sums.weight[pieces] = np.diff(ends - np.searchsorted(unpaired, ends))
        else:
            weights = series.weight[steps].copy()
            weights[unpaired] = 0
            weighted = weights * errors
            sums.weight[pieces] = np.add.reduceat(weights, starts)
        sums.absolute[pieces] = np.add.reduceat(weighted, starts)
        sums.squared[pieces] = np.add.reduceat(np.multiply(weighted, errors, out=errors), starts)

    in_threads(add_up, series.batches)
    return sums


def _errors(truth: Floats, edges: Ints, season: int) -> Floats:
    """|truth − truth a season earlier| at each step of some series, NaN where there is no pair."""
    season = min(season, len(truth))
    errors = np.empty(len(truth))
    np.subtract(truth[season:], truth[: len(truth) - season], out=errors[season:])
    early = np.minimum(np.diff(edges), season)
    first_seasons = np.repeat(edges[:-1] - (early.cumsum() - early), early) + np.arange(early.sum())
    errors[first_seasons] = np.nan
    return np.abs(errors, out=errors)
