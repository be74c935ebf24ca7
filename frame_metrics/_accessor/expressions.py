"""Each metric as a plain polars expression. Type checkers read the stub beside this file."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import polars as pl

from frame_metrics._accessor.help import AS_EXPRESSION_METHOD, AS_FUNCTION
from frame_metrics._accessor.on_demand import WithMetricMethods
from frame_metrics._accessor.signatures import describe, positional
from frame_metrics._catalog import DEFINITIONS
from frame_metrics._catalog.metric import metric
from frame_metrics._catalog.resolve import resolve
from frame_metrics._core.forks import require_polars_threads
from frame_metrics._evaluation.inputs import PREDICTION
from frame_metrics._tables.expression import ScoreExpression


def _expression(name: str, columns: Sequence[object], options: dict[str, Any]) -> pl.Expr:
    # Here, since it is polars that evaluates the expression, and would hang.
    require_polars_threads()
    shared = AS_FUNCTION.take_shared(options)
    given = dict(zip(DEFINITIONS[name].family.roles, columns, strict=True))
    (chosen,) = resolve(metric(name, **options), given[PREDICTION])
    return ScoreExpression(chosen, given, **shared).build()


def _function(name: str) -> Callable[..., pl.Expr]:
    def function(*args: Any, **options: Any) -> pl.Expr:
        return _expression(name, positional(function, args, options), options)

    return describe(function, name, AS_FUNCTION)


def _method(name: str) -> Callable[..., pl.Expr]:
    def method(*args: Any, **options: Any) -> pl.Expr:
        self, *others = positional(method, args, options)
        return _expression(name, [self._expression, *others], options)

    return describe(method, name, AS_EXPRESSION_METHOD)


class ExpressionMetrics(WithMetricMethods):
    """`pl.col("y").metrics.mae("y_hat")` is `fm.mae("y", "y_hat")`."""

    _method_for = staticmethod(_method)

    def __init__(self, expression: pl.Expr) -> None:
        self._expression = expression


def __getattr__(name: str) -> Any:
    if name.startswith("_") or name not in DEFINITIONS:
        raise AttributeError(f"module 'frame_metrics' has no attribute {name!r}")
    return _function(name)
