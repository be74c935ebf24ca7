"""Deal rows into parts: the folds of a cross-validation, or a training and a test set."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from frame_metrics._core.arrays import Ints
from frame_metrics._core.progress import track
from frame_metrics._engines.ranked.ordering import falling_order

# Cutting a sequence of groups misses a part's size by up to one group. If a group can be more
# than this share of a part, the groups are placed one by one instead, which is slower.
TOLERATED_MISS = 0.01


@dataclass(frozen=True)
class Dealer:
    """Gives each row a part. Without a seed, it keeps to the order of the rows or groups."""

    # A part for each position in a list of all rows. Any stretch of it has the parts in proportion.
    pattern: Ints
    seed: tuple[int, int] | None

    def rows(self, strata: Ints | None) -> Ints:
        order = self._order(len(self.pattern))
        if strata is None:
            dealt = np.sort(self.pattern)
        else:
            ranks = by_first_appearance(strata[order])
            # NumPy sorts the narrowest integers in linear time.
            order = order[np.argsort(ranks.astype(np.min_scalar_type(ranks.max())), kind="stable")]
            stretches = np.split(self.pattern, np.bincount(ranks).cumsum()[:-1])
            dealt = np.concatenate([*map(np.sort, stretches)])
        parts = np.empty_like(dealt)
        parts[order] = dealt
        return parts

    def groups(self, groups: Ints, strata: Ints | None) -> Ints:
        """There must be at least as many groups as parts."""
        sizes, targets = np.bincount(groups), np.bincount(self.pattern)
        order = self._order(len(sizes))
        is_lumpy = self.seed is not None and sizes.max() > TOLERATED_MISS * targets.min()
        if strata is None and not is_lumpy:
            parts = np.empty(len(sizes), np.int64)
            parts[order] = _cut(sizes[order], targets)
            return parts[groups]
        # Large groups go first, but those of a like size stay shuffled, so that seeds differ.
        order = order[np.argsort(-np.frexp(sizes[order])[1], kind="stable")]
        strata = np.zeros_like(groups) if strata is None else by_first_appearance(strata)
        return _place(order, groups, strata, targets)[groups]

    def _order(self, length: int) -> Ints:
        if self.seed is None:
            return np.arange(length)
        # NumPy keeps this stream the same in every version, which it does not for shuffling.
        draws = np.random.PCG64(self.seed).random_raw(length)
        # With these bits flipped, they fall as signed integers where they rose as unsigned ones.
        return falling_order(None, 1, draws.view(np.int64) ^ np.iinfo(np.int64).max).rows


def by_first_appearance(codes: Ints) -> Ints:
    first = np.full(codes.max() + 1, len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    return np.argsort(np.argsort(first))[codes]


def _cut(sizes: Ints, targets: Ints) -> Ints:
    """Cut a sequence of groups as near to the targets as they allow. No part stays empty."""
    place = np.arange(len(sizes))
    parts = np.searchsorted(np.cumsum(targets), np.cumsum(sizes) - sizes / 2)
    parts[0] = 0
    unbroken = place + np.minimum.accumulate(parts - place)
    return np.maximum(unbroken, place + len(targets) - len(sizes))


def _place(order: Ints, groups: Ints, strata: Ints, targets: Ints) -> Ints:
    """Put each group in turn where it least upsets the parts' shares of the strata."""
    totals = np.bincount(strata)
    cells, counts = np.unique(groups * len(totals) + strata, return_counts=True)
    cell_groups, cell_strata = np.divmod(cells, len(totals))
    bounds = np.searchsorted(cell_groups, np.arange(len(order) + 1))
    shares = counts / totals[cell_strata]
    held, filled = np.zeros((len(totals), len(targets))), np.zeros(len(targets))
    parts = np.empty(len(order), np.int64)
    for done, group in enumerate(track(order, len(order), "splitting")):
        span = slice(bounds[group], bounds[group + 1])
        # How much each part's sum of squared shares would grow, relative to its size.
        upset = shares[span] @ (2 * held[cell_strata[span]] + shares[span, None]) / targets
        # The last groups must go to the parts that are still empty.
        if len(order) - done <= len(targets) - np.count_nonzero(filled):
            upset[filled > 0] = np.inf
        part = parts[group] = np.lexsort((filled / targets, upset))[0]
        held[cell_strata[span], part] += shares[span]
        filled[part] += counts[span].sum()
    return parts
