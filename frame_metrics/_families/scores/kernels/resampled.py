"""A ranking in many resamples at once, in the manner of the resampled engine's kernel."""

from __future__ import annotations

from frame_metrics._core.arrays import Array, Floats, Ints, Mask
from frame_metrics._engines.resampled.kernels import add_drawn
from frame_metrics._kernels.jit import relaxed_kernel

CONCORDANT, PRECISION_SUM, GAP = range(3)


@relaxed_kernel("contract")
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
    """Five results a run: the total `kind`, the positives, the negatives, and two of scratch.

    Scores fall within a run, and among equal ones the positives come first.
    """
    for run in range(len(ends) - 1):
        out[run] = 0.0
        found, tp, fp = out[run, 0], out[run, 1], out[run, 2]
        positives, negatives = out[run, 3], out[run, 4]
        start, last = ends[run], ends[run + 1]
        if kind == GAP:
            for row in range(start, last):
                add_drawn(
                    positives if positive[row] else negatives, pool[offsets[row] :], weights[row]
                )
        while start < last:
            middle = stop = start
            while stop < last and scores[stop] == scores[start]:
                middle += positive[stop]
                stop += 1
            # A tie counts half, so half of each tied positive is added after the negatives.
            is_halved = kind == CONCORDANT and middle < stop
            for row in range(start, middle):
                add_drawn(tp, pool[offsets[row] :], weights[row] / 2 if is_halved else weights[row])
            for row in range(middle, stop):
                draws, weight = pool[offsets[row] :], weights[row]
                if kind == CONCORDANT:
                    for lane in range(len(found)):
                        fp[lane] += weight * draws[lane]
                        found[lane] += weight * draws[lane] * tp[lane]
                else:
                    add_drawn(fp, draws, weight)
            for row in range(start, middle):
                draws, weight = pool[offsets[row] :], weights[row]
                if is_halved:
                    add_drawn(tp, draws, weight / 2)
                elif kind == PRECISION_SUM:
                    for lane in range(len(found)):
                        precision = tp[lane] / max(tp[lane] + fp[lane], 1e-300)
                        found[lane] += weight * draws[lane] * precision
            if kind == GAP:
                for lane in range(len(found)):
                    gap = abs(tp[lane] * negatives[lane] - fp[lane] * positives[lane])
                    found[lane] = max(found[lane], gap)
            start = stop
