"""Walk sorted rows once, and carry many resamples side by side in the lanes of a vector.

Lane b draws a row `pool[offset + b]` times, so no row's draws are ever stored. Each kernel takes
runs of rows, one for each cell or group, and fills `out[run]` with a value for each lane.
"""

from __future__ import annotations

import numpy as np

from frame_metrics._arrays import Array, Floats, Ints, Mask
from frame_metrics._kernels.jit import lean_kernel

SUM, LEAST, GREATEST = range(3)
CONCORDANT, PRECISION_SUM, GAP = range(3)


@lean_kernel("contract")
def _add(sums: Floats, draws: Array, value: float) -> None:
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
                    _add(found, draws, value)
            elif value == value:
                for lane in range(len(found)):
                    stays = (draws[lane] == 0) | (sign * found[lane] <= sign * value)
                    found[lane] = found[lane] if stays else value


@lean_kernel("contract")
def rank(
    pool: Array,
    offsets: Ints,
    ends: Ints,
    out: Array,
    scores: Floats,
    weights: Floats,
    positive: Mask,
    kind: int,
) -> None:
    """Five results: one total of a ranking, positives, negatives, and two for working.

    Scores fall within a run, and among equal ones the positives come first.
    """
    for run in range(len(ends) - 1):
        out[run] = 0.0
        found, tp, fp = out[run, 0], out[run, 1], out[run, 2]
        positives, negatives = out[run, 3], out[run, 4]
        start, last = ends[run], ends[run + 1]
        if kind == GAP:
            for row in range(start, last):
                _add(positives if positive[row] else negatives, pool[offsets[row] :], weights[row])
        while start < last:
            middle = stop = start
            while stop < last and scores[stop] == scores[start]:
                middle += positive[stop]
                stop += 1
            # A tie counts half, so half of each tied positive is added after the negatives.
            is_halved = kind == CONCORDANT and middle < stop
            for row in range(start, middle):
                _add(tp, pool[offsets[row] :], weights[row] / 2 if is_halved else weights[row])
            for row in range(middle, stop):
                draws, weight = pool[offsets[row] :], weights[row]
                if kind == CONCORDANT:
                    for lane in range(len(found)):
                        fp[lane] += weight * draws[lane]
                        found[lane] += weight * draws[lane] * tp[lane]
                else:
                    _add(fp, draws, weight)
            for row in range(start, middle):
                draws, weight = pool[offsets[row] :], weights[row]
                if is_halved:
                    _add(tp, draws, weight / 2)
                elif kind == PRECISION_SUM:
                    for lane in range(len(found)):
                        precision = tp[lane] / max(tp[lane] + fp[lane], 1e-300)
                        found[lane] += weight * draws[lane] * precision
            if kind == GAP:
                for lane in range(len(found)):
                    gap = abs(tp[lane] * negatives[lane] - fp[lane] * positives[lane])
                    found[lane] = max(found[lane], gap)
            start = stop


@lean_kernel()
def split(
    pool: Array,
    offsets: Ints,
    ends: Ints,
    out: Array,
    values: Floats,
    weights: Floats,
    share: float,
) -> None:
    """Three results: the highest value with at most `share` of the weight below, two for working.

    Values rise within a run.
    """
    for run in range(len(ends) - 1):
        out[run] = 0.0
        found, below, everything = out[run, 0], out[run, 1], out[run, 2]
        found[:] = np.nan
        for row in range(ends[run], ends[run + 1]):
            _add(everything, pool[offsets[row] :], weights[row])
        for row in range(ends[run], ends[run + 1]):
            draws, weight, value = pool[offsets[row] :], weights[row], values[row]
            for lane in range(len(found)):
                is_candidate = (draws[lane] > 0) & (below[lane] <= share * everything[lane])
                found[lane] = value if is_candidate else found[lane]
                below[lane] += weight * draws[lane]
