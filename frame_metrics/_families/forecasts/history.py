"""The frame given as `train=`, and the warnings about how it fits the rows that are scored."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Ints
from frame_metrics._core.columns import GROUP, Column
from frame_metrics._core.errors import MetricsError, listing, quote, warn
from frame_metrics._core.terms import Term
from frame_metrics._declaration.options import Call
from frame_metrics._evaluation.checks import require_numbers
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import TRUTH, Inputs
from frame_metrics._families.forecasts.matching import are_comparable, as_times_of
from frame_metrics._families.forecasts.naive_forecast import NaiveErrorsOf
from frame_metrics._families.forecasts.timelines import at_places
from frame_metrics._hosts.given_values import holds_values
from frame_metrics._hosts.selection import Selection

KEY_OF_BY = (
    "Without series=, each group is a series, and train= needs all its keys. To group by "
    "something else, such as a horizon, name the keys of a series with series=."
)


@contextmanager
def in_train(advice: str = "") -> Iterator[None]:
    """Both frames have columns of the same names, so an error must say which frame it is about."""
    try:
        yield
    except MetricsError as error:
        where = "" if "train=" in str(error) else "in train=, "
        raise MetricsError(f"{where}{error} {advice}".rstrip()) from error.__cause__


@dataclass(frozen=True, eq=False)
class History:
    """A training frame, grouped into its series. It is read only when there are rows to score."""

    selection: Selection
    inputs: Inputs
    order_by: Column

    @classmethod
    def of(cls, past: Selection, call: Call, purpose: str) -> History:
        """`past` has its keys already."""
        require_names([call.given[TRUTH], call.options["order_by"]])
        with in_train():
            order_by = _of_train(past.time(call.options["order_by"]))
            truth = _of_train(past.column(call.given[TRUTH]))
            require_numbers(truth, purpose)
        return cls(past, Inputs(((TRUTH, truth),), None, call.missing, (order_by,)), order_by)

    def naive(self, season: int, *, by_series: bool) -> NaiveErrorsOf:
        return NaiveErrorsOf(self.inputs, self.order_by, season, by_series)

    @contextmanager
    def opened(self) -> Iterator[Evaluation]:
        with in_train():
            past = self.selection.evaluation_of_rows()
            past.schedule(checks=self.inputs.checks)
            yield past


def require_names(specs: Iterable[object]) -> None:
    if any(map(holds_values, specs)):
        raise MetricsError(
            "with train=, the truth, order_by and series are looked up in both frames. "
            "Give them by name."
        )


def _of_train(column: Column) -> Column:
    return replace(column, description=f"{column} of train=")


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
        # Where rows are in order, this leaves one for each group.
        follows = (pl.col(GROUP) == pl.col(GROUP).shift()) & (
            pl.col("time") >= pl.col("time").shift()
        )
        table = table.filter(~follows.fill_null(False))
        return self.by_group(table.group_by(GROUP).min(), evaluation.n_groups)

    @staticmethod
    def by_group(table: pl.DataFrame, n_groups: int) -> pl.Series:
        places = np.full(n_groups, -1)
        places[table[GROUP].to_numpy()] = np.arange(table.height)
        return at_places(table["time"], places)


def warn_of_leaks(
    scored: Evaluation, keys: Sequence[str], first: pl.Series, last_known: pl.Series
) -> None:
    """For each group of `scored`: its first scored time, and the last time that train knows.

    `keys` are those that name its series.
    """
    if not are_comparable(first.dtype, last_known.dtype) or pl.Null in (
        first.dtype,
        last_known.dtype,
    ):
        return
    leaking = (as_times_of(last_known.dtype, first) <= last_known).arg_true()
    if len(leaking):
        group, series = leaking[0], ""
        if values := scored.key_values(keys)[group]:
            count = scored.key_table.select(keys)[leaking].n_unique()
            others = f" and {count - 1:,} more" if count > 1 else ""
            series = f" in the series {listing(values)}{others}"
        warn(
            f"train= leaks{series}: it has truths up to {quote(last_known[group])}, but the rows "
            f"are scored from {quote(first[group])}. Filter it to the times before, or in a "
            "backtest pass cutoff=."
        )


def warn_if_unmatched(scored: Evaluation, keys: Sequence[str], places: Ints) -> None:
    if len(places) and places.max() < 0:
        such_as = listing(scored.key_values(keys)[0])
        warn(
            f"train= has none of the series, such as {such_as}, so there is no answer. Give the "
            "keys the same dtype and spelling in both frames."
        )
