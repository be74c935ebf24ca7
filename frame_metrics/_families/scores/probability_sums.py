"""The rule that a row's class probabilities add up to 1, unless rounded digits explain the gap."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from frame_metrics._core.errors import MetricsError
from frame_metrics._core.terms import Term, combine, example
from frame_metrics._evaluation.evaluation import Check, Evaluation, first_found
from frame_metrics._evaluation.inputs import PREDICTION, Inputs

# Arithmetic in Float32, or six significant digits, can leave this much in any sum.
NOISE = 1e-5
# No rounding excuses a larger gap, however many classes there are.
MOST_SLACK = 0.1
# A decimal held as a Float32 is off by up to this share of itself, with room to spare.
STORAGE_ERROR = 2e-7


@dataclass(frozen=True)
class Decimals:
    """Rounding to a number of decimal places."""

    places: int

    def slack(self, n_classes: int) -> float:
        return n_classes * 10.0**-self.places / 2

    def fits(self, value: Term) -> Term:
        return _is_whole(value * 10**self.places)


@dataclass(frozen=True)
class SignificantDigits:
    """Rounding to a number of significant digits, decimal or binary."""

    count: int
    base: int

    def slack(self, n_classes: int) -> float:
        # Binary digits mean a narrow float, in which the softmax itself may have rounded again.
        return float(self.base) ** (1 - self.count) * (2 if self.base == 2 else 0.5)

    def fits(self, value: Term) -> Term:
        exponent = (value.log() / math.log(self.base)).floor()
        shift = ((self.count - 1 - exponent) * math.log(self.base)).exp()
        return value.eq(0) | _is_whole(value * shift)


Rounding: TypeAlias = Decimals | SignificantDigits
# Each kind runs from fine to coarse. A value that fits a coarse rounding fits the finer ones too.
ROUNDINGS: tuple[Sequence[Rounding], ...] = (
    [Decimals(places) for places in (6, 5, 4, 3, 2)],
    [SignificantDigits(count, 10) for count in (5, 4, 3)],
    # Float16 and bfloat16.
    [SignificantDigits(11, 2), SignificantDigits(8, 2)],
)


@dataclass(frozen=True)
class AddUpToOne(Check):
    """One aggregate looks for a sum that is off. Only then do further passes look at the digits."""

    looks_further = True

    inputs: Inputs
    purpose: str

    @property
    def examples(self) -> tuple[Term, ...]:
        return (example(self._sum, self._is_off),)

    def judge(self, found: Sequence[float | None], evaluation: Evaluation | None) -> None:
        assert evaluation is not None
        added, unexcused = found[0], self._is_off
        tried: set[Rounding] = set()
        while added is not None:
            candidates = self._roundings_up_to(abs(added - 1))
            untried = [rounding for rounding in candidates if rounding not in tried]
            if not untried:
                raise MetricsError(
                    f"{self.inputs.columns_in(PREDICTION)[0]} and the other class scores add up to "
                    f"{added:.6g} in a row, which rounding to two or more decimals does not "
                    f"explain, but {self.purpose} needs probabilities that add up to 1. "
                    "Give every class, or divide each by their sum."
                )
            tried.add(untried[0])
            unexcused &= ~self._is_excused_by(untried[0])
            added = first_found(evaluation.group_values(example(self._sum, unexcused)))

    @property
    def _scores(self) -> list[Term]:
        return [column.number for _, column in self.inputs.labelled(PREDICTION)]

    @property
    def _sum(self) -> Term:
        return combine(operator.add, self._scores)

    @property
    def _is_off(self) -> Term:
        return (abs(self._sum - 1) > NOISE) & self.inputs.used

    def _slack(self, rounding: Rounding) -> float:
        return min(rounding.slack(len(self.inputs.labelled(PREDICTION))), MOST_SLACK) + NOISE

    def _roundings_up_to(self, miss: float) -> list[Rounding]:
        """Of each kind, the finest rounding that can put a sum off by `miss`."""
        enough = ([step for step in kind if self._slack(step) >= miss] for kind in ROUNDINGS)
        return [kind[0] for kind in enough if kind]

    def _is_excused_by(self, rounding: Rounding) -> Term:
        all_fit = combine(operator.and_, [rounding.fits(score) for score in self._scores])
        return all_fit & (abs(self._sum - 1) <= self._slack(rounding))


def _is_whole(value: Term) -> Term:
    return abs(value - (value + 0.5).floor()) <= value * STORAGE_ERROR
