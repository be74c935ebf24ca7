"""The errors of forecasting each value by an earlier one, for whole series or up to cutoffs."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats, Ints, expanded
from frame_metrics._core.columns import GROUP, Column
from frame_metrics._core.rounding import is_rounding, rounding_of
from frame_metrics._core.times.clock import as_steps, clock_of, has_distances
from frame_metrics._engines.factorize import factorize
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.checks import Forbid, finite
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._families.forecasts.seasons.grids import fit_grids, warn_if_off_grid
from frame_metrics._families.forecasts.seasons.steps import (
    EVEN_ENOUGH,
    SPACING,
    STEP_COLUMNS,
    Spacing,
)
from frame_metrics._families.forecasts.series.interleaving import are_in_step, refuse_interleaved
from frame_metrics._families.forecasts.series.timelines import (
    Timelines,
    at_places,
    lined_up,
    places_of,
)
from frame_metrics._kernels.threads import in_threads

# Beside the sums, these maxima show whether the errors are more than rounding.
GREATEST = ("greatest_error", "greatest_truth")


class NaiveErrors(NamedTuple):
    """Weighted sums over the pairs of a truth and the truth a season earlier."""

    absolute: Floats
    squared: Floats
    weight: Floats

    def at(self, places: Ints) -> NaiveErrors:
        """The sums at these places. Those at the place -1 are 0."""
        return NaiveErrors(*(np.append(sums, 0.0)[places] for sums in self))

    @classmethod
    def none(cls, size: int) -> NaiveErrors:
        return cls(*np.zeros((3, size)))


SUMS = NaiveErrors._fields


class WholeSeries(NamedTuple):
    errors: NaiveErrors
    last_known_time: pl.Series


@dataclass(frozen=True)
class NaiveErrorsOf:
    """The naive errors of each group, which is taken as one series.

    A row that is not used keeps its place in time, and so does one that is absent from a regular
    grid. Only the pairs that it is in drop out.
    """

    inputs: Inputs
    order_by: Column
    season: int
    # With `series=`, a time counts once. Otherwise it weighs as much as its rows together.
    by_series: bool = False
    # The keys that are taken to name series only because the call groups by them.
    assumed_keys: tuple[Column, ...] = ()

    @property
    def finite_truth(self) -> Forbid:
        return finite(self.inputs.truth, self.inputs.used, "a truth")

    def compute(self, evaluation: Evaluation) -> WholeSeries:
        series = evaluation.summary(_TimelinesOf(self))
        places = places_of(series.group, evaluation.n_groups)
        errors = self.beyond_rounding(_sums_between(series.edges, series, self.season))
        return WholeSeries(errors.at(places), at_places(series.last_known_times(), places))

    def beyond_rounding(self, found: Mapping[str, Floats]) -> NaiveErrors:
        """The errors from SUMS and GREATEST. They are 0 for a series that varies by rounding."""
        error, truth = (found[name] for name in GREATEST)
        is_real = ~is_rounding(error, truth, rounding_of(self.inputs.truth.dtype))
        absolute, squared, weight = (found[name] for name in SUMS)
        return NaiveErrors(np.where(is_real, absolute, 0), np.where(is_real, squared, 0), weight)


@dataclass(frozen=True)
class _TimelinesOf:
    """The series, checked. If rows are absent, each step gets the one a season before it."""

    naive: NaiveErrorsOf

    def compute(self, evaluation: Evaluation) -> Timelines:
        naive, rows = self.naive, evaluation.rows("the naive forecast")
        # Checked as one group, which spares sorted series an array of each row's group.
        Evaluation.of_rows(rows.pooled()).check_now([naive.finite_truth])
        series = lined_up(rows, naive.inputs, naive.order_by, naive.by_series)
        step_range = series.step_range
        if naive.assumed_keys and len(series.group) > 1:
            starts = series.times.gather(series.edges[:-1]).to_physical()
            if not (step_range and are_in_step(*step_range, starts.to_numpy())):
                refuse_interleaved(naive.assumed_keys, evaluation, series)
        is_even = step_range and step_range[1] <= EVEN_ENOUGH * step_range[0]
        if is_even or not has_distances(series.times.dtype):
            return series
        return replace(series, earlier=self._earlier_on_grids(series, evaluation))

    def _earlier_on_grids(self, series: Timelines, evaluation: Evaluation) -> Ints | None:
        """The step a season before each, or -1. None if counting rows finds them all."""
        order_by, season, group = self.naive.order_by, self.naive.season, series.group_of_steps
        codes, times = factorize(series.times)

        def since(steps: int) -> pl.Expr:
            steps = min(steps, len(group))
            is_same_series = pl.col(GROUP) == pl.col(GROUP).shift(steps)
            return pl.when(is_same_series).then(pl.col("position").diff(steps))

        clock = pl.DataFrame(clock_of(as_steps(times, order_by)))
        table = clock[codes].with_columns(pl.Series(GROUP, group))
        table = table.with_columns(
            step=since(1), span=since(season), weekday_before=pl.col("weekday").shift()
        )
        rows = Rows.grouped(table[STEP_COLUMNS].to_dict(), group, evaluation.n_groups)
        steps = Evaluation.of_rows(rows)
        spacing = Spacing(season, *steps.in_one_pass(SPACING.values()))
        if not spacing.needs_grid.any():
            return None
        grids = fit_grids(steps, spacing)
        warn_if_off_grid(order_by, evaluation, spacing, grids)
        place = rows.with_group_values(grids.columns).floats(grids.ticks).cumsum()
        wanted = place - grids.lag[group]
        earlier = np.searchsorted(place, wanted)
        return np.where((place[earlier] == wanted) & (group[earlier] == group), earlier, -1)


@dataclass(frozen=True, eq=False)
class NaiveErrorsUpTo:
    """For each pair of a group and a cutoff, the naive errors of the steps up to that cutoff."""

    naive: NaiveErrorsOf
    group: Ints
    # In the dtype of the times once they are read, and never missing.
    cutoffs: pl.Series
    # Whether a step at the cutoff itself counts.
    inclusive: bool

    def compute(self, evaluation: Evaluation) -> NaiveErrors:
        """The cutoffs cut each series into pieces, so no step is added up more than once."""
        series = evaluation.summary(_TimelinesOf(self.naive))
        places = places_of(series.group, evaluation.n_groups)[self.group]
        has_steps = places >= 0
        ends = np.zeros(len(places), np.int64)
        ends[has_steps] = series.ends_at(
            places[has_steps], self.cutoffs.filter(has_steps), inclusive=self.inclusive
        )
        is_cut = np.zeros(len(series.truth) + 1, np.bool_)
        is_cut[series.edges] = is_cut[ends] = True
        cuts = np.flatnonzero(is_cut)
        pieces = pl.DataFrame(_sums_between(cuts, series, self.naive.season))
        # Summed within each series, so that a small one gets none of a large one's rounding error.
        owner = pl.Series(np.searchsorted(series.edges, cuts[:-1], side="right")).set_sorted()
        so_far = pieces.select(
            pl.col(SUMS).cum_sum().over(owner), pl.col(GREATEST).cum_max().over(owner)
        )
        has_steps &= ends > series.edges[places]
        last_piece = np.where(has_steps, np.searchsorted(cuts, ends) - 1, -1)
        errors = self.naive.beyond_rounding({column.name: column.to_numpy() for column in so_far})
        return errors.at(last_piece)


def _sums_between(cuts: Ints, series: Timelines, season: int) -> dict[str, Floats]:
    """SUMS and GREATEST from each cut to the next. The cuts rise, and include all series' edges."""
    found = np.zeros((len(SUMS) + len(GREATEST), len(cuts) - 1))
    absolute, squared, weight, greatest_error, greatest_truth = found

    @np.errstate(over="ignore", invalid="ignore")
    def add_up(batch: slice) -> None:
        edges = series.edges[batch.start : batch.stop + 1]
        steps, pieces = slice(edges[0], edges[-1]), slice(*np.searchsorted(cuts, edges[[0, -1]]))
        truth, starts = series.truth[steps], cuts[pieces] - edges[0]
        if series.earlier is None:
            errors = _errors(truth, edges - edges[0], season)
        else:
            earlier = series.earlier[steps]
            errors = np.where(earlier < 0, np.nan, np.abs(truth - series.truth[earlier]))
        unpaired = np.flatnonzero(np.isnan(errors))
        errors[unpaired] = 0
        greatest_error[pieces] = np.maximum.reduceat(errors, starts)
        greatest_truth[pieces] = np.fmax(np.fmax.reduceat(np.abs(truth), starts), 0)
        if series.weight is None:
            weighted, ends = errors, np.append(starts, len(errors))
            weight[pieces] = np.diff(ends - np.searchsorted(unpaired, ends))
        else:
            weights = series.weight[steps].copy()
            weights[unpaired] = 0
            weighted = weights * errors
            weight[pieces] = np.add.reduceat(weights, starts)
        absolute[pieces] = np.add.reduceat(weighted, starts)
        squared[pieces] = np.add.reduceat(np.multiply(weighted, errors, out=errors), starts)

    in_threads(add_up, series.batches)
    return dict(zip((*SUMS, *GREATEST), found, strict=True))


def _errors(truth: Floats, edges: Ints, season: int) -> Floats:
    """|truth − truth a season earlier| at each step of some series, NaN where there is no pair."""
    season = min(season, len(truth))
    errors = np.empty(len(truth))
    np.subtract(truth[season:], truth[: len(truth) - season], out=errors[season:])
    _, in_first_season = expanded(edges[:-1], np.minimum(edges[:-1] + season, edges[1:]))
    errors[in_first_season] = np.nan
    return np.abs(errors, out=errors)
