"""A user's expression, evaluated on each group's rows."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats
from frame_metrics._core.columns import GROUP, Column, kind_of
from frame_metrics._core.errors import MetricsError, warn
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import Inputs


@dataclass(frozen=True)
class CustomOf:
    inputs: Inputs
    name: str
    function: Callable[..., Any]

    def compute(self, evaluation: Evaluation) -> Floats:
        inputs, rows = self.inputs, evaluation.rows("a custom metric")
        columns = {
            "truth": _values(rows, inputs.truth),
            "pred": _values(rows, inputs.pred),
            "weight": rows.floats(inputs.row_weight),
        }
        frame = pl.DataFrame({GROUP: rows.group_codes, **columns}).filter(rows.values(inputs.used))
        try:
            value = self.function(*map(pl.col, columns))
            table = frame.group_by(GROUP).agg(value=value) if isinstance(value, pl.Expr) else None
        except Exception as error:
            cause = str(error).partition("\n")[0]
            raise MetricsError(
                f'the custom metric "{self.name}" failed with {type(error).__name__}: '
                f"{cause}. Its function gets three polars expressions, "
                "(truth, pred, weight), sees no other column, and returns an expression."
            ) from error
        if table is None:
            raise self._not_a_number(type(value).__name__)
        if kind_of(table["value"].dtype) not in ("numbers", "nothing"):
            raise self._not_a_number(str(table["value"].dtype))
        if inputs.weight and "weight" not in value.meta.root_names() and frame.height:
            warn(
                f'the custom metric "{self.name}" does not use its third argument, so '
                "weight= only leaves out the rows whose weight is zero or missing."
            )
        values = np.full(rows.n_groups, np.nan)
        values[table[GROUP].to_numpy()] = table["value"].cast(pl.Float64).to_numpy()
        return values

    def _not_a_number(self, given: str) -> MetricsError:
        return MetricsError(
            f'the custom metric "{self.name}" gave a {given}, but must give an '
            "expression of one number a group. End it with an aggregate such as .mean()."
        )


def _values(rows: Rows, column: Column) -> pl.Series:
    values = rows.columns[column.alias]
    is_number = column.dtype.is_numeric() or column.kind == "nothing"
    return values.cast(pl.Float64) if is_number else values
