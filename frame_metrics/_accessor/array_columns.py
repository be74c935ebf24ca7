"""Arrays, Series and lists as the columns of one small frame."""

from __future__ import annotations

from collections.abc import Sequence
from types import NoneType
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from frame_metrics._core.errors import MetricsError, listing
from frame_metrics._core.given_tags import COLLECTIONS, as_lists
from frame_metrics._core.libraries import is_instance
from frame_metrics._declaration.options import as_plain
from frame_metrics._hosts.given_values import as_series, is_arrow

if TYPE_CHECKING:
    from frame_metrics._hosts.alignment import Alignment


def is_array(value: object) -> bool:
    if isinstance(value, list | tuple | range):
        return True
    has_array = hasattr(type(value), "__array__") and getattr(value, "shape", None) != ()
    return has_array or is_sparse(value)


def is_sparse(value: object) -> bool:
    return any(is_instance(value, "scipy.sparse", kind) for kind in ("sparray", "spmatrix"))


def lists_tags(items: Sequence[Any]) -> bool:
    """Whether these are each row's tags. Rows of equally many numbers are those of a matrix."""
    rows = [item for item in items if item is not None]
    if not rows or not all(isinstance(row, COLLECTIONS) for row in rows):
        return False
    if len(rows) < len(items) or len(set(map(len, rows))) > 1 or len(rows[0]) == 0:
        return True
    return isinstance(rows[0], set | frozenset) or isinstance(rows[0][0], str)


class ArrayColumns:
    """Gathers one call's columns. Each is named after its argument, for the errors."""

    def __init__(self, *, by_index: bool) -> None:
        self._by_index = by_index
        # A pandas Series is not converted, since polars would lose the order of its categories
        # if they are numbers.
        self._columns: dict[str, Any] = {}
        # To the rows of the first pandas object.
        self._alignment: Alignment | None = None

    def __len__(self) -> int:
        return len(next(iter(self._columns.values())))

    def add(self, name: str, values: Any) -> str:
        """Take a value for each row, and return the column's label."""
        columns = self._split(name, values)
        if len(columns) != 1:
            raise MetricsError(
                f"{name} has {len(columns)} columns where one belongs. Pick one. For a classifier, "
                "give a score for each class as fm.class_scores({label: array, ...})."
            )
        return self._keep(name, name, columns[0])

    def add_matrix(self, name: str, values: Any) -> list[str]:
        """Take any number of values for each row, and return the columns' labels."""
        columns = self._split(name, values)
        if not columns:
            raise MetricsError(f"{name} holds no column. Give at least one.")
        return [self._keep(name, f"{name}[{place}]", part) for place, part in enumerate(columns)]

    def replace_by_ranks(self, label: str) -> None:
        """Keep only the order of a column: 1 for its least value, and so on."""
        values = self._columns[label]
        if isinstance(values, pl.Series) and values.dtype.is_float():
            values = values.fill_nan(None)
        self._columns[label] = values.rank(method="dense")

    def frame(self) -> Any:
        if all(isinstance(values, pl.Series) for values in self._columns.values()):
            return pl.DataFrame(self._columns)
        import pandas as pd

        return pd.DataFrame(
            {label: _as_pandas(values) for label, values in self._columns.items()}, copy=False
        )

    def _keep(self, name: str, label: str, values: Any) -> str:
        if self._columns and len(values) != len(self):
            first = next(iter(self._columns)).partition("[")[0]
            raise MetricsError(
                f"{name} has {len(values):,} rows, but {first} has {len(self):,}. "
                "Give each a value for every row."
            )
        self._columns[label] = values
        return label

    def _split(self, name: str, values: Any) -> list[Any]:
        """A Series for each column. A pandas object gets the row order of the first one."""
        if not is_array(values):
            raise MetricsError(
                f"{name} must be an array, a Series or a list, not a {type(values).__name__}."
            )
        is_frame = _is_pandas(values, "DataFrame")
        if self._by_index and (is_frame or _is_pandas(values, "Series")):
            if self._alignment is None:
                from frame_metrics._hosts.alignment import Alignment

                self._alignment = Alignment(name, values.index, is_frame)
            values = self._alignment.of(name, values)
        return split_columns(name, values)


