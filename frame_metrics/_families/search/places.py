"""The columns of some lists' places, each made when a formula first reads it."""

from __future__ import annotations

import numpy as np

from frame_metrics._core.arrays import Array, Floats, Ints, edges_of
from frame_metrics._core.terms import Term
from frame_metrics._engines.numpy_terms import Evaluator
from frame_metrics._families.search.items import Ideal, Ties, places_in_runs
from frame_metrics._families.search.lists import (
    IDEAL_RANK,
    ITEMS_ABOVE_TIE,
    MAY_BE_FIRST_HIT,
    NO_HIT_YET,
    ONE_MORE_MISS,
    RANK,
    TIE_SIZE,
)


class IdealPlaces:
    def __init__(self, ideal: Ideal, span: slice) -> None:
        self.lists, self._above = places_in_runs(ideal.edges, span)
        self._relevance = ideal.relevance[span]

    def column(self, column: Term) -> Array:
        return self._above + 1 if column is IDEAL_RANK else self._relevance


class Places:
    """The places that some ties take, down to a depth."""

    def __init__(self, ties: Ties, depth: int) -> None:
        self._ties = ties
        counts = np.minimum(ties.size, depth - ties.items_above)
        # For each place, its tie and how many of that tie's places precede it.
        self._tie: Ints | slice = slice(None)
        self._earlier = np.zeros(len(counts), np.int64)
        if counts.max(initial=1) > 1:
            self._tie, self._earlier = places_in_runs(edges_of(counts), slice(0, counts.sum()))
        self.lists = ties.lists[self._tie]

    def column(self, column: Term) -> Array:
        ties = self._ties
        if column is RANK:
            return ties.items_above[self._tie] + self._earlier + 1
        if column is NO_HIT_YET:
            return self._no_hit_yet()
        of_ties = {ITEMS_ABOVE_TIE: ties.items_above, TIE_SIZE: ties.size, **ties.sums}
        return of_ties[column][self._tie]

    def _no_hit_yet(self) -> Floats:
        value = Evaluator(self.column)
        places = np.flatnonzero(value(MAY_BE_FIRST_HIT))
        chances = np.zeros(len(self.lists))
        chances[places] = _running_products(value(ONE_MORE_MISS)[places], self._earlier[places])
        return chances


def _running_products(factors: Floats, earlier: Ints) -> Floats:
    """Each factor times the `earlier` factors before it. Each round doubles how many it has."""
    covered = 1
    while len(later := np.flatnonzero(earlier >= covered)):
        factors[later] *= factors[later - covered]
        covered *= 2
    return factors
