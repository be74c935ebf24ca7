"""Each metric as a function of columns or of arrays. Type checkers read the stub beside this."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import polars as pl

from frame_metrics._accessor.arrays import are_arrays, score_arrays
from frame_metrics._accessor.help import AS_EXPRESSION_METHOD, AS_FUNCTION
from frame_metrics._accessor.on_demand import WithMetricMethods, describe, positional
from frame_metrics._catalog import DEFINITIONS
from frame_metrics._catalog.metric import Metric
from frame_metrics._catalog.names import hint_for_attribute
from frame_metrics._catalog.resolve import resolve
from frame_metrics._core.errors import MetricsError
from frame_metrics._core.forks import refuse_unsafe_fork
from frame_metrics._declaration.options import Options
from frame_metrics._evaluation.inputs import PREDICTION
from frame_metrics._tables.expression import ScoreExpression


def _score(
    name: str, columns: Sequence[object], weight: object, missing: str, options: Options
) -> pl.Expr | float:
    definition = DEFINITIONS[name]
    given = dict(zip(definition.family.roles, columns, strict=True))
    if are_arrays(definition, given, weight, options):
        return score_arrays(definition, given, options, weight=weight, missing=missing)
    # Before the expression is made, since polars would hang while it evaluates it.
    refuse_unsafe_fork()
    (chosen,) = resolve(Metric(name, definition, options), given[PREDICTION])
    return ScoreExpression(chosen, given, weight, missing).build()


def _one_weight(weight: object, sample_weight: object) -> object:
    if sample_weight is None:
        return weight
    if weight is not None:
        raise MetricsError("weight= and sample_weight= mean the same. Give only one of them.")
    if isinstance(sample_weight, str | pl.Expr):
        raise MetricsError("sample_weight= takes an array. To name a column, write weight=.")
    return sample_weight


def _function(name: str) -> Callable[..., Any]:
    # scikit-learn looks for `sample_weight` in the signature, and XGBoost passes it by that name.
    def function(
        *args: Any,
        weight: object = None,
        sample_weight: object = None,
        missing: str = "drop",
        **options: Any,
    ) -> Any:
        columns = positional(function, args, options)
        return _score(name, columns, _one_weight(weight, sample_weight), missing, options)

    return describe(function, name, AS_FUNCTION)


def _method(name: str) -> Callable[..., Any]:
    def method(*args: Any, weight: object = None, missing: str = "drop", **options: Any) -> Any:
        self, *others = positional(method, args, options)
        return _score(name, [self._expression, *others], weight, missing, options)

    return describe(method, name, AS_EXPRESSION_METHOD)


class ExpressionMetrics(WithMetricMethods):
    """`pl.col("y").metrics.mae("y_hat")` is `fm.mae("y", "y_hat")`."""

    _method_for = staticmethod(_method)
    _called = "an expression's .metrics"

    def __init__(self, expression: pl.Expr) -> None:
        self._expression = expression


def __getattr__(name: str) -> Any:
    if name.startswith("_") or name not in DEFINITIONS:
        hint = hint_for_attribute(name)
        raise AttributeError(f"module 'frame_metrics' has no attribute {name!r}.{hint}")
    return _function(name)
