"""The error of forecasting each value by an earlier one, which scales MASE."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats, sum_by
from frame_metrics._core.columns import GROUP, Column
from frame_metrics._core.errors import MetricsError, listing, quote, warn
from frame_metrics._core.terms import Term, present
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.arrangement import Arrangement, holders
from frame_metrics._evaluation.checks import finite, require_numbers
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._families.regression import times


@dataclass(frozen=True)
class NaiveErrorsOf:
    """For each series: the weighted sum of |truth − truth a season earlier|, and its weight.

    A row that is not used keeps its place in time. Only the pairs that it is in drop out.
    """

    inputs: Inputs
    order_by: Column
    season: int

    def compute(self, evaluation: Evaluation) -> tuple[Floats, Floats]:
        series = self._series(evaluation.rows("mase"))
        self._check_times(series, evaluation)
        group, truth = series[GROUP].to_numpy(), series["truth"].to_numpy()
        later, earlier = slice(self.season, None), slice(None, -self.season)
        errors = np.abs(truth[later] - truth[earlier])
        is_pair = (group[later] == group[earlier]) & ~np.isnan(errors)
        group, weights = group[later][is_pair], series["weight"].to_numpy()[later][is_pair]
        return (
            sum_by(group, weights * errors[is_pair], evaluation.n_groups),
            sum_by(group, weights, evaluation.n_groups),
        )

    def repeated_time(self, time: object) -> MetricsError:
        return MetricsError(
            f"{self.order_by} repeats {quote(time)} with different truths, so the rows have no "
            "order. If the frame holds several series, name them with by=."
        )

    def _series(self, rows: Rows) -> pl.DataFrame:
        """A row for each group and time, in order. Its truth is null if no row there is used."""
        columns = {
            GROUP: rows.group_codes,
            "time": rows.columns[self.order_by.alias],
            "truth": rows.floats(self.inputs.truth.number),
            "weight": rows.floats(self.inputs.row_weight),
            "is_used": rows.values(self.inputs.used),
        }
        truth = pl.col("truth")
        series = (
            pl.DataFrame(columns)
            .filter(rows.values(self.order_by.present))
            .with_columns(pl.when("is_used").then(pl.col("truth", "weight")))
            .group_by(GROUP, "time")
            .agg(truth.min(), pl.col("weight").sum(), is_unclear=truth.min() != truth.max())
            .sort(GROUP, "time")
        )
        if series["is_unclear"].any():
            raise self.repeated_time(series.filter("is_unclear")["time"][0])
        return series

    def _check_times(self, series: pl.DataFrame, evaluation: Evaluation) -> None:
        moments = series["time"]
        if times.is_unordered_text(self.order_by) and len(moments):
            if (read := times.read_text_times(self.order_by, moments)) is None:
                return
            moments = read["time"].gather(read["text"].search_sorted(moments.cast(pl.String)))
        if not times.has_distances(moments.dtype):
            return
        continues = pl.col(GROUP) == pl.col(GROUP).shift()
        steps = pl.DataFrame({GROUP: series[GROUP], **times.clock_of(moments)}).with_columns(
            step=pl.when(continues).then(pl.col("position").diff()),
            weekday_before=pl.col("weekday").shift(),
        )
        of_steps = Evaluation.of_rows(
            Rows.grouped(steps.to_dict(), steps[GROUP].to_numpy(), evaluation.n_groups)
        )
        aggregates = times.step_extremes(present("step"))
        of_steps.schedule(aggregates.values())
        extremes = {name: of_steps.group_values(term) for name, term in aggregates.items()}
        times.warn_of_uneven_steps(self.order_by, evaluation, extremes)


@dataclass(frozen=True)
class History:
    """A training frame with the same keys, opened only when rows are to be read."""

    open: Callable[[], Evaluation]
    inputs: Inputs
    order_by: Column
    # The alias of each key in the scored frame, and in this one. Windows and models have none.
    keys: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class ScaledErrorOf:
    """The mean of an error over the mean error of the naive forecast.

    Each group is a series, also in a total. That pools the series which have an answer.
    """

    error: Term
    naive: NaiveErrorsOf
    history: History | None

    @np.errstate(all="ignore")
    def compute(self, evaluation: Evaluation) -> Floats:
        series, inputs = evaluation.of_groups or evaluation, self.naive.inputs
        sums = inputs.sum(self.error), inputs.total_weight
        series.schedule(sums)
        if self.history is None:
            naive = series.summary(self.naive)
        else:
            naive = series.summary(_HistoryErrorsOf(self.history, self.naive.season, inputs))
        parts = np.array([*map(series.group_values, sums), *naive])
        _, weights, naive_errors, _ = parts
        parts = np.where((weights > 0) & (naive_errors > 0), parts, 0)
        if evaluation.of_groups:
            totals = holders(evaluation, series)
            parts = np.array([sum_by(totals, part, evaluation.n_groups) for part in parts])
        errors, weights, naive_errors, naive_weights = parts
        return (errors / weights) / (naive_errors / naive_weights)


@dataclass(frozen=True)
class _HistoryErrorsOf:
    """The naive errors of each group's series in the training frame, 0 where it has none."""

    history: History
    season: int
    scored: Inputs

    def compute(self, evaluation: Evaluation) -> tuple[Floats, Floats]:
        inputs = self.history.inputs
        require_numbers(inputs.truth, "mase")
        if not evaluation.group_values(self.scored.n).any():
            # With nothing to score, as in a dry run, the training frame need not be read.
            return np.zeros(evaluation.n_groups), np.zeros(evaluation.n_groups)
        keys = {own: theirs for own, theirs in self.history.keys if own in evaluation.keys}
        past = Arrangement().groups(self.history.open(), tuple(keys.values()))
        past.schedule(checks=(*inputs.checks, finite(inputs.truth, inputs.used, "a truth")))
        try:
            naive = NaiveErrorsOf(inputs, self.history.order_by, self.season)
            errors, weights = past.summary(naive)
        except MetricsError as error:
            raise MetricsError(f"in train=, {error}") from None
        scored = evaluation.key_values(list(keys))
        place = {keys: index for index, keys in enumerate(past.key_values())}
        places = [place.get(keys, -1) for keys in scored]
        if places and max(places) < 0:
            warn(
                f"train has none of the series, such as {listing(scored[0])}, "
                "so mase has no answer. Give the keys the same dtype and spelling in both frames."
            )
        return np.append(errors, 0)[places], np.append(weights, 0)[places]
