"""What a season means on the calendar: 5 business days are a week, and 8 opening hours a day."""

from __future__ import annotations

import numpy as np

from frame_metrics._core.arrays import Floats, Mask
from frame_metrics._core.terms import number, total
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._families.forecasts.seasons.steps import EVEN_ENOUGH, HAS_SPAN, SPAN, Spacing

# Markets count a month, a quarter and a year as 21, 63 and 252 days on which they are open.
TRADING_MONTH = 21


def calendar_lags(
    steps: Evaluation, spacing: Spacing, unit: Floats, working_days: Floats
) -> tuple[Floats, Mask]:
    """For each series, how many units of its grid make a season, and whether that is whole weeks.

    `working_days` is how many days of the week its grid has.
    """
    season, units_a_day = spacing.season, np.round(1 / unit)
    divides_a_day = abs(units_a_day * unit - 1) < 0.05
    units_a_week = np.where(divides_a_day, 7 * units_a_day, np.round(7 / unit))
    n_weeks = _whole_weeks(np.where(divides_a_day, season / units_a_day, np.nan), working_days)
    lag = np.full(len(unit), float(season))
    if season > 1 and ((unit > 0) & (n_weeks == 0)).any():
        # The season may count only the rows of opening hours, and not the hours on the clock.
        lasts_a_day, lasts_a_week = _rows_last_a_day_or_week(steps, spacing, unit)
        lag = np.where(lasts_a_day & (n_weeks == 0), units_a_day, lag)
        n_weeks = np.where(lasts_a_week & (divides_a_day | (working_days == 7)), 1, n_weeks)
    return np.where(n_weeks > 0, n_weeks * units_a_week, lag), n_weeks > 0


def _whole_weeks(n_days: Floats, working_days: Floats) -> Floats:
    """The working weeks in these days, or else the weeks of 7 days. 0 unless they are whole."""
    is_working_weeks = n_days % working_days == 0
    is_full_weeks = (n_days % 7 == 0) & (n_days % TRADING_MONTH > 0)
    return np.select([is_working_weeks, is_full_weeks], [n_days / working_days, n_days / 7])


def _rows_last_a_day_or_week(steps: Evaluation, spacing: Spacing, unit: Floats) -> list[Mask]:
    """For each series, whether a season of rows lasts a day, and whether it lasts a week."""
    lengths = 1, 7
    counts = [total(1, HAS_SPAN & (abs(SPAN - days) < number("leeway"))) for days in lengths]
    steps = steps.with_group_values({"leeway": unit / 2})
    n_spans, *n_of_length = steps.in_one_pass([total(1, HAS_SPAN), *counts])
    is_daily = unit > 1 / EVEN_ENOUGH
    answers = []
    for days, count in zip(lengths, n_of_length, strict=True):
        # A stray row shortens only the season of spans around it, so most keep their length.
        is_usual = count > n_spans / 2
        # Absent rows lengthen many spans, but leave the shortest as it is.
        is_shortest = abs(spacing.shortest_span - days) < unit / 2
        # A few whole days, some of them absent, easily make a week by chance. They need both signs.
        by_either = is_usual | (is_shortest & (count > spacing.season))
        answers.append(np.where(is_daily, is_usual & is_shortest, by_either))
    return answers
