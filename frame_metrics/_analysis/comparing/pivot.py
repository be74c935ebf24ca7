"""From long form to a column for each model, so that the models' rows or units can be paired."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats
from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._engines.factorize import factorize
from frame_metrics._evaluation.arrangement import codes_of
from frame_metrics._evaluation.inputs import PREDICTION, ColumnSet

# The wide form has a cell for every model and pair. A large one that is mostly empty is a mistake.
FEW_CELLS = 10_000_000
MOST_CELLS_A_ROW = 5


class Pivot:
    """The rows that share some keys make one pair, which each model should have once."""

    def __init__(self, columns: Mapping[str, pl.Series], keys: Sequence[str], model: str) -> None:
        self._columns = columns
        models, names = factorize(columns[model])
        self.names: list[str] = names.cast(pl.String).to_list()
        self._pair = codes_of(pl.DataFrame({key: columns[key] for key in keys}), list(keys))
        size = int(self._pair.max(initial=-1)) + 1
        if size * len(names) > max(MOST_CELLS_A_ROW * len(models), FEW_CELLS):
            raise MetricsError(
                f"the {len(names):,} models have hardly anything in common: each has on average "
                f"{len(models) / len(names):,.0f} of {size:,} rows or units. Check that model= is "
                "the column of their names, and that pair_on= and per= are the same across models."
            )
        # Without rows, as in a dry run, two empty models give the result its columns.
        self._rows = np.full((max(len(names), 2), size), -1)
        self._rows[models, self._pair] = np.arange(len(models))
        self._any_row, self.n_models = self._rows.max(axis=0), len(self._rows)
        is_repeated = self._rows[models, self._pair] != np.arange(len(models))
        # For each row that its model has twice, that model.
        self.repeating_models = columns[model].gather(np.flatnonzero(is_repeated))

    def differs_within_pairs(self, column: Column) -> bool:
        values = self._columns[column.alias]
        return values.ne_missing(values.gather(self._any_row[self._pair])).any()

    def by_model(self, values: Floats, absent: float) -> Floats:
        """From a value for each row to one for each model and pair."""
        return np.append(values, absent)[self._rows]

    def wide(self, by_model: Collection[str]) -> dict[str, pl.Series]:
        """A row for each pair. The columns `by_model` come once for each model, the rest once."""
        wide = {alias: values.gather(self._any_row) for alias, values in self._columns.items()}
        for model, rows in enumerate(map(pl.Series, self._rows)):
            for alias in by_model:
                wide[f"{alias}_of{model}"] = self._columns[alias].gather(rows.set(rows < 0, None))
        return wide


def _of_model(column: Column, model: int) -> Column:
    """A model's copy of a column, in the wide form."""
    return replace(column, alias=f"{column.alias}_of{model}")


def columns_of_model(metric: BoundMetric) -> list[Column]:
    """What may differ between the models: the prediction, and options such as a threshold."""
    options = (value for value in metric.options.values() if isinstance(value, Column))
    return [*metric.inputs.columns_in(PREDICTION), *options]


def in_wide_form(metric: BoundMetric, model: int) -> BoundMetric:
    inputs, differing = metric.inputs, columns_of_model(metric)
    pred = inputs.given(PREDICTION)
    if isinstance(pred, ColumnSet):
        labelled = tuple((label, _of_model(column, model)) for label, column in pred.labelled)
        inputs = inputs.having(PREDICTION, replace(pred, labelled=labelled))
    else:
        inputs = inputs.having(PREDICTION, _of_model(inputs.pred, model))
    others = tuple(
        _of_model(column, model) if column in differing else column for column in inputs.others
    )
    options = {
        name: _of_model(value, model) if isinstance(value, Column) else value
        for name, value in metric.options.items()
    }
    keywords = {name: options[name] for name in metric.function.keywords}
    function = partial(metric.function.func, **keywords)
    return replace(
        metric, inputs=replace(inputs, others=others), options=options, function=function
    )
