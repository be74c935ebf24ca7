"""`fm.metric`, a metric with its options fixed, and the listing of all metrics."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any, TypeAlias

import polars as pl

from frame_metrics._catalog import DEFINITIONS
from frame_metrics._catalog.names import unknown_metric
from frame_metrics._core.errors import MetricsError, listing, quote
from frame_metrics._declaration.definition import Definition
from frame_metrics._declaration.options import Options

MetricSpec: TypeAlias = "str | Metric"


class Metric:
    """What `fm.metric` and `fm.custom_metric` return. Pass it wherever a metric's name goes."""

    def __init__(self, name: str, definition: Definition, options: Options) -> None:
        if not isinstance(name, str) or not name:
            raise MetricsError(f"a metric's name must be text, not {name!r}.")
        self.name = name
        self._definition = definition
        self._options = {}
        # As they were given, for a pickle. Reading turns them into objects of private classes.
        self._mappings = {
            option: dict(value) for option, value in options.items() if isinstance(value, Mapping)
        }
        for option, value in options.items():
            if option not in definition.options:
                takes = listing(definition.defaults) or "none"
                raise MetricsError(
                    f"{definition.name} has no option {quote(option)}. It takes {takes}."
                )
            self._options[option] = definition.options[option].read(value)

    def __repr__(self) -> str:
        options = "".join(f", {option}={value!r}" for option, value in self._options.items())
        return f"metric({self._definition.name!r}{options}, name={self.name!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        """As the public call that makes it, which every later release can repeat."""
        options = self._options | self._mappings
        return partial(metric, self._definition.name, name=self.name, **options), ()


def metric(metric: str, /, *, name: str | None = None, **options: Any) -> Metric:
    """Fix a metric's options, to use it wherever a metric's name goes.

    Args:
        metric: a name from `fm.list_metrics()`.
        name: the name of its column in results. By default it is the metric's own.
        options: any options of that metric. They win over those shared by a whole call.

    Examples:
        >>> f2 = fm.metric("fbeta", beta=2, name="f2")
        >>> df = pl.DataFrame({"y": [1, 1, 0], "p": [1, 0, 0]})
        >>> df.metrics.evaluate("y", "p", metrics=["recall", f2]).columns
        ['n', 'n_missing', 'recall', 'f2']
    """
    if not isinstance(metric, str) or metric not in DEFINITIONS:
        raise unknown_metric(metric)
    return Metric(metric if name is None else name, DEFINITIONS[metric], options)


metric.__module__ = "frame_metrics"


def list_metrics() -> pl.DataFrame:
    """Every metric, with its family, direction, range and aliases.

    A direction is "minimize", "maximize", "zero" (best at 0), "one" (best at 1) or "none".

    Examples:
        >>> fm.list_metrics().row(1)[:4]
        ('mae', 'regression', 'minimize', [0.0, inf])
    """
    rows = [
        (d.name, d.family.name, d.direction, [*map(float, d.range)], d.aliases, d.description)
        for d in dict.fromkeys(DEFINITIONS.values())
    ]
    schema = {
        "name": pl.String,
        "family": pl.String,
        "direction": pl.String,
        "range": pl.List(pl.Float64),
        "aliases": pl.List(pl.String),
        "description": pl.String,
    }
    return pl.DataFrame(rows, schema, orient="row")  # type: ignore[arg-type]
