"""The columns of a Spark or DuckDB frame in, and a polars DataFrame out."""

from __future__ import annotations

import weakref
from collections.abc import Hashable, Mapping, Sequence
from functools import partial
from typing import Any, NoReturn, TypeVar, cast

import narwhals.stable.v2 as nw
import polars as pl

from frame_metrics._core.columns import GROUP, Column, kind_of
from frame_metrics._core.errors import MetricsError, quote, unknown
from frame_metrics._core.times.zones import known_zone, zone_of
from frame_metrics._engines.dry_run import DryRunEngine
from frame_metrics._engines.grain import Grain
from frame_metrics._engines.readings import ROW_HASH, hashed_columns
from frame_metrics._engines.remote.backend import Backend, Query
from frame_metrics._engines.remote.engine import RemoteEngine
from frame_metrics._engines.remote.refusals import needs_rows, no_expressions
from frame_metrics._evaluation.checks import Forbid
from frame_metrics._evaluation.evaluation import Evaluation, Summary
from frame_metrics._evaluation.implementations import implementation
from frame_metrics._hosts.elements import require_lists
from frame_metrics._hosts.lookups import Groupings, schema_of
from frame_metrics._hosts.polars_frames import expand
from frame_metrics._hosts.selection import Annotate, Compute, Selection

S = TypeVar("S")

# So many rows show whether the texts of a column are mostly numbers.
SOME_TEXTS = 1000
PLAIN_NUMBER = r"^[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9]+)?$"


class RemoteSelection(Selection):
    is_remote = True

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self._backend = backend
        self._columns: dict[str, Column] = {}
        self._positions: dict[str, int] = {}
        # Constants, the elements and lengths of embeddings, and the checks on those lengths.
        self._derived: dict[str, nw.Expr] = {}
        self._checks: list[Forbid] = []
        # The alias of a window's steps, that of its times, and their grain.
        self._steps: tuple[str, str, Grain] | None = None
        # By the alias of the rows' parts: those of the keys that share one, and how many there are.
        self._parts: dict[str, tuple[list[str], int]] = {}

    def evaluation(self) -> Evaluation:
        query = self._backend.picked(self._positions)
        if self._derived:
            query = query.with_columns(**self._derived)
        if self._steps:
            query = self._backend.truncated(query, *self._steps)
        # NaN is missing like null, and so one key with it.
        every_key = super()._key_aliases()
        every_key += [key.alias for lookup in self._lookups for key in lookup.keys]
        if keys := [key for key in every_key if self._columns[key].dtype.is_float()]:
            query = query.with_columns(nw.col(*set(keys)).fill_nan(None))
        for alias, (together, count) in self._parts.items():
            query = self._dealt(query, alias, together, count)
        # The engine computes this only in a query that uses it.
        if hashed := hashed_columns(self._schema()):
            query = self._backend.hashed(query, ROW_HASH, hashed)
        engine = RemoteEngine(self._backend, query, self._columns, self._key_aliases())
        evaluation = Evaluation(self._with_lookups(engine))
        evaluation.schedule(checks=self._checks)
        return evaluation

    def table(self, compute: Compute) -> Any:
        schema = self._schema() | schema_of(self._lookups)
        dry_run = _RefusingDryRun(self._backend, schema, self._key_aliases())
        self._table_of(_DryEvaluation(dry_run), compute)
        evaluation = self.evaluation()
        if len(dry_run.passes) + len(dry_run.summary_queries) > 1:
            evaluation.engine.expect_rereading()
        return self._table_of(evaluation, compute)

    def annotated(self, compute: Annotate, schema: pl.Schema | None = None) -> NoReturn:
        raise needs_rows(self._backend, "a result with a row for each of them")

    def _key_aliases(self) -> list[str]:
        """Without the units, which may be too many to bring out of the engine."""
        return [*self.shown_keys, *(key.alias for key in self.finer)]

    def _dealt(self, query: Query, alias: str, together: Sequence[str], count: int) -> Query:
        """Rows have no order here, so their values decide. Equal rows are numbered apart."""
        if not together:
            plain = [name for name, dtype in self._schema().items() if not dtype.is_nested()]
            plain = [name for name in plain if name not in self._parts]
            query = self._backend.hashed(query, "values_hash", plain)
            copy = nw.col("values_hash").cum_count().over("values_hash", order_by=plain)
            query, together = query.with_columns(copy_number=copy), ["values_hash", "copy_number"]
        query = self._backend.hashed(query, alias, together)
        return query.with_columns((nw.col(alias) * count).floor().cast(nw.Int64))

    def _with_lookups(self, engine: RemoteEngine) -> RemoteEngine:
        """Only a row for each combination of a lookup's keys leaves the engine, and comes back."""
        for lookup, taken in self._lookups.items():
            engine.expect_rereading()
            grouped = Groupings(engine.grouped_by)
            values = lookup.compute(grouped)
            table = {column.alias: values[name] for name, column in taken.items()}
            joined = grouped(lookup.keys).engine.with_group_values(table)
            engine = cast(RemoteEngine, joined).grouped_by(engine.keys)
        return engine

    def _schema(self) -> dict[str, pl.DataType]:
        return {alias: column.dtype for alias, column in self._columns.items()}

    def _add_label(self, label: Hashable, alias: str) -> Column:
        names = self._backend.names
        if not isinstance(label, str):
            raise no_expressions(label, self._backend)
        if label not in names:
            raise unknown("column", label, names)
        if names.count(label) > 1:
            raise MetricsError(
                f"{names.count(label)} columns are called {quote(label)}. Rename the others."
            )
        dtype = self._backend.dtype(names.index(label))
        if dtype is None:
            raise MetricsError(
                f"column {quote(label)} has a type that polars cannot hold, such as an interval or "
                "a variant. Cast it to numbers or text first."
            )
        self._positions[alias] = names.index(label)
        text = None
        if kind_of(dtype) == "text":
            text = partial(_telling_texts, weakref.ref(self._backend), names.index(label))
        self._columns[alias] = Column(alias, label, dtype, text)
        return self._columns[alias]

    def _add_expression(self, expression: pl.Expr, alias: str) -> Column:
        if expression.meta.is_literal(allow_aliasing=True):
            constant = pl.select(expression).to_series()
            if len(constant) == 1 and kind_of(constant.dtype) == "numbers" and constant.count():
                is_flag = constant.dtype == pl.Boolean
                self._derived[alias] = nw.lit(constant[0], nw.Boolean if is_flag else nw.Float64)
                dtype = pl.Boolean() if is_flag else pl.Float64()
                self._columns[alias] = Column(alias, constant.name, dtype)
                return self._columns[alias]
        raise no_expressions(expression, self._backend)

    def _add_values(self, values: Any, name: Hashable, alias: str) -> Column:
        raise MetricsError(
            f"the rows of a {self._backend.name} frame have no order, so a Series or an array "
            "cannot be matched to them. Join its values to the frame there, and pass the name."
        )

    def _add_steps(self, time: Column, grain: Grain, alias: str) -> Column:
        self._steps = alias, time.alias, grain
        self._columns[alias] = Column(alias, time.name, grain.dtype)
        return self._columns[alias]

    def _add_parts(self, together: Sequence[Column], count: int, alias: str) -> Column:
        self._parts[alias] = [column.alias for column in together], count
        self._columns[alias] = Column(alias, "part", pl.Int64())
        return self._columns[alias]

    def _window_time(self, spec: object) -> tuple[Column, str | None]:
        time = self.time(spec)
        return time, known_zone(self._backend.zone) if zone_of(time.dtype) else None

    def _expand(self, expression: pl.Expr) -> list[Any]:
        """A selector needs only the schema."""
        names = enumerate(self._backend.names)
        schema = {name: self._backend.dtype(position) or pl.Binary() for position, name in names}
        return expand(pl.LazyFrame(schema=schema), expression)

    def _elements(self, column: Column, width: int, fault: str) -> list[Column]:
        require_lists(column.name, column.dtype, width)
        assert isinstance(column.dtype, pl.Array | pl.List)
        lists = nw.col(column.alias)
        length = self._derive(column, pl.Int64(), lists.list.len())
        is_other = ~length.number.eq(width) & length.present
        self._checks.append(Forbid(length, is_other, fault))
        # Spark fails on reading past the end of a list.
        whole = nw.when(lists.list.len() == width)
        return [
            self._derive(column, column.dtype.inner, whole.then(lists.list.get(index)))
            for index in range(width)
        ]

    def _width(self, column: Column) -> int:
        lists = self._backend.picked({"lists": self._positions[column.alias]})
        lengths = lists.select(nw.col("lists").list.len()).filter(nw.col("lists") > 0)
        return max(self._backend.collected(lengths.head(1))["lists"], default=1)

    def _derive(self, source: Column, dtype: Any, expression: nw.Expr) -> Column:
        alias = self._alias()
        self._derived[alias] = expression
        self._columns[alias] = Column(alias, source.name, dtype)
        return self._columns[alias]


