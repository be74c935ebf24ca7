"""A call's groups as a grid, with a row for each series and a column for each window."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import polars as pl

from frame_metrics._analysis.changes.timeline import Calendar
from frame_metrics._core.arrays import Floats, Ints, Mask, sum_by
from frame_metrics._core.terms import Term
from frame_metrics._core.times.durations import DAY
from frame_metrics._engines.factorize import factorize
from frame_metrics._engines.readings import ROW_COUNT
from frame_metrics._evaluation.arrangement import codes_of
from frame_metrics._evaluation.cutting import Cutting
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.regrouped import RegroupedEvaluation


@dataclass(frozen=True)
class Timetable:
    """What all series share."""

    # The first so many windows are the history.
    n_past: int
    # Each window's weekday or time of day, numbered from 0. Longer windows all have 0.
    phase: Ints
    # The share of its time that a window has in common with the next.
    overlap: float

    def by_phase(self, values: Floats | Mask) -> Floats:
        """From a row for each series over the history, to each window's sum over its phase."""
        size = self.phase.max() + 1
        cells = np.arange(len(values))[:, None] * size + self.phase[: self.n_past]
        sums = sum_by(cells.ravel(), values.ravel(), len(values) * size)
        return sums.reshape(-1, size)[:, self.phase]


@dataclass(frozen=True)
class WindowGrid:
    groups: RegroupedEvaluation
    # The group of each series in each window. Rows without a time are in none.
    places: Ints
    timetable: Timetable

    @classmethod
    def of(cls, groups: Evaluation, window: tuple[str, Cutting], since: pl.Series) -> WindowGrid:
        assert isinstance(groups, RegroupedEvaluation)
        (time, cutting), keys = window, groups.key_table
        starts, n_past = cutting.starts_around(groups.finest.key_table[time], since)
        series = codes_of(keys, [key for key in groups.keys if key != time])
        timed = np.flatnonzero(keys[time].is_not_null())
        places = np.empty((series.max(initial=-1) + 1, len(starts)), np.int64)
        places[series[timed], factorize(keys[time])[0][timed]] = timed
        every, period = cutting.schedule.every, cutting.schedule.period
        # A window of several days has no weekday, even if one starts every day.
        phase = Calendar.of(starts, period if period.length > DAY else every).phase
        phase = np.unique(np.zeros(len(starts)) if phase is None else phase, return_inverse=True)[1]
        overlap = max(1 - every.length / period.length, 0)
        return cls(groups, places, Timetable(n_past, phase, overlap))

    def steps_with(self, rows: Term) -> Floats:
        """In how many of its days or hours each window has some of these rows."""
        finest = self.groups.finest
        filled = np.flatnonzero(finest.group_values(rows))
        # With `per=`, a step has one of the finest groups for each unit.
        steps = codes_of(finest.key_table, [*self.groups.keys])[filled]
        is_first = np.zeros(finest.n_groups)
        is_first[filled[np.unique(steps, return_index=True)[1]]] = 1
        return self.groups.regrouping.merged(ROW_COUNT, is_first)[self.places]
