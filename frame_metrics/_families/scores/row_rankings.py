"""The average "samples": the tags are ranked within each row, and the rows' scores are averaged."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from frame_metrics._core.arrays import Floats, sum_by
from frame_metrics._core.terms import NO_ANSWER, Term, combine, ratio, where
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._families.scores.class_rankings import ClassRankingsOf
from frame_metrics._families.scores.ranking import Ranking


@dataclass(frozen=True)
class MeanOverRowsOf:
    """The weighted mean of a function of each row's ranking, over the rows that have an answer."""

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
        values = self.function(each_row.ranking(classes.max_fpr))[: rows.length]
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
