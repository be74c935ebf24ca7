"""The charts and tables that suit each form of prediction. They claim nothing."""

from __future__ import annotations

import numpy as np

from frame_metrics._report.draft import Draft
from frame_metrics._report.inquiry import Inquiry
from frame_metrics._report.subject import Subject

# Enough for a smooth curve, and few enough for a small page.
THRESHOLDS = 300
WORST_QUERIES = 10


def of_quality(draft: Draft, inquiry: Inquiry) -> None:
    everyone, leader, form = inquiry.side_by_side, inquiry.of_leader, inquiry.task.form
    if form in ("numbers", "quantiles"):
        note = "A perfect model would lie on the dashed line." if form == "numbers" else ""
        _chart(draft, leader, "Predictions against the truth", "predictions", note)
    if form in ("scores", "probabilities"):
        note = "Each point is a threshold. The nearer to the top left corner, the better."
        _chart(draft, everyone, "ROC curve", "roc_curve", note, thresholds=THRESHOLDS)
        note = "How many of the flagged rows are positive, as more of the positives are found."
        _chart(draft, everyone, "Precision and recall", "pr_curve", note, thresholds=THRESHOLDS)
    if form == "probabilities":
        note = "On the dashed line, events happen as often as the model says."
        _chart(draft, everyone, "Calibration", "calibration_curve", note, strategy="quantile")
    if form == "quantiles":
        note = "The share of the truths at or below each quantile should equal that quantile."
        _chart(draft, everyone, "Calibration", "quantile_calibration", note)


def of_failures(draft: Draft, inquiry: Inquiry) -> None:
    leader = inquiry.of_leader
    match inquiry.task.form:
        case "numbers":
            note = "A residual is the truth less the prediction. A sound model shows no pattern."
            _chart(draft, leader, "Residuals", "residuals", note)
        case "labels":
            note = "Which classes are taken for which. In a matrix, the diagonal is right."
            _chart(draft, leader, "Confusions", "confusion_matrix", note)
        case "scores" | "probabilities":
            note = "The rows in tenths, highest scores first. Positives in the last were missed."
            _table(draft, leader, "Positives by score", "gains_table", note)
        case "lists":
            _worst_queries(draft, inquiry, "The queries with the worst results")


def _chart(draft: Draft, of: Subject, title: str, method: str, note: str, **given: object) -> None:
    draft.draw(title, method, note, of.truth, of.pred, shared=of.arguments(None), **given)


def _table(draft: Draft, of: Subject, title: str, method: str, note: str) -> None:
    with draft.if_possible(title):
        draft.show(method, title, of.table(method), note)


def _worst_queries(draft: Draft, inquiry: Inquiry, title: str) -> None:
    subject = inquiry.of_leader
    with draft.if_possible(title):
        found = subject.scores([inquiry.lead], by=subject.unit_keys)
        queries = found.of_model(inquiry.leader)
        order = np.argsort(-queries.losses(inquiry.lead), kind="stable")
        worst = queries.rows(order[:WORST_QUERIES])
        note = f"The {len(worst)} lowest of {len(queries):,}. Some are low by chance alone."
        draft.show("queries", title, found, note, shown=worst)
