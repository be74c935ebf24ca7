"""Walk down each piece's sorted scores, merging its positives with its negatives."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise
from typing import TypeVar

import numpy as np

from frame_metrics._core.arrays import Array, Floats, Ints
from frame_metrics._families.scores.kernels.pieces import Pieces
from frame_metrics._families.scores.kernels.sorting import sort_runs
from frame_metrics._kernels.jit import kernel
from frame_metrics._kernels.threads import in_threads, spans

R = TypeVar("R")

TASK_ROWS = 1 << 20


def ranking_totals(pieces: Pieces) -> Floats:
    """For each group: positives, negatives, concordant pairs, precision sum and greatest gap."""
    around = weights_around(pieces)
    found = np.empty((3, len(around)))

    def measure(first: int, last: int) -> None:
        _measure(pieces.scores, pieces.weights, pieces.ends, around, first, last, found)

    sort_and(measure, pieces)
    starts = pieces.first[:-1]
    if len(starts) < len(around):
        sums = np.add.reduceat(found[:2], starts, axis=1)
        found = np.vstack([sums, np.maximum.reduceat(found[2], starts)])
    return np.vstack([around[starts, 4:].T, found])


def ranking_steps(pieces: Pieces) -> list[tuple[Array, ...]]:
    """Parts of the table of group, threshold, tp, fp, fn and tn at every distinct score."""
    around = weights_around(pieces)
    group_of = np.repeat(np.arange(len(pieces.first) - 1), np.diff(pieces.first))

    def tabulate(first: int, last: int) -> tuple[Array, ...]:
        rows = pieces.ends[2 * last] - pieces.ends[2 * first]
        groups, thresholds = np.empty(rows, np.uint32), np.empty(rows)
        counts = np.empty((4, rows), np.int64 if pieces.weights is None else np.float64)
        source = pieces.scores, pieces.weights, pieces.ends, around, group_of
        n = _tabulate(*source, first, last, groups, thresholds, counts)
        # With many ties most of the room is unused, and must not be kept.
        parts = groups[:n], thresholds[:n], *counts[:, :n]
        return parts if 2 * n > rows else tuple(part.copy() for part in parts)

    return sort_and(tabulate, pieces)


def sort_and(walk: Callable[[int, int], R], pieces: Pieces) -> list[R]:
    """Sort and walk ranges of pieces with about as many rows each."""
    starts = [span.start for span in spans(int(pieces.ends[-1]), TASK_ROWS)]
    cuts = np.unique(np.searchsorted(pieces.ends[:-1:2], starts))

    def task(bounds: tuple[int, int]) -> R:
        sort_runs(pieces.scores, pieces.weights, pieces.ends[2 * bounds[0] : 2 * bounds[1] + 1])
        return walk(*bounds)

    return in_threads(task, list(pairwise([*cuts.tolist(), int(pieces.first[-1])])), "Ranking")


def weights_around(pieces: Pieces) -> Floats:
    """For each piece, the positives and negatives in its group: above it, below it, and in all."""
    of_run = np.diff(pieces.ends).astype(np.float64)
    if pieces.weights is not None:
        filled = np.flatnonzero(of_run)
        of_run[filled] = np.add.reduceat(pieces.weights[: pieces.ends[-1]], pieces.ends[filled])
    around = np.empty((len(of_run) // 2, 6))
    _cumulate(of_run, pieces.first, around)
    return around


@kernel
def _cumulate(of_run: Floats, first: Ints, around: Floats) -> None:
    for group in range(len(first) - 1):
        for side in range(2):
            above = below = 0.0
            for piece in range(first[group], first[group + 1]):
                around[piece, side] = above
                above += of_run[2 * piece + 1 - side]
            for piece in range(first[group + 1] - 1, first[group] - 1, -1):
                around[piece, 2 + side], around[piece, 4 + side] = below, above
                below += of_run[2 * piece + 1 - side]


@kernel
def _any_left(positive_place: int, negative_place: int) -> bool:
    """A side's place is −1 once it is used up. Testing the sum of both saves a branch."""
    return positive_place + negative_place > -2


