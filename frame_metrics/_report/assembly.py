"""From a call's arguments to the content of its report, question by question."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, get_args

import numpy as np

from frame_metrics._analysis.changes.periods import Periods, periods_of
from frame_metrics._analysis.intervals.request import Interval
from frame_metrics._catalog.metric import MetricSpec
from frame_metrics._core.errors import MetricsError, require_choice, warn
from frame_metrics._core.progress import track
from frame_metrics._display.metric_facts import facts_of
from frame_metrics._report.answer import Answer
from frame_metrics._report.confidence import Confidence, in_blocks
from frame_metrics._report.content import Content
from frame_metrics._report.draft import Draft, recorded_warnings
from frame_metrics._report.findings import in_order, recommended, table_of
from frame_metrics._report.inference import inferred_task, require_one_label_a_row
from frame_metrics._report.inquiry import Inquiry
from frame_metrics._report.sections import (
    absences,
    best,
    clusters,
    diagnosis,
    failures,
    in_use,
    over_time,
    quality,
    scales,
    segments,
    trust,
)
from frame_metrics._report.standings import Judge
from frame_metrics._report.subject import Subject, as_metric
from frame_metrics._report.tasks import TaskName, refuse_ids_as_classes, task_for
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
    draft = Draft(subject.calls)
    with recorded_warnings() as later_warnings:
        task = request.task or inferred_task(subject)
        if subject.truth is None and task != "clusters":
            raise MetricsError(f'task="{task}" needs a truth. Only clusters can do without.')
        writer = _Writer(subject, request, draft)
        steps = writer.of_clusters() if task == "clusters" else writer.of_predictions(task)
        for step in track(steps, len(steps), "report"):
            step()
    for message in draft.warnings:
        warn(message)
    if others := [message for message in later_warnings if message not in draft.warnings]:
        draft.left_out["What the calls warned of"] = " ".join(dict.fromkeys(others))
    return writer.content(task)


class _Writer:
    _scores: Answer

    def __init__(self, subject: Subject, request: Request, draft: Draft) -> None:
        self._subject, self._request, self._draft = subject, request, draft
        self._confidence = Confidence(None, "per" in subject.shared)
        self._n_rows = subject.n_rows

    def of_predictions(self, name: TaskName) -> list[Step]:
        subject, request, draft = self._subject, self._request, self._draft
        if "noise" in subject.options:
            raise MetricsError(f'noise= is for task="clusters", and this task is "{name}".')
        task = task_for(name, subject)
        metrics = request.metrics or task.metrics
        lead = _lead(metrics)
        scores = self._first_scores(lambda: subject.table("evaluate", list(metrics)), lead)
        periods, confidence = self._periods(), self._tests(lead)
        tiebreak = None if request.metrics else task.tiebreak
        judge = Judge(draft, subject, confidence, lead, tiebreak)
        keys = request.keys
        absent = absences.search(draft, subject, task, scores, keys, periods)
        incomplete = [absence.model for absence in absent if absence.is_covered_today]
        standings = (
            judge.standings(scores, incomplete=incomplete) if len(subject.models) > 1 else None
        )
        leader = standings.leader if standings else next(iter(subject.models))
        subject = subject.led_by(leader)
        inquiry = Inquiry(
            subject,
            task,
            metrics,
            lead,
            bool(request.metrics),
            confidence,
            leader,
            self._n_rows,
            keys,
            request.features,
            request.time,
        )
        order = standings.order_of_all if standings else None
        has_classes = name in ("binary", "multiclass")
        return [
            partial(absences.write, draft, inquiry, absent),
            partial(scales.write, draft, inquiry, scores),
            *([partial(in_use.write, judge, standings, keys)] if standings else []),
            partial(quality.write, draft, inquiry, scores),
            partial(diagnosis.write, draft, inquiry, scores),
            *(partial(segments.write, draft, inquiry, key) for key in keys),
            *([partial(over_time.write, draft, inquiry, periods)] if periods else []),
            partial(failures.write, draft, inquiry),
            partial(trust.write, draft, subject, scores, order, has_classes=has_classes),
            *([partial(best.write_first, judge, standings)] if standings else []),
        ]

    def of_clusters(self) -> list[Step]:
        subject, request, draft = self._subject, self._request, self._draft
        if "per" in subject.shared:
            raise MetricsError("a report on clusters takes no per=. Pass those keys in by=.")
        refuse_ids_as_classes(subject)
        defaults = clusters.default_metrics(subject, request.features)
        metrics = request.metrics or defaults
        is_large = self._n_rows > clusters.SAMPLE and not subject.columns.is_remote
        lead, sample = _lead(metrics), clusters.SAMPLE if is_large else None
        clusterings = clusters.Clusterings(subject, list(request.features), lead, sample)
        scores = self._first_scores(partial(clusterings.scores, metrics), lead)
        periods = self._periods()
        is_tested = clusterings.can_be_tested and len(scores) > 1
        confidence = self._tests(lead) if is_tested else self._confidence
        leader, order = clusterings.write_best(draft, scores, confidence)
        has_classes = subject.truth is not None
        return [
            partial(clusterings.write_clusters, draft, leader),
            *(partial(clusterings.write_segments, draft, leader, key) for key in request.keys),
            *([partial(clusterings.write_time, draft, leader, periods)] if periods else []),
            partial(trust.write, draft, subject, scores, order, has_classes=has_classes),
        ]

    def content(self, task: TaskName) -> Content:
        subject, draft = self._subject, self._draft
        facts = {"Task": task, "Rows": f"{self._n_rows:,}", "Models": listed([*subject.models], 6)}
        about = "clusters"
        if subject.truth is not None:
            about = facts["Truth"] = str(subject.columns.column(subject.truth).name)
        findings = in_order(draft.findings)
        if len(subject.models) > 1 and (best_model := recommended(findings)):
            facts["Recommended"] = best_model
        untested = ", but nothing was tested" if self._confidence.ci is None else ""
        return Content(
            f"Model report: {about}" if self._request.title is None else str(self._request.title),
            facts,
            findings,
            self._confidence.method,
            draft.sections,
            draft.left_out,
            subject.calls.source.preamble,
            table_of(findings, like=self._scores.table),
            f"No fault was found{untested}.",
            draft.caveats,
        )

    def _first_scores(self, score: Callable[[], Answer], lead: MetricSpec) -> Answer:
        with recorded_warnings() as messages:
            scores = score()
        self._draft.warnings += dict.fromkeys(messages)
        if not scores.numbers("n").any():
            raise MetricsError("no row has both a truth and a prediction, so there is no report.")
        if np.isnan(scores.losses(lead)).all():
            name, causes = as_metric(lead).name, as_metric(lead)._definition.no_answer
            raise MetricsError(
                f"{name} has no answer for any model{f' ({causes})' if causes else ''}, "
                "so it cannot lead a report. Check the columns, or pass other metrics=."
            )
        self._scores = scores
        return scores

    def _periods(self) -> Periods | None:
        time = self._request.time
        return None if time is None else periods_of(self._subject.columns.frame, time)

    def _tests(self, lead: MetricSpec) -> Confidence:
        """Decide how to resample, and say what that leaves out."""
        subject, ci, time = self._subject, self._request.ci, self._request.time
        left_out, has_units = self._draft.left_out, self._confidence.has_units
        if ci is not None and subject.columns.is_remote and not has_units:
            ci = None
            left_out["Intervals and tests"] = (
                "On Spark and DuckDB they need per=, the units to resample. Or report on a sample "
                "that fits in memory."
            )
        if ci is not None and time is not None:
            blocks = in_blocks(ci, time, self._n_rows)
            if has_units:
                # Units that span many times, such as series, refuse blocks and are drawn whole.
                with self._draft.if_possible("An allowance for what units of one time share"):
                    subject.scores([lead], ci=replace(blocks, resamples=2))
                    ci = blocks
            else:
                ci = blocks
        self._confidence = Confidence(ci, has_units)
        return self._confidence


def _lead(metrics: Sequence[MetricSpec]) -> MetricSpec:
    for spec in metrics:
        if facts_of(as_metric(spec)).direction in ("minimize", "maximize"):
            return spec
    raise MetricsError(
        "a report needs a metric that is better when it is lower, or higher, to rank by. Add one "
        "to metrics=, or give a custom one its direction=."
    )
