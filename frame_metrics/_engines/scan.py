"""Rows of a LazyFrame, which polars streams through its own aggregation."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Self, TypeAlias

import polars as pl

from frame_metrics._arrays import Floats
from frame_metrics._engines.memory import MemoryRows
from frame_metrics._engines.polars_terms import as_key, to_polars
from frame_metrics._engines.queried import QueriedRows, cell_key_name, value_name
from frame_metrics._engines.readings import HASH_VALUES, ROW_COUNT, ROW_HASH, hashed_columns
from frame_metrics._engines.rows import CellKey, Cells, Rows
from frame_metrics._terms import Term

Pass: TypeAlias = tuple[tuple[CellKey, ...], tuple[Term, ...]]


def lazy_result(
    selection: pl.LazyFrame, keys: Sequence[str], compute: Callable[[Rows], pl.DataFrame]
) -> pl.LazyFrame:
    """Defer `compute`, reading no row now.

    A rehearsal on no rows gives the schema, and shows what the computation asks for. If that is
    only aggregates, the first pass goes into the plan and streams. Otherwise the plan hands over
    the selected columns whole.
    """
    rehearsal = Rehearsal(pl.DataFrame(schema=selection.collect_schema()).to_dict(), keys)
    schema = compute(rehearsal).schema
    if None in rehearsal.passes or not rehearsal.passes:
        return selection.map_batches(
            lambda frame: compute(MemoryRows(frame.to_dict(), keys)), schema=schema
        )

    def scan(fetched: dict[Pass, pl.DataFrame] | None = None) -> ScanRows:
        rows = ScanRows(selection, keys, fetched)
        if len(rehearsal.passes) > 1:
            rows.readings.expect_several()
        return rows

    assert rehearsal.passes[0] is not None
    planned, (by, aggregates) = scan(), rehearsal.passes[0]
    first = by, planned.with_witnesses(aggregates)
    return planned.query(*first).map_batches(
        lambda table: compute(scan({first: table})), schema=schema
    )


class Rehearsal(MemoryRows):
    is_rehearsal = True

    def __init__(self, columns: Mapping[str, pl.Series], keys: Sequence[str]) -> None:
        super().__init__(columns, keys)
        # None stands for a need of the rows themselves.
        self.passes: list[Pass | None] = []

    def _aggregate(self, by: tuple[CellKey, ...], aggregates: tuple[Term, ...]) -> Cells:
        self.passes.append((by, aggregates))
        return super()._aggregate(by, aggregates)

    def in_memory(self, purpose: str) -> MemoryRows:
        self.passes.append(None)
        return super().in_memory(purpose)


class ScanRows(QueriedRows):
    def __init__(
        self,
        frame: pl.LazyFrame,
        keys: Sequence[str],
        fetched: dict[Pass, pl.DataFrame] | None = None,
    ) -> None:
        super().__init__(frame.collect_schema(), keys)
        self._frame = frame
        self._fetched = fetched or {}
        self._hashed = hashed_columns(self.schema)

    def query(self, by: tuple[CellKey, ...], aggregates: tuple[Term, ...]) -> pl.LazyFrame:
        cell_keys = [self._key(key).alias(cell_key_name(index)) for index, key in enumerate(by)]
        keys = [*map(self._key, self.keys), *cell_keys]
        values = [self._value(term).alias(value_name(i)) for i, term in enumerate(aggregates)]
        return self._frame.group_by(keys).agg(values) if keys else self._frame.select(values)

    def with_group_values(self, values: Mapping[str, Floats]) -> Self:
        table = self.key_table.with_columns(pl.Series(*item) for item in values.items())
        rows = self.fresh()
        rows._frame = self._frame.with_columns(map(self._key, self.keys)).join(
            table.lazy(), on=self.keys, how="left", nulls_equal=True
        )
        rows.schema = rows._frame.collect_schema()
        return rows

    def in_memory(self, purpose: str) -> MemoryRows:
        self.settle()
        if self.unpooled:
            return self.unpooled.in_memory(purpose).pooled()
        frame = self._frame.collect()
        if self.readings.have_begun:
            held = self.fresh().pooled()
            held._frame = frame.lazy()
            # This pass over the collected rows is made only to compare them with the first read.
            held._aggregate((), ())
        return MemoryRows(frame.to_dict(), self.keys)

    def _fetch(self, by: tuple[CellKey, ...], aggregates: tuple[Term, ...]) -> pl.DataFrame:
        table = self._fetched.pop((by, aggregates), None)
        return self.query(by, aggregates).collect(engine="streaming") if table is None else table

    def _value(self, term: Term) -> pl.Expr:
        return pl.len() if term is ROW_COUNT else to_polars(term, self.schema, self._column)

    def _column(self, alias: str) -> pl.Expr:
        if alias != ROW_HASH:
            return pl.col(alias)
        # The codes of a Categorical can differ from one read to the next.
        hashed = pl.struct(
            pl.col(name).cast(pl.String) if self.schema[name] == pl.Categorical else pl.col(name)
            for name in self._hashed
        )
        return hashed.hash() % HASH_VALUES / HASH_VALUES

    def _key(self, key: CellKey) -> pl.Expr:
        if isinstance(key, str):
            return as_key(pl.col(key), self.schema[key])
        return to_polars(key, self.schema)
