"""Evaluate terms on NumPy arrays."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from frame_metrics._core.terms import AGGREGATES, Term, walk

# What joins an aggregate's values in two parts of the rows, and its value where there is no row.
MERGE: dict[str, np.ufunc] = {"sum": np.add, "min": np.fmin, "max": np.fmax, "example": np.fmax}
EMPTY = {"sum": 0.0, "min": np.nan, "max": np.nan, "example": np.nan}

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
    "and": np.logical_and,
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

    def _value(self, term: Term) -> Any:
        value = self._known.get(term)
        if value is None:
            function = _function_of(term)
            value = function(*map(self._value, term.operands)) if function else self._resolve(term)
            self._known[term] = value
        return value


def _function_of(term: Term) -> Callable[..., Any] | None:
    """What gives a term from the values of its operands, if it is arithmetic."""
    if term.op == "constant":
        return partial(np.float64, term.args[0])
    return _FUNCTIONS.get(term.op)


class Step(NamedTuple):
    """One node of some row terms. It names other steps by their places in the list of steps."""

    term: Term
    function: Callable[..., Any] | None
    operands: tuple[int, ...]
    # The places whose values no later step needs.
    last_uses: tuple[int, ...]


@lru_cache(maxsize=128)
def steps_for(terms: tuple[Term, ...]) -> list[Step]:
    nodes = list(walk(terms))
    place = {node: index for index, node in enumerate(nodes)}
    last_user = {operand: node for node in nodes for operand in node.operands}
    return [
        Step(
            node,
            _SHORTCUTS.get(node.op) or _function_of(node),
            tuple(place[operand] for operand in node.operands),
            tuple(place[operand] for operand in node.operands if last_user[operand] is node),
        )
        for node in nodes
    ]


def run_steps(
    steps: list[Step], leaf: Callable[[Term], Any], add: Callable[..., None] | None = None
) -> Any:
    """The last step's value in some rows: an array, or a scalar if all the rows are alike.

    `leaf` reads a column of those rows. `add` takes an aggregate, its values and its condition.
    """
    values: list[Any] = []
    for term, function, operands, last_uses in steps:
        if function:
            value = function(*[values[place] for place in operands])
        elif add and term.op in AGGREGATES:
            value = add(term, *[values[place] for place in operands])
        else:
            value = leaf(term)
            if value.dtype.kind == "i":
                # Once, where NumPy would convert the integers for each use.
                value = value.astype(np.float64)
        if value is not None and value.ndim and value.dtype.kind == "b":
            value = _scalar_if_alike(value)
        values.append(value)
        for place in last_uses:
            values[place] = None
    return values[-1]


def _scalar_if_alike(condition: Any) -> Any:
    """Most conditions hold in all rows or none, as that no value is missing. Logic is then free."""
    count = np.count_nonzero(condition)
    if count == 0:
        return np.False_
    return np.True_ if count == condition.size else condition


def _both(first: Any, second: Any) -> Any:
    if first is np.False_ or second is np.True_:
        return first
    return second if second is np.False_ or first is np.True_ else first & second


def _either(first: Any, second: Any) -> Any:
    if first is np.True_ or second is np.False_:
        return first
    return second if second is np.True_ or first is np.False_ else first | second


def _choose(condition: Any, then: Any, otherwise: Any) -> Any:
    if condition.ndim:
        return np.where(condition, then, otherwise)
    return (then if condition else otherwise).astype(np.float64, copy=False)


def _equal(first: Any, second: Any) -> Any:
    """NumPy would turn a Boolean column into floats, only to find out where it is 1."""
    is_flag = first.dtype.kind == "b" and not second.ndim and second == 1
    if is_flag:
        return first
    return np.False_ if _is_below_infinity(first, second) else np.equal(first, second)


def _less(first: Any, second: Any) -> Any:
    return np.True_ if _is_below_infinity(first, second) else np.less(first, second)


def _is_below_infinity(values: Any, bound: Any) -> bool:
    """Infinities are rare, and one pass that writes nothing rules them out."""
    return bool(not bound.ndim and bound == np.inf and values.size and values.max() < np.inf)


def _is_number(values: Any) -> Any:
    return np.True_ if values.size and not np.isnan(values.max()) else values == values


_SHORTCUTS: dict[str, Callable[..., Any]] = {
    "and": _both,
    "or": _either,
    "where": _choose,
    "eq": _equal,
    "lt": _less,
    "is_number": _is_number,
}
