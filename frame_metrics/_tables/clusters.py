"""Several scores of a clustering at once, and each point's silhouette."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats, sum_by
from frame_metrics._core.errors import MetricsError
from frame_metrics._core.terms import summarized, total
from frame_metrics._declaration.definition import ChosenMetric
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import TRUTH, Inputs
from frame_metrics._evaluation.plan import Plan
from frame_metrics._families.clusters import metrics as against_classes
from frame_metrics._families.clusters.family import CLUSTER_LABELS
from frame_metrics._families.geometry import metrics as geometry
from frame_metrics._families.geometry.family import DISTANCE, NOISE_LABEL
from frame_metrics._families.geometry.pairs import Distance
from frame_metrics._families.geometry.summaries import (
    DistancesOf,
    PointsOf,
    feature_checks,
    without_noise,
)
from frame_metrics._tables.kind import TableKind
from frame_metrics._tables.models import Models
from frame_metrics._tables.scores import ScoreTable, as_column
from frame_metrics._tables.totals import Total

CLUSTER_SCORES = TableKind(
    "cluster_scores",
    "[is_total level model] n [n_missing] n_clusters n_noise <metrics>",
    across="model",
)


def default_scores(*, has_truth: bool) -> tuple[str, ...]:
    return geometry.IN_CLUSTER_SCORES + (against_classes.IN_CLUSTER_SCORES if has_truth else ())


def cluster_scores(
    models: Models, metrics: Sequence[ChosenMetric], noise: Hashable, pooled: Total
) -> Any:
    for metric in metrics:
        if CLUSTER_LABELS not in metric.definition.family.arguments:
            raise MetricsError(f"{metric.name} is no cluster metric. Ask for it in evaluate.")
    models = models.with_inputs(lambda inputs: without_noise(inputs, NOISE_LABEL.read(noise)))
    points = [inputs.without(TRUTH) for inputs in models.inputs]
    counts = {
        "n_clusters": [[Plan(inputs, summarized(_ClusterCountOf(inputs)))] for inputs in points],
        "n_noise": [[Plan(one, total(1, one.complete & ~one.scope))] for one in models.inputs],
    }
    return ScoreTable(models, metrics, total=pooled, counts=counts).result()


def silhouette_samples(models: Models, noise: Hashable, distance: Distance) -> Any:
    if models.names is not None:
        raise MetricsError("silhouette_samples takes one column of clusters. Call it for each.")
    inputs = without_noise(models.inputs[0], NOISE_LABEL.read(noise))
    checks = inputs.checks + feature_checks(inputs, "silhouette", DISTANCE.read(distance))
    request = DistancesOf(inputs, distance, None, 0, silhouette=True, dunn=False)

    def compute(rows: Rows) -> pl.DataFrame:
        evaluation = Evaluation.of_rows(rows)
        evaluation.schedule(checks=checks)
        values = np.full(rows.length, np.nan)
        values[PointsOf(inputs).kept(rows)] = request.of_points(evaluation)[1].silhouette
        return as_column("silhouette", values).to_frame()

    return models.selection.annotated(compute, pl.Schema({"silhouette": pl.Float64}))


@dataclass(frozen=True)
class _ClusterCountOf:
    inputs: Inputs

    def compute(self, evaluation: Evaluation) -> Floats:
        weight = self.inputs.total_weight
        cells = evaluation.cells((self.inputs.pred.alias,), (weight,))
        return sum_by(cells.group, cells.values[weight] > 0, evaluation.n_groups)
