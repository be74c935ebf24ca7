"""Scaled errors without `series=`: each group is a series, and a total pools errors and scales."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from frame_metrics._core.arrays import Floats, sum_by
from frame_metrics._core.columns import Column
from frame_metrics._core.terms import Term
from frame_metrics._evaluation.arrangement import Arrangement, holders
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._evaluation.matching import matching_groups
from frame_metrics._families.forecasts.scales.history import (
    History,
    errors_before,
    warn_if_unmatched,
)
from frame_metrics._families.forecasts.series.first_times import FirstTimesOf
from frame_metrics._families.forecasts.series.naive_forecast import NaiveErrors, NaiveErrorsOf


@dataclass(frozen=True)
class HistoryErrorsOf:
    """The naive errors that the scored series have in the training frame."""

    history: History
    # Each key of the scored frame, with its alias in `history`. Windows and models have none.
    keys: tuple[tuple[Column, str], ...]
    naive: NaiveErrorsOf
    first_scored: FirstTimesOf

    def in_groups(self, groups: Evaluation) -> NaiveErrors:
        """All groupings of a call that have the same series share one reading of the history."""
        keys = tuple((ours, theirs) for ours, theirs in self.keys if ours.alias in groups.keys)
        series, errors = groups.finest.summary(replace(self, keys=keys))
        return errors.at(holders(series, groups))

    def compute(self, evaluation: Evaluation) -> tuple[Evaluation, NaiveErrors]:
        """The series that the finest groups make up, and their errors."""
        first, keys = evaluation.summary(self.first_scored), dict(self.keys)
        series = Arrangement().groups(evaluation, tuple(key.alias for key in keys))
        if not first.count():
            # With nothing to score, as in a dry run, the training frame need not be read.
            return series, NaiveErrors.none(series.n_groups)
        with self.history.opened() as rows:
            past = Arrangement().groups(rows, tuple(keys.values()))
            past.summary(self.naive)
            places = matching_groups(series, [*keys], past, "train=")
            of_finest, scored = places[holders(series, evaluation)], self.first_scored.order_by
            errors = errors_before(past, self.naive, of_finest, first, scored)
        warn_if_unmatched(series, series.keys, places)
        return series, errors.at(places)


@dataclass(frozen=True)
class GroupScale:
    """Where the scale of each group comes from."""

    # "absolute" or "squared": the field of `NaiveErrors` whose mean is the scale.
    errors: str
    order_by: Column
    season: int
    keys: tuple[Column, ...]
    # None without train=. The scored rows are then the history.
    train: HistoryErrorsOf | None


@dataclass(frozen=True)
class ScaledErrorOf:
    """The mean of a loss over the mean error of the naive forecast.

    Each group is a series. A total pools the errors and the scales of those that have an answer.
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
            naive = scale.train.in_groups(series)
        else:
            request = NaiveErrorsOf(inputs, scale.order_by, scale.season, assumed_keys=scale.keys)
            naive = series.summary(request).errors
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
