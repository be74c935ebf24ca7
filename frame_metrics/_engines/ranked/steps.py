"""The steps of a ranking, which are its distinct scores, in stretches that fit the cache."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np

from frame_metrics._core.arrays import Array, Floats, Ints, Mask, reduce_runs, running_sums
from frame_metrics._engines.ranked.ordering import Order, spans_of_steps
from frame_metrics._kernels.threads import in_threads

R = TypeVar("R")


@dataclass(frozen=True)
class Side:
    """The positives of a stretch, or its negatives."""

    # Their weight at each step.
    amounts: Array
    # The step at which each group of the stretch starts, and at which the last one ends.
    edges: Ints
    # Their weight in earlier stretches of the first group, and in later ones of the last.
    before: Array
    after: Array

    @classmethod
    def of_whole_groups(cls, amounts: Array, edges: Ints) -> Side:
        return cls(amounts, edges, *np.zeros(2, amounts.dtype))

    def above(self) -> Array:
        """The weight at each step and at the higher ones of its group."""
        sums = running_sums(self.amounts, self.edges)
        sums[: self.edges[1]] += self.before
        return sums

    def below(self) -> Array:
        """It is summed from below, since subtracting from a total would lose small weights."""
        rising = np.append(self.after, self.amounts[:0:-1])
        edges = self.edges[-1] - self.edges[::-1]
        later_starts = edges[1:-1]
        rising[later_starts[later_starts < len(rising)]] = 0
        return running_sums(rising, edges)[::-1]


@dataclass(frozen=True)
class Stretch:
    """Consecutive steps. A group may begin before them, or go on after them."""

    groups: slice
    # One row of each step.
    rows: Ints
    hits: Side
    misses: Side

    @property
    def edges(self) -> Ints:
        return self.hits.edges

    def of_steps(self, by_group: Array) -> Array:
        """From a value for every group to one for each step."""
        return np.repeat(by_group[self.groups], np.diff(self.edges))


@dataclass(frozen=True)
class Steps:
    stretches: list[Stretch]
    # The weight of each group's positives, and of its negatives.
    positives: Array
    negatives: Array
    # By row.
    scores: Floats

    @classmethod
    def of(cls, order: Order, positive: Mask, scores: Floats, weights: Floats | None) -> Steps:
        parts = in_threads(
            partial(_part, order, positive, weights), spans_of_steps(order.starts_step), "Ranking"
        )
        shape = 2, len(order.group_edges) - 1
        above, below = (np.zeros(shape, np.int64 if weights is None else float) for _ in range(2))
        before, after = [], []
        for part, mirrored in zip(parts, parts[::-1], strict=True):
            before.append(above[:, part.groups.start].copy())
            above[:, part.groups] += part.totals
            after.append(below[:, mirrored.groups.stop - 1].copy())
            below[:, mirrored.groups] += mirrored.totals
        stretches = []
        for part, earlier, later in zip(parts, before, after[::-1], strict=True):
            hits, misses = map(Side, part.amounts, [part.edges] * 2, earlier, later)
            stretches.append(Stretch(part.groups, part.rows, hits, misses))
        return cls(stretches, above[0], above[1], scores)

    @classmethod
    def of_whole_groups(
        cls, edges: Ints, hits: Array, misses: Array, rows: Ints, scores: Floats
    ) -> Steps:
        """One stretch, from steps that are known already."""
        sides = (Side.of_whole_groups(amounts, edges) for amounts in (hits, misses))
        stretches = [Stretch(slice(0, len(edges) - 1), rows, *sides)] if len(rows) else []
        positives, negatives = (reduce_runs(np.add, side, edges) for side in (hits, misses))
        return cls(stretches, positives, negatives, scores)

    def with_each(self, work: Callable[[Stretch], R]) -> Iterator[tuple[Stretch, R]]:
        """Each stretch in order, with the result of some work on it."""
        return zip(self.stretches, in_threads(work, self.stretches, "Ranking"), strict=True)

    def columns(self) -> list[tuple[Array, ...]]:
        """For each stretch: its steps' groups, scores, tp, fp, fn and tn."""
        groups = np.arange(len(self.positives), dtype=np.uint32)

        def tabulate(stretch: Stretch) -> tuple[Array, ...]:
            tp, fp = stretch.hits.above(), stretch.misses.above()
            if tp.dtype.kind == "f":
                fn, tn = stretch.hits.below(), stretch.misses.below()
            else:
                fn, tn = stretch.of_steps(self.positives), stretch.of_steps(self.negatives)
                fn -= tp
                tn -= fp
            scores = self.scores.take(stretch.rows, mode="clip")
            # This turns -0.0 into 0.0.
            scores += 0.0
            return stretch.of_steps(groups), scores, tp, fp, fn, tn

        counts = self.positives[:0]
        nothing = groups[:0], self.scores[:0], counts, counts, counts, counts
        return [part for _, part in self.with_each(tabulate)] or [nothing]


@dataclass(frozen=True)
class _Part:
    """What a stretch can know before the others are done."""

    groups: slice
    edges: Ints
    rows: Ints
    amounts: tuple[Array, Array]
    # For each side, its weight in each group.
    totals: Array


def _part(order: Order, positive: Mask, weights: Floats | None, span: slice) -> _Part:
    groups, edges = order.groups_in(span)
    rows, starts_step = order.rows[span], order.starts_step[span]
    hits: Array = positive.take(rows, mode="clip")
    misses: Array = ~hits
    if weights is not None:
        ordered = weights.take(rows, mode="clip")
        hits, misses = ordered * hits, ordered * misses
    if not starts_step.all():
        firsts = np.flatnonzero(starts_step)
        dtype = np.int64 if weights is None else np.float64
        hits, misses = (np.add.reduceat(side, firsts, dtype=dtype) for side in (hits, misses))
        rows, edges = rows[firsts], np.searchsorted(firsts, edges)
    totals = np.array([reduce_runs(np.add, side, edges) for side in (hits, misses)])
    return _Part(groups, edges, rows, (hits, misses), totals)
