"""The door: a caller's table becomes a polars frame. No other display code tells hosts apart."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import polars as pl

from frame_metrics._core.arrays import Ints
from frame_metrics._core.errors import MetricsError
from frame_metrics._display.reading.columns import as_text, positions_of
from frame_metrics._hosts.pandas_values import on_the_clock

# What a file calls the column in which pandas wrote an index without a name.
_ROW_NUMBERS = ("", "Unnamed: 0")
# What pandas may find in a column of objects that polars can hold too. Others become text.
_PLAIN_OBJECTS = ("string", "boolean", "integer", "floating", "mixed-integer-float", "decimal")


@dataclass(frozen=True)
class PlainFrame:
    """A table's values in polars, and its labels as the caller's library prints them."""

    data: pl.DataFrame
    # The eager frame that the caller has, with the same rows and columns.
    given: Any
    # Whether it may have come from a file, which can change a column's dtype.
    is_stored: bool = False

    @classmethod
    def of(cls, table: object) -> PlainFrame:
        if isinstance(table, pl.LazyFrame):
            table = table.collect()
        if isinstance(table, pl.DataFrame):
            return cls(table, table)
        if not isinstance(table, pd.DataFrame):
            raise MetricsError(
                f"a table must be a pandas or polars frame, not {type(table).__name__}. A metric "
                "gives one with by=, ci= or several models, and evaluate always does."
            )
        columns = {}
        for label, column in table.items():
            if (name := name_of(label)) in columns:
                raise MetricsError(
                    f'the table has two columns called "{name}". Rename one of them.'
                )
            columns[name] = _values(column)
        return cls(pl.DataFrame(columns), table)

    @classmethod
    def of_stored(cls, table: Any) -> PlainFrame:
        """An index of keys becomes columns, and a file's column of row numbers is dropped."""
        is_pandas = isinstance(table, pd.DataFrame)
        frame = cls.of(_with_index_as_columns(table) if is_pandas else table)
        data, given = frame.data, frame.given
        if data.width and data.columns[0] in _ROW_NUMBERS:
            first = data.to_series()
            if first.is_empty() or (first.dtype.is_integer() and not first.has_nulls()):
                data, given = data[:, 1:], (given.iloc if is_pandas else given)[:, 1:]
        return cls(data, given, is_stored=True)

    def rows(self, places: Sequence[int] | Ints) -> PlainFrame:
        chosen = np.asarray(places, np.int64)
        data = self.data[chosen]
        if isinstance(self.given, pl.DataFrame):
            return replace(self, data=data, given=data)
        return replace(self, data=data, given=self.given.iloc[chosen].reset_index(drop=True))

    def texts(self, name: str) -> pl.Series:
        """Labels for a reader, such as "True" from pandas and "true" from polars.

        Floats that are all whole read as integers, since one gap makes floats of ids in pandas.
        """
        if _are_whole_floats(values := self.data[name].rename("")):
            return as_text(values.cast(pl.Int64))
        column = self._labels(name)
        if isinstance(column, pd.Series):
            column = _values(column) if column.dtype.kind == "M" else _printed(column)
        return as_text(column)

    def objects(self, name: str) -> list[Any]:
        """The caller's values as Python has them, and None for any kind of missing one."""
        column = self._labels(name)
        if isinstance(column, pd.Series):
            return list(column.astype(object).where(column.notna(), None))
        return list((column.fill_nan(None) if column.dtype.is_float() else column).to_list())

    def positions(self, key: str, texts: pl.Series) -> pl.Series | None:
        """A key as numbers or times, if it holds or spells them. `texts` are its labels."""
        column = self._labels(key)
        if isinstance(column, pd.Series):
            if isinstance(column.dtype, pd.PeriodDtype):
                column = column.dt.to_timestamp()
            column = texts if column.dtype.kind == "O" else _values(column)
        return positions_of(column, texts)

    def _labels(self, name: str) -> Any:
        if isinstance(self.given, pl.DataFrame):
            # Many methods of a Series would take a name such as "^a$" for a pattern.
            return self.given[name].rename("")
        column = self.given.iloc[:, self.data.get_column_index(name)]
        # pandas reads a file's whole numbers as floats once a total has put a gap among them.
        if self.is_stored and column.dtype.kind == "f" and column.hasnans:
            known = column.dropna().to_numpy(float)
            if ((np.abs(known) < 2**53) & (known == known.round())).all():
                return column.astype("Int64")
        return column


def name_of(label: Hashable) -> str:
    """What a `PlainFrame` calls the column that has this label in the caller's frame."""
    return " ".join(map(str, label)).strip() if isinstance(label, tuple) else str(label)


def _with_index_as_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Without the row numbers, which are the last level also where pd.concat has added keys."""
    last = table.index.get_level_values(-1)
    if last.name is None and last.dtype.kind == "i":
        if table.index.nlevels == 1:
            return table
        table = table.reset_index(-1, drop=True)
    return table.reset_index(allow_duplicates=True)


def _are_whole_floats(values: pl.Series) -> bool:
    return values.dtype.is_float() and ((values % 1 == 0) & (values.abs() <= 2**53)).all()


def _values(column: pd.Series[Any]) -> pl.Series:
    if column.dtype != object or pd.api.types.infer_dtype(column) in _PLAIN_OBJECTS:
        with suppress(MetricsError):
            values = on_the_clock(column, column.name)
            return values.fill_nan(None) if values.dtype.is_float() else values
    return _printed(column)


def _printed(column: pd.Series[Any]) -> pl.Series:
    try:
        codes, labels = pd.factorize(column)
    except (TypeError, NotImplementedError):
        # Lists and the like cannot be told apart until they are text.
        codes, labels = pd.factorize(column.astype(object).map(str, na_action="ignore"))
    texts = pl.Series([*map(str, labels), None], dtype=pl.String)
    return texts.gather(codes % len(texts))
