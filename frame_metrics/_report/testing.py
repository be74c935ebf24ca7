"""The tests that the sections on segments, time and slices make of their tables."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from frame_metrics._catalog.metric import MetricSpec
from frame_metrics._display.metric_facts import facts_of
from frame_metrics._report.answer import Answer
from frame_metrics._report.confidence import Confidence
from frame_metrics._report.significance import Scores

N_QUESTIONS = 6


@dataclass(frozen=True)
class Testing(Confidence):
    def supports(self, chance: float) -> bool:
        """Whether a p-value makes a finding. It must be corrected for its question's tests."""
        return bool(chance <= (1 - self.level) / N_QUESTIONS)

    def scores(self, answer: Answer, metric: MetricSpec) -> Scores:
        """A metric's scores in a table of one model. Without intervals, none is testable."""
        facts = facts_of(metric)
        value = answer.numbers(facts.name)
        low, high = (
            answer.numbers(end) if answer.has(end) else np.full(len(answer), np.nan)
            for end in (f"{facts.name}_low", f"{facts.name}_high")
        )
        is_dependent = self.is_in_blocks or self.is_clustered
        low = np.where(answer.is_total, np.nan, low)
        return Scores(facts, value, low, high, answer.sizes, self.level, is_dependent)
