"""Charts of a classifier's curves, bins and classes."""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from frame_metrics._accessor.class_methods import ClassMethods
from frame_metrics._accessor.plots.base import OfTables, arguments_of
from frame_metrics._accessor.threshold_methods import ThresholdMethods
from frame_metrics._accessor.types import Thresholds
from frame_metrics._catalog.resolve import resolve
from frame_metrics._core.errors import warn_of_no_effect

if TYPE_CHECKING:
    from frame_metrics._display.classifiers.curves import AreasOf
    from frame_metrics._display.drawing.canvas import Chart


class ClassifierPlots(OfTables):
    @arguments_of(ThresholdMethods.roc_curve)
    def roc_curve(self, **given: Any) -> Chart:
        """The ROC curve and the chance line, with the AUC of all scores in the legend."""
        from frame_metrics._display.classifiers import curves

        return curves.roc(self._table("roc_curve", given), self._areas("roc_auc", given))

    @arguments_of(ThresholdMethods.pr_curve)
    def pr_curve(self, **given: Any) -> Chart:
        """Precision against recall, in steps, with the average precision and the base rate."""
        from frame_metrics._display.classifiers import curves

        return curves.pr(
            self._table("pr_curve", given),
            self._areas("average_precision", given),
            all_flagged=self._table("pr_curve", given, thresholds=[-math.inf]),
        )

    @arguments_of(ThresholdMethods.det_curve)
    def det_curve(self, **given: Any) -> Chart:
        """The false negative rate against the false positive rate, on probit axes."""
        from frame_metrics._display.classifiers import curves

        return curves.det(self._table("det_curve", given))

    @arguments_of(ThresholdMethods.gain_curve)
    def gain_curve(self, **given: Any) -> Chart:
        """The share of positives found against the share of rows flagged."""
        from frame_metrics._display.classifiers import curves

        return curves.gain(self._table("gain_curve", given))

    @arguments_of(ThresholdMethods.gains_table)
    def gains_table(self, **given: Any) -> Chart:
        """A bar for the lift of each bin, from the highest scores down."""
        from frame_metrics._display.classifiers import gains

        return gains.lift_by_bin(self._table("gains_table", given))

    @arguments_of(ThresholdMethods.calibration_curve)
    def calibration_curve(self, **given: Any) -> Chart:
        """The observed share of positives against the predicted probability, by bin, with bands."""
        from frame_metrics._display.classifiers import calibration

        table = self._table("calibration_curve", given)
        return calibration.probabilities(replace(table, level=given["ci"]))

    @arguments_of(ThresholdMethods.threshold_table)
    def threshold_table(self, **given: Any) -> Chart:
        """Metrics against the threshold: as colours for one model, and as facets for several."""
        from frame_metrics._display.classifiers.thresholds import metrics_by_threshold
        from frame_metrics._display.metric_facts import facts_of

        table = self._table("threshold_table", given)
        metrics = resolve(given["metrics"])
        facts = [replace(facts_of(metric.definition.name), name=metric.name) for metric in metrics]
        return metrics_by_threshold(table, facts)

    @arguments_of(ThresholdMethods.roc_curve)
    def decision_curve(self, thresholds: Thresholds, pos_label: Hashable, **given: Any) -> Chart:
        """Net benefit against the threshold, beside treating all rows and treating none.

        The arguments are those of `threshold_table`, and the scores must be probabilities. Without
        `thresholds`, those from 0 to 0.99 are tried, as long as any row is flagged.
        """
        from frame_metrics._display.classifiers import decisions

        models = self._tables._models(pred=given.pop("score"), **given)
        return decisions.decision_curve(decisions.benefits(models, thresholds, pos_label))

    @arguments_of(ClassMethods.confusion_matrix)
    def confusion_matrix(self, labels: object, normalize: Any, wide: bool, **given: Any) -> Chart:
        """A heat map for each model, or of too many labels to read, the commonest confusions."""
        from frame_metrics._display.classifiers import classes
        from frame_metrics._display.reading.table import Table
        from frame_metrics._tables.classes import confusion_matrix

        if wide:
            warn_of_no_effect("wide", "a chart has one shape")
        models = self._tables._models(**given)
        cells = confusion_matrix(models, labels, normalize, False, classes.MOST_IN_A_MATRIX)
        table = Table.of(cells, len(models.selection.keys), "confusion_matrix")
        return classes.confusion_matrix(table, normalize)

    @arguments_of(ClassMethods.class_distribution)
    def class_distribution(self, **given: Any) -> Chart:
        """A bar for each label's share of the rows."""
        from frame_metrics._display.classifiers import classes

        return classes.class_distribution(self._table("class_distribution", given))

    def _areas(self, metric: str, arguments: Mapping[str, Any]) -> AreasOf:
        """The area under a curve, from all the scores and not just the thresholds drawn."""
        given = {**arguments, "pred": arguments["score"], "metrics": metric}
        return lambda label: self._table(
            "evaluate", given, pos_label=given["pos_label"] if label is None else label
        )
