"""A weighted quantile of a row term in each group."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from frame_metrics._core.arrays import Floats, sum_by
from frame_metrics._core.columns import GROUP
from frame_metrics._core.terms import ALWAYS, Term
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.evaluation import Evaluation, SummaryOfRows
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._families.regression.kernels import splitting_scores
from frame_metrics._families.scores.ranking import RankingOf, ScoredRows
from frame_metrics._kernels.choice import KernelJob

QUANTILES = KernelJob("quantiles", compile_seconds=2.5)


@dataclass(frozen=True)
class QuantileOf(SummaryOfRows):
    """The value that splits the weight at `share`. Between two values, it is their midpoint."""

    inputs: Inputs
    value: Term
    share: float

    @property
    def shares(self) -> tuple[float, float]:
        """Just below and just above `share`. The quantile is midway between their values."""
        # The slack is for weights like 0.1, whose running sum misses an exact split by a rounding.
        return self.share * (1 - 1e-12), self.share * (1 + 1e-12)

    def compute(self, evaluation: Evaluation) -> Floats:
        lower, upper = _splitting(self.scored(evaluation.rows("a quantile")), self.shares)
        return lower / 2 + upper / 2

    def scored(self, rows: Rows) -> ScoredRows:
        """The values as a ranking in which every row is positive."""
        return RankingOf(self.inputs, ALWAYS, self.value).scored(rows)


def _splitting(scored: ScoredRows, shares: tuple[float, float]) -> Floats:
    """For each share and group, the highest value with at most that share of the weight below."""
    if scored.repays(QUANTILES, unweighted=2e-8, weighted=3e-7):
        return splitting_scores(scored.pieces(), shares)
    if scored.weights is None:
        return _by_rank(scored.only_used(), shares)
    steps = scored.steps_in_numpy()
    # Every row counts as positive, so `hits` is the weight at a value, and `fn` the weight below.
    group, weight, below = steps[GROUP], steps["hits"], steps["fn"]
    everything = sum_by(group, weight, scored.n_groups)[group]
    found = np.full((2, scored.n_groups), np.nan)
    for highest, share in zip(found, shares, strict=True):
        candidates = np.where(below <= share * everything, steps["threshold"], np.nan)
        np.fmax.at(highest, group, candidates)
    return found


def _by_rank(scored: ScoredRows, shares: tuple[float, float]) -> Floats:
    order = scored.order()
    sizes = np.diff(order.group_edges)
    filled = np.flatnonzero(sizes)
    below = np.minimum(np.outer(shares, sizes[filled]).astype(np.int64), sizes[filled] - 1)
    found = np.full((2, scored.n_groups), np.nan)
    found[:, filled] = scored.scores[order.rows[order.group_edges[filled + 1] - 1 - below]] + 0.0
    return found
