"""One pass over all the pairs in each group, in memory linear in the rows.

The work is cut into *bands*: runs of rows, each of which one task measures against the others.
"""

from __future__ import annotations

import threading
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from frame_metrics._core.arrays import Floats, Ints, edges_of
from frame_metrics._families.geometry.kernels import distances
from frame_metrics._families.geometry.points import Clusters, Points, even_tasks, group_runs
from frame_metrics._kernels.threads import in_threads

# A step is one feature of one pair. A core takes some ten billion a second.
TASK_STEPS = 1e9
# A band has at most this many rows, and fewer where its distances would not fit the cache.
SCIPY_BAND_ROWS = 64
SCIPY_BAND_PAIRS = 1 << 18


@dataclass(frozen=True)
class RowsByCluster:
    """The rows in the order of their clusters, padded with zero features as the kernels need."""

    # The input row that each came from.
    order: Ints
    features: Floats
    weight: Floats
    cluster: Ints
    clusters: Clusters
    # The row at which each cluster starts, and at which the last one ends.
    cluster_edges: Ints
    # For each cluster, the rows at which its group starts and ends.
    group_start: Ints
    group_end: Ints


@dataclass(frozen=True)
class Measurements:
    """What a pass finds. Euclidean extremes are squared, as the kernels leave them."""

    # Each row's weighted sum of distances within its cluster.
    within: Floats
    # Each row's least mean distance to another cluster.
    nearest: Floats
    # Each cluster's least distance to those it was measured against: together, all pairs.
    least: Floats
    # The greatest distance within each cluster.
    most: Floats

    @staticmethod
    def empty(rows: int, clusters: int) -> Measurements:
        return Measurements(
            np.zeros(rows), np.full(rows, np.inf), np.full(clusters, np.inf), np.zeros(clusters)
        )


def sort_rows(points: Points) -> RowsByCluster:
    clusters, (rows, depth) = points.clusters, points.features.shape
    # NumPy sorts 16-bit keys in linear time.
    keys = clusters.of_row.astype(np.min_scalar_type(len(clusters.size)))
    order = np.argsort(keys, kind="stable")
    features = np.zeros((rows, depth + -depth % distances.DEPTH))
    features[:, :depth] = points.features[order]
    bounds, (first, last) = edges_of(clusters.size), group_runs(clusters.group)
    weight = np.ones(rows) if points.weight is None else points.weight[order]
    cluster = clusters.of_row[order]
    return RowsByCluster(
        order, features, weight, cluster, clusters, bounds, bounds[first], bounds[last]
    )


