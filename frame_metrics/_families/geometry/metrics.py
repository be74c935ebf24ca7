"""Metrics of how compact and how separate clusters are."""

from __future__ import annotations

from functools import partial
from math import inf

import numpy as np

from frame_metrics._core.arrays import Floats
from frame_metrics._declaration.intervals import NoInterval
from frame_metrics._declaration.slices import NoSlices
from frame_metrics._families.geometry.centroids import Centroids
from frame_metrics._families.geometry.family import centroid_metric, distance_metric
from frame_metrics._families.geometry.summaries import Distances

# The metrics that `cluster_scores` shows.
IN_CLUSTER_SCORES = ("silhouette", "davies_bouldin", "dunn", "calinski_harabasz", "inertia")

ONE_CLUSTER = "there is one cluster"

FITTED_TO_THESE_ROWS = NoInterval(
    "the clusters were fitted to these rows, and a row drawn twice is at distance 0 from itself. "
    "To see how stable the score is, cluster several subsamples anew and score each."
)
NOT_A_MEAN = NoSlices(instead="mae, accuracy or log_loss")

centroid_score = partial(centroid_metric, interval=FITTED_TO_THESE_ROWS, slices=NOT_A_MEAN)
distance_score = partial(distance_metric, interval=FITTED_TO_THESE_ROWS, slices=NOT_A_MEAN)


@distance_score(
    direction="maximize",
    range=(-1, 1),
    formula="mean((b − a) / max(a, b)), with mean distances a to its own and b to the next cluster",
    no_answer=ONE_CLUSTER,
    example=0.543,
)
def silhouette(distances: Distances) -> Floats:
    """How much nearer points are to their own cluster than to the next. A lone point scores 0."""
    assert distances.mean_silhouette is not None
    return distances.mean_silhouette


@centroid_score(
    direction="minimize",
    range=(0, inf),
    formula="mean over clusters of max (sᵢ + sⱼ) / dᵢⱼ",
    no_answer=ONE_CLUSTER,
    elsewhere=("dbi",),
    example=0.485,
)
def davies_bouldin(centroids: Centroids) -> Floats:
    """How like its most similar cluster each cluster is. Coincident centroids make it infinite."""
    return centroids.worst_similarity()


@distance_score(
    direction="maximize",
    range=(0, inf),
    formula="least distance between clusters / greatest diameter",
    no_answer="there is one cluster, or both distances are zero",
    elsewhere=("dunn_index",),
    example=1.333,
)
def dunn(distances: Distances) -> Floats:
    """Dunn index: the narrowest gap between clusters, against the widest cluster."""
    assert distances.separation is not None
    assert distances.diameter is not None
    return distances.separation / distances.diameter


@centroid_score(
    direction="maximize",
    range=(0, inf),
    formula="(between / (k − 1)) / (within / (n − k))",
    no_answer="there is one cluster, or as many clusters as rows",
    elsewhere=("variance_ratio",),
    example=6.8,
)
def calinski_harabasz(centroids: Centroids) -> Floats:
    """The variance between clusters over the variance within them."""
    k, n = centroids.n_clusters(), centroids.total_weight()
    quotient = centroids.between() * (n - k) / (centroids.inertia() * (k - 1))
    return np.where((k > 1) & (n > k), quotient, np.nan)


@centroid_score(
    direction="minimize",
    range=(0, inf),
    formula="Σ |x − its centroid|²",
    elsewhere=("wcss",),
    example=5,
)
def inertia(centroids: Centroids) -> Floats:
    """The sum of squared distances to the centroids, which k-means minimizes."""
    return centroids.inertia()
