"""Where a model fails."""

from __future__ import annotations

from collections.abc import Hashable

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
        holdout: object = None,
    ) -> Frame:
        """The slices of the rows on which a model does worse than on the rest, beyond chance.

        Args:
            features: the columns to slice by. Numbers and times are cut into ranges, and a
                missing value is a value like any other.
            metric: a mean loss such as "mae", a rate such as "recall", or "roc_auc". For
                probabilities, use "observed_expected". "log_loss" and "brier" report the riskiest
                rows even of a calibrated model, since their outcomes are the least certain.
            depth: the most features in one slice.
            min_rows: the fewest rows in a slice, and in the rest.
            top: the most slices for each group and model.
            holdout: a frame of any kind, with other rows of the same columns. The worst of many
                slices looks worse than it is, and its score on these rows does not.

        The other arguments are as in `evaluate`.

        Returns:
            `[*by, model, slice, n, value, rest, difference, q_value]`, the worst first.
            `difference` is value − rest. `q_value` is the false discovery rate over all slices
            searched in that group for that model. No slice above 0.05 is shown.
            `holdout` adds `holdout_n`, `holdout_value` and `holdout_rest`.

        Examples:
            >>> df = pl.DataFrame({"hour": [8, 12, 17, 21] * 50, "y": 0, "p": [1, 1, 4, 4] * 50})
            >>> df.metrics.worst_slices("y", "p", ["hour"], "mae").drop("q_value").rows()
            [('hour >= 17', 100, 4.0, 1.0, 3.0)]
        """
        from frame_metrics._analysis.slices.holdout import Holdout
        from frame_metrics._analysis.slices.subject import Arguments
        from frame_metrics._analysis.slices.table import SliceTable

        (chosen,) = resolve([metric], pred, threshold=threshold, pos_label=pos_label)
        arguments = Arguments(truth, pred, features, by, weight, missing, model)
        subject = arguments.take(self._frame)
        held_out = None if holdout is None else Holdout(holdout, subject, chosen)
        table = SliceTable(subject.models, chosen, subject.features, depth, min_rows, top, held_out)
        return table.result()
