"""With `series=` or `cutoff=`, each row looks up its scale, and a scaled error is a plain mean."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats, Ints
from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError, quote
from frame_metrics._core.times.clock import as_moments
from frame_metrics._core.times.reading import is_written
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.matching import matching_groups
from frame_metrics._families.forecasts.scales.history import (
    History,
    errors_before,
    warn_if_unmatched,
)
from frame_metrics._families.forecasts.scales.matching import as_times_of, is_not_after
from frame_metrics._families.forecasts.series.first_times import FirstTimesOf
from frame_metrics._families.forecasts.series.naive_forecast import (
    NaiveErrors,
    NaiveErrorsOf,
    NaiveErrorsUpTo,
)
from frame_metrics._families.forecasts.series.timelines import at_places
from frame_metrics._hosts.lookups import Groupings


@dataclass(frozen=True, eq=False)
class RowScales:
    """The naive forecast's mean absolute and mean squared error, by series and cutoff."""

    series: tuple[Column, ...]
    cutoff: Column | None
    # None without train=. The scored frame is then the history.
    train: History | None
    naive: NaiveErrorsOf
    first_scored: FirstTimesOf

    @property
    def keys(self) -> tuple[Column, ...]:
        return (*self.series, self.cutoff) if self.cutoff else self.series

    @np.errstate(all="ignore")
    def compute(self, grouped: Groupings) -> Mapping[str, Floats]:
        errors = self._errors(grouped)
        # A series has no scale if it has no pairs, or if its naive forecast is perfect.
        return {
            "absolute": np.where(errors.absolute > 0, errors.absolute / errors.weight, np.nan),
            "squared": np.where(errors.squared > 0, errors.squared / errors.weight, np.nan),
        }

    def _errors(self, grouped: Groupings) -> NaiveErrors:
        scored = grouped(self.keys)
        first = scored.summary(self.first_scored) if self.train or self.cutoff else None
        if not scored.n_groups:
            return NaiveErrors.none(0)
        cutoffs = scored.key_table[self.cutoff.alias] if self.cutoff else pl.Series()
        dtype = self.naive.order_by.dtype
        if self.cutoff and (is_written(dtype) or dtype != pl.Enum):
            cutoffs = as_moments(cutoffs, self.cutoff)
        with self.train.opened() if self.train else nullcontext(grouped(self.series)) as past:
            places = matching_groups(scored, self.series, past, "train=")
            warn_if_unmatched(scored, [key.alias for key in self.series], places)
            if first is None:
                return past.summary(self.naive).errors.at(places)
            if self.cutoff:
                errors = self._up_to_cutoffs(past, places, cutoffs, self.cutoff)
                self._refuse_late_cutoffs(past, places, cutoffs, first)
                return errors
            order_by = self.first_scored.order_by
            return errors_before(past, self.naive, places, first, order_by).at(places)

    def _refuse_late_cutoffs(
        self, past: Evaluation, places: Ints, cutoffs: pl.Series, first: pl.Series
    ) -> None:
        """A late cutoff does no harm where the history ends before the `first` scored time."""
        dtype = self.naive.order_by.dtype
        if dtype == pl.Enum and not is_written(dtype):
            first, cutoffs = (
                times.cast(pl.String).cast(dtype, strict=False) for times in (first, cutoffs)
            )
        if not (is_late := is_not_after(first, cutoffs)).any():
            return
        last_known = at_places(past.summary(self.naive).last_known_time, places)
        if len(leaks := (is_late & is_not_after(first, last_known)).arg_true()):
            raise MetricsError(
                f"{self.cutoff} holds {quote(cutoffs[leaks[0]])} in a row whose time is "
                f"{quote(first[leaks[0]])}, so the truth that is scored would leak into its scale. "
                "A cutoff is the last time that a forecast could know: move it before the first "
                "time that is forecast. To score fitted values, leave out cutoff= and train=."
            )

    def _up_to_cutoffs(
        self, past: Evaluation, places: Ints, given: pl.Series, cutoff: Column
    ) -> NaiveErrors:
        order_by, dtype = self.naive.order_by, self.naive.order_by.dtype
        if dtype == pl.Null or not given.count() or places.max() < 0:
            return NaiveErrors.none(len(places))
        if is_written(dtype):
            dtype = past.summary(self.naive).last_known_time.dtype
        cutoffs = as_times_of(order_by, dtype, given, cutoff)
        if len(lost := given.filter(cutoffs.is_null() & given.is_not_null())):
            raise MetricsError(
                f"{cutoff} holds {quote(lost[0])}, which is no possible time of {order_by}. "
                "Give the two the same dtype."
            )
        is_asked = (places >= 0) & cutoffs.is_not_null().to_numpy()
        if not is_asked.any():
            return NaiveErrors.none(len(places))
        found = past.summary(
            NaiveErrorsUpTo(self.naive, places[is_asked], cutoffs.filter(is_asked), inclusive=True)
        )
        return found.at(np.where(is_asked, is_asked.cumsum() - 1, -1))
