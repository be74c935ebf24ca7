"""The weight of a list, which all its rows must share."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from frame_metrics._core.arrays import Floats
from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError
from frame_metrics._core.terms import Term, greatest, least, total
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.plan import evaluate_term


@dataclass(frozen=True)
class ListWeightOf:
    column: Column

    @property
    def value(self) -> Term:
        return greatest(self.column.number, self.column.present)

    @property
    def is_uneven(self) -> Term:
        """Also where only some rows lack a weight, since dropping those would change the list."""
        number, present = self.column.number, self.column.present
        has_gaps = (total(1, present) > 0) & (total(1, ~present) > 0)
        return (least(number, present) < self.value) | has_gaps

    def compute(self, evaluation: Evaluation) -> Floats:
        uneven = np.flatnonzero(evaluate_term(evaluation, self.is_uneven))
        weights = evaluation.group_values(self.value)
        if len(uneven):
            raise self.refusal(weights[uneven[0]])
        return weights

    def refusal(self, example: float) -> MetricsError:
        shown = repr(float(example)).removesuffix(".0")
        return MetricsError(
            f"{self.column} holds {shown} in only some rows of a query, but here a weight belongs "
            "to a whole query. Give all its rows the same one. To make an item count more, raise "
            "its relevance."
        )
