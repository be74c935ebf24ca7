"""Does each model predict every class?"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from frame_metrics._core.errors import quote
from frame_metrics._display.metric_facts import facts_of
from frame_metrics._display.worst import LEAST_CLASS_ROWS
from frame_metrics._report.answer import Answer
from frame_metrics._report.content import Exhibit
from frame_metrics._report.draft import Draft
from frame_metrics._report.inquiry import Inquiry
from frame_metrics._report.tasks import are_class_probabilities
from frame_metrics._report.words import MOST_LISTED, listed

# A class is neglected if it is predicted at most this often for each time that it occurs.
NEGLECT = 0.05
# Under this recall a class is mostly missed. That is no fault: the best guess may miss it too.
LOW_RECALL = 0.25


def write(draft: Draft, inquiry: Inquiry) -> None:
    subject = inquiry.subject
    if inquiry.task.form != "labels" or len(subject.columns.labels(subject.truth) or ()) < 2:
        return
    found = subject.table(
        "classification_report", metrics=["precision", "recall", "f1", "selection_rate"]
    )
    note = (
        "A class with a low recall is often missed, and one with a low precision often wrong. Its "
        "selection_rate is the share of all rows for which it is predicted."
    )
    exhibit = draft.show("classification_report", "Scores for each class", found, note)
    classes = found.of_kind("class")
    n_rows = inquiry.n_rows / len(subject.models) if subject.is_long else inquiry.n_rows
    missed: dict[str, dict[str, float]] = defaultdict(dict)
    for model in subject.models:
        ours = classes.of_model(model)
        neglected = _find_neglected(draft, inquiry, model, ours, n_rows, exhibit)
        if are_class_probabilities(subject.only(model)):
            continue
        recalls, support = ours.numbers("recall"), ours.numbers("support")
        is_missed = (recalls < LOW_RECALL) & (support * n_rows >= LEAST_CLASS_ROWS * support.sum())
        for row in set(np.flatnonzero(is_missed)) - set(neglected):
            missed[ours.texts("label")[row]][model] = recalls[row]
    for label in sorted(missed, key=lambda label: min(missed[label].values()))[:MOST_LISTED]:
        advice = "If that class matters, weight it more, or lower its threshold."
        _find_missed(draft, f"the class {quote(label)}", missed[label], advice, exhibit)
    if len(missed) > MOST_LISTED:
        draft.say(f"These are the worst of {len(missed):,} classes that are mostly missed.")


def write_thresholds(draft: Draft, inquiry: Inquiry, scores: Answer, exhibit: Exhibit) -> None:
    """A threshold that no row reaches is the caller's choice, and so no fault of the model."""
    if "threshold" not in inquiry.subject.options or not scores.has("precision"):
        return
    advice, missed = 'Lower the threshold, or choose it by a target such as at={"recall": 0.8}.', {}
    for model in inquiry.subject.models:
        ours = scores.of_model(model)
        # Precision has no answer where nothing is flagged.
        if ours.number("n") and np.isnan(ours.number("precision")):
            sentence = f"{model} flags no row at its threshold, and so finds no positive. {advice}"
            draft.find(sentence, exhibit, kind="class", model=model)
        elif ours.has("recall") and (recall := ours.number("recall")) < LOW_RECALL:
            missed[model] = recall
    if missed:
        _find_missed(draft, "the positives", missed, advice, exhibit)


def _find_missed(
    draft: Draft, what: str, recalls: Mapping[str, float], advice: str, exhibit: Exhibit
) -> None:
    """One note for all the models that miss the same rows."""
    models, values = [*recalls], listed([*map(facts_of("recall").text, recalls.values())])
    verb, whose = ("miss", "their recalls are") if models[1:] else ("misses", "its recall is")
    sentence = f"{listed(models)} {verb} most of {what}: {whose} {values}. {advice}"
    draft.find(sentence, exhibit, kind="class", model=models[0])


@np.errstate(all="ignore")
def _find_neglected(
    draft: Draft, inquiry: Inquiry, model: str, classes: Answer, n_rows: float, exhibit: Exhibit
) -> list[int]:
    """Returns the rows of the neglected classes."""
    shares = classes.numbers("support") / classes.numbers("support").sum()
    predicted = classes.numbers("selection_rate")
    is_neglected = (predicted <= NEGLECT * shares) & (shares * n_rows >= LEAST_CLASS_ROWS)
    rows = sorted(is_neglected.nonzero()[0], key=lambda row: -shares[row])
    if not rows:
        return rows
    text, labels = facts_of("selection_rate").text, classes.texts("label")
    names, how_often = listed([quote(labels[row]) for row in rows]), predicted[rows].sum()
    subject = f"the classes {names}, which make" if rows[1:] else f"the class {names}, which makes"
    sentence = f"{model} never predicts {subject} up {text(shares[rows].sum())} of the truth."
    if how_often:
        sentence = (
            f"{model} almost never predicts {subject} up {text(shares[rows].sum())} of the truth "
            f"and {text(how_often)} of the predictions."
        )
    # Even perfect probabilities may never put a rare class first.
    if are_class_probabilities(inquiry.subject.only(model)):
        sentence += " A rare class is seldom the likeliest, so give it a threshold if it matters."
        draft.find(sentence, exhibit, kind="class", model=model)
        return rows
    sentence += (
        " Check that the training data have such rows under the same label, and then weight them "
        "more."
    )
    errors = shares * (1 - np.nan_to_num(classes.numbers("recall")))
    gain = float(errors[rows].sum() / errors.sum())
    draft.find(sentence, exhibit, kind="class", is_fault=True, model=model, gain=gain)
    return rows
