"""The first time at which each group is scored. A scale may use only what came before it."""

from __future__ import annotations

from dataclasses import dataclass

import polars as pl

from frame_metrics._core.columns import GROUP, Column
from frame_metrics._core.terms import Term
from frame_metrics._core.times.clock import as_moments
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._families.forecasts.series.timelines import at_places, places_of


@dataclass(frozen=True)
class FirstTimesOf:
    """For each group, the earliest time among the rows that meet a condition, or null."""

    order_by: Column
    among: Term

    def compute(self, evaluation: Evaluation) -> pl.Series:
        rows = evaluation.rows("the first scored time")
        times, is_among = rows.columns[self.order_by.alias], rows.mask(self.among)
        table = pl.DataFrame({GROUP: rows.group_codes, "time": times})
        if is_among is not None:
            table = table.filter(is_among)
        table = table.with_columns(time=as_moments(table["time"], self.order_by))
        # A quick filter before the grouping. Of rows in order, it leaves only each group's first.
        follows = (pl.col(GROUP) == pl.col(GROUP).shift()) & (
            pl.col("time") >= pl.col("time").shift()
        )
        table = table.filter(~follows.fill_null(False))
        return times_by_group(table.group_by(GROUP).min(), evaluation.n_groups)


def times_by_group(table: pl.DataFrame, n_groups: int) -> pl.Series:
    """From a table of GROUP and `time`, the time of every group, or null."""
    return at_places(table["time"], places_of(table[GROUP].to_numpy(), n_groups))
