"""What can be mended? One call of `diagnose` examines every model."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from frame_metrics._analysis.intervals.bootstrap import Bootstrap, as_bootstrap
from frame_metrics._catalog.metric import MetricSpec
from frame_metrics._display.metric_facts import facts_of
from frame_metrics._display.styled.sheet import MOST_ROWS
from frame_metrics._report.answer import Answer
from frame_metrics._report.content import Exhibit
from frame_metrics._report.draft import Draft
from frame_metrics._report.features import features_of
from frame_metrics._report.inquiry import Inquiry
from frame_metrics._report.sections.symptoms import Symptom, symptoms_in
from frame_metrics._report.subject import as_metric

SEARCH, SLICES = "The search for faults", "The search of slices"
# Where the first metric of the task will not do. Probabilities must be right, not only in order.
LOSSES = {"probabilities": "brier"}
TOP = 10
# Smaller slices are not searched.
FEWEST_SEARCHED = 50
# How many of a model's faults become findings. The others stay in the exhibit.
MOST_FAULTS, MOST_FAULTS_OF_A_RIVAL = 5, 3
# A rival that loses a slice by this factor is broken there, and not just the weaker model.
BROKEN_FACTOR = 1.5
HOW_TO_READ = (
    "For a bias or a slope, the truth is observed where the model expected otherwise. A beaten "
    "model has the observed score, and the other model the expected one. Noise is a worse score "
    "than in rows with like predictions, and no fault. A gain is the share of the model's loss "
    "that mending one fault would remove. It counts only what clearer faults leave."
)


def write(draft: Draft, inquiry: Inquiry, scores: Answer) -> None:
    if inquiry.task.form == "lists":
        if inquiry.features:
            draft.left_out[SLICES] = "Slices would cut queries apart. Pass those columns in by=."
    elif inquiry.confidence.ci is not None:
        with draft.searching(SEARCH):
            _diagnose(draft, _without_infinite_rivals(inquiry, scores))
    draft.end_section("What can be mended?")


def loss_of(inquiry: Inquiry) -> MetricSpec:
    """The loss by which to diagnose. It says what a prediction aims at, such as the mean."""
    if inquiry.asked_for and as_metric(inquiry.asked_for)._definition.aim:
        return inquiry.asked_for
    return LOSSES.get(inquiry.task.form, inquiry.task.metrics[0])


def judges_as_asked(inquiry: Inquiry) -> bool:
    """Whether the search runs, and judges by the caller's metric if one was given."""
    can_run = inquiry.task.form != "lists" and not inquiry.subject.columns.is_remote
    return can_run and (not inquiry.is_lead_given or loss_of(inquiry) is inquiry.lead)


def _without_infinite_rivals(inquiry: Inquiry, scores: Answer) -> Inquiry:
    """A rival with an infinite loss would stop the search for all. It has a finding in `trust`."""
    subject = inquiry.subject
    if subject.is_long or len(subject.models) == 1:
        return inquiry
    losses = zip(scores.texts("model"), scores.losses(inquiry.lead), strict=True)
    broken = [model for model, loss in losses if loss == math.inf and model != inquiry.leader]
    return replace(inquiry, subject=subject.without(broken)) if broken else inquiry


def _diagnose(draft: Draft, inquiry: Inquiry) -> None:
    subject, loss, features = inquiry.subject, loss_of(inquiry), features_of(inquiry)
    name, top = facts_of(loss).name, min(TOP, max(MOST_ROWS // len(subject.models), 1))
    given = {"metric": loss, "min_rows": FEWEST_SEARCHED, "top": top, "ci": _ci(inquiry)}
    found = subject.table("diagnose", *([features] if features else []), of=[loss], **given)
    shown = found.listed_with_first(inquiry.leader)
    note = HOW_TO_READ if len(shown) else ""
    if not judges_as_asked(inquiry):
        note = f"The search cannot judge by {facts_of(inquiry.lead).name}. {note}".strip()
    exhibit = draft.show("diagnosis", f"Faults by {name}", found, note, shown=shown)
    _find(draft, inquiry, symptoms_in(shown, loss, inquiry.leader), exhibit)
    if not len(shown):
        draft.say(f"No fault is shown in all rows{', nor in any slice' if features else ''}.")
    if not features:
        draft.left_out[SLICES] = "Pass by= or features=, the columns to slice by."


def _find(draft: Draft, inquiry: Inquiry, symptoms: Sequence[Symptom], exhibit: Exhibit) -> None:
    subject, leader = inquiry.subject, inquiry.leader
    has_amounts = inquiry.has_amounts
    faults = [symptom for symptom in symptoms if symptom.matters(has_amounts=has_amounts)]

    def of_model(some: Sequence[Symptom], model: str) -> list[Symptom]:
        return [symptom for symptom in some if symptom.model == model]

    def find(symptom: Symptom, sentence: str) -> None:
        if symptom.kind == "beaten" and draft.has_found("beaten", symptom.model, symptom.where):
            return
        draft.find(
            sentence,
            exhibit,
            kind=symptom.kind,
            is_fault=symptom in faults,
            model=symptom.model,
            where=symptom.where,
            gain=symptom.gain,
            rival=symptom.other if symptom.kind == "beaten" else None,
            is_said=not draft.sentences,
        )

    of_leader = _told_of_leader(of_model(faults, leader), has_amounts)
    for fault in of_leader:
        find(fault, fault.as_fault())
    complaints = {fault.complaint for fault in of_leader}
    for rival in (model for model in subject.models if model != leader):
        has_fault = any(found.is_fault and found.model == rival for found in draft.findings)
        for fault in _told_of_rival(of_model(faults, rival), subject.in_use, has_fault):
            find(fault, fault.like(leader) if fault.complaint in complaints else fault.as_fault())
    # Beside a fault, what is too little to matter is no news. Nor are larger errors around it.
    slight = [] if of_leader else [one for one in symptoms if one.kind != "noise"]
    faulty = {condition for fault in of_leader for condition in fault.conditions}
    noise = [one for one in symptoms if one.kind == "noise" and not one.conditions & faulty]
    for note in (*of_model(slight, leader)[:1], *of_model(noise, leader)[:1]):
        find(note, note.as_note())


def _told_of_leader(faults: Sequence[Symptom], has_amounts: bool) -> list[Symptom]:
    """Many rows show many faults that gain little. Only the furthest off of those is told."""
    cheap = [fault for fault in faults if not fault.is_costly]
    cheap.sort(key=lambda fault: -fault.factor(has_amounts=has_amounts))
    return [*(fault for fault in faults if fault.is_costly), *cheap[:1]][:MOST_FAULTS]


def _told_of_rival(faults: Sequence[Symptom], in_use: str | None, has_fault: bool) -> list[Symptom]:
    """That a model which is not recommended loses somewhere is seldom news."""
    news = [fault for fault in faults if fault.kind != "beaten" or fault.other == in_use]
    if costly := [fault for fault in news if fault.is_costly]:
        return costly[:MOST_FAULTS_OF_A_RIVAL]
    if has_fault:
        return []
    return [one for one in faults if one in news or one.factor(has_amounts=False) >= BROKEN_FACTOR][
        :1
    ]


def _ci(inquiry: Inquiry) -> float | Bootstrap:
    """`diagnose` takes no `per=`. The rows of a unit are alike, so it gets them as a cluster."""
    confidence, units = inquiry.confidence, inquiry.subject.unit_keys
    ci = confidence.for_faults("diagnosis")
    if units is None or confidence.is_in_blocks or confidence.is_clustered:
        return ci
    return replace(as_bootstrap(ci), cluster=units)
