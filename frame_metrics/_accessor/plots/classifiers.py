"""Charts of a classifier's curves, bins and classes."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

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
from frame_metrics._families.labels.tables import IN_THRESHOLD_TABLE

if TYPE_CHECKING:
    from frame_metrics._display.classifiers.curves import AreasOf
    from frame_metrics._display.drawing.canvas import Chart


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
        from frame_metrics._display.classifiers import curves

        return curves.roc(self._table("roc_curve", locals()), self._areas("roc_auc", locals()))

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
        """Precision against recall, in steps, with the average precision and the base rate."""
        from frame_metrics._display.classifiers import curves

        return curves.pr(
            self._table("pr_curve", locals()),
            self._areas("average_precision", locals()),
            all_flagged=self._table("pr_curve", locals(), thresholds=[-math.inf]),
        )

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
        """The false negative rate against the false positive rate, on probit axes."""
        from frame_metrics._display.classifiers import curves

        return curves.det(self._table("det_curve", locals()))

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
        from frame_metrics._display.classifiers import curves

        return curves.gain(self._table("gain_curve", locals()))

    def gains_table(
        self,
        truth: ColumnSpec,
        score: ModelsSpec,
        bins: int = 10,
        *,
        by: By = None,
        weight: ColumnSpec = None,
        missing: Missing = "drop",
        pos_label: Hashable = None,
        model: ColumnSpec = None,
    ) -> Chart:
        """A bar for the lift of each bin, from the highest scores down."""
        from frame_metrics._display.classifiers import gains

        return gains.lift_by_bin(self._table("gains_table", locals()))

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
        from frame_metrics._display.classifiers import calibration

        table = self._table("calibration_curve", locals())
        return calibration.probabilities(replace(table, level=ci))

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
        from frame_metrics._display.classifiers.thresholds import metrics_by_threshold
        from frame_metrics._display.metric_facts import facts_of

        table = self._table("threshold_table", locals())
        facts = [replace(facts_of(own.definition.name), name=own.name) for own in resolve(metrics)]
        return metrics_by_threshold(table, facts)

    def decision_curve(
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
        """Net benefit against the threshold, beside treating all rows and treating none.

        The arguments are those of `threshold_table`, and the scores must be probabilities. Without
        `thresholds`, those from 0 to 0.99 are tried, as long as any row is flagged.
        """
        from frame_metrics._display.classifiers import decisions

        models = self._tables._models(truth, score, by, weight, missing, model)
        return decisions.decision_curve(decisions.benefits(models, thresholds, pos_label))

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
        from frame_metrics._display.classifiers import classes
        from frame_metrics._display.reading.table import Table
        from frame_metrics._tables.classes import confusion_matrix

        if wide:
            warn_of_no_effect("wide", "a chart has one shape")
        models = self._tables._models(truth, pred, by, weight, missing, model)
        cells = confusion_matrix(models, labels, normalize, False, classes.require_few_labels)
        return classes.confusion_matrix(Table.of(cells, len(models.selection.keys)), normalize)

    def class_distribution(
        self,
        truth: ColumnSpec,
        *,
        by: By = None,
        weight: ColumnSpec = None,
        missing: Missing = "drop",
    ) -> Chart:
        """A bar for each label's share of the rows."""
        from frame_metrics._display.classifiers import classes

        return classes.class_distribution(self._table("class_distribution", locals()))

    def _areas(self, metric: str, arguments: Mapping[str, Any]) -> AreasOf:
        """A metric of all the scores of a curve's call, whichever thresholds it draws."""
        given = {**arguments, "pred": arguments["score"], "metrics": metric}
        return lambda label: self._table(
            "evaluate", given, pos_label=given["pos_label"] if label is None else label
        )
