"""Metrics of clusters against known classes. H is entropy and I mutual information, in nats."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from math import inf

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats, Mask
from frame_metrics._declaration.intervals import Resample
from frame_metrics._declaration.slices import NoSlices
from frame_metrics._declaration.unseen import TrueClasses, UnseenRows, predicted_columns
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._families.clusters.contingency import Contingency, Partition
from frame_metrics._families.clusters.family import cluster_metric, whole_row_metric

# The metrics that `cluster_scores` adds when it is given a truth.
IN_CLUSTER_SCORES = ("homogeneity", "completeness", "v_measure", "adjusted_rand")

ONE_ROW = "there is one row"

BOOTSTRAP = Resample(unseen=lambda options: UnseenRows(_commonest_clusters))
NOT_A_MEAN = NoSlices(instead="mae, accuracy or log_loss")
# Higher is better, and no row has a score alone, so it is resampled and has no slice test.
bootstrapped_agreement = partial(
    cluster_metric, direction="maximize", interval=BOOTSTRAP, slices=NOT_A_MEAN
)

_MEANS: dict[str, Callable[[Floats, Floats], Floats]] = {
    "arithmetic": lambda a, b: (a + b) / 2,
    "geometric": lambda a, b: np.sqrt(a * b),
    "min": np.minimum,
    "max": np.maximum,
}


@bootstrapped_agreement(
    range=(0, 1),
    formula="I / H(classes); 1 for one class",
    example=0.667,
)
def homogeneity(table: Contingency) -> Floats:
    """How far each cluster holds one class only."""
    return _explained(table, table.classes)


@bootstrapped_agreement(
    range=(0, 1),
    formula="I / H(clusters); 1 for one cluster",
    example=0.421,
)
def completeness(table: Contingency) -> Floats:
    """How far each class lies in one cluster only."""
    return _explained(table, table.clusters)


@bootstrapped_agreement(
    range=(0, 1),
    formula="(1 + β) h c / (β h + c)",
    example=0.516,
)
def v_measure(table: Contingency, *, beta: float = 1.0) -> Floats:
    """A harmonic mean of homogeneity and completeness. A `beta` above 1 favours completeness."""
    h, c = homogeneity(table), completeness(table)
    return np.where(h + c == 0, 0.0, (1 + beta) * h * c / (beta * h + c)) if beta else h


@bootstrapped_agreement(
    range=(0, 1),
    formula="pairs treated alike / all pairs",
    no_answer=ONE_ROW,
    elsewhere=("rand_index",),
    example=0.667,
)
def rand(table: Contingency) -> Floats:
    """Rand index: the share of pairs of rows that both labellings join, or both part."""
    disputed = table.classes.pairs + table.clusters.pairs - 2 * table.cells.pairs
    return 1 - disputed / table.all_pairs


@bootstrapped_agreement(
    range=(-1, 1),
    formula="(rand − expected) / (1 − expected)",
    no_answer=ONE_ROW,
    elsewhere=("ari", "adjusted_rand_index"),
    example=0.242,
)
def adjusted_rand(table: Contingency) -> Floats:
    """Rand index adjusted for chance: 0 for random clusters, 1 for the classes themselves."""
    a, b, pairs = table.classes.pairs, table.clusters.pairs, table.all_pairs
    adjusted = 2 * (table.cells.pairs * pairs - a * b) / (a * (pairs - b) + b * (pairs - a))
    return np.where(table.is_identical & (pairs > 0), 1.0, adjusted)


@bootstrapped_agreement(
    range=(0, inf),
    formula="I",
    elsewhere=("mutual_information",),
    example=0.462,
)
def mutual_info(table: Contingency) -> Floats:
    """Mutual information between classes and clusters, in nats."""
    return table.mutual_info


@bootstrapped_agreement(
    range=(0, 1),
    formula="I / mean(H(classes), H(clusters))",
    elsewhere=("nmi",),
    example=0.516,
)
def normalized_mutual_info(table: Contingency, *, average_method: str = "arithmetic") -> Floats:
    """Mutual information as a share of the mean entropy."""
    share = table.mutual_info / _mean_entropy(table, average_method)
    return np.select([table.is_identical, _has_one_part(table)], [1.0, 0.0], np.minimum(share, 1.0))


@whole_row_metric(
    direction="maximize",
    range=(-inf, 1),
    formula="(I − expected I) / (mean H − expected I)",
    interval=BOOTSTRAP,
    slices=NOT_A_MEAN,
    elsewhere=("ami",),
    example=0.299,
)
def adjusted_mutual_info(table: Contingency, *, average_method: str = "arithmetic") -> Floats:
    """Mutual information adjusted for chance. Weights must be whole numbers."""
    expected = table.expected_mutual_info
    adjusted = (table.mutual_info - expected) / (_mean_entropy(table, average_method) - expected)
    # If every row is alone in its class, or in its cluster, all labellings give the same
    # information. With "min" the quotient is then 0 / 0, which rounding would turn into any number.
    most_parts = np.maximum(table.classes.count, table.clusters.count)
    is_chance = _has_one_part(table) | ((most_parts == table.cells.total) & (most_parts > 0))
    return np.select([table.is_identical, is_chance], [1.0, 0.0], adjusted)


@bootstrapped_agreement(
    range=(0, 1),
    formula="pairs joined by both / √(pairs in a class × pairs in a cluster)",
    no_answer="no two rows share a class, or no two share a cluster",
    elsewhere=("fmi",),
    example=0.471,
)
def fowlkes_mallows(table: Contingency) -> Floats:
    """The geometric mean of precision and recall over pairs of rows."""
    return table.cells.pairs / np.sqrt(table.classes.pairs * table.clusters.pairs)


@bootstrapped_agreement(
    range=(0, 1),
    result="share",
    formula="rows in their cluster's commonest class / all",
    example=0.833,
)
def purity(table: Contingency) -> Floats:
    """The accuracy of naming each cluster after its commonest class."""
    return table.majority / table.cells.total


def _explained(table: Contingency, parts: Partition) -> Floats:
    is_certain = (parts.count == 1) | table.is_identical
    return np.where(is_certain, 1.0, np.minimum(table.mutual_info / parts.entropy, 1.0))


def _has_one_part(table: Contingency) -> Mask:
    """Whether there is one class or one cluster. An entropy is then 0, and so are some means."""
    return np.minimum(table.classes.count, table.clusters.count) == 1


def _mean_entropy(table: Contingency, method: str) -> Floats:
    return _MEANS[method](table.classes.entropy, table.clusters.entropy)


def _commonest_clusters(
    rows: Rows, classes: TrueClasses, all_inputs: Sequence[Inputs]
) -> pl.DataFrame:
    """For the rows that the bootstrap makes up: the cluster that holds most of each class."""
    coded = {column.alias: rows.coded(column.alias) for column in predicted_columns(all_inputs)}
    codes = pl.DataFrame({alias: codes for alias, (codes, _) in coded.items()})
    found = classes.typical(codes, pl.col(*coded).mode().min())
    return found.with_columns(
        clusters.gather(found[alias]).alias(alias) for alias, (_, clusters) in coded.items()
    )
