"""Order the top of each list.

Sorting is the slow step, so most rows are first ruled out by a bound. A list's rows are dealt into
more buckets than the top has places. If `depth` of the buckets each hold a value of at least x, no
value below x is in the top. How the rows are dealt decides only how many are left to sort.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from frame_metrics._core.arrays import GOLDEN_RATIO, Array, edges_of
from frame_metrics._core.terms import Term
from frame_metrics._engines.ranked.ordering import falling_order, spans_of_steps
from frame_metrics._families.search.items import (
    Ideal,
    Items,
    Ranked,
    Ties,
    added_to_tie,
    places_in_runs,
)
from frame_metrics._families.search.lists import HITS_ABOVE_TIE, TIE_HITS
from frame_metrics._kernels import threads
from frame_metrics._kernels.threads import blocks, in_blocks, in_threads

# With this many buckets for each place, about 1.4 rows a place pass the bound.
BUCKETS_A_PLACE = 2
# With fewer rows for each bucket, a bound costs more than it saves.
LEAST_ROWS_A_BUCKET = 1.5


def ideal(items: Items, relevance: Term, depth: int) -> Ideal:
    bounds = _bounds(items, relevance, depth, 0.0, np.float64)

    def keep(block: slice) -> tuple[Array, ...]:
        lists, values = items.lists[block], items.values(relevance, block)
        # Rows that equal the bound may be many. They are left out, and their places filled with it.
        rows = np.flatnonzero(values > bounds.take(lists))
        return lists.take(rows), values.take(rows)

    lists, values = items.gathered(keep)
    order = falling_order(lists, items.n_lists, values)
    del lists
    counts = np.diff(order.group_edges)
    lengths = np.where(bounds > 0, depth, np.minimum(counts, depth))
    edges, best = edges_of(lengths), np.repeat(bounds, lengths)
    found_edges = edges_of(np.minimum(counts, depth))

    def fill(block: slice) -> None:
        lists, above = places_in_runs(found_edges, block)
        rows = order.rows.take(order.group_edges.take(lists) + above)
        best[edges.take(lists) + above] = values.take(rows)

    in_blocks(fill, int(found_edges[-1]))
    return Ideal(edges, best)


def ranked(items: Items, score: Term, relevance: Term, depth: int, sums: Sequence[Term]) -> Ranked:
    # A table of half the size stays in the cache. One step down makes up for its rounding.
    rounded = _bounds(items, score, depth, -np.inf, np.float32)
    with np.errstate(over="ignore"):
        bounds = np.nextafter(rounded, np.float32(-np.inf)).astype(np.float64)

    def keep(block: slice) -> tuple[Array, ...]:
        lists, scores = items.lists[block], items.values(score, block)
        rows = np.flatnonzero(scores >= bounds.take(lists))
        return lists.take(rows), scores.take(rows), items.relevance(relevance, block, rows)

    lists, scores, relevances = items.gathered(keep)
    order = falling_order(lists, items.n_lists, scores)
    del lists, scores
    relevances = relevances.take(order.rows)
    edges, starts_tie = order.group_edges, order.starts_step
    # For each place, the hits in all earlier ones, of any list.
    hits_before = edges_of(relevances > 0) if TIE_HITS in sums else None

    def ties(span: slice) -> Ties:
        tie_edges = np.flatnonzero(starts_tie[span.start : span.stop + 1])
        first, sizes = tie_edges[:-1], np.diff(tie_edges)
        found = {
            term: np.add.reduceat(added_to_tie(term, relevances[span]), first) for term in sums
        }
        lists, above = (column.take(first) for column in places_in_runs(edges, span))
        if hits_before is not None:
            at_start = hits_before.take(edges.take(lists))
            found[HITS_ABOVE_TIE] = hits_before[span].take(first) - at_start
        # Each of the sums is above 0 exactly where the tie holds a hit.
        wanted = np.flatnonzero((found[sums[0]] > 0) & (above < depth))
        found = {column: values.take(wanted) for column, values in found.items()}
        return Ties(lists.take(wanted), above.take(wanted), sizes.take(wanted), found)

    return Ranked(spans_of_steps(starts_tie), ties)


def _bounds(items: Items, column: Term, depth: int, floor: float, dtype: type) -> Array:
    """For each list, `floor`, or a greater value that at least `depth` of its rows reach."""
    width = BUCKETS_A_PLACE * depth
    table_size = items.n_lists * width
    if table_size * LEAST_ROWS_A_BUCKET > items.length:
        return np.full(items.n_lists, floor, dtype)
    # Steps of the golden ratio spread out the rows of a list, at whatever interval they come.
    turns = np.arange(min(items.length, threads.BLOCK_ROWS) + width) * GOLDEN_RATIO
    buckets = ((turns - np.floor(turns)) * width).astype(np.int64)

    @np.errstate(over="ignore")
    def of_span(span: slice) -> Array:
        maxima: Array = np.full(table_size, floor, dtype)
        for index, block in enumerate(blocks(span)):
            cells = items.lists[block] * width
            cells += buckets[index % width :][: len(cells)]
            values: Array = items.values(column, block).astype(dtype)
            # `fmax.at` would skip NaN by itself, but takes twice as long.
            np.maximum.at(maxima, cells, np.fmax(values, floor, out=values))
        return maxima

    maxima, *others = in_threads(of_span, items.tasks(table_size))
    for other in others:
        np.maximum(maxima, other, out=maxima)
    table = maxima.reshape(items.n_lists, width)
    table.sort(axis=1)
    return table[:, width - depth].copy()