@kernel
def _step(
    scores: Floats,
    weights: Floats | None,
    positive: int,
    first_positive: int,
    negative: int,
    first_negative: int,
) -> tuple[float, float, float, int, int]:
    """Take the highest score left. Gives it, its positives and negatives, and the new cursors.

    The cursors `positive` and `negative` run down their sorted scores, as far as the first of each.
    """
    top_positive = scores[np.uint64(positive)] if positive >= first_positive else -np.inf
    top_negative = scores[np.uint64(negative)] if negative >= first_negative else -np.inf
    score = max(top_positive, top_negative)
    # Which side comes next is a coin toss, so it is arithmetic here and not a branch.
    is_hit = int((top_positive >= top_negative) & (positive >= first_positive))
    weight = (
        1.0 if weights is None else weights[np.uint64(negative + is_hit * (positive - negative))]
    )
    hits, misses = weight * is_hit, weight * (1 - is_hit)
    positive, negative = positive - is_hit, negative - 1 + is_hit
    while positive >= first_positive and scores[np.uint64(positive)] == score:
        hits += 1.0 if weights is None else weights[positive]
        positive -= 1
    while negative >= first_negative and scores[np.uint64(negative)] == score:
        misses += 1.0 if weights is None else weights[negative]
        negative -= 1
    return score, hits, misses, positive, negative


@kernel
def _measure(
    scores: Floats,
    weights: Floats | None,
    ends: Ints,
    around: Floats,
    first: int,
    last: int,
    found: Floats,
) -> None:
    for piece in range(first, last):
        first_negative, first_positive = ends[2 * piece], ends[2 * piece + 1]
        negative, positive = first_positive - 1, ends[2 * piece + 2] - 1
        tp, fp = around[piece, 0], around[piece, 1]
        positives, negatives = around[piece, 4], around[piece, 5]
        concordant = precision_sum = gap = 0.0
        while _any_left(positive - first_positive, negative - first_negative):
            _, hits, misses, positive, negative = _step(
                scores, weights, positive, first_positive, negative, first_negative
            )
            concordant += misses * (tp + hits / 2)
            tp, fp = tp + hits, fp + misses
            precision_sum += hits * tp / (tp + fp)
            gap = max(gap, abs(tp * negatives - fp * positives))
        found[0, piece], found[1, piece], found[2, piece] = concordant, precision_sum, gap


@kernel
def _tabulate(
    scores: Floats,
    weights: Floats | None,
    ends: Ints,
    around: Floats,
    group_of: Ints,
    first: int,
    last: int,
    groups: Array,
    thresholds: Floats,
    counts: Array,
) -> int:
    """Write the steps, and return how many there are."""
    step = 0
    for piece in range(first, last):
        first_negative, first_positive = ends[2 * piece], ends[2 * piece + 1]
        negative, positive = first_positive - 1, ends[2 * piece + 2] - 1
        tp, fp, first_step = around[piece, 0], around[piece, 1], step
        while _any_left(positive - first_positive, negative - first_negative):
            thresholds[step], hits, misses, positive, negative = _step(
                scores, weights, positive, first_positive, negative, first_negative
            )
            tp, fp = tp + hits, fp + misses
            counts[0, step], counts[1, step] = tp, fp
            # Kept in the places of fn and tn, until those are summed below.
            counts[2, step], counts[3, step] = hits, misses
            step += 1
        groups[first_step:step] = group_of[piece]
        # Summed from below, since subtracting from a total would lose small weights.
        fn, tn = around[piece, 2], around[piece, 3]
        for row in range(step - 1, first_step - 1, -1):
            hits, misses = counts[2, row], counts[3, row]
            counts[2, row], counts[3, row] = fn, tn
            fn, tn = fn + hits, tn + misses
    return step