def measure_in_scipy(
    rows: RowsByCluster, metric: int, *, sums: bool, extremes: bool
) -> Measurements:
    """Measure each band of rows against all the groups that it touches, and mask the others."""
    from scipy.spatial.distance import cdist

    found, clusters = Measurements.empty(len(rows.order), len(rows.clusters.size)), rows.clusters
    least, most = np.full(len(rows.order), np.inf), np.zeros(len(rows.order))
    is_weighted = (rows.weight != 1).any()

    def measure(band: slice) -> None:
        home = rows.cluster[band]
        low, high = rows.group_start[home[0]], rows.group_end[home[-1]]
        others = np.arange(rows.cluster[low], rows.cluster[high - 1] + 1)
        starts = rows.cluster_edges[others] - low
        same = home[:, None] == others
        rival = (clusters.group[home, None] == clusters.group[others]) & ~same

        sides = rows.features[band], rows.features[low:high]
        block = cdist(*sides, "cityblock" if metric == distances.MANHATTAN else "sqeuclidean")
        if extremes:
            least[band] = np.minimum.reduceat(block, starts, 1).min(1, where=rival, initial=np.inf)
            most[band] = np.maximum.reduceat(block, starts, 1)[same]
        if sums:
            if metric == distances.EUCLIDEAN:
                np.sqrt(block, out=block)
            if is_weighted:
                block *= rows.weight[low:high]
            summed = np.add.reduceat(block, starts, 1)
            found.within[band] = summed[same]
            means = summed / clusters.weight[others]
            found.nearest[band] = means.min(1, where=rival, initial=np.inf)

    widest = int((rows.group_end - rows.group_start).max())
    height = min(max(SCIPY_BAND_PAIRS // widest, 1), SCIPY_BAND_ROWS)
    bands = [slice(start, start + height) for start in range(0, len(rows.order), height)]
    in_threads(measure, bands, "silhouette" if sums else "dunn")
    np.minimum.at(found.least, rows.cluster, least)
    np.maximum.at(found.most, rows.cluster, most)
    return found


def measure_in_kernels(
    rows: RowsByCluster, metric: int, *, sums: bool, extremes: bool
) -> Measurements:
    """Measure each band of rows against the later rows of its groups, so each pair only once."""
    panels = distances.to_panels(rows.features)
    merger = _Merger(rows)

    def work(band: tuple[int, int]) -> None:
        start, stop = band
        first, last = rows.cluster[start], rows.cluster[stop - 1]
        reach = rows.group_end[last] - start
        part, column_sums = Measurements.empty(reach, last + 1 - first), np.zeros(reach)
        distances.sweep(
            rows.features, panels, rows.weight, rows.cluster, rows.cluster_edges,
            rows.clusters.weight, rows.group_end, start, stop, metric, sums, extremes,
            distances.new_tile(), part.within, part.nearest, column_sums, np.zeros(stop - start),
            part.least, part.most,
        )  # fmt: skip
        merger.add(start, stop, part, column_sums)

    in_threads(work, _bands(rows), "silhouette" if sums else "dunn")
    return merger.found


def _bands(rows: RowsByCluster) -> list[tuple[int, int]]:
    """Runs of rows of like cost. Each holds whole clusters, or lies within one."""
    cluster, bounds = rows.cluster, rows.cluster_edges
    later_rows = rows.group_end[cluster] - np.arange(len(cluster)) + distances.LANES
    later_clusters = rows.cluster[rows.group_end - 1][cluster] + 1 - cluster
    # A cluster of fewer rows than a tile still costs a whole one, and each later cluster adds work.
    waste = np.maximum(distances.HEIGHT / rows.clusters.size, 1)[cluster]
    costs = waste * (later_rows * (rows.features.shape[1] + 8) + 100 * later_clusters)
    wanted = np.array([start for start, _ in even_tasks(costs, TASK_STEPS)])
    home = cluster[wanted]
    inside = (wanted - bounds[home]) // distances.LANES * distances.LANES
    starts, split = bounds[home] + inside, home[inside > 0]
    band_edges = np.concatenate([starts, bounds[split], bounds[split + 1], bounds[-1:]])
    return list(pairwise(np.unique(band_edges).tolist()))


class _Merger:
    """Adds up the bands' results as they come, so that few are held at a time.

    It takes them in the order of their rows, so that every run rounds the sums in the same way.
    """

    def __init__(self, rows: RowsByCluster) -> None:
        self.found = Measurements.empty(len(rows.order), len(rows.clusters.size))
        self._rows = rows
        self._lock = threading.Lock()
        self._waiting: dict[int, tuple[int, Measurements, Floats]] = {}
        self._next_row = 0
        # For a cluster that spans several bands: each row's sum of distances to its bands so far.
        self._carried = np.zeros(len(rows.order))

    def add(self, start: int, stop: int, part: Measurements, column_sums: Floats) -> None:
        with self._lock:
            self._waiting[start] = stop, part, column_sums
            while self._next_row in self._waiting:
                self._fold(self._next_row, *self._waiting.pop(self._next_row))

    def _fold(self, start: int, stop: int, part: Measurements, column_sums: Floats) -> None:
        rows, found, carried = self._rows, self.found, self._carried
        home, end = rows.cluster[start], start + len(column_sums)
        homes = slice(home, home + len(part.least))
        found.within[start:stop] += part.within[: stop - start]
        np.minimum(found.nearest[start:end], part.nearest, out=found.nearest[start:end])
        np.minimum(found.least[homes], part.least, out=found.least[homes])
        np.maximum(found.most[homes], part.most, out=found.most[homes])
        carried[start:end] += column_sums
        home_start, home_stop = rows.cluster_edges[home : home + 2]
        if home_start < start and stop == home_stop:
            found.within[home_start:stop] += carried[home_start:stop]
            means = carried[stop:end] / rows.clusters.weight[home]
            np.minimum(found.nearest[stop:end], means, out=found.nearest[stop:end])
            carried[stop:end] = 0
        self._next_row = stop
