"""Which model is best, and is that real?"""

from __future__ import annotations

from frame_metrics._display.metric_facts import facts_of
from frame_metrics._report.sections.verdict import verdict
from frame_metrics._report.standings import Judge, Standings
from frame_metrics._report.words import listed, meaning


def write_first(judge: Judge, standings: Standings) -> None:
    """Call it last, since the verdict reads the faults. The section still comes first."""
    with judge.draft.at_the_front():
        write(judge, standings)


def write(judge: Judge, standings: Standings) -> None:
    draft, facts = judge.draft, facts_of(judge.lead)
    if standings.order:
        first = next(name for name in judge.subject.models if name not in standings.sparse)
        note = (
            f"The models are ranked on the rows that all of them have. {meaning(facts)} Skill is "
            f"how much of the way from {first} to a perfect score a model has come."
        )
    else:
        note = f"Each model is scored on all the rows that it has. {meaning(facts)}"
    title, table = f"The models by {facts.name}", standings.order or standings.scores
    board = draft.show("leaderboard", title, table, note, metric=judge.lead)
    for contest, name in zip(standings.rounds, ("comparison", "tiebreak"), strict=False):
        contest.show(draft, name)
    draft.find(verdict(judge, standings), draft.exhibits[-1], kind="best", model=standings.leader)
    if sparse := standings.sparse:
        sentence = (
            f"{listed(sparse)} {'are' if sparse[1:] else 'is'} not ranked, for want of scores on "
            "over a tenth of what the other models share."
        )
        draft.find(sentence, board, kind="data")
    draft.end_section("Which model is best, and is that real?")
