"""Do the scores change over time?"""

from __future__ import annotations

import numpy as np

from frame_metrics._analysis.changes.periods import Periods
from frame_metrics._display.metric_facts import facts_of
from frame_metrics._report.answer import Answer
from frame_metrics._report.content import Exhibit
from frame_metrics._report.draft import Draft
from frame_metrics._report.inquiry import Inquiry
from frame_metrics._report.sections import changes
from frame_metrics._report.words import counted, listed, meaning

QUESTION = "Does it change over time?"


def write(draft: Draft, inquiry: Inquiry, periods: Periods) -> None:
    metrics, noun = changes.watched_metrics(inquiry), periods.noun
    found = inquiry.of_tables.within_a_period.scores(inquiry.uncrowded, metrics, by=periods.key)
    note = meaning(*map(facts_of, metrics))
    if found.has(f"{facts_of(metrics[0]).name}_low"):
        note += (
            f" The bands around the lines show only the noise within each {noun}. A change must "
            f"also stand out from the usual swing between {noun}s."
        )
    # A categorical of numbers has no distances.
    lines = (found.has_numbers_as_key and found.has_positions_as_key) or None
    exhibit = draft.show("over time", f"Scores by {noun}", found, note, is_drawn=True, lines=lines)
    if inquiry.confidence.ci is not None:
        with draft.searching(changes.SEARCH):
            can_mark = inquiry.uncrowded is inquiry.subject and found.has_positions_as_key
            changes.write(draft, inquiry, metrics, periods, exhibit if can_mark else None)
    find_gaps(draft, found.of_model(inquiry.leader).without_missing_key(), noun, exhibit)
    draft.end_section(QUESTION)


def find_gaps(draft: Draft, by_period: Answer, noun: str, evidence: Exhibit) -> None:
    starts = by_period.texts(by_period.key)
    empty = [starts[row] for row in np.flatnonzero(by_period.numbers("n") == 0)]
    if empty := [start for start in empty if (by_period.key, start) not in draft.unpredicted]:
        how_many = f"{len(empty):,} of {counted(len(starts), noun)}"
        draft.find(f"No row is scored in {how_many}: {listed(empty)}.", evidence, kind="data")
