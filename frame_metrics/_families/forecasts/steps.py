"""The steps from each time of a series to the next, as terms over a row for each time."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from frame_metrics._core.arrays import Floats, Mask
from frame_metrics._core.terms import Term, greatest, least, number, present, where
from frame_metrics._evaluation.evaluation import Evaluation

# A time's place on its axis, and its distance from the time before and from the time a season of
# rows before. They are in days where the times are dates. The weekdays are 0 where they are not.
STEP_COLUMNS = ("position", "step", "span", "weekday", "weekday_before")
POSITION, STEP, SPAN, WEEKDAY, WEEKDAY_BEFORE = map(number, STEP_COLUMNS)
HAS_STEP, HAS_SPAN = present("step"), present("span")
# Calendar months, days around a change of the clocks and 4-4-5 retail months differ by no more
# than this. A step over an absent row is about twice another.
EVEN_ENOUGH = 1.25
FRIDAY = 5


def nearest(value: Term) -> Term:
    return (value + 0.5).floor()


NEW_WEEKS = nearest((STEP - (WEEKDAY - WEEKDAY_BEFORE)) / 7)
_BUSINESS_STEP = STEP - 2 * NEW_WEEKS
_LATER_WEEKDAY = where(WEEKDAY_BEFORE > WEEKDAY, WEEKDAY_BEFORE, WEEKDAY)

STEP_EXTREMES = {
    "shortest": least(STEP, HAS_STEP),
    "longest": greatest(STEP, HAS_STEP),
    "shortest_without_weekends": least(_BUSINESS_STEP, HAS_STEP),
    "longest_without_weekends": greatest(_BUSINESS_STEP, HAS_STEP),
    "latest_weekday": greatest(_LATER_WEEKDAY, HAS_STEP),
    "shortest_span": least(SPAN, HAS_SPAN),
}


def uneven_series(extremes: Mapping[str, Floats], season: int) -> Mask:
    """Those whose season may be no number of rows.

    `extremes` has each of STEP_EXTREMES for each series, NaN for one without a step.
    """
    shortest, longest = (extremes[f"{end}_without_weekends"] for end in ("shortest", "longest"))
    # Unbroken business days are common, and this spares them the search for a grid.
    counts_rows = has_no_weekend(extremes) & (longest <= EVEN_ENOUGH * shortest) & (season % 7 > 0)
    uneven: Mask = (extremes["longest"] > EVEN_ENOUGH * extremes["shortest"]) & ~counts_rows
    return uneven


def has_no_weekend(extremes: Mapping[str, Floats]) -> Mask:
    return (extremes["latest_weekday"] > 0) & (extremes["latest_weekday"] <= FRIDAY)


def in_one_pass(steps: Evaluation, aggregates: list[Term]) -> Floats:
    """A row for each aggregate, and a column for each series."""
    steps.schedule(aggregates)
    return np.array([steps.group_values(term) for term in aggregates])
