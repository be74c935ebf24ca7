"""From a shortfall's interval to pass, fail or undecided, and the rows that would decide."""

from __future__ import annotations

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from frame_metrics._analysis.gates.shortfalls import Shortfall
from frame_metrics._analysis.intervals.score_intervals import ScoreIntervals
from frame_metrics._core.arrays import Floats, Ints, Mask
from frame_metrics._declaration.ends import Ends
from frame_metrics._declaration.wilson import deviate_for

VERDICTS = ("pass", "fail", "undecided")
PASS, FAIL, UNDECIDED = range(3)
FEWEST_ROWS = 30
# How often `rows_needed` is to be enough.
POWER = 0.8
# A need above this is no estimate of anything.
MOST_ROWS_NEEDED = 1e15


class Judged(NamedTuple):
    ends: Ends
    # Places among the VERDICTS.
    verdict: Ints
    rows_needed: Floats


def judge(
    shortfall: Shortfall,
    margin: float,
    skips_too_many: Mask,
    intervals: ScoreIntervals,
    corrected: ScoreIntervals,
) -> Judged:
    """A gate opens only if all its checks pass, so passing needs no correction for their number.

    But any one failure closes it, so a failure is judged by the `corrected` intervals.
    """
    n, is_unchanged, ends = shortfall.n, shortfall.is_unchanged, shortfall.ends(intervals)
    # A few rows may be alike by chance, but not if all the others are alike too.
    is_same_model = is_unchanged[~np.isnan(shortfall.value)].all() and n.sum() >= FEWEST_ROWS
    is_enough = (n >= FEWEST_ROWS) | is_same_model
    passes, fails = is_enough & (ends.high <= margin), is_enough & (ends.low > margin)
    if fails.any() and corrected.level > intervals.level:
        fails &= shortfall.ends(corrected).low > margin
    verdict = np.select([fails | skips_too_many, passes], [FAIL, PASS], UNDECIDED)
    needed = _rows_needed(shortfall, ends, margin, intervals.level, corrected.level)
    return Judged(ends, verdict, np.where(verdict == UNDECIDED, needed, np.nan))


@np.errstate(all="ignore")
def _rows_needed(
    shortfall: Shortfall, ends: Ends, margin: float, level: float, corrected_level: float
) -> Floats:
    """In all, if the model is as it seems now. An interval shrinks by the root of its rows."""
    worse_by, n = shortfall.worse_by, shortfall.n
    may_pass = worse_by <= margin
    error = np.where(may_pass, ends.high - worse_by, worse_by - ends.low) / deviate_for(level)
    deviate = deviate_for(np.where(may_pass, level, corrected_level)) + NormalDist().inv_cdf(POWER)
    needed = np.ceil(n * np.where(error == 0, 0, deviate * error / (margin - worse_by)) ** 2)
    needed = np.maximum(needed, np.maximum(n + 1, FEWEST_ROWS))
    return np.where(needed < MOST_ROWS_NEEDED, needed, np.nan)
