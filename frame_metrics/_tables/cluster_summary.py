"""A row for each cluster: its size, how well it stands apart, and its commonest class."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._core.arrays import sum_by
from frame_metrics._core.columns import GROUP
from frame_metrics._core.errors import warn_of_no_effect
from frame_metrics._evaluation.evaluation import Check, Evaluation
from frame_metrics._evaluation.inputs import TRUTH, Inputs
from frame_metrics._families.geometry.family import DISTANCE, NOISE_LABEL, SAMPLE, SEED
from frame_metrics._families.geometry.pairs import Distance
from frame_metrics._families.geometry.summaries import (
    CentroidsOf,
    DistancesOf,
    feature_checks,
    without_noise,
)
from frame_metrics._families.labels.rules import no_fractions, require_labels
from frame_metrics._tables.kind import TableKind
from frame_metrics._tables.models import Models
from frame_metrics._tables.scores import as_column

CLUSTER_SUMMARY = TableKind(
    "cluster_summary",
    "[model] cluster n share silhouette [spread nearest label purity]",
    labels=["model", "cluster"],
    answers=["nearest", "label"],
)


def cluster_summary(
    models: Models, noise: Hashable, distance: Distance, sample: int | None, seed: int
) -> Any:
    distance, sample, seed = DISTANCE.read(distance), SAMPLE.read(sample), SEED.read(seed)
    if seed and sample is None:
        warn_of_no_effect("seed", "cluster_summary draws no rows without sample=")
    models = models.with_inputs(lambda inputs: without_noise(inputs, NOISE_LABEL.read(noise)))
    checks = [check for inputs in models.inputs for check in _checks(inputs, distance)]
    dtypes = [inputs.pred.dtype for inputs in models.inputs]
    # The labels of all clusterings share one column.
    as_text = len(set(dtypes)) > 1 and not all(dtype.is_numeric() for dtype in dtypes)

    def compute(evaluation: Evaluation, inputs: Inputs) -> pl.DataFrame:
        evaluation.schedule(checks=checks)
        # A row without a class still has its place in the cluster.
        points = inputs.without(TRUTH)
        distances = DistancesOf(points, distance, sample, seed, silhouette=True, dunn=False)
        table = _geometry(evaluation, distances)
        if TRUTH in models.given:
            classes = _commonest_classes(evaluation, inputs)
            table = table.join(classes, [GROUP, "cluster"], "left", maintain_order="left")
        return table.cast({"cluster": pl.String, "nearest": pl.String}) if as_text else table

    return models.table(compute)


def _checks(inputs: Inputs, distance: Distance) -> tuple[Check, ...]:
    points = inputs.without(TRUTH)
    checks = points.checks + feature_checks(points, "cluster_summary", distance)
    if inputs.given(TRUTH) is None:
        return checks
    require_labels(inputs.truth)
    hint = "The truth must be classes, so bin it first."
    return checks + inputs.checks + no_fractions(inputs, inputs.truth, hint)


def _geometry(evaluation: Evaluation, request: DistancesOf) -> pl.DataFrame:
    """The cells that have weight are the clusters of both summaries, in the same order."""
    points = request.inputs
    silhouette = evaluation.summary(request).cluster_silhouette
    assert silhouette is not None
    centroids = evaluation.summary(CentroidsOf(points))
    cells = evaluation.cells((points.pred.alias,), (points.n, points.total_weight))
    kept = np.flatnonzero(cells.values[points.total_weight] > 0)
    group, labels, weight = cells.group[kept], cells.keys[0].gather(kept), centroids.weight
    nearest = pl.Series(centroids.nearest())
    return pl.DataFrame(
        [
            pl.Series(GROUP, group, pl.Int64),
            labels.alias("cluster"),
            pl.Series("n", cells.values[points.n][kept].astype(np.int64)),
            as_column("share", weight / sum_by(group, weight, evaluation.n_groups)[group]),
            as_column("silhouette", silhouette),
            as_column("spread", centroids.distance / weight),
            labels.gather(nearest.set(nearest < 0, None)).alias("nearest"),
        ]
    )


def _commonest_classes(evaluation: Evaluation, inputs: Inputs) -> pl.DataFrame:
    """Cells come in the order of their labels, so the first of equally common classes wins."""
    cells = evaluation.cells((inputs.pred.alias, inputs.truth.alias), (inputs.total_weight,))
    table = pl.DataFrame(
        {
            GROUP: pl.Series(cells.group, dtype=pl.Int64),
            "cluster": cells.keys[0],
            "label": cells.keys[1],
            "weight": cells.values[inputs.total_weight],
        }
    )
    weight = pl.col("weight")
    return (
        table.filter(weight > 0)
        .group_by(GROUP, "cluster")
        .agg(pl.col("label").get(weight.arg_max()), purity=weight.max() / weight.sum())
    )