def _telling_texts(source: weakref.ref[Backend], position: int) -> pl.Series | None:
    """For an error to show: some of a column's texts, and one that is no plain number."""
    if (backend := source()) is None:
        return None
    texts = backend.picked({"text": position}).select(nw.col("text").cast(nw.String)).drop_nulls()
    odd = texts.filter(~nw.col("text").str.contains(PLAIN_NUMBER))
    parts = texts.head(SOME_TEXTS), odd.head(1)
    return pl.concat(backend.collected(part)["text"].cast(pl.String) for part in parts)


class _RefusingDryRun(DryRunEngine):
    """Refuses what Spark or DuckDB cannot do, before they are given any work."""

    def __init__(
        self, backend: Backend, schema: Mapping[str, pl.DataType], keys: Sequence[str]
    ) -> None:
        super().__init__(schema, keys)
        self._backend = backend
        # The summaries that will each run a separate query.
        self.summary_queries: list[object] = []

    def rows(self, purpose: str, way_out: str = "") -> NoReturn:
        raise needs_rows(self._backend, purpose, way_out)


class _DryEvaluation(Evaluation):
    """A summary that has a remote form is not refused. Its form for rows in memory stands in."""

    engine: _RefusingDryRun

    def _compute(self, request: Summary[S], asking: Evaluation) -> S:
        if implementation(request, RemoteEngine) is None:
            return request.compute(asking)
        self.engine.summary_queries.append(request)
        schema = {**self.engine.schema, GROUP: pl.Int64()}
        return Evaluation(DryRunEngine(schema, asking.keys)).summary(request)
