"""The way out for a keyword that a call lacks: its name here, or the metric whose option it is."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import wraps
from inspect import Parameter, signature
from typing import Any

from frame_metrics._catalog import DEFINITIONS
from frame_metrics._core.errors import listing, quote

# Keywords that callers bring from other libraries, with their names here.
CALLED_HERE = {"groupby": "by", "group_by": "by", "sample_weight": "weight"}


def with_pointers(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add the way out to the error for an unknown keyword. Nothing is looked up before it fails."""

    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            return function(*args, **kwargs)
        except TypeError as error:
            if pointers := " ".join(_pointers(function, args, kwargs)):
                stop = "" if str(error).endswith((".", "?")) else "."
                raise TypeError(f"{error}{stop} {pointers}") from None
            raise

    return call


def _pointers(
    function: Callable[..., Any], args: Iterable[object], kwargs: Mapping[str, object]
) -> Iterator[str]:
    name, parameters = function.__name__, signature(function).parameters
    if any(parameter.kind is Parameter.VAR_KEYWORD for parameter in parameters.values()):
        return
    for keyword in (keyword for keyword in kwargs if keyword not in parameters):
        meant = CALLED_HERE.get(keyword, keyword)
        if meant in parameters:
            yield f"Here {keyword}= is called {meant}=."
        elif name not in DEFINITIONS:
            yield from _as_option(keyword, parameters.values(), [*args, *kwargs.values()])
        elif meant == "by":
            yield f"For a score of each group, write df.metrics.{name}(..., by=...)."


def _as_option(
    keyword: str, parameters: Iterable[Parameter], given: Iterable[object]
) -> Iterator[str]:
    """For a call that takes metrics by name. The example is one of its metrics, if any fits."""
    takers = [name for name, definition in DEFINITIONS.items() if keyword in definition.defaults]
    named = [name for name in _texts_in(given) if name in takers]
    takes_metrics = any("Metric" in str(parameter.annotation) for parameter in parameters)
    if metrics := named or (takers if takes_metrics else []):
        yield (
            f"{keyword}= is an option of {listing(dict.fromkeys(metrics), 3)}. In place of the "
            f"metric's name, write fm.metric({quote(metrics[0])}, {keyword}=...)."
        )


def _texts_in(arguments: Iterable[object]) -> Iterator[str]:
    for argument in arguments:
        items = argument if isinstance(argument, list | tuple | set | dict) else [argument]
        yield from (item for item in items if isinstance(item, str))
