"""Which `ci=` each call of a report gets, so that its faults are as sure as the caller asked."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

from frame_metrics._analysis.intervals.bootstrap import Bootstrap, as_bootstrap, policy_of
from frame_metrics._analysis.intervals.request import Interval
from frame_metrics._catalog.metric import MetricSpec
from frame_metrics._catalog.resolve import resolve
from frame_metrics._core.errors import MetricsError
from frame_metrics._report.answer import Answer
from frame_metrics._report.draft import Draft
from frame_metrics._report.subject import Subject

Question: TypeAlias = Literal["diagnosis", "changes", "baselines", "rivals"]

# With ci=0.95, at most 5% of reports may find a fault in a perfect model. The questions that can
# give one share that chance, and each corrects for its own tests. A note has the whole of it.
SHARES: dict[Question, float] = {"diagnosis": 0.4, "changes": 0.3, "baselines": 0.2, "rivals": 0.1}
# Above this many rows a report resamples less, to stay within seconds.
LARGE = 200_000
RESAMPLES_IF_LARGE = 200


@dataclass(frozen=True)
class Confidence:
    # None where nothing can be tested.
    ci: Interval
    has_units: bool

    @classmethod
    def of(
        cls, draft: Draft, subject: Subject, ci: Interval, time: object, lead: MetricSpec
    ) -> Confidence:
        """Decide how to resample, and tell the draft what that leaves out."""
        has_units = "per" in subject.shared
        is_remote = subject.columns.is_remote
        if ci is not None and is_remote:
            given, ci = ci, None
            with draft.if_possible("Intervals and tests"):
                _try(subject, lead, given)
                ci = given
        if ci is not None and time is not None:
            blocks = _in_blocks(ci, time, subject.n_rows)
            # Units that span many times, such as series, refuse blocks and are drawn whole.
            # Spark and DuckDB refuse more times than they may bring out.
            drawn = "units" if has_units else "rows"
            with draft.if_possible(f"An allowance for what {drawn} of one time share"):
                if has_units or is_remote:
                    _try(subject, lead, blocks)
                ci = blocks
        return cls(ci, has_units)

    @property
    def level(self) -> float:
        assert self.ci is not None
        return as_bootstrap(self.ci).level

    @property
    def is_in_blocks(self) -> bool:
        return isinstance(self.ci, Bootstrap) and self.ci.order_by is not None

    @property
    def is_clustered(self) -> bool:
        return isinstance(self.ci, Bootstrap) and self.ci.cluster is not None

    @property
    def within_a_period(self) -> Confidence:
        """A period has too few times for blocks."""
        return replace(self, ci=self.level) if self.is_in_blocks else self

    def chance(self, question: Question | None = None) -> float:
        """The largest corrected p-value that shows a fault, or without a question, a note."""
        return (1 - self.level) * (SHARES[question] if question else 1)

    def for_faults(self, question: Question, n_calls: int = 1) -> float | Bootstrap:
        """`ci`, at the stricter level of one of the calls whose rows become faults."""
        level = round(1 - self.chance(question) / n_calls, 12)
        return replace(self.ci, level=level) if isinstance(self.ci, Bootstrap) else level

    def for_metrics(self, metrics: Sequence[MetricSpec]) -> Interval:
        """`ci`, unless a metric has no valid interval."""
        if not self.has_units:
            try:
                for metric in resolve(list(metrics)):
                    policy_of(metric)
            except MetricsError:
                return None
        return self.ci

    def scores(self, subject: Subject, metrics: Sequence[MetricSpec], **given: Any) -> Answer:
        """With intervals, unless a metric has none, or needs rows that Spark or DuckDB keep."""
        if (ci := self.for_metrics(metrics)) is not None:
            with suppress(MetricsError) if subject.columns.is_remote else nullcontext():
                return subject.scores(metrics, **given, ci=ci)
        return subject.scores(metrics, **given)

    @property
    def method(self) -> str:
        if self.ci is None:
            return "Nothing was tested, so any difference here may be chance."
        drawn = "units" if self.has_units else "rows"
        dependence = f"The {drawn} are taken to be independent."
        if self.is_in_blocks:
            dependence = f"The tests allow for {drawn} that are close in time being alike."
        elif self.is_clustered:
            dependence = f"The tests allow for the {drawn} of a cluster being alike."
        return (
            "A fault is something that a change to a model is shown to mend, and that is large "
            "enough to matter. The tests are corrected for all the models, slices and periods that "
            f"were tried, so a perfect model is blamed in at most {100 * self.chance():.4g}% of "
            f"reports. {dependence} Ranges in brackets are {100 * self.level:.4g}% intervals, each "
            "for one number alone."
        )


def _try(subject: Subject, lead: MetricSpec, ci: float | Bootstrap) -> None:
    """Raise if the metric cannot have this interval."""
    subject.scores([lead], ci=replace(ci, resamples=2) if isinstance(ci, Bootstrap) else ci)


def _in_blocks(ci: float | Bootstrap, time: object, n_rows: int) -> Bootstrap:
    """A bootstrap in blocks of time, unless the caller has chosen clusters or blocks."""
    if not isinstance(ci, Bootstrap):
        ci = Bootstrap(ci, RESAMPLES_IF_LARGE) if n_rows > LARGE else Bootstrap(ci)
    return ci if ci.cluster is not None or ci.order_by is not None else replace(ci, order_by=time)
