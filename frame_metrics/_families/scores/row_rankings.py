"""The average "samples": each row ranks its own tags, and the rows' scores are averaged."""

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
    """The weighted mean of a function of each row's ranking. One with no answer is left out."""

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

        def beaten_by(own: Term) -> Term:
            credits = ((has, where(own > s, 1, where(own.eq(s), 0.5, 0))) for has, s in tags)
            return _added(where(has, 0, credit) for has, credit in credits)

        def precision_at(own: Term) -> Term:
            hits = _added(where(has & (score >= own), 1, 0) for has, score in tags)
            return hits / _added(where(score >= own, 1, 0) for _, score in tags)

        positives = _added(where(has, 1, 0) for has, _ in tags)
        totals: Any = {
            "positives": positives,
            "negatives": len(tags) - positives,
            "concordant": _added(where(has, beaten_by(own), 0) for has, own in tags),
            "precision_sum": _added(where(has, precision_at(own), 0) for has, own in tags),
            "gap": NO_ANSWER,
        }
        value, inputs = self.function(Ranking(**totals)), self.classes.inputs
        has_answer = (value >= 0) & (value <= 1)
        return ratio(inputs.sum(value, has_answer), inputs.sum(1, has_answer))


def _added(terms: Iterable[Term]) -> Term:
    return combine(operator.add, list(terms))
