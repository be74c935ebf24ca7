"""The regular grid that a series' times lie on, so that an absent row does not shift its season.

Everything here reads an evaluation with a row for each time of a series, and the STEP_COLUMNS.
"""

from __future__ import annotations

import datetime as dt
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from frame_metrics._core.arrays import Floats, Mask
from frame_metrics._core.columns import Column
from frame_metrics._core.errors import listing, warn
from frame_metrics._core.terms import Term, greatest, least, number, present, total, where
from frame_metrics._core.times.clock import SECONDS_A_DAY
from frame_metrics._evaluation.evaluation import Evaluation

# The distance from the time before, and from the time a season of rows before, in days where the
# times are dates. The weekdays are 0 where they are not.
STEP_COLUMNS = ("step", "span", "weekday", "weekday_before")
# Calendar months, days around a change of the clocks and 4-4-5 retail months differ by no more
# than this. A step over an absent row is about twice another.
EVEN_ENOUGH = 1.25
# Any times lie on a grid that is fine enough. A real one has at least this share of single steps.
FEWEST_SINGLE_STEPS = 0.25
FRIDAY = 5
DAYS_A_MONTH = 365.25 / 12

_STEP, _SPAN, _WEEKDAY, _BEFORE = map(number, STEP_COLUMNS)
_HAS_STEP = present("step")


def _nearest(value: Term) -> Term:
    return (value + 0.5).floor()


_WEEKENDS = _nearest((_STEP - (_WEEKDAY - _BEFORE)) / 7)
# The step by each clock. The working one stands still on Saturdays and Sundays.
_CLOCKS = {"working": _STEP - 2 * _WEEKENDS, "elapsed": _STEP}

STEP_EXTREMES = {
    **{f"shortest_{clock}": least(step, _HAS_STEP) for clock, step in _CLOCKS.items()},
    **{f"longest_{clock}": greatest(step, _HAS_STEP) for clock, step in _CLOCKS.items()},
    "latest_weekday": greatest(where(_BEFORE > _WEEKDAY, _BEFORE, _WEEKDAY), _HAS_STEP),
    "shortest_span": least(_SPAN, present("span")),
}


class Grids(NamedTuple):
    """For each series. Under these names they are the further columns that TICKS reads."""

    # The distance between neighbours on the grid, or 0 where each row is the next one.
    unit: Floats
    is_working: Floats
    # How many units make a season.
    lag: Floats


def _ticks() -> Term:
    unit, is_working, lag = map(number, Grids._fields)
    units = _nearest(where(is_working > 0, *_CLOCKS.values()) / unit)
    # No pair crosses a gap of more than a season, and shortening it keeps the running sum exact.
    return where(_HAS_STEP & (unit > 0), where(units <= lag, units, lag + 1), 1)


# How many places further on the grid a time lies than the one before.
TICKS = _ticks()


def uneven_series(extremes: Mapping[str, Floats]) -> Mask:
    """`extremes` has each of STEP_EXTREMES for each series, NaN for one without a step."""
    is_uneven = {
        clock: extremes[f"longest_{clock}"] > EVEN_ENOUGH * extremes[f"shortest_{clock}"]
        for clock in _CLOCKS
    }
    uneven: Mask = is_uneven["elapsed"] & (is_uneven["working"] | ~_has_no_weekend(extremes))
    return uneven


def _has_no_weekend(extremes: Mapping[str, Floats]) -> Mask:
    return (extremes["latest_weekday"] > 0) & (extremes["latest_weekday"] <= FRIDAY)


@np.errstate(all="ignore")
def fit_grids(steps: Evaluation, extremes: Mapping[str, Floats], season: int) -> Grids:
    """For each uneven series, that of the likely grids which its times miss least."""
    has_calendar = extremes["latest_weekday"] > 0
    singles = {f"single_{clock}": EVEN_ENOUGH * extremes[f"shortest_{clock}"] for clock in _CLOCKS}
    steps = steps.with_group_values(singles)
    usual = _usual_steps(steps)
    # To Mondays, Wednesdays and Fridays, the weekend alone would be a single working step.
    is_of_working_days = _has_no_weekend(extremes) & (
        extremes["shortest_elapsed"] <= singles["single_working"]
    )
    usual["working"] = np.where(is_of_working_days, usual["working"], np.nan)
    candidates = _candidates(usual, has_calendar=bool(has_calendar.any()))
    misses = _misses(steps, candidates)
    best, series = misses.argmin(axis=0), np.arange(steps.n_groups)
    has_grid = uneven_series(extremes) & (misses[best, series] <= EVEN_ENOUGH - 1)
    unit = np.where(has_grid, np.array([unit for _, unit in candidates])[best, series], 0.0)
    is_working = np.array([clock == "working" for clock, _ in candidates])[best]
    lag = np.full(len(unit), float(season))
    if season > 1:
        # Six rows are a week to a shop that closes on Sundays, and eight may be its day.
        for days, on_the_clock in ((1, 1), (7, np.where(is_working, 5, 7))):
            is_cycle = has_grid & has_calendar & (abs(extremes["shortest_span"] - days) < unit / 2)
            lag = np.where(is_cycle, np.round(on_the_clock / unit), lag)
    return Grids(unit, is_working.astype(np.float64), lag)


