"""Decisions whose false alarms are priced by the threshold, as in a decision curve."""

from __future__ import annotations

from dataclasses import dataclass

from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError
from frame_metrics._core.terms import NO_ANSWER, Term, constant, number, where
from frame_metrics._evaluation.checks import Forbid
from frame_metrics._evaluation.evaluation import Check
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._families.labels.confusion import TABLE, Confusion

_RANGE = "the threshold of net benefit is a probability, at least 0 and below 1."


@dataclass(frozen=True)
class Decisions:
    counts: Confusion
    # The false positives, each weighted by the odds of its threshold.
    harm: Term

    @classmethod
    def of_rows(
        cls, inputs: Inputs, positive: Term, flagged: Term, threshold: float | Column
    ) -> tuple[Decisions, tuple[Check, ...]]:
        counts = Confusion.of_rows(inputs, positive, flagged)
        if not isinstance(threshold, Column):
            if not 0 <= threshold < 1:
                raise MetricsError(f"threshold is {threshold}, but {_RANGE}")
            return cls(counts, counts.fp * _odds(constant(threshold))), ()
        is_outside = ~_is_in_range(threshold.number) & inputs.used
        harm = inputs.sum(_odds(threshold.number), ~positive & flagged)
        return cls(counts, harm), (Forbid(threshold, is_outside, f"holds {{}}, but {_RANGE}"),)

    @classmethod
    def in_table(cls) -> Decisions:
        """Over the columns of a threshold table. Without false positives, any threshold will do."""
        threshold = number("threshold")
        odds = where(_is_in_range(threshold), _odds(threshold), NO_ANSWER)
        return cls(TABLE, where(TABLE.fp > 0, TABLE.fp * odds, 0))


def _odds(probability: Term) -> Term:
    return probability / (1 - probability)


def _is_in_range(threshold: Term) -> Term:
    return (threshold >= 0) & (threshold < 1)
