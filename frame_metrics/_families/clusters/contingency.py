"""The sparse table of classes against clusters, with its entropies and pair counts."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from frame_metrics._core.arrays import Floats, Ints, expanded, sum_by
from frame_metrics._core.terms import where
from frame_metrics._engines.factorize import combine_codes, factorize
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import Inputs

TERMS_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class Partition:
    """The parts of each group, such as its classes or its clusters. They are sorted by group."""

    n_groups: int
    group: Ints
    weight: Floats
    # The part of weight² that pairs a row with itself. Without it, 3 rows make 3 × 2 pairs.
    self_pairs: Floats

    def sum(self, values: Floats | None) -> Floats:
        return sum_by(self.group, values, self.n_groups)

    @cached_property
    def total(self) -> Floats:
        return self.sum(self.weight)

    @cached_property
    def count(self) -> Floats:
        return self.sum(None)

    @cached_property
    def entropy(self) -> Floats:
        return self.sum(self.weight * np.log(self.total[self.group] / self.weight)) / self.total

    @cached_property
    def pairs(self) -> Floats:
        """Ordered pairs of rows in the same part."""
        return self.sum(self.weight**2 - self.self_pairs)

    def merged(self, codes: Ints, group: Ints) -> Partition:
        sums = (sum_by(codes, values, len(group)) for values in (self.weight, self.self_pairs))
        return Partition(self.n_groups, group, *sums)


class Contingency:
    def __init__(self, cells: Partition, classes: Ints, clusters: Ints) -> None:
        """`classes` and `clusters` hold the label of each cell, as a code."""
        self.cells = cells
        self._class_of, self.classes = self._margin(classes)
        self._cluster_of, self.clusters = self._margin(clusters)

    def _margin(self, labels: Ints) -> tuple[Ints, Partition]:
        codes, (group, _) = combine_codes(
            [(self.cells.group, self.cells.n_groups), (labels, labels.max(initial=0) + 1)]
        )
        return codes, self.cells.merged(codes, group)

    @cached_property
    def all_pairs(self) -> Floats:
        return self.cells.merged(self.cells.group, np.arange(self.cells.n_groups)).pairs

    @cached_property
    def is_identical(self) -> np.ndarray:
        """Whether the clusters are the classes under other names."""
        count = self.cells.count
        return (count > 0) & (count == self.classes.count) & (count == self.clusters.count)

    @cached_property
    def mutual_info(self) -> Floats:
        cells = self.cells
        within_class = cells.weight / self.classes.weight[self._class_of]
        overall = self.clusters.weight[self._cluster_of] / cells.total[cells.group]
        information = cells.sum(cells.weight * np.log(within_class / overall)) / cells.total
        is_trivial = (self.classes.count == 1) | (self.clusters.count == 1)
        return np.where(is_trivial, 0.0, np.maximum(information, 0.0))

    @cached_property
    def majority(self) -> Floats:
        """The weight of the rows that are in their cluster's commonest class."""
        largest = np.zeros(len(self.clusters.weight))
        np.maximum.at(largest, self._cluster_of, self.cells.weight)
        return self.clusters.sum(largest)

    @cached_property
    def expected_mutual_info(self) -> Floats:
        """For random labels with the same margins. Each pair of sizes is computed only once."""
        (group_a, a, times_a), (group_b, b, times_b) = map(_sizes, (self.classes, self.clusters))
        i, j = expanded(group_b.searchsorted(group_a), group_b.searchsorted(group_a, side="right"))
        expected = _expected_information(a[i], b[j], self.cells.total[group_a[i]])
        return sum_by(group_a[i], expected * times_a[i] * times_b[j], self.cells.n_groups)


@dataclass(frozen=True)
class ContingencyOf:
    inputs: Inputs

    def compute(self, evaluation: Evaluation) -> Contingency:
        inputs, weight = self.inputs, self.inputs.row_weight
        self_pairs = inputs.sum(where(weight < 1, weight, 1) if inputs.weight else 1)
        cells = evaluation.cells(
            (inputs.truth.alias, inputs.pred.alias), (inputs.total_weight, self_pairs)
        )
        kept = np.flatnonzero(cells.values[inputs.total_weight] > 0)
        sums = (cells.values[term][kept] for term in (inputs.total_weight, self_pairs))
        classes, clusters = (factorize(key.gather(kept))[0] for key in cells.keys)
        return Contingency(
            Partition(evaluation.n_groups, cells.group[kept], *sums), classes, clusters
        )


def _sizes(parts: Partition) -> tuple[Ints, Floats, Ints]:
    """Each distinct (group, size of a part), and how many parts have it."""
    order = np.lexsort((parts.weight, parts.group))
    group, size = parts.group[order], parts.weight[order]
    first = np.flatnonzero((np.diff(group, prepend=-1) != 0) | (np.diff(size, prepend=0) != 0))
    return group[first], size[first], np.diff(first, append=len(group))


def _expected_information(a: Floats, b: Floats, n: Floats) -> Floats:
    """The mean of k/n × log(nk/ab), where the overlap k of a rows and b rows is hypergeometric."""
    from scipy.special import gammaln

    mean = a * b / n
    # Further from the mean than this, the probabilities are below 1e-20.
    reach = 10 * np.sqrt(mean) + 30
    low = np.maximum(np.maximum(a + b - n, 0), np.floor(mean - reach)).astype(np.int64)
    length = np.minimum(np.minimum(a, b), mean + reach).astype(np.int64) - low + 1
    expected = np.empty(len(a))
    batches = np.flatnonzero(np.diff(np.cumsum(length) // TERMS_AT_ONCE)) + 1
    for batch in np.split(np.arange(len(a)), batches):
        owner, k = expanded(low[batch], low[batch] + length[batch])
        ai, bi, ni = a[batch][owner], b[batch][owner], n[batch][owner]
        odds = -sum(gammaln(x + 1) for x in (k, ai - k, bi - k, ni - ai - bi + k))
        peak = np.maximum.reduceat(odds, np.cumsum(length[batch]) - length[batch])
        chance = np.exp(odds - peak[owner])
        information = k / ni * np.log(np.maximum(k, 1) * ni / (ai * bi))
        expected[batch] = sum_by(owner, chance * information, len(batch))
        expected[batch] /= sum_by(owner, chance, len(batch))
    return expected
