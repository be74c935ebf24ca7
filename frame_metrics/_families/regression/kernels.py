"""Find the scores at which a share of each group's weight is reached."""

from __future__ import annotations

import numpy as np

from frame_metrics._core.arrays import Array, Floats, Ints
from frame_metrics._engines.resampled.kernels import add_drawn
from frame_metrics._families.scores.kernels.pieces import Pieces
from frame_metrics._families.scores.kernels.ranking import TASK_ROWS, sort_and, weights_around
from frame_metrics._kernels.jit import lean_kernel
from frame_metrics._kernels.threads import in_threads, spans


def splitting_scores(pieces: Pieces, shares: tuple[float, float]) -> Floats:
    """For each share and group, the highest score with at most that share of the weight below it.

    The shares rise. Without weights a share is a rank, which can be selected without sorting.
    """
    if pieces.weights is not None:
        sort_and(lambda first, last: None, pieces)
    n_groups = len(pieces.first) - 1
    found = np.full((2, n_groups), np.nan)
    source = pieces.scores, pieces.weights, pieces.ends, pieces.first, weights_around(pieces)
    tasks = spans(n_groups, 1 + n_groups * TASK_ROWS // len(pieces.scores), least=1)
    in_threads(lambda span: _split(*source, span.start, span.stop, shares, found), tasks, "Ranking")
    return found


@lean_kernel()
def _split(
    scores: Floats,
    weights: Floats | None,
    ends: Ints,
    first: Ints,
    around: Floats,
    start: int,
    stop: int,
    shares: tuple[float, float],
    found: Floats,
) -> None:
    for group in range(start, stop):
        placed = -1
        for side in range(2):
            for piece in range(first[group], first[group + 1]):
                low, end = ends[2 * piece + 1], ends[2 * piece + 2]
                room = shares[side] * around[piece, 4] - around[piece, 2]
                if low == end or room < 0:
                    continue
                i = low
                if weights is None:
                    i = min(low + int(room), end - 1)
                    if i != placed:
                        _select(scores, placed + 1 if low <= placed < i else low, end, i)
                    placed = i
                else:
                    while i + 1 < end and (room := room - weights[i]) >= 0:
                        i += 1
                found[side, group] = scores[i]
                break


@lean_kernel()
def _select(values: Floats, low: int, high: int, place: int) -> None:
    """Reorder `values[low:high]` so that none before `place` is greater and none after it less."""
    random_bits = np.uint64(high)
    while high - low > 1:
        # A scattered pivot keeps sorted or patterned values from taking quadratic time.
        random_bits = random_bits * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        pivot = values[low + np.int64((random_bits >> np.uint64(24)) % np.uint64(high - low))]
        cut = _partition(values, low, high, pivot, np.bool_(False))
        if cut == low:
            cut = _partition(values, low, high, pivot, np.bool_(True))
            if place < cut:
                return
        low, high = (low, cut) if place < cut else (cut, high)


@lean_kernel()
def _partition(values: Floats, low: int, high: int, pivot: float, with_equal: np.bool_) -> int:
    """Bring the lesser values to the front, without a branch, and return where they end."""
    cut = low
    for i in range(low, high):
        value = values[np.uint64(i)]
        values[np.uint64(i)] = values[np.uint64(cut)]
        values[np.uint64(cut)] = value
        cut += int(value <= pivot if with_equal else value < pivot)
    return cut


@lean_kernel()
def split_resamples(
    pool: Array,
    offsets: Ints,
    ends: Ints,
    out: Array,
    values: Floats,
    weights: Floats,
    share: float,
) -> None:
    """In each resample, find the highest value with at most `share` of the weight below it.

    That is the first of a run's three results in `out`. The other two are working space. Values
    rise within a run.
    """
    for run in range(len(ends) - 1):
        out[run] = 0.0
        found, below, everything = out[run, 0], out[run, 1], out[run, 2]
        found[:] = np.nan
        for row in range(ends[run], ends[run + 1]):
            add_drawn(everything, pool[offsets[row] :], weights[row])
        for row in range(ends[run], ends[run + 1]):
            draws, weight, value = pool[offsets[row] :], weights[row], values[row]
            for lane in range(len(found)):
                is_candidate = (draws[lane] > 0) & (below[lane] <= share * everything[lane])
                found[lane] = value if is_candidate else found[lane]
                below[lane] += weight * draws[lane]
