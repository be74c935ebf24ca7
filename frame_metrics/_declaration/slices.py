"""What a metric can declare as its `slices=`: how each row bears on it, or that there is no test.

The search of slices chooses its test by which kind of `Evidence` it gets.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from frame_metrics._core.arrays import Floats, Mask
from frame_metrics._core.errors import MetricsError
from frame_metrics._core.terms import Term
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.plan import of_each_row


@dataclass(frozen=True)
class RowParts:
    """For a metric that rises with Σ values / Σ bases: what each row adds to both."""

    values: Floats
    bases: Floats
    # What else the caller can do about infinite values, to follow "Filter those rows out,".
    if_infinite: str = ""


@dataclass(frozen=True)
class RankedRows:
    """For a metric that rises with the AUC."""

    positive: Mask
    scores: Floats
    weights: Floats | None


@dataclass(frozen=True)
class RiskRows:
    """For the ratio of the positives to the sum of their probabilities."""

    positive: Mask
    probabilities: Floats
    weights: Floats


Evidence: TypeAlias = RowParts | RankedRows | RiskRows

FOR_PROBABILITIES = (
    "To find where probabilities are wrong, use diagnose with brier, or in worst_slices search by "
    "observed_expected: log_loss and brier are highest on the riskiest rows, even for a "
    "calibrated model."
)


@dataclass(frozen=True)
class NoSlices:
    """A slice could stand out in this metric by its size or its mix of truths alone."""

    # The metrics to search by.
    instead: str


class SliceTest(ABC):
    @abstractmethod
    def evidence(self, metric: BoundMetric, rows: Rows) -> Evidence:
        """For rows that are all used."""

    def require_testable(self, metric: BoundMetric, shown_as: str) -> None:  # noqa: B027
        """Refuse options or inputs with which the metric cannot be tested after all."""

    def denominator_of(self, metric: BoundMetric) -> Term | None:
        """Only for a ratio of sums whose formula hides that, since it reads a summary."""
        return None


@dataclass(frozen=True)
class MeanOfRows(SliceTest):
    """The weighted mean of what each row would score alone. One with no answer does not count."""

    # The function that is such a mean, if the metric only rises with it, as a root does.
    of: Callable[..., Term] | None = None
    if_infinite: str = ""

    def evidence(self, metric: BoundMetric, rows: Rows) -> RowParts:
        mean = metric.with_function(self.of) if self.of else metric
        weights = rows.floats(metric.inputs.row_weight)
        return parts_of_mean(of_each_row(rows, mean.plan.value), weights, self.if_infinite)


@dataclass(frozen=True)
class RatioOfSums(SliceTest):
    """Both functions take what the metric's function takes, and give a sum over the rows."""

    numerator: Callable[..., Term]
    denominator: Callable[..., Term]

    def evidence(self, metric: BoundMetric, rows: Rows) -> RowParts:
        values, bases = (
            of_each_row(rows, metric.with_function(function).plan.value)
            for function in (self.numerator, self.denominator)
        )
        return RowParts(values, bases)


@dataclass(frozen=True)
class ObservedOverExpected(SliceTest):
    """Two functions as in `RatioOfSums`: the weight of the positives, and the weight expected."""

    observed: Callable[..., Term]
    expected: Callable[..., Term]

    def evidence(self, metric: BoundMetric, rows: Rows) -> RiskRows:
        parts = RatioOfSums(self.observed, self.expected).evidence(metric, rows)
        weights = rows.floats(metric.inputs.row_weight)
        return RiskRows(parts.values > 0, parts.bases / weights, weights)


SlicePolicy: TypeAlias = NoSlices | SliceTest


def parts_of_mean(scores: Floats, weights: Floats, if_infinite: str = "") -> RowParts:
    """From what each row would score alone, NaN for no answer, and how much it counts."""
    has_answer = ~np.isnan(scores)
    return RowParts(np.where(has_answer, scores * weights, 0), weights * has_answer, if_infinite)


def averaged_over_classes(shown_as: str, instead: str) -> MetricsError:
    return MetricsError(
        f"no slice can be tested by {shown_as} averaged over classes, since slices hold "
        f"different classes. Search by {instead}, or for one class with pos_label=. "
        + FOR_PROBABILITIES
    )
