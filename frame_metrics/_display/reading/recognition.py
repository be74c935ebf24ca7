"""Which kind of result a table is, and which columns are its keys. A file keeps only their names.

The kind follows from the set of names. But a key can have any name, also one that a result uses,
so keys are told by their place if the result's columns are still in order, and else by content.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from frame_metrics._display.metric_facts import facts_of
from frame_metrics._display.reading.columns import has_fractions, holds_numbers
from frame_metrics._display.reading.door import PlainFrame
from frame_metrics._display.reading.kinds import OTHER, every_kind
from frame_metrics._display.reading.stored import Stored
from frame_metrics._tables.kind import LABELS, METRICS, TableKind
from frame_metrics._tables.scores import EVALUATE, EVALUATE_LONG


def recognise(table: object) -> Stored:
    stored = _kind_and_keys(PlainFrame.of_stored(table))
    return _outer_keys_first(stored) if stored.has("is_total") else stored


def nearest_kind(columns: Sequence[str]) -> TableKind | None:
    """The kind that a table would be, had the caller not dropped a column or two."""
    kind = max(every_kind(), key=lambda kind: len({*columns} & {*kind.columns}))
    absent = {*kind.required} - {*columns}
    return kind if 0 < len(absent) <= len(kind.required) // 2 else None


def _kind_and_keys(frame: PlainFrame) -> Stored:
    kinds = _kinds_within(frame.data.columns)
    in_order = {kind: stored for kind in kinds if (stored := _by_place(frame, kind)) is not None}
    for kind in list(kinds):
        columns = in_order[kind].columns if kind in in_order else frame.data.columns
        if _is_part_of_another(kind, columns):
            kinds.remove(kind)
            in_order.pop(kind, None)
    # Scores by "threshold" are no threshold table, even if their metrics are tp, fp, fn and tn.
    complete = [stored for stored in in_order.values() if stored.metrics or not stored.undeclared]
    keys = max((stored.keys for stored in complete), key=len, default=())
    for kind in kinds:
        if any(name in keys and name not in kind.counts for name in kind.required):
            continue
        if kind in in_order:
            return _with_trailing_keys(in_order[kind])
        if _is_plausible(stored := _by_content(frame, kind)) and _has_its_numbers(stored):
            return stored
    return _selected_scores(frame)


def _kinds_within(columns: Sequence[str]) -> list[TableKind]:
    """Those whose required columns are all among these, the most specific first."""
    names = set(columns)

    def specificity(kind: TableKind) -> tuple[int, int, str]:
        return len(kind.required), len(names.intersection(kind.columns)), kind.name

    fitting = (kind for kind in every_kind() if names.issuperset(kind.required))
    return sorted(fitting, key=specificity, reverse=True)


def _by_place(frame: PlainFrame, kind: TableKind) -> Stored | None:
    """If the kind's first columns stand together and in order, the keys are those before them."""
    names = frame.data.columns
    first, last = names.index(kind.head[0]), names.index(kind.head[-1])
    run = names[first : last + 1]
    is_in_order = run == [name for name in kind.columns if name in {*run, *kind.head}]
    if not is_in_order or any(name in kind.required for name in names[:first]):
        return None
    stored = _after_keys(frame, kind, first, kind.columns[: kind.columns.index(kind.head[0])])
    for key in stored.keys:
        lacks_metric = METRICS in kind.layout and not stored.metrics and facts_of(key).is_known
        is_result = lacks_metric or (key in kind.columns and key != "level")
        if is_result and has_fractions(stored[key]):
            return None
    return stored if _is_plausible(stored) else None


def _after_keys(frame: PlainFrame, kind: TableKind, place: int, leading: Sequence[str]) -> Stored:
    """The keys are the columns before `place`, less optional `leading` ones such as `model`."""
    keys = frame.data.columns[:place]
    for name in reversed(leading):
        if keys[-1:] == [name] and (name != "level" or keys[-2:-1] == ["is_total"]):
            keys.pop()
    return Stored(frame, kind, keys)


