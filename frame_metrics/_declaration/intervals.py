"""The three things that a metric can declare as its `interval=`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from math import inf
from typing import Literal, Self, TypeAlias

from frame_metrics._core.arrays import Floats
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.ends import Ends
from frame_metrics._declaration.options import Options
from frame_metrics._declaration.unseen import UnseenRows
from frame_metrics._evaluation.evaluation import Evaluation

# Resamples are biased against their estimate about as much as that is against the truth. So the
# interval moves back by the bias twice. A score that is adjusted for chance has no bias itself, and
# needs only one move. This default spans both cases.
BIASES_OF_A_SCORE = 1.0, 2.0


@dataclass(frozen=True)
class NoInterval:
    """`ci=` and `compare` are refused, for this reason."""

    reason: str
    # From the metric's options, the method that is valid with them after all, if there is one.
    unless: Callable[[Options], Resample | None] = lambda options: None


@dataclass(frozen=True)
class Resample:
    """An interval from sums where the formula and the data allow one, and otherwise the bootstrap.

    The fields are corrections for small samples, and most metrics need few.
    `python -m benchmarks.coverage` shows whether a metric's intervals keep their level.
    """

    # Give this if the truth has classes. From the metric's options, it says how to make up the
    # kinds of row that a small sample may lack, such as a false alarm.
    unseen: Callable[[Options], UnseenRows] | None = None
    # The least and the most by which to move the interval, in multiples of the distance from the
    # resamples' median to the estimate. Raise the second for a maximum over a curve.
    biases: tuple[float, float] = BIASES_OF_A_SCORE
    # Set this for a size of errors, such as a mean loss, whose noise grows in proportion to it.
    is_error_size: bool = False
    # Set this if all that counts of a prediction is which class it names, as for label metrics.
    is_right_or_wrong: bool = False
    # Give this for a distance that is truly 0 for some models, but never 0 in a sample. From the
    # metric's options, it says about how many standard errors above 0 noise alone puts it.
    size_of_noise: Callable[[Options], float] | None = None
    # Set this for a mean of the predictions themselves, which is a share where they are 0 or 1.
    # Declare "single". A call makes it "averaged" where each row holds the mean of a unit.
    marks: Literal["single", "averaged"] | None = None
    # The metric's range, which a call fills in.
    range: tuple[float, float] = (-inf, inf)

    def within(self, limits: tuple[float, float]) -> Self:
        return replace(self, range=limits)


@dataclass(frozen=True, kw_only=True)
class ClosedForm(ABC):
    """A formula, for rows that are independent and weigh the same."""

    # For weights, for `fm.Bootstrap`, and wherever the formula does not apply.
    otherwise: Resample

    @abstractmethod
    def applies(self, metric: BoundMetric) -> bool: ...

    @abstractmethod
    def interval(
        self, evaluation: Evaluation, metric: BoundMetric, value: Floats, level: float | Floats
    ) -> Ends:
        """The level is one for all groups, or one for each."""

    def within(self, limits: tuple[float, float]) -> Self:
        return replace(self, otherwise=self.otherwise.within(limits))

    def for_far_tails(self) -> ClosedForm:
        """The form to use at the very high levels that many intervals at once need."""
        return self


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
    ) -> Ends:
        """The interval of the difference, with its p-value."""


IntervalPolicy: TypeAlias = NoInterval | Resample | ClosedForm


def resampling_of(method: Resample | ClosedForm) -> Resample:
    """The method itself, or the one that a formula falls back on."""
    return method if isinstance(method, Resample) else method.otherwise
