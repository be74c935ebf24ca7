"""Blocks of neighbouring times: how long they must be, and how far they let an interval reach."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from frame_metrics._analysis.intervals.spread import DOWN, ROUNDING, UP, Sides
from frame_metrics._analysis.intervals.units import FEWEST_UNITS, Units
from frame_metrics._analysis.time_order import with_times_read
from frame_metrics._core.arrays import Array, Floats, Ints, Mask
from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError
from frame_metrics._core.weights import effective_size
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
# A random walk has a correlation of 1, for which no widening would be enough.
MOST_CORRELATION = 0.95
# By how much one, two or three changes must raise twice the log likelihood of the runs as an AR(1)
# series, to count as clear. With less, lasting luck passes for a change and coverage falls.
CLEAR_CHANGES = 30, 45, 60
# A change that rests on fewer runs may be a burst of noise that happens to fall on one side.
FEWEST_IN_A_CHANGE = 8
# With a smaller share of the blocks on one side of the whole score, they set that side no limit.
# The score may then rest on rare events, or come out differently in small samples.
FEWEST_ON_A_SIDE = 0.2
# All the stretches of this many groups stay in the processor's cache.
GROUPS_AT_ONCE = 16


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
    effects, _ = _effects(left_out, n_runs)
    seen = _lag_one(effects)
    # A short series shows less correlation than it has, by about this much.
    unbiased = seen + (1 + 4 * seen) / n_runs
    return np.clip(np.nan_to_num(unbiased), 0, MOST_CORRELATION)


@np.errstate(all="ignore")
def without_changes(left_out: Floats, n_runs: Ints) -> Floats:
    """The runs' effects on each group's score, less any clear trends, steps and stretches.

    Such a change makes neighbours alike, but it is not luck that lasts. Taken for that, it would
    widen an interval the more, the clearer it is.
    """
    rest, is_known = _effects(left_out, n_runs)
    changes: list[Floats] = []

    def new_part(shape: Array) -> Floats:
        """What a shape adds to the changes so far. To fit that part is to fit them all at once."""
        part = reduce(_less, changes, _effects(np.where(is_known, shape, np.nan), n_runs)[0])
        # Two long stretches may differ by only a short one.
        n_bearing = effective_size((part**2).sum(axis=1), (part**4).sum(axis=1))
        return np.where(n_bearing[:, None] >= FEWEST_IN_A_CHANGE, part, 0)

    kept, least = rest, _unpredicted(rest)
    # One change can hide another, so the search goes on after one that is not clear by itself.
    for needed in CLEAR_CHANGES:
        trend = new_part(np.arange(rest.shape[1]))
        stretch = new_part(_oddest_stretch(rest, is_known))
        is_stretch = _unpredicted(_less(rest, stretch)) < _unpredicted(_less(rest, trend))
        changes.append(np.where(is_stretch[:, None], stretch, trend))
        rest = _less(rest, changes[-1])
        cost = _unpredicted(rest) * np.exp(needed / n_runs)
        kept, least = np.where((cost < least)[:, None], rest, kept), np.fmin(cost, least)
    return np.where(is_known, kept, np.nan)


def _effects(values: Floats, n_runs: Ints) -> tuple[Floats, Mask]:
    """Each group's values around their mean, and which are known. The others are 0."""
    is_known = np.isfinite(values) & (np.arange(values.shape[1]) < n_runs[:, None])
    mean = np.where(is_known, values, 0).sum(axis=1) / is_known.sum(axis=1)
    effects = np.where(is_known, values - mean[:, None], 0)
    # Rescaled, or the squares of very large or very small scores would leave the range of floats.
    return effects / np.abs(effects).max(axis=1, keepdims=True), is_known


def _less(effects: Floats, shape: Floats) -> Floats:
    """What is left of each group's effects after the best multiple of a shape, if it has any."""
    squares = (shape**2).sum(axis=1, keepdims=True)
    size = (effects * shape).sum(axis=1, keepdims=True) / squares
    return np.where(squares > ROUNDING, effects - size * shape, effects)


def _lag_one(effects: Floats) -> Floats:
    return (effects[:, 1:] * effects[:, :-1]).sum(axis=1) / (effects**2).sum(axis=1)


def _unpredicted(effects: Floats) -> Floats:
    """The sum of squares that is left when each run is predicted from the one before."""
    return (effects**2).sum(axis=1) * (1 - np.nan_to_num(_lag_one(effects)) ** 2)


def _oddest_stretch(effects: Floats, is_known: Mask) -> Mask:
    """The consecutive runs that differ most from the rest. A step is a stretch at either end."""
    sums, counts = (np.pad(part.cumsum(axis=1), ((0, 0), (1, 0))) for part in (effects, is_known))
    place = np.arange(effects.shape[1])
    # Every stretch, the shortest first.
    length, start = np.nonzero(np.add.outer(place, place) <= len(place))
    stop, oddest = start + length, np.zeros_like(is_known)
    for first in range(0, len(effects), GROUPS_AT_ONCE):
        some = slice(first, first + GROUPS_AT_ONCE)
        total, inside = (
            part[some].take(stop, axis=1) - part[some].take(start, axis=1)
            for part in (sums, counts)
        )
        outside = counts[some, -1:] - inside
        is_long = np.minimum(inside, outside) >= FEWEST_IN_A_CHANGE
        explained = np.where(is_long, total**2 / (inside * outside), 0)
        # If nothing is explained, this is the first stretch, which is empty.
        best = np.where(explained > 0, explained, 0).argmax(axis=1)[:, None]
        oddest[some] = (start[best] <= place) & (place < stop[best])
    return oddest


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


@np.errstate(invalid="ignore")
def room(estimate: Floats, scores: Floats, is_error_size: bool) -> Sides:
    """How far each group's lowest block lies below its estimate, and its highest block above.

    `scores` has a row for each group, with the score of each block alone. Where the blocks set no
    limit, the distance is infinite.
    """
    beyond = np.multiply.outer([DOWN, UP], scores - estimate[:, None])
    n_beyond = np.count_nonzero(beyond > ROUNDING * np.abs(estimate[:, None]), axis=2)
    n_known = np.count_nonzero(~np.isnan(scores), axis=1)
    # The size of all errors lies among those of the blocks, however few are on one side.
    fewest = 1 if is_error_size else FEWEST_ON_A_SIDE * n_known
    is_limited = (n_known >= FEWEST_UNITS) & (n_beyond >= fewest)
    return np.where(is_limited, np.fmax.reduce(beyond, axis=2), np.inf)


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
