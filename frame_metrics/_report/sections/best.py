"""Which model is best, and is that real?"""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from frame_metrics._catalog.metric import MetricSpec
from frame_metrics._display.metric_facts import facts_of
from frame_metrics._report.content import Exhibit
from frame_metrics._report.contests import Contest, Gap
from frame_metrics._report.draft import Draft
from frame_metrics._report.importance import LEAST_GAIN
from frame_metrics._report.inquiry import MOST_MODELS
from frame_metrics._report.standings import Judge, Standings
from frame_metrics._report.subject import as_metric
from frame_metrics._report.words import MOST_LISTED, against, listed, meaning
from frame_metrics._tables.skipping import loses_over_a_tenth, percent


def write_first(judge: Judge, standings: Standings) -> None:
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
        show(draft, name, contest)
    sentence = " ".join(filter(None, [*_verdict(judge, standings), _held_back(judge, standings)]))
    draft.find(sentence, draft.exhibits[-1], kind="best", model=standings.leader)
    if sparse := standings.sparse:
        sentence = (
            f"{listed(sparse)} {'are' if sparse[1:] else 'is'} not ranked, for want of scores on "
            "over a tenth of what the other models share."
        )
        draft.find(sentence, board, kind="data")
    draft.end_section("Which model is best, and is that real?")


def show(draft: Draft, name: str, contest: Contest) -> Exhibit:
    facts, table = facts_of(contest.metric), contest.table
    if not table.has("baseline"):
        title, note = f"The models by {facts.name}", f"Nothing was tested. {meaning(facts)}"
        return draft.show(name, title, table, note, metric=contest.metric)
    note = (
        "Two models are scored on the same rows, so their difference is known better than either "
        "score. p_adjusted allows for the number of models, and the intervals do not."
    )
    title = f"Each model's difference from {table.texts('baseline')[0]} in {facts.name}"
    is_drawn = len(table) < MOST_MODELS
    return draft.show(name, title, table, note, is_drawn=is_drawn, metric=contest.metric)


def _verdict(judge: Judge, standings: Standings) -> list[str]:
    leader, in_use, scope = standings.leader, judge.subject.in_use, _scope(standings, judge.lead)
    gaps = [gap.reversed for gap in standings.rounds[-1].gaps] if standings.rounds else []
    if in_use in standings.sparse:
        scope = f", judged only on the rows that {in_use} predicts"
    if leader == in_use and standings.held_back:
        return [f"Keep {leader}, the model in use."]
    if leader == in_use:
        return [f"Keep {leader}, the model in use: no other model is shown to beat it{scope}."]
    if in_use is not None:
        deciding = judge.deciding(standings.against_in_use, leader)
        sentences = [_against_in_use(judge, deciding, scope)]
        if gaps:
            sentences.append(_against_rivals(judge, gaps, ""))
        elif deciding.facts.name == judge.tiebreak:
            return [
                *sentences,
                "It ranks the rows about as well, and its probabilities are better.",
            ]
    elif gaps:
        sentences = [_against_rivals(judge, gaps, scope)]
    else:
        return [f"{leader} is the only model for which {facts_of(judge.lead).name} has an answer."]
    if len(standings.rounds) > 1:
        level = [leader, *(gap.rival for gap in gaps)]
        worse = [gap.model for gap in standings.rounds[0].gaps if gap.model not in level]
        but = f", and {listed(worse)} {'do' if worse[1:] else 'does'} worse" if worse else ""
        return [*sentences, f"By {facts_of(judge.lead).name} they are about level{but}."]
    is_clear = all(gap.wins(judge.chance_among_all) for gap in gaps)
    return [*sentences, _dissent(judge, standings) if is_clear else ""]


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
        shared = order.numbers("n")[0] if order else sizes.min()
        if loses_over_a_tenth(sizes.max(), shared):
            emptiest = scores.texts("model")[int(np.argmin(sizes))]
            who = f"{emptiest} {verb}s" if shared == sizes.min() else f"all the models {verb}"
            return f", judged only on the {percent(shared, sizes.max())} of {noun} that {who}"
    return ""
