"""Evaluate terms on NumPy arrays."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from frame_metrics._core.arrays import Floats, Ints
from frame_metrics._core.terms import Term
from frame_metrics._kernels.codes import bin_codes


def _both(first: Any, second: Any) -> Any:
    """A condition that holds for every row is a scalar, and NumPy is slow to stretch one."""
    if first is np.True_:
        return second
    return first if second is np.True_ else first & second


_ARITHMETIC = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "pow": np.power,
    "abs": np.absolute,
    "sqrt": np.sqrt,
    "log": np.log,
    "log1p": np.log1p,
    "exp": np.exp,
    "floor": np.floor,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    # Integer and Boolean columns stay as they are until arithmetic meets them.
    **{op: partial(ufunc, dtype=np.float64) for op, ufunc in _ARITHMETIC.items()},
    "eq": np.equal,
    "lt": np.less,
    "le": np.less_equal,
    "and": _both,
    "or": np.logical_or,
    "not": np.logical_not,
    "where": np.where,
    "is_number": lambda values: values == values,
    "float32": lambda values: np.asarray(values, np.float32).astype(np.float64),
    "always": lambda: np.True_,
}


class Evaluator:
    """Computes each node once. `resolve` gives the values of all that is not arithmetic."""

    def __init__(self, resolve: Callable[[Term], Any]) -> None:
        self._resolve = resolve
        self._known: dict[Term, Any] = {}

    @np.errstate(all="ignore")
    def __call__(self, term: Term) -> Any:
        return self._value(term)

    @np.errstate(all="ignore")
    def aggregate(self, term: Term, length: int, codes: Ints | None, size: int) -> Floats:
        """One aggregate for each code below `size`. Without codes all rows are one group."""
        rows = self._value(term.operands[1])
        count = np.count_nonzero(rows) if rows.ndim else length * bool(rows)
        if count == 0:
            return np.full(size, 0.0 if term.op == "sum" else np.nan)
        values = self._value(term.operands[0])
        if count < length:
            codes = None if codes is None else codes[rows]
            values = values[rows] if values.ndim else values
        if term.op == "example":
            return np.array([values.max()], np.float64)
        if term.op != "sum":
            extreme = np.fmin if term.op == "min" else np.fmax
            if codes is None:
                return np.array([extreme.reduce(values, axis=None)], np.float64)
            extremes = np.full(size, np.nan)
            extreme.at(extremes, codes, values.astype(np.float64, copy=False))
            return extremes
        if codes is None:
            return np.array([values.sum(dtype=np.float64) if values.ndim else values * count])
        if values.ndim:
            return np.bincount(codes, values, size).astype(np.float64, copy=False)
        return np.bincount(codes, None, size) * np.float64(values)

    def _value(self, term: Term) -> Any:
        value = self._known.get(term)
        if value is None:
            if function := _FUNCTIONS.get(term.op):
                value = function(*map(self._value, term.operands))
            elif term.op == "constant":
                value = np.float64(term.args[0])
            elif term.op == "bin":
                values = self._value(term.args[0]).astype(np.float64, copy=False)
                value = bin_codes(values, np.array(term.args[1]))
            else:
                value = self._resolve(term)
            self._known[term] = value
        return value
