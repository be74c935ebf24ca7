"""Centroids and the linear-time silhouettes. Only a row for each cluster leaves the engine."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from frame_metrics._arrays import Floats, Ints
from frame_metrics._columns import GROUP
from frame_metrics._engines.readings import other_rows
from frame_metrics._remote.rows import RemoteRows
from frame_metrics._remote.terms import Translation, largest_of, only_in
from frame_metrics._summaries.centroids import Centroids
from frame_metrics._summaries.geometry import CentroidsOf, Distances, DistancesOf
from frame_metrics._summaries.sample import Sample
from frame_metrics._terms import ALWAYS, Term, combine, greatest, least, number, total, where

# A first mean that is off by less than this share of its cluster's scatter needs no second look.
NEGLIGIBLE = 1e-12


@dataclass(frozen=True)
class Clusters:
    """One entry for each (group, cluster) that has weight. Its centre is `anchor` + `shift`."""

    group: Ints
    label: pl.Series
    weight: Floats
    anchor: Floats
    shift: Floats
    squared: Floats
    distance: Floats

    def table(self, **more: object) -> pl.DataFrame:
        anchors = {f"centre{index}": values for index, values in enumerate(self.anchor.T)}
        shifts = {f"shift{index}": values for index, values in enumerate(self.shift.T)}
        return pl.DataFrame({GROUP: self.group, **anchors, **shifts, **more})


@dataclass(frozen=True)
class ClustersOf:
    sample: Sample
    features: tuple[Term, ...]

    def compute(self, rows: RemoteRows) -> Clusters:
        """One pass finds the means, and the next the spread around them and their own error."""
        clusters = self._measured(rows, self._rough(rows))
        error = np.linalg.norm(clusters.shift, axis=1)
        if (error > NEGLIGIBLE * clusters.distance / clusters.weight).any():
            return self._measured(rows, clusters)
        return clusters

    def _rough(self, rows: RemoteRows) -> Clusters:
        sample = self.sample
        sums = [sample.sum(feature) for feature in self.features]
        ends = [[end(x, sample.used) for x in self.features] for end in (least, greatest)]
        cells = rows.cells((sample.pred.alias,), (sample.total_weight, *sums, *ends[0], *ends[1]))
        kept = np.flatnonzero(cells.values[sample.total_weight] > 0)
        weight = cells.values[sample.total_weight][kept]
        summed, lowest, highest = (
            np.column_stack([cells.values[term][kept] for term in terms]) for terms in (sums, *ends)
        )
        # Clipped, the mean of equal points is that point, and their spread exactly zero.
        anchor = np.clip(summed / weight[:, None], lowest, highest)
        labels, nothing = cells.keys[0].gather(kept), np.zeros(len(kept))
        return Clusters(cells.group[kept], labels, weight, anchor, 0 * anchor, nothing, nothing)

    def _measured(self, rows: RemoteRows, known: Clusters) -> Clusters:
        if not len(known.group):
            return known
        sample, label = self.sample, self.sample.pred.alias
        rows, steps = _with_steps(rows, self.features)
        squared = _squared_length(steps)
        moments = {f"moment{index}": sample.sum(step) for index, step in enumerate(steps)}
        sums = {"squared": sample.sum(squared), "distance": sample.sum(squared.sqrt()), **moments}
        table = known.table(**{label: known.label}, cluster=np.arange(len(known.group)))
        query = rows.with_table(table, [label]).reduced(
            {"cluster": "cluster"}, sums | rows.witnesses
        )
        # Rows of no cluster, such as noise, are here only to be witnessed.
        found = rows.collected(query).drop_nulls("cluster").sort("cluster")
        if found["cluster"].to_list() != table["cluster"].to_list():
            raise other_rows()
        return replace(
            known,
            shift=known.shift + found.select(*moments).to_numpy() / known.weight[:, None],
            squared=found["squared"].to_numpy(),
            distance=found["distance"].to_numpy(),
        )


def centroids(request: CentroidsOf, rows: RemoteRows) -> Centroids:
    found = _clusters(rows, request.sample, "euclidean")
    # The origin takes off an offset that a group's centres share, and moves none further from zero.
    _, starts, run = np.unique(found.group, return_index=True, return_inverse=True)
    box = np.minimum.reduceat(found.anchor, starts), np.maximum.reduceat(found.anchor, starts)
    centre = found.anchor - np.clip(0.0, *box)[run] + found.shift
    return Centroids(
        found.group, rows.n_groups, found.weight, centre, found.squared, found.distance
    )


def linear_silhouette(request: DistancesOf, rows: RemoteRows) -> Distances:
    """A mean squared distance to a cluster is that to its centre, plus the cluster's variance."""
    sample, label = request.sample, request.sample.pred.alias
    found = _clusters(rows, sample, request.distance)
    if not len(found.group):
        return Distances(np.full(rows.n_groups, np.nan), None, None)
    numbers = np.arange(len(found.group))
    homes = pl.DataFrame({GROUP: found.group, label: found.label, "home": numbers})
    points, steps = _with_steps(rows, _features(sample, request.distance))
    points = points.with_table(homes, [label])
    points.query = rows.backend.numbered(points.query, "point")
    others = found.table(cluster=numbers, mass=found.weight, variance=found.squared / found.weight)
    mean = _squared_length(steps) + number("variance")
    is_home = number("cluster").eq(number("home"))
    of_point = {
        "weight": greatest(sample.row_weight, is_home),
        "home_mass": greatest(number("mass"), is_home),
        "own": greatest(mean, is_home),
        "nearest": least(mean, ~is_home),
    }
    pairs = points.with_table(others)
    query = pairs.reduced({"point": "point"}, only_in(sample.used, of_point) | pairs.witnesses)

    weight, mass, own, nearest = map(number, of_point)
    neighbours = mass - where(weight < 1, weight, 1)
    within = own * mass / neighbours
    contrast = (nearest - within) / largest_of([nearest, within])
    score = where((neighbours <= 0) | nearest.eq(within), 0, contrast)
    sums = {"scores": total(weight * score, ALWAYS), "weights": total(weight, ALWAYS)}
    query = rows.reduced({}, sums | rows.summed_witnesses, query=query)
    table = rows.numbered(query).filter(pl.col("weights") > 0)
    means = rows.by_group(table, "scores", np.nan) / rows.by_group(table, "weights", np.nan)
    n_clusters = np.bincount(found.group, minlength=rows.n_groups)
    return Distances(np.where(n_clusters > 1, means, np.nan), None, None)


