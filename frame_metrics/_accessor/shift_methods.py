"""How groups differ from each other, a frame from a reference, and one time from another."""

from __future__ import annotations

from collections.abc import Hashable
from datetime import timedelta
from typing import Any, Literal

from frame_metrics._accessor.base import Frame, OnFrame, Score
from frame_metrics._accessor.types import (
    Average,
    By,
    ColumnSpec,
    FeaturesSpec,
    MetricsSpec,
    Missing,
    ModelsSpec,
    PerSpec,
    Threshold,
)
from frame_metrics._analysis.intervals.bootstrap import Bootstrap
from frame_metrics._analysis.intervals.request import Interval
from frame_metrics._catalog.resolve import resolve


class ShiftMethods(OnFrame[Frame, Score]):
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
        return disparity(
            self._frame, truth, pred, across, chosen, by, weight, missing, model, ci, min_rows
        )

    def drift(
        self,
        columns: FeaturesSpec,
        reference: Any,
        bins: int = 10,
        *,
        by: By = None,
        within: By = None,
        weight: ColumnSpec = None,
        adjust: Literal["holm", "bh"] | None = None,
    ) -> Frame:
        """How far the distribution of each column is from that in a reference frame.

        Args:
            columns: a column, a list or a selector. The reference must have them too.
            reference: a frame of any supported kind, such as the training data.
            bins: the most quantile bins for the PSI of numbers and times. Small groups get fewer.
            by: keys that split this frame alone, such as `fm.window("day", "1w")`.
            within: keys that split both frames. Each group meets its part of the reference, and a
                part that no group meets has a row with `n = 0`.
            weight: each row's weight, in both frames. Their scale changes nothing.
            adjust: add `p_adjusted` after `p_value`, corrected for all the rows of the result by
                Holm's method, or by Benjamini and Hochberg's.

        Returns:
            `[*within, *by, column, n, n_reference, psi, distance, p_value, missing_share,
            reference_missing_share]`. `distance` is Kolmogorov-Smirnov's for numbers and times,
            and total variation for text and Booleans. It leaves missing values out, whereas `psi`
            gives them a bin and `p_value` tests their share too. Bins with few rows count in `psi`
            only as far as their gaps go beyond chance.

        Examples:
            >>> then, now = pl.DataFrame({"x": [1, 2, 3, 4]}), pl.DataFrame({"x": [3, 4, 5, 6]})
            >>> now.metrics.drift("x", then).select("column", "n", "distance").rows()
            [('x', 4, 0.5)]
        """
        from frame_metrics._analysis.drift.table import drift

        return drift(self._frame, columns, reference, bins, by, within, weight, adjust)

    def changes(
        self,
        truth: ColumnSpec,
        pred: ModelsSpec,
        metrics: MetricsSpec,
        time: ColumnSpec,
        *,
        every: str | timedelta | None = None,
        ci: float | Bootstrap = 0.95,
        by: By = None,
        weight: ColumnSpec = None,
        missing: Missing = "drop",
        threshold: Threshold = None,
        pos_label: Hashable = None,
        average: Average | None = None,
        per: PerSpec = None,
        model: ColumnSpec = None,
    ) -> Frame:
        """The steps, stretches and trends in scores over time that stand out from their swing.

        Args:
            metrics: any but counts such as "fp". "me" and "observed_expected" show changes in bias.
            time: a column of dates, datetimes, ISO 8601 text or whole numbers.
            every: the length of a period, as in `fm.window`. By default the times are cut into at
                most 60 periods. To choose them, a LazyFrame's times are read at once.
            ci: how sure the whole table must be. At 0.95, at most 5% of calls show a change where
                there is none. With `fm.Bootstrap(cluster=...)`, a cluster's rows count as one.
                Nothing is resampled, and neighbouring times may be alike even without `order_by`.

        The other arguments are as in `evaluate`.

        Returns:
            `[*by, model, metric, kind, start, end, value, rest, p_value]`, the strongest first, for
            better or worse. An empty table means that no change is shown.

            `kind` is "step" (it lasts to the end of the data), "stretch" (it came and went) or
            "trend". `start` and `end` are the first and the last day, instant or number of its
            periods, so `time.is_between(start, end)` gives its rows. `value` is their score, and
            `rest` that of all other rows with a time. For a trend, these are the scores of the last
            and the first fifth of the periods. `p_value` is corrected for all that the call tried.

        Examples:
            >>> df = pl.DataFrame({"day": sorted([*range(20)] * 9), "y": [1, 2, 3] * 60, "p": 0})
            >>> df = df.with_columns(p=pl.col("day").is_between(8, 10) * 50)
            >>> df.metrics.changes("y", "p", ["mae"], "day", every="1i").drop("p_value").rows()
            [('mae', 'stretch', 8, 10, 48.0, 2.0)]
        """
        from frame_metrics._analysis.changes.table import changes

        chosen = resolve(metrics, pred, threshold=threshold, pos_label=pos_label, average=average)
        models = self._models(truth, pred, by, weight, missing, model).per(per)
        return changes(self._frame, models, chosen, time, every, ci)
