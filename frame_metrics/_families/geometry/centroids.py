"""The centre and spread of each cluster, and the scores that need nothing more."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from frame_metrics._core.arrays import Floats, Ints, sum_by
from frame_metrics._core.progress import track
from frame_metrics._families.geometry.kernels.centres import worst_ratios
from frame_metrics._families.geometry.limits import limit_distances_to_centres
from frame_metrics._families.geometry.moments import TASK_STEPS, moments
from frame_metrics._families.geometry.points import Points, even_tasks, group_runs
from frame_metrics._kernels.choice import KernelJob
from frame_metrics._kernels.jit import read_only
from frame_metrics._kernels.threads import in_threads

# Centres closer than this share of their clusters' scatter differ by rounding alone.
COINCIDENT = 1e-14

WORST_RATIOS = KernelJob("worst ratios", compile_seconds=0.9)


@dataclass(frozen=True)
class Centroids:
    """One entry for each (group, cluster) that has rows, sorted by group.

    Each method but `nearest` gives one float for each group, and NaN for no answer. A group
    without rows has no clusters, no weight and no other answer.
    """

    group: Ints
    n_groups: int
    weight: Floats
    # (clusters, features): the weighted mean, measured from an origin for each group.
    centre: Floats
    # The weighted sums of squared and plain distances to the centre.
    squared: Floats
    distance: Floats

    def n_clusters(self) -> Floats:
        return self._sum(None)

    def total_weight(self) -> Floats:
        return self._sum(self.weight)

    def inertia(self) -> Floats:
        return np.where(self.n_clusters() > 0, self._sum(self.squared), np.nan)

    def between(self) -> Floats:
        """The weighted sum of squared distances from the clusters' centres to the group's."""
        first, _ = group_runs(self.group)
        total, squared = self.total_weight()[self.group], np.zeros(len(self.group))
        for values in self.centre.T:
            # Measured from one of them, equal centres give exactly zero.
            steps = values - values[first]
            squared += (steps - self._sum(self.weight * steps)[self.group] / total) ** 2
        return np.where(self.n_clusters() > 0, self._sum(self.weight * squared), np.nan)

    def worst_similarity(self) -> Floats:
        """The Davies-Bouldin index: inf if two centres coincide, NaN below two clusters."""
        way_out = "use calinski_harabasz, whose time does not grow with the clusters"
        limit_distances_to_centres(self.group, self.group, way_out)
        worst = _worst_ratios(self.centre, self.distance / self.weight, self.group)
        worst[worst > 1 / COINCIDENT] = np.inf
        count = self.n_clusters()
        return self._sum(worst) / np.where(count > 1, count, np.nan)

    def nearest(self) -> Ints:
        """For each cluster, the one with the closest centre (the first of equals), or -1."""
        limit_distances_to_centres(self.group, self.group, "summarise fewer clusters at a time")
        nearest, least = np.full(len(self.group), -1), np.full(len(self.group), np.inf)
        for home, other, gap in _gaps_in_a_ring(self.centre, self.group, "nearest clusters"):
            is_better = (gap < least[home]) | ((gap == least[home]) & (other < nearest[home]))
            nearest[home[is_better]], least[home[is_better]] = other[is_better], gap[is_better]
        return nearest

    def _sum(self, values: Floats | None) -> Floats:
        return sum_by(self.group, values, self.n_groups)


def centroids(points: Points) -> Centroids:
    clusters, found = points.clusters, moments(points)
    # Dividing last gives whole numbers the same centre, whichever member is the anchor.
    weight = clusters.weight[:, None]
    centre = (from_origin(found.anchor, clusters.group) * weight + found.moment) / weight
    return Centroids(
        clusters.group, points.n_groups, clusters.weight, centre, found.squared, found.distance
    )


def from_origin(anchor: Floats, group: Ints) -> Floats:
    """The anchors, less any offset that those of a group share, which would cost digits.

    A group's origin is the point nearest to zero in the box around its anchors, so none of them
    moves further from zero.
    """
    _, starts, run = np.unique(group, return_index=True, return_inverse=True)
    box = np.minimum.reduceat(anchor, starts), np.maximum.reduceat(anchor, starts)
    origin: Floats = np.clip(0.0, *box)[run]
    return anchor - origin


def _worst_ratios(centre: Floats, scatter: Floats, group: Ints) -> Floats:
    """For each cluster i, the greatest (sᵢ + sⱼ) / dᵢⱼ over the other clusters j of its group."""
    first, last = group_runs(group)
    count, worst = last - first, np.zeros(len(group))
    costs = count * (centre.shape[1] + 8.0)

    if WORST_RATIOS.repays(8e-9 * costs.sum()):
        arrays = read_only(centre), read_only(scatter), read_only(first), read_only(last)

        def work(span: tuple[int, int]) -> None:
            worst_ratios(*arrays, *span, worst)

        in_threads(work, even_tasks(costs, TASK_STEPS), "davies_bouldin")
        return worst

    for home, other, gap in _gaps_in_a_ring(centre, group, "davies_bouldin"):
        both = scatter[home] + scatter[other]
        ratio = np.divide(both, gap, out=np.full(len(home), np.inf), where=gap > 0)
        worst[home] = np.maximum(worst[home], ratio)
    return worst


def _gaps_in_a_ring(centre: Floats, group: Ints, task: str) -> Iterator[tuple[Ints, Ints, Floats]]:
    """Pair each cluster with every other of its group. Yields clusters, partners and distances.

    At step i, a cluster's partner is the one i places on, going round the group as a ring.
    """
    first, last = group_runs(group)
    home, count = np.arange(len(group)), last - first
    steps = range(1, count.max(initial=0))
    for step in track(steps, len(steps), task):
        home = home[count[home] > step]
        other = first[home] + (home - first[home] + step) % count[home]
        yield home, other, np.linalg.norm(centre[home] - centre[other], axis=1)
