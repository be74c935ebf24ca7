"""Several metrics in one call."""

from __future__ import annotations

from collections.abc import Hashable, Mapping

from frame_metrics._accessor.base import Frame, OnFrame, Score
from frame_metrics._accessor.types import (
    Average,
    By,
    ColumnSpec,
    MetricsSpec,
    Missing,
    ModelsSpec,
    PerSpec,
    Threshold,
    Total,
)
from frame_metrics._analysis.intervals.request import Interval, intervals_for
from frame_metrics._catalog.resolve import resolve
from frame_metrics._tables.scores import ScoreTable


class ScoreMethods(OnFrame[Frame, Score]):
    def evaluate(
        self,
        truth: ColumnSpec,
        pred: ModelsSpec,
        metrics: MetricsSpec,
        *,
        by: By = None,
        weight: ColumnSpec = None,
        total: Total = False,
        missing: Missing = "drop",
        ci: Interval = None,
        threshold: Threshold = None,
        at: Mapping[str, float] | None = None,
        pos_label: Hashable = None,
        average: Average | None = None,
        long: bool = False,
        per: PerSpec = None,
        model: ColumnSpec = None,
    ) -> Frame:
        """Any mix of metrics, sharing their passes over the rows.

        Args:
            truth: the true values, as a column label, a polars expression, a Series or an array.
            pred: the predictions, or a list or a {name: column} mapping of several models.
            metrics: names from `fm.list_metrics()`, `fm.metric(...)` or `fm.custom_metric(...)`.
            by: a key or a list of keys to group by, as in `groupby`. One may be an `fm.window`.
            weight: a column of weights. A weight of 2 equals two such rows.
            total: also score all rows pooled, in a last row marked by `is_total`. "rollup" adds
                a subtotal for each prefix of `by`, and `level`, how many keys a row keeps.
            missing: "drop" leaves incomplete rows out, and "raise" refuses them.
            ci: a level such as 0.95, or an `fm.Bootstrap`, to add `<metric>_low` and `_high`.
            threshold: for the label metrics, a number, a column, or {model: threshold}. `pred`
                then holds scores.
            at: in place of a threshold, a target that each group meets, such as {"fpr": 0.01}.
            pos_label: the positive label, for every metric that has one.
            average: how to average over classes, for every metric that does.
            long: give `metric` and `value` columns instead of a column for each metric.
            per: a key, a list of keys or an `fm.per`. Each unit, such as a user or a series, is
                scored apart, and the scores are averaged. This adds `n_units` and `n_unscored`.
            model: in long form, the column that names each row's model.

        Returns:
            `[*by, is_total, model, n, n_missing, *metrics]`, sorted by key and then by model.

        Examples:
            >>> df = pl.DataFrame({"shop": ["a", "a", "b"], "y": [1, 2, 4], "p": [2, 2, 1]})
            >>> df.metrics.evaluate("y", "p", ["me", "mae"], by="shop").rows()
            [('a', 2, 0, -0.5, 0.5), ('b', 1, 0, 3.0, 3.0)]
        """
        chosen = resolve(
            metrics, pred, threshold=threshold, at=at, pos_label=pos_label, average=average
        )
        models = self._models(truth, pred, by, weight, missing, model).per(per)
        return ScoreTable(models, chosen, total, long, intervals_for(models, chosen, ci)).result()

    def regression_report(
        self,
        truth: ColumnSpec,
        pred: ModelsSpec,
        *,
        by: By = None,
        weight: ColumnSpec = None,
        total: Total = False,
        missing: Missing = "drop",
        ci: Interval = None,
        long: bool = False,
        per: PerSpec = None,
        model: ColumnSpec = None,
    ) -> Frame:
        """`evaluate` with me, mae, rmse, wape, smape and r2.

        Examples:
            >>> df = pl.DataFrame({"y": [1, 2, 4], "p": [2, 2, 1]})
            >>> df.metrics.regression_report("y", "p").columns
            ['n', 'n_missing', 'me', 'mae', 'rmse', 'wape', 'smape', 'r2']
        """
        from frame_metrics._families.regression.metrics import IN_REGRESSION_REPORT

        chosen = resolve(IN_REGRESSION_REPORT)
        models = self._models(truth, pred, by, weight, missing, model).per(per)
        return ScoreTable(models, chosen, total, long, intervals_for(models, chosen, ci)).result()
