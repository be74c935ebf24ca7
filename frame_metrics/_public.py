"""The names that the package offers. Each is loaded when it is first asked for."""

from importlib import import_module

from frame_metrics._core.forks import refuse_unsafe_fork

# The module of each name that is no metric. `__init__.py` lists them again, for type checkers.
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
    "on": "_accessor.on",
    "per": "_tables.per",
    "plot": "_accessor.plots.stored",
    "quantiles": "_families.forecasts.quantiles",
    "require": "_accessor.require",
    "window": "_evaluation.window",
    "scorer": "_accessor.scorer",
    "style": "_accessor.style",
    "to_dict": "_accessor.to_dict",
}


def load(name: str) -> object:
    if _HOMES.get(name) != "_core.errors":
        refuse_unsafe_fork(needs_polars=False)
    if name == "__all__":
        return [*_HOMES, *import_module("frame_metrics._catalog").DEFINITIONS]
    home = import_module(f"frame_metrics.{_HOMES.get(name, '_accessor.expressions')}")
    # That module has more names than those of the metrics.
    return getattr(home, name) if name in _HOMES else home.__getattr__(name)
