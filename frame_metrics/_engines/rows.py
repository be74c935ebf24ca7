"""Rows held in memory: their columns as arrays, and the group of each."""

from __future__ import annotations

import copy
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, Self

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Array, Floats, Ints, Mask, edges_of, expanded
from frame_metrics._core.columns import GROUP
from frame_metrics._core.spellings import OtherSpellings
from frame_metrics._core.terms import (
    ALWAYS,
    COLUMN_LEAVES,
    CONDITIONS,
    Term,
    number,
    substitute_all,
    walk,
)
from frame_metrics._engines.binning import bin_codes
from frame_metrics._engines.chunks import as_array
from frame_metrics._engines.factorize import combine_keys, factorize
from frame_metrics._engines.numpy_terms import run_steps, steps_for
from frame_metrics._engines.polars_terms import holds_label, is_label
from frame_metrics._engines.regrouping import Regrouping
from frame_metrics._engines.runs import Runs, are_in_key_order, run_starts
from frame_metrics._kernels.threads import by_blocks


class Rows:
    """The columns that a call uses, under their aliases, in groups numbered in key order."""

    def __init__(self, columns: Mapping[str, pl.Series], keys: Sequence[str] = ()) -> None:
        self.columns = columns
        self.schema = {alias: values.dtype for alias, values in columns.items()}
        self.keys = tuple(keys)
        self.length = len(next(iter(columns.values())))
        self._arrays: dict[Term, Array] = {}
        self._masks: dict[Term, Mask | None] = {}
        # The rows sorted by group, and where each group's begin. Windows then copy whole runs.
        self._by_group: tuple[pl.DataFrame, Ints] | None = None
        self._coded: dict[str, tuple[Ints, pl.Series]] = {}
        # The group of each row, or of each long run of equal keys, and the keys of each group.
        self._grouping: tuple[Ints | Runs, pl.DataFrame] | None = None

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
        if not self.keys:
            return None
        groups, key_table = self._group()
        if isinstance(groups, Runs):
            groups = np.repeat(groups.group, np.diff(groups.edges))
            self._grouping = groups, key_table
        return groups

    @property
    def group_codes(self) -> Ints:
        return np.zeros(self.length, np.int64) if self.groups is None else self.groups

    @property
    def key_table(self) -> pl.DataFrame:
        return self._group()[1]

    def runs(self) -> Runs | None:
        """Where each group's rows are, if they are all side by side. Sorted keys need no codes."""
        if self.keys and isinstance(runs := self._group()[0], Runs):
            return runs if len(runs.group) == self.n_groups else None
        return Runs.of_codes(self.group_codes, self.n_groups)

    def spread(self, values: Array) -> Array:
        """From a value for each group to a value for each row."""
        if self.keys and isinstance(runs := self._group()[0], Runs):
            return np.repeat(values[runs.group], np.diff(runs.edges))
        return values[self.group_codes]

    def coded(self, alias: str) -> tuple[Ints, pl.Series]:
        """A column as sorted codes, and the value of each code."""
        if alias not in self._coded:
            self._coded[alias] = factorize(self.columns[alias])
        return self._coded[alias]

    def values(self, term: Term) -> Array:
        """A term's value in each row. Integer and Boolean columns keep their type."""
        if term.op == "bin":
            return bin_codes(self.values(term.args[0]), term.args[1])
        values = self.leaf(term) if term.op in COLUMN_LEAVES else self._computed(term)
        return values if values.ndim else np.full(self.length, values)

    def mask(self, condition: Term) -> Mask | None:
        """The rows that meet a condition, or None if all do. It is remembered."""
        if condition not in self._masks:
            values = self.values(condition)
            self._masks[condition] = None if values.all() else values
        return self._masks[condition]

    def floats(self, term: Term) -> Floats:
        return self.values(term).astype(np.float64, copy=False)

    def pooled(self) -> Self:
        """The same rows as one group."""
        rows = copy.copy(self)
        rows.keys = ()
        return rows

    def regrouped(self, regrouping: Regrouping) -> Self:
        """In groups that are made of these. Each row comes once for every one that it is in."""
        fine, group = regrouping.members()
        if not regrouping.overlaps:
            new_group = np.full(self.n_groups, -1)
            new_group[fine] = group
            if len(fine) == self.n_groups:
                return self.grouped(self.columns, new_group[self.group_codes], regrouping.n_groups)
            kept = np.flatnonzero((new_group >= 0)[self.group_codes])
            columns = pl.DataFrame(dict(self.columns))[kept].to_dict()
            return self.grouped(columns, new_group[self.group_codes[kept]], regrouping.n_groups)
        if self._by_group is None:
            order = np.argsort(self.group_codes, kind="stable")
            edges = edges_of(np.bincount(self.group_codes, minlength=self.n_groups))
            self._by_group = pl.DataFrame(dict(self.columns))[order], edges
        table, edges = self._by_group
        pair, row = expanded(edges[fine], edges[fine + 1])
        return self.grouped(table[row].to_dict(), group[pair], regrouping.n_groups)

    def with_group_values(self, values: Mapping[str, Floats]) -> Self:
        """With more columns, each of which holds one value a group."""
        added = {alias: pl.Series(column[self.group_codes]) for alias, column in values.items()}
        return self.with_columns(added)

    def with_columns(self, added: Mapping[str, pl.Series]) -> Self:
        """With more columns of floats."""
        rows = copy.copy(self)
        rows.columns, rows._arrays = {**self.columns, **added}, dict(self._arrays)
        rows._masks, rows._by_group = {}, None
        rows.schema = {**self.schema, **dict.fromkeys(added, pl.Float64())}
        return rows

    def leaf(self, term: Term) -> Array:
        """The array of a term that reads a column. It is a scalar if all rows are alike."""
        if term not in self._arrays:
            self._arrays[term] = _load(term, self.columns[term.args[0]], self.schema[term.args[0]])
        return self._arrays[term]

    def leaf_in(self, span: slice, term: Term) -> Array:
        """A leaf in some of the rows. Numbers that need a copy are copied for those alone."""
        values, dtype = self.columns[term.args[0]], self.schema[term.args[0]]
        if term.op == "number" and term not in self._arrays and _needs_copy(values, dtype):
            return _load(term, values.slice(span.start, span.stop - span.start), dtype)
        whole = self.leaf(term)
        return whole[span] if whole.ndim else whole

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

    def _computed(self, term: Term) -> Array:
        steps = steps_for(self.without_masks((term,)))

        @np.errstate(all="ignore")
        def values_in(block: slice) -> Any:
            return run_steps(steps, partial(self.leaf_in, block))

        return by_blocks(values_in, self.length, np.bool_ if term.op in CONDITIONS else np.float64)

    def _group(self) -> tuple[Ints | Runs, pl.DataFrame]:
        self._grouping = self._grouping or self._group_long_runs()
        if self._grouping is None:
            codes, keys = combine_keys([self.coded(key) for key in self.keys])
            self._grouping = codes, pl.DataFrame(dict(zip(self.keys, keys, strict=True)))
        return self._grouping

    def _group_long_runs(self) -> tuple[Runs, pl.DataFrame] | None:
        """Where equal keys follow each other, only the first row of each run need be grouped."""
        if (starts := run_starts([self.columns[key] for key in self.keys])) is None:
            return None
        edges = np.append(starts, self.length)
        firsts = pl.DataFrame({key: self.columns[key][starts] for key in self.keys})
        if are_in_key_order(firsts):
            return Runs(edges, np.arange(len(starts))), firsts
        of_runs = Rows(firsts.to_dict(), self.keys)
        return Runs(edges, of_runs.group_codes), of_runs.key_table


