"""Charts that read single rows: predictions, residuals, folds and clusters."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

from frame_metrics._accessor.plots.base import OfTables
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
    from frame_metrics._display.canvas import Chart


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
        """A sample of predictions against the truth, or the means of both along `x`."""
        from frame_metrics._display import errors, rows

        models = self._tables._models(truth, pred, by, None, missing, model)
        name = str(models.inputs[0].truth.name)
        if x is None:
            return errors.predictions(rows.sample_of_errors(models, None), name)
        along = models.selection.axis(x)
        return errors.predictions_along(rows.means_along(models, along), name, str(along.name))

    def residuals(
        self,
        truth: ColumnSpec,
        pred: ModelsSpec,
        x: ColumnSpec = None,
        *,
        by: By = None,
        missing: Missing = "drop",
        model: ColumnSpec = None,
    ) -> Chart:
        """A sample of truth − prediction, against the prediction or against `x`."""
        from frame_metrics._display import errors, rows

        models = self._tables._models(truth, pred, by, None, missing, model)
        along = None if x is None else models.selection.axis(x)
        table = rows.sample_of_errors(models, along)
        return errors.residuals(table, None if along is None else str(along.name))

    def folds(
        self,
        k: int = 5,
        shuffle: bool = True,
        stratify: By = None,
        group: By = None,
        order_by: By = None,
        repeats: int = 1,
        seed: int = 0,
    ) -> Chart:
        """Which rows train and which test, in a strip for each fold."""
        from frame_metrics._analysis.validation.splits import Design
        from frame_metrics._display import groupings, profiles

        design = Design.of(self._frame, shuffle, stratify, group, order_by, seed)
        table, step = profiles.fold_runs(design, k, repeats)
        return groupings.folds(table, step, ", ".join(str(time.name) for time in design.times))

    def clusters(
        self,
        features: FeaturesSpec,
        cluster: ModelsSpec,
        truth: ColumnSpec = None,
        *,
        by: By = None,
        missing: Missing = "drop",
        model: ColumnSpec = None,
    ) -> Chart:
        """A sample of rows, with clusters as colours and classes as shapes.

        Two features are the axes. More are projected on their first two principal components.
        """
        from frame_metrics._display import groupings, rows

        models = self._tables._clusterings(features, cluster, truth, by, None, missing, model)
        first = models.inputs[0]
        return groupings.clusters(
            rows.sample_of_points(models),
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
        from frame_metrics._display import groupings, profiles

        if seed and sample is None:
            warn_of_no_effect("seed", "no rows are drawn without sample=")
        models = self._tables._clusterings(features, cluster, None, by, weight, missing, model)
        return groupings.silhouettes(profiles.silhouettes(models, noise, distance, sample, seed))
