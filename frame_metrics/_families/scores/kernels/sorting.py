"""Sort many runs of scores in place, with their weights, and almost without branches.

A run is dealt into as many buckets as it has values, by interpolation. Each value is then within a
few places of where it belongs, and comparing it with that many neighbours gives the exact place.
A crowded bucket is sorted again in the same way. Every other level interpolates the values' bits
instead of the values, which bounds the depth whatever the skew.

NumPy's sort cannot carry weights, and is several times slower on some processors.
"""

from __future__ import annotations

import numpy as np

from frame_metrics._core.arrays import Array, Floats, Ints
from frame_metrics._kernels.jit import kernel

CROWD = 24
# Room on both sides of a run, so that its ends need no separate loop.
MARGIN = CROWD + 16


def sort_runs(scores: Floats, weights: Floats | None, ends: Ints) -> None:
    """Sort each `scores[ends[i] : ends[i + 1]]`, rising. They hold no NaN and no negative zero."""
    room = int(np.diff(ends).max(initial=0)) + 2 * MARGIN
    pending = np.empty((room // CROWD, 3), np.int64)
    floats, integers = np.empty((2, room)), np.empty((2, room), np.int64)
    _sort_runs(scores, np.empty(0) if weights is None else weights, ends, pending, floats, integers)


@kernel
def _sort_runs(
    scores: Floats, weights: Floats, ends: Ints, pending: Ints, floats: Floats, integers: Array
) -> None:
    dealt, dealt_weights, places, counts = floats[0], floats[1], integers[0], integers[1]
    dealt[:MARGIN] = -np.inf
    for run in range(len(ends) - 1):
        pending[0, 0], pending[0, 1], pending[0, 2] = ends[run], ends[run + 1], 0
        waiting = 1
        while waiting:
            waiting -= 1
            start, stop, depth = pending[waiting, 0], pending[waiting, 1], pending[waiting, 2]
            values, carried, n = scores[start:stop], weights[start:stop], stop - start
            if n < 2 or not _choose_buckets(values, places, depth % 2 == 1):
                continue
            counts[:n] = 0
            for i in range(n):
                counts[np.uint64(places[i])] += 1
            first_crowd, filled, reach = waiting, 0, 0
            for bucket in range(n):
                size, counts[bucket] = counts[bucket], filled
                if size > CROWD:
                    pending[waiting, 0], pending[waiting, 1] = start + filled, start + filled + size
                    pending[waiting, 2] = depth + 1
                    waiting += 1
                else:
                    reach = max(reach, size - 1)
                filled += size
            for i in range(n):
                place = counts[np.uint64(places[i])]
                counts[np.uint64(places[i])] = place + 1
                dealt[np.uint64(MARGIN + place)] = values[i]
                if len(carried):
                    dealt_weights[np.uint64(place)] = carried[i]
            _exact_places(dealt, n, reach, places)
            for crowd in range(first_crowd, waiting):
                for i in range(pending[crowd, 0] - start, pending[crowd, 1] - start):
                    places[i] = i
            for i in range(n):
                values[np.uint64(places[i])] = dealt[MARGIN + i]
            for i in range(len(carried)):
                carried[np.uint64(places[i])] = dealt_weights[i]


@kernel
def _choose_buckets(values: Floats, buckets: Ints, by_bits: bool) -> bool:
    """Give the values buckets from 0 to len(values) − 1, in order. False if all are equal."""
    low = high = _ordered(np.float64(values[0]).view(np.int64))
    for i in range(len(values)):
        key = _ordered(np.float64(values[i]).view(np.int64))
        low, high = min(low, key), max(high, key)
    if low == high:
        return False
    least = np.int64(_ordered(low)).view(np.float64)
    scale = (len(values) - 1) / (np.int64(_ordered(high)).view(np.float64) - least)
    if not by_bits and 0 < scale < np.inf:
        for i in range(len(values)):
            buckets[i] = np.int64((values[i] - least) * scale)
        return True
    shift = np.uint64(0)
    while np.uint64(high - low) >> shift >= np.uint64(len(values)):
        shift += np.uint64(1)
    for i in range(len(values)):
        buckets[i] = np.uint64(_ordered(np.float64(values[i]).view(np.int64)) - low) >> shift
    return True


@kernel
def _ordered(bits: np.int64) -> np.int64:
    """A float's bits as an integer that sorts as the float does. Twice, it gives the bits back."""
    return bits ^ (bits >> 63 & 0x7FFFFFFFFFFFFFFF)


@kernel
def _exact_places(dealt: Floats, n: int, reach: int, places: Ints) -> None:
    """Move each value up for every lesser one after it, and down for every greater one before."""
    dealt[MARGIN + n : 2 * MARGIN + n] = np.inf
    whole_vectors = (n + 7) // 8 * 8
    for i in range(whole_vectors):
        places[i] = i
    values = dealt[MARGIN:]
    for distance in range(1, reach + 1):
        before, after = dealt[MARGIN - distance :], dealt[MARGIN + distance :]
        for i in range(whole_vectors):
            places[i] += np.int64(after[i] < values[i]) - np.int64(before[i] > values[i])
