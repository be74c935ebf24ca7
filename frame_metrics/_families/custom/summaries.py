"""A user's expression or function, evaluated on each group's rows."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise, starmap
from numbers import Real
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats, Ints, edges_of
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
    takes_arrays: bool

    def compute(self, evaluation: Evaluation) -> Floats:
        inputs, rows = self.inputs, evaluation.rows("a custom metric")
        columns = {
            GROUP: rows.group_codes,
            "truth": _values(rows, inputs.truth),
            "pred": _values(rows, inputs.pred),
            "weight": rows.floats(inputs.row_weight),
        }
        frame = pl.DataFrame(columns).filter(rows.values(inputs.used))
        groups, found = self._in_numpy(frame) if self.takes_arrays else self._in_polars(frame)
        values = np.full(rows.n_groups, np.nan)
        values[groups] = found
        return values

    def _in_polars(self, frame: pl.DataFrame) -> tuple[Ints, Floats]:
        """The groups that have rows, and their values."""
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
        if self.inputs.weight and "weight" not in value.meta.root_names() and frame.height:
            warn(
                f'the custom metric "{self.name}" does not use its third argument, so '
                "weight= only leaves out the rows whose weight is zero or missing."
            )
        return table[GROUP].to_numpy(), table["value"].cast(pl.Float64).to_numpy()

    def _not_a_number(self, given: str) -> MetricsError:
        return MetricsError(
            f'the custom metric "{self.name}" gave a {given}, but must give an '
            "expression of one number a group. End it with an aggregate such as .mean()."
        )

    def _in_numpy(self, frame: pl.DataFrame) -> tuple[Ints, Floats]:
        codes = frame[GROUP].to_numpy()
        order = np.argsort(codes, kind="stable")
        # These are copies, so a function that writes to them cannot change the caller's frame.
        arrays = [frame[name].to_numpy()[order] for name in _ARGUMENTS]
        groups, sizes = np.unique(codes, return_counts=True)
        spans = starmap(slice, pairwise(edges_of(sizes)))
        return groups, np.array([self._value(*(array[span] for array in arrays)) for span in spans])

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


def _values(rows: Rows, column: Column) -> pl.Series:
    values = rows.columns[column.alias]
    is_number = column.dtype.is_numeric() or column.kind == "nothing"
    return values.cast(pl.Float64) if is_number else values
