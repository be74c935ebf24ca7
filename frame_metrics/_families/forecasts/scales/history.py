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
from frame_metrics._declaration.options import Call
from frame_metrics._evaluation.checks import require_numbers
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import TRUTH, Inputs
from frame_metrics._families.forecasts.scales.matching import as_times_of
from frame_metrics._families.forecasts.series.naive_forecast import (
    NaiveErrors,
    NaiveErrorsOf,
    NaiveErrorsUpTo,
)
from frame_metrics._families.forecasts.series.timelines import at_places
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
        """Take the truth and the times from `past`, which is grouped into its series already."""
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


def errors_before(
    past: Evaluation, naive: NaiveErrorsOf, places: Ints, first: pl.Series, scored_time: Column
) -> NaiveErrors:
    """The naive errors of each series of the history, before the first time that it is scored.

    For each scored group, `places` has its series in the history or -1, and `first` its first time.
    """
    errors, last_known = past.summary(naive)
    if not (first.count() and last_known.count()):
        return errors
    if last_known.dtype.is_integer() and first.dtype.is_float():
        first = first.ceil()
    first = as_times_of(naive.order_by, last_known.dtype, first, scored_time)
    groups = pl.DataFrame({GROUP: places, "first": first, "last": at_places(last_known, places)})
    leaks = groups.filter(pl.col("first") <= pl.col("last")).group_by(GROUP).min().sort(GROUP)
    if leaks.is_empty():
        return errors
    # Only the series whose history reaches into the scored times are summed again.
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
