"""Centroids and the linear-time silhouettes. Only a row for each cluster leaves the engine."""

from __future__ import annotations

import copy
import operator
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats, Ints, sum_by
from frame_metrics._core.columns import GROUP
from frame_metrics._core.terms import ALWAYS, Term, combine, greatest, least, number, total, where
from frame_metrics._engines.readings import other_rows
from frame_metrics._engines.remote.engine import RemoteEngine
from frame_metrics._engines.remote.terms import Translation, largest_of, only_in
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.implementations import implements
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._families.geometry.centroids import Centroids, from_origin
from frame_metrics._families.geometry.pairs import is_linear
from frame_metrics._families.geometry.summaries import CentroidsOf, Distances, DistancesOf

# A mean that is off by less than this share of its cluster's scatter is not measured from again.
NEGLIGIBLE = 1e-12


@dataclass(frozen=True)
class RemoteMoments:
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
class RemoteMomentsOf:
    inputs: Inputs
    features: tuple[Term, ...]

    def compute(self, evaluation: Evaluation) -> RemoteMoments:
        """One pass finds rough means. The next finds their errors, and the spread around them."""
        engine = cast(RemoteEngine, evaluation.engine)
        clusters = self._measured(engine, self._rough(evaluation))
        error = np.linalg.norm(clusters.shift, axis=1)
        if (error > NEGLIGIBLE * clusters.distance / clusters.weight).any():
            return self._measured(engine, clusters)
        return clusters

    def _rough(self, evaluation: Evaluation) -> RemoteMoments:
        inputs = self.inputs
        sums = [inputs.sum(feature) for feature in self.features]
        ends = [[end(x, inputs.used) for x in self.features] for end in (least, greatest)]
        cells = evaluation.cells(
            (inputs.pred.alias,), (inputs.total_weight, *sums, *ends[0], *ends[1])
        )
        kept = np.flatnonzero(cells.values[inputs.total_weight] > 0)
        weight = cells.values[inputs.total_weight][kept]
        summed, lowest, highest = (
            np.column_stack([cells.values[term][kept] for term in terms]) for terms in (sums, *ends)
        )
        # Clipped, the mean of equal points is that point, and their spread exactly zero.
        anchor = np.clip(summed / weight[:, None], lowest, highest)
        labels, nothing = cells.keys[0].gather(kept), np.zeros(len(kept))
        return RemoteMoments(
            cells.group[kept], labels, weight, anchor, 0 * anchor, nothing, nothing
        )

    def _measured(self, engine: RemoteEngine, known: RemoteMoments) -> RemoteMoments:
        if not len(known.group):
            return known
        inputs, label = self.inputs, self.inputs.pred.alias
        engine, steps = _with_steps(engine, self.features)
        squared = _squared_length(steps)
        moments = {f"moment{index}": inputs.sum(step) for index, step in enumerate(steps)}
        sums = {"squared": inputs.sum(squared), "distance": inputs.sum(squared.sqrt()), **moments}
        table = known.table(**{label: known.label}, cluster=np.arange(len(known.group)))
        query = engine.with_table(table, [label]).reduced(
            {"cluster": "cluster"}, sums | engine.controls
        )
        # Rows of no cluster, such as noise, are here only for the control sums.
        found = engine.collected(query).drop_nulls("cluster").sort("cluster")
        if found["cluster"].to_list() != table["cluster"].to_list():
            raise other_rows()
        return replace(
            known,
            shift=known.shift + found.select(*moments).to_numpy() / known.weight[:, None],
            squared=found["squared"].to_numpy(),
            distance=found["distance"].to_numpy(),
        )


@implements(CentroidsOf, RemoteEngine)
def centroids(request: CentroidsOf, evaluation: Evaluation, engine: RemoteEngine) -> Centroids:
    found = _moments(evaluation, request.inputs, "euclidean")
    centre = from_origin(found.anchor, found.group) + found.shift
    return Centroids(
        found.group, engine.n_groups, found.weight, centre, found.squared, found.distance
    )


def _follows_from_centres(request: DistancesOf) -> bool:
    return request.most_rows is None and is_linear(request.distance, dunn=request.dunn)


