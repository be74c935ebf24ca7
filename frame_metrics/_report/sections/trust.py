"""Can the data be trusted? These findings are counts, which need no test."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from frame_metrics._core.errors import quote
from frame_metrics._core.spellings import spelling
from frame_metrics._report.answer import Answer
from frame_metrics._report.content import Exhibit
from frame_metrics._report.draft import Draft, recorded_warnings
from frame_metrics._report.subject import Subject
from frame_metrics._report.words import counted, listed, share

TINY = 30
MOST_SHOWN = 20
CROSSING = "the quantiles cross"


def write(
    draft: Draft, subject: Subject, scores: Answer, order: Answer | None, *, has_classes: bool
) -> None:
    """`order` is the leaderboard, if there is one."""
    note = "A row is missing for a model if it lacks a value that the model's score needs."
    models = {"model": scores.texts("model")} if scores.has("model") else {}
    shown = scores.counts(**models)
    exhibit = draft.show("rows", "Scored and missing rows", scores, note, shown=shown)
    for sentence in (*_missing(scores), *_unshared(scores, order), *_unscored(scores)):
        draft.find(sentence, exhibit, kind="data")
    # These are faults, since the scores themselves are then not to be trusted.
    warnings = [text[0].upper() + text[1:] for text in draft.warnings if CROSSING not in text]
    for sentence in (*_infinite(subject, scores), *warnings):
        draft.find(sentence, exhibit, kind="data", is_fault=True)
    if any(CROSSING in text for text in draft.warnings):
        _find_crossing(draft, subject, exhibit)
    if has_classes:
        _check_classes(draft, subject)
    for groups in draft.groups:
        _check_groups(draft, groups)
    if not draft.sentences:
        draft.say("No row is missing.")
        if draft.groups:
            draft.say("No group is tiny, and none has nearly the name of another.")
    draft.end_section("Can the data be trusted?")


def _find_crossing(draft: Draft, subject: Subject, exhibit: Exhibit) -> None:
    """A note, since quantiles that are fitted one by one often cross in a few rows."""
    for model in subject.models:
        with recorded_warnings() as messages:
            subject.only(model).scores(["pinball"])
        if crossings := [text for text in messages if CROSSING in text]:
            # In long form the models share their columns, so the warning is about any of them.
            whose = None if subject.is_long else model
            sentence = f"In {whose}, {crossings[0]}" if whose else "T" + crossings[0][1:]
            draft.find(sentence, exhibit, kind="data", model=whose)
            if subject.is_long:
                return


def _check_classes(draft: Draft, subject: Subject) -> None:
    found = subject.calls.table("class_distribution", subject.truth, shared=subject.shared)
    exhibit, labels = draft.show("classes", "The classes of the truth", found), found.texts("label")
    if twins := _twins(labels):
        sentence = (
            "Some labels of the truth differ only in case or spaces, and count as different "
            f"classes: {_examples(twins)}."
        )
        draft.find(sentence, exhibit, kind="data", is_fault=True)
    if "pos_label" in subject.options and len(labels) > 2:
        sentence = (
            f"The truth has {len(labels):,} labels: {listed([*map(quote, labels)], 5)}. All but "
            f"{quote(subject.options['pos_label'])} count as negative."
        )
        draft.find(sentence, exhibit, kind="data")


def _check_groups(draft: Draft, scores: Answer) -> None:
    groups = scores.without_totals()
    key, names, sizes = str(groups.key), groups.group_names, groups.numbers("n")
    twins = _twins(names)
    tiny = [names[row] for row in np.argsort(sizes, kind="stable") if sizes[row] < TINY]
    tiny = [name for name in tiny if (groups.key, name) not in draft.unpredicted]
    odd = list(dict.fromkeys([*(name for alike in twins for name in alike), *tiny]))
    if not odd:
        return
    note = f"Groups that have under {TINY} scored rows, or nearly the name of another."
    if len(odd) > MOST_SHOWN:
        note += f" The first {MOST_SHOWN} are shown."
    shown = groups.of_groups(odd[:MOST_SHOWN])
    # In quotes, a space at the end can be seen.
    shown = shown.counts(group=[quote(name) if twins else name for name in shown.group_names])
    exhibit = draft.show(f"odd groups of {key}", f"Odd groups of {key}", scores, note, shown=shown)
    if twins:
        sentence = (
            f"Some values of {key} differ only in case or spaces, and are scored as separate "
            f"groups: {_examples(twins)}."
        )
        draft.find(sentence, exhibit, kind="data")
    if tiny:
        sentence = (
            f"Scores by {key} rest on under {TINY} rows in {len(tiny):,} of "
            f"{counted(len(names), 'group')}: {listed(tiny)}."
        )
        draft.find(sentence, exhibit, kind="data")


def _infinite(subject: Subject, scores: Answer) -> Iterator[str]:
    names = scores.models(subject.first_model)
    for metric in scores.table.columns:
        if metric != "model" and (is_infinite := np.isinf(scores.numbers(metric))).any():
            whose = listed([names[row] for row in np.flatnonzero(is_infinite)])
            yield (
                f"The {metric} of {whose} is infinite. One extreme prediction is enough for that, "
                "so look for it in the data."
            )
            return


def _missing(scores: Answer) -> Iterator[str]:
    missing = scores.numbers("n_missing")
    if not missing.any():
        return
    row = int(np.argmax(missing))
    whole = scores.numbers("n")[row] + missing[row]
    bound = "" if (missing == missing[row]).all() else "up to "
    yield (
        f"Missing values leave {bound}{int(missing[row]):,} of {counted(whole, 'row')} "
        f"({share(missing[row], whole)}) unscored."
    )


def _unshared(scores: Answer, order: Answer | None) -> Iterator[str]:
    sizes = scores.numbers("n")
    # The leaderboard also leaves out the rows of units that have no score.
    if scores.has("n_unscored") and scores.numbers("n_unscored").any():
        order = None
    shared = sizes.min() if order is None else order.number("n")
    if shared < sizes.max():
        names = scores.texts("model")
        fullest, emptiest = names[int(np.argmax(sizes))], names[int(np.argmin(sizes))]
        rest = f"{emptiest} has" if order is None else "they are compared on"
        has_noise = scores.has("n_noise") and scores.numbers("n_noise").any()
        yield (
            f"The models are scored on different rows: {fullest} has {int(sizes.max()):,}, but "
            f"{rest} only {int(shared):,}.{' Noise is not scored.' if has_noise else ''}"
        )


def _unscored(scores: Answer) -> Iterator[str]:
    if scores.has("n_unscored") and (unscored := scores.numbers("n_unscored")).any():
        row = int(np.argmax(unscored))
        whole = scores.numbers("n_units")[row] + unscored[row]
        yield (
            f"A score has no answer for {int(unscored[row]):,} of {counted(whole, 'unit')} "
            f"({share(unscored[row], whole)}), so its average leaves them out."
        )


def _examples(twins: Sequence[Sequence[str]]) -> str:
    return listed([" / ".join(map(quote, alike)) for alike in twins])


def _twins(names: Sequence[str]) -> list[list[str]]:
    alike = defaultdict(list)
    for name in names:
        alike[spelling(name)].append(name)
    return [spellings for spellings in alike.values() if len(spellings) > 1]
