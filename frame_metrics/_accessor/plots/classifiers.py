"""Charts of a classifier's curves, bins and classes."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from frame_metrics._accessor.plots.base import OfTables
from frame_metrics._accessor.types import (
    By,
    ColumnSpec,
    MetricsSpec,
    Missing,
    ModelsSpec,
    Thresholds,
)
from frame_metrics._catalog.resolve import resolve
from frame_metrics._core.errors import warn_of_no_effect
from frame_metrics._families.labels.defaults import IN_THRESHOLD_TABLE

if TYPE_CHECKING:
    from frame_metrics._display.canvas import Chart


class ClassifierPlots(OfTables):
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
