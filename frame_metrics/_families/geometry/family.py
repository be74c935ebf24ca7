"""The arguments and options of the metrics of cluster geometry, and how they are planned."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from frame_metrics._core.errors import require_count
from frame_metrics._core.terms import summarized
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.definition import ChosenMetric, Forms, Kind
from frame_metrics._declaration.family import Argument, Example, Family
from frame_metrics._declaration.options import Option, Options, choice, label_option
from frame_metrics._evaluation.inputs import FEATURES
from frame_metrics._evaluation.plan import Plan
from frame_metrics._families.clusters.family import CLUSTER_LABELS, assigned_clusters
from frame_metrics._families.geometry.summaries import (
    CentroidsOf,
    DistancesOf,
    feature_checks,
    without_noise,
)


def _require_sample(name: str, value: object) -> None:
    if value is not None:
        require_count(name, value, 2)


POINTS = Argument(
    "features", FEATURES, "FeaturesSpec", "a list of columns, a selector, or one Array column."
)
NOISE_LABEL = label_option("noise", "a cluster label to leave out, such as -1.")
DISTANCE = choice("distance", "between points.", "euclidean", "sqeuclidean", "manhattan", "cosine")
SAMPLE = Option(
    "sample",
    "int | None",
    "use at most this many rows of each group, drawn at random. For dunn, an upper bound.",
    _require_sample,
)
SEED = Option("seed", "int", "fixes the sample.", partial(require_count, least=0))

FAMILY = Family(
    "geometry",
    (POINTS, CLUSTER_LABELS),
    options=[NOISE_LABEL, DISTANCE, SAMPLE, SEED],
    example=Example({"x": [1, 1, 5, 5], "y": [0, 1, 0, 3], "c": [0, 0, 1, 1]}, (["x", "y"], "c")),
    title="Cluster geometry",
    notes="k is the number of clusters, and n the total weight.",
)


def _plan_centroids(metric: BoundMetric) -> Plan:
    inputs = without_noise(metric.inputs, metric.options["noise"])
    score = summarized(CentroidsOf(inputs), metric.function)
    return Plan(inputs, score, feature_checks(inputs, metric.name))


def _plan_distances(metric: BoundMetric) -> Plan:
    options, wanted = metric.options, metric.shared_work
    inputs = without_noise(metric.inputs, options["noise"])
    request = DistancesOf(
        inputs,
        options["distance"],
        most_rows=options["sample"],
        seed=options["seed"],
        silhouette="silhouette" in wanted,
        dunn="dunn" in wanted,
    )
    checks = feature_checks(inputs, metric.name, options["distance"])
    return Plan(inputs, summarized(request, metric.function), checks)


def _with_equal_options(metric: ChosenMetric, together: Sequence[ChosenMetric]) -> frozenset[str]:
    """The metrics that can share one pass over the pairs with this one."""
    return frozenset(other.definition.name for other in together if other.options == metric.options)


def _idle_seed(options: Options, forms: Forms) -> dict[str, str]:
    return {"seed": "draws no rows without sample="} if options["sample"] is None else {}


# Functions of `Centroids`, and of `Distances`.
centroid_metric = Kind(FAMILY, _plan_centroids, {"noise": None}, estimator_output=assigned_clusters)
distance_metric = Kind(
    FAMILY,
    _plan_distances,
    {"noise": None, "distance": "euclidean", "sample": None, "seed": 0},
    _idle_seed,
    shared_work=_with_equal_options,
    estimator_output=assigned_clusters,
)
