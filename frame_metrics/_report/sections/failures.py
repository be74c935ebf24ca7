"""Where does the leader fail?"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from frame_metrics._catalog.metric import MetricSpec
from frame_metrics._core.errors import MetricsError, quote
from frame_metrics._display.metric_facts import facts_of
from frame_metrics._report.draft import Draft
from frame_metrics._report.inquiry import Inquiry
from frame_metrics._report.sections import views
from frame_metrics._report.sections.groups import GroupTest
from frame_metrics._report.sections.slice_keys import DEPTH, MIN_ROWS, TOP, SliceKeys
from frame_metrics._report.subject import is_mean_of_rows
from frame_metrics._report.words import against, counted, meaning

SEARCH = "The search for weak slices"


def write(draft: Draft, inquiry: Inquiry) -> None:
    if inquiry.task.form == "lists":
        if inquiry.features:
            draft.left_out[SEARCH] = "Slices would cut queries apart. Pass those columns in by=."
    elif not inquiry.features:
        draft.left_out[SEARCH] = "Pass features=, the columns by which to slice the rows."
    else:
        probes = _sliceable(inquiry)
        for probe in probes:
            with draft.if_possible(f"{SEARCH} by {facts_of(probe).name}"):
                _search(draft, inquiry, probe, len(probes))
        if draft.exhibits and not draft.sentences:
            leads = "The slices below are only leads: none passes the stricter test of a finding."
            has_leads = any(exhibit.chart for exhibit in draft.exhibits)
            draft.say(leads if has_leads else "No slice is worse than the rest beyond chance.")
    if inquiry.task.form == "labels":
        with draft.if_possible("The weakest class"):
            draft.say(_weakest_class(inquiry))
    views.of_failures(draft, inquiry)
    draft.end_section(f"Where does {inquiry.leader} fail?")


def _weakest_class(inquiry: Inquiry) -> str:
    """This is not listed as a finding, since some class must come last."""
    found = inquiry.of_leader.table("classification_report").of_model(inquiry.leader)
    classes = found.rows(np.array(found.texts("kind")) == "class")
    row, facts = int(np.argmin(np.nan_to_num(classes.numbers("f1")))), facts_of("recall")
    precision, recall = (facts.text(classes.numbers(name)[row]) for name in ("precision", "recall"))
    return (
        f"The class with the lowest f1 is {quote(classes.texts('label')[row])}: its precision is "
        f"{precision} and its recall {recall}."
    )


def _sliceable(inquiry: Inquiry) -> Sequence[MetricSpec]:
    # For probabilities, a loss would only find the riskiest rows.
    if inquiry.task.form != "probabilities" and all(map(is_mean_of_rows, inquiry.probes)):
        return inquiry.probes
    return inquiry.task.probes


def _search(draft: Draft, inquiry: Inquiry, probe: MetricSpec, n_searches: int) -> None:
    subject, testing, facts = inquiry.of_leader, inquiry.testing, facts_of(probe)
    extent = {"depth": DEPTH, "min_rows": MIN_ROWS, "top": TOP}
    found = subject.table("worst_slices", list(inquiry.features), probe, of=[probe], **extent)
    slices = found.of_model(inquiry.leader)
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
    if not len(slices):
        note = f"The search found no slice in which {facts.name} is worse beyond chance."
    name, title = f"slices by {facts.name}", f"The weakest slices by {facts.name}"
    is_drawn = len(slices) > 0
    exhibit = draft.show(name, title, found, note, shown=slices, is_drawn=is_drawn, metric=probe)
    if testing.ci is None:
        return
    chances = slices.numbers("q_value") * n_searches
    rows = [row for row, chance in enumerate(chances) if testing.supports(chance)]
    keys = SliceKeys(subject, inquiry.features, probe)
    # Claim the slice with the widest gap, or else the one with the least q-value.
    for row in dict.fromkeys([*rows[:1], *sorted(rows, key=chances.__getitem__)[:1]]):
        text = slices.texts("slice")[row]
        if needs_miscalibration and not _is_miscalibrated(inquiry, keys.of(text)[0]):
            continue
        if is_dependent and not _passes_second_test(draft, inquiry, probe, keys, text, n_searches):
            continue
        n, value, rest = (float(slices.numbers(column)[row]) for column in ("n", "value", "rest"))
        sentence = (
            f"{inquiry.leader} is weak in the slice {text} ({counted(n, 'row')}): its "
            f"{facts.name} there is {against(facts, value, rest)} in the other rows."
        )
        draft.find(sentence, exhibit, kind="noise", model=inquiry.leader, where=text)
        return


def _is_miscalibrated(inquiry: Inquiry, key: object) -> bool:
    """Whether, in some quarter of a slice by score, the observed rate contradicts the predicted."""
    found = inquiry.of_leader.table("calibration_curve", 4, "quantile", by=key, ci=0.999)
    bins = found.of_model(inquiry.leader)
    inside = bins.rows(bins.numbers("in_slice") > 0)
    predicted, low, high = map(inside.numbers, ("predicted", "observed_low", "observed_high"))
    return bool(((predicted < low) | (predicted > high)).any())


def _passes_second_test(
    draft: Draft, inquiry: Inquiry, probe: MetricSpec, keys: SliceKeys, text: str, n_searches: int
) -> bool:
    """Whether a slice stands out even if rows are not independent. If so, show the evidence."""
    (key, n_tested), subject, testing = keys.of(text), inquiry.of_leader, inquiry.testing
    test = GroupTest(inquiry, key, [probe])
    # The test within periods needs no intervals, so it goes first and may save their resampling.
    for ci in (None, testing.ci):
        found = subject.scores([probe], by=key, ci=ci)
        sides = found.of_model(inquiry.leader)
        if len(sides) != 2:
            raise MetricsError(f"the slice {text} could not be scored apart from the other rows.")
        # False sorts first, so the slice is the second row.
        chance = test.chances(sides.texts(sides.key), testing.scores(sides, probe), probe)[1]
        if testing.supports(chance * n_tested * n_searches):
            name, title = f"weakest slice by {facts_of(probe).name}", f"The slice {text}"
            note = "These intervals allow for rows that are not independent."
            if ci is None:
                test.show(draft, name, f"{title}, over time", [])
            else:
                draft.show(name, title, found, note)
            return True
    return False
