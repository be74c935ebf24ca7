"""The predictions that need no model, for each form of prediction."""

from __future__ import annotations

from typing import Any

import numpy as np

from frame_metrics._core.errors import quote
from frame_metrics._display.metric_facts import facts_of
from frame_metrics._families.forecasts.quantiles import quantiles
from frame_metrics._families.scores.class_scores import ClassScores, class_scores
from frame_metrics._hosts.given_values import holds_values
from frame_metrics._report.inquiry import Inquiry
from frame_metrics._report.subject import Subject
from frame_metrics._report.tasks import shared_quantiles
from frame_metrics._report.words import as_label

# This baseline differs from model to model.
SHUFFLED_RESULTS = "its own results in a random order"


def hardest_to_beat(inquiry: Inquiry, model: str) -> tuple[str, Any] | None:
    """A description, and a prediction of the model's form. None if the truth never varies."""
    if inquiry.task.form == "lists":
        return in_random_order(inquiry.subject, model)
    candidates = list(_candidates(inquiry, inquiry.subject.models[model]).items())
    if len(candidates) < 2:
        return next(iter(candidates), None)
    scores = inquiry.subject.with_models(dict(candidates), like=model).scores([inquiry.lead])
    return candidates[scores.best_row(inquiry.lead)]


def class_shares(subject: Subject) -> dict[Any, float]:
    found = subject.calls.table("class_distribution", subject.truth, shared=subject.shared)
    shares = np.nan_to_num(found.numbers("share")).tolist()
    return dict(zip(found.table["label"].to_list(), shares, strict=True))


def _candidates(inquiry: Inquiry, pred: Any) -> dict[str, Any]:
    subject = inquiry.subject
    constant = subject.calls.source.constant
    match inquiry.task.form:
        case "numbers":
            return {name: constant(value) for name, value in _centres(inquiry).items()}
        case "quantiles":
            shares = shared_quantiles(subject.models)
            values = subject.columns.quantiles(subject.truth, subject.shared.get("weight"), shares)
            columns = dict(zip(shares, map(constant, values), strict=True))
            return {"always the quantiles of all rows": quantiles(columns)}
    shares_of = class_shares(subject)
    if len(shares_of) < 2:
        return {}
    if isinstance(pred, ClassScores):
        rates = {label: constant(shares_of.get(label, 0.0)) for label in pred._columns}
        return {"always the shares of the classes": class_scores(rates)}
    if inquiry.task.form == "labels":
        commonest = sorted(shares_of, key=shares_of.__getitem__, reverse=True)[:2]
        return {f"always {quote(as_label(label))}": constant(label) for label in commonest}
    rate = shares_of.get(subject.options.get("pos_label", 1), 0.0)
    return {"always the base rate": constant(rate)}


def in_random_order(subject: Subject, model: str) -> tuple[str, Any]:
    """Tied scores give the mean over all their orders."""
    source, score = subject.calls.source, subject.models[model]
    tied = source.constant(0.0)
    counts = subject.calls.table("evaluate", tied, score, ["mean_pred"], shared={})
    if not counts.number("n_missing"):
        return "a random order", tied
    # An item without a score was not retrieved, and only the judgements brought it into the frame.
    if holds_values(score):
        return SHUFFLED_RESULTS, np.clip(score, 0, 0)
    return SHUFFLED_RESULTS, source.call_on(source.column(score), "clip", 0, 0)


def _centres(inquiry: Inquiry) -> dict[str, float]:
    subject, weight = inquiry.subject, inquiry.subject.shared.get("weight")
    found = subject.calls.table(
        "evaluate", subject.truth, subject.truth, ["mean_truth", "r2"], shared={"weight": weight}
    )
    # Only a constant truth has no r2.
    if np.isnan(found.number("r2")):
        return {}
    centres = {"mean": float(found.number("mean_truth"))}
    if not subject.columns.is_remote:
        (centres["median"],) = subject.columns.quantiles(subject.truth, weight, [0.5])
    text = facts_of("mean_truth").text
    return {f"always the {name}, {text(value)}": value for name, value in centres.items()}
