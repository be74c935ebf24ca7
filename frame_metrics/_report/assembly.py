"""From a call's arguments to the content of its report, question by question."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, get_args

import numpy as np

from frame_metrics._analysis.changes.periods import Periods, periods_of
from frame_metrics._analysis.intervals.request import Interval
from frame_metrics._catalog.metric import MetricSpec
from frame_metrics._core.errors import MetricsError, require_choice, warn
from frame_metrics._core.progress import track
from frame_metrics._display.metric_facts import facts_of
from frame_metrics._report.answer import Answer
from frame_metrics._report.confidence import Confidence
from frame_metrics._report.content import Content
from frame_metrics._report.draft import Draft, recorded_warnings
from frame_metrics._report.findings import in_order, recommended, table_of
from frame_metrics._report.inference import inferred_task
from frame_metrics._report.inquiry import Inquiry
from frame_metrics._report.refusals import refuse_ids_as_classes, refuse_sets_of_tags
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
from frame_metrics._report.tasks import TaskName, task_for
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


class _Outline(NamedTuple):
    """What is settled before the sections are written, and the steps that write them."""

    scores: Answer
    confidence: Confidence
    steps: list[Step]


def content_of(subject: Subject, request: Request) -> Content:
    require_choice("task", request.task, (None, *get_args(TaskName)))
    refuse_sets_of_tags(subject)
    # A search that fails is only left out, but a misspelt name is an error.
    for feature in request.features:
        subject.columns.column(feature)
    draft = Draft(subject.calls)
    with recorded_warnings() as later_warnings:
        task = request.task or inferred_task(subject)
        if task == "clusters":
            outline = _of_clusters(draft, subject, request)
        else:
            outline = _of_predictions(draft, subject, request, task)
        for step in track(outline.steps, len(outline.steps), "report"):
            step()
    for message in draft.warnings:
        warn(message)
    if others := [message for message in later_warnings if message not in draft.warnings]:
        draft.left_out["What the calls warned of"] = " ".join(dict.fromkeys(others))
    return _content(draft, subject, outline, task, request.title)


def _of_predictions(draft: Draft, subject: Subject, request: Request, name: TaskName) -> _Outline:
    if subject.truth is None:
        raise MetricsError(f'task="{name}" needs a truth. Only clusters can do without.')
    if "noise" in subject.options:
        raise MetricsError(f'noise= is for task="clusters", and this task is "{name}".')
    task, keys = task_for(name, subject), request.keys
    metrics = request.metrics or task.metrics
    lead = _lead(metrics)
    scores = _first_scores(draft, partial(subject.table, "evaluate", list(metrics)), lead)
    periods = _periods(subject, request)
    confidence = Confidence.of(draft, subject, request.ci, request.time, lead)
    absent = absences.search(draft, subject, task, scores, keys, periods)
    incomplete = [absence.model for absence in absent if absence.is_covered_today]
    judge = Judge(draft, subject, confidence, lead, None if request.metrics else task.tiebreak)
    standings = judge.standings(scores, incomplete=incomplete) if len(subject.models) > 1 else None
    leader = standings.leader if standings else subject.first_model
    inquiry = Inquiry(
        subject=subject.led_by(leader),
        task=task,
        metrics=metrics,
        lead=lead,
        is_lead_given=bool(request.metrics),
        confidence=confidence,
        leader=leader,
        n_rows=subject.n_rows,
        keys=keys,
        features=request.features,
        time=request.time,
    )
    order = standings.order_of_all if standings else None
    has_classes = name in ("binary", "multiclass")
    steps: list[Step] = [
        partial(absences.write, draft, inquiry, absent),
        partial(scales.write, draft, inquiry, scores),
        *([partial(in_use.write, judge, standings, keys)] if standings else []),
        partial(quality.write, draft, inquiry, scores),
        partial(diagnosis.write, draft, inquiry, scores),
        *(partial(segments.write, draft, inquiry, key) for key in keys),
        *([partial(over_time.write, draft, inquiry, periods)] if periods else []),
        partial(failures.write, draft, inquiry),
        partial(trust.write, draft, inquiry.subject, scores, order, has_classes=has_classes),
        *([partial(best.write_first, judge, standings)] if standings else []),
    ]
    return _Outline(scores, confidence, steps)


def _of_clusters(draft: Draft, subject: Subject, request: Request) -> _Outline:
    if "per" in subject.shared:
        raise MetricsError("a report on clusters takes no per=. Pass those keys in by=.")
    refuse_ids_as_classes(subject)
    defaults = clusters.default_metrics(subject, request.features)
    metrics = request.metrics or defaults
    lead = _lead(metrics)
    clusterings = clusters.Clusterings(subject, list(request.features), lead)
    scores = _first_scores(draft, partial(clusterings.scores, metrics), lead)
    periods = _periods(subject, request)
    ci = request.ci if clusterings.can_be_tested and len(scores) > 1 else None
    confidence = Confidence.of(draft, subject, ci, request.time, lead)
    leader, order = clusterings.write_best(draft, scores, confidence)
    steps: list[Step] = [
        partial(clusterings.write_clusters, draft, leader),
        *(partial(clusterings.write_segments, draft, leader, key) for key in request.keys),
        *([partial(clusterings.write_time, draft, leader, periods)] if periods else []),
        partial(trust.write, draft, subject, scores, order, has_classes=subject.truth is not None),
    ]
    return _Outline(scores, confidence, steps)


def _content(
    draft: Draft, subject: Subject, outline: _Outline, task: TaskName, title: str | None
) -> Content:
    facts = {"Task": task, "Rows": f"{subject.n_rows:,}", "Models": listed([*subject.models], 6)}
    if subject.truth is not None:
        facts["Truth"] = str(subject.columns.column(subject.truth).name)
    findings = in_order(draft.findings)
    if len(subject.models) > 1 and (best_model := recommended(findings)):
        facts["Recommended"] = best_model
    untested = ", but nothing was tested" if outline.confidence.ci is None else ""
    return Content(
        title=f"Model report: {facts.get('Truth', 'clusters')}" if title is None else str(title),
        facts=facts,
        findings=findings,
        method=outline.confidence.method,
        sections=draft.sections,
        left_out=draft.left_out,
        preamble=subject.calls.source.preamble,
        findings_table=table_of(findings, like=outline.scores.table),
        all_clear=f"No fault was found{untested}.",
        caveats=draft.caveats,
    )


def _first_scores(draft: Draft, score: Callable[[], Answer], lead: MetricSpec) -> Answer:
    """Their warnings reach the caller, and without an answer there is no report."""
    with recorded_warnings() as messages:
        scores = score()
    draft.warnings += dict.fromkeys(messages)
    if not scores.numbers("n").any():
        raise MetricsError("no row has both a truth and a prediction, so there is no report.")
    if np.isnan(scores.losses(lead)).all():
        name, causes = as_metric(lead).name, as_metric(lead)._definition.no_answer
        raise MetricsError(
            f"{name} has no answer for any model{f' ({causes})' if causes else ''}, "
            "so it cannot lead a report. Check the columns, or pass other metrics=."
        )
    return scores


def _periods(subject: Subject, request: Request) -> Periods | None:
    return None if request.time is None else periods_of(subject.columns.frame, request.time)


def _lead(metrics: Sequence[MetricSpec]) -> MetricSpec:
    for spec in metrics:
        if facts_of(as_metric(spec)).direction in ("minimize", "maximize"):
            return spec
    raise MetricsError(
        "a report needs a metric that is better when it is lower, or higher, to rank by. Add one "
        "to metrics=, or give a custom one its direction=."
    )
