"""Order the top of each list with kernels.

One reading keeps each list's highest scores in a table. A second finds the few rows that have them.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

import numpy as np

from frame_metrics._core.arrays import Array, Floats, Ints
from frame_metrics._core.terms import Term
from frame_metrics._families.search import kernels
from frame_metrics._families.search.items import Ideal, Items, Ranked, Ties, added_to_tie
from frame_metrics._families.search.lists import HITS_ABOVE_TIE, TIE_HITS
from frame_metrics._kernels import threads
from frame_metrics._kernels.choice import KernelJob
from frame_metrics._kernels.jit import read_only
from frame_metrics._kernels.threads import blocks, in_threads, spans

LISTING = KernelJob("listing", compile_seconds=1.5)
# Inserting a value takes a step for each place, so for a deeper top it is quicker to sort.
MOST_DEPTH = 128


def repays(items: Items, depth: int) -> bool:
    """The table has `depth` places for every list, however short, and must not outgrow the rows."""
    fits = depth <= MOST_DEPTH and items.n_lists * depth <= items.length
    return fits and LISTING.repays(2.5e-8 * items.length)


def ideal(items: Items, relevance: Term, depth: int) -> Ideal:
    return Ideal(
        np.arange(items.n_lists + 1) * depth, _highest(items, relevance, depth, 0.0).ravel()
    )


def ranked(items: Items, score: Term, relevance: Term, depth: int, sums: Sequence[Term]) -> Ranked:
    highest = _highest(items, score, depth, -np.inf)
    cuts = highest[:, -1].copy()

    def find(block: slice) -> tuple[Ints, Floats]:
        lists, scores = read_only(items.lists[block]), read_only(items.values(score, block))
        rows = _reaching(lists, scores, cuts, with_equal=True)
        places = np.empty_like(rows)
        kernels.locate(lists, scores, rows, highest, places)
        return places, items.relevance(relevance, block, rows)

    places, relevances = items.gathered(find, "Ranking")

    def add_up(column: Term | None) -> Array:
        """A column's sum over each tie, or for None the tie's size, held in its first place."""
        added = None if column is None else added_to_tie(column, relevances)
        return np.bincount(places, added, highest.size).reshape(highest.shape)

    size, *tables = in_threads(add_up, [None, *sums])

    def ties(lists: slice) -> Ties:
        # Each of the sums is above 0 exactly where the tie holds a hit.
        first = np.flatnonzero(tables[0][lists] > 0)
        found = {term: table[lists].take(first) for term, table in zip(sums, tables, strict=True)}
        if TIE_HITS in sums:
            hits = tables[sums.index(TIE_HITS)][lists]
            found[HITS_ABOVE_TIE] = hits.cumsum(axis=1).take(first) - found[TIE_HITS]
        in_part = first // depth
        return Ties(in_part + lists.start, first - in_part * depth, size[lists].take(first), found)

    return Ranked(spans(items.n_lists, max(threads.BLOCK_ROWS // depth, 1)), ties)


def _highest(items: Items, column: Term, depth: int, floor: float) -> Floats:
    """A row for each list: its highest values, falling, filled up with `floor`."""

    def of_span(span: slice) -> Floats:
        highest, cuts = np.full((items.n_lists, depth), floor), np.full(items.n_lists, floor)
        for block in blocks(span):
            lists, values = read_only(items.lists[block]), read_only(items.values(column, block))
            kernels.insert(lists, values, _reaching(lists, values, cuts), highest, cuts)
        return highest

    def merged(first: Floats, second: Floats) -> Floats:
        both = np.empty_like(first)
        parts = spans(len(both), least=(1 << 17) // depth)
        in_threads(lambda part: kernels.merge(first[part], second[part], both[part]), parts)
        return both

    return reduce(merged, in_threads(of_span, items.tasks(items.n_lists * depth), "Ranking"))


def _reaching(lists: Ints, values: Floats, cuts: Floats, with_equal: bool = False) -> Ints:
    rows = np.empty(len(values), np.int64)
    return rows[: kernels.rows_reaching(lists, values, cuts, with_equal, rows)]
