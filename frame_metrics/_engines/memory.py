"""The engine for rows in memory: NumPy, or a kernel where that repays its loading."""

from __future__ import annotations

import copy
import math
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Self

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats, Ints
from frame_metrics._core.terms import ONE, Term
from frame_metrics._engines import numpy_sums
from frame_metrics._engines.contract import CellKey, Cells, Engine, Pass
from frame_metrics._engines.factorize import cell_codes, combine_codes, factorize
from frame_metrics._engines.readings import ROW_COUNT
from frame_metrics._engines.regrouping import Regrouping
from frame_metrics._engines.rows import Rows
from frame_metrics._kernels import sums

# From this many rows for each possible cell, it is not worth finding out first which cells occur.
LEAST_ROWS_A_CELL = 8
# From this many counts without groups, as for 20 tags, NumPy is twice as fast as the kernel.
MANY_COUNTS = 48


class MemoryEngine(Engine):
    holds_rows = True

    def __init__(self, rows: Rows) -> None:
        self._rows = rows
        self.schema, self.keys = rows.schema, rows.keys

    @property
    def key_table(self) -> pl.DataFrame:
        return self._rows.key_table

    def pooled(self) -> Self:
        return self._on(self._rows.pooled())

    def with_group_values(self, values: Mapping[str, Floats]) -> Self:
        return self._on(self._rows.with_group_values(values))

    def regrouped(self, regrouping: Regrouping) -> Self:
        return self._on(self._rows.regrouped(regrouping))

    def split_by(self, keys: Sequence[str]) -> Self:
        return self._on(Rows(self._rows.columns, [*self.keys, *keys]))

    def rows(self, purpose: str, way_out: str = "") -> Rows:
        return self._rows

    def aggregate(self, request: Pass) -> Cells:
        by, aggregates = request.by, request.aggregates
        if not by:
            groups, size = self._rows.groups, self._rows.n_groups
            parts = [] if groups is None else [(groups, size)]
            return Cells(np.arange(size), (), self._reduce(aggregates, parts))
        coded = [self._cell_key(key) for key in by]
        parts = [(self._rows.group_codes, self.n_groups)] if self.keys else []
        parts += [(codes, len(uniques)) for codes, uniques in coded]
        sizes = [size for _, size in parts]
        if 0 < math.prod(sizes) <= self._rows.length // LEAST_ROWS_A_CELL:
            # Sum into every possible cell, and drop the empty ones afterwards.
            found = self._reduce((*aggregates, ROW_COUNT), parts)
            occurring = np.flatnonzero(found[ROW_COUNT])
            members = list(np.unravel_index(occurring, sizes))
            # An example is one value for all cells together.
            values = {t: found[t] if t.op == "example" else found[t][occurring] for t in aggregates}
        else:
            codes, members = combine_codes(parts)
            values = self._reduce(aggregates, [(codes, len(members[0]))])
        group = members.pop(0) if self.keys else np.zeros(len(members[0]), np.int64)
        keys = [uniques.gather(member) for (_, uniques), member in zip(coded, members, strict=True)]
        return Cells(group, keys, values)

    def _cell_key(self, key: CellKey) -> tuple[Ints, pl.Series]:
        if isinstance(key, str):
            return self._rows.coded(key)
        if key.op == "bin":
            return self._rows.values(key), pl.Series(np.arange(len(key.args[1]) + 1))
        return factorize(pl.Series(self._rows.values(key)))

    def _reduce(
        self, aggregates: tuple[Term, ...], axes: Sequence[tuple[Ints, int]]
    ) -> dict[Term, Floats]:
        """Each aggregate in every cell of a table, whose axes are given as (codes, size)."""
        codes = partial(cell_codes, axes) if axes else None
        size = math.prod(size for _, size in axes)
        rows, terms = self._rows, self._rows.without_masks(aggregates)
        found: dict[Term, Floats] = {}
        if codes is not None or not _are_many_counts(terms):
            for program in sums.programs_that_repay(terms, rows.length):
                found |= sums.aggregate(program, rows.leaf_in, rows.length, codes, size)
        if left := tuple(term for term in terms if term not in found):
            found |= numpy_sums.aggregate(rows, left, codes, size)
        return {given: found[term] for given, term in zip(aggregates, terms, strict=True)}

    def _on(self, rows: Rows) -> Self:
        """This engine on other rows. It is a copy, so that a dry run keeps its record."""
        engine = copy.copy(self)
        MemoryEngine.__init__(engine, rows)
        return engine


def _are_many_counts(aggregates: Sequence[Term]) -> bool:
    values = [term.operands[0] for term in aggregates if term.op != "example"]
    return len(values) >= MANY_COUNTS and all(value is ONE for value in values)
