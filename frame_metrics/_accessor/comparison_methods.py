"""Whether one model is really better than another."""

from __future__ import annotations

from collections.abc import Hashable
from typing import cast

from frame_metrics._accessor.base import Frame, OnFrame, Score
from frame_metrics._accessor.types import Average, By, ColumnSpec, Missing, ModelsSpec
from frame_metrics._analysis.intervals.bootstrap import Bootstrap
from frame_metrics._catalog.metric import Metric
from frame_metrics._catalog.resolve import resolve


class ComparisonMethods(OnFrame[Frame, Score]):
    def compare(
        self,
        truth: ColumnSpec,
        pred: ModelsSpec,
        metric: str | Metric,
        baseline: Hashable = None,
        ci: float | Bootstrap = 0.95,
        *,
        by: By = None,
        weight: ColumnSpec = None,
        missing: Missing = "drop",
        threshold: float | ColumnSpec = None,
        pos_label: Hashable = None,
        average: Average | None = None,
    ) -> Frame:
        """Each model's difference from a baseline, paired on the rows that all the models have.

        Args:
            pred: a list or a {name: column} mapping of two or more models.
            metric: one metric. Unweighted binary AUC gets DeLong's test, any other the bootstrap.
            baseline: the name of the model that the others are held against. By default the first.
            ci: the level of the interval, or an `fm.Bootstrap`, as for clustered rows.

        The other arguments are as in `evaluate`.

        Returns:
            `[*by, model, baseline, n, value, baseline_value, difference, low, high, p_value]` for
            each model but the baseline. `difference` is value − baseline_value. `p_value` is
            two-sided, and not corrected for the number of groups or models. It is below 1 − level
            where the interval leaves out 0. A call that can give no interval at all warns.

        Examples:
            >>> df = pl.DataFrame({"y": range(100), "old": 0, "new": 50})
            >>> found = df.metrics.compare("y", ["old", "new"], metric="mae")
            >>> found.select("model", "difference", is_better=pl.col("high") < 0).rows()
            [('new', -24.5, True)]
        """
        from frame_metrics._analysis.intervals.comparison import Comparison

        (chosen,) = resolve(
            [metric],
            pred,
            threshold=threshold,
            pos_label=pos_label,
            average=average,
        )
        models = self._models(truth, pred, by, weight, missing)
        return cast(Frame, Comparison(models, chosen, baseline, ci).result())
