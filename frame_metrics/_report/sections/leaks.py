"""Is a model too good to be true?"""

from __future__ import annotations

from frame_metrics._display.metric_facts import facts_of
from frame_metrics._report.answer import Answer
from frame_metrics._report.content import Exhibit
from frame_metrics._report.draft import Draft
from frame_metrics._report.inquiry import Inquiry
from frame_metrics._report.trivial import class_shares

# For each form, a metric that is 1 for a perfect model, and far below that for a constant.
TELLTALES = {
    "numbers": "r2",
    "scores": "roc_auc",
    "probabilities": "roc_auc",
    "labels": "balanced_accuracy",
    "lists": "ndcg",
}
TOO_GOOD = 0.999
# With fewer rows or units, or fewer outside the commonest class, a good model can be lucky.
LEAST_SIZE, LEAST_IN_RARER_CLASSES = 100, 20


def write(draft: Draft, inquiry: Inquiry, scores: Answer, exhibit: Exhibit) -> None:
    """`exhibit` shows the `scores`."""
    subject, form = inquiry.subject, inquiry.task.form
    if (name := TELLTALES.get(form)) is None:
        return
    found = scores if scores.has(name) else subject.scores([name])
    is_suspect = (found.numbers(name) >= TOO_GOOD) & (found.sizes >= LEAST_SIZE)
    if is_suspect.any() and form not in ("numbers", "lists"):
        rarer = 1 - max(class_shares(subject).values())
        is_suspect &= rarer * found.numbers("n") >= LEAST_IN_RARER_CLASSES
    if not is_suspect.any():
        return
    if found is not scores:
        exhibit = draft.show("too good", f"The models by {name}", found)
    models = found.models(inquiry.leader)
    for row in is_suspect.nonzero()[0]:
        sentence = (
            f"{models[row]} may be too good to be true: its {name} is "
            f"{facts_of(name).text(found.numbers(name)[row], [1])}. Check for a leak: a feature "
            "that is known only after the outcome, or scored rows that it was trained on."
        )
        draft.find(sentence, exhibit, kind="too good", model=models[row])
