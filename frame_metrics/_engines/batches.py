"""Make a pass over a LazyFrame in memory, a batch of rows at a time.

polars' streaming `group_by` slows severalfold beyond a few thousand cells, and bins within groups
soon make a hundred thousand. The engine for rows in memory finds such cells without hashing.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import polars as pl

from frame_metrics._core.terms import ALWAYS, Term, number
from frame_metrics._engines.contract import Pass
from frame_metrics._engines.memory import MemoryEngine
from frame_metrics._engines.queried import cell_key_name, value_name
from frame_metrics._engines.rows import Rows

BATCH_ROWS = 3 << 19


def suits_batches(request: Pass, keys: Sequence[str]) -> bool:
    return bool(keys) and any(isinstance(key, Term) and key.op == "bin" for key in request.by)


def table_from_batches(frame: pl.LazyFrame, keys: Sequence[str], request: Pass) -> pl.DataFrame:
    """The keys, cell keys and values of every cell, as a query would give them."""
    merging = Pass(
        tuple(map(cell_key_name, range(len(request.by)))),
        tuple(
            Term("max" if term.op == "example" else term.op, number(value_name(index)), ALWAYS)
            for index, term in enumerate(request.aggregates)
        ),
    )

    def merged(tables: Sequence[pl.DataFrame]) -> pl.DataFrame:
        return _table_of(pl.concat(tables), keys, merging)

    tables = [_table_of(pl.DataFrame(schema=frame.collect_schema()), keys, request)]
    for batch in frame.collect_batches(chunk_size=BATCH_ROWS):
        tables.append(_table_of(batch, keys, request))
        # Waiting for as many new cells as old ones keeps the cost of merging linear.
        if sum(map(len, tables[1:])) > max(len(tables[0]), BATCH_ROWS // 4):
            tables = [merged(tables)]
    return merged(tables)


def _table_of(batch: pl.DataFrame, keys: Sequence[str], request: Pass) -> pl.DataFrame:
    engine = MemoryEngine(Rows(batch.to_dict(), keys))
    cells = engine.aggregate(request)
    # An example is one value for all the cells.
    values = (np.full(len(cells.group), cells.values[term]) for term in request.aggregates)
    return engine.key_table[cells.group].with_columns(
        *(key.alias(cell_key_name(index)) for index, key in enumerate(cells.keys)),
        *(pl.Series(value_name(index), column) for index, column in enumerate(values)),
    )
