"""Does each candidate beat the model in use, and where does it lose?"""

from __future__ import annotations

from collections.abc import Sequence

from frame_metrics._display.metric_facts import facts_of
from frame_metrics._report.content import Exhibit
from frame_metrics._report.contests import Contest, Gap
from frame_metrics._report.importance import LEAST_GAIN
from frame_metrics._report.standings import Judge, Standings
from frame_metrics._report.words import MOST_LISTED, against, counted, meaning


def write(judge: Judge, standings: Standings, keys: Sequence[object]) -> None:
    draft, in_use, contests = judge.draft, judge.subject.in_use, standings.against_in_use
    if in_use is None:
        return
    names = "in use", "in use, tiebreak"
    exhibits = {
        facts_of(contest.metric).name: contest.show(draft, name)
        for contest, name in zip(contests, names, strict=False)
    }
    gaps = [judge.deciding(contests, gap.model) for gap in contests[0].gaps]
    for gap in gaps:
        _find_overall(judge, gap, exhibits[gap.facts.name])
    # A candidate that loses overall needs no list of places.
    hopeful = [gap for gap in gaps if gap.is_tested and not _loses(judge, gap)]
    for contest in contests:
        if candidates := [gap for gap in hopeful if gap.facts == facts_of(contest.metric)]:
            for key in keys:
                with draft.if_possible(f"The segments in which a model loses to {in_use}"):
                    by_key = judge.contest(contest.metric, in_use, by=key)
                    _find_segments(judge, by_key, candidates, len(keys))
    draft.end_section(f"Does another model beat {in_use}?")


def _loses(judge: Judge, gap: Gap, n_calls: int = 1) -> bool:
    return gap.is_tested and gap.loses(judge.confidence.chance("baselines") / n_calls)


def _find_overall(judge: Judge, gap: Gap, exhibit: Exhibit) -> None:
    numbers = f"{gap.rival}, the model in use: {gap.scores}"
    if is_fault := _loses(judge, gap):
        sentence = (
            f"{gap.model} loses to {numbers}, a gap of {gap.margin}. Do not switch to it as it is."
        )
    elif gap.wins(judge.chance):
        sentence = f"{gap.model} beats {numbers}, a lead of {gap.margin}."
    elif gap.reversed.is_ahead:
        doubt = "The tests do not rule out chance" if gap.is_tested else "That could not be tested"
        sentence = (
            f"{gap.model} scores worse than {gap.rival}, the model in use, and should not replace "
            f"it: {gap.scores}. {doubt}."
        )
    elif gap.is_tested:
        sentence = f"{gap.model} is not shown to beat {numbers}."
    else:
        sentence = f"{gap.model} could not be tested against {numbers}."
    gain = gap.gain if is_fault else None
    judge.draft.find(
        sentence, exhibit, kind="baseline", is_fault=is_fault, model=gap.model, gain=gain
    )


def _stands_out(gap: Gap, gaps: Sequence[Gap]) -> bool:
    """A group is not singled out if the model loses half as much in most of the others."""
    others = [one for one in gaps if one.model == gap.model and one is not gap]
    alike = [one for one in others if one.reversed.is_ahead and one.size >= gap.size / 2]
    return 2 * len(alike) <= len(others)


def _find_segments(judge: Judge, contest: Contest, candidates: Sequence[Gap], n_keys: int) -> None:
    table, facts, in_use = contest.table, facts_of(contest.metric), candidates[0].rival
    if not contest.is_tested:
        return
    sizes, models = table.sizes, table.texts("model")
    lost = [
        row
        for row, gap in enumerate(contest.gaps)
        if _loses(judge, gap, n_keys) and (gap.gain is None or gap.gain >= LEAST_GAIN)
    ]
    lost = contest.largest_first(
        row for row in lost if _stands_out(contest.gaps[row], contest.gaps)
    )
    worst = {
        overall: [row for row in lost if models[row] == overall.model][:MOST_LISTED]
        for overall in candidates
    }
    if not (shown := [row for rows in worst.values() for row in rows]):
        judge.draft.say(f"No group of {table.key} is singled out by a loss in {facts.name}.")
        return
    exhibit = judge.draft.show(
        f"{facts.name} by {table.key}, against the model in use",
        f"The groups of {table.key} in which a model loses to {in_use}",
        table,
        f"These are the worst {MOST_LISTED} of each model at most. {meaning(facts)}",
        shown=table.rows(shown),
        metric=contest.metric,
    )
    slices = table.slices
    for overall, rows in worst.items():
        size_of_all = table.of_model(overall.model).sizes.sum()
        for row in rows:
            gap, where = contest.gaps[row], slices[row]
            sentence = (
                f"{gap.model} loses to {in_use}, the model in use, where {where} "
                f"({counted(table.numbers('n')[row], 'row')}): its {facts.name} there is "
                f"{against(facts, gap.value, gap.rival_value)}. Keep {in_use} for these rows, or "
                f"find what it knows of them that {gap.model} does not."
            )
            gain = gap.gain_of(overall, sizes[row] / size_of_all)
            judge.draft.find(
                sentence,
                exhibit,
                kind="beaten",
                is_fault=True,
                model=gap.model,
                where=where,
                gain=gain,
                rival=in_use,
            )
