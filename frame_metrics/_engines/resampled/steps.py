"""The steps of a ranking in many resamples, from rows that are sorted only once."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from frame_metrics._core.arrays import Array, Floats, Ints, Mask
from frame_metrics._engines.ranked.ordering import falling_order
from frame_metrics._engines.ranked.scored_rows import ScoredRows
from frame_metrics._engines.ranked.steps import Steps
from frame_metrics._engines.resampled.draws import DrawnRuns
from frame_metrics._engines.resampled.engine import OFFSET, ResampledEngine
from frame_metrics._engines.rows import Rows
from frame_metrics._kernels import threads

R = TypeVar("R")


@dataclass(frozen=True)
class SortedRuns:
    """The used rows by group and by falling score. Among equal scores the positives come first."""

    runs: DrawnRuns
    scores: Floats
    weights: Floats
    positive: Mask
    # Whether each row starts a run of one group and one score.
    starts_step: Mask
    is_weighted: bool

    @classmethod
    def of(cls, scored: ScoredRows, engine: ResampledEngine) -> SortedRuns:
        assert scored.groups is not None
        positive, used = scored.positive, True if scored.used is None else scored.used
        # Equal scores stay in the order in which they come.
        rows = np.append(np.flatnonzero(used & positive), np.flatnonzero(used & ~positive))
        groups = scored.groups[rows] if scored.n_groups > 1 else None
        found = falling_order(groups, scored.n_groups, scored.scores[rows])
        order = rows[found.rows]
        # Class scores are stacked copies of the rows, so a place may lie beyond the last row.
        offsets = engine.original.columns[OFFSET].to_numpy().take(order, mode="wrap")
        return cls(
            DrawnRuns(offsets, found.group_edges),
            scored.scores[order],
            np.ones(len(order)) if scored.weights is None else scored.weights[order],
            positive[order],
            found.starts_step[:-1],
            is_weighted=scored.weights is not None,
        )

    def on_steps(self, engine: ResampledEngine, work: Callable[[Steps, slice], R]) -> list[R]:
        """Call `work` with the steps of a few resamples at a time, and the span of their groups.

        A resample only weighs the sorted rows anew, by how often it draws each.
        """
        n_groups, resamples = len(self.runs.ends) - 1, engine.resamples
        lanes = max(min(4 * threads.BLOCK_ROWS // max(len(self.scores), 1), len(resamples)), 1)
        firsts, tied = np.flatnonzero(self.starts_step), np.flatnonzero(~self.starts_step)
        weights = self.weights if self.is_weighted else np.int32(1)
        sides = np.array([self.positive * weights, ~self.positive * weights])
        of_firsts, of_tied = (
            (self.runs.offsets[rows], sides.take(rows, 1)) for rows in (firsts, tied)
        )

        def in_each_lane(steps: Ints) -> Ints:
            return (np.arange(lanes)[:, None] * len(firsts) + steps).ravel()

        step_of_tied = in_each_lane(tied - np.arange(1, len(tied) + 1))
        starts = in_each_lane(np.searchsorted(firsts, self.runs.ends[:-1]))
        scores = np.tile(self.scores[firsts], lanes)

        def of_lanes(first: int) -> R:
            some = resamples[first : first + lanes]

            def drawn_weights(offsets: Ints, sides: Array) -> list[Array]:
                times = engine.draws.times(offsets, some).astype(sides.dtype)
                return [(times * side).ravel() for side in sides]

            hits, misses = drawn_weights(*of_firsts)
            for side, more in zip((hits, misses), drawn_weights(*of_tied), strict=True):
                np.add.at(side, step_of_tied[: len(more)], more)
            drawn = np.flatnonzero(hits + misses > 0)
            hits, misses = hits.take(drawn, mode="clip"), misses.take(drawn, mode="clip")
            edges = np.append(np.searchsorted(drawn, starts[: len(some) * n_groups]), len(drawn))
            groups = slice(first * n_groups, (first + len(some)) * n_groups)
            return work(Steps.of_whole_groups(edges, hits, misses, drawn, scores), groups)

        return threads.in_threads(of_lanes, range(0, max(len(resamples), 1), lanes))


def sorted_runs(
    request: Hashable, score: Callable[[Rows], ScoredRows], engine: ResampledEngine
) -> SortedRuns:
    """The original rows as `score` reads them, sorted once for all the resamples of a request."""
    return engine.prepared(request, lambda: SortedRuns.of(score(engine.original), engine))
