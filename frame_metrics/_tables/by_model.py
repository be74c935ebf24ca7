"""Options that were given a value for each model, such as `threshold={"model": 0.4}`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats
from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError, listing
from frame_metrics._declaration.definition import ChosenMetric
from frame_metrics._declaration.options import ValuesByModel
from frame_metrics._hosts.lookups import Groupings
from frame_metrics._hosts.selection import Selection


def for_each_model(
    metric: ChosenMetric, selection: Selection, names: Sequence[str] | None
) -> list[ChosenMetric]:
    """The metric with the options of each model."""
    columns = {
        name: _values(name, value, selection, names)
        for name, value in metric.options.items()
        if isinstance(value, ValuesByModel)
    }
    return [
        replace(metric, options={**metric.options, **dict(zip(columns, values, strict=True))})
        for values in zip(*columns.values(), strict=True)
    ]


def _values(
    option: str, given: ValuesByModel, selection: Selection, names: Sequence[str] | None
) -> Sequence[object]:
    if names is not None:
        return _in_order(option, given, names)
    if selection.model is None:
        raise MetricsError(
            f"{option} has a value for each model, but the call has one prediction. Pass one "
            "value, or give the models as a list, as a mapping or with model=."
        )
    if not all(isinstance(value, Real) for _, value in given.pairs):
        raise MetricsError(f"with model=, {option} takes a number for each model, or one column.")
    return [selection.looked_up(_OfModel(option, given, (selection.model,)), option, option)]


def _in_order(option: str, given: ValuesByModel, names: Sequence[str]) -> list[object]:
    values = dict(given.pairs)
    if lacking := [name for name in names if name not in values]:
        raise MetricsError(
            f"{option} has no value for the model {listing(lacking)}, only for {listing(values)}. "
            "Give one for every model."
        )
    return [values[name] for name in names]


@dataclass(frozen=True)
class _OfModel:
    """In long form, the lookup that gives each row the value of its model."""

    option: str
    given: ValuesByModel
    keys: tuple[Column, ...]

    def compute(self, grouped: Groupings) -> dict[str, Floats]:
        names = grouped(self.keys).key_table.to_series().cast(pl.String).to_list()
        return {self.option: np.array(_in_order(self.option, self.given, names), np.float64)}
