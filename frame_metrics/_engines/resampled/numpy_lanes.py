"""What `kernels.aggregate` does, in NumPy."""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from frame_metrics._core.arrays import Array, Floats, Ints
from frame_metrics._engines.resampled.kernels import GREATEST, LEAST, SUM

# The draws of so many rows times lanes stay in the processor's cache.
BLOCK_DRAWS = 1 << 16
_MERGE: dict[int, np.ufunc] = {SUM: np.add, LEAST: np.fmin, GREATEST: np.fmax}


@np.errstate(all="ignore")
def aggregate(
    pool: Array, offsets: Ints, ends: Ints, out: Array, values: Floats, kind: int
) -> None:
    found, merge = out[:, 0], _MERGE[kind]
    found[:] = 0.0 if kind == SUM else np.nan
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
