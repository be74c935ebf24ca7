"""Which part of the reference each group of the frame meets."""

from __future__ import annotations

import datetime as dt
from collections.abc import Sequence
from typing import Any

import numpy as np

from frame_metrics._core.arrays import Ints
from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError, listing, quote, warn
from frame_metrics._evaluation.evaluation import Evaluation


def segments_of(groups: Evaluation, reference: Evaluation, within: Sequence[Column]) -> Ints:
    """The reference's group with the same keys. Where there is none, the one after its last."""
    if not within:
        return np.zeros(groups.n_groups, np.int64)
    # As Python values, since pandas passes some keys as codes and the hosts' dtypes differ.
    own, known = groups.key_values([key.alias for key in within]), reference.key_values()
    for place, key in enumerate(within):
        _require_comparable(key, _example(own, place), _example(known, place))
    places = {_plain(keys): place for place, keys in enumerate(known)}
    found = np.array([places.get(_plain(keys), len(known)) for keys in own], np.int64)
    if own and known and (found == len(known)).all():
        warn(
            f"no key of within= occurs in the reference: this frame has {listing(own[0])}, and "
            f"the reference {listing(known[0])}. To split this frame alone, pass by=."
        )
    return found


def _example(keys: Sequence[tuple[Any, ...]], place: int) -> Any:
    return next((own[place] for own in keys if own[place] is not None), None)


def _require_comparable(key: Column, own: object, known: object) -> None:
    if own is not None and known is not None and isinstance(own, str) != isinstance(known, str):
        raise MetricsError(
            f"{key} holds keys such as {quote(own)}, which can never equal those in the "
            f"reference, such as {quote(known)}. Convert one of them."
        )


def _plain(keys: tuple[Any, ...]) -> tuple[Any, ...]:
    """pandas holds a date as its midnight."""
    return tuple(
        dt.datetime.combine(key, dt.time()) if type(key) is dt.date else key for key in keys
    )
