"""Cluster geometry, from every distance. A point is a tuple of its features."""

from functools import cache
from itertools import combinations, product
from math import inf

from tests.support.arithmetic import exact, mean, precise, ratio, sqrt


def _clusters(x, c, noise):
    rows = list(zip(x, c, strict=True))
    return [[point for point, b in rows if b == label] for label in set(c) - {noise}]


def _squared(u, v):
    return sum((exact(a) - exact(b)) ** 2 for a, b in zip(u, v, strict=True))


def _dot(u, v):
    return sum(exact(a) * exact(b) for a, b in zip(u, v, strict=True))


@cache
def _distance(u, v, distance="euclidean"):
    if distance == "manhattan":
        return precise(sum(abs(exact(a) - exact(b)) for a, b in zip(u, v, strict=True)))
    if distance == "cosine":
        return 1 - sqrt(_dot(u, v) ** 2 / (_dot(u, u) * _dot(v, v))) * (1 if _dot(u, v) > 0 else -1)
    return sqrt(_squared(u, v)) if distance == "euclidean" else precise(_squared(u, v))


def _centre(points):
    return tuple(mean(map(exact, feature)) for feature in zip(*points, strict=True))


def silhouette(x, c, noise=None, distance="euclidean"):
    clusters = _clusters(x, c, noise)

    def of_point(point, home):
        if len(home) == 1:
            return 0
        a = sum(_distance(point, other, distance) for other in home) / (len(home) - 1)
        others = (cluster for cluster in clusters if cluster is not home)
        b = min(mean(_distance(point, other, distance) for other in each) for each in others)
        return ratio(b - a, max(a, b)) or 0

    if len(clusters) < 2:
        return None
    return mean(of_point(point, cluster) for cluster in clusters for point in cluster)


def dunn(x, c, noise=None, distance="euclidean"):
    clusters = _clusters(x, c, noise)
    if len(clusters) < 2:
        return None
    between = (pair for a, b in combinations(clusters, 2) for pair in product(a, b))
    gap = min(_distance(*pair, distance) for pair in between)
    width = max(
        _distance(*pair, distance) for cluster in clusters for pair in product(cluster, cluster)
    )
    return inf if gap and not width else ratio(gap, width)


def davies_bouldin(x, c, noise=None):
    clusters = _clusters(x, c, noise)
    centres = [_centre(cluster) for cluster in clusters]
    spreads = [
        mean(_distance(u, centres[i]) for u in cluster) for i, cluster in enumerate(clusters)
    ]
    places = range(len(clusters))
    if len(clusters) < 2:
        return None
    if len(set(centres)) < len(centres):
        return inf
    return mean(
        max((spreads[i] + spreads[j]) / _distance(centres[i], centres[j]) for j in places if j != i)
        for i in places
    )


def _spread(points):
    centre = _centre(points)
    return sum(_squared(point, centre) for point in points)


def inertia(x, c, noise=None):
    clusters = _clusters(x, c, noise)
    return sum(map(_spread, clusters)) if clusters else None


def calinski_harabasz(x, c, noise=None):
    clusters = _clusters(x, c, noise)
    points = [point for cluster in clusters for point in cluster]
    k, n, within = len(clusters), len(points), inertia(x, c, noise)
    if not 1 < k < n:
        return None
    between = _spread(points) - within
    return inf if between and not within else ratio(between * (n - k), within * (k - 1))