@implements(DistancesOf, RemoteEngine, when=_follows_from_centres)
def linear_silhouette(
    request: DistancesOf, evaluation: Evaluation, engine: RemoteEngine
) -> Distances:
    """A mean squared distance to a cluster is that to its centre, plus the cluster's variance."""
    inputs, label = request.inputs, request.inputs.pred.alias
    found = _moments(evaluation, inputs, request.distance)
    if not len(found.group):
        return Distances(np.full(engine.n_groups, np.nan), None, None, np.empty(0))
    numbers = np.arange(len(found.group))
    homes = pl.DataFrame({GROUP: found.group, label: found.label, "home": numbers})
    points, steps = _with_steps(engine, _features(inputs, request.distance))
    points = points.with_table(homes, [label])
    points.query = engine.backend.numbered(points.query, "point")
    others = found.table(cluster=numbers, mass=found.weight, variance=found.squared / found.weight)
    mean = _squared_length(steps) + number("variance")
    is_home = number("cluster").eq(number("home"))
    of_point = {
        "weight": greatest(inputs.row_weight, is_home),
        "home_mass": greatest(number("mass"), is_home),
        "to_home": greatest(mean, is_home),
        "nearest": least(mean, ~is_home),
        "home_cluster": greatest(number("home"), is_home),
    }
    pairs = points.with_table(others)
    query = pairs.reduced({"point": "point"}, only_in(inputs.used, of_point) | pairs.controls)

    weight, mass, to_home, nearest, _ = map(number, of_point)
    neighbours = mass - where(weight < 1, weight, 1)
    within = to_home * mass / neighbours
    contrast = (nearest - within) / largest_of([nearest, within])
    score = where((neighbours <= 0) | nearest.eq(within), 0, contrast)
    sums = {"scores": total(weight * score, ALWAYS), "weights": total(weight, ALWAYS)}
    by = {"home_cluster": "home_cluster"}
    query = engine.reduced(by, sums | engine.summed_controls, query=query)
    table = engine.collected(query).filter(pl.col("weights") > 0).sort("home_cluster")
    if table["home_cluster"].to_list() != numbers.tolist():
        raise other_rows()
    has_rival = np.bincount(found.group)[found.group] > 1
    scores = np.where(has_rival, table["scores"].to_numpy(), np.nan)
    weights, size = table["weights"].to_numpy(), engine.n_groups
    with np.errstate(invalid="ignore"):
        means = sum_by(found.group, scores, size) / sum_by(found.group, weights, size)
    return Distances(means, None, None, scores / weights)


def _moments(evaluation: Evaluation, inputs: Inputs, distance: str) -> RemoteMoments:
    return evaluation.summary(RemoteMomentsOf(inputs, _features(inputs, distance)))


def _features(inputs: Inputs, distance: str) -> tuple[Term, ...]:
    """Cosine distance is half the squared distance between unit vectors."""
    features = [feature.number for feature in inputs.features]
    if distance != "cosine":
        return tuple(features)
    # Dividing by the largest entry first makes parallel vectors equal, and keeps squares in range.
    largest = largest_of([abs(feature) for feature in features])
    scaled = [feature / largest for feature in features]
    length = _squared_length(scaled).sqrt()
    return tuple(feature / length for feature in scaled)


def _with_steps(engine: RemoteEngine, features: Sequence[Term]) -> tuple[RemoteEngine, list[Term]]:
    """A row's features minus its centre's, for use once `RemoteMoments.table` is joined.

    The features become columns before that join. After it, DuckDB would write out their shared
    parts, which for unit vectors takes minutes.
    """
    found = Translation(engine.backend, engine.query, engine.schema, features)
    columns = {f"feature{index}": found[feature] for index, feature in enumerate(features)}
    engine = copy.copy(engine)
    engine.query = found.query.with_columns(**columns)
    return engine, [
        number(name) - number(f"centre{index}") - number(f"shift{index}")
        for index, name in enumerate(columns)
    ]


def _squared_length(vector: Sequence[Term]) -> Term:
    return combine(operator.add, [entry**2 for entry in vector])
