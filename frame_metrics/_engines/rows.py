"""Rows held in memory: their columns as arrays, and the group of each."""

from __future__ import annotations

import copy
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, Self

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Array, Floats, Ints
from frame_metrics._core.columns import GROUP
from frame_metrics._core.terms import ALWAYS, COLUMN_LEAVES, Term, number, substitute, walk
from frame_metrics._engines.factorize import combine_codes, factorize
from frame_metrics._engines.numpy_terms import Evaluator
from frame_metrics._engines.polars_terms import is_label
from frame_metrics._kernels.threads import in_threads, spans

BLOCK_ROWS = 1 << 17


class Rows:
    """The columns that a call uses, under their aliases, in groups numbered in key order."""

    def __init__(self, columns: Mapping[str, pl.Series], keys: Sequence[str] = ()) -> None:
        self.columns = columns
        self.schema = {alias: values.dtype for alias, values in columns.items()}
        self.keys = tuple(keys)
        self.length = len(next(iter(columns.values())))
        self._arrays: dict[Term, Array] = {}
        self._coded: dict[str, tuple[Ints, pl.Series]] = {}
        self._grouping: tuple[Ints, pl.DataFrame] | None = None

    @classmethod
    def grouped(cls, columns: Mapping[str, pl.Series], groups: Ints, n_groups: int) -> Self:
        """Rows whose groups have numbers in place of keys. A group may be empty."""
        rows = cls(columns, [GROUP])
        rows._grouping = groups, pl.DataFrame({GROUP: np.arange(n_groups)})
        return rows

    @property
    def n_groups(self) -> int:
        return self.key_table.height if self.keys else 1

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
            return self._values_by_block(*self.without_masks((term,)))
        values = Evaluator(self.leaf)(term)
        return values if values.ndim else np.full(self.length, values)

    def floats(self, term: Term) -> Floats:
        return self.values(term).astype(np.float64, copy=False)

    def pooled(self) -> Self:
        """The same rows as one group."""
        rows = copy.copy(self)
        rows.keys = ()
        return rows

    def with_group_values(self, values: Mapping[str, Floats]) -> Self:
        """With more columns, each of which holds one value a group."""
        added = {alias: pl.Series(column[self.group_codes]) for alias, column in values.items()}
        rows = copy.copy(self)
        rows.columns, rows._arrays = {**self.columns, **added}, dict(self._arrays)
        rows.schema = {**self.schema, **dict.fromkeys(added, pl.Float64())}
        return rows

    def leaf(self, term: Term) -> Array:
        """The array of a term that reads a column. It is a scalar if all rows are alike."""
        if term not in self._arrays:
            self._arrays[term] = self._load(term)
        return self._arrays[term]

    def without_masks(self, terms: tuple[Term, ...]) -> tuple[Term, ...]:
        """The terms, finding missing numbers as they go, so that no mask of them is built."""
        replacements = []
        for leaf in _presence_leaves(terms):
            values = self.columns[leaf.args[0]]
            if values.dtype.is_float() or (values.dtype.is_integer() and values.has_nulls()):
                replacements.append((leaf, Term("is_number", number(leaf.args[0]))))
            elif not values.has_nulls():
                replacements.append((leaf, ALWAYS))
        return _substituted(terms, tuple(replacements))

    def _values_by_block(self, term: Term) -> Array:
        """Blocks keep the intermediate arrays in the cache, and let threads share the work."""
        leaves = {leaf: self.leaf(leaf) for leaf in walk([term]) if leaf.op in COLUMN_LEAVES}

        def of_block(block: slice) -> Array:
            def cut(leaf: Term) -> Array:
                return leaves[leaf][block] if leaves[leaf].ndim else leaves[leaf]

            return Evaluator(cut)(term)

        values = np.empty(self.length, of_block(slice(0)).dtype)

        def fill(span: slice) -> None:
            for start in range(span.start, span.stop, BLOCK_ROWS):
                block = slice(start, min(start + BLOCK_ROWS, span.stop))
                values[block] = of_block(block)

        in_threads(fill, spans(self.length))
        return values

    def _load(self, term: Term) -> Any:
        values = self.columns[term.args[0]]
        dtype = self.schema[term.args[0]]
        if term.op == "matches":
            return is_label(values, dtype, term.args[1]).to_numpy()
        if term.op == "present":
            if dtype.is_float():
                numbers = self.leaf(number(term.args[0]))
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
def _presence_leaves(terms: tuple[Term, ...]) -> list[Term]:
    return [term for term in walk(terms) if term.op == "present"]


@lru_cache(maxsize=128)
def _substituted(
    terms: tuple[Term, ...], replacements: tuple[tuple[Term, Term], ...]
) -> tuple[Term, ...]:
    return tuple(substitute(term, dict(replacements)) for term in terms)
