"""A polars column as one constant of a DuckDB query.

A relation does not give its connection away. The other ways to bring a table to it need a view,
which would stay in the caller's catalog, and access to Python's variables, which can be switched
off. So a column is written as the text of a list, and DuckDB casts that text: it is never SQL.
"""

from __future__ import annotations

from typing import TypeAlias

import duckdb
import polars as pl
from duckdb.sqltypes import DuckDBPyType

from frame_metrics._engines.remote.duckdb_text import inner_types

# The dtypes inside a nested one may be classes.
DType: TypeAlias = pl.DataType | pl.datatypes.DataTypeClass


def list_constant(values: pl.Series, kind: DuckDBPyType) -> duckdb.Expression:
    """The values as a list whose elements are of this type."""
    texts = values.to_frame("values").select(_quoted(pl.col("values"), values.dtype, kind))
    listed = texts.to_series().str.join(",").item()
    return duckdb.ConstantExpression(f"[{listed}]").cast(duckdb.list_type(kind))


def _quoted(values: pl.Expr, dtype: DType, kind: DuckDBPyType) -> pl.Expr:
    """Each value as it stands inside the text of a list, a struct or a map."""
    escaped = _text(values, dtype, kind).str.replace_all(r'["\\]', r"\$0")
    return pl.when(values.is_null()).then(pl.lit("NULL")).otherwise('"' + escaped + '"')


def _text(values: pl.Expr, dtype: DType, kind: DuckDBPyType) -> pl.Expr:
    kinds = list(inner_types(kind).values())
    match kind.id:
        case "list" | "array":
            assert isinstance(dtype, pl.List | pl.Array)
            element = _quoted(pl.element(), dtype.inner, kinds[0])
            return "[" + values.cast(pl.List(dtype.inner)).list.eval(element).list.join(",") + "]"
        case "struct":
            return "(" + _fields(values, dtype, kinds, separator=",") + ")"
        case "map":
            # Before polars 2, a map is already the list of its entries.
            if not isinstance(dtype, pl.List):
                values = values.map.entries()
                dtype = pl.Series(dtype=dtype).map.entries().dtype
            assert isinstance(dtype, pl.List)
            entry = _fields(pl.element(), dtype.inner, kinds, separator="=")
            return "{" + values.list.eval(entry).list.join(",") + "}"
        case "blob":
            return values.cast(pl.Binary).bin.encode("hex").str.replace_all("..", r"\x$0")
    if isinstance(dtype, pl.Datetime) and dtype.time_zone:
        # The offset of an old local time can have seconds, which its text would leave out.
        values = values.dt.convert_time_zone("UTC")
    if dtype.is_temporal():
        # polars puts a plus before a year of five digits.
        return values.dt.to_string("iso").str.strip_prefix("+")
    return values.cast(pl.String)


def _fields(structs: pl.Expr, dtype: DType, kinds: list[DuckDBPyType], separator: str) -> pl.Expr:
    assert isinstance(dtype, pl.Struct)
    # Renamed, since a field called "*" would be taken for a pattern.
    names = [str(place) for place in range(len(kinds))]
    renamed = structs.struct.rename_fields(names)
    fields = (
        _quoted(renamed.struct.field(name), field.dtype, kind)
        for name, field, kind in zip(names, dtype.fields, kinds, strict=True)
    )
    return pl.concat_str(fields, separator=separator)
