"""The regular grid that a series' times lie on, so that an absent row does not shift its season.

Everything here reads an evaluation with a row for each time of a series, and the STEP_COLUMNS.
"""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from frame_metrics._core.arrays import Floats, Mask
from frame_metrics._core.columns import Column
from frame_metrics._core.errors import listing, warn
from frame_metrics._core.terms import Term, greatest, number, total, where
from frame_metrics._core.times.clock import SECONDS_A_DAY
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._families.forecasts.codes import coded_series
from frame_metrics._families.forecasts.steps import (
    EVEN_ENOUGH,
    HAS_SPAN,
    HAS_STEP,
    SPAN,
    STEP,
    in_one_pass,
    nearest,
    uneven_series,
)
from frame_metrics._families.forecasts.working_weeks import WorkingWeeks

# Any times lie on a grid that is fine enough. A real one has at least this share of single steps.
FEWEST_SINGLE_STEPS = 0.25
DAYS_A_MONTH = 365.25 / 12
# Markets count a month, a quarter and a year as 21, 63 and 252 days on which they are open.
TRADING_MONTH = 21


class Grids(NamedTuple):
    """For each series."""

    # The distance between neighbours on the grid, or 0 where each row is the next one.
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
        # No pair crosses a gap of more than a season, and shortening it keeps the sum exact.
        return where(HAS_STEP & (unit > 0), where(units <= lag, units, lag + 1), 1)


@np.errstate(all="ignore")
def fit_grids(steps: Evaluation, extremes: Mapping[str, Floats], season: int) -> Grids:
    """For each uneven series, that of the likely grids which its times miss least."""
    has_calendar = bool((extremes["latest_weekday"] > 0).any())
    weeks, shortest = WorkingWeeks.of(steps, extremes), extremes["shortest"]
    singles = {"working": np.where(weeks.n_days < 7, np.fmin(shortest, 1), 0), "elapsed": shortest}
    steps = steps.with_group_values(
        weeks.columns | {f"single_{clock}": EVEN_ENOUGH * singles[clock] for clock in singles}
    )
    clocks = {"working": weeks.step, "elapsed": STEP}
    candidates = _candidates(_usual_steps(steps, clocks), has_calendar=has_calendar)
    misses = _misses(steps, [(clocks[clock], unit) for clock, unit in candidates])
    best, series = misses.argmin(axis=0), np.arange(steps.n_groups)
    has_grid = uneven_series(extremes, season) & (misses[best, series] <= EVEN_ENOUGH - 1)
    if not has_calendar and has_grid.any():
        has_grid &= ~coded_series(steps, extremes, season)
    unit = np.where(has_grid, np.array([unit for _, unit in candidates])[best, series], 0.0)
    is_working = has_grid & np.array([clock == "working" for clock, _ in candidates])[best]
    grids = Grids(unit, np.full(len(unit), float(season)), WorkingWeeks(weeks.is_off & is_working))
    return _on_the_calendar(grids, steps, extremes, season) if has_calendar else grids


def _on_the_calendar(
    grids: Grids, steps: Evaluation, extremes: Mapping[str, Floats], season: int
) -> Grids:
    """With the seasons that mean a day, or whole weeks, in which the days off have places too."""
    unit, lag, weeks = grids
    a_day = np.round(1 / unit)
    divides_days = abs(a_day * unit - 1) < 0.05
    n_days = np.where(divides_days, season / a_day, np.nan)
    n_weeks = np.select(
        [n_days % weeks.n_days == 0, (n_days % 7 == 0) & (n_days % TRADING_MONTH > 0)],
        [n_days / weeks.n_days, n_days / 7],
    )
    if season > 1 and ((unit > 0) & (n_weeks == 0)).any():
        is_a_day, is_a_week = _rows_make_a_day_or_week(steps, extremes, unit, season)
        lag = np.where(is_a_day & (n_weeks == 0), a_day, lag)
        n_weeks = np.where(is_a_week & (divides_days | (weeks.n_days == 7)), 1, n_weeks)
    a_week = np.where(divides_days, 7 * a_day, np.round(7 / unit))
    lag = np.where(n_weeks > 0, n_weeks * a_week, lag)
    return Grids(unit, lag, WorkingWeeks(weeks.is_off & (n_weeks == 0)))


def _rows_make_a_day_or_week(
    steps: Evaluation, extremes: Mapping[str, Floats], unit: Floats, season: int
) -> Iterator[Mask]:
    """For each of the two, whether a season of rows lasts so long, as 8 opening hours do a day.

    Absent rows leave the shortest span as it is, and a stray row changes only a season of them.
    """
    lengths, leeway = (1, 7), number("leeway")
    counts = [total(1, HAS_SPAN & (abs(SPAN - days) < leeway)) for days in lengths]
    steps = steps.with_group_values({"leeway": unit / 2})
    n_spans, *n_alike = in_one_pass(steps, [total(1, HAS_SPAN), *counts])
    for days, count in zip(lengths, n_alike, strict=True):
        is_usual = count > n_spans / 2
        is_shortest = abs(extremes["shortest_span"] - days) < unit / 2
        # A few whole days, some of them absent, easily make a week by chance.
        is_daily = unit > 1 / EVEN_ENOUGH
        yield np.where(
            is_daily, is_usual & is_shortest, is_usual | (is_shortest & (count > season))
        )


def _usual_steps(steps: Evaluation, clocks: Mapping[str, Term]) -> dict[str, Floats]:
    """By each clock, the mean of the steps that are about the shortest. NaN if those are few."""
    sums = [total(1, HAS_STEP)]
    for clock, step in clocks.items():
        is_single = HAS_STEP & (step <= number(f"single_{clock}"))
        sums += [total(step, is_single), total(1, is_single)]
    found = in_one_pass(steps, sums)
    n_steps, lengths, counts = found[0], found[1::2], found[2::2]
    usual = np.where(counts >= FEWEST_SINGLE_STEPS * n_steps, lengths / counts, np.nan)
    return dict(zip(clocks, usual, strict=True))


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


def _misses(steps: Evaluation, candidates: list[tuple[Term, Floats]]) -> Floats:
    """For each candidate and series, by how much of a unit a step is off the grid at worst."""
    is_possible = np.array([np.isfinite(unit) & (unit > 0) for _, unit in candidates])
    units, worst = {}, []
    for place, (step, unit) in enumerate(candidates):
        units[f"unit{place}"] = np.where(is_possible[place], unit, 1.0)
        length = step / number(f"unit{place}")
        worst.append(greatest(where(length < 0.5, 1, abs(length - nearest(length))), HAS_STEP))
    # Rounded, so that two grids that both fit are tied.
    misses = np.round(in_one_pass(steps.with_group_values(units), worst), 6)
    return np.where(is_possible & ~np.isnan(misses), misses, np.inf)


def warn_if_off_grid(
    column: Column, evaluation: Evaluation, extremes: Mapping[str, Floats], is_off_grid: Mask
) -> None:
    off_grid = np.flatnonzero(is_off_grid)
    if not len(off_grid):
        return
    is_in_days = column.dtype.is_temporal() or extremes["latest_weekday"][off_grid[0]] > 0
    shortest, longest = (
        _as_text(extremes[end][off_grid[0]], is_in_days) for end in ("shortest", "longest")
    )
    # The groups of a bare expression have no keys that the caller would know.
    series = ""
    if keys := evaluation.key_values()[off_grid[0]]:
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
