"""PySpark DataFrames."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl
import pyspark
from pyspark.errors import PySparkTypeError
from pyspark.sql import Column, functions, types
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_type

from frame_metrics._engines.grain import (
    CalendarGrain,
    ClockGrain,
    Grain,
    NumberGrain,
    TextGrain,
    floored,
)
from frame_metrics._engines.readings import HASH_VALUES
from frame_metrics._engines.remote.backend import Backend, Query, as_query, polars_dtype

_EPOCH = "TIMESTAMP_NTZ'1970-01-01'"


class SparkBackend(Backend):
    name = "Spark"
    adding = 'frame.withColumn("name", ...)'
    sampling = "pl.from_arrow(frame.sample(0.01).toArrow())"

    def __init__(self, frame: Any) -> None:
        if int(pyspark.__version__.split(".")[0]) < 4:
            raise ImportError(
                f"Spark frames need pyspark 4.0 or later, and this is {pyspark.__version__}. "
                "Upgrade it, or take as many rows as fit in memory, and make the call on those: "
                "frame.sample(0.01).toPandas().metrics"
            )
        super().__init__(frame)

    @property
    def zone(self) -> str:
        return str(self.frame.sparkSession.conf.get("spark.sql.session.timeZone"))

    def dtype(self, position: int) -> pl.DataType | None:
        return _as_polars(_with_plain_text(self.frame.schema[position].dataType))

    def picked(self, positions: Mapping[str, int]) -> Query:
        plain = self.frame.toDF(*(f"at{position}" for position in range(len(self.names))))
        columns = [
            _without_collation(plain[at], self.frame.schema[at].dataType).alias(alias)
            for alias, at in positions.items()
        ]
        return as_query(plain.select(columns))

    def uploaded(self, table: pl.DataFrame, like: Query) -> Query:
        arrow = table.to_arrow()
        # Times without a zone would be put in the session's, where two can be the same moment.
        schema = from_arrow_schema(arrow.schema, prefer_timestamp_ntz=True)
        return as_query(self.frame.sparkSession.createDataFrame(arrow, schema))

    def joined(self, left: Query, right: Query, on: Sequence[str], *, is_small: bool) -> Query:
        twins = {key: f"their_{key}" for key in on}
        ours, theirs = left.to_native(), right.rename(twins).to_native()
        theirs = functions.broadcast(theirs) if is_small else theirs
        equal = [functions.col(key).eqNullSafe(functions.col(twins[key])) for key in on]
        both = ours.join(theirs, equal, "left") if on else ours.crossJoin(theirs)
        return as_query(both.drop(*twins.values()))

    def numbered(self, query: Query, name: str) -> Query:
        return as_query(query.to_native().withColumn(name, functions.monotonically_increasing_id()))

    def hashed(self, query: Query, name: str, columns: Sequence[str]) -> Query:
        step = functions.pmod(functions.xxhash64(*columns), functions.lit(HASH_VALUES))
        return as_query(query.to_native().withColumn(name, step / HASH_VALUES))

    def with_seconds(self, query: Query, name: str, time: str) -> Query:
        frame = query.to_native()
        return as_query(frame.withColumn(name, functions.expr(_micros(frame, time)) / 1e6))

    def truncated(self, query: Query, name: str, time: str, grain: Grain) -> Query:
        frame = query.to_native()
        match grain:
            case NumberGrain():
                start = functions.expr(grain.sql(time))
            case TextGrain(pattern):
                start = functions.regexp_replace(time, pattern, "$1")
            case ClockGrain(size, is_local):
                micros = floored(_clock_micros(time) if is_local else _micros(frame, time), size)
                start = functions.expr(f"{_EPOCH} + {micros} * INTERVAL 1 MICROSECOND")
            case CalendarGrain(unit):
                start = functions.col(time).cast("date")
                if unit != "d":
                    start = functions.trunc(start, "week" if unit == "w" else "month")
        return as_query(frame.withColumn(name, start))

    def with_elements(self, query: Query, name: str, lists: Sequence[str]) -> Query:
        elements = functions.explode(functions.array_distinct(functions.concat(*lists)))
        flags = {
            f"{name}_in_{column}": functions.expr(
                f"coalesce(array_contains({column}, {name}), false)"
            )
            for column in lists
        }
        return as_query(query.to_native().withColumn(name, elements).withColumns(flags))

    def with_shared_count(self, query: Query, name: str, first: str, second: str) -> Query:
        is_shared = f"array_contains({second}, x)"
        if query.collect_schema()[first].inner.is_float():  # type: ignore[attr-defined]
            is_shared += " AND NOT isnan(x)"
        count = f"size(filter(array_distinct({first}), x -> {is_shared}))"
        return as_query(query.to_native().withColumn(name, functions.expr(count)))

    def drawn(self, query: Query, size: int) -> Query:
        return as_query(query.to_native().orderBy(functions.rand(0)).limit(size))

    def with_step(self, query: Query, place: str, step: int, edges: str, value: str) -> Query:
        listed = functions.split(functions.lit(edges), ",").cast("array<double>")
        edge = functions.element_at(listed, (functions.col(place) + step).cast("int"))
        moved = functions.col(place) + step * (edge <= functions.col(value)).cast("int")
        return as_query(query.to_native().withColumn(place, moved))


def _micros(frame: Any, time: str) -> str:
    """SQL for the microseconds from 1970 to a column of dates or times."""
    if isinstance(frame.schema[time].dataType, types.TimestampType):
        return f"unix_micros({time})"
    return _clock_micros(time)


def _clock_micros(time: str) -> str:
    """The same on the local clock. `timestampdiff` would move a time that the session skips."""
    seconds = f"CAST(CAST({time} AS TIMESTAMP_NTZ) - {_EPOCH} AS DECIMAL(19, 6))"
    return f"CAST({seconds} * 1000000 AS BIGINT)"


def _without_collation(column: Column, kind: types.DataType) -> Column:
    """The cast also keeps Spark from padding a label to the length of a CHAR column."""
    plain = _with_plain_text(kind)
    return column.cast(plain) if plain != kind or plain == types.StringType() else column


def _with_plain_text(kind: types.DataType) -> types.DataType:
    match kind:
        case types.StringType() | types.CharType() | types.VarcharType():
            return types.StringType("UTF8_BINARY")
        case types.ArrayType():
            return types.ArrayType(_with_plain_text(kind.elementType), kind.containsNull)
        case types.StructType():
            return types.StructType(
                [
                    types.StructField(field.name, _with_plain_text(field.dataType), field.nullable)
                    for field in kind
                ]
            )
    return kind


def _as_polars(kind: types.DataType) -> pl.DataType | None:
    # Timestamps leave Spark in UTC. Its versions differ in how to_arrow_type is told so.
    match kind:
        case types.TimestampType():
            return pl.Datetime("us", "UTC")
        case types.ArrayType():
            inner = _as_polars(kind.elementType)
            return None if inner is None else pl.List(inner)
        case types.StructType():
            fields = {field.name: inner for field in kind if (inner := _as_polars(field.dataType))}
            return pl.Struct(fields) if len(fields) == len(kind) else None
        case types.MapType() | types.VariantType():
            return None
    try:
        return polars_dtype(to_arrow_type(kind))
    except PySparkTypeError:
        return None
