"""Where a model fails."""

from __future__ import annotations

from collections.abc import Hashable

from frame_metrics._accessor.base import Frame, OnFrame, Score
from frame_metrics._accessor.types import (
    By,
    ColumnSpec,
    FeaturesSpec,
    Missing,
    ModelsSpec,
    Threshold,
)
from frame_metrics._analysis.intervals.bootstrap import Bootstrap
from frame_metrics._catalog.metric import Metric
from frame_metrics._catalog.resolve import resolve


class SliceMethods(OnFrame[Frame, Score]):
    def diagnose(
        self,
        truth: ColumnSpec,
        pred: ModelsSpec,
        features: FeaturesSpec = None,
        *,
        metric: str | Metric | None = None,
        depth: int = 2,
        min_rows: int = 50,
        top: int = 10,
        ci: float | Bootstrap = 0.95,
        by: By = None,
        weight: ColumnSpec = None,
        missing: Missing = "drop",
        threshold: Threshold = None,
        pos_label: Hashable = None,
        model: ColumnSpec = None,
        pair_on: By = None,
    ) -> Frame:
        """What is wrong with a model, where, and what mending it would gain.

        A fault is something that a change to the model is shown to mend. Rows that are only larger
        or riskier are none. To find the rows with the worst score, use `worst_slices`.

        Args:
            features: the columns to slice by, as in `worst_slices`. The truth cannot be one.
                Without them, only faults of all rows are sought.
            metric: the loss, which says what the predictions aim at. By default it is "mse" for
                numbers, "brier" for probabilities, "pinball" for quantiles and "accuracy" for
                labels. Pass "mae" for a model of the median, "accuracy" for classes that are whole
                numbers, and "roc_auc" for scores of which only the order counts.
            depth: the most features in one slice.
            min_rows: the fewest rows in a slice, and in the rest.
            top: the most rows for each group and model.
            ci: how sure a row must be. If rows are alike, pass `fm.Bootstrap(cluster=...)` or
                `fm.Bootstrap(order_by=...)`.
            pair_on: with `model=`, the keys that identify a row across models. Without them, no
                model is set against another.

        The other arguments are as in `evaluate`.

        Returns:
            `[*by, model, kind, slice, n, observed, expected, other, gain, p_value]`, with each
            model's greatest `gain` first. That is the share of its whole loss which mending this
            would remove. `p_value` is corrected for all that the call tried. The kinds are:

            - "bias": the mean truth is `observed`, and the mean prediction `expected`. For a
              quantile, they are the share below it and its level. For classes, `other` says which.
            - "slope": the slope of the truth on the predictions, or on their logits, is `observed`.
              Below 1 they are too bold, and above 1 too timid.
            - "beaten": the model in `other` scores `expected` here, and this one `observed`.
            - "noise": the score is `observed`, and `expected` in other rows with like predictions.
              This is no fault, so it has no gain and comes last.

        Examples:
            >>> df = pl.DataFrame({"shop": [*"abcd"] * 100, "y": [9] * 200 + [11] * 200})
            >>> df = df.with_columns(p=pl.when(shop="c").then(12).otherwise(10))
            >>> found = df.metrics.diagnose("y", "p", ["shop"])
            >>> found.select("kind", "slice", "observed", "expected", "gain").rows()
            [('bias', 'shop = c', 10.0, 12.0, 0.5)]
        """
        from frame_metrics._analysis.diagnosis.table import Diagnosis, default_loss
        from frame_metrics._analysis.slices.subject import Arguments

        arguments = Arguments(truth, pred, features, by, weight, missing, model)
        subject = arguments.take(self._frame, needs_features=False)
        loss = default_loss(subject.models, threshold, pos_label) if metric is None else metric
        (chosen,) = resolve([loss], pred, threshold=threshold, pos_label=pos_label)
        return Diagnosis(subject, chosen, depth, min_rows, top, ci, pair_on).result()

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

        Even a perfect model does worse on rows that are larger or harder to predict. To find only
        what a change to the model would mend, use `diagnose`.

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
