# Written by scripts/write_from_catalog.py. Change the charts, not this file.
# ruff: noqa: E501
# fmt: off
from collections.abc import Hashable, Iterable, Mapping
from datetime import timedelta
from typing import Any, Literal

from frame_metrics._accessor import types as t
from frame_metrics._accessor.plots.base import OfTables
from frame_metrics._analysis.intervals.bootstrap import Bootstrap
from frame_metrics._analysis.intervals.request import Interval
from frame_metrics._catalog.metric import Metric
from frame_metrics._display.drawing.canvas import Chart
from frame_metrics._evaluation.window import Window

class Plots(OfTables):
    """Charts of one frame. Models are colours, and groups are facets."""
    def calibration_curve(self, truth: t.ColumnSpec, score: t.ModelsSpec, bins: int = 10, strategy: Literal['uniform', 'quantile'] = 'uniform', *, by: t.By = None, weight: t.ColumnSpec = None, missing: t.Missing = 'drop', pos_label: Hashable = None, model: t.ColumnSpec = None, ci: float | None = None) -> Chart:
        """The observed share of positives against the predicted probability, by bin, with bands."""
    def changes(self, truth: t.ColumnSpec, pred: t.ModelsSpec, metrics: t.MetricsSpec, time: t.ColumnSpec, *, every: str | timedelta | None = None, ci: float | Bootstrap = 0.95, by: t.By = None, weight: t.ColumnSpec = None, missing: t.Missing = 'drop', threshold: t.Threshold = None, pos_label: Hashable = None, average: t.Average | None = None, per: t.PerSpec = None, model: t.ColumnSpec = None) -> Chart:
        """The scores by period, with a band over each step or stretch and a line for a trend."""
    def check(self, truth: t.ColumnSpec, pred: t.ModelsSpec, *, baseline: t.ColumnSpec = None, margin: t.Limits = None, relative: bool = False, at_least: t.Limits = None, at_most: t.Limits = None, max_skipped: float = 0.01, ci: float | Bootstrap = 0.95, by: t.By = None, weight: t.ColumnSpec = None, missing: t.Missing = 'drop', threshold: t.Threshold = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: t.Average | None = None, per: t.PerSpec = None, model: t.ColumnSpec = None, pair_on: t.By = None) -> Chart:
        """How much worse each group is, with its interval and verdict, for each requirement."""
    def class_distribution(self, truth: t.ColumnSpec, *, by: t.By = None, weight: t.ColumnSpec = None, missing: t.Missing = 'drop') -> Chart:
        """A bar for each label's share of the rows."""
    def cluster_scores(self, features: t.FeaturesSpec, cluster: t.ModelsSpec, truth: t.ColumnSpec = None, metrics: t.MetricsSpec | None = None, *, by: t.By = None, weight: t.ColumnSpec = None, total: t.Total = False, missing: t.Missing = 'drop', noise: Hashable = None, distance: t.Distance = 'euclidean', sample: int | None = None, seed: int = 0, model: t.ColumnSpec = None) -> Chart:
        """Each clustering's scores: in rows, or for one method against the number of clusters."""
    def clusters(self, features: t.FeaturesSpec, cluster: t.ModelsSpec, truth: t.ColumnSpec = None, *, by: t.By = None, missing: t.Missing = 'drop', model: t.ColumnSpec = None, noise: Hashable = None) -> Chart:
        """A sample of rows, with clusters as colours and classes as shapes.

        Two features are the axes. More are projected on their first two principal components.
        Rows whose cluster is `noise`, such as -1, are small and pale."""
    def compare(self, truth: t.ColumnSpec, pred: t.ModelsSpec, metric: t.MetricsSpec, baseline: Hashable = None, ci: float | Bootstrap = 0.95, *, by: t.By = None, weight: t.ColumnSpec = None, missing: t.Missing = 'drop', threshold: t.Threshold = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: t.Average | None = None, per: t.PerSpec = None, model: t.ColumnSpec = None, pair_on: t.By = None, relative: bool = False, adjust: Literal['holm', 'bh'] | None = None) -> Chart:
        """Each model's difference from the baseline, with its interval. Metrics are facets."""
    def confusion_matrix(self, truth: t.ColumnSpec, pred: t.ModelsSpec, labels: Iterable[Hashable] | None = None, normalize: Literal['actual', 'predicted', 'all'] | None = None, wide: bool = False, *, by: t.By = None, weight: t.ColumnSpec = None, missing: t.Missing = 'drop', model: t.ColumnSpec = None) -> Chart:
        """A heat map for each model, or of too many labels to read, the commonest confusions."""
    def cv_summary(self, truth: t.ColumnSpec, pred: t.ModelsSpec, metrics: t.MetricsSpec, fold: t.ColumnSpec = 'fold', *, by: t.By = None, weight: t.ColumnSpec = None, missing: t.Missing = 'drop', threshold: float | t.ColumnSpec = None, pos_label: Hashable = None, average: t.Average | None = None, model: t.ColumnSpec = None) -> Chart:
        """Each model's mean over folds, with a bar of one standard deviation either way."""
    def decision_curve(self, truth: t.ColumnSpec, score: t.ModelsSpec, thresholds: t.Thresholds = None, *, by: t.By = None, weight: t.ColumnSpec = None, missing: t.Missing = 'drop', pos_label: Hashable = None, model: t.ColumnSpec = None) -> Chart:
        """Net benefit against the threshold, beside treating all rows and treating none.

        The arguments are those of `threshold_table`, and the scores must be probabilities. Without
        `thresholds`, those from 0 to 0.99 are tried, as long as any row is flagged."""
    def det_curve(self, truth: t.ColumnSpec, score: t.ModelsSpec, thresholds: t.Thresholds = None, *, by: t.By = None, weight: t.ColumnSpec = None, missing: t.Missing = 'drop', pos_label: Hashable = None, model: t.ColumnSpec = None) -> Chart:
        """The false negative rate against the false positive rate, on probit axes."""
    def diagnose(self, truth: t.ColumnSpec, pred: t.ModelsSpec, features: t.FeaturesSpec = None, *, metric: str | Metric | None = None, depth: int = 2, min_rows: int = 50, top: int = 10, ci: float | Bootstrap = 0.95, by: t.By = None, weight: t.ColumnSpec = None, missing: t.Missing = 'drop', threshold: t.Threshold = None, pos_label: Hashable = None, model: t.ColumnSpec = None, pair_on: t.By = None) -> Chart:
        """A bar for what mending each fault would gain, below words that say what it is."""
    def disparity(self, truth: t.ColumnSpec, pred: t.ModelsSpec, across: t.By, metrics: t.MetricsSpec, *, by: t.By = None, weight: t.ColumnSpec = None, missing: t.Missing = 'drop', threshold: float | t.ColumnSpec = None, pos_label: Hashable = None, average: t.Average | None = None, model: t.ColumnSpec = None, ci: Interval = None, min_rows: int | None = None) -> Chart:
        """A line from the lowest group to the highest. Over time, the gap between them."""
    def drift(self, columns: t.FeaturesSpec, reference: Any, bins: int = 10, *, by: t.By = None, within: t.By = None, weight: t.ColumnSpec = None, adjust: Literal['holm', 'bh'] | None = None, metric: Literal['psi', 'distance'] = 'psi') -> Chart:
        """Each column's `metric`: the most moved first, or along a window or the last key."""
    def evaluate(self, truth: t.ColumnSpec, pred: t.ModelsSpec, metrics: t.MetricsSpec, *, by: t.By = None, weight: t.ColumnSpec = None, total: t.Total = False, missing: t.Missing = 'drop', ci: Interval = None, threshold: t.Threshold = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: t.Average | None = None, long: bool = False, per: t.PerSpec = None, model: t.ColumnSpec = None) -> Chart:
        """Scores along a window or the last key: lines over times and even steps, or else dots."""
    def explain_change(self, truth: t.ColumnSpec, pred: t.ModelsSpec, metric: str | Metric, reference: Any, across: t.By, *, ci: Interval = 0.95, by: t.By = None, weight: t.ColumnSpec = None, missing: t.Missing = 'drop', threshold: t.Threshold = None, pos_label: Hashable = None, average: t.Average | None = None, per: t.PerSpec = None, model: t.ColumnSpec = None) -> Chart:
        """A waterfall from the reference's score, through mix and within, to this frame's."""
    def folds(self, k: int = 5, shuffle: bool = True, stratify: t.By = None, group: t.By = None, order_by: t.By = None, repeats: int = 1, seed: int = 0) -> Chart:
        """Which rows train and which test, in a strip for each fold."""
    def gain_curve(self, truth: t.ColumnSpec, score: t.ModelsSpec, thresholds: t.Thresholds = None, *, by: t.By = None, weight: t.ColumnSpec = None, missing: t.Missing = 'drop', pos_label: Hashable = None, model: t.ColumnSpec = None) -> Chart:
        """The share of positives found against the share of rows flagged."""
    def gains_table(self, truth: t.ColumnSpec, score: t.ModelsSpec, bins: int = 10, *, by: t.By = None, weight: t.ColumnSpec = None, missing: t.Missing = 'drop', pos_label: Hashable = None, model: t.ColumnSpec = None) -> Chart:
        """A bar for the lift of each bin, from the highest scores down."""
    def leaderboard(self, truth: t.ColumnSpec, pred: t.ModelsSpec, metric: str | Metric, baseline: Hashable = None, ci: float | Bootstrap | None = 0.95, *, per: t.PerSpec = None, by: t.By = None, weight: t.ColumnSpec = None, missing: t.Missing = 'drop', threshold: t.Threshold = None, at: Mapping[str, float] | None = None, pos_label: Hashable = None, average: t.Average | None = None, model: t.ColumnSpec = None, pair_on: t.By = None) -> Chart:
        """The models from best to worst, with intervals. Those tied with the best are marked."""
    def monitor(self, truth: t.ColumnSpec, pred: t.ModelsSpec, metrics: t.MetricsSpec, window: Window, *, since: Any, false_alarms: float = 0.05, horizon: int = 100, ci: Bootstrap | None = None, by: t.By = None, weight: t.ColumnSpec = None, missing: t.Missing = 'drop', threshold: t.Threshold = None, pos_label: Hashable = None, average: t.Average | None = None, per: t.PerSpec = None, model: t.ColumnSpec = None) -> Chart:
        """The scores over time within their usual band, with a mark for each alert."""
    def pr_curve(self, truth: t.ColumnSpec, score: t.ModelsSpec, thresholds: t.Thresholds = None, *, by: t.By = None, weight: t.ColumnSpec = None, missing: t.Missing = 'drop', pos_label: Hashable = None, model: t.ColumnSpec = None) -> Chart:
        """Precision against recall, in steps, with the average precision and the base rate."""
    def predictions(self, truth: t.ColumnSpec, pred: t.ModelsSpec, x: t.ColumnSpec = None, *, by: t.By = None, missing: t.Missing = 'drop', model: t.ColumnSpec = None) -> Chart:
        """A sample of predictions against the truth, or the means of both along `x`.

        A sample keeps the largest errors. `fm.quantiles` and `fm.interval` are drawn as intervals."""
    def quantile_calibration(self, truth: t.ColumnSpec, pred: t.ModelsSpec, *, by: t.By = None, model: t.ColumnSpec = None, weight: t.ColumnSpec = None, missing: t.Missing = 'drop') -> Chart:
        """The share of the truths at or below each predicted quantile, against that quantile."""
    def residuals(self, truth: t.ColumnSpec, pred: t.ModelsSpec, x: t.ColumnSpec = None, *, by: t.By = None, missing: t.Missing = 'drop', model: t.ColumnSpec = None) -> Chart:
        """A sample of truth − prediction, against the prediction or against `x`.

        The sample keeps the largest errors."""
    def roc_curve(self, truth: t.ColumnSpec, score: t.ModelsSpec, thresholds: t.Thresholds = None, *, by: t.By = None, weight: t.ColumnSpec = None, missing: t.Missing = 'drop', pos_label: Hashable = None, model: t.ColumnSpec = None) -> Chart:
        """The ROC curve and the chance line, with the AUC of all scores in the legend."""
    def silhouette_samples(self, features: t.FeaturesSpec, cluster: t.ModelsSpec, *, by: t.By = None, weight: t.ColumnSpec = None, missing: t.Missing = 'drop', noise: Hashable = None, distance: t.Distance = 'euclidean', sample: int | None = 10000, seed: int = 0, model: t.ColumnSpec = None) -> Chart:
        """Each cluster's silhouettes, falling, among at most `sample` rows of each group."""
    def threshold_table(self, truth: t.ColumnSpec, score: t.ModelsSpec, thresholds: t.Thresholds = None, metrics: t.MetricsSpec = ('precision', 'recall', 'fpr', 'f1', 'accuracy'), *, by: t.By = None, weight: t.ColumnSpec = None, missing: t.Missing = 'drop', pos_label: Hashable = None, model: t.ColumnSpec = None) -> Chart:
        """Metrics against the threshold: as colours for one model, and as facets for several."""
    def worst_slices(self, truth: t.ColumnSpec, pred: t.ModelsSpec, features: t.FeaturesSpec, metric: str | Metric, depth: int = 2, min_rows: int = 50, top: int = 10, *, by: t.By = None, weight: t.ColumnSpec = None, missing: t.Missing = 'drop', threshold: float | t.ColumnSpec = None, pos_label: Hashable = None, model: t.ColumnSpec = None, holdout: object = None) -> Chart:
        """Each slice's score beside that of the other rows, and its score in the holdout."""
