"""Rank the rows of overlapping windows without copying their columns for each window.

All rows are ranked together once. A row is then one small integer, its rank with its class as the
lowest bit, and a window's order is a sort of those.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from frame_metrics._core.arrays import Array, Ints, edges_of
from frame_metrics._engines.ranked.ordering import Order, falling_order
from frame_metrics._engines.ranked.scored_rows import ScoredRows
from frame_metrics._engines.regrouping import Regrouping
from frame_metrics._kernels.threads import in_threads

# Fewer rows in the average step of time do not repay a NumPy call for each.
LEAST_ROWS_A_STEP = 200
# The `rows` of a window's order are classes, so this tells which of them are positive.
IS_POSITIVE = np.array([False, True])


@dataclass(frozen=True)
class RankedByGroup:
    ranks: Array
    # Where each fine group's rows start, and where the last one's end.
    edges: Ints

    @classmethod
    def of(cls, scored: ScoredRows) -> RankedByGroup:
        kept = scored.only_used()
        assert kept.groups is not None
        order = falling_order(None, 1, kept.scores)
        keys = 2 * np.cumsum(order.starts_step[:-1]) + kept.positive[order.rows]
        keys += kept.groups[order.rows] << 32
        keys.sort()
        edges = np.searchsorted(keys, np.arange(kept.n_groups + 1) << 32)
        return cls(keys.astype(np.uint32), edges)

    def order_in(self, windows: Regrouping) -> Order:
        through = edges_of(np.diff(self.edges)[windows.order])
        sizes = np.zeros(windows.n_groups, np.int64)
        sizes[windows.group] = through[windows.stop] - through[windows.start]
        edges = edges_of(sizes)
        classes, starts_step = np.empty(edges[-1], np.uint8), np.ones(edges[-1] + 1, np.bool_)

        def fill(run: int) -> None:
            steps = windows.order[windows.start[run] : windows.stop[run]]
            ranks = np.concatenate([*map(self._of_group, steps)])
            ranks.sort()
            start, stop = edges[windows.group[run] :][:2]
            np.bitwise_and(ranks, 1, out=classes[start:stop], casting="unsafe")
            np.greater(ranks[1:] ^ ranks[:-1], 1, out=starts_step[start:stop][1:])

        in_threads(fill, range(len(windows.group)), "Ranking")
        return Order(classes, edges, starts_step)

    def _of_group(self, group: int) -> Array:
        return self.ranks[self.edges[group] : self.edges[group + 1]]