def _load(leaf: Term, values: pl.Series, dtype: pl.DataType) -> Any:
    if leaf.op == "matches" and isinstance(others := leaf.args[1], OtherSpellings):
        if others.in_column(values):
            return others.in_rows(values).to_numpy()
        # These zeros cost nothing, where polars' bits would have to be unpacked.
        return np.zeros(len(values), np.bool_)
    if leaf.op == "matches":
        return is_label(values, dtype, leaf.args[1]).to_numpy()
    if leaf.op == "contains":
        return pl.select(holds_label(pl.lit(values), dtype, leaf.args[1])).to_series().to_numpy()
    if leaf.op == "present" and not dtype.is_float():
        return values.is_not_null().to_numpy() if values.has_nulls() else np.True_
    is_whole = isinstance(dtype, pl.Int64 | pl.Boolean) and not values.has_nulls()
    needs_no_cast = is_whole or isinstance(dtype, pl.Float64)
    numbers = as_array(values if needs_no_cast else values.cast(pl.Float64))
    return numbers if leaf.op == "number" else numbers == numbers


def _needs_copy(values: pl.Series, dtype: pl.DataType) -> bool:
    """Whether NumPy cannot share its memory. Booleans take only a byte a row, and do not count."""
    is_shared = isinstance(dtype, pl.Float64 | pl.Int64) and values.n_chunks() == 1
    return values.has_nulls() or not (is_shared or isinstance(dtype, pl.Boolean))


@lru_cache(maxsize=128)
def _presence_leaves(terms: tuple[Term, ...]) -> list[Term]:
    return [term for term in walk(terms) if term.op == "present"]


@lru_cache(maxsize=128)
def _substituted(
    terms: tuple[Term, ...], replacements: tuple[tuple[Term, Term], ...]
) -> tuple[Term, ...]:
    return substitute_all(terms, dict(replacements))
