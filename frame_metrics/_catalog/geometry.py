"""Metrics of how compact and how separate clusters are."""

from __future__ import annotations

from dataclasses import replace
from math import inf

import numpy as np

from frame_metrics._arrays import Floats
from frame_metrics._catalog.definition import GEOMETRY, Declare, Definition, Options
from frame_metrics._errors import MetricsError
from frame_metrics._summaries.centroids import Centroids
from frame_metrics._summaries.geometry import (
    CentroidsOf,
    Distances,
    DistancesOf,
    feature_checks,
    without_noise,
)
from frame_metrics._summaries.plan import Formula, Plan
from frame_metrics._summaries.sample import Sample
from frame_metrics._terms import summarized

ONE_CLUSTER = "there is one cluster"


def _points(definition: Definition, sample: Sample, options: Options) -> Sample:
    if not sample.features:
        raise MetricsError(f"{definition.name} needs features. Ask for it in cluster_scores.")
    return without_noise(replace(sample, given_truth=None), options["noise"])


def _plan_of_centroids(definition: Definition, sample: Sample, options: Options) -> Plan:
    sample = _points(definition, sample, options)
    formula = Formula(CentroidsOf(sample), definition.function)
    return Plan(sample, summarized(formula), feature_checks(sample, definition.name))


def _plan_of_distances(definition: Definition, sample: Sample, options: Options) -> Plan:
    sample = _points(definition, sample, options)
    # Metrics that make the same request share one pass over the pairs.
    wanted = options.get("together", {definition.name})
    distance, most_rows, seed = options["distance"], options["sample"], options["seed"]
    request = DistancesOf(
        sample, distance, most_rows, seed, "silhouette" in wanted, "dunn" in wanted
    )
    checks = feature_checks(sample, definition.name, distance)
    return Plan(sample, summarized(Formula(request, definition.function)), checks)


def _idle_options(options: Options, has_class_scores: bool) -> dict[str, str]:
    return {"seed": "draws no rows without sample="} if options["sample"] is None else {}


centroid_metric = Declare(GEOMETRY, _plan_of_centroids, noise=None)
distance_metric = Declare(
    GEOMETRY,
    _plan_of_distances,
    _idle_options,
    noise=None,
    distance="euclidean",
    sample=None,
    seed=0,
)


@distance_metric(
    direction="maximize",
    range=(-1, 1),
    formula="mean((b − a) / max(a, b)), with mean distances a to its own and b to the next cluster",
    no_answer=ONE_CLUSTER,
)
def silhouette(distances: Distances) -> Floats:
    """How much nearer points are to their own cluster than to the next. A lone point scores 0."""
    assert distances.mean_silhouette is not None
    return distances.mean_silhouette


@centroid_metric(
    direction="minimize",
    range=(0, inf),
    formula="mean over clusters of max (sᵢ + sⱼ) / dᵢⱼ",
    no_answer=ONE_CLUSTER,
)
def davies_bouldin(centroids: Centroids) -> Floats:
    """How like its most similar cluster each cluster is. Coincident centroids make it infinite."""
    return centroids.worst_similarity()


@distance_metric(
    direction="maximize",
    range=(0, inf),
    formula="least distance between clusters / greatest diameter",
    no_answer="there is one cluster, or both distances are zero",
)
def dunn(distances: Distances) -> Floats:
    """Dunn index: the narrowest gap between clusters, against the widest cluster."""
    assert distances.separation is not None
    assert distances.diameter is not None
    return distances.separation / distances.diameter


@centroid_metric(
    direction="maximize",
    range=(0, inf),
    formula="(between / (k − 1)) / (within / (n − k))",
    no_answer="there is one cluster, or as many clusters as rows",
)
def calinski_harabasz(centroids: Centroids) -> Floats:
    """The variance between clusters over the variance within them."""
    k, n = centroids.n_clusters(), centroids.total_weight()
    quotient = centroids.between() * (n - k) / (centroids.inertia() * (k - 1))
    return np.where((k > 1) & (n > k), quotient, np.nan)


@centroid_metric(direction="minimize", range=(0, inf), formula="Σ |x − its centroid|²")
def inertia(centroids: Centroids) -> Floats:
    """The sum of squared distances to the centroids, which k-means minimizes."""
    return centroids.inertia()
