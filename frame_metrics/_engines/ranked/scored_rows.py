"""Rows to rank, as arrays."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from frame_metrics._core.arrays import Array, Floats, Ints, Mask
from frame_metrics._engines.chunks import filtered
from frame_metrics._engines.ranked.ordering import Order, falling_order
from frame_metrics._engines.ranked.steps import Steps


@dataclass(frozen=True)
class ScoredRows:
    """None stands for one group, for equal weights, or for all rows."""

    groups: Ints | None
    n_groups: int
    positive: Mask
    scores: Floats
    weights: Floats | None
    used: Mask | None

    def only_used(self) -> ScoredRows:
        if self.used is None:
            return self
        columns = self.groups, self.positive, self.scores, self.weights
        groups, positive, scores, weights = filtered(columns, self.used)
        return ScoredRows(groups, self.n_groups, positive, scores, weights, used=None)

    def take(self, rows: Ints) -> ScoredRows:
        def taken(column: Array | None) -> Any:
            return None if column is None else column.take(rows)

        columns = self.groups, self.positive, self.scores, self.weights, self.used
        groups, positive, scores, weights, used = map(taken, columns)
        return ScoredRows(groups, self.n_groups, positive, scores, weights, used)

    def order(self) -> Order:
        assert self.used is None
        return falling_order(self.groups, self.n_groups, self.scores)

    def steps(self) -> Steps:
        kept = self.only_used()
        return Steps.of(kept.order(), kept.positive, kept.scores, kept.weights)
