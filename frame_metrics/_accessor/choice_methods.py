"""Choosing a threshold, and comparing the groups of a sensitive column."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import Any, cast

from frame_metrics._accessor.base import Frame, OnFrame, Score
from frame_metrics._accessor.types import (
    Average,
    By,
    ColumnSpec,
    MetricsSpec,
    Missing,
    ModelsSpec,
    Thresholds,
)
from frame_metrics._analysis.intervals.request import Interval
from frame_metrics._catalog.metric import Metric
from frame_metrics._catalog.resolve import resolve


class ChoiceMethods(OnFrame[Frame, Score]):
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
        return cast(Frame, best_threshold(models, goal, thresholds, pos_label))

    def disparity(
        self,
        truth: ColumnSpec,
        pred: ModelsSpec,
        across: By,
        metrics: MetricsSpec,
        *,
        by: By = None,
        weight: ColumnSpec = None,
        missing: Missing = "drop",
        threshold: float | ColumnSpec = None,
        pos_label: Hashable = None,
        average: Average | None = None,
        model: ColumnSpec = None,
        ci: Interval = None,
        min_rows: int | None = None,
    ) -> Frame:
        """How far metrics differ between the groups of a sensitive column.

        Args:
            across: the column whose groups are compared. Several give their intersections.
            metrics: any. "selection_rate" gives demographic parity, "recall" equal opportunity.
            ci: a level such as 0.95, or an `fm.Bootstrap`, for an interval of `difference`. It
                allows for the gap being the widest of many, so between equal groups it holds 0.
            min_rows: leave out the groups with fewer rows, which reach the ends by chance.

        An audit applies one `threshold` to all groups, such as the one from `best_threshold`.
        `fm.metric("recall", at={"fpr": 0.01})` gives each group its own.

        The other arguments are as in `evaluate`.

        Returns:
            `[*by, model, metric, min, max, difference, ratio, min_group, max_group]`, over the
            groups that have an answer. `difference` is max − min and `ratio` is min / max. Both
            are null below two such groups, and the ratio also for negative values. With several
            `across` columns a group is a struct, or in pandas a tuple.

            `ci` or `min_rows` adds `n_groups`, the groups compared, and `n_unscored`, those left
            out. `ci` also adds `difference_low` and `difference_high`.

        Examples:
            >>> df = pl.DataFrame({"sex": [*"ffmm"], "y": [1, 1, 1, 1], "p": [1, 0, 1, 1]})
            >>> df.metrics.disparity("y", "p", across="sex", metrics=["recall"]).rows()
            [('recall', 0.5, 1.0, 0.5, 0.5, 'f', 'm')]
        """
        from frame_metrics._analysis.disparity import disparity

        chosen = resolve(metrics, pred, threshold=threshold, pos_label=pos_label, average=average)
        table = disparity(
            self._frame, truth, pred, across, chosen, by, weight, missing, model, ci, min_rows
        )
        return cast(Frame, table)
