"""The frame given as `train=`, and the part of it that lies before the rows that are scored."""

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
from frame_metrics._core.times.clock import as_moments
from frame_metrics._declaration.options import Call
from frame_metrics._evaluation.checks import require_numbers
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import TRUTH, Inputs
from frame_metrics._families.forecasts.matching import as_times_of
from frame_metrics._families.forecasts.naive_forecast import (
    NaiveErrors,
    NaiveErrorsOf,
    NaiveErrorsUpTo,
)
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
        table = table.with_columns(time=as_moments(table["time"], self.order_by))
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


def errors_before(
    past: Evaluation, naive: NaiveErrorsOf, places: Ints, first: pl.Series, scored: Column
) -> NaiveErrors:
    """For each series of the history, over its times before the first one that is scored.

    Each scored group has its series' place in the history, or -1, and its `first` time.
    """
    errors, last_known = past.summary(naive)
    if not (first.count() and last_known.count()):
        return errors
    if last_known.dtype.is_integer() and first.dtype.is_float():
        first = first.ceil()
    first = as_times_of(naive.order_by, last_known.dtype, first, scored)
    groups = pl.DataFrame({GROUP: places, "first": first, "last": at_places(last_known, places)})
    leaks = groups.filter(pl.col("first") <= pl.col("last")).group_by(GROUP).min().sort(GROUP)
    if leaks.is_empty():
        return errors
    cut = leaks[GROUP].to_numpy()
    before = past.summary(NaiveErrorsUpTo(naive, cut, leaks["first"], inclusive=False))
    had_pairs = errors.weight[cut].any()
    sums = np.array(errors)
    sums[:, cut] = before
    errors = NaiveErrors(*sums)
    if had_pairs and not errors.at(places).weight.any():
        raise MetricsError(
            "train= has too little history before the first scored time, "
            f"{quote(leaks['first'][0])}, and later truths would leak into the scale. Pass the "
            "earlier rows, with times that come before the scored ones. To take the scale from the "
            "scored rows, leave train= out."
        )
    return errors


def warn_if_unmatched(scored: Evaluation, keys: Sequence[str], places: Ints) -> None:
    if len(places) and places.max() < 0:
        such_as = listing(scored.key_values(keys)[0])
        warn(
            f"train= has none of the series, such as {such_as}, so there is no answer. Give the "
            "keys the same dtype and spelling in both frames."
        )
