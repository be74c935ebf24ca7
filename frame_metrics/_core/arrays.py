"""Names for the arrays that pass between the layers, and chores that all of them have."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]

# A run of more values than this repays a NumPy call for itself.
LONG_RUN = 256
# The fractions of its multiples spread evenly, and never repeat.
GOLDEN_RATIO = (1 + 5**0.5) / 2


def sum_by(codes: Ints, values: Array | None, size: int) -> Floats:
    """Add up `values`, or count the rows, for each code below `size`."""
    return np.bincount(codes, values, size).astype(np.float64, copy=False)


def edges_of(sizes: Array) -> Ints:
    """Where consecutive runs of these sizes start, and where the last one ends."""
    edges = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=edges[1:])
    return edges


def expanded(start: Ints | int, stop: Ints) -> tuple[Ints, Ints]:
    """Ranges written out: for each number in one, the index of its range, and the number."""
    sizes = np.maximum(stop - start, 0)
    source = np.repeat(np.arange(len(sizes)), sizes)
    return source, np.arange(len(source)) + (start - (np.cumsum(sizes) - sizes))[source]


def running_sums(values: Array, edges: Ints) -> Array:
    """Cumulative sums that start again at each of the rising edges. The last edge is the end."""
    sizes = np.diff(edges)
    starts, sizes = edges[:-1][sizes > 0], sizes[sizes > 0]
    if values.dtype.kind != "f":
        counts = values.astype(np.int64)
        if len(starts) > 1:
            counts[starts[1:]] -= np.add.reduceat(counts, starts)[:-1]
        return counts.cumsum(out=counts)
    # Subtracting the sum of earlier runs would round away the values of a light one.
    sums, is_long = values.copy(), sizes > LONG_RUN
    for start, size in zip(starts[is_long].tolist(), sizes[is_long].tolist(), strict=True):
        np.cumsum(values[start : start + size], out=sums[start : start + size])
    # The short runs advance together, the longest first in line.
    order = np.argsort(-sizes[~is_long])
    places, left = starts[~is_long][order], np.bincount(sizes[~is_long])[::-1].cumsum()[::-1]
    for count in left[2:].tolist():
        before = sums[places[:count]]
        places = places[:count] + 1
        sums[places] += before
    return sums


def reduce_runs(merge: np.ufunc, values: Array, edges: Ints) -> Array:
    """One value for each run from one edge to the next, and 0 for an empty run."""
    filled = np.flatnonzero(np.diff(edges))
    found = np.zeros(len(edges) - 1, np.float64 if values.dtype.kind == "f" else np.int64)
    found[filled] = merge.reduceat(values, edges[filled], dtype=found.dtype)
    return found


def scattered(size: int, length: int) -> Ints:
    """A rising sample of places. Even steps could keep missing parts of a repeating pattern."""
    turns = np.arange(size) * GOLDEN_RATIO
    places = np.arange(size) + (turns - np.floor(turns))
    return (places * (length / size)).astype(np.int64).clip(0, length - 1)


def quantile_of_rows(values: Floats, share: float) -> Floats:
    """Along the last axis, which is kept, and without NaN. NumPy's own would loop over the rows."""
    rising = np.sort(values, axis=-1)
    place = share * np.maximum((~np.isnan(values)).sum(axis=-1, keepdims=True) - 1, 0)
    below, above = (
        np.take_along_axis(rising, end(place).astype(np.int64), -1) for end in (np.floor, np.ceil)
    )
    return below + (above - below) * (place % 1)
