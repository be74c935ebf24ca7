"""How good is the leader: its scores, a trivial baseline, and whether it is biased."""

from __future__ import annotations

from typing import Any

import numpy as np

from frame_metrics._display.metric_facts import facts_of
from frame_metrics._report.answer import Answer
from frame_metrics._report.confidence import LARGE
from frame_metrics._report.draft import Draft
from frame_metrics._report.inquiry import Inquiry
from frame_metrics._report.sections import views
from frame_metrics._report.sections.baselines import trivial_predictions
from frame_metrics._report.significance import chance_off_target
from frame_metrics._report.tasks import Bias
from frame_metrics._report.words import against, meaning, with_interval


def write(draft: Draft, inquiry: Inquiry, scores: Answer) -> None:
    """`scores` are those of all metrics, without intervals."""
    subject, ci = inquiry.subject, inquiry.confidence.for_metrics(inquiry.metrics)
    if ci is not None and inquiry.n_rows <= LARGE:
        scores = subject.scores(inquiry.metrics, ci=ci)
    draft.show("scores", "All scores", scores, "Each model is scored on all the rows that it has.")
    with draft.if_possible("A trivial baseline"):
        _beside_a_baseline(draft, inquiry)
    if inquiry.task.bias and inquiry.testing.ci is not None:
        with draft.if_possible("The test of bias"):
            _bias(draft, inquiry, inquiry.task.bias)
    views.of_quality(draft, inquiry)
    draft.end_section(f"How good is {inquiry.leader}?")


def _beside_a_baseline(draft: Draft, inquiry: Inquiry) -> None:
    subject, lead, leader = inquiry.subject, inquiry.lead, inquiry.leader
    facts, (what, trivial) = facts_of(lead), _hardest_baseline(inquiry)
    name = "trivial" if leader != "trivial" else "baseline"
    # In long form the baseline is one more column, and the models are groups.
    by, label = (_models_as_key(inquiry), "prediction") if subject.is_long else (None, leader)
    pair = subject.with_models({name: trivial, label: subject.models[leader]}, like=leader)
    if (ci := inquiry.confidence.for_metrics([lead])) is None:
        found = pair.table("leaderboard", lead, of=[lead], ci=None, by=by)
    else:
        found = pair.table("compare", lead, of=[lead], ci=ci, by=by)
    note = f"The trivial baseline needs no model: it is {what}. {meaning(facts)}"
    exhibit = draft.show("baseline", "Beside a trivial baseline", found, note, metric=lead)
    result = found.of_groups([leader]) if subject.is_long else found
    if ci is None:
        is_trivial = np.array(result.texts("model")) == name
        (value,), (base,) = (result.numbers("value")[side] for side in (~is_trivial, is_trivial))
        chance = np.nan
    else:
        (value,), (base,), (chance,) = map(result.numbers, ("value", "baseline_value", "p_value"))
    numbers = f"its {facts.name} is {against(facts, value, base)}"
    is_weak = not facts.as_loss(value) < facts.as_loss(base)
    if np.isnan(chance):
        verdict = "could not be tested against"
    elif chance * len(subject.models) <= inquiry.confidence.chance("baselines"):
        verdict = "falls short of" if is_weak else "beats"
    else:
        verdict, is_weak = "cannot be told from", True
    sentence = f"{leader} {verdict} a trivial baseline ({what}): {numbers}."
    draft.find(sentence, exhibit, kind="baseline", is_fault=is_weak, model=leader)


def _hardest_baseline(inquiry: Inquiry) -> tuple[str, Any]:
    candidates = trivial_predictions(inquiry)
    if len(candidates) == 1:
        return next(iter(candidates.items()))
    scores = inquiry.subject.with_models(candidates, like=inquiry.leader).scores([inquiry.lead])
    return list(candidates.items())[scores.best_row(inquiry.lead)]


def _models_as_key(inquiry: Inquiry) -> object:
    spec, source = inquiry.subject.shared["model"], inquiry.subject.calls.source
    if inquiry.subject.columns.key(spec).name != "model":
        return spec
    # The result has a column of that name too.
    column = source.column(spec)
    return source.written(column.alias("of"), f'{source.of(column)}.alias("of")')


def _bias(draft: Draft, inquiry: Inquiry, bias: Bias) -> None:
    found = inquiry.side_by_side.scores([bias.metric], ci=inquiry.testing.ci)
    scores = inquiry.testing.scores(found.of_model(inquiry.leader), bias.metric)
    # Any model could have come first, so correct for a test of each one's bias.
    chance = chance_off_target(scores, bias.target)[0] * len(inquiry.subject.models)
    if not inquiry.testing.supports(chance):
        return
    value, target = with_interval(scores, 0, bias.target)
    note = f"A sound model has {target} here. Below that it {bias.too_low}."
    exhibit = draft.show("bias", "Bias", found, note)
    fault = bias.too_low if scores.value[0] < bias.target else bias.too_high
    sentence = f"{inquiry.leader} {fault}: its {bias.called} is {value}, and should be {target}."
    draft.find(sentence, exhibit, kind="bias", is_fault=True, model=inquiry.leader)
