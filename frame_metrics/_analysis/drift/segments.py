"""Which part of the reference each group of the frame meets, and which parts no group meets."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Ints
from frame_metrics._core.columns import Column
from frame_metrics._core.errors import listing, warn
from frame_metrics._evaluation.arrangement import codes_of
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.matching import matching_groups


@dataclass(frozen=True)
class ResultRows:
    """The frame's groups, and a row for each segment that is absent where it was to be expected."""

    # An absent segment has the group after the last, which has no rows.
    group: Ints
    segment: Ints
    # The group whose keys of `by` a row shows, or null for none.
    shown_group: pl.Series
    # The segment whose keys of `within` an added row shows, and null in the others.
    vanished: pl.Series


class Segments:
    def __init__(self, groups: Evaluation, reference: Evaluation, within: Sequence[Column]) -> None:
        self._groups, self._within = groups, [key.alias for key in within]
        self.keys = reference.key_values()
        places = matching_groups(groups, within, reference, "the reference")
        if len(places) and self.keys and places.max() < 0:
            warn(
                "no key of within= occurs in the reference: this frame has "
                f"{listing(groups.key_values(self._within)[0])}, and the reference "
                f"{listing(self.keys[0])}. To split this frame alone, pass by=."
            )
        # For each group, the segment with the same keys, or else the one after the last.
        self.met = np.where(places < 0, len(self.keys), places)

    def rows(self, require_room: Callable[[int], None]) -> ResultRows:
        """The rows of one segment are in the order of their keys of `by`."""
        size = len(self.met)
        group, segment, shown = np.arange(size), self.met, np.arange(size)
        if self._within:
            by = [key for key in self._groups.keys if key not in self._within]
            batch = codes_of(self._groups.key_table, by)
            absent, beside = self._absent(batch, require_room)
            order = np.argsort(np.append(batch, np.append(batch, size)[beside]), kind="stable")
            group = np.append(group, np.full(len(absent), size))[order]
            segment, shown = np.append(segment, absent)[order], np.append(shown, beside)[order]
        vanished = pl.Series(segment).set(pl.Series(group < size), None)
        return ResultRows(group, segment, pl.Series(shown).replace(size, None), vanished)

    def _absent(self, batch: Ints, require_room: Callable[[int], None]) -> tuple[Ints, Ints]:
        """The segments that each batch of `by` lacks, with one of the groups of that batch."""
        size, n_segments = len(self.met), len(self.keys)
        firsts = np.unique(batch, return_index=True)[1]
        is_nested = len(firsts) == size and len(np.unique(self.met)) != 1
        if is_nested:
            # Each batch lies in one segment, as a shop does in its region, so no other is missed.
            batch, firsts = np.zeros(size, np.int64), np.array([size])
        require_room(len(firsts) * n_segments)
        is_absent = np.ones((n_segments + 1, len(firsts)), np.bool_)
        is_absent[self.met, batch] = False
        segment, lacking = np.nonzero(is_absent[:-1])
        return segment, firsts[lacking]
