"""The slice test of the metrics that rise with the AUC."""

from __future__ import annotations

from frame_metrics._core.errors import MetricsError
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.slices import RankedRows, SliceTest, averaged_over_classes
from frame_metrics._engines.rows import Rows
from frame_metrics._families.scores.planners import binary_ranking, max_fpr_of, scores_every_class


class ByAuc(SliceTest):
    def require_testable(self, metric: BoundMetric, shown_as: str) -> None:
        if scores_every_class(metric):
            raise averaged_over_classes(shown_as, instead="accuracy or log_loss")
        if max_fpr_of(metric) is not None:
            raise MetricsError(
                f"worst_slices cannot test {shown_as} with max_fpr. Search by the whole area."
            )

    def evidence(self, metric: BoundMetric, rows: Rows) -> RankedRows:
        scored = binary_ranking(metric)[0].scored(rows)
        return RankedRows(scored.positive, scored.scores, scored.weights)
