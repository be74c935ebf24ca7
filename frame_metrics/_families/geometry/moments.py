"""Each cluster's mean and spread, and the mean squared distances that follow from them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from frame_metrics._core.arrays import Floats, sum_by
from frame_metrics._core.progress import track
from frame_metrics._families.geometry.kernels.centres import (
    add_shifts,
    add_spreads,
    flatten,
    mean_squares,
)
from frame_metrics._families.geometry.points import Points, group_runs
from frame_metrics._kernels.choice import KernelJob
from frame_metrics._kernels.jit import read_only
from frame_metrics._kernels.threads import in_threads, spans

# A task reads at most this many values, or takes this many differences.
TASK_STEPS = 1 << 26

MOMENTS = KernelJob("moments", compile_seconds=1.3)
MEAN_SQUARES = KernelJob("mean squares", compile_seconds=1.0)


@dataclass(frozen=True)
class Moments:
    """One entry for each of `Points.clusters`."""

    # A member of the cluster. Measuring from it keeps a tight cluster exact at any offset, and
    # gives equal points a spread of exactly zero.
    anchor: Floats
    # The weighted sum of the steps from the anchor to the members.
    moment: Floats
    # The weighted sums of squared and plain distances to the mean.
    squared: Floats
    distance: Floats


def moments(points: Points) -> Moments:
    clusters = points.clusters
    member = np.empty(len(clusters.size), np.int64)
    member[clusters.of_row] = np.arange(len(clusters.of_row))
    anchor = np.ascontiguousarray(points.features[member])
    compiled = MOMENTS.repays(2.4e-8 * points.features.size)
    return (_compiled_moments if compiled else _numpy_moments)(points, anchor)


def _numpy_moments(points: Points, anchor: Floats) -> Moments:
    cluster, size = points.clusters.of_row, len(anchor)
    weight = 1.0 if points.weight is None else points.weight
    moment, squared = np.empty_like(anchor), np.zeros(len(cluster))
    for feature, values in enumerate(points.features.T):
        steps = values - anchor[:, feature][cluster]
        moment[:, feature] = sum_by(cluster, weight * steps, size)
        squared += (steps - (moment[:, feature] / points.clusters.weight)[cluster]) ** 2
    distance = sum_by(cluster, weight * np.sqrt(squared), size)
    return Moments(anchor, moment, sum_by(cluster, weight * squared, size), distance)


def _compiled_moments(points: Points, anchor: Floats) -> Moments:
    flat, cluster = flatten(points.features), read_only(points.clusters.of_row)
    weight = read_only(np.empty(0) if points.weight is None else points.weight)
    # Every task fills a table of sums. Together these must not outgrow the features.
    tasks = spans(len(cluster), max(TASK_STEPS // (anchor.shape[1] + 1), 4 * len(anchor), 1))

    def add_up(add: Callable[..., None], width: int, *centres: Floats) -> Floats:
        def work(span: slice) -> Floats:
            sums = np.zeros((len(anchor), width))
            add(*flat, span.start, span.stop, cluster, weight, *centres, sums)
            return sums

        total: Floats = np.sum(in_threads(work, tasks), axis=0)
        return total

    moment = add_up(add_shifts, anchor.shape[1], anchor)
    spreads = add_up(add_spreads, 2, anchor, moment / points.clusters.weight[:, None])
    return Moments(anchor, moment, spreads[:, 0], spreads[:, 1])


def mean_squared_distances(points: Points) -> tuple[Floats, Floats]:
    """Each row's mean squared distance to its cluster, and to the nearest other (or inf).

    That mean is the squared distance to the cluster's centre plus the cluster's variance.
    """
    clusters, found = points.clusters, moments(points)
    cluster, (rows, depth) = clusters.of_row, points.features.shape
    anchor = np.ascontiguousarray(found.anchor.T)
    shift = np.ascontiguousarray(found.moment.T / clusters.weight)
    variance = found.squared / clusters.weight
    first, last = group_runs(clusters.group)
    most_clusters = int((last - first).max())
    within, nearest = np.empty(rows), np.full(rows, np.inf)

    if MEAN_SQUARES.repays(8e-9 * rows * most_clusters * (depth + 4)):
        flat, codes = flatten(points.features), read_only(cluster)

        def work(span: slice) -> None:
            mean_squares(
                *flat, span.start, span.stop, codes, first, last, anchor, shift, variance,
                np.empty(most_clusters), within, nearest,
            )  # fmt: skip

        task_rows = max(TASK_STEPS // (most_clusters * (depth + 1)), 1)
        in_threads(work, spans(rows, task_rows, least=1024), "silhouette")
        return within, nearest

    # Each row starts at its cluster, and goes once round the clusters of its group.
    low, count = first[cluster], (last - first)[cluster]
    for step in track(range(most_clusters), most_clusters, "silhouette"):
        other = low + (cluster - low + step) % count
        means = variance[other]
        for feature, values in enumerate(points.features.T):
            means += (values - anchor[feature][other] - shift[feature][other]) ** 2
        if step == 0:
            within = means
        np.minimum(nearest, means, out=nearest, where=other != cluster)
    return within, nearest
