"""`at=`: the threshold at which each group meets a target, such as 1% of false positives."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats, Ints, Mask, sum_by
from frame_metrics._core.columns import GROUP
from frame_metrics._core.errors import MetricsError, quote, require_choice, require_number
from frame_metrics._core.terms import NO_ANSWER, Term, number, where
from frame_metrics._engines.numpy_terms import Evaluator
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._families.labels.confusion import TABLE

RATES = ("fpr", "selection_rate", "precision", "specificity", "recall")
OTHER_NAMES = {"ppv": "precision", "tnr": "specificity", "tpr": "recall", "sensitivity": "recall"}
# A rate that misses its target by this share has met it, but for the rounding of sums of weights.
SLACK = 1e-12


@dataclass(frozen=True)
class Target:
    rate: str
    value: float

    @classmethod
    def read(cls, name: str, given: object) -> Target | None:
        if given is None or isinstance(given, Target):
            return given
        if not isinstance(given, Mapping) or len(given) != 1:
            raise MetricsError(
                f'{name} takes one rate and its target, such as {{"fpr": 0.01}}, not {given!r}. '
                "For several limits, use best_threshold."
            )
        ((named, value),) = given.items()
        rate = OTHER_NAMES.get(named, str(named))
        require_choice(f"the rate in {name}=", rate, RATES)
        require_number(f"{name}[{quote(rate)}]", value, 0, 1)
        return cls(rate, float(value))

    def __repr__(self) -> str:
        return repr({self.rate: self.value})

    @property
    def takes_highest(self) -> bool:
        """Which of the thresholds that meet it is chosen. All other rates take the lowest."""
        return self.rate == "recall"

    def is_met(self, tp: Term, fp: Term, positives: Term, negatives: Term) -> Term:
        """A rate that has no answer meets no target."""
        part, whole = {
            "fpr": (fp, negatives),
            "selection_rate": (tp + fp, positives + negatives),
            "precision": (tp, tp + fp),
            "specificity": (negatives - fp, negatives),
            "recall": (tp, positives),
        }[self.rate]
        if self.rate in ("fpr", "selection_rate"):
            return (whole > 0) & (part <= whole * (self.value * (1 + SLACK)))
        return (whole > 0) & (part >= whole * (self.value * (1 - SLACK)))


@dataclass(frozen=True)
class OperatingPoint:
    """The four counts of each group, NaN where no threshold meets the target."""

    counts: Mapping[Term, Floats]

    @classmethod
    def of(cls, target: Target, found: list[Floats], totals: list[Floats]) -> OperatingPoint:
        """Flagging nothing is the highest threshold of all, and may meet the target too."""
        positives, negatives = totals
        nothing = np.zeros_like(positives)
        is_met = _meets(target, nothing, nothing, positives, negatives)
        unflagged = (nothing, nothing, positives, negatives)
        counts = [
            np.where((np.isnan(own) | target.takes_highest) & is_met, otherwise, own)
            for own, otherwise in zip(found, unflagged, strict=True)
        ]
        return cls(dict(zip((TABLE.tp, TABLE.fp, TABLE.fn, TABLE.tn), counts, strict=True)))

    def evaluate(self, formula: Term) -> Floats:
        """A formula over `TABLE`."""
        return Evaluator(self.counts.__getitem__)(where(TABLE.tp >= 0, formula, NO_ANSWER))


@dataclass(frozen=True)
class OperatingPointOf:
    inputs: Inputs
    positive: Term
    score: Term
    target: Target

    @property
    def sides(self) -> tuple[Term, Term]:
        return self.inputs.sum(1, self.positive), self.inputs.sum(1, ~self.positive)

    def compute(self, evaluation: Evaluation) -> OperatingPoint:
        # A cell for each distinct score, falling. Subtracting from zero also turns -0.0 into 0.0.
        cells = evaluation.cells((0 - self.score,), self.sides)
        n_groups = evaluation.n_groups
        kept = np.flatnonzero(sum(cells.values[side] for side in self.sides))
        group, sides = cells.group[kept], [cells.values[side][kept] for side in self.sides]
        totals = [sum_by(group, side, n_groups) for side in sides]
        above = [self._cumulated(group, side, own) for side, own in zip(sides, totals, strict=True)]
        met = np.flatnonzero(_meets(self.target, *above, *(own[group] for own in totals)))
        if self.target.takes_highest:
            ends = met[np.diff(group[met], prepend=-1) > 0]
        else:
            ends = met[np.diff(group[met], append=n_groups) > 0]
        chosen = np.full(n_groups, -1)
        chosen[group[ends]] = ends
        is_flagged = np.arange(len(group)) <= chosen[group]
        found = [
            np.where(chosen < 0, np.nan, sum_by(group, side * among, n_groups))
            for among in (is_flagged, ~is_flagged)
            for side in sides
        ]
        return OperatingPoint.of(self.target, found, totals)

    def _cumulated(self, group: Ints, amounts: Floats, totals: Floats) -> Floats:
        if self.inputs.weight is None:
            return np.cumsum(amounts) - (np.cumsum(totals) - totals)[group]
        # Taking off the earlier groups' weights would lose those of a light group.
        table = pl.DataFrame({GROUP: group, "amount": amounts})
        return table.select(pl.col("amount").cum_sum().over(GROUP)).to_series().to_numpy()


def _meets(target: Target, *counts: Floats) -> Mask:
    columns = [*map(number, ("tp", "fp", "positives", "negatives"))]
    return Evaluator(dict(zip(columns, counts, strict=True)).__getitem__)(target.is_met(*columns))
