"""Where does a model lack predictions? Its scores cannot show that, since they skip those rows."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from frame_metrics._analysis.changes.periods import Periods
from frame_metrics._core.arrays import Floats, Mask
from frame_metrics._report.answer import Answer
from frame_metrics._report.draft import Draft
from frame_metrics._report.inquiry import Inquiry
from frame_metrics._report.words import as_slice, counted, listed

# Fewer missing predictions than this, in one group or run of periods, may be strays.
FEWEST = 5


@dataclass(frozen=True)
class _Place:
    where: str
    # As in "shop = a" or "the weeks from 2026-02-02 on".
    phrase: str
    groups: list[int]


def write(draft: Draft, inquiry: Inquiry, scores: Answer, periods: Periods | None) -> None:
    is_complete = not scores.numbers("n_missing").any() and not np.ptp(scores.numbers("n"))
    # An item without a score was not retrieved, which the metrics of lists do count.
    if is_complete or inquiry.task.form == "lists":
        return
    with draft.searching("The search for missing predictions"):
        for key in inquiry.keys:
            _find(draft, inquiry, key, None)
        if periods:
            _find(draft, inquiry, periods.key, periods.noun)
    draft.end_section("Where are predictions missing?")


def _find(draft: Draft, inquiry: Inquiry, key: object, period: str | None) -> None:
    subject, truth = inquiry.subject, inquiry.subject.truth
    any_metric = "mean_truth" if subject.columns.column(truth).kind == "numbers" else "accuracy"
    truths = subject.calls.table(
        "evaluate", truth, truth, [any_metric], shared=subject.shared, by=key, per=None
    )
    found = subject.scores(inquiry.task.metrics[:1], by=key, per=None)
    if period:
        truths, found = truths.without_missing_key(), found.without_missing_key()
    values = dict(zip(truths.texts(truths.key), truths.values(truths.key), strict=True))
    names = list(values)
    n_truths = _counts(truths, names)
    lacking = {model: n_truths - _counts(found.of_model(model), names) for model in subject.models}
    for model, n_lacking in lacking.items():
        is_absent = n_lacking > n_truths / 2
        if period:
            places = list(_runs(names, is_absent, n_truths > 0, period))
        else:
            slices = {int(i): as_slice(found.key, values[names[i]]) for i in is_absent.nonzero()[0]}
            places = [_Place(where, where, [group]) for group, where in slices.items()]
        if not (places := [one for one in places if n_lacking[one.groups].sum() >= FEWEST]):
            continue
        places.sort(key=lambda place: -n_lacking[place.groups].sum())
        groups = [group for place in places for group in place.groups]
        absent = [names[group] for group in groups]
        if model == inquiry.leader:
            draft.unpredicted |= {(found.key, name) for name in absent}
        by = period or found.key
        title, shown = f"Scored rows by {by}, where {model} has few", found.of_groups(absent)
        exhibit = draft.show(f"missing from {model}, by {by}", title, found, shown=shown)
        sentence = (
            f"{model} has no prediction for {int(n_lacking[groups].sum()):,} of the "
            f"{counted(n_truths[groups].sum(), 'row')} with a truth {'in' if period else 'where'} "
            f"{listed([place.phrase for place in places])}. Its scores leave them out, so find why "
            "they are missing."
        )
        of_in_use = lacking[subject.in_use or model]
        is_covered = any(
            (of_in_use[one.groups] <= n_truths[one.groups] / 2).any() for one in places
        )
        draft.find(
            sentence,
            exhibit,
            kind="data",
            is_fault=True,
            model=model,
            where=places[0].where,
            rival=subject.in_use if is_covered else None,
        )


def _counts(table: Answer, names: list[str]) -> Floats:
    """Each group's scored rows. In long form, those of the model that has the most."""
    most = dict.fromkeys(names, 0.0)
    for name, count in zip(table.texts(table.key), table.numbers("n"), strict=True):
        most[name] = max(most[name], count)
    return np.array([*most.values()])


def _runs(starts: list[str], is_absent: Mask, has_truths: Mask, noun: str) -> Iterator[_Place]:
    """A period without truths neither starts a run nor ends one."""
    periods = np.flatnonzero(has_truths).tolist()
    for is_run, members in groupby(periods, is_absent.__getitem__):
        if is_run:
            run = list(members)
            first, last = starts[run[0]], starts[run[-1]]
            span = f"from {first} on" if run[-1] == periods[-1] else f"from {first} to {last}"
            phrase = f"the {noun}s {span}" if run[1:] else f"the {noun} of {first}"
            yield _Place(span if run[1:] else first, phrase, run)
