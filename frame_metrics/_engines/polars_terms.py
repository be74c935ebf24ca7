"""Translate terms into polars expressions."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Hashable, Mapping
from functools import partial
from typing import Any, TypeVar

import polars as pl

from frame_metrics._core.spellings import OtherSpellings
from frame_metrics._core.terms import ONE, Term
from frame_metrics._engines.binning import bin_codes

Values = TypeVar("Values", pl.Expr, pl.Series)

# narwhals spells these as polars does.
COMMON_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "pow": operator.pow,
    "eq": operator.eq,
    "lt": operator.lt,
    "le": operator.le,
    "and": operator.and_,
    "or": operator.or_,
    "not": operator.invert,
    **{name: operator.methodcaller(name) for name in ("abs", "sqrt", "log", "exp")},
}
_FUNCTIONS: dict[str, Callable[..., pl.Expr]] = COMMON_FUNCTIONS | {
    "log1p": pl.Expr.log1p,
    "floor": pl.Expr.floor,
    "float32": lambda value: value.cast(pl.Float32).cast(pl.Float64),
    "where": lambda condition, then, otherwise: pl.when(condition).then(then).otherwise(otherwise),
    "always": lambda: pl.lit(True),
    "sum": lambda value, rows: pl.when(rows).then(value).sum(),
    "min": lambda value, rows: pl.when(rows).then(value).min(),
    "max": lambda value, rows: pl.when(rows).then(value).max(),
    "example": lambda value, rows: pl.when(rows).then(value).max(),
}


def to_polars(
    term: Term,
    schema: Mapping[str, pl.DataType],
    column: Callable[[str], pl.Expr] = pl.col,
    known: Mapping[Term, pl.Expr] | None = None,
) -> pl.Expr:
    """The expression of a term, given those of some `known` parts. No answer becomes null."""

    def translate(term: Term) -> pl.Expr:
        if known and term in known:
            return known[term]
        match term.op, term.args:
            case "constant", (value,):
                return pl.lit(None if math.isnan(value) else value, pl.Float64)
            case "number", (alias,):
                return column(alias).cast(pl.Float64)
            case "present", (alias,):
                return is_present(column(alias), schema[alias])
            case "matches", (alias, OtherSpellings() as others):
                return column(alias).map_batches(others.in_rows, pl.Boolean, is_elementwise=True)
            case "matches", (alias, label):
                return is_label(column(alias), schema[alias], label)
            case "contains", (alias, label):
                return holds_label(column(alias), schema[alias], label)
            case "bin", (value, edges):
                # polars' search_sorted does not stream, and its cut gives text.
                search = partial(_search, edges)
                return translate(value).map_batches(search, pl.Int64, is_elementwise=True)
            case "sum", (value, rows) if value is ONE:
                return translate(rows).cast(pl.Int64).sum().cast(pl.Float64)
        return _FUNCTIONS[term.op](*map(translate, term.operands))

    return translate(term)


def is_present(values: Values, dtype: pl.DataType) -> Values:
    return values.is_not_nan().fill_null(False) if dtype.is_float() else values.is_not_null()


def is_label(values: Values, dtype: pl.DataType, label: Hashable) -> Values:
    """Compare by value: the label need not fit the dtype or be among an Enum's categories."""
    if isinstance(dtype, pl.Null) or (
        isinstance(dtype, pl.Enum) and label not in dtype.categories.to_list()
    ):
        return values.is_null() & values.is_not_null()
    if isinstance(label, int) and dtype.is_integer():
        return values.eq_missing(int(label))
    if isinstance(label, int | float):
        return values.cast(pl.Float64).eq_missing(float(label))
    return values.eq_missing(label)


def holds_label(lists: pl.Expr, dtype: pl.DataType, label: Hashable) -> pl.Expr:
    assert isinstance(dtype, pl.List | pl.Array)
    lists = lists.arr.to_list() if isinstance(dtype, pl.Array) else lists
    inner: Any = dtype.inner
    return lists.list.eval(is_label(pl.element(), inner, label)).list.any().fill_null(False)


def _search(edges: tuple[float, ...], values: pl.Series) -> pl.Series:
    return pl.Series(bin_codes(values.to_numpy(), edges))
