"""What do the leader's errors look like? This claims nothing."""

from __future__ import annotations

import numpy as np

from frame_metrics._core.errors import quote
from frame_metrics._display.metric_facts import facts_of
from frame_metrics._report.draft import Draft
from frame_metrics._report.inquiry import Inquiry
from frame_metrics._report.sections import views


def write(draft: Draft, inquiry: Inquiry) -> None:
    if inquiry.task.form == "labels":
        with draft.if_possible("The weakest class"):
            draft.say(_weakest_class(inquiry))
    views.of_failures(draft, inquiry)
    draft.end_section(f"What do the errors of {inquiry.leader} look like?")


def _weakest_class(inquiry: Inquiry) -> str:
    """This is not listed as a finding, since some class must come last."""
    found = inquiry.of_leader.table("classification_report").of_model(inquiry.leader)
    classes = found.of_kind("class")
    row, facts = int(np.argmin(np.nan_to_num(classes.numbers("f1")))), facts_of("recall")
    precision, recall = (facts.text(classes.numbers(name)[row]) for name in ("precision", "recall"))
    return (
        f"The class with the lowest f1 is {quote(classes.texts('label')[row])}: its precision is "
        f"{precision} and its recall {recall}."
    )
