"""Give a class a method for each metric, without loading the metrics that nobody asks for."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from frame_metrics._catalog import DEFINITIONS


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

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return getattr(type(self), name).__get__(self)

    def __dir__(self) -> Iterable[str]:
        return [*dir(type(self)), *vars(self)]
