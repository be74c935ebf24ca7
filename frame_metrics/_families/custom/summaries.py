"""A user's expression or function, evaluated on each group's rows."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats
from frame_metrics._core.columns import GROUP, Column, kind_of
from frame_metrics._core.errors import MetricsError, warn
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.evaluation import Evaluation, SummaryOfRows
from frame_metrics._evaluation.inputs import Inputs

_ARGUMENTS = ("truth", "pred", "weight")


@dataclass(frozen=True)
class CustomOf(SummaryOfRows):
    inputs: Inputs
    name: str
    function: Callable[..., Any]

    def compute(self, evaluation: Evaluation) -> Floats:
        inputs, rows = self.inputs, evaluation.rows("a custom metric")
        frame = _used_rows(rows, inputs)
        try:
            value = self.function(*map(pl.col, _ARGUMENTS))
            table = frame.group_by(GROUP).agg(value=value) if isinstance(value, pl.Expr) else None
        except Exception as error:
            raise MetricsError(
                f"{_failure(self.name, error)} Its function gets three polars expressions, "
                "(truth, pred, weight), sees no other column, and returns an expression. "
                "For a function of arrays, pass numpy=True."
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


@dataclass(frozen=True)
class NumpyCustomOf(SummaryOfRows):
    inputs: Inputs
    name: str
    function: Callable[..., Any]

    def compute(self, evaluation: Evaluation) -> Floats:
        rows = evaluation.rows("a custom metric")
        frame = _used_rows(rows, self.inputs)
        codes = frame[GROUP].to_numpy()
        order = np.argsort(codes, kind="stable")
        # These are copies, so a function that writes to them cannot change the caller's frame.
        arrays = [frame[name].to_numpy()[order] for name in _ARGUMENTS]
        groups, starts, sizes = np.unique(codes[order], return_index=True, return_counts=True)
        values = np.full(rows.n_groups, np.nan)
        for group, start, end in zip(groups, starts, starts + sizes, strict=True):
            values[group] = self._value(*(array[start:end] for array in arrays))
        return values

    def _value(self, *arrays: np.ndarray) -> float:
        try:
            value = self.function(*arrays)
        except Exception as error:
            raise MetricsError(
                f"{_failure(self.name, error)} Its function gets three NumPy arrays, "
                "(truth, pred, weight), and returns a number."
            ) from error
        if isinstance(value, np.ndarray) and value.ndim == 0:
            value = value.item()
        if not isinstance(value, Real | np.bool_ | None):
            raise MetricsError(
                f'the custom metric "{self.name}" gave a {type(value).__name__}, but with '
                "numpy=True it must give one number, or NaN for no answer."
            )
        return np.nan if value is None else float(value)


def _failure(name: str, error: Exception) -> str:
    cause = str(error).partition("\n")[0]
    return f'the custom metric "{name}" failed with {type(error).__name__}: {cause}.'


def _used_rows(rows: Rows, inputs: Inputs) -> pl.DataFrame:
    columns = {
        GROUP: rows.group_codes,
        "truth": _values(rows, inputs.truth),
        "pred": _values(rows, inputs.pred),
        "weight": rows.floats(inputs.row_weight),
    }
    return pl.DataFrame(columns).filter(rows.values(inputs.used))


def _values(rows: Rows, column: Column) -> pl.Series:
    values = rows.columns[column.alias]
    is_number = column.dtype.is_numeric() or column.kind == "nothing"
    return values.cast(pl.Float64) if is_number else values
