"""From the options of a scaled error to its scale, which all the metrics of a call share."""

from __future__ import annotations

import operator
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from frame_metrics._core.columns import GROUP, Column
from frame_metrics._core.errors import MetricsError, warn
from frame_metrics._core.keys import require_comparable
from frame_metrics._core.terms import combine
from frame_metrics._declaration.options import Call, Options
from frame_metrics._evaluation.checks import require_numbers
from frame_metrics._evaluation.inputs import TRUTH, Inputs
from frame_metrics._families.forecasts.scales.group_scales import GroupScale, HistoryErrorsOf
from frame_metrics._families.forecasts.scales.history import (
    KEY_OF_BY,
    History,
    in_train,
    require_names,
)
from frame_metrics._families.forecasts.scales.matching import require_comparable_times
from frame_metrics._families.forecasts.scales.row_scales import RowScales
from frame_metrics._families.forecasts.series.first_times import FirstTimesOf
from frame_metrics._families.forecasts.series.naive_forecast import NaiveErrorsOf
from frame_metrics._hosts.given_values import holds_values
from frame_metrics._hosts.select import select
from frame_metrics._hosts.selection import Selection

# The bound option that holds a column of scales, or else a `GroupScale`.
SCALE = "scale"

_ROW_SCALE = "the scale, which a series lacks if its history is absent, too short or constant,"


def has_row_scales(options: Options) -> bool:
    return options["series"] is not None or options["cutoff"] is not None


def take_scale(errors: str, purpose: str, call: Call, models: Sequence[Inputs]) -> dict[str, Any]:
    """The bound options `order_by`, `cutoff` and SCALE. `errors` is "absolute" or "squared"."""
    selection, options = call.selection, call.options
    names = "order_by", "season", "train", "series", "cutoff"
    request = SCALE, *(_identity(options[name]) for name in names)
    if request not in selection.shared:
        sources = _ScaleSources(purpose, call, models)
        source = sources.row_scales() if has_row_scales(options) else sources.history_errors()
        selection.shared[request] = sources.order_by, source
    order_by, source = selection.shared[request]
    if isinstance(source, RowScales):
        scale = selection.looked_up(source, errors, _ROW_SCALE)
        return {"order_by": order_by, "cutoff": source.cutoff, SCALE: scale}
    group_scale = GroupScale(errors, order_by, options["season"], _plain_keys(selection), source)
    return {"order_by": order_by, SCALE: group_scale}


def _plain_keys(selection: Selection) -> tuple[Column, ...]:
    """The keys of groups, units and models, but no window. A bare expression's is GROUP."""
    keys = (key for key in (*selection.keys, *selection.units) if key.alias in selection.key_specs)
    models = [selection.model] if selection.model else []
    return (*keys, *models, *(replace(key, alias=GROUP) for key in selection.apart))


def _identity(given: object) -> Hashable:
    """A key that is equal for the same option. Frames and expressions count by identity."""
    if isinstance(given, list | tuple):
        return tuple(map(_identity, given))
    return given if isinstance(given, str | int | None) else ("object", id(given))


class _ScaleSources:
    """Takes the columns of both frames that the scales of a call come from."""

    def __init__(self, purpose: str, call: Call, models: Sequence[Inputs]) -> None:
        self._purpose, self._call = purpose, call
        self._truth, self._season = models[0].truth, call.options["season"]
        require_numbers(self._truth, purpose)
        if call.options["order_by"] is None:
            raise MetricsError(
                f"{purpose} needs order_by=, the column of times. If the rows are in time order "
                "already, number them and pass that column."
            )
        self.order_by = call.selection.time(call.options["order_by"])
        is_scored = combine(operator.or_, [inputs.used for inputs in models])
        self._first_scored = FirstTimesOf(self.order_by, is_scored & self.order_by.present)

    def history_errors(self) -> HistoryErrorsOf | None:
        selection, train = self._call.selection, self._call.options["train"]
        if train is None:
            return None
        if any(map(holds_values, selection.key_specs.values())):
            warn(
                "by= holds values, so the rows of train= get their series by index or by position, "
                "not from a column of train=. Name a column that both frames have."
            )
        with in_train():
            past = select(train)
        with in_train(KEY_OF_BY):
            past.group_by([*selection.key_specs.values()])
        history = History.of(past, self._call, self._purpose)
        by_alias = {key.alias: key for key in _plain_keys(selection)}
        ours = [by_alias[alias] for alias in selection.key_specs]
        keys = tuple(zip(ours, past.shown_keys, strict=True))
        require_comparable_times(self.order_by, history.order_by)
        naive = NaiveErrorsOf(
            history.inputs, history.order_by, self._season, assumed_keys=tuple(past.keys)
        )
        return HistoryErrorsOf(history, keys, naive, self._first_scored)

    def row_scales(self) -> RowScales:
        selection, options = self._call.selection, self._call.options
        cutoff = None if options["cutoff"] is None else selection.time(options["cutoff"])
        specs = self._series_specs()
        series = tuple(_series_key(selection, spec) for spec in specs)
        keys = (*selection.apart, *series)
        train = None if options["train"] is None else self._history(specs, series)
        naive = NaiveErrorsOf(
            train.inputs if train else Inputs(((TRUTH, self._truth),), others=(self.order_by,)),
            train.order_by if train else self.order_by,
            self._season,
            by_series=True,
        )
        if options["series"] is None:
            naive = replace(naive, assumed_keys=tuple(train.selection.keys) if train else keys)
        require_comparable_times(cutoff or self.order_by, naive.order_by)
        return RowScales(keys, cutoff, train, naive, self._first_scored)

    def _series_specs(self) -> list[Any]:
        """The keys in `series=`, or else those of the groups without the cutoff."""
        selection, options = self._call.selection, self._call.options
        given = options["series"]
        specs = [*selection.key_specs.values()] if given is None else selection.expand(given)
        if not specs and given is not None and not selection.is_list(given):
            raise MetricsError(f"series={given} matches no column.")
        by_identity = {_identity(spec): spec for spec in specs}
        if given is None:
            by_identity.pop(_identity(options["cutoff"]), None)
        return list(by_identity.values())

    def _history(self, specs: Sequence[Any], series: Sequence[Column]) -> History:
        require_names(specs)
        with in_train():
            past = select(self._call.options["train"])
        with in_train(KEY_OF_BY if self._call.options["series"] is None else ""):
            past.keys = [_series_key(past, spec) for spec in specs]
        for ours, theirs in zip(series, past.keys, strict=True):
            require_comparable(ours, theirs, f"{theirs} of train=")
        return History.of(past, self._call, self._purpose)


def _series_key(selection: Selection, spec: object) -> Column:
    """Taken as a plain column, since a host's codes for a key mean nothing in another frame."""
    column = selection.column(spec)
    if isinstance(column.dtype, pl.Object):
        raise MetricsError(f"{column} holds Python objects. Convert it to name series by it.")
    return column
