"""Test every slice of some features, and keep those that are worse beyond chance."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from frame_metrics._analysis.slices.conditions import Conditions
from frame_metrics._analysis.slices.contrasts import Contrast
from frame_metrics._analysis.slices.grids import (
    Grid,
    Slice,
    bins_of,
    cell_sums,
    grids_of,
    slice_sums,
)
from frame_metrics._core.arrays import Floats, Ints, Mask
from frame_metrics._core.p_values import adjusted
from frame_metrics._kernels.threads import in_threads

FALSE_DISCOVERY_RATE = 0.05


class Findings(NamedTuple):
    """For one grid: how many slices were tested, and those that stood out."""

    n_tests: int
    # Where each is in the flattened grid of conditions.
    place: Ints
    gap: Floats
    surprise: Floats
    is_peak: Mask


def search(
    features: Sequence[Conditions], contrast: Contrast, depth: int, min_rows: int, top: int
) -> list[tuple[Slice, float]]:
    """The slices with their q-values."""
    grids = grids_of(features, depth, contrast.n_states * contrast.columns.shape[1])
    if not grids:
        return []
    found = in_threads(partial(_examine, contrast, min_rows), grids, "worst_slices")
    owner = np.repeat(np.arange(len(grids)), [len(of_grid.place) for of_grid in found])
    place, gap, surprise, is_peak = map(np.concatenate, zip(*(f[1:] for f in found), strict=True))
    n_tested = sum(of_grid.n_tests for of_grid in found)
    q_values = adjusted(np.exp(-surprise), "bh", n_tested)
    kept = np.flatnonzero(is_peak & (q_values <= FALSE_DISCOVERY_RATE))
    widest = kept[np.argsort(-gap[kept], kind="stable")][:top]
    return [(Slice.at(grids[owner[row]], place[row]), float(q_values[row])) for row in widest]


@np.errstate(all="ignore")
def _examine(contrast: Contrast, min_rows: int, grid: Grid) -> Findings:
    axes = range(len(grid))
    if contrast.states is None:
        cells = cell_sums(bins_of(grid), contrast.columns)[..., None, :]
    else:
        cells = cell_sums([*bins_of(grid), (contrast.states, contrast.n_states)], contrast.columns)
    everything = cells.sum(axis=tuple(axes))
    tallies = slice_sums(cells, grid, axes)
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
        parents = slice_sums(cells.sum(axis=dropped, keepdims=True), grid, others)
        parent_of_each = parents.squeeze(dropped)[tuple(indices[axis] for axis in others)]
        within = contrast.judge(parts, parent_of_each)
        surprise = np.minimum(surprise, np.where(within.gap > 0, np.nan_to_num(within.surprise), 0))
    return Findings(int(is_tested.sum()), place, gap, surprise, _peaks(grid, place, surprise))


def _peaks(grid: Grid, place: Ints, surprise: Floats) -> Mask:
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
