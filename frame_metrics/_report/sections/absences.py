"""Where does a model lack predictions? Its scores cannot show that, since they skip those rows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from frame_metrics._analysis.changes.periods import Periods
from frame_metrics._catalog.metric import MetricSpec
from frame_metrics._core.arrays import Floats, Mask
from frame_metrics._report.answer import Answer
from frame_metrics._report.draft import Draft
from frame_metrics._report.inquiry import Inquiry
from frame_metrics._report.subject import Subject
from frame_metrics._report.tasks import Task
from frame_metrics._report.words import counted, listed

# Fewer missing predictions than this, in one group or run of periods, may be strays.
FEWEST = 5


@dataclass(frozen=True)
class Unpredicted:
    """The groups of one key, or the periods, in which a model lacks most of its predictions."""

    model: str
    # The key's name, or the noun for a period.
    by: str
    # The scores of every group, and the names of those that lack predictions.
    scores: Answer
    groups: list[str]
    # The place in which the most are missing.
    where: str
    sentence: str
    # Whether the model in use has predictions in one of these groups.
    is_covered_today: bool


@dataclass(frozen=True)
class _Place:
    where: str
    # As in "shop = a" or "the weeks from 2026-02-02 on".
    phrase: str
    groups: list[int]


def search(
    draft: Draft,
    subject: Subject,
    task: Task,
    scores: Answer,
    keys: Sequence[object],
    periods: Periods | None,
) -> list[Unpredicted]:
    """This comes before the models are ranked, since an absence can bar a switch."""
    is_complete = not scores.numbers("n_missing").any() and not np.ptp(scores.numbers("n"))
    # An item without a score was not retrieved, which the metrics of lists do count.
    if is_complete or task.form == "lists":
        return []
    found: list[Unpredicted] = []
    with draft.searching("The search for missing predictions"):
        for key in keys:
            found += _absences(subject, task.metrics[0], key, None)
        if periods:
            found += _absences(subject, task.metrics[0], periods.key, periods.noun)
    return found


def write(draft: Draft, inquiry: Inquiry, absences: Sequence[Unpredicted]) -> None:
    for absence in sorted(absences, key=lambda absence: absence.model != inquiry.leader):
        model, by, scores = absence.model, absence.by, absence.scores
        if model == inquiry.leader:
            draft.unpredicted |= {(scores.key, name) for name in absence.groups}
        title, shown = (
            f"Scored rows by {by}, where {model} has few",
            scores.of_groups(absence.groups),
        )
        exhibit = draft.show(f"missing from {model}, by {by}", title, scores, shown=shown)
        draft.find(
            absence.sentence, exhibit, kind="data", is_fault=True, model=model, where=absence.where
        )
    draft.end_section("Where are predictions missing?")


def _absences(
    subject: Subject, metric: MetricSpec, key: object, period: str | None
) -> Iterator[Unpredicted]:
    truth = subject.truth
    any_metric = "mean_truth" if subject.columns.column(truth).kind == "numbers" else "accuracy"
    truths = subject.calls.table(
        "evaluate", truth, truth, [any_metric], shared=subject.shared, by=key, per=None
    )
    found = subject.scores([metric], by=key, per=None)
    if period:
        truths, found = truths.without_missing_key(), found.without_missing_key()
    slice_of = dict(zip(truths.group_names, truths.slices, strict=True))
    names, slices = list(slice_of), list(slice_of.values())
    n_truths = _counts(truths, names)
    lacking = {model: n_truths - _counts(found.of_model(model), names) for model in subject.models}
    for model, n_lacking in lacking.items():
        is_absent = n_lacking > n_truths / 2
        if period:
            places = list(_runs(names, is_absent, n_truths > 0, period))
        else:
            places = [_Place(slices[i], slices[i], [i]) for i in np.flatnonzero(is_absent).tolist()]
        if not (places := [one for one in places if n_lacking[one.groups].sum() >= FEWEST]):
            continue
        places.sort(key=lambda place: -n_lacking[place.groups].sum())
        groups = [group for place in places for group in place.groups]
        sentence = (
            f"{model} has no prediction for {int(n_lacking[groups].sum()):,} of the "
            f"{counted(n_truths[groups].sum(), 'row')} with a truth {'in' if period else 'where'} "
            f"{listed([place.phrase for place in places])}. Its scores leave them out, so find why "
            "they are missing."
        )
        is_covered = (lacking[subject.in_use or model] <= n_truths / 2)[groups].any()
        absent, by = [names[group] for group in groups], period or found.key
        yield Unpredicted(model, by, found, absent, places[0].where, sentence, bool(is_covered))


def _counts(table: Answer, names: list[str]) -> Floats:
    """Each group's scored rows. In long form, those of the model that has the most."""
    most = dict.fromkeys(names, 0.0)
    for name, count in zip(table.group_names, table.numbers("n"), strict=True):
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
