"""How often each resample draws each row."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from frame_metrics._core.arrays import Array, Floats, Ints
from frame_metrics._kernels.jit import read_only
from frame_metrics._kernels.threads import in_threads, spans

# A kernel's sums for this many resamples stay in the processor's first cache.
MOST_LANES = 512
# The most made-up rows that a group can have.
SPARE_ROWS = 16
# An end of a 95% interval allows for 3.7 rows of a kind never seen, so a score is tried with 4.
SPARE_COPIES = 4


class Draws:
    """Each resample draws each unit a Poisson(1) number of times.

    A unit reads its draws from one shuffled pool, starting at a random offset. The pool is 64 times
    as long as that stretch, so the overlap of stretches adds under 2% to the Monte Carlo variance.
    The pool ends in zeros, from which made-up rows read, so that no resample draws them.
    """

    def __init__(self, resamples: int, seed: int, most_units: int) -> None:
        random, size = np.random.default_rng(seed), 64 * max(resamples, 1024)
        chances = np.cumsum([math.exp(-1) / math.factorial(k) for k in range(12)])
        times = np.diff(np.round(chances * size).astype(np.int64), prepend=0)
        pool = random.permutation(np.repeat(np.arange(len(times), dtype=np.uint8), times))
        stretch = max(resamples, SPARE_ROWS + 1)
        self._first_zero = len(pool) + stretch
        zeros = np.zeros(SPARE_ROWS + stretch, np.uint8)
        self._pool = np.concatenate([pool, pool[:stretch], zeros])
        self.offsets: Ints = (random.random(most_units) * len(pool)).astype(np.int64)

    def spare_offsets(self, places: Ints) -> Ints:
        """The offsets of made-up rows, from their places in their groups."""
        return self._first_zero + SPARE_ROWS - 1 - places

    def one_spare_at_a_time(self, copies: int) -> Self:
        """Draws that take every real row once. Resample k + 1 adds the made-up row in place k."""
        draws = copy.copy(self)
        draws._pool = np.zeros_like(self._pool)
        draws._pool[: self._first_zero] = 1
        draws._pool[self._first_zero + SPARE_ROWS] = copies
        return draws

    def times(self, offsets: Ints, resamples: range) -> Array:
        """How often each resample draws each row."""
        times = np.empty((len(resamples), len(offsets)), np.uint8)
        for lane, resample in enumerate(resamples):
            self._pool[resample:].take(offsets, out=times[lane], mode="clip")
        return times

    def run(
        self,
        kernel: Callable[..., None],
        resamples: range,
        runs: DrawnRuns,
        results: int,
        *arguments: Any,
    ) -> Floats:
        """A kernel's results, each with a value for every run in the first resample, and so on."""

        def work(lanes: slice) -> Floats:
            out = np.empty((len(runs.ends) - 1, results, lanes.stop - lanes.start))
            pool = self._pool[resamples.start + lanes.start :]
            kernel(pool, read_only(runs.offsets), runs.ends, out, *arguments)
            return out.transpose(1, 2, 0)

        found = np.concatenate(in_threads(work, spans(len(resamples), MOST_LANES, 1)), axis=1)
        return found.reshape(results, -1)


class EachInTurn(Draws):
    """Resample k takes the unit in place k alone, or else every unit but that one."""

    def __init__(self, most_units: int, *, alone: bool) -> None:
        self._pool = np.full(2 * most_units + 1, not alone, np.uint8)
        self._pool[most_units] = alone
        self.offsets = most_units - np.arange(most_units)


@dataclass(frozen=True)
class DrawnRuns:
    """Sorted rows: each one's offset into the pool, and where each cell's or group's rows end."""

    offsets: Ints
    ends: Ints
