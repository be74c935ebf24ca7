"""Tables of scores against thresholds and bins."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import Any, Literal

from frame_metrics._accessor.base import Frame, OnFrame, Score
from frame_metrics._accessor.types import (
    By,
    ColumnSpec,
    MetricsSpec,
    Missing,
    ModelsSpec,
    Thresholds,
)
from frame_metrics._catalog.metric import Metric
from frame_metrics._catalog.resolve import resolve
from frame_metrics._families.labels.tables import IN_THRESHOLD_TABLE


class ThresholdMethods(OnFrame[Frame, Score]):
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
    ) -> Frame:
        """The confusion counts at each threshold. Positive means `score >= threshold`.

        Args:
            truth: the true labels.
            score: the scores, or a list or a {name: column} mapping of several models.
                `fm.class_scores` gives each class against the rest, with a `label` column.
            thresholds: None for every distinct score. A list for each of its values in every
                group. An int for at most so many of a group's distinct scores, evenly spaced by
                rank from the highest to the lowest.
            metrics: any label metrics, or [] for the counts alone.
            pos_label: the positive label. Inferred for Boolean, {0, 1} and {-1, 1}. Of
                `fm.class_scores`, it picks one class.

        `by`, `weight`, `missing` and `model` are as in `evaluate`.

        Returns:
            `[*by, model, threshold, tp, fp, fn, tn, *metrics]`, thresholds falling.

        Examples:
            >>> df = pl.DataFrame({"y": [0, 1, 0, 1], "s": [0.3, 0.45, 0.6, 0.8]})
            >>> df.metrics.threshold_table("y", "s", [0.5, 0.7], ["precision"]).rows()
            [(0.7, 1, 0, 1, 2, 1.0), (0.5, 1, 1, 1, 1, 0.5)]
        """
        from frame_metrics._tables.thresholds import threshold_table

        models = self._models(truth, score, by, weight, missing, model)
        return threshold_table(models, thresholds, resolve(metrics), pos_label)

    def best_threshold(
        self,
        truth: ColumnSpec,
        score: ModelsSpec,
        maximize: str | Metric | None = None,
        *,
        minimize: str | Metric | None = None,
        at_least: Mapping[Any, float] | None = None,
        at_most: Mapping[Any, float] | None = None,
        cost: Mapping[str, float | ColumnSpec] | None = None,
        thresholds: Thresholds = None,
        by: By = None,
        weight: ColumnSpec = None,
        missing: Missing = "drop",
        pos_label: Hashable = None,
        model: ColumnSpec = None,
    ) -> Frame:
        """The best threshold for each group and model, and the highest one among equals.

        Args:
            maximize: the label metric to make greatest, whatever its usual direction.
            minimize: or the one to make least. With neither, the cost is made least.
            at_least: floors, such as {"precision": 0.8}. A metric with no answer meets none.
            at_most: ceilings, such as {"fpr": 0.01}. With `cost`, "cost" may have one too.
            cost: the price of a "tp", "fp", "fn" or "tn": a number, or a column with each row's.
                A gain is negative. The least cost may be to flag nothing, the threshold `inf`.
            thresholds: the candidates. By default they are all distinct scores.

        The other arguments are as in `threshold_table`.

        Returns:
            The chosen row of `threshold_table`, with the metrics named here, `cost` if there is
            one, and `feasible`. Where no threshold meets the constraints, the row is null.

        Examples:
            >>> df = pl.DataFrame({"y": [0, 1, 0, 1], "s": [0.3, 0.45, 0.6, 0.8]})
            >>> best = df.metrics.best_threshold("y", "s", "recall", at_least={"precision": 0.6})
            >>> best.select("threshold", "recall", "feasible").rows()
            [(0.45, 1.0, True)]
        """
        from frame_metrics._analysis.thresholds.best_threshold import Goal, best_threshold
        from frame_metrics._analysis.thresholds.costs import Costs

        models = self._models(truth, score, by, weight, missing, model)
        costs = None if cost is None else Costs.of(models.selection, cost)
        goal = Goal.of(maximize, minimize, at_least, at_most, costs)
        return best_threshold(models, goal, thresholds, pos_label)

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
    ) -> Frame:
        """The ROC curve: `threshold, fpr, tpr`. It starts at (0, 0), with the threshold `inf`.

        The arguments are as in `threshold_table`.

        Examples:
            >>> df = pl.DataFrame({"y": [0, 1], "s": [0.3, 0.8]})
            >>> df.metrics.roc_curve("y", "s").rows()
            [(inf, 0.0, 0.0), (0.8, 0.0, 1.0), (0.3, 1.0, 1.0)]
        """
        from frame_metrics._tables.thresholds import curve

        models = self._models(truth, score, by, weight, missing, model)
        return curve(models, "roc", thresholds, pos_label)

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
    ) -> Frame:
        """The precision-recall curve: `threshold, recall, precision`.

        The arguments are as in `threshold_table`.

        Examples:
            >>> df = pl.DataFrame({"y": [0, 1], "s": [0.3, 0.8]})
            >>> df.metrics.pr_curve("y", "s").rows()
            [(0.8, 1.0, 1.0), (0.3, 1.0, 0.5)]
        """
        from frame_metrics._tables.thresholds import curve

        models = self._models(truth, score, by, weight, missing, model)
        return curve(models, "pr", thresholds, pos_label)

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
    ) -> Frame:
        """The detection error trade-off: `threshold, fpr, fnr`.

        The arguments are as in `threshold_table`.

        Examples:
            >>> df = pl.DataFrame({"y": [0, 1], "s": [0.3, 0.8]})
            >>> df.metrics.det_curve("y", "s").rows()
            [(0.8, 0.0, 0.0), (0.3, 1.0, 0.0)]
        """
        from frame_metrics._tables.thresholds import curve

        models = self._models(truth, score, by, weight, missing, model)
        return curve(models, "det", thresholds, pos_label)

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
    ) -> Frame:
        """`threshold, share, gain, lift`: the rows flagged, the positives found, and their ratio.

        `thresholds=10` gives ten of the distinct scores, from the highest to the lowest, which are
        not deciles. For bins of equal rows, use `gains_table`.

        The arguments are as in `threshold_table`.

        Examples:
            >>> df = pl.DataFrame({"y": [0, 1], "s": [0.3, 0.8]})
            >>> df.metrics.gain_curve("y", "s").rows()
            [(0.8, 0.5, 1.0, 2.0), (0.3, 1.0, 1.0, 1.0)]
        """
        from frame_metrics._tables.thresholds import curve

        models = self._models(truth, score, by, weight, missing, model)
        return curve(models, "gain", thresholds, pos_label)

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
    ) -> Frame:
        """The positives in bins of equal rows, such as deciles, from the highest scores down.

        Args:
            bins: how many. They are numbered from 1, and with `weight` they have equal weight.
                Tied scores stay together, so bins can differ in size, and empty ones are left out.

        The other arguments are as in `threshold_table`.

        Returns:
            `[*by, model, bin, score_low, score_high, n, positives, rate, lift, share, gain, ks]`.
            `rate` and `lift` are the bin's own. The last three take it with all higher bins: their
            share of the rows, their share of the positives, and |tpr − fpr|.

        Examples:
            >>> df = pl.DataFrame({"y": [0, 0, 0, 1], "s": [0.1, 0.3, 0.6, 0.8]})
            >>> df.metrics.gains_table("y", "s", bins=2).select("bin", "n", "lift", "gain").rows()
            [(1, 2, 2.0, 1.0), (2, 2, 0.0, 1.0)]
        """
        from frame_metrics._tables.gains import gains_table

        models = self._models(truth, score, by, weight, missing, model)
        return gains_table(models, bins, pos_label)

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
    ) -> Frame:
        """The mean predicted probability against the observed share of positives, by bin.

        Args:
            bins: how many. They are numbered from 0, and empty ones are left out.
            strategy: "uniform" for bins of equal width, "quantile" for bins of equal weight.
            ci: a level such as 0.95, for Wilson's interval of each bin's observed share.

        The other arguments are as in `threshold_table`.

        Returns:
            `[*by, model, bin, n, predicted, observed]`, and with `ci` also `observed_low` and
            `observed_high`.

        Examples:
            >>> df = pl.DataFrame({"y": [0, 1, 1], "p": [0.125, 0.375, 0.75]})
            >>> df.metrics.calibration_curve("y", "p", bins=2).rows()
            [(0, 2, 0.25, 0.5), (1, 1, 0.75, 1.0)]
        """
        from frame_metrics._tables.calibration import calibration_curve

        models = self._models(truth, score, by, weight, missing, model)
        return calibration_curve(models, bins, strategy, pos_label, ci)
