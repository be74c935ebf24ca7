"""The engine for a LazyFrame, whose rows polars streams through its own aggregation."""

from __future__ import annotations

import copy
from collections.abc import Callable, Mapping, Sequence
from typing import Self

import polars as pl

from frame_metrics._core.arrays import Floats
from frame_metrics._core.terms import Term
from frame_metrics._engines.contract import CellKey, Engine, Pass
from frame_metrics._engines.dry_run import DryRunEngine
from frame_metrics._engines.memory import MemoryEngine
from frame_metrics._engines.polars_terms import as_key, to_polars
from frame_metrics._engines.queried import QueryEngine, cell_key_name, value_name
from frame_metrics._engines.readings import HASH_VALUES, ROW_COUNT, ROW_HASH, hashed_columns
from frame_metrics._engines.rows import Rows


def lazy_result(
    selected: pl.LazyFrame, keys: Sequence[str], compute: Callable[[Engine], pl.DataFrame]
) -> pl.LazyFrame:
    """Defer `compute`, reading no row now.

    A dry run gives the schema, and shows what the computation asks for. If that is only
    aggregates, the first pass goes into the plan and streams. Otherwise the plan hands over the
    selected columns whole.
    """
    dry_run = DryRunEngine(selected.collect_schema(), keys)
    schema = compute(dry_run).schema
    if dry_run.reasons_for_rows or not dry_run.passes:
        return selected.map_batches(
            lambda frame: compute(MemoryEngine(Rows(frame.to_dict(), keys))), schema=schema
        )

    def new_engine(fetched: dict[Pass, pl.DataFrame] | None = None) -> LazyEngine:
        engine = LazyEngine(selected, keys, fetched)
        if len(dry_run.passes) > 1:
            engine.expect_rereading()
        return engine

    planning = new_engine()
    first = planning.with_controls(dry_run.passes[0])
    return planning.query(first).map_batches(
        lambda table: compute(new_engine({first: table})), schema=schema
    )


class LazyEngine(QueryEngine):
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

    def query(self, request: Pass) -> pl.LazyFrame:
        by, aggregates = request.by, request.aggregates
        cell_keys = [self._key(key).alias(cell_key_name(index)) for index, key in enumerate(by)]
        keys = [*map(self._key, self.keys), *cell_keys]
        values = [self._value(term).alias(value_name(i)) for i, term in enumerate(aggregates)]
        return self._frame.group_by(keys).agg(values) if keys else self._frame.select(values)

    def with_group_values(self, values: Mapping[str, Floats]) -> Self:
        table = self.key_table.with_columns(pl.Series(*item) for item in values.items())
        engine = copy.copy(self)
        engine._frame = self._frame.with_columns(map(self._key, self.keys)).join(
            table.lazy(), on=self.keys, how="left", nulls_equal=True
        )
        engine.schema = engine._frame.collect_schema()
        return engine

    def rows(self, purpose: str, way_out: str = "") -> Rows:
        frame = self._frame.collect()
        collected = self.pooled()
        collected._frame = frame.lazy()
        # This pass over the collected rows is made only to compare them with the other reads.
        collected.aggregate(Pass((), ()))
        return Rows(frame.to_dict(), self.keys)

    def _fetch(self, request: Pass) -> pl.DataFrame:
        table = self._fetched.pop(request, None)
        return self.query(request).collect(engine="streaming") if table is None else table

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
