"""Groups whose errors are far larger, where no test can say whether that is chance."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from frame_metrics._analysis.intervals.bootstrap import Bootstrap
from frame_metrics._catalog.metric import MetricSpec
from frame_metrics._display.metric_facts import MetricFacts, facts_of
from frame_metrics._report import importance
from frame_metrics._report.answer import Answer
from frame_metrics._report.draft import Draft
from frame_metrics._report.inquiry import Inquiry
from frame_metrics._report.sections.diagnosis import FEWEST_SEARCHED
from frame_metrics._report.words import against, listed, meaning, on_the_worst

# A group that cannot be tested is named if it has this many rows, and this many times the error.
FEWEST_ROWS, SEVERAL = 10, 3
MOST_SHOWN = 20


class _Odd(NamedTuple):
    error: float
    name: str
    where: str
    scores: str


def groups_of(inquiry: Inquiry, of_leader: Answer, metric: MetricSpec) -> list[str]:
    """The groups without an interval, such as a store when whole stores are resampled, and those
    too small for the search for faults whose whole interval is far out."""
    groups = of_leader.rows(~of_leader.is_total & (of_leader.numbers("n") >= FEWEST_ROWS))
    facts = facts_of(metric)
    if groups.has(f"{facts.name}_low"):
        ends = (groups.numbers(f"{facts.name}_{end}") for end in ("low", "high"))
        errors = [[importance.shortfall(facts, score) for score in end] for end in ends]
        least = np.min(errors, axis=0)
        overall = importance.shortfall(facts, of_leader.rows(of_leader.is_total).number(facts.name))
        is_far_out = (groups.numbers("n") < FEWEST_SEARCHED) & (least > SEVERAL * overall)
        groups = groups.rows(np.isnan(least) | is_far_out)
    elif inquiry.confidence.ci is not None and not _is_the_cluster(inquiry, groups.key):
        groups = groups.rows(groups.sizes < FEWEST_ROWS)
    return groups.group_names


def _is_the_cluster(inquiry: Inquiry, key_name: object) -> bool:
    """Whether each group of this key is resampled whole."""
    ci, columns = inquiry.confidence.ci, inquiry.subject.columns
    cluster = columns.expanded(ci.cluster, "cluster") if isinstance(ci, Bootstrap) else []
    return {columns.key(spec).name for spec in cluster} == {key_name}


def write(draft: Draft, inquiry: Inquiry, key: object, names: list[str]) -> None:
    if not names:
        return
    subject = inquiry.uncrowded
    # A large store has large errors, so those of amounts are taken as a share of the truth.
    metric = "wape" if inquiry.has_amounts else inquiry.lead
    found, facts = inquiry.subject.scores([metric], by=key, total=True), facts_of(metric)
    candidates = [model for model in subject.models if subject.in_use not in (None, model)]
    for model in candidates or [inquiry.leader]:
        named = {finding.where for finding in draft.findings if finding.model == model}
        every = _odd_groups(found.of_groups(names), facts, model, subject.in_use)
        if not (odd := sorted((one for one in every if one.where not in named), reverse=True)):
            continue
        exhibit = draft.show(
            f"untested groups of {found.key}, for {model}",
            f"Untested groups of {found.key} in which {model} has large errors",
            found,
            f"{meaning(facts)} {on_the_worst(MOST_SHOWN, len(odd), 'groups')}".strip(),
            shown=found.of_groups([one.name for one in odd[:MOST_SHOWN]]),
        )
        worst, *rest = odd
        sentence = (
            f"{model} has far larger errors where {worst.where}: its {facts.name} is "
            f"{worst.scores}. That could not be tested, so look at these rows."
        )
        if rest:
            sentence += f" Errors are also large where {listed([one.where for one in rest])}."
        draft.find(sentence, exhibit, kind="noise", model=model, where=worst.where)


def _odd_groups(
    found: Answer, facts: MetricFacts, model: str, in_use: str | None
) -> Iterator[_Odd]:
    ours, groups = found.of_model(model), found.without_totals()
    overall = ours.numbers(facts.name)[ours.is_total][0]
    ours, theirs = groups.of_model(model), groups.of_model(in_use or model)
    of_in_use = dict(zip(theirs.group_names, theirs.numbers(facts.name), strict=True))
    rows = zip(ours.group_names, ours.slices, ours.numbers(facts.name), strict=True)
    for name, where, score in rows:
        error = importance.shortfall(facts, score)
        others = {f"for {in_use}": of_in_use.get(name, np.nan), "in all rows": overall}
        for whose, other in others.items():
            if error > SEVERAL * importance.shortfall(facts, other):
                scores = f"{against(facts, score, other)} {whose}"
                yield _Odd(error, name, where, scores)
                break
