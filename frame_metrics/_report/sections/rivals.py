"""In which groups does a rival beat the leader? `compare` says so where `diagnose` cannot."""

from __future__ import annotations

from frame_metrics._display.metric_facts import facts_of
from frame_metrics._report import importance
from frame_metrics._report.contests import Contest, Gap
from frame_metrics._report.draft import Draft
from frame_metrics._report.inquiry import Inquiry
from frame_metrics._report.sections import diagnosis
from frame_metrics._report.words import MOST_LISTED, meaning, on_the_worst


def write(draft: Draft, inquiry: Inquiry, key: object) -> None:
    subject, lead, leader = inquiry.subject, inquiry.lead, inquiry.leader
    is_testable = len(subject.models) > 1 and inquiry.confidence.for_metrics([lead]) is not None
    if not is_testable or diagnosis.judges_as_asked(inquiry):
        return
    contest = Contest.of(draft, subject, lead, leader, inquiry.confidence, key)
    table, facts = contest.table, facts_of(lead)
    chance = inquiry.confidence.chance("rivals") / len(inquiry.keys)
    lost = [row for row, gap in enumerate(contest.gaps) if gap.wins(chance) and _matters(gap)]
    if not lost or not contest.is_tested:
        return
    shown = table.rows(contest.largest_first(lost)[: diagnosis.TOP])
    name, title = f"rivals by {table.key}", f"The groups of {table.key} in which {leader} loses"
    note = f"{meaning(facts)} {on_the_worst(len(shown), len(lost), 'losses')}".strip()
    exhibit = draft.show(name, title, table, note, shown=shown, metric=lead)
    rows = zip(shown.slices, shown.as_styled(lead), strict=True)
    for where, cells in list(rows)[:MOST_LISTED]:
        rival = cells["model"]
        if not draft.has_found("beaten", leader, where):
            sentence = (
                f"{leader} loses to {rival} where {where} ({cells['n']} rows): its {facts.name} is "
                f"{cells['baseline_value']} against {cells['value']}. Try using {rival} for these "
                "rows."
            )
            draft.find(
                sentence,
                exhibit,
                kind="beaten",
                is_fault=True,
                model=leader,
                where=where,
                rival=rival,
            )


def _matters(gap: Gap) -> bool:
    losses = (importance.shortfall(gap.facts, score) for score in (gap.value, gap.rival_value))
    return importance.factor(*losses) >= importance.LEAST_FACTOR_OF_CHANGE
