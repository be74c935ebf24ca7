"""DuckDB relations. The SQL here holds aliases and numbers, and nothing of the caller's."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import polars as pl

from frame_metrics._remote.backend import Backend, Query, as_query, polars_dtype

# These reach polars as other values: as raw bytes, with the wrong sign, or without their offset.
_ALTERED = {"bignum", "bit", "uhugeint", "variant", "time with time zone"}
# polars would turn seconds into milliseconds itself, and overflow 'infinity' into a time in 1969.
_CASTS = {"timestamp_s": "::TIMESTAMP_MS"}


class DuckDBBackend(Backend):
    name = "DuckDB"
    adding = 'relation.select("*, ... AS name")'
    sampling = 'relation.order("random()").limit(20_000).pl()'
    spreads_windows = True

    def dtype(self, position: int) -> pl.DataType | None:
        native = self.frame.types[position]
        if native.id in _ALTERED:
            return None
        if native.id == "enum":
            return pl.Enum(native.children[0][1])
        empty = self.picked({"empty": position}).head(0).collect("pyarrow").to_native()
        return polars_dtype(empty.schema.types[0])

    def picked(self, positions: Mapping[str, int]) -> Query:
        types = self.frame.types
        columns = (
            f"#{position + 1}{_CASTS.get(types[position].id, '')} AS {alias}"
            for alias, position in positions.items()
        )
        return as_query(self.frame.select(", ".join(columns)))

    def uploaded(self, table: pl.DataFrame) -> Query:
        # A relation does not give its connection away, but its queries can read a local by name.
        frame_metrics_upload = table.to_arrow()  # noqa: F841
        return as_query(self.frame.query("frame_metrics_rows", "FROM frame_metrics_upload"))

    def joined(self, left: Query, right: Query, on: Sequence[str], *, is_small: bool) -> Query:
        ours, theirs = left.to_native().set_alias("ours"), right.to_native().set_alias("theirs")
        # UUIDs and ENUMs come back from polars as text.
        types = dict(zip(ours.columns, ours.types, strict=True))
        casts = {key: "::VARCHAR" if types[key].id in ("uuid", "enum") else "" for key in on}
        equal = [
            f"(ours.{k}{cast} IS NOT DISTINCT FROM theirs.{k}{cast})" for k, cast in casts.items()
        ]
        both = ours.join(theirs, " AND ".join(equal), "left") if on else ours.cross(theirs)
        added = (f"theirs.{name}" for name in theirs.columns if name not in on)
        return as_query(both.select(", ".join(["ours.*", *added])))

    def numbered(self, query: Query, name: str) -> Query:
        return as_query(query.to_native().select(f"*, row_number() OVER () AS {name}"))

    def drawn(self, query: Query, size: int) -> Query:
        return as_query(query.to_native().order("random()").limit(size))

    def with_step(self, query: Query, place: str, step: int, edges: str, value: str) -> Query:
        edge = f"(string_split('{edges}', ',')::DOUBLE[])[{place} + {step}]"
        moved = f"{place} + {step} * ({edge} <= {value})::INTEGER"
        return as_query(query.to_native().select(f"* REPLACE ({moved} AS {place})"))
