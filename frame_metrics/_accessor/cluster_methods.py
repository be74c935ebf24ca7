"""The scores of a clustering, of each of its clusters and of each of its points."""

from __future__ import annotations

from collections.abc import Hashable

from frame_metrics._accessor.base import Frame, OnFrame, Score
from frame_metrics._accessor.types import (
    By,
    ColumnSpec,
    Distance,
    FeaturesSpec,
    MetricsSpec,
    Missing,
    ModelsSpec,
    Total,
)
from frame_metrics._catalog.resolve import resolve


class ClusterMethods(OnFrame[Frame, Score]):
    def cluster_scores(
        self,
        features: FeaturesSpec,
        cluster: ModelsSpec,
        truth: ColumnSpec = None,
        metrics: MetricsSpec | None = None,
        *,
        by: By = None,
        weight: ColumnSpec = None,
        total: Total = False,
        missing: Missing = "drop",
        noise: Hashable = None,
        distance: Distance = "euclidean",
        sample: int | None = None,
        seed: int = 0,
        model: ColumnSpec = None,
    ) -> Frame:
        """Scores of one clustering, or of several, such as one for each k.

        Args:
            features: a list of columns, a selector, or one Array column of embeddings.
            cluster: the cluster labels, or a list or a {name: column} mapping of them.
            truth: known classes to compare the clusters with.
            metrics: by default silhouette, davies_bouldin, dunn, calinski_harabasz and inertia,
                and with a truth also homogeneity, completeness, v_measure and adjusted_rand.
            noise: a cluster label to leave out of every score, such as -1.
            distance: for silhouette and dunn.
            sample: for silhouette and dunn, use at most this many rows of each group. That
                estimates the silhouette, but gives only an upper bound of dunn.
            seed: fixes the sample.

        `by`, `weight`, `total`, `missing` and `model` are as in `evaluate`.

        Returns:
            `[*by, is_total, model, n, n_missing, n_clusters, n_noise, *metrics]`.

        Examples:
            >>> df = pl.DataFrame({"x": [0, 1, 4, 5, 30], "c": [0, 0, 1, 1, -1]})
            >>> df.metrics.cluster_scores(["x"], "c", metrics=["dunn"], noise=-1).to_dicts()
            [{'n': 4, 'n_missing': 0, 'n_clusters': 2, 'n_noise': 1, 'dunn': 3.0}]
        """
        from frame_metrics._tables import clusters

        if metrics is None:
            metrics = clusters.default_scores(has_truth=truth is not None)
        # An option left at its default was not asked for, and may go unused.
        given_distance = None if distance == "euclidean" else distance
        chosen = resolve(metrics, distance=given_distance, sample=sample, seed=seed or None)
        models = self._clusterings(features, cluster, truth, by, weight, missing, model)
        return clusters.cluster_scores(models, chosen, noise, total)

    def silhouette_samples(
        self,
        features: FeaturesSpec,
        cluster: ColumnSpec,
        *,
        by: By = None,
        weight: ColumnSpec = None,
        missing: Missing = "drop",
        noise: Hashable = None,
        distance: Distance = "euclidean",
    ) -> Frame:
        """The input rows with a `silhouette` column, null for rows that are left out.

        The arguments are as in `cluster_scores`.

        Examples:
            >>> df = pl.DataFrame({"x": [0, 1, 5], "c": [0, 0, 1]})
            >>> df.metrics.silhouette_samples(["x"], "c")["silhouette"].to_list()
            [0.8, 0.75, 0.0]
        """
        from frame_metrics._tables import clusters

        models = self._clusterings(features, cluster, None, by, weight, missing)
        return clusters.silhouette_samples(models, noise, distance)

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
        return cluster_summary(models, noise, distance, sample, seed)
