"""Sums over the ideal order, where relevance has a few whole grades that can be counted."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from frame_metrics._core.arrays import Array, Floats, Ints
from frame_metrics._core.terms import Term, where
from frame_metrics._engines.numpy_terms import Evaluator
from frame_metrics._families.search.items import Items
from frame_metrics._families.search.lists import IDEAL_RANK, IDEAL_RELEVANCE
from frame_metrics._kernels.threads import blocks, in_threads

HIGHEST_GRADE = 15


def grade_counts(items: Items, relevance: Term) -> Ints | None:
    """A row for each list and a column for each grade from 0. None if the grades are many."""
    highest = items.highest(relevance)
    if not 0 <= highest <= HIGHEST_GRADE or items.n_lists * highest > items.length:
        return None
    shape = items.n_lists, int(highest) + 1

    def of_span(span: slice) -> Array | None:
        # Narrow, so that more of the table stays in the cache.
        counts = np.zeros(shape, np.uint32)
        for block in blocks(span):
            if (grades := items.whole_grades(relevance, block)) is None:
                return None
            np.add.at(counts.ravel(), items.lists[block] * shape[1] + grades, np.uint32(1))
        return counts

    tables = in_threads(of_span, items.tasks(shape[0] * shape[1]))
    whole = [table for table in tables if table is not None]
    return np.sum(whole, axis=0, dtype=np.int64) if len(whole) == len(tables) else None


def ideal_sums(counts: Ints, depth: int, sums: Sequence[Term]) -> dict[Term, Floats]:
    """A grade takes a run of ranks in each list, so its part is a difference of running sums."""
    found = {term: np.zeros(len(counts)) for term in sums}
    above = np.zeros(len(counts), np.int64)
    for grade in range(counts.shape[1] - 1, 0, -1):
        reached = np.minimum(above + counts[:, grade], depth)
        ranks = np.arange(1, reached.max() + 1)
        value = Evaluator({IDEAL_RANK: ranks, IDEAL_RELEVANCE: np.float64(grade)}.__getitem__)
        for term, totals in found.items():
            added, is_included = term.operands
            running = np.append(0, value(where(is_included, added, 0))).cumsum()
            totals += running.take(reached) - running.take(above)
        above = reached
    return found
