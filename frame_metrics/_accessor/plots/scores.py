"""Charts of any metric's scores."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from frame_metrics._accessor.cluster_methods import ClusterMethods
from frame_metrics._accessor.comparison_methods import ComparisonMethods
from frame_metrics._accessor.plots.base import OfTables, arguments_of, facts
from frame_metrics._accessor.score_methods import ScoreMethods
from frame_metrics._accessor.slice_methods import SliceMethods
from frame_metrics._accessor.split_methods import SplitMethods
from frame_metrics._accessor.types import MetricsSpec
from frame_metrics._catalog.metric import Metric
from frame_metrics._catalog.resolve import listed
from frame_metrics._core.errors import warn_of_no_effect

if TYPE_CHECKING:
    from frame_metrics._display.drawing.canvas import Chart


class ScorePlots(OfTables):
    @arguments_of(ScoreMethods.evaluate)
    def evaluate(self, metrics: MetricsSpec, long: bool, **given: Any) -> Chart:
        """Scores along a window or the last key: lines over times and even steps, or else dots."""
        from frame_metrics._display.scores import charts

        if long:
            warn_of_no_effect("long", "a chart has one shape")
        metrics = listed(metrics)
        table = self._scores("evaluate", given, metrics=metrics, long=True)
        return charts.evaluate(table.scored_by(facts(metrics)))

    @arguments_of(ComparisonMethods.compare)
    def compare(self, metric: MetricsSpec, **given: Any) -> Chart:
        """Each model's difference from the baseline, with its interval. Metrics are facets."""
        from frame_metrics._display.scores import comparisons

        metric = metric if isinstance(metric, str | Metric) else listed(metric)
        table = self._scores("compare", given, metric=metric).scored_by(facts(metric))
        models = self._tables._models(
            given["truth"], given["pred"], None, None, given["missing"], given["model"]
        )
        table = replace(table, models=comparisons.names_of(models))
        return comparisons.compare(table, given["adjust"], is_relative=given["relative"])

    @arguments_of(ComparisonMethods.leaderboard)
    def leaderboard(self, **given: Any) -> Chart:
        """The models from best to worst, with intervals. Those tied with the best are marked."""
        from frame_metrics._display.scores import comparisons

        table = self._scores("leaderboard", given)
        return comparisons.leaderboard(table.scored_by(facts(given["metric"])))

    @arguments_of(SliceMethods.diagnose)
    def diagnose(self, **given: Any) -> Chart:
        """A bar for what mending each fault would gain, below words that say what it is."""
        from frame_metrics._display.scores import comparisons, faults

        table = self._table("diagnose", given)
        models = self._tables._models(
            given["truth"], given["pred"], None, None, given["missing"], given["model"]
        )
        return faults.diagnose(replace(table, models=comparisons.names_of(models)))

    @arguments_of(SliceMethods.worst_slices)
    def worst_slices(self, **given: Any) -> Chart:
        """Each slice's score beside that of the other rows, and its score in the holdout."""
        from frame_metrics._display.scores import charts

        table = self._table("worst_slices", given)
        return charts.worst_slices(table.scored_by(facts(given["metric"])))

    @arguments_of(SplitMethods.cv_summary)
    def cv_summary(self, metrics: MetricsSpec, **given: Any) -> Chart:
        """Each model's mean over folds, with a bar of one standard deviation either way."""
        from frame_metrics._display.scores import charts

        metrics = listed(metrics)
        table = self._table("cv_summary", given, metrics=metrics)
        return charts.cv_summary(table.scored_by(facts(metrics)))

    @arguments_of(ClusterMethods.cluster_scores)
    def cluster_scores(self, metrics: MetricsSpec | None, **given: Any) -> Chart:
        """Each clustering's scores: in rows, or for one method against the number of clusters."""
        from frame_metrics._display.scores import clusterings

        metrics = None if metrics is None else listed(metrics)
        table = self._table("cluster_scores", given, metrics=metrics)
        if given["total"] and not table.key_names:
            warn_of_no_effect("total", "without by=, the chart is of all rows already")
            table = table.without("is_total", "level")
        values = {
            name: {"value": table.data[column].cast(float)} for name, column in table.scores.items()
        }
        table = table.without(*table.scores.values()).stacked(values)
        return clusterings.cluster_scores(table.scored_by(facts(metrics or [])))
