"""Every kind of table that the library makes. Each is declared beside its maker."""

from __future__ import annotations

from collections.abc import Collection

from frame_metrics._analysis import disparity
from frame_metrics._analysis.comparing import comparison, leaderboard
from frame_metrics._analysis.drift.kind import DRIFT
from frame_metrics._analysis.slices.table import WORST_SLICES
from frame_metrics._analysis.thresholds.best_threshold import BEST_THRESHOLD
from frame_metrics._analysis.validation.cv_summary import CV_SUMMARY
from frame_metrics._tables import calibration, classes, gains, quantiles, scores, thresholds
from frame_metrics._tables.classification_report import CLASSIFICATION_REPORT
from frame_metrics._tables.cluster_summary import CLUSTER_SUMMARY
from frame_metrics._tables.clusters import CLUSTER_SCORES
from frame_metrics._tables.kind import TableKind

KINDS = (
    scores.EVALUATE,
    scores.EVALUATE_LONG,
    CLUSTER_SCORES,
    CLUSTER_SUMMARY,
    CLASSIFICATION_REPORT,
    classes.CONFUSION_MATRIX,
    classes.WIDE_MATRIX,
    classes.CLASS_DISTRIBUTION,
    thresholds.THRESHOLD_TABLE,
    thresholds.ROC_CURVE,
    thresholds.PR_CURVE,
    thresholds.DET_CURVE,
    thresholds.GAIN_CURVE,
    gains.GAINS_TABLE,
    calibration.CALIBRATION_CURVE,
    quantiles.QUANTILE_CALIBRATION,
    comparison.COMPARE,
    leaderboard.LEADERBOARD,
    disparity.DISPARITY,
    BEST_THRESHOLD,
    WORST_SLICES,
    CV_SUMMARY,
    DRIFT,
)
# Any frame that is no result.
OTHER = TableKind("other", "", labels=())


def kinds_within(columns: Collection[str]) -> list[TableKind]:
    """Those whose required columns are all among these, the most specific first."""
    names = set(columns)

    def specificity(kind: TableKind) -> tuple[int, int, str]:
        return len(kind.required), len(names.intersection(kind.columns)), kind.name

    fitting = (kind for kind in KINDS if names.issuperset(kind.required))
    return sorted(fitting, key=specificity, reverse=True)
