"""When is the leader worse?"""

from __future__ import annotations

import numpy as np

from frame_metrics._analysis.changes.periods import Periods
from frame_metrics._display.metric_facts import facts_of
from frame_metrics._report.answer import Answer
from frame_metrics._report.content import Exhibit
from frame_metrics._report.draft import Draft
from frame_metrics._report.inquiry import Inquiry
from frame_metrics._report.swings import FEWEST_PERIODS, worst_stretch
from frame_metrics._report.words import against, counted, listed, meaning

QUESTION = "Does it change over time?"


def write(draft: Draft, inquiry: Inquiry, periods: Periods) -> None:
    testing, probes, noun = inquiry.testing.within_a_period, inquiry.probes, periods.noun
    found = inquiry.side_by_side.scores(probes, by=periods.key, ci=testing.for_metrics(probes))
    by_period = found.of_model(inquiry.leader).without_missing_key()
    note = meaning(*map(facts_of, probes))
    if testing.ci is not None:
        note += (
            f" The bands show only the noise within each {noun}. A finding must also stand out "
            f"from the usual swing between {noun}s."
        )
    exhibit = draft.show("over time", f"Scores by {noun}", found, note, is_drawn=True)
    starts, is_tested = by_period.texts(by_period.key), False
    for probe in probes if testing.ci is not None else ():
        scores = testing.scores(by_period, probe)
        if scores.is_testable.sum() < FEWEST_PERIODS:
            continue
        is_tested, stretch = True, worst_stretch(scores)
        if stretch is None or not testing.supports(stretch.chance * len(probes)):
            continue
        first, last = starts[stretch.first], starts[stretch.last]
        when = f"the {noun} of {first}" if first == last else f"the {noun}s of {first} to {last}"
        sentence = (
            f"{inquiry.leader} is worse in {when}: its {scores.facts.name} averages "
            f"{against(scores.facts, stretch.mean, stretch.mean_of_others)} in the other {noun}s."
        )
        draft.find(sentence, exhibit, kind="change", is_fault=True, model=inquiry.leader)
    if not draft.sentences:
        tested = f"For {inquiry.leader}, no stretch of time stands out from the usual swing."
        draft.say(tested if is_tested else "The periods were not tested.")
    find_gaps(draft, by_period, noun, exhibit)
    draft.end_section(QUESTION)


def find_gaps(draft: Draft, by_period: Answer, noun: str, evidence: Exhibit) -> None:
    starts = by_period.texts(by_period.key)
    if empty := [starts[row] for row in np.flatnonzero(by_period.numbers("n") == 0)]:
        how_many = f"{len(empty):,} of {counted(len(starts), noun)}"
        draft.find(f"No row is scored in {how_many}: {listed(empty)}.", evidence, kind="data")
