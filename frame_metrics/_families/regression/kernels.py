"""Find the value at which a share of each resample's weight is reached."""

from __future__ import annotations

import numpy as np

from frame_metrics._core.arrays import Array, Floats, Ints
from frame_metrics._engines.resampled.kernels import add_drawn
from frame_metrics._kernels.jit import kernel


@kernel
def split_resamples(
    pool: Array,
    offsets: Ints,
    ends: Ints,
    out: Array,
    values: Floats,
    weights: Floats,
    share: float,
) -> None:
    """In each resample, find the highest value with at most `share` of the weight below it.

    That is the first of a run's three results in `out`. The other two are working space. Values
    fall within a run.
    """
    for run in range(len(ends) - 1):
        out[run] = 0.0
        found, below, everything = out[run, 0], out[run, 1], out[run, 2]
        found[:] = np.nan
        for row in range(ends[run], ends[run + 1]):
            add_drawn(everything, pool[offsets[row] :], weights[row])
        for row in range(ends[run + 1] - 1, ends[run] - 1, -1):
            draws, weight, value = pool[offsets[row] :], weights[row], values[row]
            for lane in range(len(found)):
                is_candidate = (draws[lane] > 0) & (below[lane] <= share * everything[lane])
                found[lane] = value if is_candidate else found[lane]
                below[lane] += weight * draws[lane]
