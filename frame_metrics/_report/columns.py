"""What the columns hold, to decide which calls a report makes. No number shown comes from here."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError
from frame_metrics._core.terms import ONE, greatest, least, total
from frame_metrics._display.reading.columns import as_text
from frame_metrics._engines.readings import ROW_COUNT
from frame_metrics._evaluation.inputs import PREDICTION, TRUTH, ColumnsByLabel
from frame_metrics._families.labels.rules import has_fractions, is_fraction
from frame_metrics._hosts.select import select
from frame_metrics._tables.models import take_models

# The name of a lone model that has several columns.
UNNAMED = "the model"


class Range(NamedTuple):
    low: float
    high: float
    # How many values lie strictly between 0 and 1, and how many there are.
    n_inside: float
    n: float


@dataclass(frozen=True)
class Columns:
    frame: Any
    # By the key's id, since an expression has no hash. Holding the key stops its id being reused.
    _distinct: dict[int, tuple[object, list[Any]]] = field(default_factory=dict)

    @property
    def is_remote(self) -> bool:
        return select(self.frame).is_remote

    def expanded(self, specs: object, argument: str) -> list[Any]:
        """One spec for each column."""
        found = [] if specs is None else select(self.frame).expand(specs)
        if not found and isinstance(specs, pl.Expr):
            raise MetricsError(f"{argument}={specs} matches no column.")
        return found

    def models(self, truth: object, pred: Any, model: object) -> dict[str, Any]:
        """Each model's prediction by its name. This refuses columns that do not exist."""
        selection = select(self.frame)
        selection.split_models(model)
        taken = take_models(selection, {TRUTH: truth, PREDICTION: pred})
        if selection.model:
            groups = selection.evaluation()
            groups.group_values(ROW_COUNT)
            names = groups.key_table[selection.model.alias].cast(pl.String)
            return dict.fromkeys(as_text(names), pred)
        if taken.names is not None:
            specs = pred.values() if isinstance(pred, Mapping) else selection.expand(pred)
            return dict(zip(taken.names, specs, strict=True))
        is_named = not isinstance(pred, ColumnsByLabel)
        return {str(taken.inputs[0].pred.name) if is_named else UNNAMED: pred}

    def column(self, spec: object) -> Column:
        return select(self.frame).column(spec)

    def time(self, spec: object) -> Column:
        return select(self.frame).time(spec)

    def key(self, spec: object) -> Column:
        return select(self.frame, spec).keys[0]

    def length(self, spec: object) -> int:
        selection = select(self.frame)
        selection.column(spec)
        return int(selection.evaluation().group_values(ROW_COUNT)[0])

    def distinct(self, key: object) -> list[Any]:
        """The values of a key that have rows, in order, without the missing one."""
        if id(key) not in self._distinct:
            groups = select(self.frame, key).groups()
            sizes = groups.group_values(ROW_COUNT)
            keys = zip(groups.key_values(), sizes, strict=True)
            values = [value for (value,), size in keys if size and value is not None]
            self._distinct[id(key)] = key, values
        return self._distinct[id(key)][1]

    def labels(self, spec: object) -> list[Any] | None:
        """A column's distinct values, or None if it holds fractions, which are no labels."""
        selection = select(self.frame)
        column = selection.column(spec)
        if has_fractions(column.dtype):
            fractions = total(ONE, column.present & is_fraction(column))
            if selection.evaluation().group_values(fractions)[0]:
                return None
        return self.distinct(spec)

    def are_probabilities(self, specs: Iterable[object]) -> bool:
        """Whether these columns hold floats, all from 0 to 1."""
        selection = select(self.frame)
        columns = [selection.column(spec) for spec in specs]
        if not all(has_fractions(column.dtype) for column in columns):
            return False
        outside = [total(ONE, (column.number < 0) | (column.number > 1)) for column in columns]
        return not np.any(selection.evaluation().in_one_pass(outside))

    def ranges(self, models: Mapping[str, Any], model: object) -> dict[str, Range]:
        """That of each model's predictions. In long form, `model` is the column of their names."""
        found: list[Range] = []
        for spec in list(models.values())[: None if model is None else 1]:
            selection = select(self.frame)
            selection.split_models(model)
            column = selection.column(spec)
            value, has_one = column.number, column.present
            counts = total(ONE, has_one & (value > 0) & (value < 1)), total(ONE, has_one)
            terms = [least(value, has_one), greatest(value, has_one), *counts]
            found += map(Range, *selection.evaluation().in_one_pass(terms))
        return dict(zip(models, found, strict=True))

    def is_never_negative(self, spec: object) -> bool:
        selection = select(self.frame)
        negatives = total(ONE, selection.column(spec).number < 0)
        return not selection.evaluation().group_values(negatives)[0]

    def quantiles(self, spec: object, weight: object, shares: Sequence[float]) -> list[float]:
        selection = select(self.frame)
        columns = selection.column(spec), selection.column(pl.lit(1) if weight is None else weight)
        rows = selection.evaluation_of_rows().rows("the quantiles of the truth")
        values, weights = (rows.floats(column.number) for column in columns)
        used = ~np.isnan(values) & (weights > 0)
        found = np.quantile(values[used], shares, weights=weights[used], method="inverted_cdf")
        return [float(value) for value in found]
