"""`.metrics.report`, the front door."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Any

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
from frame_metrics._analysis.intervals.request import Interval
from frame_metrics._catalog.resolve import listed

if TYPE_CHECKING:
    from frame_metrics._report.result import Report
    from frame_metrics._report.tasks import TaskName


class ReportMethods(OnFrame[Frame, Score]):
    def report(
        self,
        truth: ColumnSpec,
        pred: ModelsSpec,
        *,
        task: TaskName | None = None,
        baseline: Hashable = None,
        by: By = None,
        time: ColumnSpec = None,
        features: FeaturesSpec = None,
        metrics: MetricsSpec | None = None,
        ci: Interval = 0.95,
        title: str | None = None,
        weight: ColumnSpec = None,
        missing: Missing = "drop",
        per: PerSpec = None,
        model: ColumnSpec = None,
        pair_on: By = None,
        threshold: Threshold = None,
        at: Mapping[str, float] | None = None,
        pos_label: Hashable = None,
        average: Average | None = None,
        noise: Hashable = None,
    ) -> Report:
        """Which model is best, how good it is, where it fails, and whether to trust the data.

        The report opens with plain sentences: first the faults that `diagnose` and `changes` show
        in any model, and then notes. It gives the call behind each table and chart, and needs the
        `plot` extra.

        Args:
            truth: what happened. For clusters it may be None.
            pred: one model, a list of them or a {name: column} mapping.
            task: "regression", "binary", "multiclass", "quantiles", "ranking" or "clusters". It is
                inferred where the columns leave no doubt.
            baseline: the model in use today: one of the models, or one more column. The report says
                whether each of the others beats it, and in which segments they lose to it.
            by: keys of segments. Each is searched for faults, and gets a section of scores.
            time: a column of times, to follow the scores over time. The tests then allow for rows
                that are close in time being alike.
            features: the columns in which to search for faults, or those that were clustered.
            metrics: the metrics to show. The first that has a better side ranks the models.
            ci: the level of the intervals and the findings, an `fm.Bootstrap`, or None for none.
            title: the heading of the page.
            noise: for clusters, the label of the rows that are in none.

        The other arguments are as in `compare`.

        Returns:
            An `fm.Report`, with `.save("report.html")`, `.findings` and `.tables`.

        Examples:
            >>> df = pl.DataFrame({"y": range(100)}).with_columns(old=50, new=pl.col("y") + 0.5)
            >>> found = df.metrics.report("y", ["old", "new"]).tables["findings"]
            >>> found.select("level", "kind", "model").rows()[:2]
            [('fault', 'bias', 'new'), ('note', 'best', 'new')]
        """
        from frame_metrics._accessor.plots.stored import plot
        from frame_metrics._accessor.style import style
        from frame_metrics._analysis.comparing.pairing import pairs_rows
        from frame_metrics._report.assembly import Request, content_of
        from frame_metrics._report.calls import Calls
        from frame_metrics._report.columns import Columns
        from frame_metrics._report.result import Report
        from frame_metrics._report.subject import Subject

        if not pairs_rows(pair_on, model):
            pair_on = None
        columns = Columns(self._frame)
        calls = Calls(self, style, plot, "fm.on(df)" if columns.is_remote else "df.metrics")
        shared = _given(weight=weight, missing=missing, per=per, model=model, pair_on=pair_on)
        options = _given(
            threshold=threshold, at=at, pos_label=pos_label, average=average, noise=noise
        )
        subject = Subject.of(calls, columns, truth, pred, shared, options, baseline)
        request = Request(
            task,
            columns.expanded(by, "by"),
            time,
            columns.expanded(features, "features"),
            None if metrics is None else listed(metrics),
            ci,
            title,
        )
        return Report(content_of(subject, request))


def _given(**arguments: Any) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if value is not None}
