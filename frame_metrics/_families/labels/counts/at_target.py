"""The four counts at the threshold with which each group meets the target of `at=`."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from frame_metrics._core.arrays import Array, Floats, Mask, reduce_runs
from frame_metrics._core.terms import Term, number
from frame_metrics._engines.numpy_terms import Evaluator
from frame_metrics._engines.ranked.steps import Steps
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
        kept = np.flatnonzero(sum(cells.values[side] for side in self.sides))
        dtype = np.float64 if self.inputs.weight else np.int64
        hits, misses = (cells.values[side][kept].astype(dtype) for side in self.sides)
        edges = np.searchsorted(cells.group[kept], np.arange(evaluation.n_groups + 1))
        return self.of_steps(Steps.of_whole_groups(edges, hits, misses, kept, np.empty(0)))

    def of_steps(self, steps: Steps) -> list[Floats]:
        """For steps in one stretch."""
        found = np.full((4, len(steps.positives)), np.nan)
        totals = steps.positives.astype(np.float64), steps.negatives.astype(np.float64)
        for stretch in steps.stretches:
            sides, edges = (stretch.hits, stretch.misses), stretch.edges
            above = [side.above() for side in sides]
            met = np.flatnonzero(_meets(self.target, *above, *map(stretch.of_steps, totals)))
            cuts = np.searchsorted(met, edges)
            groups = np.flatnonzero(np.diff(cuts))
            chosen = met[cuts[groups] if self.target.takes_highest else cuts[groups + 1] - 1]
            # Each group's steps below the chosen one are a run, and so is what lies between those.
            runs = np.append(np.column_stack([chosen + 1, edges[groups + 1]]), edges[-1])
            below = [reduce_runs(np.add, side.amounts, runs)[::2] for side in sides]
            found[:, groups] = [counts[chosen] for counts in above] + below
        return self.or_unflagged(list(found), *totals)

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


def _meets(target: Target, *counts: Array) -> Mask:
    columns = [*map(number, ("tp", "fp", "positives", "negatives"))]
    return Evaluator(dict(zip(columns, counts, strict=True)).__getitem__)(target.is_met(*columns))
