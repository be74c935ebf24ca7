"""Tables about forecasts."""

from __future__ import annotations

from frame_metrics._accessor.base import Frame, OnFrame, Score
from frame_metrics._accessor.types import By, ColumnSpec, Missing, ModelsSpec


class ForecastMethods(OnFrame[Frame, Score]):
    def quantile_calibration(
        self,
        truth: ColumnSpec,
        pred: ModelsSpec,
        *,
        by: By = None,
        model: ColumnSpec = None,
        weight: ColumnSpec = None,
        missing: Missing = "drop",
    ) -> Frame:
        """The share of the truths at or below each predicted quantile, which should equal it.

        Args:
            pred: `fm.quantiles(...)` or `fm.interval(...)`, or a {name: ...} mapping of them.

        The other arguments are as in `evaluate`.

        Returns:
            `[*by, model, quantile, n, observed]`, lowest quantile first.

        Examples:
            >>> df = pl.DataFrame({"y": [1, 5, 7, 9], "low": 2, "high": 7})
            >>> df.metrics.quantile_calibration("y", fm.interval("low", "high", level=0.8)).rows()
            [(0.1, 4, 0.25), (0.9, 4, 0.75)]
        """
        from frame_metrics._tables.quantiles import quantile_calibration

        models = self._models(truth, pred, by, weight, missing, model)
        return quantile_calibration(models)
