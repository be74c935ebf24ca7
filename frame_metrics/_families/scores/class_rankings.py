"""The rankings of a score for each class, and their averages over classes or over rows."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from typing import Any

import numpy as np

from frame_metrics._core.arrays import Floats, sum_by
from frame_metrics._core.terms import NO_ANSWER, Term, combine, ratio, where
from frame_metrics._engines.ranked.scored_rows import ScoredRows
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._families.scores.ranking import Ranking, RankingOf, ranking_of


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
            return ClassRankings(
                [ranking_of(stacked, self.max_fpr)], [np.ones(evaluation.n_groups)]
            )
        return self.weigh([evaluation.summary(request) for request in self.requests])

    def weigh(self, rankings: Sequence[Ranking]) -> ClassRankings:
        sizes = [self._size(ranking) for ranking in rankings]
        is_weighted = self.average == "weighted"
        return ClassRankings(rankings, sizes if is_weighted else [np.sign(s) for s in sizes])

    def _size(self, ranking: Ranking) -> Floats:
        """The weight of a ranking's class, or of its two classes. A pair that lacks one gets 0."""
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


@dataclass(frozen=True)
class MeanOverRowsOf:
    """The "samples" average: the mean score of each row's ranking of its tags, if it has one."""

    classes: ClassRankingsOf
    function: Callable[[Ranking], Any]

    @np.errstate(all="ignore")
    def compute(self, evaluation: Evaluation) -> Floats:
        classes, rows = self.classes, evaluation.rows('average="samples" with max_fpr')
        each_row = replace(
            classes.stacked(rows),
            groups=np.tile(np.arange(rows.length), len(classes.scores)),
            n_groups=max(rows.length, 1),
            weights=None,
        )
        values = self.function(ranking_of(each_row, classes.max_fpr))[: rows.length]
        kept = np.flatnonzero(~np.isnan(values))
        groups, weights = rows.group_codes[kept], rows.floats(classes.inputs.row_weight)[kept]
        summed = sum_by(groups, weights * values[kept], rows.n_groups)
        return summed / sum_by(groups, weights, rows.n_groups)

    @property
    def as_sums(self) -> Term:
        """The same value without a sort, from a comparison of each pair of a row's scores."""
        tags = list(zip(self.classes.is_truth, self.classes.scores, strict=True))

        def beaten_by(score: Term) -> Term:
            """How many of the tags that the row lacks have a lower score. A tie counts half."""
            return _added(
                where(has, 0, where(score > other, 1, where(score.eq(other), 0.5, 0)))
                for has, other in tags
            )

        def precision_at(score: Term) -> Term:
            hits = _added(where(has & (other >= score), 1, 0) for has, other in tags)
            return hits / _added(where(other >= score, 1, 0) for _, other in tags)

        positives = _added(where(has, 1, 0) for has, _ in tags)
        totals: Any = {
            "positives": positives,
            "negatives": len(tags) - positives,
            "concordant": _added(where(has, beaten_by(score), 0) for has, score in tags),
            "precision_sum": _added(where(has, precision_at(score), 0) for has, score in tags),
            "gap": NO_ANSWER,
        }
        value, inputs = self.function(Ranking(**totals)), self.classes.inputs
        has_answer = (value >= 0) & (value <= 1)
        return ratio(inputs.sum(value, has_answer), inputs.sum(1, has_answer))


def _added(terms: Iterable[Term]) -> Term:
    return combine(operator.add, list(terms))
