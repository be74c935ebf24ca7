"""Text that DuckDB compares byte by byte, as polars does, whatever the collation."""

from __future__ import annotations

import duckdb
from duckdb.sqltypes import BLOB, DuckDBPyType


def without_collation(column: str, kind: DuckDBPyType) -> duckdb.Expression:
    """A column's values, free of the column's collation and of the connection's default one."""
    if kind.id in ("varchar", "uuid"):
        return duckdb.SQLExpression(f'{column}::VARCHAR COLLATE "binary"')
    if not _holds_text(kind):
        return duckdb.SQLExpression(column)
    # Inside a list, DuckDB forgets a COLLATE. Bytes have none, and polars reads them back as text.
    return duckdb.SQLExpression(_text_as_bytes(column, kind)).cast(_type_with_bytes(kind))


def inner_types(kind: DuckDBPyType) -> dict[str, DuckDBPyType]:
    """The types of a struct's fields, of a map's keys and values, or of a list's elements."""
    if kind.id not in ("list", "array", "struct", "map"):
        return {}
    return {name: inner for name, inner in kind.children if isinstance(inner, DuckDBPyType)}


def _holds_text(kind: DuckDBPyType) -> bool:
    """A map does not count, since DuckDB applies no collation inside one."""
    if kind.id == "map":
        return False
    return kind.id == "varchar" or any(map(_holds_text, inner_types(kind).values()))


def _text_as_bytes(value: str, kind: DuckDBPyType, depth: int = 0) -> str:
    """SQL in which fields go by position, so that none of the caller's names is in it."""
    if not _holds_text(kind):
        return value
    if kind.id == "varchar":
        return f"encode({value}::VARCHAR)"
    if kind.id == "struct":
        fields = (
            _text_as_bytes(f"struct_extract_at({value}, {place})", inner, depth)
            for place, inner in enumerate(inner_types(kind).values(), start=1)
        )
        return f"CASE WHEN {value} IS NOT NULL THEN row({', '.join(fields)}) END"
    (inner,) = inner_types(kind).values()
    element = f"element{depth}"
    return f"list_transform({value}, lambda {element}: {_text_as_bytes(element, inner, depth + 1)})"


def _type_with_bytes(kind: DuckDBPyType) -> DuckDBPyType:
    if not _holds_text(kind):
        return kind
    if kind.id == "varchar":
        return BLOB
    inner = {name: _type_with_bytes(child) for name, child in inner_types(kind).items()}
    if kind.id == "struct":
        return duckdb.struct_type(inner)
    return duckdb.list_type(*inner.values())
