"""What every section of a report starts from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from frame_metrics._analysis.changes.periods import Periods
from frame_metrics._catalog.metric import MetricSpec
from frame_metrics._report.confidence import LARGE, Confidence
from frame_metrics._report.subject import Subject
from frame_metrics._report.tasks import Task
from frame_metrics._report.testing import Testing

MOST_MODELS = 6


@dataclass(frozen=True)
class Inquiry:
    subject: Subject
    task: Task
    metrics: Sequence[MetricSpec]
    # The metric that ranks the models, and those that judge segments and periods.
    lead: MetricSpec
    probes: Sequence[MetricSpec]
    confidence: Confidence
    # The best model, whose faults the report looks for.
    leader: str
    n_rows: int
    keys: Sequence[Any]
    features: Sequence[Any]
    periods: Periods | None

    @property
    def testing(self) -> Testing:
        return Testing(self.confidence.ci, self.confidence.has_units)

    @property
    def of_leader(self) -> Subject:
        return self.subject.only(self.leader)

    @property
    def side_by_side(self) -> Subject:
        """All models, or the leader alone if they would take too long or crowd a chart."""
        is_too_much = self.n_rows > LARGE or len(self.subject.models) > MOST_MODELS
        return self.of_leader if is_too_much else self.subject
