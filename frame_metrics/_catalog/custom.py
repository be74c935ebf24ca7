"""`fm.custom_metric`, for metrics that users write as polars expressions."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, SupportsIndex

import polars as pl

from frame_metrics._catalog.metric import Metric
from frame_metrics._core.errors import MetricsError, require_choice
from frame_metrics._declaration.definition import Direction
from frame_metrics._families.custom.metrics import custom_definition


def custom_metric(
    name: str, fn: Callable[[pl.Expr, pl.Expr, pl.Expr], pl.Expr], *, direction: Direction = "none"
) -> Metric:
    """Wrap your own formula, to use wherever a metric's name goes.

    Args:
        name: the name of its column in results.
        fn: takes the truth, the prediction and the weight, and returns an aggregate of them.
            It sees only the rows that count: none missing, none of zero weight. Numbers come as
            Float64, and without `weight=` every weight is 1.
        direction: "minimize", "maximize", "zero" (best at 0) or "none".

    Examples:
        >>> def within_one(truth, pred, weight):
        ...     return (weight * ((truth - pred).abs() <= 1)).sum() / weight.sum()
        >>> close = fm.custom_metric("close", within_one, direction="maximize")
        >>> df = pl.DataFrame({"y": [1, 2, 3, 4], "p": [1, 3, 3, 9]})
        >>> df.metrics.evaluate("y", "p", metrics=[close])["close"].item()
        0.75
    """
    require_choice("direction", direction, ("minimize", "maximize", "zero", "none"))
    if not callable(fn):
        raise MetricsError("fn must be a function of (truth, pred, weight) that returns a pl.Expr.")
    return CustomMetric(name, custom_definition(name, fn, direction), {})


custom_metric.__module__ = "frame_metrics"


class CustomMetric(Metric):
    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        definition = self._definition
        make = partial(custom_metric, direction=definition.direction)
        return make, (self.name, definition.function)
