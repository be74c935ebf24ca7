"""Each of the two frames in its segments, and which segments of the two are the same."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from frame_metrics._analysis.intervals.score_intervals import ScoreIntervals
from frame_metrics._core.arrays import Floats, Ints, sum_by
from frame_metrics._core.columns import Column
from frame_metrics._core.errors import located_in
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.definition import ChosenMetric
from frame_metrics._evaluation.arrangement import holders
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.matching import matching_groups
from frame_metrics._evaluation.plan import run_plans
from frame_metrics._tables.models import Models

REFERENCE = "the reference"


@dataclass(frozen=True)
class ExplainedFrame:
    """What a call takes from one frame. Its keys are those of `by`, and then those of `across`."""

    models: Models
    metric: ChosenMetric
    bound: Sequence[BoundMetric]
    intervals: ScoreIntervals | None
    n_by: int
    is_reference: bool

    def named_in_errors(self) -> AbstractContextManager[None]:
        return located_in(REFERENCE) if self.is_reference else nullcontext()

    def keys(self, *, with_segments: bool) -> list[Column]:
        selection = self.models.selection
        keys = selection.keys if with_segments else selection.keys[: self.n_by]
        return [*keys, *([selection.model] if selection.model else [])]

    def wholes(self, segments: Evaluation) -> Evaluation:
        """The groups that are each explained apart."""
        keys = tuple(key.alias for key in self.keys(with_segments=False))
        return self.models.selection.arrangement.total(segments, keys)

    def scored(self, groups: Evaluation) -> list[GroupScores]:
        """For each model."""
        carried = self.intervals.columns if self.intervals else ()
        with self.named_in_errors():
            rows, by_model = self.models.as_scored(groups, [[one] for one in self.bound], carried)
            if self.intervals:
                self.intervals.schedule(rows, by_model)
            values = run_plans(rows, [metric.plan for (metric,) in by_model])
        return [
            GroupScores(self, rows, metric, value, groups.group_values(bound.plan.inputs.n))
            for bound, (metric,), value in zip(self.bound, by_model, values, strict=True)
        ]


@dataclass(frozen=True)
class GroupScores:
    """One model's scores in some groups of one frame."""

    frame: ExplainedFrame
    # With `per=`, the units and their average.
    rows: Evaluation
    metric: BoundMetric
    value: Floats
    n: Floats

    @cached_property
    def ends(self) -> Floats:
        """The low ones and the high ones."""
        if (intervals := self.frame.intervals) is None:
            return np.full((2, len(self.value)), np.nan)
        with self.frame.named_in_errors():
            ends = intervals.of_score(self.rows, self.frame.metric, self.metric, self.value)
        return np.array([ends.low, ends.high])


@dataclass(frozen=True)
class SegmentUnion:
    """The frame's segments, and then those that only the reference has, in the frame's wholes."""

    # For the frame and the reference: each segment's group, and each whole's, or else -1.
    places: tuple[Ints, Ints]
    whole_places: tuple[Ints, Ints]
    # The whole of each segment.
    whole: Ints

    @classmethod
    def of(
        cls, frame: ExplainedFrame, segments: Sequence[Evaluation], wholes: Sequence[Evaluation]
    ) -> SegmentUnion:
        met, met_wholes = (
            matching_groups(ours, frame.keys(with_segments=is_fine), theirs, REFERENCE)
            for is_fine, (ours, theirs) in ((True, segments), (False, wholes))
        )
        our_whole = np.full(wholes[1].n_groups + 1, -1)
        our_whole[met_wholes] = np.arange(len(met_wholes))
        of_theirs = our_whole[holders(wholes[1], segments[1])]
        vanished = np.setdiff1d(np.flatnonzero(of_theirs >= 0), met)
        return cls(
            (np.append(np.arange(len(met)), np.full(len(vanished), -1)), np.append(met, vanished)),
            (np.arange(len(met_wholes)), met_wholes),
            np.append(holders(wholes[0], segments[0]), of_theirs[vanished]),
        )

    @property
    def n_wholes(self) -> int:
        return len(self.whole_places[0])

    def by_segment(self, of_both: Sequence[Floats], absent: float = np.nan) -> Floats:
        """From an array for the groups of each frame to a row for each, with all the segments."""
        return _side_by_side(of_both, self.places, absent)

    def by_whole(self, of_both: Sequence[Floats], absent: float = np.nan) -> Floats:
        return _side_by_side(of_both, self.whole_places, absent)

    def totals(self, values: Any) -> Floats:
        """Along the last axis, the sum of each whole's segments."""
        rows = values.reshape(int(np.prod(values.shape[:-1])), values.shape[-1])
        sums = [sum_by(self.whole, row, self.n_wholes) for row in rows]
        return np.reshape(sums, (*values.shape[:-1], self.n_wholes))

    def shares(self, amounts: Floats) -> Floats:
        return amounts / self.totals(amounts)[..., self.whole]


def values_at(values: Floats, places: Ints, absent: float = np.nan) -> Floats:
    """Along the last axis. The place -1 is that of a group which the frame lacks."""
    return np.insert(values, values.shape[-1], absent, axis=-1)[..., places]


def _side_by_side(of_both: Sequence[Floats], places: Sequence[Ints], absent: float) -> Floats:
    return np.array([values_at(*pair, absent) for pair in zip(of_both, places, strict=True)])
