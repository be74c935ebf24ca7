"""Rows that stay in a query engine, which sends back one small table for each pass."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from frame_metrics._arrays import Ints
from frame_metrics._columns import GROUP
from frame_metrics._engines.readings import Readings, other_rows
from frame_metrics._engines.rows import CellKey, Cells, Rows
from frame_metrics._terms import Term


def cell_key_name(index: int) -> str:
    return f"cell{index}"


def value_name(index: int) -> str:
    return f"value{index}"


class QueriedRows(Rows):
    def __init__(self, schema: Mapping[str, pl.DataType], keys: Sequence[str]) -> None:
        super().__init__(schema, keys)
        self._key_table: pl.DataFrame | None = None
        # Shared by every copy of these rows, pooled or with more columns.
        self.readings = Readings(schema)

    @abstractmethod
    def _fetch(self, by: tuple[CellKey, ...], aggregates: tuple[Term, ...]) -> pl.DataFrame:
        """The keys, cell keys and values of every cell, in any order. NaN keys come as null."""

    @property
    def key_table(self) -> pl.DataFrame:
        if self._key_table is None:
            self.settle()
        if self._key_table is None:
            self._aggregate((), ())
        assert self._key_table is not None
        return self._key_table

    def number_groups(self, table: pl.DataFrame) -> Ints:
        """The group of each row of a table with the keys. The first table must hold every group."""
        if not self.keys:
            return np.zeros(table.height, np.int64)
        keys = table.select(self.keys)
        if self._key_table is None:
            self._key_table = keys.unique().sort(self.keys, nulls_last=True)
        numbered = self._key_table.with_row_index(GROUP)
        groups = keys.join(
            numbered, on=self.keys, how="left", nulls_equal=True, maintain_order="left"
        ).get_column(GROUP)
        if groups.has_nulls():
            raise other_rows()
        return groups.to_numpy().astype(np.int64)

    def with_witnesses(self, aggregates: tuple[Term, ...]) -> tuple[Term, ...]:
        """All that the next pass fetches, if it is made for these aggregates."""
        return tuple(dict.fromkeys((*aggregates, *self.readings.witnesses(aggregates))))

    def _aggregate(self, by: tuple[CellKey, ...], aggregates: tuple[Term, ...]) -> Cells:
        witnesses, fetched = self.readings.witnesses(aggregates), self.with_witnesses(aggregates)
        table = self._fetch(by, fetched)
        values = {term: table.get_column(value_name(index)) for index, term in enumerate(fetched)}
        self.readings.confirm({term: float(values[term].sum()) for term in witnesses})
        return self._as_cells(table, by, aggregates)

    def _as_cells(
        self, table: pl.DataFrame, by: tuple[CellKey, ...], aggregates: tuple[Term, ...]
    ) -> Cells:
        cell_keys = [cell_key_name(index) for index in range(len(by))]
        table = table.with_columns(pl.Series(GROUP, self.number_groups(table)))
        table = table.sort([GROUP, *cell_keys], nulls_last=True)
        if not by and table.height != self.n_groups:
            raise other_rows()
        values = {
            term: table.get_column(value_name(index)).cast(pl.Float64).to_numpy()
            for index, term in enumerate(aggregates)
        }
        keys = [table.get_column(name) for name in cell_keys]
        return Cells(table.get_column(GROUP).to_numpy(), keys, values)
