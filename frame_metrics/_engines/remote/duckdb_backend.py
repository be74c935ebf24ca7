"""DuckDB relations. The SQL here holds aliases and numbers, and nothing of the caller's."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import duckdb
import polars as pl
import pyarrow as pa
from duckdb.sqltypes import BIGINT, BOOLEAN, DOUBLE, VARCHAR, DuckDBPyType

from frame_metrics._core.errors import MetricsError, warn
from frame_metrics._core.times.zones import known_zone
from frame_metrics._engines.grain import (
    CalendarGrain,
    ClockGrain,
    Grain,
    NumberGrain,
    TextGrain,
    floored,
)
from frame_metrics._engines.readings import HASH_VALUES
from frame_metrics._engines.remote.backend import Backend, Query, as_query, as_text, polars_dtype
from frame_metrics._engines.remote.duckdb_literals import list_constant
from frame_metrics._engines.remote.duckdb_text import inner_types, without_collation

# These reach polars as other values: as raw bytes, with the wrong sign, or without their offset.
_ALTERED = {"bignum", "bit", "uhugeint", "variant", "time with time zone"}
# polars would turn seconds into milliseconds itself, and overflow 'infinity' into a time in 1969.
_CASTS = {"timestamp_s": "::TIMESTAMP_MS"}
_ZONED = {"timestamp with time zone", "timestamptz_ns"}
# In a plan: Arrow data whose length DuckDB does not know. Before DuckDB 2, that is any Arrow data.
_POSSIBLE_STREAM = re.compile(r"ARROW_SCAN.*~[01] row", re.DOTALL)
_STREAM_ADVICE = (
    "An Arrow stream, such as a RecordBatchReader, can be read only once. Save it as a table "
    'first, with relation.create("name").'
)


class DuckDBBackend(Backend):
    name = "DuckDB"
    adding = 'relation.select("*, ... AS name")'
    sampling = 'relation.order("random()").limit(20_000).pl()'
    spreads_windows = True
    # DuckDB 2 compares each expression of a step with each column's name, in Python.
    most_loose_columns = 64

    def __init__(self, frame: duckdb.DuckDBPyRelation) -> None:
        super().__init__(frame)
        self._types: list[Any] = frame.types
        self._dtypes: dict[str, pl.DataType | None] = {}

    @cached_property
    def zone(self) -> str:
        return str(self._arrow_type("NULL::TIMESTAMPTZ").tz)

    def dtype(self, position: int) -> pl.DataType | None:
        native = self._types[position]
        if native.id in _ALTERED:
            return None
        if native.id == "enum":
            return pl.Enum(native.children[0][1])
        if (name := str(native)) not in self._dtypes:
            self._dtypes[name] = polars_dtype(_for_polars(self._arrow_type(self._column(position))))
        return self._dtypes[name]

    def _arrow_type(self, column: str) -> Any:
        empty = as_query(self.frame.select(column).limit(0))
        return empty.collect("pyarrow").to_native().schema.types[0]

    def picked(self, positions: Mapping[str, int]) -> Query:
        types, columns = self._types, []
        for alias, position in positions.items():
            column = self._column(position)
            columns.append(without_collation(column, types[position]).alias(alias))
            if types[position].id == "enum":
                # An ENUM keeps its order, but is compared with a label as collated text.
                columns.append(without_collation(column, VARCHAR).alias(as_text(alias)))
        return as_query(self.frame.select(*columns))

    def _column(self, position: int) -> str:
        return f"#{position + 1}{_CASTS.get(self._types[position].id, '')}"

    def uploaded(self, table: pl.DataFrame, like: Query) -> Query:
        theirs = like.to_native()
        known = dict(zip(theirs.columns, theirs.types, strict=True))
        lists = []
        for name, values in table.to_dict().items():
            kind = known[name] if name in known else _number_type(values.dtype)
            lists.append(list_constant(values, kind).alias(name))
        # This is one row of the caller's connection, for which nothing is read.
        one_row = self.frame.limit(0).aggregate("count(*)")
        unnested = ", ".join(f'unnest("{name}") AS "{name}"' for name in table.columns)
        return as_query(one_row.select(*lists).select(unnested))

    def joined(self, left: Query, right: Query, on: Sequence[str], *, is_small: bool) -> Query:
        ours, theirs = left.to_native().set_alias("ours"), right.to_native().set_alias("theirs")
        equal = [f"(ours.{key} IS NOT DISTINCT FROM theirs.{key})" for key in on]
        both = ours.join(theirs, " AND ".join(equal), "left") if on else ours.cross(theirs)
        added = (f"theirs.{name}" for name in theirs.columns if name not in on)
        return as_query(both.select(", ".join(["ours.*", *added])))

    def numbered(self, query: Query, name: str) -> Query:
        return as_query(query.to_native().select(f"*, row_number() OVER () AS {name}"))

    def hashed(self, query: Query, name: str, columns: Sequence[str]) -> Query:
        step = f"hash({', '.join(columns)}) % {HASH_VALUES}"
        return as_query(query.to_native().select(f"*, ({step})::DOUBLE / {HASH_VALUES} AS {name}"))

    def with_seconds(self, query: Query, name: str, time: str) -> Query:
        return as_query(query.to_native().select(f"*, epoch({time})::DOUBLE AS {name}"))

    def truncated(self, query: Query, name: str, time: str, grain: Grain) -> Query:
        frame = query.to_native()
        kind = frame.types[frame.columns.index(time)].id
        match grain:
            case NumberGrain():
                start = grain.sql(time)
            case TextGrain(pattern):
                text = f"regexp_replace({time}::VARCHAR, '{pattern}', '\\1')"
                start = f'{text} COLLATE "binary"'
            case ClockGrain(size, is_local):
                micros = floored(_micros(time, kind, is_local=is_local), size)
                # An infinite time has no microseconds. It stays, to be refused.
                start = f"coalesce(make_timestamp({micros}), {time}::TIMESTAMP)"
            case CalendarGrain(unit):
                part = {"d": "day", "w": "week", "mo": "month"}[unit]
                clock = f"make_timestamp({_micros(time, kind, is_local=True)})"
                start = f"coalesce(date_trunc('{part}', {clock}), {time}::TIMESTAMP)::DATE"
        return as_query(frame.select(f"*, {start} AS {name}"))

    def with_elements(self, query: Query, name: str, lists: Sequence[str]) -> Query:
        alike = {column: _without_enum(query, column) for column in lists}
        elements = f"unnest(list_distinct(list_concat({', '.join(alike.values())}, []))) AS {name}"
        flags = ", ".join(
            f"list_contains({alike[column]}, {name}) AS {name}_in_{column}" for column in lists
        )
        return as_query(query.to_native().select(f"*, {elements}").select(f"*, {flags}"))

    def with_shared_count(self, query: Query, name: str, first: str, second: str) -> Query:
        is_shared = f"list_contains({_without_enum(query, second)}, x)"
        if query.collect_schema()[first].inner.is_float():  # type: ignore[attr-defined]
            is_shared += " AND NOT isnan(x)"
        distinct = f"list_distinct({_without_enum(query, first)})"
        count = f"len(list_filter({distinct}, lambda x: {is_shared}))"
        return as_query(query.to_native().select(f"*, {count} AS {name}"))

    def drawn(self, query: Query, size: int) -> Query:
        return as_query(query.to_native().order("random()").limit(size))

    def with_step(self, query: Query, place: str, step: int, edges: str, value: str) -> Query:
        edge = f"(string_split('{edges}', ',')::DOUBLE[])[{place} + {step}]"
        moved = f"{place} + {step} * ({edge} <= {value})::INTEGER"
        return as_query(query.to_native().select(f"* REPLACE ({moved} AS {place})"))

    def as_element(self, label: Any, lists: pl.DataType) -> Any:
        assert isinstance(lists, pl.List | pl.Array)
        return label.encode() if lists.inner == pl.String else label

    def collected(self, query: Query) -> pl.DataFrame:
        try:
            if any(kind.id in _ZONED for kind in query.to_native().types) and not known_zone(
                self.zone
            ):
                table = query.collect("pyarrow").to_native()
                fields = [field.with_type(_for_polars(field.type)) for field in table.schema]
                return pl.DataFrame(table.cast(pa.schema(fields)))
            return super().collected(query)
        except duckdb.InvalidInputException as error:
            if "already been consumed" not in str(error):
                raise
            raise MetricsError(
                "the relation's stream is used up, by an earlier query or because this call reads "
                f"it more than once. {_STREAM_ADVICE}"
            ) from error

    def warn_if_used_up(self) -> None:
        try:
            plan = self.frame.explain()
        except duckdb.InvalidInputException:
            # DuckDB itself refuses to read this stream again, so it was empty from the start.
            return
        if _POSSIBLE_STREAM.search(plan):
            warn(
                "the relation gave no rows. If it reads a stream, an earlier query may have used "
                f"that up. {_STREAM_ADVICE}"
            )


def _micros(time: str, kind: str, *, is_local: bool) -> str:
    """SQL for the microseconds from 1970, on the local clock or on that of UTC.

    A cast would round nanoseconds up into the next day, and would obey `SET Calendar`.
    """
    micros = f"epoch_us({time})"
    if kind.endswith("_ns"):
        # Before DuckDB 2, infinity has the largest number of nanoseconds, and not null.
        nanos = f"(CASE WHEN abs(epoch_ns({time})) < {2**63 - 1} THEN epoch_ns({time}) END)"
        micros = f"({floored(nanos, 1000)} // 1000)"
    if is_local and kind in _ZONED:
        return f"({micros} + date_part('timezone', make_timestamptz({micros})) * 1000000)"
    return micros


def _for_polars(kind: Any) -> Any:
    """Times in a zone that polars lacks, such as "PST", come as the same moments in UTC."""
    is_foreign = pa.types.is_timestamp(kind) and kind.tz and not known_zone(kind.tz)
    return pa.timestamp(kind.unit, "UTC") if is_foreign else kind


def _without_enum(query: Query, lists: str) -> str:
    """SQL for a column of lists, with an ENUM's labels as the bytes that other text has become."""
    frame = query.to_native()
    (inner,) = inner_types(frame.types[frame.columns.index(lists)]).values()
    is_enum = inner.id == "enum"
    return f"list_transform({lists}, lambda label: encode(label::VARCHAR))" if is_enum else lists


def _number_type(dtype: pl.DataType) -> DuckDBPyType:
    if dtype.is_float():
        return DOUBLE
    assert dtype.is_integer() or dtype == pl.Boolean, "only keys and numbers are uploaded"
    return BIGINT if dtype.is_integer() else BOOLEAN