def _clusters(rows: RemoteRows, sample: Sample, distance: str) -> Clusters:
    return rows.summary(ClustersOf(sample, _features(sample, distance)))  # type: ignore[arg-type]


def _features(sample: Sample, distance: str) -> tuple[Term, ...]:
    """Cosine distance is half the squared distance between unit vectors."""
    features = [feature.number for feature in sample.features]
    if distance != "cosine":
        return tuple(features)
    # Dividing by the largest entry first makes parallel vectors equal, and keeps squares in range.
    largest = largest_of([abs(feature) for feature in features])
    scaled = [feature / largest for feature in features]
    length = _squared_length(scaled).sqrt()
    return tuple(feature / length for feature in scaled)


def _with_steps(rows: RemoteRows, features: Sequence[Term]) -> tuple[RemoteRows, list[Term]]:
    """The steps from the centre that `Clusters.table` will put beside a row, to the row.

    The features become columns before that join. After it, DuckDB would write out their shared
    parts, which for unit vectors takes minutes.
    """
    found = Translation(rows.backend, rows.query, rows.schema, features)
    columns = {f"feature{index}": found[feature] for index, feature in enumerate(features)}
    rows = rows.fresh()
    rows.query = found.query.with_columns(**columns)
    return rows, [
        number(name) - number(f"centre{index}") - number(f"shift{index}")
        for index, name in enumerate(columns)
    ]


def _squared_length(vector: Sequence[Term]) -> Term:
    return combine(operator.add, [entry**2 for entry in vector])
