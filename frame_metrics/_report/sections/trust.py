"""Can the data be trusted? These findings are counts, which need no test."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from frame_metrics._core.errors import quote
from frame_metrics._report.answer import Answer
from frame_metrics._report.calls import Calls
from frame_metrics._report.draft import Draft
from frame_metrics._report.words import counted, listed, share

TINY = 30
MOST_SHOWN = 20


def write(
    draft: Draft, calls: Calls, scores: Answer, order: Answer | None, warnings: Sequence[str]
) -> None:
    """`order` is the leaderboard, if there is one. `warnings` are those of the first scoring."""
    note = "A row is missing for a model if it lacks a value that the model's score needs."
    models = {"model": scores.texts("model")} if scores.has("model") else {}
    shown = scores.counts(**models)
    counts = calls.exhibit("rows", "Scored and missing rows", scores, note, shown=shown)
    exhibits = [counts]
    faults = [*_missing(scores), *_unshared(scores, order), *_unscored(scores)]
    faults += [own[0].upper() + own[1:] for own in warnings]
    sentences = [draft.find(own, counts, is_warning=True) for own in faults]
    for own in draft.groups:
        groups = own.rows(~own.is_total)
        key, names, sizes = str(groups.key), groups.texts(groups.key), groups.numbers("n")
        twins = _twins(names)
        tiny = [names[row] for row in np.argsort(sizes, kind="stable") if sizes[row] < TINY]
        if not (twins or tiny):
            continue
        odd = [*(name for alike in twins for name in alike), *tiny]
        note = f"Groups that have under {TINY} scored rows, or nearly the name of another."
        if len(set(odd)) > MOST_SHOWN:
            note += f" The first {MOST_SHOWN} are shown."
        shown = groups.of_groups(list(dict.fromkeys(odd))[:MOST_SHOWN])
        # In quotes, a space at the end can be seen.
        shown = shown.counts(
            group=[quote(name) if twins else name for name in shown.texts(own.key)]
        )
        exhibit = calls.exhibit(
            f"odd groups of {key}", f"Odd groups of {key}", own, note, shown=shown
        )
        exhibits.append(exhibit)
        if twins:
            examples = listed([" / ".join(map(quote, alike)) for alike in twins])
            sentence = (
                f"Some values of {key} differ only in case or spaces, and are scored as separate "
                f"groups: {examples}."
            )
            sentences.append(draft.find(sentence, exhibit, is_warning=True))
        if tiny:
            sentence = (
                f"Scores by {key} rest on under {TINY} rows in {len(tiny):,} of "
                f"{counted(len(names), 'group')}: {listed(tiny)}."
            )
            sentences.append(draft.find(sentence, exhibit, is_warning=True))
    all_clear = "No row is missing" + (
        ", and no group is tiny or has a twin." if draft.groups else "."
    )
    draft.add("Can the data be trusted?", sentences or [all_clear], exhibits)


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
    shared = sizes.min() if order is None else order.numbers("n")[0]
    if shared < sizes.max():
        fullest = scores.texts("model")[int(np.argmax(sizes))]
        rest = "another has only {:,}" if order is None else "they are compared on only {:,}"
        yield (
            f"The models are scored on different rows: {fullest} has {int(sizes.max()):,}, but "
            f"{rest.format(int(shared))}."
        )


def _unscored(scores: Answer) -> Iterator[str]:
    if scores.has("n_unscored") and (unscored := scores.numbers("n_unscored")).any():
        row = int(np.argmax(unscored))
        whole = scores.numbers("n_units")[row] + unscored[row]
        yield (
            f"A score has no answer for {int(unscored[row]):,} of {counted(whole, 'unit')} "
            f"({share(unscored[row], whole)}), so its average leaves them out."
        )


def _twins(names: Sequence[str]) -> list[list[str]]:
    alike = defaultdict(list)
    for name in names:
        alike["".join(name.split()).casefold()].append(name)
    return [own for own in alike.values() if len(own) > 1]
