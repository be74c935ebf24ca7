"""Does one wild prediction decide a model's squared error?"""

from __future__ import annotations

import math

from frame_metrics._display.metric_facts import facts_of
from frame_metrics._report.answer import Answer
from frame_metrics._report.draft import Draft
from frame_metrics._report.inquiry import Inquiry
from frame_metrics._report.trivial import hardest_to_beat

# One row must hold this share of the squared error, as if all rows weighed the same.
LEAST_SHARE = 0.25
# Among fewer rows, the largest of ordinary errors can hold as much.
LEAST_ROWS = 50


def write(draft: Draft, inquiry: Inquiry) -> None:
    subject, metrics = inquiry.subject, ["rmse", "max_error"]
    if inquiry.task.form != "numbers" or "per" in subject.shared:
        return
    found = subject.scores(metrics)
    suspects = [model for model in subject.models if _rests_on_one_row(found.of_model(model))]
    if not suspects or (trivial := hardest_to_beat(inquiry, inquiry.leader)) is None:
        return
    # A wild truth is no fault. But no two truths are further apart than twice the largest error of
    # a constant, so a larger error is the prediction's.
    constant = subject.with_models({"trivial": trivial[1]}, like=inquiry.leader)
    span = 2 * constant.scores(["max_error"]).number("max_error")
    wild = [model for model in suspects if found.of_model(model).number("max_error") > span]
    if not wild:
        return
    exhibit = draft.show("largest errors", "The largest errors", found)
    for model in wild:
        rmse, largest = (found.of_model(model).number(name) for name in metrics)
        sentence = (
            f"{model} has a wild prediction, far outside the range of the truth: its max_error is "
            f"{facts_of('max_error').text(largest)}, and its rmse {facts_of('rmse').text(rmse)}. "
            "One such row sways its scores and hides its other faults. Look for a placeholder or "
            "an extreme input there, or clip its predictions."
        )
        draft.find(sentence, exhibit, kind="data", is_fault=True, model=model)


def _rests_on_one_row(scores: Answer) -> bool:
    n, rmse, largest = (scores.number(name) for name in ("n", "rmse", "max_error"))
    # An infinite score has a finding of its own.
    return bool(n >= LEAST_ROWS and math.sqrt(LEAST_SHARE * n) * rmse <= largest < math.inf)
