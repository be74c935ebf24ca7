"""A weighted quantile of a row term in each group."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from frame_metrics._core.arrays import Floats, Ints, reduce_runs, scattered, sum_by
from frame_metrics._core.terms import ALWAYS, Term
from frame_metrics._engines.ranked.scored_rows import ScoredRows
from frame_metrics._engines.ranked.steps import Steps, Stretch
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.evaluation import Evaluation, SummaryOfRows
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._evaluation.scored import scored_rows
from frame_metrics._kernels import threads

# In smaller groups, a sample rules out too few rows to repay it.
LEAST_ROWS_A_GROUP = 30_000
# A quantile lies outside bounds this wide in about one group of 150,000.
STANDARD_ERRORS = 4.5


@dataclass(frozen=True)
class QuantileOf(SummaryOfRows):
    """The value that splits the weight at `share`. Between two values, it is their midpoint."""

    inputs: Inputs
    value: Term
    share: float

    @property
    def shares(self) -> tuple[float, float]:
        """Just below and just above `share`. The quantile is midway between their values."""
        # The slack is for weights like 0.1, whose running sum misses an exact split by a rounding.
        return self.share * (1 - 1e-12), self.share * (1 + 1e-12)

    def compute(self, evaluation: Evaluation) -> Floats:
        lower, upper = _splitting(self.scored(evaluation.rows("a quantile")), self.shares)
        return lower / 2 + upper / 2

    def scored(self, rows: Rows) -> ScoredRows:
        """The values as a ranking in which every row is positive."""
        return scored_rows(rows, self.inputs, ALWAYS, self.value)


def _splitting(scored: ScoredRows, shares: tuple[float, float]) -> Floats:
    """For each share and group, the highest value with at most that share of the weight below."""
    by_group = np.repeat(np.array(shares)[:, None], scored.n_groups, axis=1)
    if len(scored.scores) >= max(LEAST_ROWS_A_GROUP * scored.n_groups, threads.BLOCK_ROWS):
        found = _by_sorting(_narrowed(scored, shares[0]), by_group)
        # An infinite answer may be a stand-in, where the sample misled.
        if not np.isinf(found).any():
            return found
    return _by_sorting(scored.only_used(), by_group)


def _narrowed(scored: ScoredRows, share: float) -> ScoredRows:
    """Only the rows near each group's quantile. One infinite row stands for each side's others."""
    n_groups, (low, high) = scored.n_groups, _bounds(scored, share)

    def narrow(block: slice) -> tuple[Ints, Floats]:
        values = scored.scores[block]
        groups = 0 if scored.groups is None else scored.groups[block]
        # 0 is below the bounds, 1 within them, 2 above them, and 3 not used.
        side = (values >= low.take(groups)).view(np.uint8) + (values > high.take(groups))
        if scored.used is not None:
            side |= ~scored.used[block] * np.uint8(3)
        weights = None if scored.weights is None else scored.weights[block]
        cells = np.add(groups * 4, side, dtype=np.int64)
        return np.flatnonzero(side == 1) + block.start, sum_by(cells, weights, 4 * n_groups)

    places, sums = zip(*threads.in_blocks(narrow, len(scored.scores)), strict=True)
    near = scored.take(np.concatenate(places))
    outside = np.sum(sums, axis=0).reshape(-1, 4)[:, [0, 2]].ravel()
    ends = np.flatnonzero(outside)
    return ScoredRows(
        None if near.groups is None else np.append(near.groups, ends // 2),
        n_groups,
        np.ones(len(near.scores) + len(ends), np.bool_),
        np.append(near.scores, np.where(ends % 2, np.inf, -np.inf)),
        np.append(
            np.ones(len(near.scores)) if near.weights is None else near.weights, outside[ends]
        ),
        used=None,
    )


def _bounds(scored: ScoredRows, share: float) -> tuple[Floats, Floats]:
    """Two values between which each group's quantile almost surely lies, judged by a sample."""
    length = len(scored.scores)
    size = min(int(length * (length / scored.n_groups) ** (-1 / 3)), length // 8)
    sample = scored.take(scattered(size, length)).only_used()
    groups = np.zeros(len(sample.scores), np.int64) if sample.groups is None else sample.groups
    weights = np.ones(len(groups)) if sample.weights is None else sample.weights
    with np.errstate(all="ignore"):
        portions = weights / sum_by(groups, weights, scored.n_groups)[groups]
        # One over the effective number of rows.
        roughness = sum_by(groups, portions**2, scored.n_groups)
    margin = STANDARD_ERRORS * (np.sqrt(share * (1 - share) * roughness) + roughness)
    shares = np.array([share - margin, share + margin])
    low, high = _by_sorting(sample, shares.clip(0, 1))
    is_blind = np.isnan(low)
    return (
        np.where(is_blind | (shares[0] <= 0), -np.inf, low),
        np.where(is_blind | (shares[1] >= 1), np.inf, high),
    )


def _by_sorting(scored: ScoredRows, shares: Floats) -> Floats:
    """`shares` has two rows, with a share for each group."""
    if scored.weights is not None:
        return splitting_steps(scored.steps(), shares)
    order, found = scored.order(), np.full(shares.shape, np.nan)
    sizes = np.diff(order.group_edges)
    filled = np.flatnonzero(sizes)
    below = np.minimum((shares * sizes).astype(np.int64), sizes - 1)[:, filled]
    found[:, filled] = scored.scores[order.rows[order.group_edges[filled + 1] - 1 - below]]
    return found + 0.0


def splitting_steps(steps: Steps, shares: Floats) -> Floats:
    """The same from steps, in which every row counts as positive."""
    found = np.full((2, len(steps.positives)), np.nan)

    def highest(stretch: Stretch) -> Floats:
        below, values = stretch.hits.below(), []
        for room in shares * steps.positives:
            too_high = reduce_runs(np.add, below > stretch.of_steps(room), stretch.edges)
            step = stretch.edges[:-1] + too_high
            scores = steps.scores[stretch.rows.take(step, mode="clip")]
            values.append(np.where(step < stretch.edges[1:], scores, np.nan))
        return np.array(values)

    for stretch, values in steps.with_each(highest):
        found[:, stretch.groups] = np.fmax(found[:, stretch.groups], values)
    return found + 0.0
