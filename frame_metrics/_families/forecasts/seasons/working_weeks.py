"""The weekdays on which a series usually has rows, and a clock that stands still on the others."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from frame_metrics._core.arrays import Floats, Mask
from frame_metrics._core.terms import Term, number, total, where
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._families.forecasts.seasons.steps import (
    EVEN_ENOUGH,
    FRIDAY,
    HAS_STEP,
    NEW_WEEKS,
    STEP,
    WEEKDAY,
    WEEKDAY_BEFORE,
    Spacing,
)

WEEKDAYS = np.arange(1, 8)
# A day off has rows at most this often, as a share of the commonest weekday.
RARE = 0.25
# In fewer weeks a day off looks like an absent row, unless it is the weekend.
FEWEST_WEEKS = 3
# A week of two or more working days has a step of fewer days than this.
SPARSE_STEP = 4


@dataclass(frozen=True)
class WorkingWeeks:
    # A row for each weekday, and a column for each series.
    is_off: Mask

    @classmethod
    def of(cls, steps: Evaluation, spacing: Spacing) -> WorkingWeeks:
        may_have_days_off = spacing.has_calendar & (spacing.shortest < SPARSE_STEP)
        if not may_have_days_off.any():
            return cls(np.zeros((len(WEEKDAYS), steps.n_groups), np.bool_))
        starts_a_day = ~HAS_STEP | (NEW_WEEKS > 0) | (WEEKDAY > WEEKDAY_BEFORE)
        counts = [total(1, starts_a_day & WEEKDAY.eq(day)) for day in WEEKDAYS.tolist()]
        days_with_rows = np.array(steps.in_one_pass(counts))
        n_weeks = days_with_rows.max(axis=0)
        is_rare = days_with_rows <= RARE * n_weeks
        is_daily = spacing.shortest <= EVEN_ENOUGH
        is_empty_weekend = (WEEKDAYS > FRIDAY)[:, None] & spacing.has_no_weekend & is_daily
        is_off = np.where(n_weeks >= FEWEST_WEEKS, is_rare, is_empty_weekend)
        # A series of one weekday is weekly, even if a holiday moves some of its rows by a day.
        has_several_days = (~is_off).sum(axis=0) > 1
        return cls(is_off & may_have_days_off & has_several_days)

    def only_where(self, applies: Mask) -> WorkingWeeks:
        """The other series get no days off."""
        return WorkingWeeks(self.is_off & applies)

    @property
    def n_days(self) -> Floats:
        return np.sum(~self.is_off, axis=0, dtype=np.float64)

    @property
    def columns(self) -> dict[str, Floats]:
        """What `step` reads, for each series."""
        return {f"is_off{day}": self.is_off[day - 1].astype(np.float64) for day in self._days_off}

    @property
    def step(self) -> Term:
        """STEP without the days off that it skips. A day off that has a row counts as any day."""
        step = STEP
        for day in self._days_off:
            # How often this weekday lies strictly between the two times.
            passed = NEW_WEEKS + where(day < WEEKDAY, 1, 0) - where(day <= WEEKDAY_BEFORE, 1, 0)
            step -= where(passed > 0, passed, 0) * number(f"is_off{day}")
        return step

    @property
    def _days_off(self) -> list[int]:
        days: list[int] = WEEKDAYS[self.is_off.any(axis=1)].tolist()
        return days
