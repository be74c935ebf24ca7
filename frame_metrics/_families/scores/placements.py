"""Each row's placement: the rows of the other class that it is ranked rightly against.

The AUC is the mean placement of either class, so placements tell how far each row moves it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Array, Floats, reduce_runs
from frame_metrics._core.terms import Term, number
from frame_metrics._engines.ranked.ordering import spans_of_steps
from frame_metrics._engines.ranked.scored_rows import ScoredRows
from frame_metrics._engines.ranked.steps import Steps, Stretch
from frame_metrics._evaluation.evaluation import Checking, Evaluation
from frame_metrics._evaluation.influence import Differentiable, Influence, Slope
from frame_metrics._families.scores.ranking import Ranking, RankingOf
from frame_metrics._kernels.threads import in_threads


@dataclass(frozen=True)
class PlacedRowsOf:
    """The same rows, with the weight of the negatives below each and of the positives above it.

    Rows with the same score count half.
    """

    ranking: RankingOf

    @property
    def aliases(self) -> tuple[str, str]:
        """Two models' columns stand side by side in a paired test, so their names must differ."""
        name = abs(hash(self.ranking))
        return f"below{name}", f"above{name}"

    @property
    def by_class(self) -> tuple[tuple[Term, Term], tuple[Term, Term]]:
        """For the positives and the negatives: the condition to be one, and their placement."""
        below, above = map(number, self.aliases)
        return (self.ranking.positive, below), (~self.ranking.positive, above)

    def compute(self, evaluation: Evaluation) -> Evaluation:
        rows = evaluation.rows("each row's place in a ranking")
        scored = self.ranking.scored(rows)
        placements = _placements(scored.only_used())
        if scored.used is not None:
            placements, of_used = np.full(rows.length, np.nan), placements
            placements[scored.used] = of_used
        # A row is read only under the alias of its class.
        placed = rows.with_columns(dict.fromkeys(self.aliases, pl.Series(placements)))
        return Evaluation.of_rows(placed, Checking.NONE)


def _placements(scored: ScoredRows) -> Floats:
    order = scored.order()
    steps = Steps.of(order, scored.positive, scored.scores, scored.weights)
    found = np.empty(len(order.rows))

    def place(span: slice, stretch: Stretch) -> None:
        hits, misses, rows = stretch.hits, stretch.misses, order.rows[span]
        below, above = misses.below() + misses.amounts / 2, hits.above() - hits.amounts / 2
        if len(stretch.rows) < len(rows):
            step = order.starts_step[span].cumsum() - 1
            below, above = below.take(step), above.take(step)
        found.put(rows, np.where(scored.positive.take(rows), below, above))

    parts = zip(spans_of_steps(order.starts_step), steps.stretches, strict=True)
    in_threads(lambda part: place(*part), list(parts))
    return found


@dataclass(frozen=True)
class ClassVariance:
    """For each group: a class's number of rows, and their part of DeLong's variance."""

    count: Floats
    variance: Floats

    @classmethod
    def of_sums(cls, count: Floats, *sums: Floats, others: Floats) -> ClassVariance:
        """From the sums of the placements and of their squares, and the other class's rows."""
        squares = np.maximum(sums[1] - sums[0] * (sums[0] / count), 0)
        return cls(count, squares / others**2 / (count - 1) / count)


@dataclass(frozen=True)
class ClassVariancesOf:
    """Those of the positives and of the negatives, from the distinct scores alone."""

    ranking: RankingOf

    def compute(self, evaluation: Evaluation) -> tuple[ClassVariance, ClassVariance]:
        steps = self.ranking.scored(evaluation.rows("DeLong's interval")).steps()

        def of_stretch(stretch: Stretch) -> list[Array]:
            hits, misses = stretch.hits, stretch.misses
            parts = self.parts(hits.amounts, misses.amounts, hits.below(), misses.above())
            return [reduce_runs(np.add, part, stretch.edges) for part in parts]

        sums = np.zeros((6, len(steps.positives)))
        for stretch, found in steps.with_each(of_stretch):
            sums[:, stretch.groups] += found
        return self.of_sums(*sums)

    @staticmethod
    def parts(hits: Any, misses: Any, fn: Any, fp: Any) -> Iterator[Any]:
        """What each step adds to the sums, as arrays or as terms.

        Each row is placed by the rows that it is ranked wrongly against. Those are few where the
        AUC is near 1, so that no digits cancel.
        """
        for rows, wrong in ((hits, fp - misses / 2), (misses, fn + hits / 2)):
            yield from (rows, rows * wrong, rows * wrong * wrong)

    @staticmethod
    def of_sums(*sums: Floats) -> tuple[ClassVariance, ClassVariance]:
        return (
            ClassVariance.of_sums(*sums[:3], others=sums[3]),
            ClassVariance.of_sums(*sums[3:], others=sums[0]),
        )


@dataclass(frozen=True)
class OfArea(Differentiable):
    """A formula of a ranking that is a straight line of its whole AUC."""

    ranks_rows = True

    function: Callable[[Ranking], Floats]
    slope: float

    @classmethod
    def if_it_is(cls, function: Callable[[Ranking], Floats]) -> Callable[[Ranking], Floats]:
        """Any other formula reads a total that is NaN here."""
        ones, unknown = np.ones(2), np.full(2, np.nan)
        worst, best = function(Ranking(ones, ones, np.arange(2.0), unknown, unknown))
        return cls(function, best - worst) if np.isfinite(best) else function

    def __call__(self, ranking: Ranking) -> Floats:
        return self.function(ranking)

    def influence(
        self, request: RankingOf, evaluation: Evaluation, row_weight: Floats
    ) -> Influence:
        ranking, placed, inputs = evaluation.summary(request), PlacedRowsOf(request), request.inputs
        sizes, pairs = (ranking.positives, ranking.negatives), ranking.positives * ranking.negatives
        auc, slopes = ranking.concordant / pairs, []
        for (is_of_class, placement), size in zip(placed.by_class, sizes, strict=True):
            slopes.append(Slope(inputs.sum(placement, is_of_class), 1 / pairs))
            slopes.append(Slope(inputs.sum(1, is_of_class), -auc / size))
        step = row_weight * np.maximum(auc, 1 - auc) / np.minimum(*sizes)
        found = Influence(tuple(slopes), step, np.zeros(len(step)), extensions=(placed,))
        return found.times(self.slope)
