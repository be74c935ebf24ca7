"""The parts of a change in any metric, from each frame's score at the other's mix of segments."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from frame_metrics._analysis.attribution.frames import GroupScores, SegmentUnion, values_at
from frame_metrics._analysis.attribution.parts import Parts, of_difference, reaches_of
from frame_metrics._core.arrays import Floats
from frame_metrics._core.columns import Column, ScaledColumn
from frame_metrics._evaluation.arrangement import holders
from frame_metrics._evaluation.plan import run_plans
from frame_metrics._evaluation.regrouped import merged_groups

_FACTOR = Column("factor_of_mix", "factor", pl.Float64())


@np.errstate(all="ignore")
def parts_by_reweighting(
    union: SegmentUnion, segments: Sequence[GroupScores], wholes: Sequence[GroupScores]
) -> Parts:
    """For each whole. `within` is the mean of the changes at either mix of the shared segments."""
    weights = [one.rows.group_values(one.metric.plan.inputs.total_weight) for one in segments]
    by_segment = union.by_segment(weights, 0)
    is_in_both = (by_segment > 0).all(axis=0)
    shares = union.shares(by_segment * is_in_both)
    values, reaches = np.empty((2, 2, union.n_wholes)), np.empty((2, 2, 2, union.n_wholes))
    for side, at_mix in np.ndindex(2, 2):
        is_as_it_is = side == at_mix and not by_segment[side, ~is_in_both].any()
        if is_as_it_is or not by_segment[side].any():
            scores, places = wholes[side], union.whole_places[side]
        else:
            factors = np.where(is_in_both, shares[at_mix] / shares[side], 0)
            scores = _reweighted(union, segments[side], side, factors)
            places = np.arange(union.n_wholes)
        values[side, at_mix] = values_at(scores.value, places)
        reaches[side, at_mix] = values_at(reaches_of(scores), places)
    overall = union.by_whole([one.value for one in wholes])
    has_shared = union.totals(is_in_both) > 0
    within = np.where(has_shared, (values[0] - values[1]).mean(axis=0), 0 * overall.sum(axis=0))
    # A frame's two scores are of the same rows, so their errors are taken to add up in full.
    of_within = of_difference(reaches.mean(axis=1))
    present = union.totals(by_segment)
    return Parts(present / present, overall[0] - overall[1] - within, within, of_within)


def _reweighted(
    union: SegmentUnion, segments: GroupScores, side: int, factors: Floats
) -> GroupScores:
    """In the wholes, and one more group for the segments that are in none of them."""
    rows, places = segments.rows, union.places[side]
    factor, whole = np.zeros(rows.n_groups + 1), np.full(rows.n_groups + 1, union.n_wholes)
    factor[places], whole[places] = factors, union.whole
    finest, segment = rows.finest, holders(rows, rows.finest)
    weighted = finest.with_group_values({_FACTOR.alias: factor[segment]})
    pooled = merged_groups(weighted, whole[segment], union.n_wholes + 1)
    inputs, weight = segments.metric.inputs, _FACTOR
    if given := inputs.weight:
        weight = ScaledColumn(given.alias, given.name, pl.Float64(), factor=_FACTOR.alias)
    metric = replace(segments.metric, inputs=replace(inputs, weight=weight))
    with segments.frame.named_in_errors():
        (value,) = run_plans(pooled, [metric.plan])
    return GroupScores(segments.frame, pooled, metric, value, pooled.group_values(inputs.n))
