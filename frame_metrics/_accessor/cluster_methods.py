"""The table with a row for each cluster."""

from __future__ import annotations

from collections.abc import Hashable
from typing import cast

from frame_metrics._accessor.base import Frame, OnFrame, Score
from frame_metrics._accessor.types import (
    By,
    ColumnSpec,
    Distance,
    FeaturesSpec,
    Missing,
    ModelsSpec,
)


class ClusterMethods(OnFrame[Frame, Score]):
    def cluster_summary(
        self,
        features: FeaturesSpec,
        cluster: ModelsSpec,
        truth: ColumnSpec = None,
        *,
        by: By = None,
        weight: ColumnSpec = None,
        missing: Missing = "drop",
        noise: Hashable = None,
        distance: Distance = "euclidean",
        sample: int | None = None,
        seed: int = 0,
        model: ColumnSpec = None,
    ) -> Frame:
        """A row for each cluster, to see which are small, loose or hard to tell from another.

        The arguments are as in `cluster_scores`. `distance` and `sample` bear on the silhouette
        alone: the other columns use all rows, and Euclidean distances.

        Returns:
            `[*by, model, cluster, n, share, silhouette, spread, nearest]`, and with a truth
            `label, purity`. `spread` is the mean distance to the centroid, `nearest` the cluster
            with the closest centroid, `label` the commonest class and `purity` its share.

        Examples:
            >>> df = pl.DataFrame({"x": [0, 2, 10, 14, 30], "c": [0, 0, 1, 1, 2]})
            >>> df.metrics.cluster_summary(["x"], "c").select("cluster", "spread", "nearest").rows()
            [(0, 1.0, 1), (1, 2.0, 0), (2, 0.0, 1)]
        """
        from frame_metrics._tables.cluster_summary import cluster_summary

        models = self._clusterings(features, cluster, truth, by, weight, missing, model)
        return cast(Frame, cluster_summary(models, noise, distance, sample, seed))
