"""Where does the leader fail?"""

from __future__ import annotations

from collections.abc import Sequence

from frame_metrics._catalog.metric import MetricSpec
from frame_metrics._core.errors import MetricsError
from frame_metrics._declaration.slices import NoSlices
from frame_metrics._display.metric_facts import facts_of
from frame_metrics._report.answer import Answer
from frame_metrics._report.content import Exhibit
from frame_metrics._report.draft import Draft
from frame_metrics._report.inquiry import Inquiry
from frame_metrics._report.sections import views
from frame_metrics._report.sections.slice_keys import EXTENT, SliceKeys
from frame_metrics._report.significance import chance_worse_than_others
from frame_metrics._report.subject import as_metric
from frame_metrics._report.words import against, counted, meaning

SEARCH = "The search for weak slices"


def write(draft: Draft, inquiry: Inquiry) -> None:
    sentences: list[str] = []
    exhibits: list[Exhibit] = []
    if inquiry.task.form == "lists":
        if inquiry.features:
            draft.left_out[SEARCH] = "Slices would cut queries apart. Pass those columns in by=."
    elif not inquiry.features:
        draft.left_out[SEARCH] = "Pass features=, the columns by which to slice the rows."
    else:
        probes = _sliceable(inquiry)
        for probe in probes:
            with draft.if_possible(f"{SEARCH} by {facts_of(probe).name}"):
                _search(draft, inquiry, probe, len(probes), sentences, exhibits)
        if exhibits and not sentences:
            tested = "No slice of the features is shown to be worse than the rest."
            sentences.append("No slice is claimed." if inquiry.testing.ci is None else tested)
    exhibits += views.of_failures(draft, inquiry)
    draft.add(f"Where does {inquiry.leader} fail?", sentences, exhibits)


def _sliceable(inquiry: Inquiry) -> Sequence[MetricSpec]:
    def can_be_searched(probe: MetricSpec) -> bool:
        return not isinstance(as_metric(probe)._definition.slices, NoSlices)

    # Of probabilities, a loss would only find the riskiest rows.
    if inquiry.task.form != "probabilities" and all(map(can_be_searched, inquiry.probes)):
        return inquiry.probes
    return inquiry.task.probes


def _search(
    draft: Draft,
    inquiry: Inquiry,
    probe: MetricSpec,
    n_searches: int,
    sentences: list[str],
    exhibits: list[Exhibit],
) -> None:
    subject, testing, facts = inquiry.of_leader, inquiry.testing, facts_of(probe)
    found = subject.table("worst_slices", list(inquiry.features), probe, of=[probe], **EXTENT)
    own = found.of_model(inquiry.leader)
    is_dependent = testing.is_in_blocks or testing.is_clustered or testing.has_units
    note = (
        f"Slices of one or two features in which {facts.name} is worse than in the other rows. "
        f"{meaning(facts)} The worst of many slices looks worse than it is."
    )
    if is_dependent:
        note += " The search takes rows to be independent, so a finding needs a second test."
    if not len(own):
        note = f"The search found no slice in which {facts.name} is worse beyond chance."
    exhibit = subject.calls.exhibit(
        f"slices by {facts.name}",
        f"The weakest slices by {facts.name}",
        found,
        note,
        shown=own,
        is_drawn=bool(len(own)),
        metric=probe,
    )
    exhibits.append(exhibit)
    if testing.ci is None:
        return
    chances = own.numbers("q_value") * n_searches
    rows = [row for row, chance in enumerate(chances) if testing.supports(chance)]
    keys = SliceKeys(subject, inquiry.features, probe)
    # The one with the widest gap, or else the surest.
    for row in dict.fromkeys([*rows[:1], *sorted(rows, key=chances.__getitem__)[:1]]):
        text = own.texts("slice")[row]
        if is_dependent:
            second = _second_test(inquiry, probe, keys, text, n_searches)
            if second is None:
                continue
            title = f"A second test of the slice {text}"
            note = "These intervals allow for rows that are not independent."
            name = f"second test by {facts.name}"
            exhibits.append(subject.calls.exhibit(name, title, second, note))
        n, value, rest = (float(own.numbers(column)[row]) for column in ("n", "value", "rest"))
        sentence = (
            f"{inquiry.leader} is weak in the slice {text} ({counted(n, 'row')}): its "
            f"{facts.name} there is {against(facts, value, rest)} in the other rows."
        )
        sentences.append(draft.find(sentence, exhibit, is_warning=True))
        return


def _second_test(
    inquiry: Inquiry, probe: MetricSpec, keys: SliceKeys, text: str, n_searches: int
) -> Answer | None:
    """The scores inside and outside a slice, if they differ even by the report's own resampling."""
    key, n_tested = keys.of(text)
    found = inquiry.of_leader.scores([probe], by=key, ci=inquiry.testing.ci)
    own = found.of_model(inquiry.leader)
    scores = inquiry.testing.scores(own, probe)
    if scores is None or len(own) != 2:
        raise MetricsError(f"the slice {text} could not be scored apart from the other rows.")
    # False sorts first, so the slice is the second row.
    chance = chance_worse_than_others(scores)[1] * n_tested * n_searches
    return found if inquiry.testing.supports(chance) else None
