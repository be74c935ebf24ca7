"""The base of the engines whose rows stay in a query. Each pass fetches a small table."""

from __future__ import annotations

import copy
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Self

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Ints
from frame_metrics._core.columns import GROUP
from frame_metrics._core.keys import places_in
from frame_metrics._core.terms import Term
from frame_metrics._engines.contract import Cells, Engine, Pass
from frame_metrics._engines.readings import Readings, other_rows


def cell_key_name(index: int) -> str:
    return f"cell{index}"


def value_name(index: int) -> str:
    return f"value{index}"


class QueryEngine(Engine):
    # True only where the groups were given. A group found in one read has rows in every other.
    may_have_empty_groups = False

    def __init__(self, schema: Mapping[str, pl.DataType], keys: Sequence[str]) -> None:
        self.schema, self.keys = schema, tuple(keys)
        self._key_table: pl.DataFrame | None = None
        # Shared by every copy of this engine, pooled or with more columns.
        self.readings = Readings(schema)

    @abstractmethod
    def _fetch(self, request: Pass) -> pl.DataFrame:
        """The keys, cell keys and values of every cell, in any order. NaN keys come as null."""

    @property
    def key_table(self) -> pl.DataFrame:
        if self._key_table is None:
            self.aggregate(Pass((), ()))
        assert self._key_table is not None
        return self._key_table

    @property
    def knows_groups(self) -> bool:
        return self._key_table is not None

    def pooled(self) -> Self:
        engine = copy.copy(self)
        engine.keys = ()
        return engine

    def expect_rereading(self) -> None:
        self.readings.will_repeat = True

    def number_groups(self, table: pl.DataFrame) -> Ints:
        """The group of each row of a table with the keys. The first table must hold every group."""
        if not self.keys:
            return np.zeros(table.height, np.int64)
        if self._key_table is None:
            self._key_table = table.select(self.keys).unique().sort(self.keys, nulls_last=True)
        groups = places_in(self._key_table, table)
        if (groups < 0).any():
            raise other_rows()
        return groups

    def with_controls(self, request: Pass) -> Pass:
        """All that the next reading fetches, if it is made for this pass."""
        everything = (*request.aggregates, *self.readings.controls(request.aggregates))
        return replace(request, aggregates=tuple(dict.fromkeys(everything)))

    def aggregate(self, request: Pass) -> Cells:
        controls, fetched = self.readings.controls(request.aggregates), self.with_controls(request)
        table = self._fetch(fetched)
        names = {term: value_name(index) for index, term in enumerate(fetched.aggregates)}
        self.readings.confirm({term: float(table[names[term]].sum()) for term in controls})
        return self._as_cells(table, request)

    def _with_empty_groups(self, table: pl.DataFrame, aggregates: Sequence[Term]) -> pl.DataFrame:
        if not self.may_have_empty_groups:
            raise other_rows()
        sums = [value_name(index) for index, term in enumerate(aggregates) if term.op == "sum"]
        groups = pl.DataFrame({GROUP: np.arange(self.n_groups)})
        filled = groups.join(table, on=GROUP, how="left", maintain_order="left")
        return filled.with_columns(pl.col(sums).fill_null(0))

    def _as_cells(self, table: pl.DataFrame, request: Pass) -> Cells:
        cell_keys = [cell_key_name(index) for index in range(len(request.by))]
        if self.keys and not cell_keys and self._key_table is None:
            # The first table, with a row for each group, needs only a sort.
            table = table.sort(self.keys, nulls_last=True)
            self._key_table = table[list(self.keys)]
            table = table.hstack([pl.Series(GROUP, np.arange(table.height))])
        else:
            table = table.with_columns(pl.Series(GROUP, self.number_groups(table)))
            table = table.sort([GROUP, *cell_keys], nulls_last=True)
        if not request.by and table.height != self.n_groups:
            table = self._with_empty_groups(table, request.aggregates)
        values = {
            term: table.get_column(value_name(index)).cast(pl.Float64).to_numpy()
            for index, term in enumerate(request.aggregates)
        }
        keys = [table.get_column(name) for name in cell_keys]
        return Cells(table.get_column(GROUP).to_numpy(), keys, values)
