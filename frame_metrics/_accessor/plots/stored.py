"""`fm.plot`, the chart of a result that was computed earlier."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from frame_metrics._accessor.types import MetricsSpec
from frame_metrics._catalog.resolve import listed
from frame_metrics._core.forks import refuse_unsafe_fork

if TYPE_CHECKING:
    from frame_metrics._display.drawing.canvas import Chart


def plot(
    table: Any, *, metric: MetricsSpec | None = None, changes: Any = None, lines: bool | None = None
) -> Chart:
    """Draw a stored result as the chart of the call that made it, without computing it again.

    Args:
        table: a pandas or polars result, also one read back from Parquet or CSV. Its kind is told
            by the names of its columns.
        metric: the metric of a table that does not name it, as those of `compare`, `leaderboard`,
            `worst_slices` and `explain_change` do not. From a table that names its metrics, the one
            or the several to draw. For `drift`, "psi" or "distance". What `fm.metric` or
            `fm.custom_metric` gave also brings its direction and its range.
        changes: a table of `changes`, to mark on a table of the same scores by period.
        lines: True draws the last key along an axis, and False gives each of its values a row. By
            default that depends on whether it holds times or evenly spaced numbers.

    Examples:
        >>> df = pl.DataFrame({"shop": [*"aab"], "y": [1, 2, 4], "p": [2, 2, 1]})
        >>> fm.plot(df.metrics.mae("y", "p", by="shop")).title.text
        'mae by shop'
    """
    refuse_unsafe_fork()
    from frame_metrics._display.stored_charts import chart_of

    return chart_of(table, [] if metric is None else listed(metric), changes, lines)


plot.__module__ = "frame_metrics"