def _is_pandas(values: object, kind: str) -> bool:
    return is_instance(values, "pandas", kind)


def _as_pandas(values: Any) -> Any:
    if isinstance(values, pl.Series):
        return values.to_pandas(use_pyarrow_extension_array=True)
    return values.reset_index(drop=True)


def split_columns(name: str, values: Any) -> list[Any]:
    """A Series for each column."""
    if isinstance(values, pl.Series) or _is_pandas(values, "Series"):
        return [values]
    if isinstance(values, pl.DataFrame):
        return values.get_columns()
    if _is_pandas(values, "DataFrame"):
        return [column for _, column in values.items()]
    if is_instance(values, "pyarrow", "Table") or is_instance(values, "pyarrow", "RecordBatch"):
        return [as_series(column, name) for column in values.columns]
    if is_arrow(values):
        return [as_series(values, name)]
    if _is_pandas(values, "Index") or is_instance(
        values, "pandas.api.extensions", "ExtensionArray"
    ):
        import pandas as pd

        return [pd.Series(values)]
    if isinstance(values, list | tuple | range):
        return _split_items(name, values)
    if is_sparse(values):
        raise MetricsError(f"{name} is a sparse matrix. Convert it with .toarray().")
    array = values if np.ma.isMaskedArray(values) else np.asarray(values)
    if array.ndim > 2:
        raise MetricsError(
            f"{name} has {array.ndim} dimensions. Reshape it to a row for each case."
        )
    return [_from_numpy(name, column) for column in (array.T if array.ndim == 2 else [array])]


def _split_items(name: str, items: Sequence[Any]) -> list[pl.Series]:
    if not (items and is_array(items[0])):
        return [_from_items(name, list(items))]
    if not all(is_array(row) and len(row) == len(items[0]) for row in items):
        raise MetricsError(f"{name} holds rows of different lengths. Give all the same length.")
    return [_from_items(name, list(column)) for column in zip(*items, strict=True)]


def _from_numpy(name: str, array: np.ndarray) -> pl.Series:
    dtype = array.dtype
    if dtype.kind == "f" and dtype.itemsize > 8:
        return _from_numpy(name, array.astype(np.float64))
    # As Python objects, times in nanoseconds would be integers.
    is_known = dtype.kind in "biufU" or dtype.name.endswith("[ns]")
    if is_known and dtype.isnative and not np.ma.isMaskedArray(array):
        return pl.Series(array)
    return _from_items(name, array.tolist())


def _from_items(name: str, items: list[Any]) -> pl.Series:
    kinds = set(map(type, items)) - {NoneType}
    if kinds and all(issubclass(kind, COLLECTIONS) for kind in kinds):
        return as_lists(items, name)
    if not (len(kinds) <= 1 and kinds <= {bool, int, float, str}):
        items = [_as_python(name, item) for item in items]
        kinds = set(map(type, items)) - {NoneType}
    try:
        # Only numbers may be of several types. Among others polars would turn 1 into "1".
        return pl.Series(items, strict=not (len(kinds) > 1 and kinds <= {bool, int, float}))
    except (TypeError, OverflowError, pl.exceptions.PolarsError):
        examples = {type(item): item for item in items if item is not None}
        raise MetricsError(
            f"{name} holds values that fit no one type, such as "
            f"{listing(examples.values(), 3)}. Convert them all to floats, or all to text."
        ) from None


def _as_python(name: str, item: Any) -> Any:
    item = item.as_py() if is_instance(item, "pyarrow", "Scalar") else item
    return None if _is_gap(item) else as_plain(name, item)


def _is_gap(item: Any) -> bool:
    if item is np.ma.masked or is_instance(item, "pandas.api.typing", "NAType"):
        return True
    return not is_array(item) and not isinstance(item, pl.Expr) and item != item
