"""Where a model fails."""

from __future__ import annotations

from collections.abc import Hashable
from typing import cast

from frame_metrics._accessor.base import Frame, OnFrame, Score
from frame_metrics._accessor.types import By, ColumnSpec, FeaturesSpec, Missing, ModelsSpec
from frame_metrics._catalog.metric import Metric
from frame_metrics._catalog.resolve import resolve


class SliceMethods(OnFrame[Frame, Score]):
    def worst_slices(
        self,
        truth: ColumnSpec,
        pred: ModelsSpec,
        features: FeaturesSpec,
        metric: str | Metric,
        depth: int = 2,
        min_rows: int = 50,
        top: int = 10,
        *,
        by: By = None,
        weight: ColumnSpec = None,
        missing: Missing = "drop",
        threshold: float | ColumnSpec = None,
        pos_label: Hashable = None,
        model: ColumnSpec = None,
    ) -> Frame:
        """The slices of the rows on which a model does worse than on the rest, beyond chance.

        Args:
            features: the columns to slice by. Numbers and times are cut into ranges, and a
                missing value is a value like any other.
            metric: a mean loss such as "mae" or "log_loss", a rate such as "recall", or "roc_auc".
            depth: the most features in one slice.
            min_rows: the fewest rows in a slice, and in the rest.
            top: the most slices for each group and model.

        The other arguments are as in `evaluate`.

        Returns:
            `[*by, model, slice, n, value, rest, difference, q_value]`, the worst first.
            `difference` is value − rest. `q_value` is the false discovery rate over all slices
            searched in that group for that model. No slice above 0.05 is shown.

        Examples:
            >>> df = pl.DataFrame({"hour": [8, 12, 17, 21] * 50, "y": 0, "p": [1, 1, 4, 4] * 50})
            >>> df.metrics.worst_slices("y", "p", ["hour"], "mae").drop("q_value").rows()
            [('hour >= 17', 100, 4.0, 1.0, 3.0)]
        """
        from frame_metrics._analysis.slices.table import SliceTable, take_features

        (chosen,) = resolve([metric], pred, threshold=threshold, pos_label=pos_label)
        models = self._models(truth, pred, by, weight, missing, model)
        columns = take_features(models.selection, features)
        return cast(Frame, SliceTable(models, chosen, columns, depth, min_rows, top).result())
