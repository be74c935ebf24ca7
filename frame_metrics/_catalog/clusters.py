"""Metrics of clusters against known classes. H is entropy and I mutual information, in nats."""

from __future__ import annotations

from functools import partial
from math import inf

import numpy as np

from frame_metrics._arrays import Floats
from frame_metrics._catalog.definition import CLUSTERS, Declare, Definition, Options
from frame_metrics._summaries.checks import Forbid
from frame_metrics._summaries.contingency import Contingency, ContingencyOf, Partition
from frame_metrics._summaries.labels import require_labels, whole_labels
from frame_metrics._summaries.plan import Formula, Plan
from frame_metrics._summaries.sample import Sample
from frame_metrics._terms import summarized

ONE_ROW = "there is one row"


def _plan(definition: Definition, sample: Sample, options: Options) -> Plan:
    require_labels(sample.truth)
    require_labels(sample.pred)
    formula = Formula(ContingencyOf(sample), partial(definition.apply, options=options))
    return Plan(sample, summarized(formula), whole_labels(sample, "bin them first"))


def _plan_of_whole_rows(definition: Definition, sample: Sample, options: Options) -> Plan:
    plan = _plan(definition, sample, options)
    if sample.weight is None:
        return plan
    weight = sample.weight.number
    message = f"holds the weight {{}}, but {definition.name} counts whole rows. Round the weights."
    check = Forbid(sample.weight, ~weight.floor().eq(weight) & sample.used, message)
    return Plan(sample, plan.value, (*plan.checks, check))


cluster_metric = Declare(CLUSTERS, _plan)
whole_row_metric = Declare(CLUSTERS, _plan_of_whole_rows)


@cluster_metric(direction="maximize", range=(0, 1), formula="I / H(classes); 1 for one class")
def homogeneity(table: Contingency) -> Floats:
    """How far each cluster holds one class only."""
    return _explained(table, table.classes)


@cluster_metric(direction="maximize", range=(0, 1), formula="I / H(clusters); 1 for one cluster")
def completeness(table: Contingency) -> Floats:
    """How far each class lies in one cluster only."""
    return _explained(table, table.clusters)


@cluster_metric(direction="maximize", range=(0, 1), formula="(1 + β) h c / (β h + c)")
def v_measure(table: Contingency, *, beta: float = 1.0) -> Floats:
    """A harmonic mean of homogeneity and completeness. A `beta` above 1 favours completeness."""
    h, c = homogeneity(table), completeness(table)
    return np.where(h + c == 0, 0.0, (1 + beta) * h * c / (beta * h + c))


@cluster_metric(
    direction="maximize", range=(0, 1), formula="pairs treated alike / all pairs", no_answer=ONE_ROW
)
def rand(table: Contingency) -> Floats:
    """Rand index: the share of pairs of rows that both labellings join, or both part."""
    disputed = table.classes.pairs + table.clusters.pairs - 2 * table.cells.pairs
    return 1 - disputed / table.all_pairs


@cluster_metric(
    direction="maximize",
    range=(-1, 1),
    formula="(rand − expected) / (1 − expected)",
    no_answer=ONE_ROW,
)
def adjusted_rand(table: Contingency) -> Floats:
    """Rand index adjusted for chance: 0 for random clusters, 1 for the classes themselves."""
    a, b, pairs = table.classes.pairs, table.clusters.pairs, table.all_pairs
    adjusted = 2 * (table.cells.pairs * pairs - a * b) / (a * (pairs - b) + b * (pairs - a))
    return np.where(table.is_identical & (pairs > 0), 1.0, adjusted)


@cluster_metric(direction="maximize", range=(0, inf), formula="I")
def mutual_info(table: Contingency) -> Floats:
    """Mutual information between classes and clusters, in nats."""
    return table.mutual_info


@cluster_metric(direction="maximize", range=(0, 1), formula="I / mean(H(classes), H(clusters))")
def normalized_mutual_info(table: Contingency) -> Floats:
    """Mutual information as a share of the mean entropy."""
    return np.where(table.is_identical, 1.0, table.mutual_info / _mean_entropy(table))


@whole_row_metric(
    direction="maximize", range=(-inf, 1), formula="(I − expected I) / (mean H − expected I)"
)
def adjusted_mutual_info(table: Contingency) -> Floats:
    """Mutual information adjusted for chance. Weights must be whole numbers."""
    expected = table.expected_mutual_info
    adjusted = (table.mutual_info - expected) / (_mean_entropy(table) - expected)
    return np.where(table.is_identical, 1.0, adjusted)


@cluster_metric(
    direction="maximize",
    range=(0, 1),
    formula="pairs joined by both / √(pairs in a class × pairs in a cluster)",
    no_answer="no two rows share a class, or no two share a cluster",
)
def fowlkes_mallows(table: Contingency) -> Floats:
    """The geometric mean of precision and recall over pairs of rows."""
    return table.cells.pairs / np.sqrt(table.classes.pairs * table.clusters.pairs)


@cluster_metric(
    direction="maximize", range=(0, 1), formula="rows in their cluster's commonest class / all"
)
def purity(table: Contingency) -> Floats:
    """The accuracy of naming each cluster after its commonest class."""
    return table.majority / table.cells.total


def _explained(table: Contingency, parts: Partition) -> Floats:
    is_certain = (parts.count == 1) | table.is_identical
    return np.where(is_certain, 1.0, np.minimum(table.mutual_info / parts.entropy, 1.0))


def _mean_entropy(table: Contingency) -> Floats:
    return (table.classes.entropy + table.clusters.entropy) / 2
