"""`.metrics.plot`: a chart for each table. Altair is imported by the first of them."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack

from frame_metrics._accessor.base import Frame, OnFrame, Score
from frame_metrics._accessor.types import (
    Average,
    By,
    ColumnSpec,
    Distance,
    FeaturesSpec,
    MetricsSpec,
    Missing,
    ModelsSpec,
    Thresholds,
)
from frame_metrics._analysis.bootstrap import Bootstrap
from frame_metrics._analysis.intervals import Interval
from frame_metrics._analysis.splits import Design
from frame_metrics._catalog.metric import Metric, resolve
from frame_metrics._errors import warn_of_no_effect
from frame_metrics._plots import profiles, rows
from frame_metrics._plots.table import Table
from frame_metrics._select import select
from frame_metrics._tables.models import take_models
from frame_metrics._tables.thresholds import DEFAULT_METRICS

if TYPE_CHECKING:
    from frame_metrics._plots.canvas import Chart


class Shared(TypedDict, total=False):
    by: By
    weight: ColumnSpec
    missing: Missing


class ForCurve(Shared, total=False):
    pos_label: Hashable


class ForMetric(ForCurve, total=False):
    threshold: float | ColumnSpec


class ForMetrics(ForMetric, total=False):
    average: Average | None


class ForClusters(Shared, total=False):
    noise: Hashable
    distance: Distance
    sample: int | None
    seed: int


class PlotMethods(OnFrame[Frame, Score]):
    @property
    def plot(self) -> Plots:
        """Altair charts, each with the arguments of the table of its name."""
        return Plots(self, self._frame)


class Plots:
    """Charts of one frame. Models are colours, and groups are facets."""

    def __init__(self, tables: object, frame: object) -> None:
        self._tables = tables
        self._frame = frame

    def _table(self, name: str, /, *args: Any, **options: Any) -> Table:
        result = getattr(self._tables, name)(*args, **options)
        return Table.of(result, len(select(self._frame, options.get("by")).keys))

    def roc_curve(
        self,
        truth: ColumnSpec,
        score: ModelsSpec,
        thresholds: Thresholds = None,
        **options: Unpack[ForCurve],
    ) -> Chart:
        """The ROC curve and the chance line, with the AUC of all scores in the legend."""
        from frame_metrics._plots import curves

        table = self._table("roc_curve", truth, score, thresholds, **options)
        return curves.roc(table, self._table("evaluate", truth, score, "roc_auc", **options))

    def pr_curve(
        self,
        truth: ColumnSpec,
        score: ModelsSpec,
        thresholds: Thresholds = None,
        **options: Unpack[ForCurve],
    ) -> Chart:
        """Precision against recall, in steps."""
        from frame_metrics._plots import curves

        table = self._table("pr_curve", truth, score, thresholds, **options)
        return curves.curve(table, "Precision-recall curve", "recall", "precision", steps=True)

    def det_curve(
        self,
        truth: ColumnSpec,
        score: ModelsSpec,
        thresholds: Thresholds = None,
        **options: Unpack[ForCurve],
    ) -> Chart:
        """The false negative rate against the false positive rate."""
        from frame_metrics._plots import curves

        table = self._table("det_curve", truth, score, thresholds, **options)
        return curves.curve(table, "Detection error trade-off", "fpr", "fnr")

    def gain_curve(
        self,
        truth: ColumnSpec,
        score: ModelsSpec,
        thresholds: Thresholds = None,
        **options: Unpack[ForCurve],
    ) -> Chart:
        """The share of positives found against the share of rows flagged."""
        from frame_metrics._plots import curves

        table = self._table("gain_curve", truth, score, thresholds, **options)
        return curves.gain(table)

    def calibration_curve(
        self,
        truth: ColumnSpec,
        score: ModelsSpec,
        bins: int = 10,
        strategy: Literal["uniform", "quantile"] = "uniform",
        **options: Unpack[ForCurve],
    ) -> Chart:
        """The observed share of positives against the predicted probability, by bin."""
        from frame_metrics._plots import curves

        table = self._table("calibration_curve", truth, score, bins, strategy, **options)
        return curves.curve(table, "Calibration", "predicted", "observed", diagonal=True)

    def threshold_table(
        self,
        truth: ColumnSpec,
        score: ModelsSpec,
        thresholds: Thresholds = None,
        metrics: MetricsSpec = DEFAULT_METRICS,
        **options: Unpack[ForCurve],
    ) -> Chart:
        """Metrics against the threshold: as colours for one model, and as facets for several."""
        from frame_metrics._plots import curves

        table = self._table("threshold_table", truth, score, thresholds, metrics, **options)
        names = [metric.name for metric in resolve(metrics)] or ["tp", "fp", "fn", "tn"]
        return curves.thresholds(table, names)

    def confusion_matrix(
        self,
        truth: ColumnSpec,
        pred: ModelsSpec,
        labels: Iterable[Hashable] | None = None,
        normalize: Literal["actual", "predicted", "all"] | None = None,
        **options: Unpack[Shared],
    ) -> Chart:
        """A heat map with the number in each cell, and a facet for each model."""
        from frame_metrics._plots import classes

        long = {**options, "wide": False}
        table = self._table("confusion_matrix", truth, pred, labels, normalize, **long)
        return classes.confusion_matrix(table, normalize)

    def class_distribution(self, truth: ColumnSpec, **options: Unpack[Shared]) -> Chart:
        """A bar for each label's share of the rows."""
        from frame_metrics._plots import classes

        return classes.class_distribution(self._table("class_distribution", truth, **options))

    def predictions(
        self,
        truth: ColumnSpec,
        pred: ModelsSpec,
        x: ColumnSpec = None,
        *,
        by: By = None,
        missing: Missing = "drop",
    ) -> Chart:
        """A sample of predictions against the truth, or the means of both along `x`."""
        from frame_metrics._plots import errors

        models = take_models(select(self._frame, by), truth, pred, None, missing)
        name = str(models.samples[0].truth.name)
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
    ) -> Chart:
        """A sample of truth − prediction, against the prediction or against `x`."""
        from frame_metrics._plots import errors

        models = take_models(select(self._frame, by), truth, pred, None, missing)
        along = None if x is None else models.selection.axis(x)
        table = rows.sample_of_errors(models, along)
        return errors.residuals(table, None if along is None else str(along.name))

    def evaluate(
        self,
        truth: ColumnSpec,
        pred: ModelsSpec,
        metrics: MetricsSpec,
        *,
        total: bool = False,
        ci: Interval = None,
        **options: Unpack[ForMetrics],
    ) -> Chart:
        """Scores along the last key: lines over numbers and times, and dots for segments."""
        from frame_metrics._plots import scores

        long = {**options, "long": True}
        table = self._table("evaluate", truth, pred, metrics, total=total, ci=ci, **long)
        return scores.evaluate(replace(table, level=_level(ci)))

    def compare(
        self,
        truth: ColumnSpec,
        pred: ModelsSpec,
        metric: str | Metric,
        baseline: Hashable = None,
        ci: float | Bootstrap = 0.95,
        **options: Unpack[ForMetrics],
    ) -> Chart:
        """Each model's difference from the baseline, with its interval and a line at zero."""
        from frame_metrics._plots import scores

        table = self._table(
            "compare", truth, pred, metric=metric, baseline=baseline, ci=ci, **options
        )
        names = take_models(select(self._frame), truth, pred).names
        return scores.compare(replace(table, models=names, level=_level(ci)), _name(metric))

    def worst_slices(
        self,
        truth: ColumnSpec,
        pred: ModelsSpec,
        features: FeaturesSpec,
        metric: str | Metric,
        depth: int = 2,
        min_rows: int = 50,
        top: int = 10,
        **options: Unpack[ForMetric],
    ) -> Chart:
        """Each slice's score beside that of the other rows."""
        from frame_metrics._plots import scores

        table = self._table(
            "worst_slices", truth, pred, features, metric, depth, min_rows, top, **options
        )
        return scores.worst_slices(table, _name(metric))

    def cv_summary(
        self,
        truth: ColumnSpec,
        pred: ModelsSpec,
        metrics: MetricsSpec,
        fold: ColumnSpec = "fold",
        **options: Unpack[ForMetrics],
    ) -> Chart:
        """Each model's mean over folds, with a bar of one standard deviation either way."""
        from frame_metrics._plots import scores

        table = self._table("cv_summary", truth, pred, metrics, fold, **options)
        return scores.cv_summary(table)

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
        from frame_metrics._plots import groupings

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
    ) -> Chart:
        """A sample of rows, with clusters as colours and classes as shapes.

        Two features are the axes. More are projected on their first two principal components.
        """
        from frame_metrics._plots import groupings

        models = take_models(select(self._frame, by), truth, cluster, None, missing, features)
        first = models.samples[0]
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
    ) -> Chart:
        """Each cluster's silhouettes, falling, among at most `sample` rows of each group."""
        from frame_metrics._plots import groupings

        if seed and sample is None:
            warn_of_no_effect("seed", "no rows are drawn without sample=")
        models = take_models(select(self._frame, by), None, cluster, weight, missing, features)
        return groupings.silhouettes(profiles.silhouettes(models, noise, distance, sample, seed))

    def cluster_scores(
        self,
        features: FeaturesSpec,
        cluster: ModelsSpec,
        truth: ColumnSpec = None,
        metrics: MetricsSpec | None = None,
        **options: Unpack[ForClusters],
    ) -> Chart:
        """Each score against the number of clusters."""
        from frame_metrics._plots import scores

        table = self._table("cluster_scores", features, cluster, truth, metrics, **options)
        return scores.cluster_scores(table)


def _level(ci: Interval) -> float | None:
    return ci.level if isinstance(ci, Bootstrap) else ci


def _name(metric: str | Metric) -> str:
    return metric if isinstance(metric, str) else metric.name
