"""The error of forecasting each value by an earlier one, which scales MASE."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from frame_metrics._arrays import Floats, sum_by
from frame_metrics._columns import GROUP, Column
from frame_metrics._engines.memory import MemoryRows
from frame_metrics._engines.rows import Rows
from frame_metrics._errors import MetricsError, listing, quote, warn
from frame_metrics._summaries import times
from frame_metrics._summaries.checks import finite, require_numbers
from frame_metrics._summaries.sample import Sample
from frame_metrics._terms import Term, present


@dataclass(frozen=True)
class NaiveErrorsOf:
    """For each series: the weighted sum of |truth − truth a season earlier|, and its weight.

    A row that is not used keeps its place in time. Only the pairs that it is in drop out.
    """

    sample: Sample
    order_by: Column
    season: int

    def compute(self, rows: Rows) -> tuple[Floats, Floats]:
        series = self._series(rows.in_memory("mase"))
        self._check_times(series, rows)
        group, truth = series[GROUP].to_numpy(), series["truth"].to_numpy()
        later, earlier = slice(self.season, None), slice(None, -self.season)
        errors = np.abs(truth[later] - truth[earlier])
        is_pair = (group[later] == group[earlier]) & ~np.isnan(errors)
        group, weights = group[later][is_pair], series["weight"].to_numpy()[later][is_pair]
        return (
            sum_by(group, weights * errors[is_pair], rows.n_groups),
            sum_by(group, weights, rows.n_groups),
        )

    def repeated_time(self, time: object) -> MetricsError:
        return MetricsError(
            f"{self.order_by} repeats {quote(time)} with different truths, so the rows have no "
            "order. If the frame holds several series, name them with by=."
        )

    def _series(self, rows: MemoryRows) -> pl.DataFrame:
        """A row for each group and time, in order. Its truth is null if no row there is used."""
        columns = {
            GROUP: rows.group_codes,
            "time": rows.columns[self.order_by.alias],
            "truth": rows.floats(self.sample.truth.number),
            "weight": rows.floats(self.sample.row_weight),
            "is_used": rows.values(self.sample.used),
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

    def _check_times(self, series: pl.DataFrame, rows: Rows) -> None:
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
        of_steps = MemoryRows.grouped(steps.to_dict(), steps[GROUP].to_numpy(), rows.n_groups)
        aggregates = times.step_extremes(present("step"))
        of_steps.expect(aggregates.values())
        extremes = {name: of_steps.total(term) for name, term in aggregates.items()}
        times.warn_of_uneven_steps(self.order_by, rows, extremes)


@dataclass(frozen=True)
class History:
    """A training frame with the same keys, opened only when rows are to be read."""

    open: Callable[[], Rows]
    sample: Sample
    order_by: Column


@dataclass(frozen=True)
class ScaledErrorOf:
    """The mean of an error over the mean error of the naive forecast.

    Each group is a series, also in a total. That pools the series which have an answer.
    """

    error: Term
    naive: NaiveErrorsOf
    history: History | None

    @np.errstate(all="ignore")
    def compute(self, rows: Rows) -> Floats:
        series, sample = rows.unpooled or rows, self.naive.sample
        sums = sample.sum(self.error), sample.total_weight
        series.expect(sums)
        if self.history is None:
            naive = series.summary(self.naive)
        else:
            naive = series.summary(_HistoryErrorsOf(self.history, self.naive.season))
        parts = np.array([*map(series.total, sums), *naive])
        _, weights, naive_errors, _ = parts
        parts = np.where((weights > 0) & (naive_errors > 0), parts, 0)
        if rows.unpooled:
            parts = parts.sum(axis=1, keepdims=True)
        errors, weights, naive_errors, naive_weights = parts
        return (errors / weights) / (naive_errors / naive_weights)


@dataclass(frozen=True)
class _HistoryErrorsOf:
    """The naive errors of each group's series in the training frame, 0 where it has none."""

    history: History
    season: int

    def compute(self, rows: Rows) -> tuple[Floats, Floats]:
        sample = self.history.sample
        require_numbers(sample.truth, "mase")
        if rows.is_rehearsal:
            return np.zeros(rows.n_groups), np.zeros(rows.n_groups)
        past = self.history.open()
        past.expect(checks=(*sample.checks, finite(sample.truth, sample.used, "a truth")))
        errors, weights = past.summary(NaiveErrorsOf(sample, self.history.order_by, self.season))
        place = {keys: index for index, keys in enumerate(past.key_values())}
        places = [place.get(keys, -1) for keys in rows.key_values()]
        if places and max(places) < 0:
            warn(
                f"train has none of the series, such as {listing(rows.key_values()[0])}, so mase "
                "has no answer. Give the keys the same dtype and spelling in both frames."
            )
        return np.append(errors, 0)[places], np.append(weights, 0)[places]
