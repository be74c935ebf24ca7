"""The items of lists in memory, and the ties that an ordering finds among them."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from frame_metrics._core.arrays import Array, Floats, Ints
from frame_metrics._core.terms import Term
from frame_metrics._engines.numpy_terms import run_steps, steps_for
from frame_metrics._engines.rows import Rows
from frame_metrics._families.search.lists import TIE_SUMS, name_of
from frame_metrics._kernels import threads

# So that a task stays short enough for Ctrl-C.
MOST_ROWS_A_TASK = 1 << 22


class Items:
    """Rows whose groups are lists. Columns are read a block at a time, and so never copied."""

    def __init__(self, rows: Rows, used: Term) -> None:
        self._rows, self._is_used = rows, rows.mask(used)
        self.lists, self.n_lists, self.length = rows.group_codes, rows.n_groups, rows.length

    def values(self, column: Term, block: slice) -> Floats:
        """NaN where the value is null, or the row is not used."""
        values = self._rows.leaf_in(block, column).astype(np.float64, copy=False)
        return values if self._is_used is None else np.where(self._is_used[block], values, np.nan)

    def relevance(self, column: Term, block: slice, rows: Ints) -> Floats:
        """The relevance of used rows, numbered from their block's start. Null or negative is 0."""
        return np.fmax(self._rows.leaf_in(block, column).take(rows), 0, dtype=np.float64)

    def highest(self, column: Term) -> float:
        """The highest value in any row, used or not. NaN if there is none."""
        found: Any = self._rows.columns[name_of(column)].max()
        return math.nan if found is None else float(found)

    def whole_grades(self, column: Term, block: slice) -> Ints | None:
        """The relevance as integers, 0 if null, negative or unused. None for a fraction."""
        values = self._rows.leaf_in(block, column)
        if self._is_used is not None:
            values = np.where(self._is_used[block], values, 0)
        if values.dtype.kind != "f":
            return np.maximum(values, 0, dtype=np.int64)
        values = np.fmax(values, 0)
        grades = values.astype(np.int64)
        return grades if (grades == values).all() else None

    def gathered(
        self, keep: Callable[[slice], tuple[Array, ...]], progress: str | None = None
    ) -> list[Array]:
        """The columns that `keep` gives for each block of rows, joined."""
        spans = threads.spans(self.length)
        parts = threads.in_threads(lambda span: [*map(keep, threads.blocks(span))], spans, progress)
        columns = [*zip(*chain.from_iterable(parts), strict=True)]
        del parts
        # A column's pieces are dropped as soon as they are joined.
        return [np.concatenate(columns.pop(0)) for _ in range(len(columns))]

    def tasks(self, table_size: int) -> list[slice]:
        """Spans of rows, each long enough to repay filling a separate table of this size."""
        least = max(threads.BLOCK_ROWS, table_size)
        return threads.spans(self.length, max(MOST_ROWS_A_TASK, 4 * least), least)


class Ties(NamedTuple):
    """The ties that hold a hit and start within the depth, by list and then by falling score."""

    lists: Ints
    items_above: Ints
    size: Ints
    # The columns of `TIE_SUMS` that were asked for, and with TIE_HITS also HITS_ABOVE_TIE.
    sums: Mapping[Term, Floats]


class Ranked(NamedTuple):
    """The lists in the model's order. Ties are made a part at a time, to stay in the cache."""

    parts: Sequence[slice]
    ties: Callable[[slice], Ties]


class Ideal(NamedTuple):
    """The highest relevances of each list, falling. Zeros may follow them."""

    # Where each list starts, and the last one ends.
    edges: Ints
    relevance: Floats


@np.errstate(all="ignore")
def added_to_tie(column: Term, relevance: Array) -> Floats:
    """What each item adds to a column of `TIE_SUMS`."""
    added = run_steps(steps_for((TIE_SUMS[column],)), lambda leaf: relevance)
    return np.broadcast_to(added, len(relevance))


def places_in_runs(edges: Ints, span: slice) -> tuple[Ints, Ints]:
    """For each place of a span: the run between two edges that it is in, and how far into it."""
    first, last = np.searchsorted(edges, [span.start, span.stop - 1], side="right") - 1
    lengths = np.diff(edges[first : last + 2].clip(span.start, span.stop))
    runs = np.repeat(np.arange(first, last + 1), lengths)
    return runs, np.arange(span.start, span.stop) - edges.take(runs)
