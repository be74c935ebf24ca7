"""Whether one model is really better than another."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import Literal

from frame_metrics._accessor.base import Frame, OnFrame, Score
from frame_metrics._accessor.types import (
    Average,
    By,
    ColumnSpec,
    MetricsSpec,
    Missing,
    ModelsSpec,
    PerSpec,
    Threshold,
)
from frame_metrics._analysis.intervals.bootstrap import Bootstrap
from frame_metrics._catalog.metric import Metric
from frame_metrics._catalog.resolve import resolve
from frame_metrics._core.errors import MetricsError


class ComparisonMethods(OnFrame[Frame, Score]):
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
    ) -> Frame:
        """Each model's difference from a baseline, paired on the rows that those two have.

        Args:
            pred: a list or a {name: column} mapping of two or more models, or with `model` the one
                column of their predictions.
            metric: one metric, or a list of them. Unweighted binary AUC gets DeLong's test, any
                other the bootstrap.
            baseline: the name of the model that the others are held against. By default the first.
            ci: the level of the interval, or an `fm.Bootstrap`, as for clustered rows or a series.
            per: average over these units, and pair the units that both models have a score for.
            pair_on: with `model`, the keys that identify a row across models. `per` can do without.
            relative: give `difference`, `low` and `high` as shares of the baseline's value.
            adjust: add `p_adjusted`, corrected for all the rows of the result by Holm's method, or
                by Benjamini and Hochberg's.

        The other arguments are as in `evaluate`.

        Returns:
            `[*by, model, baseline, n, value, baseline_value, difference, low, high, p_value]` for
            each model but the baseline. A list of metrics adds `metric` after `baseline`, and `per`
            adds `n_units` after `n`. `difference` is value − baseline_value. `p_value` is
            two-sided, and below 1 − level where the interval leaves out 0. A call that can give no
            interval at all warns, and so does one that leaves out over a tenth of the known truths.

        Examples:
            >>> df = pl.DataFrame({"y": range(100), "old": 0, "new": 50})
            >>> found = df.metrics.compare("y", ["old", "new"], metric="mae")
            >>> found.select("model", "difference", is_better=pl.col("high") < 0).rows()
            [('new', -24.5, True)]
        """
        from frame_metrics._analysis.comparing.comparison import Comparison

        chosen = resolve(
            metric, pred, threshold=threshold, at=at, pos_label=pos_label, average=average
        )
        models = self._models(truth, pred, by, weight, missing, model).per(per)
        is_list = not isinstance(metric, str | Metric)
        comparison = Comparison(models, chosen, baseline, ci, pair_on, relative, adjust, is_list)
        return comparison.result()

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
    ) -> Frame:
        """The models from best to worst, on the rows or units that all of them have.

        It refuses a model that would remove over a tenth of those that two others share.

        Args:
            metric: one metric that has a better side.
            baseline: the name of the model that `skill` starts from. By default the first.
            ci: as in `compare`, or None for the order alone.

        The other arguments are as in `compare`.

        Returns:
            `[*by, model, rank, n, value, low, high, skill, win_rate, tied_with_best]`. `skill` is
            the share of the baseline's distance from a perfect score that the model removes.
            `win_rate` needs `per`: it is the share of (unit, other model) pairs won, a tie counting
            half. The models marked `tied_with_best` include the truly best one, at the level `ci`.

        Examples:
            >>> df = pl.DataFrame({"y": range(100), "old": 0, "new": 50})
            >>> found = df.metrics.leaderboard("y", ["old", "new"], "mae")
            >>> found.select("model", "rank", "value", "tied_with_best").rows()
            [('new', 1, 25.0, True), ('old', 2, 49.5, False)]
        """
        from frame_metrics._analysis.comparing.leaderboard import Leaderboard

        if isinstance(metric, list | tuple):
            raise MetricsError("a leaderboard ranks by one metric. For several, use compare.")
        (chosen,) = resolve(
            [metric], pred, threshold=threshold, at=at, pos_label=pos_label, average=average
        )
        models = self._models(truth, pred, by, weight, missing, model).per(per)
        return Leaderboard(models, chosen, baseline, ci, pair_on).result()
