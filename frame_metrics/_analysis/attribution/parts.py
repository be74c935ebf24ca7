"""The parts of a change in a ratio of sums, segment by segment, as Kitagawa split them.

Arrays of both frames have the frame first and the reference second.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from frame_metrics._analysis.attribution.frames import GroupScores, SegmentUnion
from frame_metrics._core.arrays import Floats
from frame_metrics._evaluation.plan import Plan, run_plans
from frame_metrics._evaluation.quotient import Quotient


class Parts(NamedTuple):
    """For each segment, or for each whole."""

    # Of both frames.
    shares: Floats
    mix: Floats
    within: Floats
    # How far the interval of `within` reaches down, and up.
    reaches: Floats


@np.errstate(all="ignore")
def parts_of_ratio(
    union: SegmentUnion,
    segments: Sequence[GroupScores],
    wholes: Sequence[GroupScores],
    quotients: Sequence[Quotient],
) -> tuple[Parts, Parts]:
    """Those of the segments and those of the wholes. A root is split as its square, and scaled."""
    sums = [*map(_sums, segments, quotients)]
    numerators, denominators = union.by_segment(sums, 0).swapaxes(0, 1)
    whole, power = union.whole, 2 if quotients[0].is_root else 1
    of_wholes = union.totals(denominators)
    shares, overall = union.shares(denominators), union.totals(numerators) / of_wholes
    scores, mean_share = numerators / denominators, shares.mean(axis=0)
    is_in_both = (denominators > 0).all(axis=0)
    # From the numerators, since errors count in wape even where a segment's truths are all 0.
    centred = numerators / of_wholes[:, whole] - shares * overall.mean(axis=0)[whole]
    within = np.where(is_in_both, mean_share * (scores[0] - scores[1]), 0 * mean_share)
    mix = centred[0] - centred[1] - within

    reaches = union.by_segment([reaches_of(one, power) for one in segments]) * mean_share
    reaches = np.where(is_in_both, reaches, 0)
    of_total = _of_total(union, reaches, shares, wholes, power)
    scale = np.ones(union.n_wholes)
    if power == 2:
        roots = np.sqrt(overall).sum(axis=0)
        scale = np.where(roots == 0, 0, 1 / roots)
    of_segments = np.where(is_in_both, of_difference(reaches), np.nan)
    return (
        Parts(shares, *(part * scale[whole] for part in (mix, within, of_segments))),
        Parts(
            of_wholes / of_wholes,
            *(part * scale for part in (*union.totals(np.array([mix, within])), of_total)),
        ),
    )


def reaches_of(scores: GroupScores, power: int = 1) -> Floats:
    """How far a power of the scores may truly lie below and above what was seen."""
    return np.abs(scores.ends**power - scores.value**power)


def of_difference(reaches: Floats) -> Floats:
    """The frames are independent, so their errors add in squares, as in Newcombe's interval."""
    return np.hypot(reaches[0], reaches[1, ::-1])


def _sums(scores: GroupScores, quotient: Quotient) -> Floats:
    inputs = scores.metric.plan.inputs
    plans = [Plan(inputs, quotient.numerator), Plan(inputs, quotient.denominator)]
    numerator, denominator = run_plans(scores.rows, plans)
    return np.array([numerator, np.nan_to_num(denominator)])


def _of_total(
    union: SegmentUnion, reaches: Floats, shares: Floats, wholes: Sequence[GroupScores], power: int
) -> Floats:
    """The reaches of the sum of `within`, from those of its segments in both frames."""
    intervals, mean_share = wholes[0].frame.intervals, shares.mean(axis=0)
    are_linked = bool(intervals and intervals.columns)
    if are_linked or np.isnan(reaches).any():
        of_wholes = union.by_whole([reaches_of(one, power) for one in wholes])
        # A segment that is too small for an interval is taken to vary as all the rows do.
        alike = of_wholes[..., union.whole] * (mean_share / np.sqrt(shares))[:, None]
        reaches = np.where(np.isnan(reaches), alike, reaches)
    found = np.sqrt(union.totals(reaches**2))
    if are_linked:
        # A cluster or a day may move all segments at once. The whole's interval shows how much.
        as_seen = np.sqrt(
            union.totals(np.nan_to_num(reaches * (shares / mean_share)[:, None]) ** 2)
        )
        found = np.minimum(found * np.fmax(of_wholes / as_seen, 1), union.totals(reaches))
        found = np.nan_to_num(found) + 0 * of_wholes
    is_shared = union.totals((shares > 0).all(axis=0)) > 0
    return np.where(is_shared, of_difference(found), np.nan)
