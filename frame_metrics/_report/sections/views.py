"""The charts and tables that suit each form of prediction. They claim nothing."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from frame_metrics._display.metric_facts import facts_of
from frame_metrics._report.content import Exhibit
from frame_metrics._report.draft import Draft
from frame_metrics._report.inquiry import Inquiry
from frame_metrics._report.subject import Subject, name_of
from frame_metrics._tables.per import Per

# Enough for a smooth curve, and few enough for a small page.
THRESHOLDS = 300
WORST_QUERIES = 10

# What makes each exhibit, given its title.
Views = dict[str, Callable[[str], Exhibit]]


def of_quality(draft: Draft, inquiry: Inquiry) -> list[Exhibit]:
    everyone, leader, form = inquiry.side_by_side, inquiry.of_leader, inquiry.task.form
    views: Views = {}
    if form in ("numbers", "quantiles"):
        note = "A perfect model would lie on the dashed line." if form == "numbers" else ""
        views["Predictions against the truth"] = _chart(leader, "predictions", note)
    if form in ("scores", "probabilities"):
        note = "Each point is a threshold. The nearer to the top left corner, the better."
        views["ROC curve"] = _chart(everyone, "roc_curve", note, thresholds=THRESHOLDS)
        note = "How many of the flagged rows are positive, as more of the positives are found."
        views["Precision and recall"] = _chart(everyone, "pr_curve", note, thresholds=THRESHOLDS)
    if form == "probabilities":
        note = "On the dashed line, events happen as often as the model says."
        views["Calibration"] = _chart(everyone, "calibration_curve", note, strategy="quantile")
    if form == "quantiles":
        note = "The share of the truths at or below each quantile should equal that quantile."
        views["Calibration"] = _chart(everyone, "quantile_calibration", note)
    if form == "labels":
        note = (
            "A class with a low recall is often missed, and one with a low precision often wrong."
        )
        views["Scores for each class"] = partial(_table, leader, "classification_report", note)
    return _possible(draft, views)


def of_failures(draft: Draft, inquiry: Inquiry) -> list[Exhibit]:
    leader, views = inquiry.of_leader, Views()
    match inquiry.task.form:
        case "numbers":
            note = "A residual is the truth less the prediction. A sound model shows no pattern."
            views["Residuals"] = _chart(leader, "residuals", note)
        case "labels":
            note = "Right answers lie on the diagonal. Other cells show what is taken for what."
            views["Confusions"] = _chart(leader, "confusion_matrix", note)
        case "scores" | "probabilities":
            note = "The rows in tenths, highest scores first. Positives in the last were missed."
            views["Positives by score"] = partial(_table, leader, "gains_table", note)
        case "lists":
            views["The queries with the worst results"] = partial(_worst_queries, inquiry)
    return _possible(draft, views)


def _possible(draft: Draft, views: Views) -> list[Exhibit]:
    exhibits = []
    for title, view in views.items():
        with draft.if_possible(title):
            exhibits.append(view(title))
    return exhibits


def _chart(subject: Subject, method: str, note: str, **own: object) -> Callable[[str], Exhibit]:
    return lambda title: subject.drawing(method, title, note, **own)


def _table(subject: Subject, method: str, note: str, title: str) -> Exhibit:
    return subject.calls.exhibit(method, title, subject.table(method), note)


def _worst_queries(inquiry: Inquiry, title: str) -> Exhibit:
    subject, per = inquiry.of_leader, inquiry.subject.shared["per"]
    found = subject.scores([inquiry.lead], by=per.keys if isinstance(per, Per) else per)
    own = found.of_model(inquiry.leader)
    losses = facts_of(inquiry.lead).as_loss(own.numbers(name_of(inquiry.lead)))
    worst = own.rows(np.argsort(-losses, kind="stable")[:WORST_QUERIES])
    note = f"The {len(worst)} lowest of {len(own):,}. Some are low by chance alone."
    return subject.calls.exhibit("queries", title, found, note, shown=worst)
