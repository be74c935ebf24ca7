"""The error of forecasting each value by an earlier one, which scales MASE."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from frame_metrics._arrays import Floats, sum_by
from frame_metrics._columns import GROUP, Column
from frame_metrics._engines.rows import Rows
from frame_metrics._errors import MetricsError, quote
from frame_metrics._summaries.checks import finite, require_numbers
from frame_metrics._summaries.sample import Sample


@dataclass(frozen=True)
class NaiveErrorsOf:
    """For each group: the weighted sum of |truth − truth a season earlier|, and its weight."""

    sample: Sample
    order_by: Column
    season: int

    def compute(self, rows: Rows) -> tuple[Floats, Floats]:
        if rows.unpooled:
            # Each group is a series of its own, also in the total.
            errors, weights = rows.unpooled.summary(self)
            return errors.sum(keepdims=True), weights.sum(keepdims=True)
        held = rows.in_memory("mase")
        times, truth = held.columns[self.order_by.alias], pl.col("truth")
        series = (
            pl.DataFrame(
                {
                    GROUP: held.group_codes,
                    "time": times,
                    "truth": held.floats(self.sample.truth.number),
                    "weight": held.floats(self.sample.row_weight),
                }
            )
            .filter(held.values(self.sample.used))
            .group_by(GROUP, "time")
            .agg(truth.min(), pl.col("weight").sum(), is_unclear=truth.min() != truth.max())
            .sort(GROUP, "time")
        )
        if series["is_unclear"].any():
            raise self.repeated_time(series.filter("is_unclear")["time"][0])
        group, values = series[GROUP].to_numpy(), series["truth"].to_numpy()
        later, earlier = slice(self.season, None), slice(None, -self.season)
        weights = series["weight"].to_numpy()[later] * (group[later] == group[earlier])
        errors = weights * np.abs(values[later] - values[earlier])
        return sum_by(group[later], errors, rows.n_groups), sum_by(
            group[later], weights, rows.n_groups
        )

    def repeated_time(self, time: object) -> MetricsError:
        return MetricsError(
            f"{self.order_by} repeats {quote(time)} with different truths, so the rows have no "
            "order. If the frame holds several series, name them with by=."
        )


@dataclass(frozen=True)
class History:
    """A training frame with the same keys, opened only when rows are to be read."""

    open: Callable[[], Rows]
    sample: Sample
    order_by: Column


@dataclass(frozen=True)
class NaiveScaleOf:
    errors: NaiveErrorsOf
    history: History | None

    @np.errstate(all="ignore")
    def compute(self, rows: Rows) -> Floats:
        if self.history is None:
            errors, weights = rows.summary(self.errors)
            return errors / weights
        sample = self.history.sample
        require_numbers(sample.truth, "mase")
        if rows.is_rehearsal:
            return np.full(rows.n_groups, np.nan)
        past = self.history.open()
        past.expect(checks=(*sample.checks, finite(sample.truth, sample.used, "a truth")))
        request = NaiveErrorsOf(sample, self.history.order_by, self.errors.season)
        sums = np.append(past.summary(request), [[0.0], [0.0]], axis=1)
        place = {keys: index for index, keys in enumerate(past.key_values())}
        sums = sums[:, [place.get(keys, -1) for keys in (rows.unpooled or rows).key_values()]]
        errors, weights = sums.sum(axis=1, keepdims=True) if rows.unpooled else sums
        return errors / weights
