"""The four counts at the threshold with which each group meets the target of `at=`."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats, Ints, Mask, sum_by
from frame_metrics._core.columns import GROUP
from frame_metrics._core.terms import Term, number
from frame_metrics._engines.numpy_terms import Evaluator
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._families.labels.operating_points import Target


@dataclass(frozen=True)
class OperatingPointOf:
    """Each group's tp, fp, fn and tn. They are NaN where no threshold meets the target."""

    inputs: Inputs
    positive: Term
    score: Term
    target: Target

    @property
    def sides(self) -> tuple[Term, Term]:
        """The weight of the positives, and that of the negatives."""
        return self.inputs.sum(1, self.positive), self.inputs.sum(1, ~self.positive)

    def compute(self, evaluation: Evaluation) -> list[Floats]:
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
        return self.or_unflagged(found, *totals)

    def or_unflagged(
        self, found: list[Floats], positives: Floats, negatives: Floats
    ) -> list[Floats]:
        """Flagging nothing is the highest threshold of all, and may meet the target too."""
        nothing = np.zeros_like(positives)
        is_met = _meets(self.target, nothing, nothing, positives, negatives)
        unflagged = nothing, nothing, positives, negatives
        return [
            np.where((np.isnan(count) | self.target.takes_highest) & is_met, otherwise, count)
            for count, otherwise in zip(found, unflagged, strict=True)
        ]

    def _cumulated(self, group: Ints, amounts: Floats, totals: Floats) -> Floats:
        if self.inputs.weight is None:
            return np.cumsum(amounts) - (np.cumsum(totals) - totals)[group]
        # Subtracting the earlier groups' sums would round away the weights of a light group.
        table = pl.DataFrame({GROUP: group, "amount": amounts})
        return table.select(pl.col("amount").cum_sum().over(GROUP)).to_series().to_numpy()


def _meets(target: Target, *counts: Floats) -> Mask:
    columns = [*map(number, ("tp", "fp", "positives", "negatives"))]
    return Evaluator(dict(zip(columns, counts, strict=True)).__getitem__)(target.is_met(*columns))
