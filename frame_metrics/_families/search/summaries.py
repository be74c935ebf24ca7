"""Aggregates over the places of each list. A call orders each model's lists only once."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np

from frame_metrics._core.arrays import Floats, Ints
from frame_metrics._core.columns import Column
from frame_metrics._core.terms import Term, walk
from frame_metrics._engines.numpy_terms import Evaluator
from frame_metrics._evaluation.evaluation import Evaluation, SummaryOfRows
from frame_metrics._families.search import grades, ordering
from frame_metrics._families.search.items import Items
from frame_metrics._families.search.lists import (
    HITS_ABOVE_TIE,
    IDEAL_RANK,
    NO_HIT_YET,
    TIE_HITS,
    TIE_SUMS,
)
from frame_metrics._families.search.places import IdealPlaces, Places
from frame_metrics._kernels.threads import blocks, in_threads

# Each aggregate's value in each list.
PlaceSums: TypeAlias = dict[Term, Floats]

_MERGE: dict[str, np.ufunc] = {"sum": np.add, "max": np.maximum}


@dataclass(frozen=True)
class PlaceSumsOf(SummaryOfRows):
    relevance: Column
    score: Column
    used: Term
    # No aggregate looks further down a list. None for no limit.
    depth: int | None
    aggregates: tuple[Term, ...]

    @property
    def tie_sums(self) -> list[Term]:
        """The columns of `TIE_SUMS` that the aggregates rely on."""
        read = set(walk(self.aggregates))
        if read & {HITS_ABOVE_TIE, NO_HIT_YET}:
            read.add(TIE_HITS)
        return [column for column in TIE_SUMS if column in read]

    def compute(self, evaluation: Evaluation) -> PlaceSums:
        of_ideal = tuple(term for term in self.aggregates if is_of_ideal_order(term))
        of_model = [term for term in self.aggregates if term not in of_ideal]
        items, depth = _items(evaluation, self.used, self.depth)
        if not items.length:
            return {term: np.zeros(items.n_lists) for term in self.aggregates}
        found: PlaceSums = {}
        if of_ideal:
            found |= evaluation.summary(
                _IdealSumsOf(self.relevance.number, self.used, depth, of_ideal)
            )
        ranked = ordering.ranked(
            items, self.score.number, self.relevance.number, depth, self.tie_sums
        )
        return found | _aggregated(
            of_model, items.n_lists, ranked.parts, lambda part: Places(ranked.ties(part), depth)
        )


@dataclass(frozen=True)
class _IdealSumsOf:
    """A separate request, so that all models share it."""

    relevance: Term
    used: Term
    depth: int
    aggregates: tuple[Term, ...]

    def compute(self, evaluation: Evaluation) -> PlaceSums:
        items, depth = _items(evaluation, self.used, self.depth)
        if (counts := grades.grade_counts(items, self.relevance)) is not None:
            return grades.ideal_sums(counts, depth, self.aggregates)
        ideal = ordering.ideal(items, self.relevance, depth)
        parts = blocks(slice(0, len(ideal.relevance)))
        return _aggregated(self.aggregates, items.n_lists, parts, partial(IdealPlaces, ideal))


def is_of_ideal_order(aggregate: Term) -> bool:
    return IDEAL_RANK in set(walk([aggregate]))


def _items(evaluation: Evaluation, used: Term, depth: int | None) -> tuple[Items, int]:
    items = Items(evaluation.rows("ranked lists"), used)
    return items, min(depth or items.length, items.length)


def _aggregated(
    aggregates: Sequence[Term],
    n_lists: int,
    parts: Sequence[slice],
    places_of: Callable[[slice], Places | IdealPlaces],
) -> PlaceSums:
    """Sums, and maxima of values that are at least 0. A list may lie in several parts."""

    def of_part(part: slice) -> tuple[Ints, PlaceSums]:
        places = places_of(part)
        value = Evaluator(places.column)
        first = np.flatnonzero(np.diff(places.lists, prepend=-1))
        reduced = {}
        for term in aggregates:
            values, is_included = map(value, term.operands)
            values = values if is_included.all() else np.where(is_included, values, 0)
            reduced[term] = _MERGE[term.op].reduceat(values, first)
        return places.lists.take(first), reduced

    found = {term: np.zeros(n_lists) for term in aggregates}
    for lists, reduced in in_threads(of_part, parts):
        for term, values in reduced.items():
            _MERGE[term.op].at(found[term], lists, values)
    return found
