"""The one way to give a summary a second implementation, for one kind of engine.

Otherwise the summary's `compute` runs. That works on any engine if it asks only for aggregates.
If it asks for the rows, the resampled engine writes them out, and Spark and DuckDB refuse in the
words that the summary gave.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any, TypeVar

from frame_metrics._engines.contract import Engine

F = TypeVar("F", bound=Callable[..., Any])

_FORMS: dict[tuple[type, type[Engine]], tuple[Callable[..., Any], Callable[[Any], bool]]] = {}


def implements(
    summary: type, engine: type[Engine], when: Callable[[Any], bool] = lambda request: True
) -> Callable[[F], F]:
    """Register a function of (request, evaluation, engine), for the requests that meet `when`.

    It belongs beside the summary, in the module that the engine names as its `family_module`.
    """

    def register(function: F) -> F:
        _FORMS[summary, engine] = function, when
        return function

    return register


def implementation(request: object, engine: type[Engine]) -> Callable[..., Any] | None:
    if engine.family_module is None:
        return None
    _load_beside(type(request).__module__, engine.family_module)
    if (type(request), engine) not in _FORMS:
        return None
    function, applies = _FORMS[type(request), engine]
    return function if applies(request) else None


@cache
def _load_beside(module: str, sibling: str) -> None:
    """Not before it is needed, since the forms for Spark and DuckDB import an optional package."""
    name = f"{module.rpartition('.')[0]}.{sibling}"
    if find_spec(name):
        import_module(name)
