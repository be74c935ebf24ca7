"""The models of a call are scored on the same classes or tags: all that any of them has.

A class that a model invents brings true negatives with it. If it counted for that model alone,
inventing classes would lower its `hamming_loss` and raise its `specificity`. All the classes that
a model lacks have the same four counts, so the models need to share only the number of classes.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats, Ints, sum_by
from frame_metrics._core.columns import GROUP, Column, kind_of
from frame_metrics._core.terms import Term, constant, greatest, least, where
from frame_metrics._declaration.options import Call, Options
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import PREDICTION, TRUTH, Inputs
from frame_metrics._families.labels.counts.classes import among
from frame_metrics._families.labels.counts.pairs import label_pairs
from frame_metrics._families.labels.rules import whole_labels
from frame_metrics._families.labels.tags.counts import TagTotalsOf
from frame_metrics._families.labels.tags.given import holds_tags, is_multilabel
from frame_metrics._families.labels.tags.sets import ROLES, TagSets
from frame_metrics._hosts.lookups import Groupings

# The options that `shared_options` adds. The first is the number of classes in the whole call. A
# call with keys also gets each row's group, and the number of classes in that group.
IN_CALL, GROUP_OF_ROW, IN_GROUP = "classes_in_call", "group_of_row", "classes_in_group"


def shared_options(call: Call) -> Options:
    """The further options of a metric whose value depends on how many classes there are."""
    selection, models = call.selection, tuple(call.models)
    if len(models) < 2 and selection.model is None:
        return {}
    if is_multilabel(models[0]) and not any(map(_lists, models)):
        return {IN_CALL: len(_declared(models))}
    # A row can lie in several windows, so all windows count the classes of all times.
    window = selection.arrangement.window
    keys = [key for key in selection.keys if not (window and key.alias == window[0])]
    lookup = _ClassesOf(models, (*keys, *selection.units))
    names = (IN_CALL, GROUP_OF_ROW, IN_GROUP) if lookup.keys else (IN_CALL,)
    return {name: selection.looked_up(lookup, name, "the number of classes") for name in names}


def shared_count(options: Options) -> Term | None:
    """Each group's number of classes, or None if the call has no other model to share with."""
    if IN_CALL not in options:
        return None
    if not isinstance(options[IN_CALL], Column):
        return constant(options[IN_CALL])

    def highest(name: str) -> Term:
        return greatest(options[name].number, options[name].present)

    if GROUP_OF_ROW not in options:
        return highest(IN_CALL)
    # A total holds the rows of several groups, and counts the classes of the whole call.
    group = options[GROUP_OF_ROW]
    is_total = least(group.number, group.present) < highest(GROUP_OF_ROW)
    return where(is_total, highest(IN_CALL), highest(IN_GROUP))


@dataclass(frozen=True)
class _ClassesOf:
    """Looks up the numbers of classes. The model is no key, so it sees all models in long form."""

    models: tuple[Inputs, ...]
    keys: tuple[Column, ...]

    def compute(self, grouped: Groupings) -> dict[str, Floats]:
        groups = grouped(self.keys)
        declared = _declared(self.models) if is_multilabel(self.models[0]) else set()
        parts = [
            _as_table(group, labels).filter(~among(labels, declared) if declared else True)
            for inputs in self.models
            for group, labels in _occurring(groups, inputs)
        ]
        found, size = pl.concat(parts, how="vertical_relaxed").unique(), groups.n_groups
        return {
            IN_CALL: np.full(size, len(declared) + found["label"].n_unique(), np.float64),
            GROUP_OF_ROW: np.arange(size, dtype=np.float64),
            IN_GROUP: len(declared) + sum_by(found[GROUP].to_numpy(), np.ones(len(found)), size),
        }


def _occurring(groups: Evaluation, inputs: Inputs) -> Iterator[tuple[Ints, pl.Series]]:
    """The groups and the classes that occur in them. Tags that have a column are left out."""
    if not is_multilabel(inputs):
        groups.schedule(checks=whole_labels(inputs))
        group, actual, predicted, _ = label_pairs(inputs, groups)
        yield from ((group, actual), (group, predicted))
    elif lists := _lists(inputs):
        sets = TagSets.of(inputs.having(TRUTH, lists[0]).having(PREDICTION, lists[-1]), None)
        totals = groups.summary(TagTotalsOf(sets))
        yield totals.group, totals.labels.gather(totals.label)


def _as_table(group: Ints, labels: pl.Series) -> pl.DataFrame:
    """Text becomes String, since the models' categories may differ in type."""
    labels = labels.cast(pl.String) if kind_of(labels.dtype) == "text" else labels
    return pl.DataFrame({GROUP: group.astype(np.int64), "label": labels})


def _lists(inputs: Inputs) -> list[Column]:
    sides = map(inputs.given, ROLES)
    return [side for side in sides if isinstance(side, Column) and holds_tags(side)]


def _declared(models: Sequence[Inputs]) -> set[Hashable]:
    return {tag for inputs in models for role in ROLES for tag, _ in inputs.labelled(role)}
