"""What the bootstrap costs, in draws of one row into one resample.

The figures were measured where 4 billion draws take a second. Only their ratios matter.
"""

from __future__ import annotations

from frame_metrics._analysis.intervals.units import FEWEST_UNITS
from frame_metrics._core.settings import require_draws
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import Inputs

# Preparing a group and a resample, and finding a group's score in one resample.
GROUP, RESAMPLE, SCORE = 20_000, 15_000, 280
# Writing a row out for one more window, and preparing it there.
WRITTEN_ROW = 3_000
# This many resamples of the whole frame are always allowed, however large it is.
ORDINARY_RESAMPLES = 1_000


def require_feasible(
    evaluation: Evaluation, inputs: Inputs, resamples: int, n_models: int, *, by_steps: bool
) -> None:
    """`by_steps` says that a row is drawn once for all the windows that hold it."""
    sizes = evaluation.group_values(inputs.n)
    once, n_groups = evaluation.finest.group_values(inputs.n).sum(), (sizes >= FEWEST_UNITS).sum()
    rows = once if by_steps else sizes.sum()
    draws = WRITTEN_ROW * (rows - once) + GROUP * n_groups - ORDINARY_RESAMPLES * once
    draws += resamples * (rows + SCORE * n_groups + RESAMPLE)
    groups = f" in {n_groups:,} groups" if n_groups > 1 else ""
    require_draws(
        n_models * draws,
        f"{resamples:,} resamples of {rows:,.0f} rows{groups}",
        "Ask for fewer groups, for windows that overlap less, or for fewer resamples with "
        "ci=fm.Bootstrap(resamples=...).",
    )
