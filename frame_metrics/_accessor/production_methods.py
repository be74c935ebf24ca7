"""Shipping a model and watching it: gates, alerts, and why a score moved."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Any

from frame_metrics._accessor.base import Frame, OnFrame, Score
from frame_metrics._accessor.types import (
    Average,
    By,
    ColumnSpec,
    Limits,
    MetricsSpec,
    Missing,
    ModelsSpec,
    PerSpec,
    Threshold,
)
from frame_metrics._analysis.intervals.bootstrap import Bootstrap
from frame_metrics._analysis.intervals.request import Interval
from frame_metrics._catalog.metric import Metric
from frame_metrics._catalog.resolve import resolve
from frame_metrics._core.errors import MetricsError

if TYPE_CHECKING:
    from frame_metrics._evaluation.window import Window


class ProductionMethods(OnFrame[Frame, Score]):
    def check(
        self,
        truth: ColumnSpec,
        pred: ModelsSpec,
        *,
        baseline: ColumnSpec = None,
        margin: Limits = None,
        relative: bool = False,
        at_least: Limits = None,
        at_most: Limits = None,
        max_skipped: float = 0.01,
        ci: float | Bootstrap = 0.95,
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
    ) -> Frame:
        """A release gate: pass, fail or undecided, in each group and overall. See `fm.require`.

        Args:
            baseline: the predictions of the model in use, or its name among several models.
            margin: for each metric, how much worse than the baseline a model may be, as in
                {"mae": 0.5}. A metric may be an `fm.metric`.
            relative: take `margin`, and give its `worse_by`, as a share of the baseline's value.
            at_least: fixed bars, as in {"recall": 0.8}.
            at_most: likewise.
            max_skipped: the share of a group's rows for which a model may lack predictions. Rows
                that lack a truth or a baseline which the metric needs do not count.
            ci: the level of the interval, or an `fm.Bootstrap`, as for clustered rows or a series.

        The other arguments are as in `compare`.

        Returns:
            `[*by, is_total, model, metric, n, n_skipped, value, reference, worse_by, low, high,
            verdict, rows_needed]`, with the total last. `reference` is the baseline's value or the
            bar, and `worse_by` is above 0 where the model is worse than that.

            `verdict` is "pass" if all of the interval is within the margin, or the predictions are
            the baseline's. It is "fail" if the model skips too many rows, or is shown to be beyond
            the margin, corrected for all rows of the result. Otherwise it is "undecided", as is a
            group of under 30 rows. `rows_needed` then estimates how many rows in all would decide
            it four times in five.

        Examples:
            >>> df = pl.DataFrame({"y": range(100), "old": 0, "new": 50})
            >>> found = df.metrics.check("y", "new", baseline="old", margin={"mae": 1})
            >>> found.select("value", "reference", "worse_by", "verdict").rows()
            [(25.0, 49.5, -24.5, 'pass')]
        """
        from frame_metrics._analysis.gates.rules import requirements_of
        from frame_metrics._analysis.gates.table import Gate

        requirements = requirements_of(
            {"margin": margin, "at_least": at_least, "at_most": at_most},
            pred,
            threshold=threshold,
            at=at,
            pos_label=pos_label,
            average=average,
        )
        models = self._models(truth, pred, by, weight, missing, model).per(per)
        return Gate(models, requirements, baseline, pair_on, ci, max_skipped, relative).result()

    def monitor(
        self,
        truth: ColumnSpec,
        pred: ModelsSpec,
        metrics: MetricsSpec,
        window: Window,
        *,
        since: Any,
        false_alarms: float = 0.05,
        horizon: int = 100,
        ci: Bootstrap | None = None,
        by: By = None,
        weight: ColumnSpec = None,
        missing: Missing = "drop",
        threshold: Threshold = None,
        pos_label: Hashable = None,
        average: Average | None = None,
        per: PerSpec = None,
        model: ColumnSpec = None,
    ) -> Frame:
        """Alerts for the windows whose scores leave the band that was usual before `since`.

        Args:
            truth: the true values, or None for metrics that need none, such as "mean_score".
            metrics: any but counts such as "fp".
            window: an `fm.window`.
            since: a date, a datetime, ISO 8601 text or a whole number. The windows that end before
                it are the history, and at least 8 of them need a score.
            false_alarms: if nothing changes, the most chance of any "worse" or "better" in
                `horizon` windows, over all groups, models and metrics.
            horizon: that number of windows.
            ci: with `fm.Bootstrap(cluster=...)`, a cluster's rows count as one. Nothing is
                resampled, and neighbouring windows may be alike even without `order_by`.

        The other arguments are as in `evaluate`.

        Returns:
            `[*by, <time>, model, metric, n, n_missing, value, usual_low, usual_high, alert]` for
            each window after the history. `alert` is "worse", "better", "no data" or null. If a
            metric has no better side, any move is "worse". Later rows never revise a window.
            Each window is judged alone, so longer windows show smaller changes.

        Examples:
            >>> df = pl.DataFrame({"day": sorted([*range(12)] * 30), "y": [1, 2, 3] * 120})
            >>> df = df.with_columns(p=(pl.col("day") == 11) * 9)
            >>> found = df.metrics.monitor("y", "p", ["mae"], fm.window("day", "1i"), since=10)
            >>> found.select("day", "value", "alert").rows()
            [(10, 2.0, None), (11, 7.0, 'worse')]
        """
        from frame_metrics._analysis.monitoring.table import Monitor

        chosen = resolve(metrics, pred, threshold=threshold, pos_label=pos_label, average=average)
        models = self._models(truth, pred, by, weight, missing, model).per(per)
        return Monitor(models, chosen, window, since, false_alarms, horizon, ci).result()

    def explain_change(
        self,
        truth: ColumnSpec,
        pred: ModelsSpec,
        metric: str | Metric,
        reference: Any,
        across: By,
        *,
        ci: Interval = 0.95,
        by: By = None,
        weight: ColumnSpec = None,
        missing: Missing = "drop",
        threshold: Threshold = None,
        pos_label: Hashable = None,
        average: Average | None = None,
        per: PerSpec = None,
        model: ColumnSpec = None,
    ) -> Frame:
        """Why a score differs from that on a reference frame: a new mix of segments, or the model.

        Args:
            metric: one metric, but no count such as "fp".
            reference: a frame of any supported kind with the same columns, such as last month's.
            across: the key or keys of the segments.
            ci: the level of the interval of `within`, an `fm.Bootstrap`, or None for no interval.
            by: keys that split both frames. Each group is explained apart.

        The other arguments are as in `evaluate`, and hold for both frames.

        Returns:
            `[*by, *across, is_total, model, n, n_reference, share, reference_share, value,
            reference_value, mix, within, within_low, within_high]` for each segment, and then the
            total. `share` is a segment's part of the metric's denominator. `mix` is the change that
            comes from its new share, and `within` that from its new score. They add up to the
            change of the total. A segment of one frame only is all `mix`. An easy segment that
            shrinks raises an error's `mix`, as a hard one that grows does.

            A metric that is no ratio of sums, such as "roc_auc", gets the total alone, by
            reweighting each frame to the other's mix.

        Examples:
            >>> then = pl.DataFrame({"shop": [*"aaab"], "y": [1, 1, 1, 5], "p": 0})
            >>> now = pl.DataFrame({"shop": [*"abbb"], "y": [1, 7, 7, 7], "p": 0})
            >>> found = now.metrics.explain_change("y", "p", "mae", then, "shop")
            >>> found.select("shop", "mix", "within").rows()
            [('a', 1.375, 0.0), ('b', 1.125, 1.0), (None, 2.5, 1.0)]
        """
        from frame_metrics._analysis.attribution.table import explain_change

        if isinstance(metric, list | tuple):
            raise MetricsError("explain_change takes one metric. Call it once for each.")
        (chosen,) = resolve(
            [metric], pred, threshold=threshold, pos_label=pos_label, average=average
        )
        frames = self._frame, reference
        return explain_change(
            frames, truth, pred, chosen, across, ci, by, weight, missing, per, model
        )
