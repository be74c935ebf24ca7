"""From a call's rows to points in clusters, and the summaries of their distances."""

from __future__ import annotations

import operator
from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np

from frame_metrics._core.arrays import Array, Floats, Ints, sum_by
from frame_metrics._core.errors import warn
from frame_metrics._core.terms import combine, matches
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.checks import Forbid, finite, require_numbers
from frame_metrics._evaluation.evaluation import Check, Evaluation, SummaryOfRows
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._families.geometry.centroids import Centroids, centroids
from frame_metrics._families.geometry.limits import limit_distances_to_centres, limit_pairs_of_rows
from frame_metrics._families.geometry.pairs import Distance, Pairs, is_linear, pairs
from frame_metrics._families.geometry.points import Points
from frame_metrics._families.labels.rules import no_fractions, require_labels, require_same_kind

WITHOUT_ROWS = (
    'The silhouette with distance="sqeuclidean" or "cosine" and no sample= runs there, as do '
    "davies_bouldin, calinski_harabasz and inertia."
)


def without_noise(inputs: Inputs, noise: Hashable) -> Inputs:
    require_labels(inputs.pred)
    if noise is None:
        return inputs
    require_same_kind(inputs.pred, noise, "noise")
    return replace(inputs, scope=~matches(inputs.pred.alias, noise))


def feature_checks(inputs: Inputs, purpose: str, distance: str = "euclidean") -> tuple[Check, ...]:
    for feature in inputs.features:
        require_numbers(feature, purpose)
    checks: list[Check] = [finite(feature, inputs.used, "a feature") for feature in inputs.features]
    checks += no_fractions(inputs, inputs.pred, "The features come first, and then the clusters.")
    if distance == "cosine":
        is_zero = combine(operator.and_, [feature.number.eq(0) for feature in inputs.features])
        message = (
            "and every other feature are 0 in a row, which has no direction for a cosine distance. "
            "Filter such rows out, or choose another distance."
        )
        checks.append(Forbid(inputs.features[0], is_zero & inputs.used, message))
    return tuple(checks)


@dataclass(frozen=True)
class PointsOf:
    inputs: Inputs

    def compute(self, evaluation: Evaluation) -> Points:
        rows = evaluation.rows("the distances between points", WITHOUT_ROWS)
        kept = self.kept(rows)
        clusters, labels = rows.coded(self.inputs.pred.alias)
        return Points(
            features=np.array([rows.floats(f.number)[kept] for f in self.inputs.features]).T,
            group=rows.group_codes[kept],
            n_groups=rows.n_groups,
            cluster=clusters[kept],
            n_labels=len(labels),
            weight=rows.floats(self.inputs.row_weight)[kept] if self.inputs.weight else None,
        )

    def kept(self, rows: Rows) -> Array | slice:
        used = rows.values(self.inputs.used)
        return slice(None) if used.all() else used


@dataclass(frozen=True)
class CentroidsOf(SummaryOfRows):
    inputs: Inputs

    def compute(self, evaluation: Evaluation) -> Centroids:
        return centroids(evaluation.summary(PointsOf(self.inputs)))


@dataclass(frozen=True)
class Distances:
    """A value for each group. A field that no metric asked for is None."""

    mean_silhouette: Floats | None
    separation: Floats | None
    diameter: Floats | None
    # For each (group, cluster) that has weight. NaN for one that a sample misses.
    cluster_silhouette: Floats | None


@dataclass(frozen=True)
class DistancesOf(SummaryOfRows):
    inputs: Inputs
    distance: Distance
    most_rows: int | None
    seed: int
    silhouette: bool
    dunn: bool

    def compute(self, evaluation: Evaluation) -> Distances:
        points, found = self.of_points(evaluation)
        mean = by_cluster = None
        if found.silhouette is not None:
            weight = 1.0 if points.weight is None else points.weight
            with np.errstate(invalid="ignore"):
                mean = sum_by(points.group, weight * found.silhouette, points.n_groups)
                mean /= sum_by(points.group, points.weight, points.n_groups)
                every_point = evaluation.summary(PointsOf(self.inputs))
                by_cluster = _cluster_means(found.silhouette, points, every_point)
        return Distances(mean, found.separation, found.diameter, by_cluster)

    def of_points(self, evaluation: Evaluation) -> tuple[Points, Pairs]:
        points = evaluation.summary(PointsOf(self.inputs))
        if self.most_rows is not None:
            if self.dunn and np.bincount(points.group).max(initial=0) > self.most_rows:
                warn(
                    f"dunn of {self.most_rows:,} sampled rows is only an upper bound, often many "
                    "times the exact value: a sample misses the closest and the furthest pairs. "
                    "Ask for dunn without sample=, or leave it out of the metrics."
                )
            points = _drawn(points, self.most_rows, self.seed)
        if is_linear(self.distance, dunn=self.dunn):
            limit_distances_to_centres(points.group, points.clusters.group, "pass sample=20_000")
        else:
            limit_pairs_of_rows(points.group)
        return points, pairs(points, self.distance, silhouette=self.silhouette, dunn=self.dunn)


def _cluster_means(values: Floats, drawn: Points, every_point: Points) -> Floats:
    """The mean value of the drawn points, in each cluster of all the points."""
    sampled, clusters = drawn.clusters, every_point.clusters
    weighted = values if drawn.weight is None else values * drawn.weight
    means = np.full(len(clusters.key), np.nan)
    places = np.searchsorted(clusters.key, sampled.key)
    means[places] = sum_by(sampled.of_row, weighted, len(sampled.key)) / sampled.weight
    return means


def _drawn(points: Points, most: int, seed: int) -> Points:
    """At most `most` rows of each group, drawn by a hash of their values, in whatever order."""
    lot = np.full(len(points.group), seed % 2**64, np.uint64)
    for feature in points.features.T:
        lot = _mixed(lot ^ (feature + 0.0).view(np.uint64))
    weight = np.zeros(len(lot)) if points.weight is None else points.weight
    order = np.lexsort((weight, points.cluster, lot, points.group))
    group, lot = points.group[order], lot[order]
    # Equal points would otherwise be drawn all together or not at all.
    is_new = (np.diff(group, prepend=-1) != 0) | (lot != np.roll(lot, 1))
    lot = _mixed(lot + _places(np.cumsum(is_new)).astype(np.uint64))
    kept = order[np.lexsort((lot, group))][_places(group) < most]
    return replace(
        points,
        features=points.features[kept],
        group=points.group[kept],
        cluster=points.cluster[kept],
        weight=None if points.weight is None else points.weight[kept],
    )


def _places(rising: Ints) -> Ints:
    """Each value's place among its equals."""
    return np.arange(len(rising)) - np.searchsorted(rising, rising)


def _mixed(bits: Array) -> Array:
    """SplitMix64. polars' hash may change between its versions."""
    bits = bits + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
