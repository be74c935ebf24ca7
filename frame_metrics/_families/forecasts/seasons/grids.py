"""The regular grid that a series' times lie on, so that an absent row does not shift its season."""

from __future__ import annotations

import datetime as dt
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from frame_metrics._core.arrays import Floats, Mask
from frame_metrics._core.columns import Column
from frame_metrics._core.errors import listing, warn
from frame_metrics._core.terms import Term, greatest, number, total, where
from frame_metrics._core.times.clock import SECONDS_A_DAY
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._families.forecasts.seasons.calendar_lags import calendar_lags
from frame_metrics._families.forecasts.seasons.codes import are_codes
from frame_metrics._families.forecasts.seasons.steps import (
    EVEN_ENOUGH,
    HAS_STEP,
    STEP,
    Spacing,
    nearest,
)
from frame_metrics._families.forecasts.seasons.working_weeks import WorkingWeeks

# Any times lie on some very fine grid. On a real one, at least this share of the steps are 1 unit.
FEWEST_SINGLE_STEPS = 0.25
# How far a step may be from a whole number of units.
MOST_MISS = EVEN_ENOUGH - 1
DAYS_A_MONTH = 365.25 / 12


class Grids(NamedTuple):
    """The grid of each series."""

    # The distance between neighbours on the grid, or 0 for no grid: each row is then the next one.
    unit: Floats
    # How many units make a season.
    lag: Floats
    # The days that have no place on the grid.
    weeks: WorkingWeeks

    @property
    def columns(self) -> dict[str, Floats]:
        """What `ticks` reads."""
        return {"unit": self.unit, "lag": self.lag, **self.weeks.columns}

    @property
    def ticks(self) -> Term:
        """How many places further on the grid a time lies than the one before."""
        unit, lag = number("unit"), number("lag")
        units = nearest(self.weeks.step / unit)
        # No pair crosses a gap of more than a season. Shortened, it keeps the running sum exact.
        return where(HAS_STEP & (unit > 0), where(units <= lag, units, lag + 1), 1)


@np.errstate(all="ignore")
def fit_grids(steps: Evaluation, spacing: Spacing) -> Grids:
    """A grid for each series that needs one, if any fits its times."""
    weeks = WorkingWeeks.of(steps, spacing)
    # All later passes keep these columns, since a query repeats its first sums as control sums.
    steps = steps.with_group_values(weeks.columns | _longest_single_steps(spacing, weeks))
    unit, skips_days_off = _best_units(steps, spacing, weeks)
    has_grid, has_calendar = spacing.needs_grid & (unit > 0), spacing.has_calendar.any()
    if has_grid.any() and not has_calendar:
        has_grid &= ~are_codes(steps, spacing)
    unit, weeks = np.where(has_grid, unit, 0.0), weeks.only_where(has_grid & skips_days_off)
    if not has_calendar:
        return Grids(unit, np.full(len(unit), float(spacing.season)), weeks)
    lag, is_whole_weeks = calendar_lags(steps, spacing, unit, weeks.n_days)
    # Whole weeks are counted on all seven days, so that a row on a day off shifts nothing.
    return Grids(unit, lag, weeks.only_where(~is_whole_weeks))


def _longest_single_steps(spacing: Spacing, weeks: WorkingWeeks) -> dict[str, Floats]:
    """The longest step that counts as 1 unit, by two clocks: working time, and elapsed time."""
    # Without the days off, the shortest step is a day at most. With none, 0 rules that clock out.
    shortest_working = np.where(weeks.n_days < 7, np.fmin(spacing.shortest, 1), 0)
    return {
        "single_working": EVEN_ENOUGH * shortest_working,
        "single_elapsed": EVEN_ENOUGH * spacing.shortest,
    }


