"""From a call's rows to points in clusters, and the summaries of their distances."""

from __future__ import annotations

import operator
from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np

from frame_metrics._arrays import Array, Floats, Ints, sum_by
from frame_metrics._engines.memory import MemoryRows
from frame_metrics._engines.rows import Check, Rows
from frame_metrics._errors import MetricsError, warn
from frame_metrics._settings import settings
from frame_metrics._summaries.centroids import Centroids, centroids
from frame_metrics._summaries.checks import Forbid, finite, require_numbers
from frame_metrics._summaries.labels import no_fractions, require_labels, require_same_kind
from frame_metrics._summaries.pairs import Distance, Pairs, is_linear, pairs
from frame_metrics._summaries.points import Points
from frame_metrics._summaries.sample import Sample
from frame_metrics._terms import combine, matches


def without_noise(sample: Sample, noise: Hashable) -> Sample:
    require_labels(sample.pred)
    if noise is None:
        return sample
    require_same_kind(sample.pred, noise, "noise")
    return replace(sample, scope=~matches(sample.pred.alias, noise))


def feature_checks(sample: Sample, purpose: str, distance: str = "euclidean") -> tuple[Check, ...]:
    for feature in sample.features:
        require_numbers(feature, purpose)
    checks: list[Check] = [finite(feature, sample.used, "a feature") for feature in sample.features]
    checks += no_fractions(sample, sample.pred, "The features come first, and then the clusters.")
    if distance == "cosine":
        is_zero = combine(operator.and_, [feature.number.eq(0) for feature in sample.features])
        message = (
            "and every other feature are 0 in a row, which has no direction for a cosine distance. "
            "Filter such rows out, or choose another distance."
        )
        checks.append(Forbid(sample.features[0], is_zero & sample.used, message))
    return tuple(checks)


@dataclass(frozen=True)
class PointsOf:
    sample: Sample

    def compute(self, rows: Rows) -> Points:
        held = rows.in_memory("the distances between points")
        kept = self.kept(held)
        clusters, labels = held.coded(self.sample.pred.alias)
        return Points(
            features=np.array([held.floats(f.number)[kept] for f in self.sample.features]).T,
            group=held.group_codes[kept],
            n_groups=held.n_groups,
            cluster=clusters[kept],
            n_labels=len(labels),
            weight=held.floats(self.sample.row_weight)[kept] if self.sample.weight else None,
        )

    def kept(self, rows: MemoryRows) -> Array | slice:
        used = rows.values(self.sample.used)
        return slice(None) if used.all() else used


@dataclass(frozen=True)
class CentroidsOf:
    sample: Sample

    def compute(self, rows: Rows) -> Centroids:
        return centroids(rows.summary(PointsOf(self.sample)))


@dataclass(frozen=True)
class Distances:
    """For each group, where it was asked for."""

    mean_silhouette: Floats | None
    separation: Floats | None
    diameter: Floats | None


@dataclass(frozen=True)
class DistancesOf:
    sample: Sample
    distance: Distance
    most_rows: int | None
    seed: int
    silhouette: bool
    dunn: bool

    def compute(self, rows: Rows) -> Distances:
        points, found = self.of_points(rows)
        mean = None
        if found.silhouette is not None:
            weight = 1.0 if points.weight is None else points.weight
            with np.errstate(invalid="ignore"):
                mean = sum_by(points.group, weight * found.silhouette, points.n_groups)
                mean /= sum_by(points.group, points.weight, points.n_groups)
        return Distances(mean, found.separation, found.diameter)

    def of_points(self, rows: Rows) -> tuple[Points, Pairs]:
        points = rows.summary(PointsOf(self.sample))
        if self.most_rows is not None:
            if self.dunn and np.bincount(points.group).max(initial=0) > self.most_rows:
                warn(
                    f"dunn of {self.most_rows:,} sampled rows is only an upper bound, often many "
                    "times the exact value: a sample misses the closest and the furthest pairs. "
                    "Ask for dunn without sample=, or leave it out of the metrics."
                )
            points = _drawn(points, self.most_rows, self.seed)
        largest = np.bincount(points.group).max(initial=0)
        if largest > settings.max_pairwise_rows and not is_linear(self.distance, dunn=self.dunn):
            raise MetricsError(
                f"a group has {largest:,} rows, and exact pairwise distances are limited to "
                f"{settings.max_pairwise_rows:,}. Pass sample=20_000, or use the silhouette with "
                'distance="cosine" or "sqeuclidean", which is exact in linear time. '
                "To raise the limit, call fm.config(max_pairwise_rows=...)."
            )
        return points, pairs(points, self.distance, silhouette=self.silhouette, dunn=self.dunn)


def _drawn(points: Points, most: int, seed: int) -> Points:
    """At most so many rows of each group, drawn by a hash of their values, not their order."""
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
    """SplitMix64. polars' own hash may change between its versions."""
    bits = bits + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
