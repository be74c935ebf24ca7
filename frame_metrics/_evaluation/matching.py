"""Which group of a second frame has the same keys as each group of the first.

Keys match by value, whatever their hosts and dtypes: 1 matches 1.0, a date matches its midnight,
and null matches null. Nothing is rounded. Keys that can never be equal, such as 1 and "1", are
refused.
"""

from __future__ import annotations

import datetime as dt
from collections.abc import Sequence
from numbers import Number
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Ints
from frame_metrics._core.columns import Column, kind_of
from frame_metrics._core.errors import MetricsError, quote
from frame_metrics._core.keys import comparable_kind, places_in
from frame_metrics._evaluation.evaluation import Evaluation


def matching_groups(
    groups: Evaluation, keys: Sequence[Column], other: Evaluation, other_name: str
) -> Ints:
    """For each group, the group of `other` with the same keys, or -1.

    `keys` are the keys of `groups` that stand for those of `other`, in the same order.
    """
    if not keys:
        return np.zeros(groups.n_groups, np.int64)
    pairs = [*zip((groups.key_table[key.alias] for key in keys), other.key_table, strict=True)]
    has_codes = groups.has_coded_keys or other.has_coded_keys
    if not has_codes and all(_can_cast(ours.dtype, theirs.dtype) for ours, theirs in pairs):
        return _by_join(pairs)
    # The codes of a pandas key mean nothing in another frame, and its values may be any objects.
    ours, theirs = [], []
    for key, their_key in zip(keys, other.keys, strict=True):
        ours.append(_as_objects(groups, key.alias))
        theirs.append(_as_objects(other, their_key))
        _require_same_kind(key, _examples(ours[-1]), _examples(theirs[-1]), other_name)
    places = {row: place for place, row in enumerate(zip(*theirs, strict=True))}
    return np.array([places.get(row, -1) for row in zip(*ours, strict=True)], np.int64)


def _can_cast(ours: pl.DataType, theirs: pl.DataType) -> bool:
    is_plain = not ours.is_nested() and pl.Boolean not in (ours, theirs)
    return ours == theirs or (is_plain and comparable_kind(ours) == comparable_kind(theirs))


def _by_join(pairs: Sequence[tuple[pl.Series, pl.Series]]) -> Ints:
    """Our keys are cast, so that theirs stay distinct. One that the cast changes has no match."""
    table, key_table, is_exact = {}, {}, np.ones(len(pairs[0][0]), np.bool_)
    for ours, theirs in pairs:
        if ours.dtype != theirs.dtype and kind_of(ours.dtype) == "text":
            ours, theirs = ours.cast(pl.String), theirs.cast(pl.String)
        converted = ours.cast(theirs.dtype, strict=False)
        if ours.dtype != theirs.dtype:
            is_exact &= converted.cast(ours.dtype, strict=False).eq_missing(ours).to_numpy()
        table[theirs.name], key_table[theirs.name] = converted, theirs
    return np.where(is_exact, places_in(pl.DataFrame(key_table), pl.DataFrame(table)), -1)


def _as_objects(groups: Evaluation, key: str) -> list[Any]:
    """Each group's value of one key. A date becomes its midnight, as pandas holds it."""
    return [
        dt.datetime.combine(value, dt.time()) if type(value) is dt.date else value
        for (value,) in groups.key_values([key])
    ]


def _examples(values: Sequence[Any]) -> dict[str, Any]:
    """A value of each kind."""
    by_type = {type(value): value for value in reversed(values)}
    return {_kind(value): value for value in by_type.values() if value is not None}


def _kind(value: object) -> str:
    if isinstance(value, dt.date):
        return "moment" if getattr(value, "tzinfo", None) else "clock"
    if isinstance(value, Number | np.bool_):
        return "number"
    return "text" if isinstance(value, str) else "object"


def _require_same_kind(
    key: Column, ours: dict[str, Any], theirs: dict[str, Any], other_name: str
) -> None:
    """A frame without values passes, since the dtype of an empty column is a reader's guess."""
    if ours and theirs and ours.keys().isdisjoint(theirs):
        example, other_example = (quote(next(iter(side.values()))) for side in (ours, theirs))
        raise MetricsError(
            f"{key} holds keys such as {example}, which can never equal those in {other_name}, "
            f"such as {other_example}. Convert one of them."
        )
