"""The four counts of a yes-or-no decision, as terms, and sums over classes of them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Protocol

from frame_metrics._core.arrays import Floats
from frame_metrics._core.terms import Term, number, where
from frame_metrics._engines.numpy_terms import Evaluator
from frame_metrics._evaluation.inputs import Inputs

COUNTS = ("tp", "fp", "fn", "tn")


class Classes(Protocol):
    """Any number of classes, each with its counts against all the others."""

    def sum(self, value: Callable[[Confusion], Term]) -> Term:
        """The sum over the classes that occur, as the truth or as a prediction."""

    def disagreement(self, power: int) -> tuple[Term, Term]:
        """The sums of |actual − predicted| ** power: over the rows, and over all pairs of rows."""


@dataclass(frozen=True)
class Confusion:
    tp: Term
    fp: Term
    fn: Term
    tn: Term

    @classmethod
    def of_rows(cls, inputs: Inputs, positive: Term, flagged: Term) -> Confusion:
        cells = positive & flagged, ~positive & flagged, positive & ~flagged, ~positive & ~flagged
        return cls(*(inputs.sum(1, cell) for cell in cells))

    @property
    def positives(self) -> Term:
        return self.tp + self.fn

    @property
    def negatives(self) -> Term:
        return self.fp + self.tn

    @property
    def flagged(self) -> Term:
        return self.tp + self.fp

    @property
    def unflagged(self) -> Term:
        return self.fn + self.tn

    @property
    def everything(self) -> Term:
        return self.flagged + self.unflagged

    def sum(self, value: Callable[[Confusion], Term]) -> Term:
        sides = self, Confusion(self.tn, self.fn, self.fp, self.tp)
        first, second = (where(side.positives + side.fp > 0, value(side), 0) for side in sides)
        return first + second

    def disagreement(self, power: int) -> tuple[Term, Term]:
        return self.fp + self.fn, self.positives * self.unflagged + self.negatives * self.flagged


# The counts as the columns of a table.
TABLE = Confusion(*map(number, COUNTS))


def evaluate_counts(formula: Term, counts: Iterable[Floats | float]) -> Floats:
    """A formula over `TABLE`, given the values of tp, fp, fn and tn."""
    columns: dict[Term, Any] = dict(zip(map(number, COUNTS), counts, strict=True))
    return Evaluator(columns.__getitem__)(formula)
