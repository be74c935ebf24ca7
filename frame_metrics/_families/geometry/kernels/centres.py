"""Distances from points to cluster centres, and between the centres.

Features come flat, with the steps between rows and between columns, so that one compiled
signature reads both C and Fortran order in place. A centre is a member of its cluster, the
`anchor`, plus a `shift`: subtracting them in turn loses no digits at a large offset.
"""

from __future__ import annotations

import numpy as np

from frame_metrics._core.arrays import Floats, Ints
from frame_metrics._kernels.jit import at, kernel, read_only, summing_kernel


def flatten(features: Floats) -> tuple[Floats, int, int]:
    """The values, the step to the next row and the step to the next column."""
    if features.flags.f_contiguous:
        return read_only(features.T.ravel()), 1, len(features)
    return read_only(features.ravel()), features.shape[1], 1


@kernel
def add_shifts(
    values: Floats,
    row_step: int,
    column_step: int,
    start: int,
    stop: int,
    cluster: Ints,
    weight: Floats,
    anchor: Floats,
    sums: Floats,
) -> None:
    """Add each row's weighted step from its anchor to `sums`. An empty `weight` means ones."""
    for row in range(start, stop):
        home, w = at(cluster[at(row)]), weight[at(row)] if len(weight) else 1.0
        for f in range(anchor.shape[1]):
            sums[home, f] += w * (values[at(row * row_step + f * column_step)] - anchor[home, f])


@kernel
def add_spreads(
    values: Floats,
    row_step: int,
    column_step: int,
    start: int,
    stop: int,
    cluster: Ints,
    weight: Floats,
    anchor: Floats,
    shift: Floats,
    sums: Floats,
) -> None:
    """Add each row's weighted squared and plain distance from its centre to `sums`."""
    for row in range(start, stop):
        home, w = at(cluster[at(row)]), weight[at(row)] if len(weight) else 1.0
        squared = 0.0
        for f in range(anchor.shape[1]):
            value = values[at(row * row_step + f * column_step)]
            squared += (value - anchor[home, f] - shift[home, f]) ** 2
        sums[home, 0] += w * squared
        sums[home, 1] += w * np.sqrt(squared)


@kernel
def mean_squares(
    values: Floats,
    row_step: int,
    column_step: int,
    start: int,
    stop: int,
    cluster: Ints,
    first: Ints,
    last: Ints,
    anchor: Floats,
    shift: Floats,
    variance: Floats,
    means: Floats,
    within: Floats,
    nearest: Floats,
) -> None:
    """Find each row's mean squared distance to its cluster, and to the nearest other.

    `anchor` and `shift` are (features, clusters), so that the inner loop runs along the clusters.
    A group's clusters go from `first` to `last`. `means` is working space for one group.
    """
    for row in range(start, stop):
        home = at(cluster[at(row)])
        low, count = first[home], last[home] - first[home]
        for i in range(count):
            means[i] = variance[at(low + i)]
        for f in range(len(anchor)):
            value = values[at(row * row_step + f * column_step)]
            for i in range(count):
                means[i] += (value - anchor[f, at(low + i)] - shift[f, at(low + i)]) ** 2
        place = at(cluster[at(row)] - low)
        within[at(row)], means[place] = means[place], np.inf
        least = np.inf
        for i in range(count):
            least = min(least, means[i])
        nearest[at(row)] = least


@summing_kernel
def worst_ratios(
    centre: Floats, scatter: Floats, first: Ints, last: Ints, start: int, stop: int, worst: Floats
) -> None:
    """For each cluster i, find the greatest (sᵢ + sⱼ) / dᵢⱼ over the others j of its group."""
    for home in range(start, stop):
        most = 0.0
        for other in range(first[home], last[home]):
            squared = 0.0
            for f in range(centre.shape[1]):
                squared += (centre[at(home), f] - centre[at(other), f]) ** 2
            if other != home:
                both = scatter[at(home)] + scatter[at(other)]
                most = max(most, both / np.sqrt(squared) if squared > 0 else np.inf)
        worst[home] = most
