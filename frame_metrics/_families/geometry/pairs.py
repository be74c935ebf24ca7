"""What silhouette and Dunn need from the distances between points, by the quickest exact way."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from frame_metrics._core.arrays import Floats, Mask
from frame_metrics._families.geometry.all_pairs import (
    SCIPY_BAND_ROWS,
    Measurements,
    RowsByCluster,
    measure_in_kernels,
    measure_in_scipy,
    sort_rows,
)
from frame_metrics._families.geometry.extreme_pairs import pruned_extremes, repays_pruning
from frame_metrics._families.geometry.kernels.distances import EUCLIDEAN, MANHATTAN, SQUARED
from frame_metrics._families.geometry.moments import mean_squared_distances
from frame_metrics._families.geometry.points import Points
from frame_metrics._kernels.choice import KernelJob
from frame_metrics._kernels.threads import in_threads

Distance: TypeAlias = Literal["euclidean", "sqeuclidean", "manhattan", "cosine"]

PAIRS = KernelJob("pairs", compile_seconds=4.0)
EXTREME_PAIRS = KernelJob("extreme pairs", compile_seconds=6.5)

# This many values stay in the processor's cache from one step of a computation to the next.
CACHED_VALUES = 1 << 17
# Cosine distance is half the squared distance between unit vectors.
_METRICS = {
    "euclidean": EUCLIDEAN,
    "sqeuclidean": SQUARED,
    "manhattan": MANHATTAN,
    "cosine": SQUARED,
}


@dataclass(frozen=True)
class Pairs:
    """What `pairs` finds. A field that was not asked for is None."""

    # For each row, in input order. NaN in a group of fewer than two clusters; 0 in a one-member
    # cluster, and where both mean distances are 0.
    silhouette: Floats | None
    # Each group's least distance between points of different clusters. NaN below two clusters.
    separation: Floats | None
    # Each group's greatest distance within a cluster. NaN without rows.
    diameter: Floats | None


def is_linear(distance: Distance, *, dunn: bool) -> bool:
    """Whether `pairs` takes time linear in the rows, for a given number of clusters."""
    return not dunn and _METRICS[distance] == SQUARED


def pairs(points: Points, distance: Distance, *, silhouette: bool, dunn: bool) -> Pairs:
    """Summarise the distances within each group. For cosine, no row may be all zeros.

    A row's mean distance within its cluster leaves the row itself out: the divisor is the
    cluster's weight minus min(the row's weight, 1). So whole weights equal repeated rows, and a
    cluster has one member if it is one row of weight at most 1.
    """
    if not len(points.features):
        nothing = np.full(points.n_groups, np.nan) if dunn else None
        return Pairs(np.empty(0) if silhouette else None, nothing, nothing)
    if distance == "cosine":
        points = replace(points, features=_unit_vectors(points.features))
    metric, clusters = _METRICS[distance], points.clusters
    n_clusters = np.bincount(clusters.group, minlength=points.n_groups)
    needs_sums = silhouette and metric != SQUARED
    scores = None

    if silhouette and metric == SQUARED:
        home_sums, nearest = mean_squared_distances(points)
        home_sums *= clusters.weight[clusters.of_row]
        scores = _silhouette(points, home_sums, nearest)
        if not dunn:
            return Pairs(scores, None, None)

    rows = sort_rows(points)
    can_prune = not needs_sums and repays_pruning(rows)
    compiled = (EXTREME_PAIRS if can_prune else PAIRS).repays(3.5e-10 * _steps(rows))
    if compiled and can_prune:
        least, most = pruned_extremes(rows, points.n_groups, metric)
    else:
        measure = measure_in_kernels if compiled else measure_in_scipy
        found = measure(rows, metric, sums=needs_sums, extremes=dunn)
        if needs_sums:
            home_sums, nearest = np.empty((2, len(rows.order)))
            home_sums[rows.order], nearest[rows.order] = found.within, found.nearest
            scores = _silhouette(points, home_sums, nearest)
        if not dunn:
            return Pairs(scores, None, None)
        least, most = _extremes_by_group(points, found)
    separation = _as_distance(least, distance, n_clusters > 1)
    return Pairs(scores, separation, _as_distance(most, distance, n_clusters > 0))


def _steps(rows: RowsByCluster) -> float:
    """The cost of the pass without kernels. A step is one feature of one pair."""
    partners = rows.group_end - rows.group_start + 2.0 * SCIPY_BAND_ROWS
    return float(np.sum(rows.clusters.size * partners) * (rows.features.shape[1] + 8))


def _unit_vectors(features: Floats) -> Floats:
    units, step = np.empty_like(features), max(CACHED_VALUES // features.shape[1], 256)

    def scale(start: int) -> None:
        block, out = features[start : start + step], units[start : start + step]
        # Dividing by the largest entry first makes parallel vectors equal, and keeps squares small.
        np.divide(block, np.abs(block).max(axis=1)[:, None], out=out)
        out /= np.sqrt(np.einsum("ij,ij->i", out, out))[:, None]

    in_threads(scale, range(0, len(features), step))
    return units


def _silhouette(points: Points, home_sums: Floats, nearest: Floats) -> Floats:
    """From each row's sum of distances within its cluster, and its mean to the nearest other.

    `nearest` is inf where the group has no other cluster.
    """
    itself = 1.0 if points.weight is None else np.minimum(points.weight, 1.0)
    others = points.clusters.weight[points.clusters.of_row] - itself
    with np.errstate(divide="ignore", invalid="ignore"):
        within = home_sums / others
        scores: Floats = (nearest - within) / np.maximum(nearest, within)
    scores[(others <= 0) | (nearest == within)] = 0.0
    scores[nearest == np.inf] = np.nan
    return scores


def _extremes_by_group(points: Points, found: Measurements) -> tuple[Floats, Floats]:
    least, most = np.full(points.n_groups, np.inf), np.zeros(points.n_groups)
    np.minimum.at(least, points.clusters.group, found.least)
    np.maximum.at(most, points.clusters.group, found.most)
    return least, most


def _as_distance(measured: Floats, distance: Distance, defined: Mask) -> Floats:
    if distance == "euclidean":
        measured = np.sqrt(measured)
    elif distance == "cosine":
        measured = measured / 2
    return np.where(defined, measured, np.nan)
