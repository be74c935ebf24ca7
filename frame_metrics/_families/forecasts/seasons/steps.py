"""The steps from each time of a series to the next, as terms over a row for each time."""

from __future__ import annotations

from dataclasses import dataclass

from frame_metrics._core.arrays import Floats, Mask
from frame_metrics._core.terms import Term, greatest, least, number, present, where

# position: where the time lies on its axis, in days if the times are dates or datetimes.
# step, span: its distance from the time one row before, and from the time a season of rows before.
# weekday, weekday_before: 1 for Monday to 7 for Sunday, or 0 if the times have no calendar.
STEP_COLUMNS = ("position", "step", "span", "weekday", "weekday_before")
POSITION, STEP, SPAN, WEEKDAY, WEEKDAY_BEFORE = map(number, STEP_COLUMNS)
HAS_STEP, HAS_SPAN = present("step"), present("span")
# Steps count as equal up to this factor. Calendar months, days around a change of the clocks and
# 4-4-5 retail months stay within it. A step over an absent row is about twice as long as another.
EVEN_ENOUGH = 1.25
FRIDAY = 5


def nearest(value: Term) -> Term:
    return (value + 0.5).floor()


# How often a step passes from a Sunday to a Monday.
NEW_WEEKS = nearest((STEP - (WEEKDAY - WEEKDAY_BEFORE)) / 7)
_BUSINESS_STEP = STEP - 2 * NEW_WEEKS
_LATER_WEEKDAY = where(WEEKDAY_BEFORE > WEEKDAY, WEEKDAY_BEFORE, WEEKDAY)

# The aggregate behind each array of `Spacing`, in the order of its fields.
SPACING = {
    "shortest": least(STEP, HAS_STEP),
    "longest": greatest(STEP, HAS_STEP),
    "shortest_business_step": least(_BUSINESS_STEP, HAS_STEP),
    "longest_business_step": greatest(_BUSINESS_STEP, HAS_STEP),
    "latest_weekday": greatest(_LATER_WEEKDAY, HAS_STEP),
    "shortest_span": least(SPAN, HAS_SPAN),
}


@dataclass(frozen=True)
class Spacing:
    """How far apart the times of each series are. A series of one time has NaN in every array."""

    season: int
    shortest: Floats
    longest: Floats
    # The same without Saturdays and Sundays.
    shortest_business_step: Floats
    longest_business_step: Floats
    latest_weekday: Floats
    shortest_span: Floats

    @property
    def has_calendar(self) -> Mask:
        return self.latest_weekday > 0

    @property
    def has_no_weekend(self) -> Mask:
        return self.has_calendar & (self.latest_weekday <= FRIDAY)

    @property
    def needs_grid(self) -> Mask:
        """Whether counting rows might miss the time that is a season earlier."""
        is_uneven = self.longest > EVEN_ENOUGH * self.shortest
        # Unbroken business days are common. Rows count them rightly, unless a season is 7, 14, ...
        is_unbroken = self.longest_business_step <= EVEN_ENOUGH * self.shortest_business_step
        return is_uneven & ~(self.has_no_weekend & is_unbroken & (self.season % 7 > 0))
