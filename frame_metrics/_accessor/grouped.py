"""`df.group_by(keys).metrics`: each method that takes `by`, with the keys in its place."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from inspect import signature
from types import FunctionType
from typing import Any

from frame_metrics._accessor.accessor import FrameMetrics
from frame_metrics._accessor.on_demand import WithMetricMethods
from frame_metrics._accessor.plots.namespace import Plots
from frame_metrics._catalog import DEFINITIONS
from frame_metrics._hosts.groupings import frame_and_keys


def _with_keys(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def of_groups(self: GroupedMetrics | GroupedPlots, /, *args: Any, **kwargs: Any) -> Any:
        if "by" in kwargs:
            raise TypeError(
                f"{method.__qualname__}() got by=, but the frame is grouped already. Give all the "
                "keys in one of the two places."
            )
        # Not before the call, since completion and hasattr must not meet an error.
        frame, keys = frame_and_keys(self._grouped)
        return method(self._ungrouped(frame), *args, by=keys, **kwargs)

    declared = signature(method)
    others = [parameter for name, parameter in declared.parameters.items() if name != "by"]
    of_groups.__signature__ = declared.replace(parameters=others)  # type: ignore[attr-defined]
    return of_groups


def _add_methods(grouped: type, plain: type) -> None:
    """All that take `by`, except those of the metrics, which are made as they are needed."""
    for name in {name for part in plain.__mro__ for name in vars(part)}:
        method = None if name.startswith("_") else getattr(plain, name)
        if isinstance(method, FunctionType) and "by" in signature(method).parameters:
            setattr(grouped, name, _with_keys(method))


def _takes_no_keys(name: str) -> AttributeError:
    return AttributeError(
        f"{name} takes no by=, so a grouped frame does not have it. Call df.metrics.{name} on the "
        "frame itself."
    )


class GroupedPlots:
    """The charts of `df.metrics.plot`, with the keys of the groups as their `by`."""

    def __init__(self, grouped: object) -> None:
        self._grouped = grouped

    @staticmethod
    def _ungrouped(frame: object) -> Plots:
        return FrameMetrics(frame).plot

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_") and hasattr(Plots, name):
            raise _takes_no_keys(f"plot.{name}")
        raise AttributeError(f".metrics.plot has no {name!r}.", name=name, obj=self)


class GroupedMetrics(WithMetricMethods):
    """The methods of `df.metrics`, with the keys of the groups as their `by`."""

    _ungrouped = FrameMetrics

    def __init__(self, grouped: object) -> None:
        self._grouped = grouped

    @staticmethod
    def _method_for(name: str) -> Callable[..., Any]:
        return _with_keys(getattr(FrameMetrics, name))

    @property
    def plot(self) -> GroupedPlots:
        """Altair charts, each with the arguments of the table of its name."""
        return GroupedPlots(self._grouped)

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_") and name not in DEFINITIONS and hasattr(FrameMetrics, name):
            raise _takes_no_keys(name)
        return super().__getattr__(name)


_add_methods(GroupedMetrics, FrameMetrics)
_add_methods(GroupedPlots, Plots)
