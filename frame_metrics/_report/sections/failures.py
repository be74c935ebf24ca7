"""Where does the leader fail?"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from frame_metrics._catalog.metric import MetricSpec
from frame_metrics._core.errors import MetricsError, quote
from frame_metrics._display.metric_facts import facts_of
from frame_metrics._report.content import Exhibit
from frame_metrics._report.draft import Draft
from frame_metrics._report.inquiry import Inquiry
from frame_metrics._report.sections import views
from frame_metrics._report.sections.groups import GroupTest
from frame_metrics._report.sections.slice_keys import DEPTH, MIN_ROWS, TOP, SliceKeys
from frame_metrics._report.subject import is_mean_of_rows, name_of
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
            leads = "The slices below are only leads: none passes the stricter test of a finding."
            is_empty = all(own.chart is None for own in exhibits)
            sentences.append(
                "No slice is worse than the rest beyond chance." if is_empty else leads
            )
    if inquiry.task.form == "labels":
        with draft.if_possible("The weakest class"):
            sentences.append(_weakest_class(inquiry))
    exhibits += views.of_failures(draft, inquiry)
    draft.add(f"Where does {inquiry.leader} fail?", sentences, exhibits)


def _weakest_class(inquiry: Inquiry) -> str:
    """A description and no finding: some class must come last."""
    found = inquiry.of_leader.table("classification_report").of_model(inquiry.leader)
    classes = found.rows(np.array(found.texts("kind")) == "class")
    row, facts = int(np.argmin(np.nan_to_num(classes.numbers("f1")))), facts_of("recall")
    precision, recall = (facts.text(classes.numbers(own)[row]) for own in ("precision", "recall"))
    return (
        f"The class with the lowest f1 is {quote(classes.texts('label')[row])}: its precision is "
        f"{precision} and its recall {recall}."
    )


def _sliceable(inquiry: Inquiry) -> Sequence[MetricSpec]:
    # Of probabilities, a loss would only find the riskiest rows.
    if inquiry.task.form != "probabilities" and all(map(is_mean_of_rows, inquiry.probes)):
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
    extent = {"depth": DEPTH, "min_rows": MIN_ROWS, "top": TOP}
    found = subject.table("worst_slices", list(inquiry.features), probe, of=[probe], **extent)
    own = found.of_model(inquiry.leader)
    is_dependent = testing.is_in_blocks or testing.is_clustered or testing.has_units
    note = (
        f"Slices of one or two features in which {facts.name} is worse than in the other rows. "
        f"{meaning(facts)} The worst of many slices looks worse than it is."
    )
    if is_dependent:
        note += " The search takes rows to be independent, so a finding needs a second test."
    needs_miscalibration = inquiry.task.form == "probabilities" and facts.target is None
    if needs_miscalibration:
        note += (
            " Even perfect probabilities rank less well among rows of like risk, so a finding also "
            "needs them to be off in the slice."
        )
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
        if needs_miscalibration and not _is_miscalibrated(inquiry, keys.of(text)[0]):
            continue
        if is_dependent:
            second = _second_test(inquiry, probe, keys, text, n_searches)
            if not second:
                continue
            exhibits += second
        n, value, rest = (float(own.numbers(column)[row]) for column in ("n", "value", "rest"))
        sentence = (
            f"{inquiry.leader} is weak in the slice {text} ({counted(n, 'row')}): its "
            f"{facts.name} there is {against(facts, value, rest)} in the other rows."
        )
        sentences.append(draft.find(sentence, exhibit, is_warning=True))
        return


def _is_miscalibrated(inquiry: Inquiry, key: object) -> bool:
    """Whether, in some quarter of a slice by score, the positives belie the probabilities."""
    found = inquiry.of_leader.table("calibration_curve", 4, "quantile", by=key, ci=0.999)
    own = found.of_model(inquiry.leader)
    inside = own.rows(own.numbers("in_slice") > 0)
    predicted, low, high = map(inside.numbers, ("predicted", "observed_low", "observed_high"))
    return bool(((predicted < low) | (predicted > high)).any())


def _second_test(
    inquiry: Inquiry, probe: MetricSpec, keys: SliceKeys, text: str, n_searches: int
) -> list[Exhibit]:
    """The evidence, if a slice stands out even when its rows are not taken to be independent."""
    (key, n_tested), subject, testing = keys.of(text), inquiry.of_leader, inquiry.testing
    test = GroupTest(inquiry, key, [probe])
    # The test within periods needs no intervals, so it goes first and may save their resampling.
    for ci in (None, testing.ci):
        found = subject.scores([probe], by=key, ci=ci)
        own = found.of_model(inquiry.leader)
        if len(own) != 2:
            raise MetricsError(f"the slice {text} could not be scored apart from the other rows.")
        # False sorts first, so the slice is the second row.
        chance = test.chances(own.texts(own.key), testing.scores(own, probe), probe)[1]
        if testing.supports(chance * n_tested * n_searches):
            name, title = f"weakest slice by {name_of(probe)}", f"The slice {text}"
            if ci is None:
                return test.exhibits(name, f"{title}, over time", [])
            note = "These intervals allow for rows that are not independent."
            return [subject.calls.exhibit(name, title, found, note)]
    return []
