"""Numbers that skip values by design, as 230131 and 230201 do, so that a gap is no absent time."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from frame_metrics._core.arrays import Floats, Mask
from frame_metrics._core.terms import greatest, least, number, present, total
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._families.forecasts.steps import (
    HAS_SPAN,
    HAS_STEP,
    POSITION,
    SPAN,
    STEP,
    in_one_pass,
)

# The last part of a code starts anew at a multiple of one of these, as in 2009.4, 230131 or 23365.
BASES = (1, 10, 100, 1000)
# Minutes use 60 of a hundred values, and days, weeks and months fewer.
MOST_USED = 0.6
# Fewer gaps may fall into a pattern by chance.
FEWEST_RECURRING_GAPS = 4


def coded_series(steps: Evaluation, extremes: Mapping[str, Floats], season: int) -> Mask:
    """Those whose gaps come with every season of rows, or wherever the last digits start anew."""
    unit, span = extremes["shortest"], extremes["shortest_span"]
    steps = steps.with_group_values({"usual_span": np.nan_to_num(span + unit / 2)})
    aggregates = [total(1, HAS_SPAN), total(1, HAS_SPAN & (number("usual_span") > SPAN))]
    for base in BASES:
        block, has_time = (POSITION / base).floor(), present("position")
        ending = POSITION - base * block
        starts_anew = HAS_STEP & block.eq(((POSITION - STEP) / base).floor() + 1)
        aggregates += [least(ending, has_time), greatest(ending, has_time), total(1, starts_anew)]
    n_spans, n_usual, *by_base = in_one_pass(steps, aggregates)
    # One gap lengthens a season of spans.
    recurs = (n_usual > n_spans / 2) & (n_usual >= FEWEST_RECURRING_GAPS * season)
    is_coded: Mask = recurs & (span > (season + 0.5) * unit)
    finest = np.fmin.reduce(unit)
    for base, (lows, highs, restarts) in zip(
        BASES, np.reshape(by_base, (len(BASES), 3, -1)), strict=True
    ):
        # Judged by all series together, since a short one may lack any endings by chance.
        low, high = np.fmin.reduce(lows), np.fmax.reduce(highs)
        skips = high - low < min(MOST_USED * base, base - 1.5 * finest)
        # Only hours and minutes are counted from 0, or in longer steps.
        is_counted = base == 100 or (low > 0 and finest <= 1)
        if skips and is_counted and (low == 1 or restarts.max() >= FEWEST_RECURRING_GAPS):
            is_coded |= restarts > 0
    return is_coded
