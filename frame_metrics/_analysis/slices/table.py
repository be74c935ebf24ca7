"""The table of the slices on which a model does worst."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from frame_metrics._analysis.slices.conditions import Conditions, conditions_of
from frame_metrics._analysis.slices.grids import Slice, require_feasible
from frame_metrics._analysis.slices.holdout import Holdout
from frame_metrics._analysis.slices.search import search
from frame_metrics._analysis.slices.sides import Sides, each_group, score_sides
from frame_metrics._analysis.slices.testing import badness, contrast_for, slice_test
from frame_metrics._core.columns import GROUP, Column
from frame_metrics._core.errors import require_count
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.definition import ChosenMetric
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.plan import run_plans
from frame_metrics._tables.copies import WITHOUT_CLUSTERS, refuse_copies
from frame_metrics._tables.kind import TableKind
from frame_metrics._tables.models import Models

SCHEMA = pl.Schema(
    {
        GROUP: pl.Int64(),
        "slice": pl.String(),
        "n": pl.Int64(),
        **dict.fromkeys(("value", "rest", "difference", "q_value"), pl.Float64()),
    }
)

WORST_SLICES = TableKind(
    "worst_slices",
    "[model] slice n value rest difference [q_value holdout_n holdout_value holdout_rest]",
    labels=["model", "slice"],
    scores=["value", "rest", "holdout_value", "holdout_rest"],
    rivals=["value", "rest"],
    differences=["difference"],
    p_values=["q_value"],
)


class _Found(NamedTuple):
    group: int
    slice: Slice
    q_value: float
    sides: Sides

    @property
    def row(self) -> tuple[Any, ...]:
        n, value, rest = self.sides
        return self.group, self.slice.text, n, value, rest, value - rest, self.q_value


@dataclass(frozen=True)
class SliceTable:
    models: Models
    metric: ChosenMetric
    features: Sequence[Column]
    depth: int
    min_rows: int
    top: int
    holdout: Holdout | None = None

    def result(self) -> Any:
        for argument in ("depth", "min_rows", "top"):
            require_count(argument, getattr(self, argument))
        test = slice_test(self.metric)
        models = [model for (model,) in self.models.bound([self.metric])]
        for model in models:
            test.require_testable(model, self.metric.name)
        refuse_copies(self.models, WITHOUT_CLUSTERS)
        return self.models.selection.table(lambda evaluation: self._compute(evaluation, models))

    def _compute(self, evaluation: Evaluation, models: Sequence[BoundMetric]) -> pl.DataFrame:
        rows = evaluation.rows("a search of slices")
        # Scoring all rows runs the metric's checks.
        run_plans(evaluation, [model.plan for model in models])
        found = [self._of_model(rows, model) for model in models]
        tables = [pl.DataFrame([one.row for one in some], SCHEMA, orient="row") for some in found]
        if self.holdout:
            slices = [[(one.group, one.slice) for one in some] for some in found]
            scores = self.holdout.scores(evaluation, slices)
            tables = [table.hstack(score) for table, score in zip(tables, scores, strict=True)]
        return self.models.stack([table.fill_nan(None) for table in tables])

    def _of_model(self, rows: Rows, model: BoundMetric) -> list[_Found]:
        groups = [
            (group, members, conditions_of(self.features, members, self.min_rows))
            for group, members in each_group(rows, [model], 2 * self.min_rows)
        ]
        for _, _, features in groups:
            require_feasible(features, self.depth, len(groups))
        return [
            found
            for group, members, features in groups
            for found in self._worst(group, members, model, features)
        ]

    def _worst(
        self, group: int, rows: Rows, model: BoundMetric, features: Sequence[Conditions]
    ) -> list[_Found]:
        """The search works on tallies. What it finds is scored by the metric itself."""
        contrast = contrast_for(self.metric, model, rows)
        if contrast is None:
            return []
        scored = []
        for found, q_value in search(features, contrast, self.depth, self.min_rows, self.top):
            sides = score_sides(rows, model, found.rows())
            inside, rest = badness(self.metric, np.array([sides.value, sides.rest]))
            scored.append((inside - rest, _Found(group, found, q_value, sides)))
        return [found for gap, found in sorted(scored, key=lambda pair: -pair[0]) if gap > 0]
