"""What every section of a report starts from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from frame_metrics._catalog.metric import MetricSpec
from frame_metrics._declaration.aims import at_the_mean
from frame_metrics._report.confidence import LARGE, Confidence
from frame_metrics._report.subject import Subject, as_metric
from frame_metrics._report.tasks import Task

# More models than this crowd a chart.
MOST_MODELS = 6


@dataclass(frozen=True, kw_only=True)
class Inquiry:
    subject: Subject
    task: Task
    metrics: Sequence[MetricSpec]
    # The metric that ranks the models, and whether it is from the caller's `metrics`.
    lead: MetricSpec
    is_lead_given: bool
    confidence: Confidence
    # The recommended model, or the only one.
    leader: str
    n_rows: int
    keys: Sequence[Any]
    features: Sequence[Any]
    time: Any

    @property
    def asked_for(self) -> MetricSpec | None:
        """The caller's lead, unless it needs `at`, which `diagnose` and `changes` do not take."""
        is_usable = self.is_lead_given and "at" not in self.subject.arguments([self.lead])
        return self.lead if is_usable else None

    @property
    def aims_at_the_mean(self) -> bool:
        """Whether the lead metric rewards the true mean. If not, a mean error is no fault."""
        return as_metric(self.lead)._definition.aim is at_the_mean

    @property
    def has_amounts(self) -> bool:
        """Whether the truth is a number that is never negative, so that ratios make sense."""
        subject = self.subject
        return self.task.form == "numbers" and subject.columns.is_never_negative(subject.truth)

    @property
    def is_large(self) -> bool:
        return self.n_rows > LARGE

    @property
    def of_tables(self) -> Confidence:
        """For the intervals that are only shown, and that no finding rests on."""
        return replace(self.confidence, ci=None) if self.is_large else self.confidence

    @property
    def of_leader(self) -> Subject:
        return self.subject.only(self.leader)

    @property
    def uncrowded(self) -> Subject:
        """All models, or the leader alone if they would crowd a chart."""
        return self.of_leader if len(self.subject.models) > MOST_MODELS else self.subject

    @property
    def side_by_side(self) -> Subject:
        """The same for curves, which take long on a large frame."""
        return self.of_leader if self.is_large else self.uncrowded
