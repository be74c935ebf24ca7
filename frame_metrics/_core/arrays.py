"""Names for the arrays that pass between the layers, and chores that all of them have."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]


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
