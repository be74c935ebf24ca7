"""Blocks of neighbouring times: the rules on the times, and how long a block must be."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from frame_metrics._analysis.intervals.units import FEWEST_UNITS, Units
from frame_metrics._analysis.time_order import with_times_read
from frame_metrics._core.arrays import Floats, Ints
from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import Inputs

# Dependence is measured among at most this many runs of times. Shorter runs would let the noise of
# single rows hide it, and longer ones would be too few to measure it.
MOST_RUNS = 64
# More blocks would narrow a 95% interval by under 3%, and overlook more of a faint, slow drift.
MOST_BLOCKS = 50
# Blocks are made long enough to miss only this share of the variance, if enough of them remain.
MISSED_VARIANCE = 0.1
# A trend has a correlation of 1, for which no widening would be enough.
MOST_CORRELATION = 0.95


@dataclass(frozen=True)
class RowsInTime:
    """The rows with their times read. As a summary, that is done once for all models."""

    order_by: tuple[Column, ...]

    def compute(self, evaluation: Evaluation) -> Rows:
        return with_times_read(evaluation.rows("the bootstrap"), self.order_by)


def require_times(rows: Rows, inputs: Inputs, order_by: Sequence[Column]) -> None:
    """To drop a row without a time would make the score depend on how its interval is found."""
    for time in order_by:
        if rows.values(inputs.used & ~time.present).any():
            raise MetricsError(
                f"{time} has missing values, which have no place in time. Filter them out."
            )


def of_length(times: Units, length: int) -> Units:
    """Blocks of `length` times. A group's last block has what is left."""
    return times.joined(times.place // min(length, len(times.rows) + 1))


def short_runs(times: Units) -> Units:
    """The runs of times between which dependence is measured."""
    length = -(-times.count // MOST_RUNS)
    return times.joined(times.place // length[times.group])


@np.errstate(all="ignore")
def neighbour_correlation(left_out: Floats, n_runs: Ints) -> Floats:
    """For each group, how alike neighbouring runs are in what they do to a score.

    `left_out` has a row for each group, with its score without each of its runs in turn.
    """
    is_known = np.isfinite(left_out) & (np.arange(left_out.shape[1]) < n_runs[:, None])
    mean = np.where(is_known, left_out, 0).sum(axis=1) / is_known.sum(axis=1)
    effects = np.where(is_known, left_out - mean[:, None], 0)
    # Rescaled, or the squares of very large or very small scores would leave the range of floats.
    effects /= np.abs(effects).max(axis=1, keepdims=True)
    seen = (effects[:, 1:] * effects[:, :-1]).sum(axis=1) / (effects**2).sum(axis=1)
    # A short series shows less correlation than it has, by about this much.
    unbiased = seen + (1 + 4 * seen) / n_runs
    return np.clip(np.nan_to_num(unbiased), 0, MOST_CORRELATION)


def block_count(n_times: Ints, n_runs: Ints, correlation: Floats) -> Ints:
    """For each group, how many even blocks suit the correlation of its neighbouring runs."""
    wanted = n_runs * MISSED_VARIANCE / np.maximum(_memory(correlation), 1e-9)
    # Chance can hide a correlation, so a block has at least the cube root of the number of times.
    most = np.minimum(np.cbrt(n_times) ** 2, MOST_BLOCKS)
    n_blocks = np.maximum(np.minimum(wanted, most).round(), FEWEST_UNITS).astype(np.int64)
    return np.minimum(n_blocks, n_times)


def fitted(times: Units, n_runs: Ints, correlation: Floats) -> tuple[Units, Floats]:
    """Even blocks that suit each group's correlation, and the factor by which to widen its ends."""
    n_blocks = block_count(times.count, n_runs, correlation)
    blocks = times.joined(times.place * n_blocks[times.group] // times.count[times.group])
    return blocks, _widening(correlation, n_runs, n_blocks)


def _memory(correlation: Floats) -> Floats:
    """Blocks of b runs miss about `memory / b` of the variance: the part that crosses their edges.

    The runs are taken to be an AR(1) series.
    """
    return 2 * correlation / (1 - correlation**2)


@np.errstate(all="ignore")
def _widening(correlation: Floats, n_runs: Ints, n_blocks: Ints) -> Floats:
    """The true standard error of an AR(1) series' mean, over the one that its blocks show."""

    def share_within(length: Floats | Ints) -> Floats:
        return 1 - _memory(correlation) * (1 - correlation**length) / length

    of_block, of_all = share_within(n_runs / n_blocks), share_within(n_runs)
    # The blocks' spread is measured around their mean, so it lacks the variance of that mean.
    shown = (n_blocks * of_block - of_all) / (n_blocks - 1)
    return np.where(correlation > 0, np.sqrt(of_all / shown), 1.0)
