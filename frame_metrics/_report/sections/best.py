"""Which model is best, and is that real?"""

from __future__ import annotations

import math

import numpy as np

from frame_metrics._catalog.metric import MetricSpec
from frame_metrics._display.metric_facts import MetricFacts, facts_of
from frame_metrics._report.answer import Answer
from frame_metrics._report.draft import Draft
from frame_metrics._report.inquiry import MOST_MODELS
from frame_metrics._report.subject import Subject
from frame_metrics._report.testing import Testing
from frame_metrics._report.words import MOST_LISTED, against, listed, meaning

QUESTION = "Which model is best, and is that real?"


def write(
    draft: Draft,
    subject: Subject,
    testing: Testing,
    lead: MetricSpec,
    order: Answer,
    scores: Answer,
) -> None:
    """`order` is the leaderboard, and `scores` are those of all metrics."""
    calls, facts, leader = subject.calls, facts_of(lead), order.texts("model")[0]
    note = f"The models are ranked on the rows that all of them have. {meaning(facts)} "
    first = next(iter(subject.models))
    note += f"Skill is how much of the way from {first} to a perfect score a model has come."
    board = calls.exhibit("leaderboard", f"The models by {facts.name}", order, note, metric=lead)
    if (ci := testing.for_metrics([lead])) is None:
        draft.add(QUESTION, [draft.find(_untested(facts, order), board)], [board])
        return
    found = subject.table("compare", lead, of=[lead], baseline=leader, ci=ci)
    note = (
        "Two models are scored on the same rows, so their difference is known better than either "
        "score. The intervals and p-values here are not corrected for the number of tests, so a "
        "finding needs more than an interval that leaves out zero."
    )
    title = f"Each model's difference from {leader}"
    is_drawn = len(order) <= MOST_MODELS
    gaps = calls.exhibit("comparison", title, found, note, is_drawn=is_drawn, metric=lead)
    # The data chose the leader, so every pair of models counts as tried.
    chances = found.numbers("p_value") * math.comb(len(order), 2)
    if np.isnan(chances).all():
        sentence = _untested(facts, order)
    else:
        is_beaten = [*map(testing.supports, chances)]
        sentence = _verdict(facts, leader, found, is_beaten)
        if all(is_beaten):
            sentence += _dissent(leader, facts, scores)
    draft.add(QUESTION, [draft.find(sentence, gaps)], [board, gaps])


def _untested(facts: MetricFacts, order: Answer) -> str:
    (first, second, *_), values = order.texts("model"), order.numbers("value")
    return (
        f"By {facts.name}, {first} scores {against(facts, values[0], values[1])} for {second}. "
        "No test could be made of that, so it may be chance."
    )


def _verdict(facts: MetricFacts, leader: str, found: Answer, is_beaten: list[bool]) -> str:
    names, values = found.texts("model"), found.numbers("value").tolist()
    own = float(found.numbers("baseline_value")[0])
    by_rank = sorted(range(len(names)), key=lambda row: facts.as_loss(values[row]))
    tied, beaten = ([row for row in by_rank if is_beaten[row] == side] for side in (False, True))
    if not tied:
        second = beaten[0]
        scores = against(facts, own, values[second])
        return (
            f"{leader} is the best model: its {facts.name} is {scores} for {names[second]}, "
            f"{_gap(facts, found, second)}."
        )
    digits = facts.digits([own, *values], [[own, *values]])
    theirs = [digits.text(values[row]) for row in tied]
    rivals = listed([names[row] for row in tied])
    scores = listed(theirs) if len(tied) <= MOST_LISTED else f"{theirs[0]} to {theirs[-1]}"
    sentence = (
        f"The data do not tell {leader} from {rivals}: its {facts.name} is {digits.text(own)} "
        f"against {scores}."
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
    for facts in map(facts_of, scores.table.columns):
        if facts.name != lead.name and facts.direction in ("minimize", "maximize"):
            losses = facts.as_loss(scores.numbers(facts.name))
            if (losses < losses[names.index(leader)]).any():
                behind.append(facts.name)
    return f" It does not come first by {listed(behind)}." if behind else ""


def _gap(facts: MetricFacts, found: Answer, row: int) -> str:
    difference, *ends = (float(found.numbers(own)[row]) for own in ("difference", "low", "high"))
    low, high = sorted(end * math.copysign(1, difference) for end in ends)
    digits = facts.digits([difference])
    size = digits.text(abs(difference), unit=" points")
    return f"a lead of {size} ({digits.interval(low, high, unit='')})"
