"""The engine for a LazyFrame, whose rows polars streams and aggregates."""

from __future__ import annotations

import copy
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Self

import polars as pl

from frame_metrics._core.arrays import Floats
from frame_metrics._core.terms import ONE, Term, number, walk
from frame_metrics._engines.batches import suits_batches, table_from_batches
from frame_metrics._engines.chunks import in_one_chunk
from frame_metrics._engines.contract import Engine, Pass
from frame_metrics._engines.dry_run import DryRunEngine
from frame_metrics._engines.memory import MemoryEngine
from frame_metrics._engines.polars_terms import to_polars
from frame_metrics._engines.queried import QueryEngine, cell_key_name, value_name
from frame_metrics._engines.readings import HASH_VALUES, ROW_COUNT, ROW_HASH, hashed_columns
from frame_metrics._engines.regrouping import Regrouping
from frame_metrics._engines.rows import Rows
from frame_metrics._engines.shared_terms import counted_by_its_opposite, stages_of_columns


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
            lambda frame: compute(MemoryEngine(_rows_of(frame, keys))), schema=schema
        )

    def new_engine(fetched: dict[Pass, pl.DataFrame] | None = None) -> LazyEngine:
        engine = LazyEngine(selected, keys, fetched)
        if len(dry_run.passes) > 1:
            engine.expect_rereading()
        return engine

    if suits_batches(dry_run.passes[0], keys):
        # The engine reads the batches itself, so the plan only has to start it.
        return pl.LazyFrame({"start": [True]}).map_batches(
            lambda _: compute(new_engine()), schema=schema
        )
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

    def query(self, request: Pass) -> pl.LazyFrame:
        by, aggregates = request.by, request.aggregates
        frame, known = self._with_shared_parts(request)
        translate = partial(to_polars, schema=self.schema, known=known)

        def value_of(term: Term) -> pl.Expr:
            if term is ROW_COUNT:
                return pl.len()
            # In groups, polars counts faster than it sums ones. It raises an error at 2³² rows.
            if (self.keys or by) and term.op == "sum" and term.operands[0] is ONE:
                return _count(term.operands[1], translate)
            return translate(term)

        cell_keys = [translate(key) if isinstance(key, Term) else self._key(key) for key in by]
        keys = [*map(self._key, self.keys)]
        keys += [key.alias(cell_key_name(index)) for index, key in enumerate(cell_keys)]
        values = [value_of(term).alias(value_name(i)) for i, term in enumerate(aggregates)]
        return frame.group_by(keys).agg(values) if keys else frame.select(values)

    def with_group_values(self, values: Mapping[str, Floats]) -> Self:
        table = self.key_table.with_columns(pl.Series(*item) for item in values.items())
        engine = copy.copy(self)
        # In order, since the bootstrap draws rows by their place.
        engine._frame = self._frame.with_columns(map(self._key, self.keys)).join(
            table.lazy(), on=self.keys, how="left", nulls_equal=True, maintain_order="left"
        )
        engine.schema = engine._frame.collect_schema()
        return engine

    def regrouped(self, regrouping: Regrouping) -> Engine:
        return MemoryEngine(self.rows("a second pass").regrouped(regrouping))

    def rows(self, purpose: str, way_out: str = "") -> Rows:
        frame = self._frame.collect()
        collected = self.pooled()
        collected._frame = frame.lazy()
        # This pass over the collected rows is made only to compare them with the other reads.
        collected.aggregate(Pass((), ()))
        return _rows_of(frame, self.keys)

    def _fetch(self, request: Pass) -> pl.DataFrame:
        if request in self._fetched:
            return self._fetched.pop(request)
        if suits_batches(request, self.keys):
            return table_from_batches(self._frame_for(request), self.keys, request)
        return self.query(request).collect(engine="streaming")

    def _with_shared_parts(self, request: Pass) -> tuple[pl.LazyFrame, dict[Term, pl.Expr]]:
        """The frame with a column for each part that the terms share, and those columns."""
        frame = self._frame_for(request)
        roots = [key for key in request.by if isinstance(key, Term)] + list(request.aggregates)
        known: dict[Term, pl.Expr] = {}
        for stage in stages_of_columns(roots):
            names = {term: f"part{index}" for index, term in enumerate(stage, len(known))}
            frame = frame.with_columns(
                to_polars(term, self.schema, known=known).alias(name)
                for term, name in names.items()
            )
            known |= {term: pl.col(name) for term, name in names.items()}
        return frame, known

    def _frame_for(self, request: Pass) -> pl.LazyFrame:
        """With the column ROW_HASH, if the pass reads it."""
        if number(ROW_HASH) not in walk(request.aggregates):
            return self._frame
        # The codes of a Categorical can differ from one read to the next.
        hashed = pl.struct(
            pl.col(name).cast(pl.String) if self.schema[name] == pl.Categorical else pl.col(name)
            for name in hashed_columns(self.schema)
        )
        return self._frame.with_columns((hashed.hash() % HASH_VALUES / HASH_VALUES).alias(ROW_HASH))

    def _key(self, alias: str) -> pl.Expr:
        return pl.col(alias).fill_nan(None) if self.schema[alias].is_float() else pl.col(alias)


def _rows_of(frame: pl.DataFrame, keys: Sequence[str]) -> Rows:
    return Rows({values.name: in_one_chunk(values) for values in frame}, keys)


def _count(rows: Term, translate: Callable[[Term], pl.Expr]) -> pl.Expr:
    if (others := counted_by_its_opposite(rows)) is not None:
        return pl.len() - _count(others, translate)
    return pl.when(translate(rows)).then(True).count()
