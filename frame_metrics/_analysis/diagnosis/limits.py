"""What cannot be diagnosed. It must be said, since an empty table reads as a sound model."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import polars as pl

from frame_metrics._analysis.diagnosis.model import ModelRows
from frame_metrics._analysis.intervals.units import FEWEST_UNITS
from frame_metrics._analysis.slices.subject import SliceSubject
from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError, listing, warn
from frame_metrics._core.weights import effective_size
from frame_metrics._declaration.aims import TrueMean

# A smaller group is not examined.
FEWEST_ROWS = 10
# Beyond these sizes, the sum of the squares of errors is 0 or infinite.
SMALLEST_ERROR, LARGEST_ERROR = 1e-150, 1e150


def refuse_truth_as_feature(subject: SliceSubject) -> None:
    """An expression of the truth may be fair, as its lag is."""
    selection, given = subject.models.selection, subject.arguments

    def column_named(spec: object) -> Column | None:
        if isinstance(spec, pl.Expr) and spec.meta.is_column():
            spec = spec.meta.output_name()
        return selection.column(spec) if isinstance(spec, str | int) else None

    truth = column_named(given.truth)
    if truth and truth in map(column_named, selection.expand(given.features)):
        raise MetricsError(
            f"features holds the truth, {truth}. Even a perfect model is too low where the "
            "truth is high, so leave it out. To slice by size, use the prediction."
        )


def has_enough_rows(model: ModelRows) -> bool:
    """Many rows count as few if a few have nearly all the weight."""
    if len(model.places) < FEWEST_ROWS:
        return False
    size = effective_size(model.weights.sum(), np.array(model.weights @ model.weights))
    return bool(size.round() >= FEWEST_ROWS)


def require_errors_in_range(model: ModelRows) -> None:
    """An infinite prediction is left to the check of the losses."""
    if not isinstance(aim := model.aim, TrueMean):
        return
    with np.errstate(over="ignore"):
        worst = np.abs(aim.truth - model.rows.floats(aim.column.number)).max()
    if 0 < worst < SMALLEST_ERROR or LARGEST_ERROR < worst < np.inf:
        raise MetricsError(
            f"the errors of {aim.column} reach {worst:.0e}, which is too "
            f"{'large' if worst > 1 else 'small'} to square. Rescale the truth and the "
            "predictions, or filter out any rows that are corrupt."
        )


def warn_of_blind_spots(
    names: Sequence[str | None], searches: Sequence[tuple[str | None, int | None]]
) -> None:
    """Each search that was made has its model's name, and its number of any clusters or blocks."""
    searched = {name for name, _ in searches}
    if unseen := [name for name in names if name not in searched]:
        whose = "" if unseen == [None] else f" for {listing(unseen)}"
        warn(
            f"diagnose examined nothing{whose}: it needs a group of {FEWEST_ROWS} rows that have "
            "a truth, a prediction and a fair share of the weight."
        )
    counts = [count for _, count in searches if count]
    if counts and max(counts) < FEWEST_UNITS:
        warn(
            f"diagnose can show few faults or none, since ci= leaves at most {max(counts)} "
            f"independent clusters or blocks of time in a group. It needs about {FEWEST_UNITS}."
        )
