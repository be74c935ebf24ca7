"""`fm.custom_metric`, for metrics that users write as polars expressions or in NumPy."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, Literal, overload

import polars as pl

from frame_metrics._catalog.metric import Metric
from frame_metrics._core.errors import MetricsError, require_choice, require_flag
from frame_metrics._declaration.definition import Direction
from frame_metrics._families.custom.family import OF_ARRAYS, OF_EXPRESSIONS
from frame_metrics._families.custom.metrics import custom_definition


@overload
def custom_metric(
    name: str,
    fn: Callable[[pl.Expr, pl.Expr, pl.Expr], pl.Expr],
    *,
    direction: Direction = "none",
    numpy: Literal[False] = False,
) -> Metric: ...
@overload
def custom_metric(
    name: str,
    fn: Callable[[Any, Any, Any], Any],
    *,
    direction: Direction = "none",
    numpy: Literal[True],
) -> Metric: ...
def custom_metric(
    name: str,
    fn: Callable[[Any, Any, Any], Any],
    *,
    direction: Direction = "none",
    numpy: bool = False,
) -> Metric:
    """Wrap your own formula, to use wherever a metric's name goes.

    Args:
        name: the name of its column in results.
        fn: takes the truth, the prediction and the weight, and returns an aggregate of them.
            It sees only the rows that count: none missing, none of zero weight. Numbers come as
            Float64, and without `weight=` every weight is 1.
        direction: "minimize", "maximize", "zero" (best at 0), "one" (a ratio, best at 1) or "none".
        numpy: call `fn` once for each group that has rows, with three NumPy arrays in place of
            the expressions. It then returns a number, or NaN for no answer.

    Examples:
        >>> def within_one(truth, pred, weight):
        ...     return (weight * ((truth - pred).abs() <= 1)).sum() / weight.sum()
        >>> close = fm.custom_metric("close", within_one, direction="maximize")
        >>> df = pl.DataFrame({"y": [1, 2, 3, 4], "p": [1, 3, 3, 9]})
        >>> df.metrics.evaluate("y", "p", metrics=[close])["close"].item()
        0.75
    """
    require_choice("direction", direction, ("minimize", "maximize", "zero", "one", "none"))
    require_flag("numpy", numpy)
    if not callable(fn):
        result = "a number" if numpy else "a pl.Expr"
        raise MetricsError(f"fn must be a function of (truth, pred, weight) that returns {result}.")
    kind = OF_ARRAYS if numpy else OF_EXPRESSIONS
    return CustomMetric(name, custom_definition(name, kind, fn, direction), {})


custom_metric.__module__ = "frame_metrics"


class CustomMetric(Metric):
    def __reduce__(self) -> tuple[Any, ...]:
        direction, kind = self._definition.direction, self._definition.kind
        keywords: dict[str, Any] = {"direction": direction, "numpy": kind is OF_ARRAYS}
        return partial(custom_metric, **keywords), (self.name, self._definition.function)
