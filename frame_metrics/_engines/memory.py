"""Rows held in memory: NumPy for few of them, kernels for many."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache, reduce
from typing import Any, Self

import numpy as np
import polars as pl

from frame_metrics._arrays import Array, Floats, Ints
from frame_metrics._engines.factorize import combine_codes, factorize
from frame_metrics._engines.numpy_terms import Evaluator
from frame_metrics._engines.polars_terms import is_label
from frame_metrics._engines.rows import CellKey, Cells, Rows
from frame_metrics._kernels import sums
from frame_metrics._kernels.codes import pair_codes
from frame_metrics._kernels.jit import repays_kernel
from frame_metrics._kernels.threads import in_threads, spans
from frame_metrics._terms import ALWAYS, COLUMN_LEAVES, Term, number, substitute, total, walk

EVERY_ROW = total(1, ALWAYS)
BLOCK_ROWS = 1 << 17


class MemoryRows(Rows):
    def __init__(self, columns: Mapping[str, pl.Series], keys: Sequence[str]) -> None:
        super().__init__({alias: values.dtype for alias, values in columns.items()}, keys)
        self.columns = columns
        self.length = len(next(iter(columns.values())))
        self._arrays: dict[Term, Array] = {}
        self._coded: dict[str, tuple[Ints, pl.Series]] = {}
        self._grouping: tuple[Ints, pl.DataFrame] | None = None

    @classmethod
    def grouped(cls, columns: Mapping[str, pl.Series], groups: Ints, n_groups: int) -> Self:
        """Rows whose groups are already numbered. A group may be empty."""
        rows = cls(columns, ["group"])
        rows._grouping = groups, pl.DataFrame({"group": np.arange(n_groups)})
        return rows

    @property
    def groups(self) -> Ints | None:
        """Each row's group, or None where all are one group."""
        return self._group()[0] if self.keys else None

    @property
    def group_codes(self) -> Ints:
        return self._group()[0] if self.keys else np.zeros(self.length, np.int64)

    @property
    def key_table(self) -> pl.DataFrame:
        return self._group()[1]

    def coded(self, alias: str) -> tuple[Ints, pl.Series]:
        """A column as sorted codes, and the value of each code."""
        if alias not in self._coded:
            self._coded[alias] = factorize(self.columns[alias])
        return self._coded[alias]

    def values(self, term: Term) -> Array:
        """A term's value in each row. Integer and Boolean columns keep their type."""
        if self.length > BLOCK_ROWS and term.operands and term.op != "bin":
            return self._values_by_block(*_lowered((term,), self._presence((term,))))
        values = Evaluator(self._leaf)(term)
        return values if values.ndim else np.full(self.length, values)

    def floats(self, term: Term) -> Floats:
        return self.values(term).astype(np.float64, copy=False)

    def with_group_values(self, values: Mapping[str, Floats]) -> Self:
        added = {alias: pl.Series(column[self.group_codes]) for alias, column in values.items()}
        rows = self.fresh()
        rows.columns, rows._arrays = {**self.columns, **added}, dict(self._arrays)
        rows.schema = {**self.schema, **dict.fromkeys(added, pl.Float64())}
        return rows

    def in_memory(self, purpose: str) -> MemoryRows:
        self.settle()
        return self

    def _values_by_block(self, term: Term) -> Array:
        """Blocks keep the intermediate arrays in the cache, and let threads share the work."""
        leaves = {leaf: self._leaf(leaf) for leaf in walk([term]) if leaf.op in COLUMN_LEAVES}

        def of_block(block: slice) -> Array:
            return Evaluator(lambda t: leaves[t][block] if leaves[t].ndim else leaves[t])(term)

        values = np.empty(self.length, of_block(slice(0)).dtype)

        def fill(span: slice) -> None:
            for start in range(span.start, span.stop, BLOCK_ROWS):
                block = slice(start, min(start + BLOCK_ROWS, span.stop))
                values[block] = of_block(block)

        in_threads(fill, spans(self.length))
        return values

    def _aggregate(self, by: tuple[CellKey, ...], aggregates: tuple[Term, ...]) -> Cells:
        if not by:
            size = self.n_groups
            return Cells(np.arange(size), (), self._reduce(aggregates, self.groups, size))
        coded = [self._cell_key(key) for key in by]
        parts = [(self.group_codes, self.n_groups)] if self.keys else []
        parts += [(codes, len(uniques)) for codes, uniques in coded]
        sizes = [size for _, size in parts]
        if 0 < math.prod(sizes) <= self.length // 8:
            # Few enough cells to sum into all of them, and drop the empty ones afterwards.
            codes = reduce(lambda codes, part: pair_codes(codes, *part), parts[1:], parts[0][0])
            found = self._reduce((*aggregates, EVERY_ROW), codes, math.prod(sizes))
            occurring = np.flatnonzero(found[EVERY_ROW])
            members = list(np.unravel_index(occurring, sizes))
            values = {t: found[t] if t.op == "example" else found[t][occurring] for t in aggregates}
        else:
            codes, members = combine_codes(parts)
            values = self._reduce(aggregates, codes, len(members[0]))
        group = members.pop(0) if self.keys else np.zeros(len(members[0]), np.int64)
        keys = [uniques.gather(member) for (_, uniques), member in zip(coded, members, strict=True)]
        return Cells(group, keys, values)

    def _cell_key(self, key: CellKey) -> tuple[Ints, pl.Series]:
        if isinstance(key, str):
            return self.coded(key)
        if key.op == "bin":
            return self.values(key), pl.Series(np.arange(len(key.args[1]) + 1))
        return factorize(pl.Series(self.values(key)))

    def _reduce(
        self, aggregates: tuple[Term, ...], codes: Ints | None, size: int
    ) -> dict[Term, Floats]:
        if aggregates and self.length and repays_kernel(self.length):
            program = sums.assemble(_lowered(aggregates, self._presence(aggregates)))
            if len(program.columns) <= sums.COLUMN_COUNTS[-1]:
                columns = [self._leaf(leaf) for leaf in program.columns]
                found = sums.aggregate(program, columns, self.length, codes, size)
                pairs = zip(aggregates, found, strict=True)
                return {
                    term: values[:1] if term.op == "example" else values for term, values in pairs
                }
        evaluator = Evaluator(self._leaf)
        return {term: evaluator.aggregate(term, self.length, codes, size) for term in aggregates}

    def _presence(self, aggregates: tuple[Term, ...]) -> tuple[tuple[Term, Term], ...]:
        """How the kernel can find missing values as it goes, so that no mask is built for it."""
        replacements = []
        for leaf in _presence_leaves(aggregates):
            values = self.columns[leaf.args[0]]
            if values.dtype.is_float() or (values.dtype.is_integer() and values.has_nulls()):
                replacements.append((leaf, Term("is_number", number(leaf.args[0]))))
            elif not values.has_nulls():
                replacements.append((leaf, ALWAYS))
        return tuple(replacements)

    def _leaf(self, term: Term) -> Array:
        if term not in self._arrays:
            self._arrays[term] = self._load(term)
        return self._arrays[term]

    def _load(self, term: Term) -> Any:
        values = self.columns[term.args[0]]
        dtype = self.schema[term.args[0]]
        if term.op == "matches":
            return is_label(values, dtype, term.args[1]).to_numpy()
        if term.op == "present":
            if dtype.is_float():
                numbers = self._leaf(number(term.args[0]))
                return np.asarray(numbers == numbers)
            return values.is_not_null().to_numpy() if values.has_nulls() else np.True_
        is_ready = isinstance(dtype, pl.Float64) or (
            isinstance(dtype, pl.Int64 | pl.Boolean) and not values.has_nulls()
        )
        return (values if is_ready else values.cast(pl.Float64)).to_numpy()

    def _group(self) -> tuple[Ints, pl.DataFrame]:
        if self._grouping is None:
            coded = [self.coded(key) for key in self.keys]
            codes, members = combine_codes([(codes, len(uniques)) for codes, uniques in coded])
            keys = zip(self.keys, coded, members, strict=True)
            table = {key: uniques.gather(member) for key, (_, uniques), member in keys}
            self._grouping = codes, pl.DataFrame(table)
        return self._grouping


@lru_cache(maxsize=128)
def _presence_leaves(aggregates: tuple[Term, ...]) -> list[Term]:
    return [term for term in walk(aggregates) if term.op == "present"]


@lru_cache(maxsize=128)
def _lowered(
    aggregates: tuple[Term, ...], replacements: tuple[tuple[Term, Term], ...]
) -> tuple[Term, ...]:
    return tuple(substitute(term, dict(replacements)) for term in aggregates)
