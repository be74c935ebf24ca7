"""Test every slice of some features, and keep those that are worse beyond chance."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np
import polars as pl

from frame_metrics._analysis.slices.conditions import Conditions
from frame_metrics._analysis.slices.contrasts import Contrast
from frame_metrics._core.arrays import Floats, Ints, Mask
from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError, listing
from frame_metrics._core.p_values import adjusted
from frame_metrics._core.settings import settings
from frame_metrics._kernels.threads import in_threads

FALSE_DISCOVERY_RATE = 0.05
# A pass over one combination of features costs about as much as testing this many slices.
LEAST_SLICES_A_PASS = 100
# About how many arrays the size of a combination's tallies are held at once.
WORKING_COPIES = 4


class Slice(NamedTuple):
    conditions: list[tuple[Conditions, int]]
    q_value: float
    # How many slices the search tested.
    n_tested: int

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

    @property
    def rows(self) -> Mask:
        masks = [feature.rows(condition) for feature, condition in self.conditions]
        return np.logical_and.reduce(masks)


class Findings(NamedTuple):
    """For one combination of features: how many slices were tested, and those that stood out."""

    n_tests: int
    # Where each is in the flattened grid of conditions.
    place: Ints
    gap: Floats
    surprise: Floats
    is_peak: Mask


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


def search(
    features: Sequence[Conditions], contrast: Contrast, depth: int, min_rows: int, top: int
) -> list[Slice]:
    sizes = range(1, min(depth, len(features)) + 1)
    grids = [grid for size in sizes for grid in combinations(features, size)]
    if not grids:
        return []
    _require_room(max(grids, key=_n_cells), contrast)
    found = in_threads(partial(_examine, contrast, min_rows), grids, "worst_slices")
    owner = np.repeat(np.arange(len(grids)), [len(of_grid.place) for of_grid in found])
    place, gap, surprise, is_peak = map(np.concatenate, zip(*(f[1:] for f in found), strict=True))
    n_tested = sum(of_grid.n_tests for of_grid in found)
    q_values = adjusted(np.exp(-surprise), "bh", n_tested)
    kept = np.flatnonzero(is_peak & (q_values <= FALSE_DISCOVERY_RATE))
    slices = []
    for index in kept[np.argsort(-gap[kept], kind="stable")][:top]:
        grid = grids[owner[index]]
        conditions = map(int, np.unravel_index(place[index], [*map(len, grid)]))
        parts = [*zip(grid, conditions, strict=True)]
        slices.append(Slice(parts, float(q_values[index]), n_tested))
    return slices


def _n_cells(grid: Sequence[Conditions]) -> int:
    return math.prod(max(len(feature), feature.n_bins) for feature in grid)


def _require_room(grid: Sequence[Conditions], contrast: Contrast) -> None:
    cells = WORKING_COPIES * _n_cells(grid) * contrast.n_states * contrast.columns.shape[1]
    if cells > settings.max_cells:
        raise MetricsError(
            f"the slices of {listing(feature.name for feature in grid)} together would take "
            f"{cells:,} cells, above the limit of {settings.max_cells:,}. Lower depth, raise "
            "min_rows, or leave one out. To raise the limit, call fm.config(max_cells=...)."
        )


@np.errstate(all="ignore")
def _examine(contrast: Contrast, min_rows: int, grid: Sequence[Conditions]) -> Findings:
    cells, axes = _tally(contrast, grid), range(len(grid))
    everything = cells.sum(axis=tuple(axes))
    tallies = _of_conditions(cells, grid, axes)
    sizes = tallies[..., 0].sum(axis=-1)
    is_tested = (sizes >= min_rows) & (sizes <= everything[:, 0].sum() - min_rows)
    parts = tallies[is_tested]
    gap, surprise = contrast.judge(parts, everything)
    stands_out = (gap > 0) & (surprise >= -math.log(FALSE_DISCOVERY_RATE))
    place = np.flatnonzero(is_tested)[stands_out]
    parts, gap, surprise = parts[stands_out], gap[stands_out], surprise[stands_out]

    # A slice must also be worse than the rest of each parent, or it only repeats that parent.
    indices = np.unravel_index(place, sizes.shape)
    for dropped in axes if len(grid) > 1 else ():
        others = [axis for axis in axes if axis != dropped]
        parents = _of_conditions(cells.sum(axis=dropped, keepdims=True), grid, others)
        parent_of_each = parents.squeeze(dropped)[tuple(indices[axis] for axis in others)]
        within = contrast.judge(parts, parent_of_each)
        surprise = np.minimum(surprise, np.where(within.gap > 0, np.nan_to_num(within.surprise), 0))
    return Findings(int(is_tested.sum()), place, gap, surprise, _peaks(grid, place, surprise))


def _tally(contrast: Contrast, grid: Sequence[Conditions]) -> Floats:
    """The sums of the contrast's columns in each combination of bins and state, in one pass."""
    from scipy.sparse import csc_array

    cell = grid[0].bins
    for feature in grid[1:]:
        cell = cell * feature.n_bins + feature.bins
    if contrast.states is not None:
        cell = cell * contrast.n_states + contrast.states
    shape = (*(feature.n_bins for feature in grid), contrast.n_states)
    entries = np.ones(len(cell)), cell, np.arange(len(cell) + 1)
    cell_of_row = csc_array(entries, shape=(math.prod(shape), len(cell)))
    return np.asarray(cell_of_row @ contrast.columns).reshape(*shape, -1)


def _of_conditions(cells: Floats, grid: Sequence[Conditions], axes: Sequence[int]) -> Floats:
    """Along these axes, add the bins up into conditions."""
    for axis in axes:
        first = np.moveaxis(cells, axis, 0)
        added = grid[axis].membership @ first.reshape(len(first), -1)
        cells = np.moveaxis(added.reshape(-1, *first.shape[1:]), 0, axis)
    return cells


def _peaks(grid: Sequence[Conditions], place: Ints, surprise: Floats) -> Mask:
    """Of slices that overlap, such as hour >= 16 and hour >= 17, keep the most significant."""
    # Ranks break ties between conditions that hold the same rows.
    rank = np.argsort(np.argsort(surprise, kind="stable")).astype(np.int32) + 1
    ranks = np.zeros([*map(len, grid)], np.int32)
    ranks.flat[place] = rank
    for axis, feature in enumerate(grid):
        if feature.overlaps is not None:
            nearby = [ranks.compress(row, axis).max(axis) for row in feature.overlaps]
            ranks = np.stack(nearby, axis)
    return ranks.ravel()[place] == rank
