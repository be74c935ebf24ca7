"""Which windows get an alert, and of which kind."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from frame_metrics._analysis.comparing.omissions import FEWEST_GAPS
from frame_metrics._analysis.monitoring.limits import UsualBand
from frame_metrics._analysis.monitoring.windows import Timetable, WindowGrid
from frame_metrics._core.arrays import Floats, Ints, Mask
from frame_metrics._core.errors import listing, warn
from frame_metrics._declaration.definition import Definition
from frame_metrics._evaluation.inputs import PREDICTION
from frame_metrics._tables.skipping import Skipping, percent, with_known_truth

ALERTS = (None, "worse", "better", "no data")
NONE, WORSE, BETTER, NO_DATA = range(4)
# A gap is usual if the history has had so many as long. Fewer may have been outages.
USUAL_GAPS = 3
# By this share of its rows, a window may lack more predictions than any did in the history.
MORE_SKIPPED = 0.1


@np.errstate(invalid="ignore")
def alerts(definition: Definition, value: Floats, band: UsualBand, timetable: Timetable) -> Ints:
    """Places among the ALERTS. If a metric has no better side, any move is for the worse."""
    is_outside = (value < band.low) | (value > band.high)
    is_better = definition.as_loss(value) < definition.as_loss(band.centre)
    is_better &= definition.direction != "none"
    lacks_data = _is_unusual_gap(np.isnan(value), timetable)
    return np.select([lacks_data, is_outside & is_better, is_outside], [NO_DATA, BETTER, WORSE])


def _is_unusual_gap(is_empty: Mask, timetable: Timetable) -> Mask:
    """A shop that closes on Sundays has usual gaps, and so has one that sells on few days."""
    past, has_begun = slice(timetable.n_past), np.cumsum(~is_empty, axis=1) > 0
    gaps, windows = map(timetable.by_phase, ((is_empty & has_begun)[:, past], has_begun[:, past]))
    is_closed = (2 * gaps > windows) & timetable.phase.any()
    is_gap = is_empty & has_begun & ~is_closed
    # How many open windows each gap has lasted so far.
    count = np.cumsum(is_gap, axis=1)
    length: Ints = count - np.maximum.accumulate(count * ~is_empty, axis=1)
    ended = np.where(~is_empty[:, past][:, 1:], length[:, past][:, :-1], 0)
    return is_gap & (length > np.sort(ended, axis=1)[:, -USUAL_GAPS, None])


def warn_of_skipping(grid: WindowGrid, models: Sequence[Skipping]) -> None:
    """A model that starts to skip rows keeps its score, so no alert would tell of that."""
    n_past, groups = grid.timetable.n_past, grid.groups
    for model in models:
        skipped, known, scored = (count[grid.places] for count in groups.in_one_pass(model.counts))
        shares = skipped / np.maximum(known, 1)
        usual = shares[:, :n_past].max(axis=1, keepdims=True, initial=0)
        is_new = (shares > usual + MORE_SKIPPED) & (skipped >= FEWEST_GAPS) & (scored > 0)
        if is_new.any():
            worst = np.unravel_index(np.argmax(skipped * is_new), is_new.shape)
            (keys,) = groups.key_values(groups=np.array([grid.places[worst]]))
            inputs = model.metric.inputs
            warn(
                f"monitor leaves out {skipped[worst]:,.0f} of {known[worst]:,.0f} "
                f"{with_known_truth('rows', inputs)} ({percent(skipped[worst], known[worst])}) at "
                f"{listing(keys)}, for want of predictions in {inputs.columns_in(PREDICTION)[0]}. "
                f"Of the later windows, {is_new.sum():,} lack far more than any in the history. "
                "Their scores and alerts hold for the other rows alone."
            )
            return
