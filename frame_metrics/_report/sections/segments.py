"""In which segments is the leader worse? There is a section for each key."""

from __future__ import annotations

import numpy as np

from frame_metrics._display.metric_facts import facts_of
from frame_metrics._report.answer import Answer
from frame_metrics._report.draft import Draft
from frame_metrics._report.inquiry import Inquiry
from frame_metrics._report.sections.groups import GroupTest
from frame_metrics._report.significance import Scores
from frame_metrics._report.words import counted, listed, meaning, with_interval

MOST_SHOWN = 24


def write(draft: Draft, inquiry: Inquiry, key: object) -> None:
    testing, probes, leader = inquiry.testing, inquiry.probes, inquiry.leader
    found = inquiry.side_by_side.scores(probes, by=key, total=True, ci=testing.for_metrics(probes))
    of_leader = found.of_model(leader)
    draft.groups.append(of_leader)
    groups, name = of_leader.texts(of_leader.key), str(of_leader.key)
    test, claims, flagged, n_tested = GroupTest(inquiry, key, probes), [], [], 0
    for probe in probes if testing.ci is not None else ():
        scores = testing.scores(of_leader, probe)
        n_tested = max(n_tested, int(scores.is_testable.sum()))
        tried = (len(groups) - 1) * len(probes) * len(inquiry.keys)
        chances = test.chances(groups, scores, probe) * tried
        # The sentence quotes the total, and a pooled AUC may be worse than every group's.
        is_below_total = scores.is_worse(scores.value, scores.value[-1:])
        rows = [
            int(row) for row in np.flatnonzero(is_below_total) if testing.supports(chances[row])
        ]
        if rows:
            rows.sort(key=lambda row: -scores.facts.as_loss(float(scores.value[row])))
            claims.append(_claim(leader, name, groups, scores, rows))
            flagged += [groups[row] for row in rows]
    shown, cut = few_groups(found, of_leader, flagged)
    note = f"{meaning(*map(facts_of, probes))} {cut}".strip()
    exhibit = draft.show(f"by {name}", f"Scores by {name}", found, note, shown=shown, is_drawn=True)
    if claims:
        test.show(draft, f"by {name} over time", f"By {name}, over time", flagged)
    for claim in claims:
        draft.find(claim, exhibit, kind="noise", model=leader)
    if n_tested < 2:
        draft.say("The groups were not tested.")
    else:
        if not claims:
            draft.say(f"No group is shown to be worse than the others for {leader}.")
        if n_untested := len(groups) - 1 - n_tested:
            draft.say(f"{counted(n_untested, 'group')} had too little data for a test.")
    draft.end_section(f"Does it depend on {name}?")


def few_groups(found: Answer, of_leader: Answer, first: list[str]) -> tuple[Answer, str]:
    """As many groups as can be read, and a sentence if that is not all of them."""
    groups = of_leader.rows(~of_leader.is_total)
    if len(groups) <= MOST_SHOWN:
        return found, ""
    names = groups.texts(groups.key)
    largest = [names[row] for row in np.argsort(-groups.numbers("n"), kind="stable")]
    kept = list(dict.fromkeys([*first, *largest]))[:MOST_SHOWN]
    which = "those that stand out, and then the largest" if first else "the largest"
    return found.of_groups(kept), f"Of the {len(groups):,} groups, {MOST_SHOWN} are shown: {which}."


def _claim(leader: str, key: str, groups: list[str], scores: Scores, rows: list[int]) -> str:
    """The total is the last row."""
    value, overall = with_interval(scores, rows[0], float(scores.value[-1]))
    numbers, worst = f"{scores.facts.name} is {value}, against {overall} overall", groups[rows[0]]
    # Only the test within periods can find a gap that the interval hides.
    if scores.low[rows[0]] <= scores.value[-1] <= scores.high[rows[0]]:
        numbers += ", and the gap is steady over time"
    if len(rows) == 1:
        return f"{leader} is worse where {key} is {worst}: its {numbers}."
    return (
        f"{leader} is worse in {len(rows):,} groups of {key}: "
        f"{listed([groups[row] for row in rows])}. In {worst}, its {numbers}."
    )
