"""The columns of a listed result that hold a metric's values, but are not named after it."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from frame_metrics._display.digits import Digits
from frame_metrics._display.metric_facts import MetricFacts
from frame_metrics._display.styled.metrics import Score, best_of
from frame_metrics._display.styled.reading import rows_by
from frame_metrics._display.styled.sheet import Cell
from frame_metrics._tables.kind import TableKind

# A column and a row.
Place: TypeAlias = tuple[str, int]


@dataclass(frozen=True)
class ListedScores:
    kind: TableKind
    # Those of the kind's scores, differences and spreads that the table has.
    columns: Mapping[str, Sequence[Score]]
    # Each row's metric, and its keys.
    metrics: Sequence[MetricFacts]
    groups: Sequence[Hashable]
    # The groups that have more rows, among which their best could be.
    cut_groups: Collection[Hashable]
    # For each row, whether its differences are shares of the score that it is held against.
    is_relative: Sequence[bool]

    def cells(self, name: str) -> list[Cell]:
        cells: dict[int, Cell] = {}
        write = self._scores if name in self.kind.scores else self._differences
        # Relative and absolute differences of one metric each have their digits.
        sorts = [is_relative and name not in self.kind.scores for is_relative in self.is_relative]
        for (facts, _), rows in rows_by(zip(self.metrics, sorts, strict=True)).items():
            cells |= dict(zip(rows, write(name, facts, rows), strict=True))
        return [cells[row] for row in range(len(cells))]

    def _scores(self, name: str, facts: MetricFacts, rows: Sequence[int]) -> list[Cell]:
        """All the scores of one metric have the same digits, in whichever column they are."""
        columns = [scores for other, scores in self.columns.items() if other in self.kind.scores]
        numbers = [number for scores in columns for row in rows for number in scores[row]]
        contests = self._contests(rows)
        rivals = [[self.columns[rival][row].value for rival, row in cells] for cells in contests]
        is_best: dict[Place, bool] = {}
        if self.kind.has_best:
            for places, values in zip(contests, rivals, strict=True):
                is_best |= zip(places, best_of(facts, values), strict=True)
        if facts.direction == "zero" and len(self.kind.rivals) > 1:
            # A bias that is nearly 0 must not lengthen the one that it is held against.
            numbers = [max(abs(value or 0) for value in values) for values in rivals]
        digits, scores = facts.digits(numbers, rivals), self.columns[name]
        return [scores[row].cell(digits, is_best=is_best.get((name, row), False)) for row in rows]

    def _contests(self, rows: Sequence[int]) -> list[list[Place]]:
        """The scores that a reader compares with each other."""
        if len(self.kind.rivals) > 1:
            return [[(name, row) for name in self.kind.rivals] for row in rows]
        (name,) = self.kind.rivals
        return [
            [(name, rows[place]) for place in places]
            for group, places in rows_by(self.groups[row] for row in rows).items()
            if group not in self.cut_groups
        ]

    def _differences(self, name: str, facts: MetricFacts, rows: Sequence[int]) -> list[Cell]:
        scores = [self.columns[name][row] for row in rows]
        numbers = [number for score in scores for number in score]
        if len(self.kind.differences) > 1:
            # Parts that add up share their digits, and the many small must not lengthen the large.
            parts = (self.columns[part][row] for part in self.kind.differences for row in rows)
            numbers = [max(abs(part.value or 0) for part in parts)]
        digits, unit = facts.digits(numbers), " points"
        if self.is_relative[rows[0]]:
            digits, unit = Digits.fitting(numbers, is_share=True), "%"
        is_signed = name in self.kind.differences
        return [score.cell(digits, signed=is_signed, unit=unit) for score in scores]
