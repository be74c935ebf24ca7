"""The four counts at the threshold with which each group meets the target of `at=`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats, Ints, Mask, sum_by
from frame_metrics._core.columns import GROUP
from frame_metrics._core.terms import NO_ANSWER, Term, number, where
from frame_metrics._engines.numpy_terms import Evaluator
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._families.labels.confusion import TABLE, evaluate_counts
from frame_metrics._families.labels.operating_points import Target


@dataclass(frozen=True)
class OperatingPoint:
    """The four counts of each group, NaN where no threshold meets the target."""

    counts: Sequence[Floats]

    @classmethod
    def of(cls, target: Target, found: list[Floats], totals: list[Floats]) -> OperatingPoint:
        """Flagging nothing is the highest threshold of all, and may meet the target too."""
        positives, negatives = totals
        nothing = np.zeros_like(positives)
        is_met = _meets(target, nothing, nothing, positives, negatives)
        unflagged = (nothing, nothing, positives, negatives)
        counts = [
            np.where((np.isnan(count) | target.takes_highest) & is_met, if_unflagged, count)
            for count, if_unflagged in zip(found, unflagged, strict=True)
        ]
        return cls(counts)

    def evaluate(self, formula: Term) -> Floats:
        """A formula over `TABLE`."""
        return evaluate_counts(where(TABLE.tp >= 0, formula, NO_ANSWER), self.counts)


@dataclass(frozen=True)
class OperatingPointOf:
    inputs: Inputs
    positive: Term
    score: Term
    target: Target

    @property
    def sides(self) -> tuple[Term, Term]:
        """The weight of the positives, and that of the negatives."""
        return self.inputs.sum(1, self.positive), self.inputs.sum(1, ~self.positive)

    def compute(self, evaluation: Evaluation) -> OperatingPoint:
        # A cell for each distinct score, falling. Subtracting from zero also turns -0.0 into 0.0.
        cells = evaluation.cells((0 - self.score,), self.sides)
        n_groups = evaluation.n_groups
        kept = np.flatnonzero(sum(cells.values[side] for side in self.sides))
        group, sides = cells.group[kept], [cells.values[side][kept] for side in self.sides]
        totals = [sum_by(group, side, n_groups) for side in sides]
        above = [self._cumulated(group, *side) for side in zip(sides, totals, strict=True)]
        met = np.flatnonzero(_meets(self.target, *above, *(total[group] for total in totals)))
        if self.target.takes_highest:
            ends = met[np.diff(group[met], prepend=-1) > 0]
        else:
            ends = met[np.diff(group[met], append=n_groups) > 0]
        chosen = np.full(n_groups, -1)
        chosen[group[ends]] = ends
        is_flagged = np.arange(len(group)) <= chosen[group]
        found = [
            np.where(chosen < 0, np.nan, sum_by(group, side * among, n_groups))
            for among in (is_flagged, ~is_flagged)
            for side in sides
        ]
        return OperatingPoint.of(self.target, found, totals)

    def _cumulated(self, group: Ints, amounts: Floats, totals: Floats) -> Floats:
        if self.inputs.weight is None:
            return np.cumsum(amounts) - (np.cumsum(totals) - totals)[group]
        # Subtracting the earlier groups' sums would round away the weights of a light group.
        table = pl.DataFrame({GROUP: group, "amount": amounts})
        return table.select(pl.col("amount").cum_sum().over(GROUP)).to_series().to_numpy()


def _meets(target: Target, *counts: Floats) -> Mask:
    columns = [*map(number, ("tp", "fp", "positives", "negatives"))]
    return Evaluator(dict(zip(columns, counts, strict=True)).__getitem__)(target.is_met(*columns))
