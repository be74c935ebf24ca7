"""The rankings of a score for each class, and their weights in an average."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from frame_metrics._core.arrays import Floats
from frame_metrics._core.terms import Term
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._families.scores.ranking import Ranking, RankingOf, ScoredRows


@dataclass(frozen=True)
class ClassRankings:
    """Rankings to average, and for each its weight in each group: 0 where it is left out."""

    rankings: Sequence[Ranking]
    weights: Sequence[Floats]


@dataclass(frozen=True)
class ClassRankingsOf:
    inputs: Inputs
    is_truth: tuple[Term, ...]
    scores: tuple[Term, ...]
    multi_class: str
    average: str
    max_fpr: float | None = None

    @property
    def requests(self) -> list[RankingOf]:
        """Each class against the rest, or against each other class."""
        classes = list(zip(self.is_truth, self.scores, strict=True))
        if self.multi_class == "ovr":
            return [RankingOf(self.inputs, *one, max_fpr=self.max_fpr) for one in classes]
        pairs = permutations(classes, 2)
        return [
            RankingOf(self.inputs, *one, one[0] | other[0], self.max_fpr) for one, other in pairs
        ]

    def compute(self, evaluation: Evaluation) -> ClassRankings:
        if self.average == "micro":
            stacked = self.stacked(evaluation.rows('average="micro" of class scores'))
            return ClassRankings([stacked.ranking(self.max_fpr)], [np.ones(evaluation.n_groups)])
        return self.weigh([evaluation.summary(request) for request in self.requests])

    def weigh(self, rankings: Sequence[Ranking]) -> ClassRankings:
        sizes = [self._size(ranking) for ranking in rankings]
        is_weighted = self.average == "weighted"
        return ClassRankings(rankings, sizes if is_weighted else [np.sign(s) for s in sizes])

    def _size(self, ranking: Ranking) -> Floats:
        """The weight of a ranking's class. For a pair of classes, of both, if both occur."""
        if self.multi_class == "ovr":
            return ranking.positives
        has_both = (ranking.positives > 0) & (ranking.negatives > 0)
        return (ranking.positives + ranking.negatives) * has_both

    def stacked(self, rows: Rows) -> ScoredRows:
        """The rows once for each class, to be ranked together for the "micro" average."""
        parts = [request.scored(rows) for request in self.requests]
        first, times = parts[0], len(parts)
        return ScoredRows(
            None if first.groups is None else np.tile(first.groups, times),
            first.n_groups,
            np.concatenate([part.positive for part in parts]),
            np.concatenate([part.scores for part in parts]),
            None if first.weights is None else np.tile(first.weights, times),
            None if first.used is None else np.tile(first.used, times),
        )
