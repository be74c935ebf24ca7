"""The error for an unknown metric, which knows scikit-learn's names."""

from __future__ import annotations

from frame_metrics._catalog import DEFINITIONS
from frame_metrics._core.errors import MetricsError, quote, unknown


def own_name(name: str) -> str | None:
    """What this library calls a metric that is known elsewhere by `name`."""
    stem = name.casefold().removeprefix("neg_").removesuffix("_score")
    # By spelling alone, the nearest name to several of these is that of a different metric.
    elsewhere = {other: own.name for own in DEFINITIONS.values() for other in own.elsewhere}
    found = elsewhere.get(stem, stem.removeprefix("mean_"))
    return found if found in DEFINITIONS else None


def unknown_metric(given: object) -> MetricsError:
    name = getattr(given, "__name__", given)
    if own := own_name(str(name)):
        fault = (
            "a metric is given by its name"
            if callable(given)
            else f"there is no metric {quote(name)}"
        )
        return MetricsError(f"{fault}. Did you mean {quote(own)}?")
    if callable(given):
        return MetricsError(f"{name} is a function. Make it a metric with fm.custom_metric.")
    return unknown("metric", name, DEFINITIONS)
