"""The closest pair between clusters and the furthest within one, without visiting every pair."""

from __future__ import annotations

import threading
from collections.abc import Callable

import numpy as np

from frame_metrics._core.arrays import Floats, Ints, expanded
from frame_metrics._families.geometry.all_pairs import TASK_STEPS, RowsByCluster
from frame_metrics._families.geometry.kernels import distances
from frame_metrics._families.geometry.points import even_tasks
from frame_metrics._kernels.jit import aligned_zeros
from frame_metrics._kernels.threads import in_threads

BLOCK_ROWS = 2048
# With smaller clusters, bounding a pair of them costs as much as measuring it.
LEAST_CLUSTER_ROWS = 32


def repays_pruning(rows: RowsByCluster) -> bool:
    group_rows = (rows.group_end - rows.group_start).astype(np.float64)
    group_clusters = np.bincount(rows.clusters.group).astype(np.float64)
    pairs = np.sum(group_rows * rows.clusters.size)
    return bool(pairs >= LEAST_CLUSTER_ROWS**2 * np.sum(group_clusters**2))


def pruned_extremes(rows: RowsByCluster, n_groups: int, metric: int) -> tuple[Floats, Floats]:
    """Each group's least distance between clusters and greatest within one.

    Euclidean distances are squared, as the kernels leave them.
    """
    centre, radius, features = _outermost_first(rows, metric)
    depth = features.shape[1]
    block_rows = int(np.clip(np.sqrt(TASK_STEPS / depth) // 2, 16, BLOCK_ROWS))
    home, place = _pieces(rows.clusters.size, block_rows)
    block_edges = np.append(rows.cluster_edges[home] + place, len(features))
    size, group = np.diff(block_edges), rows.clusters.group[home]
    cluster_end, group_end = rows.cluster_edges[home + 1], rows.group_end[home]
    panels, block_centre = distances.to_panels(features), centre[home]

    def widest(jobs: Ints, most: Floats) -> None:
        distances.widest(features, panels, radius, jobs, metric, distances.new_tile(), most)

    def narrowest(jobs: Ints, least: Floats) -> None:
        distances.narrowest(
            features, radius, block_edges, block_centre, jobs, metric, distances.new_tile(),
            aligned_zeros(depth * distances.WIDTH), np.empty(depth),
            np.empty(block_rows), np.empty(block_rows), np.empty(block_rows, np.int64), least,
        )  # fmt: skip

    # A job measures a block against at most this many rows, and so is short even without pruning.
    partners = max(int(TASK_STEPS / (block_rows * (depth + 4))), block_rows)
    block, place = _pieces(cluster_end - block_edges[:-1], partners)
    low = block_edges[block] + place
    high = np.minimum(low + partners, cluster_end[block])
    jobs = np.column_stack([group[block], block_edges[block], block_edges[block + 1], low, high])
    costs = size[block] * (high - low) * (depth + 4.0)
    most = _search(widest, jobs, costs, np.zeros(n_groups), np.maximum)

    block, place = _pieces(group_end - cluster_end, partners)
    low = cluster_end[block] + place
    high = np.minimum(low + partners, group_end[block])
    others = np.searchsorted(block_edges, [low, high])
    jobs = np.column_stack([group[block], block, *others])
    costs = (size[block] + 32) * (high - low) * (depth + 4.0)
    return _search(narrowest, jobs, costs, np.full(n_groups, np.inf), np.minimum), most


def _outermost_first(rows: RowsByCluster, metric: int) -> tuple[Floats, Floats, Floats]:
    """Each cluster's centre, and its rows' radii and features with the furthest from it first."""
    centre = np.add.reduceat(rows.features, rows.cluster_edges[:-1]) / rows.clusters.size[:, None]
    steps = centre.take(rows.cluster, axis=0)
    steps -= rows.features
    if metric == distances.MANHATTAN:
        radius = np.einsum("ij->i", np.abs(steps, out=steps))
    else:
        radius = np.sqrt(np.einsum("ij,ij->i", steps, steps))
    order = np.argsort(-radius)
    keys = rows.cluster[order].astype(np.min_scalar_type(len(centre)))
    order = order[np.argsort(keys, kind="stable")]
    return centre, radius[order], rows.features.take(order, axis=0)


def _pieces(lengths: Ints, most: int) -> tuple[Ints, Ints]:
    """Cut each length into pieces of at most `most`. Gives each piece's owner, and its start."""
    owner, piece = expanded(np.zeros_like(lengths), -(-lengths // most))
    return owner, piece * most


def _search(
    improve: Callable[[Ints, Floats], None],
    jobs: Ints,
    costs: Floats,
    best: Floats,
    better: np.ufunc,
) -> Floats:
    """Improve each group's `best` by all the jobs. A task prunes by what earlier ones found."""
    lock = threading.Lock()

    def work(span: tuple[int, int]) -> None:
        with lock:
            found = best.copy()
        improve(jobs[slice(*span)], found)
        with lock:
            better(best, found, out=best)

    in_threads(work, even_tasks(costs, TASK_STEPS), "dunn")
    return best
