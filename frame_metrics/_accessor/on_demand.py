"""Make a metric's function or method when it is first asked for, with its signature and help."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from inspect import Parameter, Signature
from typing import Any

from frame_metrics._accessor.help import Form, help_of
from frame_metrics._accessor.pointers import with_pointers
from frame_metrics._catalog import DEFINITIONS
from frame_metrics._catalog.names import hint_for_attribute


class _OnDemand(type):
    _method_for: Callable[[str], Callable[..., Any]]

    def __getattr__(cls, name: str) -> Callable[..., Any]:
        if name.startswith("_") or name not in DEFINITIONS:
            raise AttributeError(f"{cls.__name__!r} object has no attribute {name!r}")
        setattr(cls, name, method := cls._method_for(name))
        return method

    def __dir__(cls) -> Iterable[str]:
        # Completion and help() read the class's attributes without `__getattr__`, so make them all.
        for name in DEFINITIONS:
            getattr(cls, name)
        return super().__dir__()


class WithMetricMethods(metaclass=_OnDemand):
    """A subclass has a static `_method_for`, which makes the method of a metric's name."""

    _called = ".metrics"

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_") and name in DEFINITIONS:
            return getattr(type(self), name).__get__(self)
        methods = [known for part in type(self).__mro__ for known in vars(part) if known[0] != "_"]
        raise AttributeError(f"{self._called} has no {name!r}.{hint_for_attribute(name, methods)}")

    def __dir__(self) -> Iterable[str]:
        return [*dir(type(self)), *vars(self)]


def describe(function: Any, name: str, form: Form) -> Callable[..., Any]:
    """Give a function a metric's name, signature and help. Its keywords follow the metric's."""
    definition, shared = DEFINITIONS[name], function.__kwdefaults__ or {}
    names = ["self"] if form.is_method else []
    names += [argument.name for argument in form.arguments(definition)]
    keywords = {**definition.defaults, **shared}
    parameters = [
        *(Parameter(key, Parameter.POSITIONAL_OR_KEYWORD) for key in names),
        *(Parameter(key, Parameter.KEYWORD_ONLY, default=value) for key, value in keywords.items()),
    ]
    function.__signature__ = Signature(parameters)
    function._positional, function._keywords = names, set(keywords)
    function.__name__ = function.__qualname__ = name
    function.__module__ = "frame_metrics"
    function.__doc__ = help_of(name, definition, form, shared)
    return with_pointers(function)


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
