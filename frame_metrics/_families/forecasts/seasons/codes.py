"""Numbers that skip values by design, as 230131 and 230201 do. Their gaps are not absent rows."""

from __future__ import annotations

import numpy as np

from frame_metrics._core.arrays import Mask
from frame_metrics._core.terms import Term, greatest, least, number, present, total
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._families.forecasts.seasons.steps import (
    HAS_SPAN,
    HAS_STEP,
    POSITION,
    SPAN,
    STEP,
    Spacing,
)

# A code's *ending* is its remainder by one of these: the .4 of 2009.4, or the 31 of 230131.
BASES = (1, 10, 100, 1000)
# Endings use at most this share of their values: minutes 60 of 100, and days and months fewer.
MOST_USED = 0.6
# Fewer gaps may fall into a pattern by chance.
FEWEST_RECURRING_GAPS = 4


def are_codes(steps: Evaluation, spacing: Spacing) -> Mask:
    """For each series, whether its gaps follow a pattern."""
    usual_span = np.nan_to_num(spacing.shortest_span + spacing.shortest / 2)
    steps = steps.with_group_values({"usual_span": usual_span})
    # Scheduled now, these share the pass of the first test.
    steps.schedule(term for base in BASES for term in _of_endings(base))
    is_code = _has_gap_each_season(steps, spacing)
    for base in BASES:
        is_code |= _has_gaps_after_endings(steps, spacing, base)
    return is_code


def _has_gap_each_season(steps: Evaluation, spacing: Spacing) -> Mask:
    """Whether every season of rows has a gap, and most the same one, as business days do."""
    is_usual = HAS_SPAN & (number("usual_span") > SPAN)
    n_spans, n_usual = steps.in_one_pass([total(1, HAS_SPAN), total(1, is_usual)])
    always_has_gap = spacing.shortest_span > (spacing.season + 0.5) * spacing.shortest
    # One gap lies in a season of spans, so this counts gaps.
    has_enough_gaps = n_usual >= FEWEST_RECURRING_GAPS * spacing.season
    recurs: Mask = always_has_gap & has_enough_gaps & (n_usual > n_spans / 2)
    return recurs


def _has_gaps_after_endings(steps: Evaluation, spacing: Spacing, base: int) -> Mask:
    """Whether the endings run through a narrow range and start anew, as days do from 1 to 31."""
    lows, highs, restarts = steps.in_one_pass(_of_endings(base))
    # Judged by all series together, since a short one may lack some endings by chance.
    low, high = np.fmin.reduce(lows), np.fmax.reduce(highs)
    finest = np.fmin.reduce(spacing.shortest)
    is_narrow = high - low < min(MOST_USED * base, base - 1.5 * finest)
    # Endings count up one by one, and not from 0. Only hours and minutes, in base 100, may differ.
    is_a_count = base == 100 or (low > 0 and finest <= 1)
    is_no_accident = low == 1 or restarts.max() >= FEWEST_RECURRING_GAPS
    has_gaps: Mask = (restarts > 0) & (is_narrow and is_a_count and is_no_accident)
    return has_gaps


def _of_endings(base: int) -> list[Term]:
    """A series' least and greatest ending, and how often the digits before it go up by one."""
    stem, has_time = (POSITION / base).floor(), present("position")
    ending = POSITION - base * stem
    restarts = HAS_STEP & stem.eq(((POSITION - STEP) / base).floor() + 1)
    return [least(ending, has_time), greatest(ending, has_time), total(1, restarts)]
