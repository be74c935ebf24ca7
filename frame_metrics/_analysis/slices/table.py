"""The table of the slices on which a model does worst."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._analysis.slices.conditions import Conditions
from frame_metrics._analysis.slices.search import require_feasible, search
from frame_metrics._analysis.slices.testing import contrast_for, slice_test
from frame_metrics._core.arrays import Mask
from frame_metrics._core.columns import GROUP, Column
from frame_metrics._core.errors import MetricsError, require_count
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.definition import ChosenMetric
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.evaluation import Checking, Evaluation
from frame_metrics._evaluation.plan import run_plans
from frame_metrics._hosts.selection import Selection
from frame_metrics._tables.models import Models

SCHEMA = pl.Schema(
    {
        GROUP: pl.Int64(),
        "slice": pl.String(),
        "n": pl.Int64(),
        **dict.fromkeys(("value", "rest", "difference", "q_value"), pl.Float64()),
    }
)
# How bad a value is, for each direction of a metric.
BADNESS: dict[str, Any] = {"minimize": np.positive, "maximize": np.negative, "zero": np.abs}


@dataclass(frozen=True)
class SliceTable:
    models: Models
    metric: ChosenMetric
    features: Sequence[Column]
    depth: int
    min_rows: int
    top: int

    def result(self) -> Any:
        for argument in ("depth", "min_rows", "top"):
            require_count(argument, getattr(self, argument))
        test = slice_test(self.metric)
        models = [own for (own,) in self.models.bound([self.metric])]
        for model in models:
            test.require_testable(model, self.metric.name)
        return self.models.selection.table(lambda evaluation: self._compute(evaluation, models))

    def _compute(self, evaluation: Evaluation, models: Sequence[BoundMetric]) -> pl.DataFrame:
        rows = evaluation.rows("a search of slices")
        # Scoring all rows runs the metric's checks.
        run_plans(evaluation, [model.plan for model in models])
        return self.models.stack([self._of_model(rows, model) for model in models])

    def _of_model(self, rows: Rows, model: BoundMetric) -> pl.DataFrame:
        groups = [
            (group, own, self._conditions(own))
            for group, own in _each_group(
                rows, rows.values(model.plan.inputs.used), 2 * self.min_rows
            )
        ]
        for _, _, features in groups:
            require_feasible(features, self.depth, len(groups))
        found = [
            (group, *row)
            for group, own, features in groups
            for row in self._worst(own, model, features)
        ]
        return pl.DataFrame(found, SCHEMA, orient="row")

    def _conditions(self, rows: Rows) -> list[Conditions]:
        features = (Conditions.of(c, rows.columns[c.alias], self.min_rows) for c in self.features)
        return [feature for feature in features if len(feature)]

    def _worst(
        self, rows: Rows, model: BoundMetric, features: Sequence[Conditions]
    ) -> list[tuple[Any, ...]]:
        """The search works on tallies. What it finds is scored by the metric itself."""
        contrast = contrast_for(self.metric, model, rows)
        if contrast is None:
            return []
        badness = BADNESS[self.metric.definition.direction]
        scored = []
        for found in search(features, contrast, self.depth, self.min_rows, self.top):
            inside = found.rows
            sides = Rows.grouped(rows.columns, inside.astype(np.int64), 2)
            rest, value = run_plans(Evaluation.of_rows(sides, Checking.NONE), [model.plan])[0]
            row = found.text, inside.sum(), value, rest, value - rest, found.q_value
            scored.append((badness(value) - badness(rest), row))
        return [row for gap, row in sorted(scored, key=lambda pair: -pair[0]) if gap > 0]


def take_features(selection: Selection, specs: object) -> list[Column]:
    features = list(dict.fromkeys(map(selection.ordering, selection.expand(specs))))
    if not features:
        raise MetricsError("features holds no column. Give at least one.")
    for feature in features:
        if feature.dtype.is_nested():
            raise MetricsError(
                f"{feature} holds {feature.kind}, but a slice needs one plain value a row. "
                "Give its parts as columns of their own."
            )
    return features


def _each_group(rows: Rows, used: Mask, least: int) -> Iterator[tuple[int, Rows]]:
    """The used rows of each group that has at least so many."""
    places = np.flatnonzero(used)
    groups = rows.group_codes[places]
    places, sizes = places[np.argsort(groups, kind="stable")], np.bincount(groups)
    ends = sizes.cumsum()
    for group in np.flatnonzero(sizes >= least):
        own = places[ends[group] - sizes[group] : ends[group]]
        yield (
            int(group),
            Rows({alias: values.gather(own) for alias, values in rows.columns.items()}),
        )