def _best_units(steps: Evaluation, spacing: Spacing, weeks: WorkingWeeks) -> tuple[Floats, Mask]:
    """For each series, the unit that fits its steps best or 0, and whether it skips days off."""
    working, elapsed = _single_steps(steps, {"single_working": weeks.step, "single_elapsed": STEP})
    of_working = [] if np.isnan(working).all() else _likely_units(working, spacing)
    of_elapsed = _likely_units(elapsed, spacing)
    misses = _misses(
        steps, [(weeks.step, unit) for unit in of_working] + [(STEP, unit) for unit in of_elapsed]
    )
    # Of two that fit equally well, the first is taken.
    best = misses.argmin(axis=0)
    unit = np.choose(best, of_working + of_elapsed)
    return np.where(misses.min(axis=0) <= MOST_MISS, unit, 0.0), best < len(of_working)


def _single_steps(steps: Evaluation, clocks: Mapping[str, Term]) -> Floats:
    """For each clock and series, the mean of the single steps. NaN if they are too few.

    `clocks` has each clock's step, under the name of the column that bounds a single one.
    """
    sums = [total(1, HAS_STEP)]
    for bound, step in clocks.items():
        is_single = HAS_STEP & (step <= number(bound))
        sums += [total(step, is_single), total(1, is_single)]
    found = np.array(steps.in_one_pass(sums))
    n_steps, lengths, counts = found[0], found[1::2], found[2::2]
    return np.where(counts >= FEWEST_SINGLE_STEPS * n_steps, lengths / counts, np.nan)


def _likely_units(single_step: Floats, spacing: Spacing) -> list[Floats]:
    """The mean single step, and on a calendar the nearest whole days and months."""
    if not spacing.has_calendar.any():
        return [single_step]
    # Days and months differ in length, so the few that a series has may not give their mean.
    rounded = [np.round(single_step / length) * length for length in (1, DAYS_A_MONTH)]
    return [single_step, *(unit for unit in rounded if ((unit > 0) & (unit != single_step)).any())]


def _misses(steps: Evaluation, candidates: list[tuple[Term, Floats]]) -> Floats:
    """For each (step, unit) and series, by how much of a unit a step is off the grid at worst."""
    is_possible = np.array([np.isfinite(unit) & (unit > 0) for _, unit in candidates])
    units, worst = {}, []
    for place, (step, unit) in enumerate(candidates):
        units[f"unit{place}"] = np.where(is_possible[place], unit, 1.0)
        length = step / number(f"unit{place}")
        # A step below half a unit would put two times in one place, and misses outright.
        worst.append(greatest(where(length < 0.5, 1, abs(length - nearest(length))), HAS_STEP))
    # Rounded, so that two grids that both fit are tied.
    misses = np.round(steps.with_group_values(units).in_one_pass(worst), 6)
    return np.where(is_possible & ~np.isnan(misses), misses, np.inf)


def warn_if_off_grid(
    column: Column, evaluation: Evaluation, spacing: Spacing, grids: Grids
) -> None:
    off_grid = np.flatnonzero(spacing.needs_grid & (grids.unit == 0))
    if not len(off_grid):
        return
    first = off_grid[0]
    is_in_days = column.dtype.is_temporal() or spacing.has_calendar[first]
    shortest = _as_text(spacing.shortest[first], is_in_days)
    longest = _as_text(spacing.longest[first], is_in_days)
    # The groups of a bare expression have no keys that the caller would know.
    series = ""
    if keys := evaluation.key_values()[first]:
        others = f" and {len(off_grid) - 1:,} more" if len(off_grid) > 1 else ""
        series = f" in the series {listing(keys)}{others}"
    advice = "Give" if is_in_days else "If the numbers are codes, convert them to dates. Else give"
    warn(
        f"{column} is unevenly spaced{series}, with steps from {shortest} to {longest} that fit no "
        f"regular grid, so a season is counted in rows. {advice} each absent time a row with a "
        "missing truth. If the steps are meant to be uneven, order by a number for each row."
    )


def _as_text(step: float, is_in_days: bool) -> str:
    if not is_in_days or step >= dt.timedelta.max.days:
        return f"{step:g}"
    duration = dt.timedelta(milliseconds=round(step * SECONDS_A_DAY * 1000))
    return str(duration).removesuffix(", 0:00:00")
