"""Find the bin of each value, several times as fast as a binary search."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from frame_metrics._core.arrays import Array, Floats, Ints
from frame_metrics._kernels.threads import in_blocks

GRID_CELLS = 1 << 13
# For fewer values, laying out the grid takes longer than a plain search.
LEAST_FOR_GRID = 2_000


def bin_codes(values: Array, edges: tuple[float, ...]) -> Ints:
    """How many of the rising edges are at most each value. The code of NaN is arbitrary."""
    values = values.astype(np.float64, copy=False)
    if len(values) < LEAST_FOR_GRID:
        return np.searchsorted(edges, values, side="right")
    grid, codes = _Grid.over(edges), np.empty(len(values), np.int64)
    in_blocks(lambda block: grid.search(values[block], codes[block]), len(values))
    return codes


class _Grid(NamedTuple):
    """An even grid over some edges. A value's cell gives its bin, unless an edge is in the cell."""

    edges: Floats
    low: float
    scale: float
    # For each cell, how many edges lie in earlier ones, and whether it has any itself.
    before: Ints
    has_edge: Array

    @staticmethod
    @lru_cache(maxsize=16)
    @np.errstate(over="ignore")
    def over(rising: tuple[float, ...]) -> _Grid:
        edges = np.array(rising, np.float64)
        finite = edges[np.isfinite(edges)]
        low, width = (finite[0], finite[-1] - finite[0]) if len(finite) else (0.0, 0.0)
        scale = (GRID_CELLS - 3) / width if 1e-300 < width < np.inf else 1.0
        before = np.searchsorted(_cells(edges, low, scale), np.arange(GRID_CELLS + 1))
        return _Grid(edges, low, scale, before, np.diff(before) > 0)

    def search(self, values: Floats, codes: Ints) -> None:
        cells = _cells(values, self.low, self.scale)
        self.before.take(cells, out=codes, mode="clip")
        unsure = np.flatnonzero(self.has_edge.take(cells, mode="clip"))
        codes[unsure] = np.searchsorted(self.edges, values[unsure], side="right")


@np.errstate(over="ignore", invalid="ignore")
def _cells(values: Floats, low: float, scale: float) -> Ints:
    places = values - low
    places *= scale
    places += 1
    return places.clip(0, GRID_CELLS - 1, out=places).astype(np.int64)