def _with_trailing_keys(stored: Stored) -> Stored:
    """Columns after the result's are keys only if the rows cannot be told apart without them."""
    trailing = [name for name in _unexplained(stored) if not has_fractions(stored[name])]
    keyed = replace(stored, keys=[*stored.keys, *trailing])
    is_needed = trailing and not stored.has_distinct_rows() and keyed.has_distinct_rows()
    return keyed if is_needed and _is_plausible(keyed) else stored


def _by_content(frame: PlainFrame, kind: TableKind) -> Stored:
    """Every column that the kind does not explain is a key."""
    return Stored(frame, kind, _unexplained(Stored(frame, kind, ())))


def _outer_keys_first(stored: Stored) -> Stored:
    """A total keeps its leading keys, so an outer key has a value from a lower level on."""

    def lowest_level(key: str) -> tuple[bool, int]:
        levels = stored.levels.filter(stored[key].rename("").is_not_null())
        return key not in stored.added_keys, min(levels, default=stored.keys.index(key) + 1)

    return replace(stored, keys=sorted(stored.keys, key=lowest_level))


def _unexplained(stored: Stored) -> list[str]:
    """The columns that are not declared, and not named after a metric or a label either."""
    if LABELS in stored.kind.layout:
        labels = _actual_labels(stored)
        return [name for name in stored.undeclared if name.casefold() not in labels]
    explained = {
        column
        for name in stored.metrics
        if _is_measured(stored[name]) or facts_of(name).is_known or stored.interval_of(name)
        for column in (name, *stored.interval_of(name))
    }
    return [name for name in stored.undeclared if name not in explained]


def _is_measured(numbers: pl.Series) -> bool:
    """Whether a column is no key. Whole floats with nulls may be an integer key from a file."""
    return has_fractions(numbers) or (numbers.dtype.is_float() and not numbers.has_nulls())


def _actual_labels(matrix: Stored) -> set[str]:
    return {str(label).casefold() for label in matrix["actual"]}


def _is_plausible(stored: Stored) -> bool:
    """An unrelated frame may have the few columns of a score table or a wide confusion matrix."""
    if LABELS not in stored.kind.layout:
        return stored.kind is not EVALUATE or bool(stored.metrics) or stored.has("n_units")
    names = stored.undeclared
    are_counts = bool(names) and all(holds_numbers(stored[name]) for name in names)
    return are_counts and _actual_labels(stored) <= {name.casefold() for name in names}


def _is_part_of_another(kind: TableKind, columns: Sequence[str]) -> bool:
    """Whether a seeming score table has the numbers of a kind that holds scores and more.

    `compare` has `metric` and `value` too, but its `low` and `high` are not those of `value`.
    `monitor` has the counts of a score table, but its `usual_low` is no metric.
    """
    if kind not in (EVALUATE, EVALUATE_LONG):
        return False
    shared = {*kind.required, *EVALUATE_LONG.required}
    return any(
        name in columns and name not in EVALUATE_LONG.columns
        for other in every_kind()
        if shared.issubset(other.columns)
        for number in (*other.scores, *other.differences)
        for name in (number, *other.interval_of(number))
        if name in other.columns
    )


def _has_its_numbers(stored: Stored) -> bool:
    texts = {*stored.kind.labels, *stored.kind.answers}
    columns = (stored[name] for name in stored.kind.required if name not in texts)
    return all(holds_numbers(column) or column.dtype == pl.Boolean for column in columns)


def _selected_scores(frame: PlainFrame) -> Stored:
    """A score table without its counts is known by a metric's name, with only numbers after it."""
    columns = frame.data.get_columns()
    for place, column in enumerate(columns):
        if facts_of(column.name).is_known and all(map(holds_numbers, columns[place:])):
            stored = _after_keys(frame, EVALUATE, place, EVALUATE.columns)
            # Fractions are more likely measurements than keys.
            if not any(has_fractions(stored[key]) for key in stored.keys):
                return stored
            break
    return Stored(frame, OTHER, ())
