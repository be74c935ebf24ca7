"""Walk sorted rows once, and carry many resamples side by side in the lanes of a vector.

Lane b draws a row `pool[offset + b]` times, so no row's draws are ever stored. Each kernel takes
runs of rows, one for each cell or group, and fills `out[run]` with a value for each lane.
"""

from __future__ import annotations

import numpy as np

from frame_metrics._core.arrays import Array, Floats, Ints
from frame_metrics._kernels.jit import lean_kernel

SUM, LEAST, GREATEST = range(3)


@lean_kernel("contract")
def add_drawn(sums: Floats, draws: Array, value: float) -> None:
    for lane in range(len(sums)):
        sums[lane] += value * draws[lane]


@lean_kernel("contract")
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
