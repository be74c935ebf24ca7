"""Charts of any metric's scores."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from frame_metrics._accessor.plots.base import OfTables, facts, listed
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
    Total,
)
from frame_metrics._analysis.intervals.bootstrap import Bootstrap
from frame_metrics._analysis.intervals.request import Interval
from frame_metrics._catalog.metric import Metric
from frame_metrics._core.errors import warn_of_no_effect

if TYPE_CHECKING:
    from frame_metrics._display.drawing.canvas import Chart


class ScorePlots(OfTables):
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
        from frame_metrics._display.scores import charts

        if long:
            warn_of_no_effect("long", "a chart has one shape")
        metrics = listed(metrics)
        table = self._scores("evaluate", locals(), long=True)
        return charts.evaluate(table.scored_by(facts(metrics)))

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
        from frame_metrics._display.scores import comparisons

        metric = metric if isinstance(metric, str | Metric) else listed(metric)
        table = self._scores("compare", locals()).scored_by(facts(metric))
        models = self._tables._models(truth, pred, None, None, missing, model)
        table = replace(table, models=comparisons.names_of(models))
        return comparisons.compare(table, adjust, is_relative=relative)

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
        from frame_metrics._display.scores import comparisons

        return comparisons.leaderboard(
            self._scores("leaderboard", locals()).scored_by(facts(metric))
        )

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
        from frame_metrics._display.scores import charts

        table = self._table("worst_slices", locals())
        return charts.worst_slices(table.scored_by(facts(metric)))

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
        from frame_metrics._display.scores import charts

        metrics = listed(metrics)
        return charts.cv_summary(self._table("cv_summary", locals()).scored_by(facts(metrics)))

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
        from frame_metrics._display.reading.columns import as_numbers
        from frame_metrics._display.scores import charts

        metrics = None if metrics is None else listed(metrics)
        table = self._table("cluster_scores", locals())
        if total and not table.key_names:
            warn_of_no_effect("total", "without by=, the chart is of all rows already")
            table = table.without("is_total", "level")
        values = {
            name: {"value": as_numbers(table.data[own])} for name, own in table.scores.items()
        }
        table = table.without(*table.scores.values()).stacked(values)
        return charts.cluster_scores(table.scored_by(facts(metrics or [])))
