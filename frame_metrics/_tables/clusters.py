"""Several scores of a clustering at once, and each point's silhouette."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._arrays import Floats, sum_by
from frame_metrics._catalog.definition import CLUSTERS, GEOMETRY
from frame_metrics._catalog.metric import Metric
from frame_metrics._catalog.options import checked
from frame_metrics._engines.memory import MemoryRows
from frame_metrics._engines.rows import Rows
from frame_metrics._errors import MetricsError, warn_of_no_effect
from frame_metrics._summaries.geometry import DistancesOf, PointsOf, feature_checks, without_noise
from frame_metrics._summaries.pairs import Distance
from frame_metrics._summaries.plan import Plan
from frame_metrics._summaries.sample import Sample
from frame_metrics._tables.models import Models
from frame_metrics._tables.scores import ScoreTable, as_column
from frame_metrics._terms import summarized, total

GEOMETRY_SCORES = ("silhouette", "davies_bouldin", "dunn", "calinski_harabasz", "inertia")
CLASS_SCORES = ("homogeneity", "completeness", "v_measure", "adjusted_rand")


def cluster_scores(models: Models, metrics: Sequence[Metric], noise: Hashable, pooled: bool) -> Any:
    for metric in metrics:
        if metric._definition.family not in (CLUSTERS, GEOMETRY):
            raise MetricsError(f"{metric.name} is no cluster metric. Ask for it in evaluate.")
    is_geometry = [metric._definition.family is GEOMETRY for metric in metrics]
    if metrics and all(is_geometry) and models.samples[0].given_truth is not None:
        warn_of_no_effect("truth", "none of the metrics compares clusters with classes")
    models = models.with_samples(lambda sample: without_noise(sample, checked("noise", noise)))
    points = [replace(sample, given_truth=None) for sample in models.samples]
    counts = {
        "n_clusters": [Plan(sample, summarized(_ClusterCountOf(sample))) for sample in points],
        "n_noise": [Plan(s, total(1, s.complete & ~s.scope)) for s in models.samples],
    }
    return ScoreTable(models, metrics, total=pooled, counts=counts).result()


def silhouette_samples(models: Models, noise: Hashable, distance: Distance) -> Any:
    if models.names is not None:
        raise MetricsError("silhouette_samples takes one column of clusters. Call it for each.")
    sample = without_noise(models.samples[0], checked("noise", noise))
    checks = sample.checks + feature_checks(sample, "silhouette", checked("distance", distance))
    request = DistancesOf(sample, distance, None, 0, silhouette=True, dunn=False)

    def compute(rows: MemoryRows) -> pl.DataFrame:
        rows.expect(checks=checks)
        values = np.full(rows.length, np.nan)
        values[PointsOf(sample).kept(rows)] = request.of_points(rows)[1].silhouette
        return as_column("silhouette", values).to_frame()

    return models.selection.annotated(compute)


@dataclass(frozen=True)
class _ClusterCountOf:
    sample: Sample

    def compute(self, rows: Rows) -> Floats:
        weight = self.sample.total_weight
        cells = rows.cells((self.sample.pred.alias,), (weight,))
        return sum_by(cells.group, cells.values[weight] > 0, rows.n_groups)
