"""An interval for the widest gap between the scores of several groups.

Every pair of groups gets an interval for its difference, at a level at which all of them hold at
once. The widest true gap then lies between the greatest lower end and the greatest upper end,
whichever pair it belongs to.
"""

from __future__ import annotations

from itertools import product

import numpy as np

from frame_metrics._analysis.intervals.percentiles import Scored
from frame_metrics._analysis.intervals.score_intervals import ScoreIntervals
from frame_metrics._core.arrays import Floats, Ints, Mask
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.definition import ChosenMetric
from frame_metrics._declaration.ends import Ends
from frame_metrics._declaration.intervals import Resample
from frame_metrics._evaluation.evaluation import Evaluation

# Among more groups, finding those that matter takes less time than trying every pair.
FEW_GROUPS = 100


def widest_gaps(
    intervals: ScoreIntervals,
    groups: Evaluation,
    metric: ChosenMetric,
    bound: BoundMetric,
    values: Floats,
    segments: Ints,
) -> tuple[Ends, Ends, Mask]:
    """By group: the ends of its segment's gap, those of its score, and whether it is compared."""
    has_value = ~np.isnan(values)
    sizes = np.bincount(segments[has_value], minlength=len(values))[segments]
    is_compared = has_value & (sizes > 1)
    # A cluster or a block of time may have rows in several groups.
    are_independent = not intervals.columns
    # By Bonferroni's rule: over the pairs, or over the groups if those are dependent.
    count = np.maximum(sizes, 2.0)
    levels = 1 - (1 - intervals.level) / (count * (count - 1) / 2 if are_independent else count)
    method = intervals.method(metric, [bound])
    if isinstance(method, Resample):
        (apart,) = intervals.from_sums.intervals(groups, [Scored(bound, method, values)], levels)
    else:
        apart = method.for_far_tails().interval(groups, bound, values, levels)
    # Independent errors add in squares, as in Newcombe's interval for two proportions.
    together = np.hypot if are_independent else np.add
    low, high = np.full((2, len(values)), np.nan)
    for size in np.unique(sizes[is_compared]):
        places = np.flatnonzero(is_compared & (sizes == size))
        members = places[np.argsort(segments[places], kind="stable")].reshape(-1, size)
        ends = _of_segments(
            values[members], apart.low[members], apart.high[members], metric, together
        )
        low[members], high[members] = (end[:, None] for end in ends)
    return Ends(low, high), apart, is_compared


@np.errstate(invalid="ignore")
def _of_segments(
    values: Floats, low: Floats, high: Floats, metric: ChosenMetric, together: np.ufunc
) -> tuple[Floats, Floats]:
    """Each array has a row for each segment, and a column for each of its groups."""
    least, most = metric.definition.range
    # A group without an interval may truly have any value.
    fall = np.maximum(values - np.fmax(low, least), 0)
    rise = np.maximum(np.fmin(high, most) - values, 0)
    if values.shape[1] <= FEW_GROUPS:
        gap_low, gap_high = _over_all_pairs(values, fall, rise, together)
    else:
        found = []
        for segment in np.stack([values, fall, rise], axis=1):
            kept = segment[:, None, _contenders(*segment)]
            found.append(_over_all_pairs(kept[0], kept[1], kept[2], together))
        gap_low, gap_high = np.concatenate(found, axis=1)
    is_sound = ((low < high).sum(axis=1) > 1) & np.isfinite(values).all(axis=1)
    gap_high = np.minimum(gap_high, most - least)
    return np.where(is_sound, gap_low, np.nan), np.where(is_sound, gap_high, np.nan)


def _over_all_pairs(values: Floats, fall: Floats, rise: Floats, together: np.ufunc) -> Floats:
    """For each segment, the greatest lower end and the greatest upper end of any pair's gap."""
    ends = np.zeros((2, len(values)))
    for place in range(1, values.shape[1]):
        one, earlier = np.s_[:, place, None], np.s_[:, :place]
        lead = values[one] - values[earlier]
        lower = lead - together(fall[one], rise[earlier])
        upper = lead + together(rise[one], fall[earlier])
        ends[0] = np.maximum(ends[0], np.maximum(lower, -upper).max(axis=1))
        ends[1] = np.maximum(ends[1], np.maximum(upper, -lower).max(axis=1))
    return ends


def _contenders(values: Floats, fall: Floats, rise: Floats) -> Mask:
    """The groups that may be in the pair that gives an end.

    A group is left out if two others outdo it both in the score and in that end of the interval.
    Any pair that it is in would give a more extreme end with one of those two in its place.
    """
    is_kept = np.zeros(len(values), np.bool_)
    for side, unsigned in product((1, -1), (values - fall, values + rise)):
        end = side * unsigned
        left = np.lexsort((-end, -side * values))
        for _ in range(2):
            best_before = np.maximum.accumulate(end[left])[:-1]
            is_unbeaten = np.append(True, end[left[1:]] > best_before)[: len(left)]
            is_kept[left[is_unbeaten]] = True
            left = left[~is_unbeaten]
    return is_kept
