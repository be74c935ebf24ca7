"""How good are the models: their scores, and whether those are too low or too high."""

from __future__ import annotations

from frame_metrics._report.answer import Answer
from frame_metrics._report.draft import Draft
from frame_metrics._report.inquiry import Inquiry
from frame_metrics._report.sections import baselines, classes, leaks, outliers, views


def write(draft: Draft, inquiry: Inquiry, scores: Answer) -> None:
    """`scores` are those of all metrics, without intervals."""
    subject, confidence = inquiry.subject, inquiry.of_tables
    if confidence.for_metrics(inquiry.metrics) is not None:
        scores = confidence.scores(subject, inquiry.metrics)
    note = "Each model is scored on all the rows that it has."
    exhibit = draft.show("scores", "All scores", scores, note)
    with draft.if_possible("The check for leaks"):
        leaks.write(draft, inquiry, scores, exhibit)
    with draft.if_possible("The check for wild predictions"):
        outliers.write(draft, inquiry)
    with draft.if_possible("A trivial baseline"):
        baselines.write(draft, inquiry)
    with draft.if_possible("The scores of each class"):
        classes.write(draft, inquiry)
    classes.write_thresholds(draft, inquiry, scores, exhibit)
    views.of_quality(draft, inquiry)
    who = "are the models" if len(subject.models) > 1 else f"is {inquiry.leader}"
    draft.end_section(f"How good {who}?")
