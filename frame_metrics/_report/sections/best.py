"""Which model is best, and is that real?"""

from __future__ import annotations

import math

import numpy as np

from frame_metrics._catalog.metric import MetricSpec
from frame_metrics._display.metric_facts import MetricFacts, facts_of
from frame_metrics._report.answer import Answer
from frame_metrics._report.confidence import Confidence
from frame_metrics._report.draft import Draft
from frame_metrics._report.inquiry import MOST_MODELS
from frame_metrics._report.standings import Standings
from frame_metrics._report.subject import as_metric
from frame_metrics._report.words import MOST_LISTED, against, listed, meaning
from frame_metrics._tables.skipping import loses_over_a_tenth, percent


def write(draft: Draft, standings: Standings, confidence: Confidence, lead: MetricSpec) -> None:
    subject, order, leader = standings.subject, standings.order, standings.leader
    facts = facts_of(lead)
    if order:
        note = f"The models are ranked on the rows that all of them have. {meaning(facts)} "
        first = next(iter(subject.models))
        note += f"Skill is how much of the way from {first} to a perfect score a model has come."
    else:
        note = f"Each model is scored on all the rows that it has. {meaning(facts)}"
    title, scores = f"The models by {facts.name}", standings.scores
    board = draft.show("leaderboard", title, order or scores, note, metric=lead)
    scope = _scope(standings, lead)
    sentence = _untested(facts, standings, scope if order else "")
    if (ci := confidence.for_metrics([lead])) is not None:
        with draft.if_possible("The tests of the models' differences"):
            found = subject.table("compare", lead, of=[lead], baseline=leader, ci=ci)
            _show_differences(draft, leader, found, lead)
            found = found.rows(~np.isin(found.texts("model"), standings.sparse))
            sentence = _tested(facts, standings, found, confidence, scope) or sentence
    draft.find(sentence, draft.exhibits[-1], kind="best", model=leader)
    if sparse := standings.sparse:
        sentence = (
            f"{listed(sparse)} {'are' if sparse[1:] else 'is'} not ranked, for want of scores on "
            "over a tenth of what the other models share."
        )
        draft.find(sentence, board, kind="data")
    draft.end_section("Which model is best, and is that real?")


def _show_differences(draft: Draft, leader: str, found: Answer, lead: MetricSpec) -> None:
    note = (
        "Two models are scored on the same rows, so their difference is known better than either "
        "score. The intervals and p-values here are not corrected for the number of tests, so a "
        "finding needs more than an interval that leaves out zero."
    )
    title, is_drawn = f"Each model's difference from {leader}", len(found) < MOST_MODELS
    draft.show("comparison", title, found, note, is_drawn=is_drawn, metric=lead)


def _scope(standings: Standings, lead: MetricSpec) -> str:
    """A caveat for the verdict, if the models share far fewer rows or units than one has."""
    scores = standings.scores
    # A query's list is scored whole, however few items it has.
    are_lists = as_metric(lead)._definition.kind.unit is not None
    for column, noun, verb in (("n", "rows", "predict"), ("n_units", "units", "score")):
        if not scores.has(column) or (noun == "rows" and are_lists):
            continue
        sizes = scores.numbers(column)
        # The leaderboard's count would mislead: it also omits units that no model can score.
        order = None if scores.has("n_units") else standings.order
        shared = order.numbers("n")[0] if order else sizes.min()
        if loses_over_a_tenth(sizes.max(), shared):
            emptiest = scores.texts("model")[int(np.argmin(sizes))]
            who = f"{emptiest} {verb}s" if shared == sizes.min() else f"all the models {verb}"
            return f", judged only on the {percent(shared, sizes.max())} of {noun} that {who}"
    return ""


def _untested(facts: MetricFacts, standings: Standings, scope: str) -> str:
    table = standings.order or standings.scores
    names, values = table.texts("model"), table.numbers("value" if standings.order else facts.name)
    first, second, *_ = np.argsort(facts.as_loss(values), kind="stable")
    return (
        f"By {facts.name}, {names[first]} scores {against(facts, values[first], values[second])} "
        f"for {names[second]}{scope}. No test could be made of that, so it may be chance."
    )


def _tested(
    facts: MetricFacts, standings: Standings, found: Answer, confidence: Confidence, scope: str
) -> str | None:
    # Any model could have come first, so correct for a test of every pair.
    chances = found.numbers("p_value") * math.comb(len(found) + 1, 2)
    if np.isnan(chances).all():
        return None
    # A pair has rows that the ranking left out, and on those the leader may be the worse.
    losses, leaders = (facts.as_loss(found.numbers(name)) for name in ("value", "baseline_value"))
    is_beaten = ((losses > leaders) & (chances <= confidence.chance())).tolist()
    sentence = _verdict(facts, standings.leader, found, is_beaten, scope)
    return sentence + (
        _dissent(standings.leader, facts, standings.scores) if all(is_beaten) else ""
    )


def _verdict(
    facts: MetricFacts, leader: str, found: Answer, is_beaten: list[bool], scope: str
) -> str:
    names, values = found.texts("model"), found.numbers("value").tolist()
    by_rank = sorted(range(len(names)), key=lambda row: facts.as_loss(values[row]))
    tied, beaten = ([row for row in by_rank if is_beaten[row] == side] for side in (False, True))
    # The leader's score on the rows that it shares with its nearest rival.
    best = float(found.numbers("baseline_value")[(tied or beaten)[0]])
    if not tied:
        second = beaten[0]
        scores = against(facts, best, values[second])
        return (
            f"{leader} is the best model{scope}: its {facts.name} is {scores} for {names[second]}, "
            f"{_gap(facts, found, second)}."
        )
    digits = facts.digits([best, *values], [[best, *values]])
    theirs = [digits.text(values[row]) for row in tied]
    rivals = listed([names[row] for row in tied])
    scores = listed(theirs) if len(tied) <= MOST_LISTED else f"{theirs[0]} to {theirs[-1]}"
    sentence = (
        f"The data do not tell {leader} from {rivals}{scope}: its {facts.name} is "
        f"{digits.text(best)} against {scores}."
    )
    lows, highs = found.numbers("low")[tied], found.numbers("high")[tied]
    if ((lows > 0) | (highs < 0)).any():
        sentence += " A gap that would pass one test alone does not pass among so many."
    if beaten:
        behind = listed([f"{names[row]} ({digits.text(values[row])})" for row in beaten])
        sentence += f" {leader} is better than {behind}."
    return sentence


def _dissent(leader: str, lead: MetricFacts, scores: Answer) -> str:
    """A model is best by one metric only, so a reader must hear if others disagree."""
    names, behind = scores.texts("model"), []
    for facts in map(facts_of, scores.metrics):
        if facts.name != lead.name and facts.direction in ("minimize", "maximize"):
            losses = facts.as_loss(scores.numbers(facts.name))
            if (losses < losses[names.index(leader)]).any():
                behind.append(facts.name)
    return f" It does not come first by {listed(behind)}." if behind else ""


def _gap(facts: MetricFacts, found: Answer, row: int) -> str:
    difference, *ends = (float(found.numbers(name)[row]) for name in ("difference", "low", "high"))
    low, high = sorted(end * math.copysign(1, difference) for end in ends)
    digits = facts.digits([difference])
    size = digits.text(abs(difference), unit=" points")
    return f"a lead of {size} ({digits.interval(low, high, unit='')})"
