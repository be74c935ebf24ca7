"""From a call's arguments to the content of its report, question by question."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, get_args

import numpy as np

from frame_metrics._analysis.intervals.request import Interval
from frame_metrics._catalog.metric import MetricSpec
from frame_metrics._core.errors import MetricsError, MetricsWarning, require_choice, warn
from frame_metrics._core.progress import track
from frame_metrics._display.metric_facts import facts_of
from frame_metrics._report.answer import Answer
from frame_metrics._report.content import Content
from frame_metrics._report.draft import Draft
from frame_metrics._report.inference import inferred_task, require_one_label_a_row
from frame_metrics._report.inquiry import Inquiry
from frame_metrics._report.periods import Periods, periods_of
from frame_metrics._report.sections import (
    best,
    clusters,
    failures,
    over_time,
    quality,
    segments,
    trust,
)
from frame_metrics._report.standings import Standings
from frame_metrics._report.subject import Subject, as_metric, name_of
from frame_metrics._report.tasks import TaskName, refuse_ids_as_classes, task_for
from frame_metrics._report.testing import Testing, in_blocks
from frame_metrics._report.words import listed

Step = Callable[[], None]


@dataclass(frozen=True)
class Request:
    """The arguments that shape a report, besides its subject."""

    task: TaskName | None
    keys: Sequence[Any]
    time: Any
    features: Sequence[Any]
    metrics: Sequence[MetricSpec] | None
    ci: Interval
    title: str | None


def content_of(subject: Subject, request: Request) -> Content:
    require_choice("task", request.task, (None, *get_args(TaskName)))
    require_one_label_a_row(subject)
    # A search that fails is only left out, but a misspelt name is an error.
    for feature in request.features:
        subject.columns.column(feature)
    with _recorded_warnings() as later_warnings:
        task = request.task or inferred_task(subject)
        if subject.truth is None and task != "clusters":
            raise MetricsError(f'task="{task}" needs a truth. Only clusters can do without.')
        writer = _Writer(subject, request)
        steps = writer.of_clusters() if task == "clusters" else writer.of_predictions(task)
        for step in track(steps, len(steps), "report"):
            step()
    for message in writer.warnings:
        warn(message)
    return writer.content(task, [own for own in later_warnings if own not in writer.warnings])


class _Writer:
    def __init__(self, subject: Subject, request: Request) -> None:
        self._subject, self._request, self._draft = subject, request, Draft()
        self._testing = Testing(None, "per" in subject.shared)
        self._n_rows = subject.n_rows
        # What the first scoring said of the inputs.
        self.warnings: list[str] = []

    def of_predictions(self, name: TaskName) -> list[Step]:
        subject, request, draft = self._subject, self._request, self._draft
        if "noise" in subject.options:
            raise MetricsError(f'noise= is for task="clusters", and this task is "{name}".')
        task = task_for(name, subject)
        metrics = request.metrics or task.metrics
        lead = _lead(metrics)
        scores = self._first_scores(lambda: subject.table("evaluate", list(metrics)), lead)
        periods, testing = self._periods(), self._tests(lead)
        standings = Standings.of(subject, lead, scores) if len(subject.models) > 1 else None
        leader = standings.leader if standings else next(iter(subject.models))
        subject = subject.led_by(leader)
        probes = task.probes if request.metrics is None else [lead]
        inquiry = Inquiry(
            subject,
            task,
            metrics,
            lead,
            probes,
            testing,
            leader,
            self._n_rows,
            request.keys,
            request.features,
            periods,
        )
        return [
            *([partial(best.write, draft, standings, testing, lead)] if standings else []),
            partial(quality.write, draft, inquiry, scores),
            *(partial(segments.write, draft, inquiry, key) for key in request.keys),
            *([partial(over_time.write, draft, inquiry, periods)] if periods else []),
            partial(failures.write, draft, inquiry),
            partial(
                trust.write,
                draft,
                subject,
                scores,
                standings.order_of_all if standings else None,
                self.warnings,
                has_classes=name in ("binary", "multiclass"),
            ),
        ]

    def of_clusters(self) -> list[Step]:
        subject, request, draft = self._subject, self._request, self._draft
        if "per" in subject.shared:
            raise MetricsError("a report on clusters takes no per=. Pass those keys in by=.")
        refuse_ids_as_classes(subject)
        defaults = clusters.default_metrics(subject, request.features)
        metrics = request.metrics or defaults
        features = list(request.features)
        is_large = self._n_rows > clusters.SAMPLE and not subject.columns.is_remote
        own = clusters.Clusterings(
            subject, features, _lead(metrics), clusters.SAMPLE if is_large else None
        )
        scores = self._first_scores(partial(own.scores, metrics), own.lead)
        periods = self._periods()
        is_tested = own.can_be_tested and len(scores) > 1
        testing = self._tests(own.lead) if is_tested else self._testing
        leader, order = own.write_best(draft, scores, testing)
        return [
            partial(own.write_clusters, draft, leader),
            *(partial(own.write_segments, draft, leader, key) for key in request.keys),
            *([partial(own.write_time, draft, leader, periods)] if periods else []),
            partial(
                trust.write,
                draft,
                subject,
                scores,
                order,
                self.warnings,
                has_classes=subject.truth is not None,
            ),
        ]

    def content(self, task: TaskName, later_warnings: Sequence[str]) -> Content:
        subject, draft = self._subject, self._draft
        if later_warnings:
            draft.left_out["What the calls warned of"] = " ".join(dict.fromkeys(later_warnings))
        facts = {"Task": task, "Rows": f"{self._n_rows:,}", "Models": listed([*subject.models], 6)}
        about = "clusters"
        if subject.truth is not None:
            about = facts["Truth"] = str(subject.columns.column(subject.truth).name)
        return Content(
            f"Model report: {about}" if self._request.title is None else str(self._request.title),
            facts,
            draft.findings,
            self._testing.method,
            draft.sections,
            draft.left_out,
            subject.calls.source.preamble,
        )

    def _first_scores(self, score: Callable[[], Answer], lead: MetricSpec) -> Answer:
        with _recorded_warnings() as messages:
            scores = score()
        self.warnings += dict.fromkeys(messages)
        if not scores.numbers("n").any():
            raise MetricsError("no row has both a truth and a prediction, so there is no report.")
        if np.isnan(scores.numbers(name_of(lead))).all():
            causes = as_metric(lead)._definition.no_answer
            raise MetricsError(
                f"{name_of(lead)} has no answer for any model{f' ({causes})' if causes else ''}, "
                "so it cannot lead a report. Check the columns, or pass other metrics=."
            )
        return scores

    def _periods(self) -> Periods | None:
        subject, time = self._subject, self._request.time
        if time is None:
            return None
        return periods_of(subject.columns, time, self._n_rows)

    def _tests(self, lead: MetricSpec) -> Testing:
        """Decide how to resample, and say what that leaves out."""
        subject, ci, time = self._subject, self._request.ci, self._request.time
        left_out, has_units = self._draft.left_out, self._testing.has_units
        if ci is not None and subject.columns.is_remote and not has_units:
            ci = None
            left_out["Intervals and tests"] = (
                "On Spark and DuckDB they need per=, the units to resample. Or report on a sample "
                "that fits in memory."
            )
        if ci is not None and time is not None:
            blocks = in_blocks(ci, time, self._n_rows)
            if has_units:
                # Units that last, such as series, have no place in time. They are drawn whole.
                with self._draft.if_possible("An allowance for what units of one time share"):
                    subject.scores([lead], ci=replace(blocks, resamples=2))
                    ci = blocks
            else:
                ci = blocks
        self._testing = Testing(ci, has_units)
        return self._testing


def _lead(metrics: Sequence[MetricSpec]) -> MetricSpec:
    for own in metrics:
        if facts_of(as_metric(own)).direction in ("minimize", "maximize"):
            return own
    raise MetricsError(
        "a report needs a metric that is better when it is lower, or higher, to rank by. Add one "
        "to metrics=, or give a custom one its direction=."
    )


@contextmanager
def _recorded_warnings() -> Iterator[list[str]]:
    """Hold back the library's warnings. Most are about calls that the report chose to make."""
    messages: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", MetricsWarning)
        yield messages
    for own in caught:
        if own.category is MetricsWarning:
            messages.append(str(own.message))
        else:
            warnings.warn_explicit(own.message, own.category, own.filename, own.lineno)
