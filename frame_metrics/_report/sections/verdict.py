"""The sentences that say which model to take, and how sure that is."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from frame_metrics._catalog.metric import MetricSpec
from frame_metrics._display.metric_facts import facts_of
from frame_metrics._report.contests import Gap
from frame_metrics._report.importance import LEAST_GAIN
from frame_metrics._report.standings import Judge, Standings
from frame_metrics._report.subject import as_metric
from frame_metrics._report.words import MOST_LISTED, against, listed
from frame_metrics._tables.skipping import loses_over_a_tenth, percent


def verdict(judge: Judge, standings: Standings) -> str:
    sentences = [*_of_leader(judge, standings), _held_back(judge, standings)]
    return " ".join(filter(None, sentences))


def _of_leader(judge: Judge, standings: Standings) -> list[str]:
    leader, in_use, scope = standings.leader, judge.subject.in_use, _scope(standings, judge.lead)
    gaps = [gap.reversed for gap in standings.rounds[-1].gaps] if standings.rounds else []
    if in_use in standings.sparse:
        scope = f", judged only on the rows that {in_use} predicts"
    if leader == in_use:
        reason = "" if standings.held_back else f": no other model is shown to beat it{scope}"
        return [f"Keep {leader}, the model in use{reason}."]
    if in_use is None and not gaps:
        return [f"{leader} is the only model for which {facts_of(judge.lead).name} has an answer."]
    if in_use is None:
        return [_against_rivals(judge, gaps, scope), _by_other_metrics(judge, standings, gaps)]
    deciding = judge.deciding(standings.against_in_use, leader)
    first = _against_in_use(judge, deciding, scope)
    if not gaps and deciding.facts.name == judge.tiebreak:
        return [first, "It ranks the rows about as well, and its probabilities are better."]
    second = _against_rivals(judge, gaps, "") if gaps else ""
    return [first, second, _by_other_metrics(judge, standings, gaps)]


def _by_other_metrics(judge: Judge, standings: Standings, gaps: list[Gap]) -> str:
    """What the lead metric says if the tiebreak chose the leader, and else what the others say."""
    if len(standings.rounds) > 1:
        level = [standings.leader, *(gap.rival for gap in gaps)]
        worse = [gap.model for gap in standings.rounds[0].gaps if gap.model not in level]
        but = f", and {listed(worse)} {'do' if worse[1:] else 'does'} worse" if worse else ""
        return f"By {facts_of(judge.lead).name} they are about level{but}."
    is_clear = all(gap.wins(judge.chance_among_all) for gap in gaps)
    return _dissent(judge, standings) if is_clear else ""


def _held_back(judge: Judge, standings: Standings) -> str:
    if not (models := standings.held_back):
        return ""
    in_use = judge.subject.in_use
    if len(models) > 1:
        return (
            f"{listed(models)} score better than {in_use}. But they lack predictions that "
            f"{in_use} has, so do not switch to them as they are."
        )
    return (
        f"{models[0]} scores better than {in_use}. But it lacks predictions that {in_use} has, so "
        "do not switch to it as it is."
    )


def _against_in_use(judge: Judge, gap: Gap, scope: str) -> str:
    pair, whom = (gap.model, gap.rival), f"{gap.rival}, the model in use{scope}"
    losses = [
        one for one in judge.draft.findings if one.is_fault and (one.model, one.rival) == pair
    ]
    places = list(dict.fromkeys(loss.where for loss in losses if loss.where))
    but = f", except {listed([f'where {place}' for place in places])}" if places else ""
    return f"{gap.model} {'should replace' if gap.is_tested else 'scores better than'} {whom}{but}."


def _against_rivals(judge: Judge, gaps: list[Gap], scope: str) -> str:
    """`gaps` are the leader's, from its nearest rival to its furthest."""
    leader, facts, nearest = gaps[0].model, gaps[0].facts, gaps[0]
    beaten = [gap for gap in gaps if gap.wins(judge.chance_among_all)]
    tied = [gap for gap in gaps if not gap.wins(judge.chance_among_all)]
    if not tied:
        is_slight = (gain := nearest.reversed.gain) is not None and gain < LEAST_GAIN
        return (
            f"{leader} is the best model{scope}: {nearest.scores} for {nearest.rival}, a lead of "
            f"{nearest.margin}{', which is real but slight' if is_slight else ''}."
        )
    if not any(gap.is_tested for gap in gaps):
        return (
            f"{leader} comes first{scope}: {nearest.scores} for {nearest.rival}. No test could be "
            "made of that, so it may be chance."
        )
    values = [tied[0].value, *(gap.rival_value for gap in gaps)]
    text = facts.digits(values, [values]).text
    theirs = [text(gap.rival_value) for gap in tied]
    scores = listed(theirs) if len(tied) <= MOST_LISTED else f"{theirs[0]} to {theirs[-1]}"
    sentence = (
        f"The data do not tell {leader} from {listed([gap.rival for gap in tied])}{scope}: its "
        f"{facts.name} is {text(values[0])} against {scores}"
    )
    if any(gap.ends[0] > 0 or gap.ends[1] < 0 for gap in tied):
        sentence += f", which may be chance when {len(judge.subject.models)} models are tried"
    behind = [f"{gap.rival} ({text(gap.rival_value)})" for gap in beaten]
    return f"{sentence}. {leader} is better than {listed(behind)}." if beaten else f"{sentence}."


def _dissent(judge: Judge, standings: Standings) -> str:
    """A model is best by one metric only, so a reader must hear if others disagree."""
    scores = standings.scores.without_models(standings.held_back)
    names = scores.texts("model")
    leader, disputed = names.index(standings.leader), defaultdict(list)
    for facts in map(facts_of, scores.metrics):
        if facts == facts_of(judge.lead) or facts.direction not in ("minimize", "maximize"):
            continue
        values, first = scores.numbers(facts.name), scores.best_row(facts.name)
        if facts.as_loss(values[first]) < facts.as_loss(values[leader]):
            if facts.name == judge.tiebreak:
                return (
                    f"It ranks the rows better than {names[first]}, but its {facts.name} is worse, "
                    f"{against(facts, values[leader], values[first])}. Recalibrate it before you "
                    "use its probabilities."
                )
            disputed[names[first]].append(facts.name)
    clauses = [f"{name} comes first by {listed(metrics)}" for name, metrics in disputed.items()]
    return f"But {', and '.join(clauses)}." if clauses else ""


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
        shared = order.number("n") if order else sizes.min()
        if loses_over_a_tenth(sizes.max(), shared):
            emptiest = scores.texts("model")[int(np.argmin(sizes))]
            who = f"{emptiest} {verb}s" if shared == sizes.min() else f"all the models {verb}"
            return f", judged only on the {percent(shared, sizes.max())} of {noun} that {who}"
    return ""
