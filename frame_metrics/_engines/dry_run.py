"""A run on no rows. It raises the schema's errors, and shows what a call will ask of its engine."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import polars as pl

from frame_metrics._engines.contract import Cells, Pass
from frame_metrics._engines.memory import MemoryEngine
from frame_metrics._engines.rows import Rows


class DryRunEngine(MemoryEngine):
    def __init__(self, schema: Mapping[str, pl.DataType], keys: Sequence[str]) -> None:
        super().__init__(Rows(pl.DataFrame(schema=schema).to_dict(), keys))
        # Both are shared by every copy of this engine.
        self.passes: list[Pass] = []
        self.reasons_for_rows: list[str] = []

    def aggregate(self, request: Pass) -> Cells:
        self.passes.append(request)
        return super().aggregate(request)

    def rows(self, purpose: str, way_out: str = "") -> Rows:
        self.reasons_for_rows.append(purpose)
        return super().rows(purpose, way_out)
