"""The signature and the docstring of each metric's function and methods, from its definition."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Mapping, Sequence
from inspect import Parameter, Signature
from typing import Any, TypeVar

from frame_metrics._catalog import DEFINITIONS
from frame_metrics._catalog.definition import Definition
from frame_metrics._catalog.options import OPTIONS, Option

F = TypeVar("F", bound=Callable[..., Any])

ARGUMENTS = {
    "truth": Option("ColumnSpec", "the true values, as a column label or a polars expression."),
    "features": Option("FeaturesSpec", "a list of columns, a selector, or one Array column."),
    "pred": Option("ModelsSpec", "the predictions."),
    "score": Option("ModelsSpec", "the scores, higher for the positive class."),
    "cluster": Option("ModelsSpec", "the cluster labels."),
    "by": Option("By", "a key or a list of keys to group by."),
    "weight": Option("ColumnSpec", "a column of weights. A weight of 2 equals two such rows."),
    "total": Option("bool", "also score all rows pooled."),
    "missing": Option("Missing", '"drop" leaves incomplete rows out, and "raise" refuses them.'),
    "ci": Option("Interval", "a level such as 0.95, or an `fm.Bootstrap`, to add an interval."),
    **OPTIONS,
}
METHOD_ARGUMENTS = {"by": None, "weight": None, "total": False, "missing": "drop", "ci": None}
EXPRESSION_ARGUMENTS = {"weight": None, "missing": "drop"}

METHOD_RESULT = """A float, NaN for no answer. With `by`, `total`, `ci`, a list or a {name: column}
mapping of models, or on a LazyFrame, a score table in the caller's kind of frame."""
EXPRESSION_RESULT = "An aggregate for `select`, `agg`, `over` and `rolling`. No answer is null."


def describe(
    function: F, name: str, inputs: Sequence[str], shared: Mapping[str, Any], result: str
) -> F:
    """Give a function of (*args, **kwargs) a metric's name, signature and docstring."""
    definition = DEFINITIONS[name]
    keywords = {**definition.options, **shared}
    positional = [Parameter(argument, Parameter.POSITIONAL_OR_KEYWORD) for argument in inputs]
    named = [
        Parameter(key, Parameter.KEYWORD_ONLY, default=value) for key, value in keywords.items()
    ]
    function.__signature__ = Signature([*positional, *named])  # type: ignore[attr-defined]
    function.__name__ = function.__qualname__ = name
    function.__module__ = "frame_metrics"
    function.__doc__ = _docstring(definition, [*inputs, *keywords], result)
    return function


def bind(
    function: Any, args: tuple[Any, ...], kwargs: dict[str, Any], inputs: int
) -> tuple[Any, ...]:
    """The inputs of a described function. Any that came by keyword are taken out of `kwargs`."""
    parameters = function.__signature__.parameters
    if len(args) == inputs and all(
        name in parameters and parameters[name].kind is Parameter.KEYWORD_ONLY for name in kwargs
    ):
        return args
    try:
        bound = function.__signature__.bind_partial(*args, **kwargs)
        return tuple(kwargs.pop(name, bound.arguments[name]) for name in list(parameters)[:inputs])
    except KeyError as absent:
        raise TypeError(f"{function.__name__}() needs the argument {absent}") from None
    except TypeError as error:
        takes = ", ".join(name for name in parameters if name != "self")
        raise TypeError(f"{function.__name__}() {error}. It takes {takes}.") from None


def _docstring(definition: Definition, arguments: Sequence[str], result: str) -> str:
    low, high = definition.range
    best = {"minimize": "Lower is better.", "maximize": "Higher is better.", "zero": "0 is best."}
    facts = [f"Formula: {definition.formula}.", f"From {low:g} to {high:g}."]
    facts += [best[definition.direction]] if definition.direction in best else []
    facts += [f"No answer if {definition.no_answer}."] if definition.no_answer else []
    lines = [f"{name}: {ARGUMENTS[name].meaning}" for name in arguments if name != "self"]
    sections = {"Args": "\n".join(lines), "Returns": result}
    blocks = [f"{title}:\n{textwrap.indent(text, '    ')}" for title, text in sections.items()]
    return "\n\n".join([definition.description, "\n".join(facts), *blocks])
