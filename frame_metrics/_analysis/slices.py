"""The table of the slices on which a model does worst."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._analysis.conditions import Conditions
from frame_metrics._analysis.slice_search import require_feasible, search
from frame_metrics._analysis.testable import contrast_for, require_testable
from frame_metrics._arrays import Mask
from frame_metrics._catalog.metric import Metric
from frame_metrics._columns import GROUP, Column
from frame_metrics._engines.memory import MemoryRows
from frame_metrics._engines.rows import Rows
from frame_metrics._errors import MetricsError, require_count
from frame_metrics._hosts.selection import Selection
from frame_metrics._summaries.plan import Plan, run_plans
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
    metric: Metric
    features: Sequence[Column]
    depth: int
    min_rows: int
    top: int

    def result(self) -> Any:
        for argument in ("depth", "min_rows", "top"):
            require_count(argument, getattr(self, argument))
        require_testable(self.metric, self.models.samples)
        plans = [plan for (plan,) in self.models.plans([self.metric])]
        return self.models.selection.table(lambda rows: self._compute(rows, plans))

    def _compute(self, rows: Rows, plans: Sequence[Plan]) -> pl.DataFrame:
        held = rows.in_memory("a search of slices")
        # Scoring all rows runs the metric's checks.
        run_plans(held, plans)
        return self.models.stack([self._of_model(held, plan) for plan in plans])

    def _of_model(self, rows: MemoryRows, plan: Plan) -> pl.DataFrame:
        groups = [
            (group, own, self._conditions(own))
            for group, own in _each_group(rows, rows.values(plan.sample.used), 2 * self.min_rows)
        ]
        for _, _, features in groups:
            require_feasible(features, self.depth, len(groups))
        found = [
            (group, *row)
            for group, own, features in groups
            for row in self._worst(own, plan, features)
        ]
        return pl.DataFrame(found, SCHEMA, orient="row")

    def _conditions(self, rows: MemoryRows) -> list[Conditions]:
        features = (Conditions.of(c, rows.columns[c.alias], self.min_rows) for c in self.features)
        return [feature for feature in features if len(feature)]

    def _worst(
        self, rows: MemoryRows, plan: Plan, features: Sequence[Conditions]
    ) -> list[tuple[Any, ...]]:
        """The search works on tallies. What it finds is scored by the metric itself."""
        contrast = contrast_for(self.metric, plan, rows)
        if contrast is None:
            return []
        badness = BADNESS[self.metric._definition.direction]
        scored = []
        for found in search(features, contrast, self.depth, self.min_rows, self.top):
            inside = found.rows
            sides = MemoryRows.grouped(rows.columns, inside.astype(np.int64), 2)
            sides.is_whole = False
            rest, value = run_plans(sides, [plan])[0]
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


def _each_group(rows: MemoryRows, used: Mask, least: int) -> Iterator[tuple[int, MemoryRows]]:
    """The used rows of each group that has at least so many."""
    places = np.flatnonzero(used)
    groups = rows.group_codes[places]
    places, sizes = places[np.argsort(groups, kind="stable")], np.bincount(groups)
    ends = sizes.cumsum()
    for group in np.flatnonzero(sizes >= least):
        own = places[ends[group] - sizes[group] : ends[group]]
        yield (
            int(group),
            MemoryRows({a: values.gather(own) for a, values in rows.columns.items()}, ()),
        )
