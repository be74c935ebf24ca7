"""All the slices of some features, and the sums in each, from one pass for each grid.

A grid is a combination of features. Its cells are the combinations of their bins, and its slices
those of their conditions. `worst_slices` and `diagnose` both search them, each with its own test.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from itertools import combinations
from string import ascii_letters
from typing import NamedTuple, TypeAlias

import numpy as np
import polars as pl

from frame_metrics._analysis.slices.conditions import Conditions
from frame_metrics._core.arrays import Floats, Ints, Mask
from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError, listing
from frame_metrics._core.settings import settings

Grid: TypeAlias = Sequence[Conditions]

# A pass over one grid costs about as much as testing this many slices.
LEAST_SLICES_A_PASS = 100
# About how many arrays the size of a grid's sums are held at once.
WORKING_COPIES = 4
# The sums of this many cells stay in the processor's cache.
MOST_BUNDLED_CELLS = 4096


class Slice(NamedTuple):
    conditions: list[tuple[Conditions, int]]

    @classmethod
    def at(cls, grid: Grid, place: int) -> Slice:
        """From its place in the flattened grid of conditions."""
        conditions = map(int, np.unravel_index(place, [*map(len, grid)]))
        return cls([*zip(grid, conditions, strict=True)])

    @property
    def text(self) -> str:
        return " and ".join(feature.text(condition) for feature, condition in self.conditions)

    def holds(self, columns: Mapping[Column, pl.Series]) -> Mask:
        """Which rows of another frame are in it, given their values of each feature."""
        masks = [
            feature.holds(condition, columns[feature.column])
            for feature, condition in self.conditions
        ]
        return np.logical_and.reduce(masks)

    def rows(self, *, with_border: bool = False) -> Mask:
        masks = [feature.rows(condition, with_border) for feature, condition in self.conditions]
        return np.logical_and.reduce(masks)


def grids_of(features: Sequence[Conditions], depth: int, sums_a_cell: int) -> list[Grid]:
    sizes = range(1, min(depth, len(features)) + 1)
    grids: list[Grid] = [grid for size in sizes for grid in combinations(features, size)]
    if grids:
        _require_room(max(grids, key=n_cells), sums_a_cell)
    return grids


def require_feasible(features: Sequence[Conditions], depth: int, n_searches: int) -> None:
    counts = [1] + [0] * min(depth, len(features))
    for feature in features:
        for size in range(len(counts) - 1, 0, -1):
            counts[size] += counts[size - 1] * len(feature)
    passes = sum(math.comb(len(features), size) for size in range(1, len(counts)))
    slices = n_searches * max(sum(counts[1:]), passes * LEAST_SLICES_A_PASS)
    if slices > settings.max_slices:
        widest = [feature.name for feature in sorted(features, key=len, reverse=True)[:3]]
        raise MetricsError(
            f"the search would take on about {slices:,} slices, above the limit of "
            f"{settings.max_slices:,}. Lower depth, raise min_rows, or give fewer groups or "
            f"features ({listing(widest)} give the most). To raise the limit, call "
            "fm.config(max_slices=...)."
        )


def cell_sums(
    bins: Sequence[tuple[Ints, int]], columns: Floats, rows: Ints | slice = slice(None)
) -> Floats:
    """The sums of the columns in each cell. Each axis has the rows' bins, and how many there are.

    If only some `rows` are to be summed, `columns` holds only those.
    """
    from scipy.sparse import csc_array

    cell = bins[0][0][rows]
    for of_rows, n_bins in bins[1:]:
        cell = cell * n_bins + of_rows[rows]
    shape = [n_bins for _, n_bins in bins]
    entries = np.ones(len(cell)), cell, np.arange(len(cell) + 1)
    cell_of_row = csc_array(entries, shape=(math.prod(shape), len(cell)))
    return np.asarray(cell_of_row @ columns).reshape(*shape, -1)


def bins_of(grid: Grid) -> list[tuple[Ints, int]]:
    return [(feature.bins, feature.n_bins) for feature in grid]


def bundles_of(grids: Sequence[Grid]) -> list[Grid]:
    """Fewer grids of more features, whose cells add up to those of all these. Each is one pass."""
    bundles: list[Grid] = []
    for grid in sorted(grids, key=len, reverse=True):
        if any(_holds(bundle, grid) for bundle in bundles):
            continue
        for place, bundle in enumerate(bundles):
            joined = [*bundle, *(feature for feature in grid if feature not in bundle)]
            if math.prod(feature.n_bins for feature in joined) <= MOST_BUNDLED_CELLS:
                bundles[place] = joined
                break
        else:
            bundles.append(grid)
    return bundles


def unbundled(grid: Grid, bundles: Sequence[Grid], cells: Sequence[Floats]) -> Floats:
    """A grid's sums, from those of each bundle."""
    bundle, sums = next(pair for pair in zip(bundles, cells, strict=True) if _holds(pair[0], grid))
    axes = [*(bundle.index(feature) for feature in grid), len(bundle)]
    kept = "".join(ascii_letters[axis] for axis in axes)
    return np.asarray(np.einsum(f"{ascii_letters[: sums.ndim]}->{kept}", sums))


def _holds(bundle: Grid, grid: Grid) -> bool:
    return all(feature in bundle for feature in grid)


def slice_sums(cells: Floats, grid: Grid, axes: Sequence[int]) -> Floats:
    """Along these axes, add the bins up into conditions."""
    for axis in axes:
        first = np.moveaxis(cells, axis, 0)
        added = grid[axis].membership @ first.reshape(len(first), -1)
        cells = np.moveaxis(added.reshape(-1, *first.shape[1:]), 0, axis)
    return cells


def n_cells(grid: Grid) -> int:
    return math.prod(max(len(feature), feature.n_bins) for feature in grid)


def _require_room(grid: Grid, sums_a_cell: int) -> None:
    cells = WORKING_COPIES * n_cells(grid) * sums_a_cell
    if cells > settings.max_cells:
        raise MetricsError(
            f"the slices of {listing(feature.name for feature in grid)} together would take "
            f"{cells:,} cells, above the limit of {settings.max_cells:,}. Lower depth, raise "
            "min_rows, or leave one out. To raise the limit, call fm.config(max_cells=...)."
        )
