"""The four counts at the threshold with which each group meets the target of `at=`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from frame_metrics._core.arrays import Array, Floats, Ints, Mask, reduce_runs
from frame_metrics._core.terms import Term, number
from frame_metrics._engines.numpy_terms import Evaluator
from frame_metrics._engines.ranked.scored_rows import ScoredRows
from frame_metrics._engines.ranked.steps import Steps, Stretch
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._evaluation.scored import scored_rows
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
        if evaluation.finest is evaluation and evaluation.engine.holds_rows:
            return self.of_steps(self.scored(evaluation.rows("at=")).steps())
        # A cell for each distinct score, falling. Subtracting from zero also turns -0.0 into 0.0.
        cells = evaluation.cells((0 - self.score,), self.sides)
        kept = np.flatnonzero(sum(cells.values[side] for side in self.sides))
        dtype = np.float64 if self.inputs.weight else np.int64
        hits, misses = (cells.values[side][kept].astype(dtype) for side in self.sides)
        edges = np.searchsorted(cells.group[kept], np.arange(evaluation.n_groups + 1))
        return self.of_steps(Steps.of_whole_groups(edges, hits, misses, kept, np.empty(0)))

    def scored(self, rows: Rows) -> ScoredRows:
        return scored_rows(rows, self.inputs, self.positive, self.score)

    def of_steps(self, steps: Steps) -> list[Floats]:
        found = np.full((4, len(steps.positives)), np.nan)
        totals = steps.positives.astype(np.float64), steps.negatives.astype(np.float64)
        parts = [counts for _, counts in steps.with_each(partial(self._of_stretch, totals))]
        # A group may meet the target in several stretches. The one written last stands.
        for groups, counts in parts[:: -1 if self.target.takes_highest else 1]:
            found[:, groups] = counts
        return self.or_unflagged(list(found), *totals)

    def _of_stretch(self, totals: Sequence[Floats], stretch: Stretch) -> tuple[Ints, list[Array]]:
        """The groups that meet the target at one of these steps, and their counts there."""
        sides, edges = (stretch.hits, stretch.misses), stretch.edges
        above = [side.above() for side in sides]
        met = np.flatnonzero(_meets(self.target, *above, *map(stretch.of_steps, totals)))
        cuts = np.searchsorted(met, edges)
        groups = np.flatnonzero(np.diff(cuts))
        chosen = met[cuts[groups] if self.target.takes_highest else cuts[groups + 1] - 1]
        # Each group's steps below the chosen one are a run, and so is what lies between those.
        runs = np.append(np.column_stack([chosen + 1, edges[groups + 1]]), edges[-1])
        is_last = groups == len(edges) - 2
        below = [reduce_runs(np.add, s.amounts, runs)[::2] + s.after * is_last for s in sides]
        return groups + stretch.groups.start, [counts[chosen] for counts in above] + below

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
