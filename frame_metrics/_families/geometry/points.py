"""The rows of a cluster metric as arrays, and the clusters that occur in them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from frame_metrics._core.arrays import Floats, Ints, edges_of, sum_by
from frame_metrics._kernels.threads import thread_count


@dataclass(frozen=True)
class Points:
    """Labelled points. Missing, noise and zero-weight rows are already removed."""

    # (rows, features), finite, in C or Fortran order. There may be no rows.
    features: Floats
    # Codes below `n_groups`, in any order. A group may have no rows.
    group: Ints
    n_groups: int
    # Codes below `n_labels`, shared by all groups. A group may lack some.
    cluster: Ints
    n_labels: int
    # All above zero, or None if every row weighs 1.
    weight: Floats | None

    @cached_property
    def clusters(self) -> Clusters:
        keys = self.cluster if self.n_groups == 1 else self.group * self.n_labels + self.cluster
        if self.n_groups * self.n_labels <= 4 * len(keys):
            counts = np.bincount(keys)
            occurring = np.flatnonzero(counts)
            size = counts[occurring]
            of_row = keys if counts.all() else (np.cumsum(counts > 0) - 1)[keys]
        else:
            occurring, of_row, size = np.unique(keys, return_inverse=True, return_counts=True)
        group = occurring // max(self.n_labels, 1)
        weight = size if self.weight is None else sum_by(of_row, self.weight, len(size))
        return Clusters(
            of_row=of_row.astype(np.int64, copy=False),
            group=group.astype(np.int64, copy=False),
            key=occurring,
            size=size,
            weight=weight.astype(np.float64),
        )


@dataclass(frozen=True)
class Clusters:
    """Each (group, cluster) that has rows, numbered in that order."""

    # The number of each row's cluster. The other fields have an entry for each cluster.
    of_row: Ints
    group: Ints
    # A rising number that stands for its group and its label together.
    key: Ints
    # Its count of rows, and their total weight.
    size: Ints
    weight: Floats


def group_runs(group: Ints) -> tuple[Ints, Ints]:
    """For each of these sorted codes, where its run of equals starts and where it ends."""
    bounds = edges_of(np.bincount(group))
    return bounds[group], bounds[group + 1]


def even_tasks(costs: Floats, most: float) -> list[tuple[int, int]]:
    """Cut a sequence into runs of like cost: several for each thread, and about `most` at most."""
    total = np.cumsum(costs)
    if not len(total):
        return []
    share = min(max(total[-1] / (8 * thread_count()), most / 100), most)
    inner = np.searchsorted(total, np.arange(share, total[-1], share))
    return list(pairwise(np.unique(np.concatenate([[0], inner, [len(total)]])).tolist()))
