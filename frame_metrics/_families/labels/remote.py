"""The counts of each unit as sums in Spark or DuckDB, where the labels are few."""

from __future__ import annotations

import operator
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from frame_metrics._core.terms import Term, combine, matches, substitute, walk, where
from frame_metrics._engines.remote.units import UnitEngine
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.implementations import implements
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._families.labels.class_counts import ClassCountsOf
from frame_metrics._families.labels.confusion import COUNTS, TABLE, Confusion
from frame_metrics._families.labels.counts import BinaryCountsOf, CountsOf

# Each class takes four aggregates of the query.
MOST_CLASSES = 64


@dataclass(frozen=True)
class _CountsAsSums:
    """Stands in for both `Counts` and `ClassTotals`."""

    inputs: Inputs
    labels: Sequence[Hashable]

    def binary(self, positive: Hashable, formula: Term) -> Term:
        is_actual, is_predicted = (
            matches(column.alias, positive) for column in (self.inputs.truth, self.inputs.pred)
        )
        counts = Confusion.of_rows(self.inputs, is_actual, is_predicted)
        return substitute(formula, {getattr(TABLE, n): getattr(counts, n) for n in COUNTS})

    def evaluate(self, formula: Term) -> Term:
        terms = walk([formula], lambda term: () if term.op == "sum" else term.operands)
        sums = {term: self._over_classes(term.operands[0]) for term in terms if term.op == "sum"}
        return substitute(formula, sums)

    def _over_classes(self, value: Term) -> Term:
        if_it_occurs = where(TABLE.positives + TABLE.fp > 0, value, 0)
        return combine(operator.add, [self.binary(label, if_it_occurs) for label in self.labels])


@implements(BinaryCountsOf, UnitEngine)
def binary_counts(request: BinaryCountsOf, groups: Evaluation, engine: UnitEngine) -> _CountsAsSums:
    # The groups' own counts show whether the positive label is beyond doubt.
    groups.summary(request)
    return _CountsAsSums(request.inputs, ())


@implements(ClassCountsOf, UnitEngine, when=lambda request: type(request.counts) is CountsOf)
def class_counts(
    request: ClassCountsOf, groups: Evaluation, engine: UnitEngine
) -> _CountsAsSums | None:
    assert isinstance(request.counts, CountsOf)
    labels = groups.summary(request.counts).labels.to_list()
    return _CountsAsSums(request.counts.inputs, labels) if 0 < len(labels) <= MOST_CLASSES else None
