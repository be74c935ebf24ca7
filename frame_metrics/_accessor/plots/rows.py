"""Charts of predictions, their quantiles and residuals, and of folds and clusters."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

from frame_metrics._accessor.forecast_methods import ForecastMethods
from frame_metrics._accessor.plots.base import OfTables, arguments_of
from frame_metrics._accessor.split_methods import SplitMethods
from frame_metrics._accessor.types import (
    By,
    ColumnSpec,
    Distance,
    FeaturesSpec,
    Missing,
    ModelsSpec,
)
from frame_metrics._core.errors import warn_of_no_effect

if TYPE_CHECKING:
    from frame_metrics._display.drawing.canvas import Chart


class RowPlots(OfTables):
    def predictions(
        self,
        truth: ColumnSpec,
        pred: ModelsSpec,
        x: ColumnSpec = None,
        *,
        by: By = None,
        missing: Missing = "drop",
        model: ColumnSpec = None,
    ) -> Chart:
        """A sample of predictions against the truth, or the means of both along `x`.

        A sample keeps the largest errors. `fm.quantiles` and `fm.interval` are drawn as intervals.
        """
        from frame_metrics._display.rows import error_rows, errors
        from frame_metrics._display.rows.bands import Bands

        models = self._tables._models(truth, pred, by, None, missing, model)
        name, bands = str(models.inputs[0].truth.name), Bands.of(models.inputs)
        if x is None:
            return errors.predictions(error_rows.sample(models, None, bands), name, bands)
        along = models.selection.axis(x)
        table = error_rows.means_along(models, along, bands)
        return errors.predictions_along(table, name, str(along.name), bands)

    @arguments_of(predictions)
    def residuals(self, x: ColumnSpec, **given: Any) -> Chart:
        """A sample of truth − prediction, against the prediction or against `x`.

        The sample keeps the largest errors.
        """
        from frame_metrics._display.rows import error_rows, errors
        from frame_metrics._display.rows.bands import Bands

        models = self._tables._models(weight=None, **given)
        along = None if x is None else models.selection.axis(x)
        table = error_rows.sample(models, along, Bands())
        return errors.residuals(table, None if along is None else str(along.name))

    @arguments_of(ForecastMethods.quantile_calibration)
    def quantile_calibration(self, **given: Any) -> Chart:
        """The share of the truths at or below each predicted quantile, against that quantile."""
        from frame_metrics._display.classifiers import calibration

        return calibration.quantiles(self._table("quantile_calibration", given))

    @arguments_of(SplitMethods.folds)
    def folds(self, k: int, repeats: int, **given: Any) -> Chart:
        """Which rows train and which test, in a strip for each fold."""
        from frame_metrics._analysis.validation.splits import Design
        from frame_metrics._display.rows import folds, profiles

        design = Design.of(self._frame, **given)
        table, step = profiles.fold_runs(design, k, repeats)
        return folds.strips(table, step, ", ".join(str(time.name) for time in design.times))

    def clusters(
        self,
        features: FeaturesSpec,
        cluster: ModelsSpec,
        truth: ColumnSpec = None,
        *,
        by: By = None,
        missing: Missing = "drop",
        model: ColumnSpec = None,
        noise: Hashable = None,
    ) -> Chart:
        """A sample of rows, with clusters as colours and classes as shapes.

        Two features are the axes. More are projected on their first two principal components.
        Rows whose cluster is `noise`, such as -1, are small and pale.
        """
        from frame_metrics._display.rows import clusters, point_rows

        models = self._tables._clusterings(features, cluster, truth, by, None, missing, model)
        first = models.inputs[0]
        return clusters.scatter(
            point_rows.sample(models, noise),
            [str(feature.name) for feature in first.features],
            None if truth is None else str(first.truth.name),
        )

    def silhouette_samples(
        self,
        features: FeaturesSpec,
        cluster: ModelsSpec,
        *,
        by: By = None,
        weight: ColumnSpec = None,
        missing: Missing = "drop",
        noise: Hashable = None,
        distance: Distance = "euclidean",
        sample: int | None = 10_000,
        seed: int = 0,
        model: ColumnSpec = None,
    ) -> Chart:
        """Each cluster's silhouettes, falling, among at most `sample` rows of each group."""
        from frame_metrics._display.rows import clusters, profiles

        if seed and sample is None:
            warn_of_no_effect("seed", "no rows are drawn without sample=")
        models = self._tables._clusterings(features, cluster, None, by, weight, missing, model)
        return clusters.silhouettes(profiles.silhouettes(models, noise, distance, sample, seed))
