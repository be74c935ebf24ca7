"""The error for an unknown metric, which knows scikit-learn's names."""

from __future__ import annotations

from frame_metrics._catalog import DEFINITIONS
from frame_metrics._errors import MetricsError, quote, unknown

# By spelling alone, the nearest name to several of these is that of a different metric.
_ELSEWHERE = {
    "mean_absolute_error": "mae",
    "median_absolute_error": "median_ae",
    "mean_squared_error": "mse",
    "root_mean_squared_error": "rmse",
    "mean_squared_log_error": "msle",
    "root_mean_squared_log_error": "rmsle",
    "mean_absolute_percentage_error": "mape",
    "mean_pinball_loss": "pinball",
    "matthews_corrcoef": "mcc",
    "cohen_kappa": "kappa",
    "brier_score_loss": "brier",
    "pr_auc": "average_precision",
    "auprc": "average_precision",
    "nmi": "normalized_mutual_info",
    "ami": "adjusted_mutual_info",
    "ari": "adjusted_rand",
}


def own_name(name: str) -> str | None:
    """What this library calls a metric that is known elsewhere by `name`."""
    stem = name.casefold().removeprefix("neg_").removesuffix("_score")
    found = _ELSEWHERE.get(stem, stem.removeprefix("mean_"))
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
