"""The names that the package offers. Each is loaded when it is first asked for."""

from importlib import import_module
from typing import TYPE_CHECKING

from frame_metrics._core.forks import refuse_unsafe_fork

# The module of each name that is no metric.
_HOMES = {
    "Bootstrap": "_analysis.intervals.bootstrap",
    "MetricsError": "_core.errors",
    "MetricsWarning": "_core.errors",
    "Report": "_report.result",
    "class_scores": "_families.scores.class_scores",
    "config": "_core.settings",
    "custom_metric": "_catalog.custom",
    "interval": "_families.forecasts.quantiles",
    "label_set": "_families.labels.tags.given",
    "list_metrics": "_catalog.metric",
    "metric": "_catalog.metric",
    "on": "_accessor.accessor",
    "per": "_tables.per",
    "plot": "_accessor.plots.stored",
    "quantiles": "_families.forecasts.quantiles",
    "window": "_evaluation.window",
    "scorer": "_accessor.scorer",
    "style": "_accessor.style",
}

if TYPE_CHECKING:
    from frame_metrics._accessor import expressions
    from frame_metrics._accessor.accessor import on
    from frame_metrics._accessor.expressions import *  # noqa: F403
    from frame_metrics._accessor.plots.stored import plot
    from frame_metrics._accessor.scorer import scorer
    from frame_metrics._accessor.style import style
    from frame_metrics._analysis.intervals.bootstrap import Bootstrap
    from frame_metrics._catalog.custom import custom_metric
    from frame_metrics._catalog.metric import list_metrics, metric
    from frame_metrics._core.errors import MetricsError, MetricsWarning
    from frame_metrics._core.settings import config
    from frame_metrics._evaluation.window import window
    from frame_metrics._families.forecasts.quantiles import interval, quantiles
    from frame_metrics._families.labels.tags.given import label_set
    from frame_metrics._families.scores.class_scores import class_scores
    from frame_metrics._report.result import Report
    from frame_metrics._tables.per import per

    __all__ = [
        "Bootstrap",
        "MetricsError",
        "MetricsWarning",
        "Report",
        "class_scores",
        "config",
        "custom_metric",
        "interval",
        "label_set",
        "list_metrics",
        "metric",
        "on",
        "per",
        "plot",
        "quantiles",
        "scorer",
        "style",
        "window",
    ]
    __all__ += expressions.__all__


def load(name: str) -> object:
    if _HOMES.get(name) != "_core.errors":
        refuse_unsafe_fork(needs_polars=False)
    if name == "__all__":
        return [*_HOMES, *import_module("frame_metrics._catalog").DEFINITIONS]
    home = import_module(f"frame_metrics.{_HOMES.get(name, '_accessor.expressions')}")
    # That module has more names than those of the metrics.
    return getattr(home, name) if name in _HOMES else home.__getattr__(name)
