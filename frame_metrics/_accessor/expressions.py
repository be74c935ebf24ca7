"""Each metric as a plain polars expression. Type checkers read the stub beside this file."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import polars as pl

from frame_metrics._accessor.signatures import (
    EXPRESSION_ARGUMENTS,
    EXPRESSION_RESULT,
    bind,
    describe,
)
from frame_metrics._catalog import DEFINITIONS
from frame_metrics._catalog.definition import GEOMETRY
from frame_metrics._catalog.metric import metric, resolve
from frame_metrics._forks import require_polars_threads
from frame_metrics._tables.expression import ScoreExpression
from frame_metrics._tables.models import has_class_scores


class ExpressionMetrics:
    """`pl.col("y").metrics.mae("y_hat")` is `fm.mae("y", "y_hat")`."""

    def __init__(self, expression: pl.Expr) -> None:
        self._expression = expression


def _expression(name: str, first: object, pred: object, options: dict[str, Any]) -> pl.Expr:
    # Here, since it is polars that evaluates the expression, and would hang.
    require_polars_threads()
    weight, missing = (options.pop(*item) for item in EXPRESSION_ARGUMENTS.items())
    (chosen,) = resolve(metric(name, **options), has_class_scores(pred))
    truth, features = (None, first) if DEFINITIONS[name].family is GEOMETRY else (first, None)
    return ScoreExpression(chosen, truth, pred, weight, missing, features).build()


def _function(name: str) -> Callable[..., pl.Expr]:
    def function(*args: Any, **options: Any) -> pl.Expr:
        first, pred = bind(function, args, options, 2)
        return _expression(name, first, pred, options)

    inputs = DEFINITIONS[name].family.inputs
    return describe(function, name, inputs, EXPRESSION_ARGUMENTS, EXPRESSION_RESULT)


def _method(name: str) -> Callable[..., pl.Expr]:
    def method(*args: Any, **options: Any) -> pl.Expr:
        self, pred = bind(method, args, options, 2)
        return _expression(name, self._expression, pred, options)

    inputs = "self", DEFINITIONS[name].family.inputs[1]
    return describe(method, name, inputs, EXPRESSION_ARGUMENTS, EXPRESSION_RESULT)


for _name in DEFINITIONS:
    globals()[_name] = _function(_name)
    setattr(ExpressionMetrics, _name, _method(_name))

__all__ = list(DEFINITIONS)
