"""Rankings in many resamples at once, from rows that are sorted only once."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import cast

import numpy as np

from frame_metrics._core.arrays import Floats, Mask
from frame_metrics._engines.resampled.draws import DrawnRuns
from frame_metrics._engines.resampled.engine import OFFSET, ResampledEngine
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.implementations import implements
from frame_metrics._families.scores.class_rankings import ClassRankings, ClassRankingsOf
from frame_metrics._families.scores.kernels.resampled import CONCORDANT, GAP, PRECISION_SUM, rank
from frame_metrics._families.scores.ordering import falling_order
from frame_metrics._families.scores.ranking import Ranking, RankingOf, ScoredRows
from frame_metrics._kernels.choice import KernelJob

RESAMPLED_RANKING = KernelJob("resampled ranking", compile_seconds=2.0)
# The time to write out one drawn row and rank it, which the kernel saves.
SECONDS_A_DRAW = 2.4e-7


@dataclass(frozen=True)
class SortedRuns:
    """The used rows by group and by a rising key. Among equal keys the positives come first."""

    runs: DrawnRuns
    keys: Floats
    weights: Floats
    positive: Mask

    @classmethod
    def of(cls, scored: ScoredRows, key: Floats, engine: ResampledEngine) -> SortedRuns:
        assert scored.groups is not None
        positive, used = scored.positive, True if scored.used is None else scored.used
        # Equal keys stay in the order in which they come.
        rows = np.append(np.flatnonzero(used & positive), np.flatnonzero(used & ~positive))
        groups = scored.groups[rows] if scored.n_groups > 1 else None
        found = falling_order(groups, scored.n_groups, -key[rows])
        order = rows[found.rows]
        # Class scores are stacked copies of the rows, so a place may lie beyond the last row.
        offsets = engine.original.columns[OFFSET].to_numpy().take(order, mode="wrap")
        weights = np.ones(len(order)) if scored.weights is None else scored.weights[order]
        return cls(DrawnRuns(offsets, found.group_edges), key[order], weights, positive[order])


class _RankingOnDemand:
    """A `Ranking` that computes a total only when it is read, since each takes a walk over rows."""

    def __init__(self, engine: ResampledEngine, rows: SortedRuns) -> None:
        self._engine, self._rows = engine, rows
        self._walks: dict[int, Floats] = {}

    @property
    def concordant(self) -> Floats:
        return self._walk(CONCORDANT)[0]

    @property
    def precision_sum(self) -> Floats:
        return self._walk(PRECISION_SUM)[0]

    @property
    def gap(self) -> Floats:
        return self._walk(GAP)[0]

    @property
    def positives(self) -> Floats:
        return self._any_walk()[1]

    @property
    def negatives(self) -> Floats:
        return self._any_walk()[2]

    def _walk(self, kind: int) -> Floats:
        if kind not in self._walks:
            rows = self._rows
            columns = rows.keys, rows.weights, rows.positive
            self._walks[kind] = self._engine.run(rank, rows.runs, 5, *columns, kind)
        return self._walks[kind]

    def _any_walk(self) -> Floats:
        """Every walk also counts the two classes."""
        return self._walk(next(iter(self._walks), CONCORDANT))


@implements(RankingOf, ResampledEngine, when=lambda request: request.max_fpr is None)
def ranking(request: RankingOf, evaluation: Evaluation, engine: ResampledEngine) -> Ranking:
    if not engine.repays(RESAMPLED_RANKING, SECONDS_A_DRAW):
        return request.compute(evaluation)
    return _ranking(request, request.scored, engine)


@implements(
    ClassRankingsOf,
    ResampledEngine,
    when=lambda request: request.average == "micro" and request.max_fpr is None,
)
def stacked_ranking(
    request: ClassRankingsOf, evaluation: Evaluation, engine: ResampledEngine
) -> ClassRankings:
    if not engine.repays(RESAMPLED_RANKING, SECONDS_A_DRAW * len(request.scores)):
        return request.compute(evaluation)
    return ClassRankings([_ranking(request, request.stacked, engine)], [np.ones(engine.n_groups)])


def _ranking(
    request: Hashable, score: Callable[[Rows], ScoredRows], engine: ResampledEngine
) -> Ranking:
    def sort() -> SortedRuns:
        scored = score(engine.original)
        return SortedRuns.of(scored, -scored.scores, engine)

    return cast(Ranking, _RankingOnDemand(engine, engine.prepared(request, sort)))
