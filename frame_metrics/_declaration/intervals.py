"""The three things that a metric can declare as its `interval=`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from frame_metrics._core.arrays import Floats
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.ends import Ends
from frame_metrics._declaration.options import Options
from frame_metrics._declaration.unseen import UnseenRows
from frame_metrics._evaluation.evaluation import Evaluation

# The resamples of most scores lie two biases above the truth, and the estimate one. Scores that are
# adjusted for chance have no bias of their own, so an interval spans both cases.
BIASES_OF_A_SCORE = 1.0, 2.0


@dataclass(frozen=True)
class NoInterval:
    """`ci=` and `compare` are refused, for this reason."""

    reason: str


@dataclass(frozen=True)
class Resample:
    """The bootstrap, with the corrections for small samples that suit the metric."""

    # From the metric's options, how to make up rows. Only a truth with classes has any.
    unseen: Callable[[Options], UnseenRows] | None = None
    # The resamples lie one bias above the estimate. An interval spans these multiples of that move.
    biases: tuple[float, float] = BIASES_OF_A_SCORE
    # Whether the score is a size of errors, whose noise grows in proportion to it.
    is_error_size: bool = False
    # Whether all that counts of a prediction is which class it names, or if it names the true one.
    is_right_or_wrong: bool = False
    # For a distance that may truly be 0: from the metric's options, about how many standard errors
    # above 0 noise alone puts it.
    size_of_noise: Callable[[Options], float] | None = None


@dataclass(frozen=True, kw_only=True)
class ClosedForm(ABC):
    """A formula, for rows that are independent and weigh the same."""

    # For weights, for `fm.Bootstrap`, and wherever the formula does not apply.
    otherwise: Resample

    @abstractmethod
    def applies(self, metric: BoundMetric) -> bool: ...

    @abstractmethod
    def interval(
        self, evaluation: Evaluation, metric: BoundMetric, value: Floats, level: float
    ) -> Ends: ...


@dataclass(frozen=True, kw_only=True)
class ClosedFormWithTest(ClosedForm):
    """A formula that can also compare two models on the same rows."""

    @abstractmethod
    def test(
        self,
        evaluation: Evaluation,
        model: BoundMetric,
        baseline: BoundMetric,
        difference: Floats,
        level: float,
    ) -> tuple[Ends, Floats]:
        """The ends of the difference, and its p-value."""


IntervalPolicy: TypeAlias = NoInterval | Resample | ClosedForm
