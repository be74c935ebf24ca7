"""The signature of each metric's function and methods, from its definition."""

from __future__ import annotations

from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Any, TypeVar

from frame_metrics._accessor.help import Form, help_of
from frame_metrics._catalog import DEFINITIONS

F = TypeVar("F", bound=Callable[..., Any])


def describe(function: F, name: str, form: Form) -> F:
    """Give a function a metric's name, signature and help. Its keywords follow the metric's."""
    definition, shared = DEFINITIONS[name], function.__kwdefaults__ or {}
    names = ["self"] if form.is_method else []
    names += [argument.name for argument in form.arguments(definition)]
    keywords = {**definition.defaults, **shared}
    parameters = [
        *(Parameter(key, Parameter.POSITIONAL_OR_KEYWORD) for key in names),
        *(Parameter(key, Parameter.KEYWORD_ONLY, default=value) for key, value in keywords.items()),
    ]
    function.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    function._positional, function._keywords = names, set(keywords)  # type: ignore[attr-defined]
    function.__name__ = function.__qualname__ = name
    function.__module__ = "frame_metrics"
    function.__doc__ = help_of(name, definition, form, shared)
    return function


def positional(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, ...]:
    """A described function's positional arguments. Any given by keyword leave `kwargs`."""
    if len(args) == len(function._positional) and kwargs.keys() <= function._keywords:
        return args
    try:
        bound = function.__signature__.bind_partial(*args, **kwargs)
        return tuple(kwargs.pop(name, bound.arguments[name]) for name in function._positional)
    except KeyError as absent:
        raise TypeError(f"{function.__name__}() needs the argument {absent}") from None
    except TypeError as error:
        takes = ", ".join(name for name in function.__signature__.parameters if name != "self")
        raise TypeError(f"{function.__name__}() {error}. It takes {takes}.") from None
