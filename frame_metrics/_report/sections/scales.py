"""Are some of a model's probabilities given in percent? That would pass for scores."""

from __future__ import annotations

from frame_metrics._evaluation.inputs import ColumnsByLabel
from frame_metrics._report.answer import Answer
from frame_metrics._report.draft import Draft
from frame_metrics._report.inquiry import Inquiry

# From here on, a value is no probability that merely overshot.
FAR_ABOVE = 2


def write(draft: Draft, inquiry: Inquiry, scores: Answer) -> None:
    subject = inquiry.subject
    has_classes = any(isinstance(pred, ColumnsByLabel) for pred in subject.models.values())
    if inquiry.task.form != "scores" or has_classes:
        return
    ranges = subject.columns.ranges(subject.models, subject.shared.get("model"))
    has_probabilities = any(
        0 <= one.low <= one.high <= 1 and one.n_inside for one in ranges.values()
    )
    for model, (low, high, n_inside, n) in ranges.items():
        if not (low >= 0 and high > 1):
            continue
        if n_inside > n / 2 and high >= FAR_ABOVE:
            symptom = f"Most values of {model} lie from 0 to 1, but some are far above"
        elif has_probabilities and high <= 100:
            symptom = f"Some values of {model} are above 1, while another model gives probabilities"
        else:
            continue
        if not draft.exhibits:
            draft.show("as scores", "Scores of the order alone", scores)
        sentence = (
            f"{symptom}. If those are in percent, divide them by 100. As it is, every model is "
            "judged only by how it orders the rows."
        )
        draft.find(sentence, draft.exhibits[0], kind="data", is_fault=True, model=model)
    draft.end_section("Are the predictions probabilities?")
