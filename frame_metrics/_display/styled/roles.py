"""What the columns hold, for each kind of result that is listed row for row."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Roles:
    # Names, of which a null is one too.
    labels: Sequence[str] = ("model",)
    # Names that are the answer, so that a null is no answer.
    groups: Sequence[str] = ()
    # Values of the table's metric, or of the row's.
    scores: Sequence[str] = ()
    # The scores that a reader compares: several within each row, or one between a group's rows.
    rivals: Sequence[str] = ()
    # Whether the rivals are models, of which one is the best.
    has_best: bool = False
    differences: Sequence[str] = ()
    are_signed: bool = True
    # The column whose interval is `low` and `high`.
    estimate: str | None = None
    shares: Sequence[str] = ()
    # The columns that are left out where they are all null.
    optional: Sequence[str] = ()


_BY_CLASS = ("model", "label")
ROLES = {
    "other": Roles(labels=()),
    "evaluate_long": Roles(scores=("value",), rivals=("value",)),
    "compare": Roles(
        labels=("model", "baseline"),
        scores=("value", "baseline_value"),
        rivals=("value", "baseline_value"),
        has_best=True,
        differences=("difference",),
        estimate="difference",
    ),
    "leaderboard": Roles(
        scores=("value",),
        rivals=("value",),
        estimate="value",
        shares=("skill", "win_rate"),
        optional=("skill", "win_rate", "tied_with_best"),
    ),
    "worst_slices": Roles(
        labels=("model", "slice"),
        scores=("value", "rest", "holdout_value", "holdout_rest"),
        rivals=("value", "rest"),
        differences=("difference",),
    ),
    "cv_summary": Roles(
        scores=("mean", "pooled"),
        rivals=("mean",),
        has_best=True,
        differences=("std",),
        are_signed=False,
    ),
    "disparity": Roles(
        groups=("min_group", "max_group"),
        scores=("min", "max"),
        rivals=("min", "max"),
        differences=("difference",),
        are_signed=False,
    ),
    "cluster_summary": Roles(labels=("model", "cluster"), groups=("nearest", "label")),
    "drift": Roles(labels=("column",)),
    "calibration_curve": Roles(labels=_BY_CLASS, shares=("predicted", "observed")),
    "gains_table": Roles(labels=_BY_CLASS, shares=("rate", "gain")),
    "gain_curve": Roles(labels=_BY_CLASS, shares=("gain",)),
    **dict.fromkeys(
        ("threshold_table", "best_threshold", "roc_curve", "pr_curve", "det_curve"),
        Roles(labels=_BY_CLASS),
    ),
    "class_distribution": Roles(labels=("label",)),
    "classification_report": Roles(groups=("label",)),
    "quantile_calibration": Roles(labels=("model", "quantile"), shares=("observed",)),
    "confusion_matrix": Roles(labels=("model", "actual", "predicted")),
    "confusion_matrix_wide": Roles(labels=("model", "actual")),
}
