"""Columns that a frame does not have, and that follow from its keys, as a series' scale does."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Protocol, TypeAlias

import polars as pl

from frame_metrics._core.arrays import Floats
from frame_metrics._core.columns import Column
from frame_metrics._engines.contract import Engine
from frame_metrics._engines.memory import MemoryEngine
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.evaluation import Evaluation


class Groupings:
    """Gives an evaluation of the frame's rows for any keys, and the same one for the same keys."""

    def __init__(self, engine_by: Callable[[Sequence[str]], Engine]) -> None:
        self._engine_by = engine_by
        self._made: dict[tuple[str, ...], Evaluation] = {}

    def __call__(self, keys: Sequence[Column]) -> Evaluation:
        aliases = tuple(dict.fromkeys(key.alias for key in keys))
        if aliases not in self._made:
            self._made[aliases] = Evaluation(self._engine_by(aliases))
        return self._made[aliases]


class Lookup(Protocol):
    """Values for each combination of its keys. Each row looks them up by its keys."""

    @property
    def keys(self) -> tuple[Column, ...]: ...

    def compute(self, grouped: Groupings) -> Mapping[str, Floats]:
        """By name, a value for each group of `grouped(self.keys)`. NaN is a missing one."""


# The columns that a call takes from each lookup, by name.
Taken: TypeAlias = Mapping[Lookup, Mapping[str, Column]]


def schema_of(lookups: Taken) -> dict[str, pl.DataType]:
    return {column.alias: column.dtype for taken in lookups.values() for column in taken.values()}


def in_memory(
    lookup: Lookup, taken: Mapping[str, Column], columns: Mapping[str, pl.Series]
) -> dict[str, pl.Series]:
    """The columns that are not yet among these."""
    wanted = {column.alias: name for name, column in taken.items() if column.alias not in columns}
    if not wanted:
        return {}
    grouped = Groupings(lambda keys: MemoryEngine(Rows(columns, keys)))
    values = lookup.compute(grouped)
    rows = grouped(lookup.keys).rows("a lookup")
    return {alias: pl.Series(alias, rows.spread(values[name])) for alias, name in wanted.items()}


def in_query(lookups: Taken, selected: pl.LazyFrame) -> pl.LazyFrame:
    if not lookups:
        return selected
    return selected.map_batches(
        partial(_with_lookups, lookups),
        schema={**selected.collect_schema(), **schema_of(lookups)},
        # A lookup needs all the rows and columns, whatever the rest of the query keeps of them.
        predicate_pushdown=False,
        projection_pushdown=False,
        slice_pushdown=False,
    )


def _with_lookups(lookups: Taken, frame: pl.DataFrame) -> pl.DataFrame:
    for lookup, taken in lookups.items():
        frame = frame.hstack(list(in_memory(lookup, taken, frame.to_dict()).values()))
    return frame
