"""Every kind of table that the library makes. Each is declared beside its maker."""

from __future__ import annotations

from functools import cache
from importlib import import_module

from frame_metrics._tables.kind import TableKind

# The module that declares each. A call's chart loads only the one that has made its table.
KINDS = {
    "evaluate": "_tables.scores",
    "evaluate_long": "_tables.scores",
    "cluster_scores": "_tables.clusters",
    "cluster_summary": "_tables.cluster_summary",
    "classification_report": "_tables.classification_report",
    "confusion_matrix": "_tables.classes",
    "confusion_matrix_wide": "_tables.classes",
    "class_distribution": "_tables.classes",
    "threshold_table": "_tables.thresholds",
    "roc_curve": "_tables.thresholds",
    "pr_curve": "_tables.thresholds",
    "det_curve": "_tables.thresholds",
    "gain_curve": "_tables.thresholds",
    "gains_table": "_tables.gains",
    "calibration_curve": "_tables.calibration",
    "quantile_calibration": "_tables.quantiles",
    "compare": "_analysis.comparing.comparison",
    "leaderboard": "_analysis.comparing.leaderboard",
    "disparity": "_analysis.disparity",
    "best_threshold": "_analysis.thresholds.best_threshold",
    "worst_slices": "_analysis.slices.table",
    "diagnose": "_analysis.diagnosis.kind",
    "cv_summary": "_analysis.validation.cv_summary",
    "drift": "_analysis.drift.kind",
    "changes": "_analysis.changes.kind",
    "check": "_analysis.gates.table",
    "monitor": "_analysis.monitoring.kind",
    "explain_change": "_analysis.attribution.table",
}
# Any frame that is no result.
OTHER = TableKind("other", "", labels=())


@cache
def kind_named(name: str) -> TableKind:
    members = vars(import_module(f"frame_metrics.{KINDS[name]}")).values()
    return next(kind for kind in members if isinstance(kind, TableKind) and kind.name == name)


def every_kind() -> list[TableKind]:
    return [*map(kind_named, KINDS)]
