"""Which rows have which tags, as sparse arrays in memory. A mention is one tag in one row."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats, Ints, Mask, sum_by
from frame_metrics._engines.factorize import combine_codes
from frame_metrics._engines.rows import Rows

# With at most this many tags, a dense matrix of flags is small enough, and saves a sort.
MOST_DENSE_TAGS = 64


class NamedTags(NamedTuple):
    """The mentions in the truth, or those in the prediction. A row may name a tag twice."""

    row: Ints
    tag: Ints


@dataclass(frozen=True)
class Entries:
    """One for each tag that a row has, in its truth, its prediction or both."""

    row: Ints
    tag: Ints
    # Which of them are true positives, false positives and false negatives.
    outcomes: tuple[Mask, Mask, Mask]


@dataclass(frozen=True)
class Mentions:
    """The mentions in the used rows. A tag is a place in `tags`."""

    true: NamedTags
    predicted: NamedTags
    tags: pl.Series

    @cached_property
    def entries(self) -> Entries:
        # Sorting by row, tag and side puts a row's mentions of a tag together, the truth's first.
        bits, sides = len(self.tags).bit_length(), enumerate((self.true, self.predicted))
        keys = np.concatenate([(row << bits | tag) << 1 | side for side, (row, tag) in sides])
        keys.sort()
        pairs, is_prediction = keys >> 1, (keys & 1).astype(np.bool_)
        is_edge = np.ones(len(keys) + 1, np.bool_)
        np.not_equal(pairs[1:], pairs[:-1], out=is_edge[1:-1])
        edges = np.flatnonzero(is_edge)
        first, last = edges[:-1], edges[1:] - 1
        pairs, outcomes = pairs[first], _outcomes(~is_prediction[first], is_prediction[last])
        return Entries(pairs >> bits, pairs & ((1 << bits) - 1), outcomes)

    def totals(self, rows: Rows, weight: Floats | None) -> tuple[Ints, Ints, list[Floats]]:
        """The group, the tag, and the tp, fp and fn, of each tag that occurs in a group."""
        n_tags = len(self.tags)
        if rows.n_groups == 1 and n_tags <= MOST_DENSE_TAGS:
            flags = (self._flags(side, rows.length) for side in (self.true, self.predicted))
            counts = [
                np.array([_weight_of(of_tag, weight) for of_tag in outcome], np.float64)
                for outcome in _outcomes(*flags)
            ]
            return np.zeros(n_tags, np.int64), np.arange(n_tags), counts
        entries = self.entries
        parts = [(rows.group_codes[entries.row], rows.n_groups), (entries.tag, n_tags)]
        cell, (group, tag) = combine_codes(parts)
        amount = 1.0 if weight is None else weight[entries.row]
        counts = [sum_by(cell, outcome * amount, len(tag)) for outcome in entries.outcomes]
        return group, tag, counts

    def _flags(self, side: NamedTags, n_rows: int) -> Mask:
        flags = np.zeros((len(self.tags), n_rows), np.bool_)
        flags.ravel()[side.tag * n_rows + side.row] = True
        return flags


def _outcomes(is_true: Mask, is_predicted: Mask) -> tuple[Mask, Mask, Mask]:
    return is_true & is_predicted, is_predicted > is_true, is_true > is_predicted


def _weight_of(chosen: Mask, weight: Floats | None) -> float:
    return float(np.count_nonzero(chosen) if weight is None else weight[chosen].sum())
