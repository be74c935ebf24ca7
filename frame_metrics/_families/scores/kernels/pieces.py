"""Deal the rows of a ranking into pieces that fit the cache, and can be sorted independently.

A small group is one piece. A large one is cut at quantiles of a sample of the scores, so that one
giant group is as quick, and as well shared between threads, as many small ones.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from frame_metrics._core.arrays import Array, Floats, Ints, Mask
from frame_metrics._engines.ranked.scored_rows import ScoredRows
from frame_metrics._kernels.jit import kernel, read_only
from frame_metrics._kernels.threads import in_threads, spans

PIECE_ROWS = 1 << 13
SAMPLE_ROWS = 1 << 14
GRID_BITS, CUT_BITS = 16, 10


@dataclass(frozen=True)
class Pieces:
    """Run `2 * piece + positive` is `scores[ends[run] : ends[run + 1]]`, not yet sorted.

    Pieces come by group, and within a group from high scores to low. Equal scores share a piece.
    """

    scores: Floats
    weights: Floats | None
    ends: Ints
    # The first piece of each group, and then the number of pieces.
    first: Ints


def deal(scored: ScoredRows) -> Pieces:
    groups, weights, used = scored.groups, scored.weights, scored.used
    codes = read_only(np.empty(0, np.int64) if groups is None else groups)
    chosen = read_only(np.empty(0, np.bool_) if used is None else used)
    given = read_only(np.empty(0) if weights is None else weights)
    positive, scores = read_only(scored.positive), read_only(scored.scores)
    first, cuts = _plan(codes, scored.n_groups, scores)
    runs = np.empty(len(scores), np.uint32)
    parts = spans(len(scores))

    def count(s: slice) -> Ints:
        # The last run takes the rows left out.
        # The padding keeps two threads from sharing a cache line.
        counts = np.zeros(2 * first[-1] + 16, np.int64)
        _assign(codes[s], positive[s], chosen[s], scores[s], first, *cuts, runs[s], counts)
        return counts

    counts = np.array(in_threads(count, parts))
    ends = np.append(0, counts.sum(axis=0).cumsum())
    cursors = ends[:-1] + counts.cumsum(axis=0) - counts
    dealt_scores, dealt_weights = np.empty(len(scores)), np.empty(len(given))

    def scatter(part: int) -> None:
        s = parts[part]
        _scatter(runs[s], scores[s], given[s], cursors[part], dealt_scores, dealt_weights)

    in_threads(scatter, range(len(parts)))
    kept_weights = None if weights is None else dealt_weights
    return Pieces(dealt_scores, kept_weights, ends[: 2 * first[-1] + 1], first)


def _plan(groups: Ints, n_groups: int, scores: Floats) -> tuple[Ints, tuple[int, int, Array]]:
    """Each group's first piece, and a grid over the scores' bits that gives their rough rank."""
    stride = 1 + len(scores) // SAMPLE_ROWS
    sampled = np.bincount(groups[::stride], minlength=n_groups) if len(groups) else None
    sizes = np.full(n_groups, len(scores)) if sampled is None else stride * sampled
    first = np.append(0, np.clip(sizes // PIECE_ROWS, 1, 1 << CUT_BITS).cumsum())
    sample = scores[::stride][np.isfinite(scores[::stride])] + 0.0
    if first[-1] == n_groups or len(sample) == 0:
        return np.arange(n_groups + 1), (0, 0, np.zeros(1, np.uint16))
    # As in `_assign`. Halved, so that the distance between any two fits an integer.
    bits = sample.view(np.int64)
    halved = (bits ^ (bits >> 63 & 0x7FFFFFFFFFFFFFFF)) >> 1
    low, high = int(halved.min()), int(halved.max())
    shift = max((high - low).bit_length() - GRID_BITS, 0)
    below = np.bincount((halved - low) >> shift).cumsum()
    rank_of_cell = ((len(sample) - below) << CUT_BITS) // len(sample)
    return first, (low, shift, rank_of_cell.astype(np.uint16))


@kernel
def _assign(
    groups: Ints,
    positive: Mask,
    used: Mask,
    scores: Floats,
    first: Ints,
    low: int,
    shift: int,
    rank_of_cell: Array,
    runs: Array,
    counts: Ints,
) -> None:
    for i in range(len(positive)):
        piece = groups[i] if len(groups) else 0
        has_cut_groups = first[-1] != len(first) - 1
        if has_cut_groups:
            # Flipping the negatives' bits makes integers that sort as the floats do.
            bits = np.float64(scores[i] + 0.0).view(np.int64)
            cell = int((((bits ^ (bits >> 63 & 0x7FFFFFFFFFFFFFFF)) >> 1) - low) >> shift)
            rank = rank_of_cell[np.uint64(min(max(cell, 0), len(rank_of_cell) - 1))]
            start, end = first[np.uint64(piece)], first[np.uint64(piece + 1)]
            piece = start + (rank * (end - start) >> CUT_BITS)
        run = 2 * piece + positive[i] if len(used) == 0 or used[i] else 2 * first[-1]
        runs[i] = run
        counts[np.uint64(run)] += 1


@kernel
def _scatter(
    runs: Array,
    scores: Floats,
    weights: Floats,
    cursors: Ints,
    to_scores: Floats,
    to_weights: Floats,
) -> None:
    for i in range(len(runs)):
        place = cursors[runs[i]]
        cursors[runs[i]] = place + 1
        to_scores[np.uint64(place)] = scores[i] + 0.0
        if len(weights):
            to_weights[np.uint64(place)] = weights[i]
