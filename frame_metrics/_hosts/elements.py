"""One column of lists, or a matrix, that stands for several columns."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._core.errors import MetricsError, quote
from frame_metrics._core.libraries import is_instance
from frame_metrics._hosts.given_values import as_series, is_arrow

ONE_FOR_EACH = "Give a label for each value, in order, as in labels=clf.classes_."


@dataclass(frozen=True, eq=False)
class Lists:
    """A column whose lists have an element for each of some labels. It is taken once for all."""

    spec: object
    width: int


@dataclass(frozen=True)
class Element:
    """One place in those lists, as a column."""

    lists: Lists
    index: int

    def __repr__(self) -> str:
        return f"{self.lists.spec!r}[{self.index}]"


def split(given: Any, width: int) -> list[Any]:
    """A spec for each of so many columns. Values are split at once, and a name by its host."""
    if isinstance(given, pl.Series) or is_instance(given, "pandas", "Series"):
        return _split_series(given, width)
    if is_arrow(given):
        return _split_series(as_series(given, "array").alias("array"), width)
    columns: list[Any]
    if isinstance(given, pl.DataFrame):
        columns = given.get_columns()
    elif is_instance(given, "pandas", "DataFrame"):
        columns = [column for _, column in given.items()]
    elif isinstance(given, list | tuple) and all(isinstance(spec, str | pl.Expr) for spec in given):
        columns = list(given)
    elif isinstance(given, list) or np.ndim(given) > 0:
        columns = list(_as_matrix(given).T)
    else:
        lists = Lists(given, width)
        columns = [Element(lists, index) for index in range(width)]
    if len(columns) != width:
        raise MetricsError(
            f"there are {len(columns)} columns, but labels= has {width}. {ONE_FOR_EACH}"
        )
    return columns


def wrong_length(width: int) -> str:
    """The rest of a sentence that begins with the column, with {} for the length found."""
    return f"holds a list of {{}} values, but labels= has {width}. {ONE_FOR_EACH}"


def require_lists(name: Hashable, dtype: pl.DataType, width: int) -> None:
    """Refuse what the schema shows."""
    if not isinstance(dtype, pl.List | pl.Array):
        raise MetricsError(
            f"column {quote(name)} holds {dtype}, but labels= needs a list of values in each row. "
            "Give a column for each label as {label: column, ...} instead."
        )
    if isinstance(dtype, pl.Array) and dtype.size != width:
        raise MetricsError(f"column {quote(name)} {wrong_length(width).format(dtype.size)}")


def as_arrays(values: pl.Series, name: Hashable, width: int, fault: str) -> pl.Series:
    """Lists of the right length. A null one stays null."""
    if values.null_count() == len(values) and not values.dtype.is_nested():
        # pandas has no dtype of lists for a column without any.
        values = pl.Series([None] * len(values), dtype=pl.List(pl.Float64))
    require_lists(name, values.dtype, width)
    if isinstance(values.dtype, pl.Array):
        return values
    lengths = values.list.len()
    for length in lengths.filter(lengths != width).head(1):
        raise MetricsError(f"column {quote(name)} {fault.format(length)}")
    return values.list.to_array(width)


def _split_series(values: Any, width: int) -> list[Any]:
    if isinstance(values, pl.Series):
        arrays = as_arrays(values, values.name, width, wrong_length(width))
        return [arrays.arr.get(index) for index in range(width)]
    import pandas as pd

    from frame_metrics._hosts.pandas_values import to_polars

    parts = _split_series(to_polars(values, values.name).alias(str(values.name)), width)
    # With its index, so that it is aligned like any other Series.
    return [pd.Series(part.to_numpy(), values.index, name=values.name) for part in parts]


def _as_matrix(given: Any) -> np.ndarray:
    try:
        matrix: np.ndarray = np.asanyarray(given)
        if matrix.dtype == object:
            matrix = np.array(matrix.tolist(), np.float64)
    except (TypeError, ValueError):
        raise MetricsError(
            "labels= needs a matrix of numbers. Give every row a value for each label."
        ) from None
    if matrix.ndim != 2:
        raise MetricsError(
            f"the values have the shape {matrix.shape}, but labels= needs a row for each case "
            "and a column for each label, as predict_proba gives."
        )
    return matrix
