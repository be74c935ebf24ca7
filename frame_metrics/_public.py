"""The names that the package offers, and the classes behind `.metrics`."""

from frame_metrics._accessor import expressions, metrics_column  # noqa: F401
from frame_metrics._accessor.accessor import FrameMetrics, on  # noqa: F401
from frame_metrics._accessor.expressions import *  # noqa: F403
from frame_metrics._analysis.intervals.bootstrap import Bootstrap
from frame_metrics._catalog.custom import custom_metric
from frame_metrics._catalog.metric import list_metrics, metric
from frame_metrics._core.errors import MetricsError, MetricsWarning
from frame_metrics._core.settings import config
from frame_metrics._families.scores.class_scores import class_scores

__all__ = [
    "Bootstrap",
    "MetricsError",
    "MetricsWarning",
    "class_scores",
    "config",
    "custom_metric",
    "list_metrics",
    "metric",
    "on",
]
__all__ += expressions.__all__
