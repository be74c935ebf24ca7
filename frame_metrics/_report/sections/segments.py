"""The scores by each key. There is a section for each."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from frame_metrics._catalog.metric import MetricSpec
from frame_metrics._display.metric_facts import facts_of
from frame_metrics._report.answer import Answer
from frame_metrics._report.draft import Draft
from frame_metrics._report.inquiry import Inquiry
from frame_metrics._report.sections import rivals, untested
from frame_metrics._report.words import listed, meaning

# For one model, for two and so on, how many groups can be read on one printed page.
MOST_DRAWN = (24, 24, 20, 16, 14, 12)


def write(draft: Draft, inquiry: Inquiry, key: object) -> None:
    rivals.write(draft, inquiry, key)
    metrics = [inquiry.lead] if inquiry.is_lead_given else list(inquiry.task.probes)
    if inquiry.aims_at_the_mean:
        metrics.append("me")
    found = inquiry.of_tables.scores(inquiry.uncrowded, metrics, by=key, total=True)
    of_leader = found.of_model(inquiry.leader)
    draft.groups.append(of_leader)
    with draft.if_possible(f"The groups of {found.key} that cannot be tested"):
        untested.write(draft, inquiry, key, untested.groups_of(inquiry, of_leader, metrics[0]))
    name, named = str(of_leader.key), _named_in_findings(draft, of_leader.without_totals())
    shown, cut = _few_groups(found, inquiry.leader, metrics, named)
    note = (
        f"{meaning(*map(facts_of, metrics))} A worse score is no fault by itself, since a group "
        f"may only be harder. {cut}"
    ).strip()
    # A line would name few of the groups, and draw those that are not shown as gaps.
    needs_rows = found.has_numbers_as_key or (
        len(shown) < len(found) and found.has_positions_as_key
    )
    title, lines = f"Scores by {name}", False if needs_rows else None
    draft.show(f"by {name}", title, found, note, shown=shown, is_drawn=True, lines=lines)
    draft.say(
        f"The findings name {name} = {listed(named)}." if named else "No finding names a group."
    )
    draft.end_section(f"Does it depend on {name}?")


def _few_groups(
    found: Answer, leader: str, metrics: Sequence[MetricSpec], named: Sequence[str]
) -> tuple[Answer, str]:
    """As many groups as a chart can hold, and a sentence if that is not all of them."""
    of_leader = found.of_model(leader)
    groups, n_models = of_leader.without_totals(), len(found) // max(len(of_leader), 1)
    most = MOST_DRAWN[min(max(n_models, 1), len(MOST_DRAWN)) - 1]
    if len(groups) <= most:
        return found, ""
    names = groups.group_names
    largest = [names[row] for row in np.argsort(-groups.numbers("n"), kind="stable")]
    worst = [*of_leader.worst_groups(metrics)[: most // 2], *found.worst_groups(metrics)[:n_models]]
    wanted = list(dict.fromkeys([*worst, *named]))
    kept = list(dict.fromkeys([*wanted, *largest]))[: max(most, len(wanted))]
    parts = {"the worst": worst, "those in findings": named, "the largest": kept[len(wanted) :]}
    which = [name for name, part in parts.items() if part]
    cut = f"Of the {len(groups):,} groups, {len(kept)} are drawn: {listed(which)}."
    return found.of_groups(kept), cut


def _named_in_findings(draft: Draft, groups: Answer) -> list[str]:
    places = " and ".join(["", *(finding.where or "" for finding in draft.findings), ""])
    pairs = zip(groups.group_names, groups.slices, strict=True)
    return [name for name, condition in pairs if f" and {condition} and " in places]
