"""Counts in Spark or DuckDB: those of each unit, and those at an operating point."""

from __future__ import annotations

import math
import operator
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from frame_metrics._core.arrays import Floats
from frame_metrics._core.terms import (
    Term,
    combine,
    greatest,
    least,
    number,
    substitute,
    walk,
    where,
)
from frame_metrics._engines.remote.engine import RemoteEngine
from frame_metrics._engines.remote.running_sums import ScoreSteps
from frame_metrics._engines.remote.units import UnitEngine
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.implementations import implements
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._families.labels.confusion import COUNTS, TABLE
from frame_metrics._families.labels.counts.at_target import OperatingPointOf
from frame_metrics._families.labels.counts.classes import ClassCountsOf
from frame_metrics._families.labels.counts.pairs import BinaryCountsOf, CountsOf, counts_of_label

# Each class takes four aggregates of the query.
MOST_CLASSES = 64


@dataclass(frozen=True)
class _CountsAsSums:
    """Stands in for `Counts` and `ClassTotals`, but gives terms that sum the rows of a unit."""

    inputs: Inputs
    labels: Sequence[Hashable]

    def binary(self, positive: Hashable, formula: Term) -> Term:
        counts = counts_of_label(self.inputs, positive)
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
    # Counting the whole groups runs the checks on the positive label.
    groups.summary(request)
    return _CountsAsSums(request.inputs, ())


@implements(ClassCountsOf, UnitEngine, when=lambda request: type(request.counts) is CountsOf)
def class_counts(
    request: ClassCountsOf, groups: Evaluation, engine: UnitEngine
) -> _CountsAsSums | None:
    assert isinstance(request.counts, CountsOf)
    labels = groups.summary(request.counts).labels.to_list()
    return _CountsAsSums(request.counts.inputs, labels) if 0 < len(labels) <= MOST_CLASSES else None


@implements(OperatingPointOf, RemoteEngine)
def operating_point(
    request: OperatingPointOf, evaluation: Evaluation, engine: RemoteEngine
) -> list[Floats]:
    """Counts are monotonic in the threshold, so a minimum or maximum finds the chosen ones."""
    inputs, target, sides = request.inputs, request.target, ("hits", "misses")
    evaluation.schedule(request.sides)
    sizes = evaluation.group_values(inputs.n)
    amounts = dict(zip(sides, request.sides, strict=True))
    steps = ScoreSteps(engine, request.score, inputs.used, sizes, amounts)
    hits, misses, tp, fp, fn, tn, positives, negatives = (
        number(f"{side}{way}") for way in ("", "_above", "_below", "_total") for side in sides
    )
    cumulated = steps.cumulated(above=sides, below=sides)
    met = (hits + misses > 0) & target.is_met(tp, fp, positives, negatives)
    above, below = (least, greatest) if target.takes_highest else (greatest, least)
    extremes = above(tp, met), above(fp, met), below(fn, met), below(tn, met)
    aggregates = dict(zip(COUNTS, extremes, strict=True)) | engine.summed_controls
    table = engine.numbered(engine.reduced({}, aggregates, query=cumulated))
    found = [engine.by_group(table, name, math.nan) for name in COUNTS]
    return request.or_unflagged(found, *map(evaluation.group_values, request.sides))
