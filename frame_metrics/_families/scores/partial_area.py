"""The area under the ROC curve up to a false positive rate."""

from __future__ import annotations

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats, sum_by
from frame_metrics._core.columns import GROUP
from frame_metrics._core.terms import Term, number, where
from frame_metrics._engines.rows import Rows


def area_of_step(hits: Term, misses: Term, tp: Term, fp: Term, most_fp: Term) -> Term:
    """In pairs of rows. A tie is a straight line, which the limit may cut."""
    room = most_fp - (fp - misses)
    width = where(room < misses, room, misses)
    return where(width > 0, width * (tp - hits + hits * width / misses / 2), 0)


def partial_area(steps: pl.DataFrame, n_groups: int, max_fpr: float) -> Floats:
    """From the counts at every distinct score."""
    group = steps[GROUP].to_numpy().astype(np.int64)
    is_first = np.diff(group, prepend=-1) != 0
    counts = {name: steps[name].to_numpy().astype(np.float64) for name in ("tp", "fp", "tn")}
    for rise, name in (("hits", "tp"), ("misses", "fp")):
        counts[rise] = np.where(is_first, counts[name], np.diff(counts[name], prepend=0))
    hits, misses, tp, fp, tn = map(number, ("hits", "misses", "tp", "fp", "tn"))
    area = area_of_step(hits, misses, tp, fp, (fp + tn) * max_fpr)
    return sum_by(group, Rows(pl.DataFrame(counts).to_dict()).floats(area), n_groups)
