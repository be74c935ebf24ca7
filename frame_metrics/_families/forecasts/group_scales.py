"""Scaled errors without `series=`: each group is a series, and a total pools errors and scales."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from frame_metrics._core.arrays import Floats, sum_by
from frame_metrics._core.columns import Column
from frame_metrics._core.terms import Term
from frame_metrics._evaluation.arrangement import Arrangement, holders
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._families.forecasts.history import (
    FirstTimesOf,
    History,
    warn_if_unmatched,
    warn_of_leaks,
)
from frame_metrics._families.forecasts.naive_forecast import NaiveErrors, NaiveErrorsOf, WholeSeries
from frame_metrics._families.forecasts.timelines import at_places


@dataclass(frozen=True)
class HistoryErrorsOf:
    """The naive errors of each group's series in the training frame."""

    history: History
    # The alias of each key in the scored frame, and in that one. Windows and models have none.
    keys: tuple[tuple[str, str], ...]
    season: int
    first_scored: FirstTimesOf

    def compute(self, evaluation: Evaluation) -> NaiveErrors:
        first = evaluation.summary(self.first_scored)
        if not first.count():
            # With nothing to score, as in a dry run, the training frame need not be read.
            return NaiveErrors.none(evaluation.n_groups)
        keys = {ours: theirs for ours, theirs in self.keys if ours in evaluation.keys}
        request = _SeriesOfHistory(self.history, tuple(keys.values()), self.season)
        place, (errors, last_known) = evaluation.finest.summary(request)
        places = np.array([place.get(own, -1) for own in evaluation.key_values([*keys])], np.int64)
        warn_if_unmatched(evaluation, [*keys], places)
        warn_of_leaks(evaluation, [*keys], first, at_places(last_known, places))
        return errors.at(places)


@dataclass(frozen=True)
class _SeriesOfHistory:
    """The place of each series by its keys, and its errors. All groupings of a call share them."""

    history: History
    keys: tuple[str, ...]
    season: int

    def compute(self, evaluation: Evaluation) -> tuple[dict[Hashable, int], WholeSeries]:
        with self.history.opened() as finest:
            past = Arrangement().groups(finest, self.keys)
            found = past.summary(self.history.naive(self.season, by_series=False))
        # As Python's values, since pandas groups by objects that no polars column can hold.
        return dict(zip(past.key_values(), range(past.n_groups), strict=True)), found


@dataclass(frozen=True)
class GroupScale:
    # The field of `NaiveErrors` whose mean it is.
    errors: str
    order_by: Column
    season: int
    # None where the scored rows are their own history.
    train: HistoryErrorsOf | None


@dataclass(frozen=True)
class ScaledErrorOf:
    """The mean of a loss over the mean error of the naive forecast.

    Each group is a series, also in a total. That pools the series which have an answer.
    """

    inputs: Inputs
    loss: Term
    scale: GroupScale

    @np.errstate(all="ignore")
    def compute(self, evaluation: Evaluation) -> Floats:
        series, inputs, scale = evaluation.of_groups or evaluation, self.inputs, self.scale
        sums = inputs.sum(self.loss), inputs.total_weight
        series.schedule(sums)
        if scale.train:
            naive = series.summary(scale.train)
        else:
            naive = series.summary(NaiveErrorsOf(inputs, scale.order_by, scale.season)).errors
        parts = np.array(
            [*map(series.group_values, sums), getattr(naive, scale.errors), naive.weight]
        )
        _, weights, naive_errors, _ = parts
        parts = np.where((weights > 0) & (naive_errors > 0), parts, 0)
        if evaluation.of_groups:
            totals = holders(evaluation, series)
            parts = np.array([sum_by(totals, part, evaluation.n_groups) for part in parts])
        errors, weights, naive_errors, naive_weights = parts
        return (errors / weights) / (naive_errors / naive_weights)
