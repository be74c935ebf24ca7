"""Model evaluation where the data already is.

Importing this package gives pandas and polars frames a `.metrics` accessor. Each metric is also a
polars expression, such as `fm.mae("y", "y_hat")`. `fm.list_metrics()` names them all.

The examples in the help assume `import polars as pl` and `import frame_metrics as fm`.
"""

import typing as _typing

from frame_metrics._registration import register as _register

__version__ = "0.1.0"

if _typing.TYPE_CHECKING:
    from frame_metrics._accessor.expressions import *  # noqa: F403
    from frame_metrics._accessor.on import on as on
    from frame_metrics._accessor.plots.stored import plot as plot
    from frame_metrics._accessor.require import require as require
    from frame_metrics._accessor.scorer import scorer as scorer
    from frame_metrics._accessor.style import style as style
    from frame_metrics._accessor.to_dict import to_dict as to_dict
    from frame_metrics._analysis.intervals.bootstrap import Bootstrap as Bootstrap
    from frame_metrics._catalog.custom import custom_metric as custom_metric
    from frame_metrics._catalog.metric import list_metrics as list_metrics
    from frame_metrics._catalog.metric import metric as metric
    from frame_metrics._core.errors import MetricsError as MetricsError
    from frame_metrics._core.errors import MetricsWarning as MetricsWarning
    from frame_metrics._core.settings import config as config
    from frame_metrics._evaluation.window import window as window
    from frame_metrics._families.forecasts.quantiles import interval as interval
    from frame_metrics._families.forecasts.quantiles import quantiles as quantiles
    from frame_metrics._families.labels.tags.given import label_set as label_set
    from frame_metrics._families.scores.class_scores import class_scores as class_scores
    from frame_metrics._report.result import Report as Report
    from frame_metrics._tables.per import per as per
else:
    # The library loads as it is used, so that the import costs next to nothing.

    def __getattr__(name: str) -> object:
        if name.startswith("_") and name != "__all__":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from frame_metrics._public import load

        return globals().setdefault(name, load(name))

    def __dir__() -> list[str]:
        for name in __getattr__("__all__"):
            __getattr__(name)
        return list(globals())


_register()
