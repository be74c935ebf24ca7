"""Refuse distances that would take too long, before any is measured."""

from __future__ import annotations

import numpy as np

from frame_metrics._core.arrays import Ints
from frame_metrics._core.errors import MetricsError
from frame_metrics._core.settings import settings

# With up to this many clusters, measuring each row against each centre is never refused.
FEW_CLUSTERS = 1_000
# A distance to a centre takes about as long as this many distances between rows.
CENTRE_COST = 10
_TO_RAISE = "To raise the limit, call fm.config(max_pairwise_rows=...)."


def limit_pairs_of_rows(group_of_row: Ints) -> None:
    largest = np.bincount(group_of_row).max(initial=0)
    if largest > settings.max_pairwise_rows:
        raise MetricsError(
            f"a group has {largest:,} rows, and exact pairwise distances are limited to "
            f"{settings.max_pairwise_rows:,}. Pass sample=20_000, or use the silhouette with "
            f'distance="cosine" or "sqeuclidean", which is exact in linear time. {_TO_RAISE}'
        )


def limit_distances_to_centres(group_of_point: Ints, group_of_cluster: Ints, way_out: str) -> None:
    """For work that measures some points against the centre of every cluster in their group."""
    clusters = np.bincount(group_of_cluster)
    distances = np.bincount(group_of_point).astype(np.float64) * clusters
    most = settings.max_pairwise_rows**2 // CENTRE_COST
    too_many = np.flatnonzero((clusters > FEW_CLUSTERS) & (distances > most))
    if len(too_many):
        raise MetricsError(
            f"a group has {clusters[too_many[0]]:,} clusters, which takes "
            f"{distances[too_many[0]]:,.0f} distances to their centres, and the limit is {most:,}. "
            f"If the column holds ids, pass the clusters instead. Otherwise {way_out}. {_TO_RAISE}"
        )
