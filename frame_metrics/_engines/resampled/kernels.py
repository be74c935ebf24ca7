"""Walk sorted rows once, and carry many resamples side by side in the lanes of a vector.

Lane b draws a row `pool[offset + b]` times, so no row's draws are ever stored. Each kernel takes
runs of rows, one for each cell or group, and fills `out[run]` with a value for each lane.
"""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from frame_metrics._core.arrays import Array, Floats, Ints
from frame_metrics._engines.numpy_terms import EMPTY, MERGE
from frame_metrics._kernels.jit import relaxed_kernel

KINDS = ("sum", "min", "max")
SUM, LEAST, GREATEST = range(3)
# The draws of this many rows times lanes stay in the processor's cache.
BLOCK_DRAWS = 1 << 16


@relaxed_kernel("contract")
def add_drawn(sums: Floats, draws: Array, value: float) -> None:
    for lane in range(len(sums)):
        sums[lane] += value * draws[lane]


@relaxed_kernel("contract")
def aggregate(
    pool: Array, offsets: Ints, ends: Ints, out: Array, values: Floats, kind: int
) -> None:
    """One result. A NaN value is no candidate for an extreme, which is NaN if none is drawn."""
    for run in range(len(ends) - 1):
        found = out[run, 0]
        found[:] = 0.0 if kind == SUM else np.nan
        sign = 1.0 if kind == LEAST else -1.0
        for row in range(ends[run], ends[run + 1]):
            draws, value = pool[offsets[row] :], values[row]
            if kind == SUM:
                if value != 0:
                    add_drawn(found, draws, value)
            elif value == value:
                for lane in range(len(found)):
                    stays = (draws[lane] == 0) | (sign * found[lane] <= sign * value)
                    found[lane] = found[lane] if stays else value


@np.errstate(all="ignore")
def aggregate_in_numpy(
    pool: Array, offsets: Ints, ends: Ints, out: Array, values: Floats, kind: int
) -> None:
    found, merge = out[:, 0], MERGE[KINDS[kind]]
    found[:] = EMPTY[KINDS[kind]]
    draws_from = sliding_window_view(pool, found.shape[1])
    counting = np.flatnonzero(values != 0 if kind == SUM else values == values)
    runs = np.searchsorted(ends, counting, side="right") - 1
    step = max(BLOCK_DRAWS // found.shape[1], 1)
    for start in range(0, len(counting), step):
        rows, run_of_row = counting[start : start + step], runs[start : start + step]
        draws, addends = draws_from[offsets[rows]], values[rows]
        if kind == SUM and run_of_row[0] == run_of_row[-1]:
            found[run_of_row[0]] += np.einsum("r,rl->l", addends, draws.astype(np.float64))
            continue
        drawn = (
            draws * addends[:, None] if kind == SUM else np.where(draws, addends[:, None], np.nan)
        )
        firsts = np.flatnonzero(np.diff(run_of_row, prepend=-1))
        touched = run_of_row[firsts]
        found[touched] = merge(found[touched], merge.reduceat(drawn, firsts))
