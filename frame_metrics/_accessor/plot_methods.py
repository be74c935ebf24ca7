"""`.metrics.plot`: a chart for each table. Altair is imported by the first of them."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from inspect import signature
from typing import TYPE_CHECKING, Any, Literal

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
    PerSpec,
    Threshold,
    Thresholds,
    Total,
)
from frame_metrics._analysis.intervals.bootstrap import Bootstrap
from frame_metrics._analysis.intervals.request import Interval
from frame_metrics._catalog.metric import Metric
from frame_metrics._catalog.resolve import resolve
from frame_metrics._core.errors import warn_of_no_effect
from frame_metrics._families.labels.defaults import IN_THRESHOLD_TABLE
from frame_metrics._hosts.select import select

if TYPE_CHECKING:
    from frame_metrics._display.canvas import Chart
    from frame_metrics._display.table import Table


class PlotMethods(OnFrame[Frame, Score]):
    @property
    def plot(self) -> Plots:
        """Altair charts, each with the arguments of the table of its name."""
        return Plots(self, self._frame)


class Plots:
    """Charts of one frame. Models are colours, and groups are facets."""

    def __init__(self, tables: OnFrame[Any, Any], frame: object) -> None:
        self._tables = tables
        self._frame = frame

    def _table(self, name: str, arguments: Mapping[str, Any], /, **changed: Any) -> Table:
        """The table of this name. It takes all that it knows of a chart's `locals()`."""
        from frame_metrics._display.table import Table

        method = getattr(self._tables, name)
        known = signature(method).parameters
        given = {key: value for key, value in arguments.items() if key in known} | changed
        return Table.of(method(**given), len(select(self._frame, given["by"]).keys))

    def _scores(self, name: str, arguments: Mapping[str, Any], /, **changed: Any) -> Table:
        """A table of scores, with what its rows do not say of how they were made."""
        from frame_metrics._tables.averaging import Averaging

        table = self._table(name, arguments, **changed)
        selection, ci, per = select(self._frame, arguments["by"]), arguments["ci"], arguments["per"]
        window = selection.arrangement.window
        return replace(
            table,
            level=ci.level if isinstance(ci, Bootstrap) else ci,
            averaging=None if per is None else Averaging.of(selection, per),
            window=None if window is None else selection.shown_keys.index(window[0]),
        )

    def roc_curve(
        self,
        truth: ColumnSpec,
        score: ModelsSpec,
        thresholds: Thresholds = None,
        *,
        by: By = None,
        weight: ColumnSpec = None,
        missing: Missing = "drop",
        pos_label: Hashable = None,
        model: ColumnSpec = None,
    ) -> Chart:
        """The ROC curve and the chance line, with the AUC of all scores in the legend."""
        from frame_metrics._display import curves

        table = self._table("roc_curve", locals()).by_class()
        arguments = locals() | {"pred": score, "metrics": "roc_auc"}
        return curves.roc(
            table,
            lambda label: self._table(
                "evaluate", arguments, pos_label=pos_label if label is None else label
            ),
        )

    def pr_curve(
        self,
        truth: ColumnSpec,
        score: ModelsSpec,
        thresholds: Thresholds = None,
        *,
        by: By = None,
        weight: ColumnSpec = None,
        missing: Missing = "drop",
        pos_label: Hashable = None,
        model: ColumnSpec = None,
    ) -> Chart:
        """Precision against recall, in steps."""
        from frame_metrics._display import curves

        table = self._table("pr_curve", locals()).by_class()
        return curves.curve(table, "Precision-recall curve", "recall", "precision", steps=True)

    def det_curve(
        self,
        truth: ColumnSpec,
        score: ModelsSpec,
        thresholds: Thresholds = None,
        *,
        by: By = None,
        weight: ColumnSpec = None,
        missing: Missing = "drop",
        pos_label: Hashable = None,
        model: ColumnSpec = None,
    ) -> Chart:
        """The false negative rate against the false positive rate."""
        from frame_metrics._display import curves

        table = self._table("det_curve", locals()).by_class()
        return curves.curve(table, "Detection error trade-off", "fpr", "fnr")

    def gain_curve(
        self,
        truth: ColumnSpec,
        score: ModelsSpec,
        thresholds: Thresholds = None,
        *,
        by: By = None,
        weight: ColumnSpec = None,
        missing: Missing = "drop",
        pos_label: Hashable = None,
        model: ColumnSpec = None,
    ) -> Chart:
        """The share of positives found against the share of rows flagged."""
        from frame_metrics._display import curves

        table = self._table("gain_curve", locals()).by_class()
        return curves.gain(table)

    def calibration_curve(
        self,
        truth: ColumnSpec,
        score: ModelsSpec,
        bins: int = 10,
        strategy: Literal["uniform", "quantile"] = "uniform",
        *,
        by: By = None,
        weight: ColumnSpec = None,
        missing: Missing = "drop",
        pos_label: Hashable = None,
        model: ColumnSpec = None,
        ci: float | None = None,
    ) -> Chart:
        """The observed share of positives against the predicted probability, by bin, with bands."""
        from frame_metrics._display import curves

        table = replace(self._table("calibration_curve", locals()).by_class(), level=ci)
        return curves.curve(table, "Calibration", "predicted", "observed", diagonal=True)

    def threshold_table(
        self,
        truth: ColumnSpec,
        score: ModelsSpec,
        thresholds: Thresholds = None,
        metrics: MetricsSpec = IN_THRESHOLD_TABLE,
        *,
        by: By = None,
        weight: ColumnSpec = None,
        missing: Missing = "drop",
        pos_label: Hashable = None,
        model: ColumnSpec = None,
    ) -> Chart:
        """Metrics against the threshold: as colours for one model, and as facets for several."""
        from frame_metrics._display import curves
        from frame_metrics._families.labels.confusion import COUNTS

        table = self._table("threshold_table", locals()).by_class()
        names = [metric.name for metric in resolve(metrics)] or list(COUNTS)
        return curves.thresholds(table, names)

    def confusion_matrix(
        self,
        truth: ColumnSpec,
        pred: ModelsSpec,
        labels: Iterable[Hashable] | None = None,
        normalize: Literal["actual", "predicted", "all"] | None = None,
        *,
        by: By = None,
        weight: ColumnSpec = None,
        missing: Missing = "drop",
        wide: bool = False,
        model: ColumnSpec = None,
    ) -> Chart:
        """A heat map with the number in each cell, and a facet for each model."""
        from frame_metrics._display import classes

        if wide:
            warn_of_no_effect("wide", "a chart has one shape")
        table = self._table("confusion_matrix", locals(), wide=False)
        return classes.confusion_matrix(table, normalize)

    def class_distribution(
        self,
        truth: ColumnSpec,
        *,
        by: By = None,
        weight: ColumnSpec = None,
        missing: Missing = "drop",
    ) -> Chart:
        """A bar for each label's share of the rows."""
        from frame_metrics._display import classes

        return classes.class_distribution(self._table("class_distribution", locals()))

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

    def evaluate(
        self,
        truth: ColumnSpec,
        pred: ModelsSpec,
        metrics: MetricsSpec,
        *,
        total: Total = False,
        ci: Interval = None,
        by: By = None,
        weight: ColumnSpec = None,
        missing: Missing = "drop",
        threshold: Threshold = None,
        at: Mapping[str, float] | None = None,
        pos_label: Hashable = None,
        average: Average | None = None,
        long: bool = False,
        per: PerSpec = None,
        model: ColumnSpec = None,
    ) -> Chart:
        """Scores along a window or the last key: lines over numbers and times, or else dots."""
        from frame_metrics._display import scores

        if long:
            warn_of_no_effect("long", "a chart has one shape")
        return scores.evaluate(self._scores("evaluate", locals(), long=True))

    def compare(
        self,
        truth: ColumnSpec,
        pred: ModelsSpec,
        metric: MetricsSpec,
        baseline: Hashable = None,
        ci: float | Bootstrap = 0.95,
        *,
        by: By = None,
        weight: ColumnSpec = None,
        missing: Missing = "drop",
        threshold: Threshold = None,
        at: Mapping[str, float] | None = None,
        pos_label: Hashable = None,
        average: Average | None = None,
        per: PerSpec = None,
        model: ColumnSpec = None,
        pair_on: By = None,
        relative: bool = False,
        adjust: Literal["holm", "bh"] | None = None,
    ) -> Chart:
        """Each model's difference from the baseline, with its interval. Metrics are facets."""
        from frame_metrics._display import comparisons

        table = self._scores("compare", locals())
        models = self._tables._models(truth, pred, None, None, missing, model)
        table = replace(table, models=comparisons.names_of(models))
        names = [_name(own) for own in ([metric] if isinstance(metric, str | Metric) else metric)]
        return comparisons.compare(table, names, adjust, is_relative=relative)

    def leaderboard(
        self,
        truth: ColumnSpec,
        pred: ModelsSpec,
        metric: str | Metric,
        baseline: Hashable = None,
        ci: float | Bootstrap | None = 0.95,
        *,
        per: PerSpec = None,
        by: By = None,
        weight: ColumnSpec = None,
        missing: Missing = "drop",
        threshold: Threshold = None,
        at: Mapping[str, float] | None = None,
        pos_label: Hashable = None,
        average: Average | None = None,
        model: ColumnSpec = None,
        pair_on: By = None,
    ) -> Chart:
        """The models from best to worst, with intervals. Those tied with the best are marked."""
        from frame_metrics._display import comparisons

        return comparisons.leaderboard(self._scores("leaderboard", locals()), _name(metric))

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
    ) -> Chart:
        """Each slice's score beside that of the other rows, and its score in the holdout."""
        from frame_metrics._display import scores

        table = self._table("worst_slices", locals())
        return scores.worst_slices(table, _name(metric))

    def cv_summary(
        self,
        truth: ColumnSpec,
        pred: ModelsSpec,
        metrics: MetricsSpec,
        fold: ColumnSpec = "fold",
        *,
        by: By = None,
        weight: ColumnSpec = None,
        missing: Missing = "drop",
        threshold: float | ColumnSpec = None,
        pos_label: Hashable = None,
        average: Average | None = None,
        model: ColumnSpec = None,
    ) -> Chart:
        """Each model's mean over folds, with a bar of one standard deviation either way."""
        from frame_metrics._display import scores

        table = self._table("cv_summary", locals())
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

    def cluster_scores(
        self,
        features: FeaturesSpec,
        cluster: ModelsSpec,
        truth: ColumnSpec = None,
        metrics: MetricsSpec | None = None,
        *,
        by: By = None,
        weight: ColumnSpec = None,
        total: Total = False,
        missing: Missing = "drop",
        noise: Hashable = None,
        distance: Distance = "euclidean",
        sample: int | None = None,
        seed: int = 0,
        model: ColumnSpec = None,
    ) -> Chart:
        """Each score against the number of clusters."""
        from frame_metrics._display import scores

        table = self._table("cluster_scores", locals())
        if total and not table.key_names:
            warn_of_no_effect("total", "without by=, the chart is of all rows already")
        return scores.cluster_scores(table)


def _name(metric: str | Metric) -> str:
    return metric if isinstance(metric, str) else metric.name