def _usual_steps(steps: Evaluation) -> dict[str, Floats]:
    """By each clock, the mean of the steps that are about the shortest. NaN if those are few."""
    n_steps, sums = total(1, _HAS_STEP), {}
    for clock, step in _CLOCKS.items():
        is_single = _HAS_STEP & (step <= number(f"single_{clock}"))
        sums[clock] = total(step, is_single), total(1, is_single)
        steps.schedule([*sums[clock], n_steps])
    usual = {}
    for clock, terms in sums.items():
        length, count = map(steps.group_values, terms)
        is_usual = count >= FEWEST_SINGLE_STEPS * steps.group_values(n_steps)
        usual[clock] = np.where(is_usual, length / count, np.nan)
    return usual


def _candidates(usual: Mapping[str, Floats], *, has_calendar: bool) -> list[tuple[str, Floats]]:
    """Clocks, each with a unit for every series. Of two that fit, the earlier is preferred."""
    candidates = []
    for clock, unit in usual.items():
        if clock == "working" and np.isnan(unit).all():
            continue
        candidates.append((clock, unit))
        # Days and months differ in length, so the few that a series has may not give their mean.
        for length in (1, DAYS_A_MONTH) if has_calendar else ():
            whole = np.round(unit / length) * length
            if ((whole > 0) & (whole != unit)).any():
                candidates.append((clock, whole))
    return candidates


def _misses(steps: Evaluation, candidates: list[tuple[str, Floats]]) -> Floats:
    """For each candidate and series, by how much of a unit a step is off the grid at worst."""
    is_possible = np.array([np.isfinite(unit) & (unit > 0) for _, unit in candidates])
    units, worst = {}, []
    for place, (clock, unit) in enumerate(candidates):
        units[f"unit{place}"] = np.where(is_possible[place], unit, 1.0)
        length = _CLOCKS[clock] / number(f"unit{place}")
        worst.append(greatest(where(length < 0.5, 1, abs(length - _nearest(length))), _HAS_STEP))
    steps = steps.with_group_values(units)
    steps.schedule(worst)
    # Rounded, so that two grids that both fit are tied.
    misses = np.round([steps.group_values(term) for term in worst], 6)
    return np.where(is_possible & ~np.isnan(misses), misses, np.inf)


def warn_if_off_grid(
    column: Column, evaluation: Evaluation, extremes: Mapping[str, Floats], grids: Grids
) -> None:
    off_grid = np.flatnonzero(uneven_series(extremes) & (grids.unit == 0))
    if not len(off_grid):
        return
    is_in_days = column.dtype.is_temporal() or extremes["latest_weekday"][off_grid[0]] > 0
    shortest, longest = (
        _as_text(extremes[f"{end}_elapsed"][off_grid[0]], is_in_days)
        for end in ("shortest", "longest")
    )
    # The groups of a bare expression have no keys that the caller would know.
    series = ""
    if keys := evaluation.key_values()[off_grid[0]]:
        others = f" and {len(off_grid) - 1:,} more" if len(off_grid) > 1 else ""
        series = f" in the series {listing(keys)}{others}"
    warn(
        f"{column} is unevenly spaced{series}, with steps from {shortest} to {longest} that fit no "
        "regular grid, so a season is counted in rows. Give each absent time a row with a missing "
        "truth. If the steps are meant to be uneven, order by a number for each row."
    )


def _as_text(step: float, is_in_days: bool) -> str:
    if not is_in_days or step >= dt.timedelta.max.days:
        return f"{step:g}"
    duration = dt.timedelta(milliseconds=round(step * SECONDS_A_DAY * 1000))
    return str(duration).removesuffix(", 0:00:00")
