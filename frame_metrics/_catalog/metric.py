"""A metric with its options fixed, and the look-up of metrics by name."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
import polars as pl

from frame_metrics._catalog import DEFINITIONS
from frame_metrics._catalog.definition import REQUIRED, Definition, Options
from frame_metrics._catalog.names import unknown_metric
from frame_metrics._catalog.options import checked
from frame_metrics._errors import MetricsError, listing, quote, warn_of_no_effect

MetricSpec: TypeAlias = "str | Metric"


class Metric:
    """What `fm.metric` and `fm.custom_metric` return. Pass it wherever a metric's name goes."""

    def __init__(self, name: str, definition: Definition, options: Options) -> None:
        if not isinstance(name, str) or not name:
            raise MetricsError(f"a metric's name must be text, not {name!r}.")
        self.name = name
        self._definition = definition
        self._options = {}
        for option, value in options.items():
            if option not in definition.options:
                takes = listing(definition.options) or "none"
                raise MetricsError(
                    f"{definition.name} has no option {quote(option)}. It takes {takes}."
                )
            self._options[option] = checked(option, value)

    def __repr__(self) -> str:
        options = "".join(f", {option}={value!r}" for option, value in self._options.items())
        return f"metric({self._definition.name!r}{options}, name={self.name!r})"

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        """As the public call that makes it, which every later release can repeat."""
        if not self._definition.is_registered:
            return super().__reduce_ex__(protocol)
        return partial(metric, self._definition.name, name=self.name, **self._options), ()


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


def resolve(
    specs: MetricSpec | Iterable[MetricSpec], has_class_scores: bool = False, **shared: Any
) -> list[Metric]:
    """Metrics with all their options: their own, else the shared ones given, else the defaults.

    An option that cannot change any result gets a warning. For some, that depends on whether a
    model of the call has a score for each class.
    """
    is_many = np.iterable(specs) and not isinstance(specs, str)
    listed: Any = specs if is_many else [specs]
    given = {
        option: checked(option, value) for option, value in shared.items() if value is not None
    }
    chosen = [spec if isinstance(spec, Metric) else metric(spec) for spec in listed]
    metrics = [_completed(own, given) for own in chosen]
    if len({metric.name for metric in metrics}) < len(metrics):
        ((name, _),) = Counter(metric.name for metric in metrics).most_common(1)
        raise MetricsError(
            f"two metrics are called {quote(name)}. Tell them apart with fm.metric(..., name=...)."
        )
    if metrics:
        _warn_of_idle_options(chosen, metrics, given, has_class_scores)
    return metrics


def _completed(chosen: Metric, shared: Options) -> Metric:
    definition = chosen._definition
    completed = Metric(chosen.name, definition, {})
    for option, default in definition.options.items():
        completed._options[option] = chosen._options.get(option, shared.get(option, default))
        if completed._options[option] is REQUIRED:
            raise MetricsError(
                f"{definition.name} needs {option}=. In a list of metrics, write "
                f'fm.metric("{definition.name}", {option}=...).'
            )
    return completed


def _warn_of_idle_options(
    chosen: Sequence[Metric], completed: Sequence[Metric], shared: Options, has_class_scores: bool
) -> None:
    """A metric's own option must matter to that metric, and a shared one to at least one."""
    excuses: dict[str, list[str]] = {option: [] for option in shared}
    for own, whole in zip(chosen, completed, strict=True):
        defaults = own._definition.options
        idle = own._definition.idle_options(whole._options, has_class_scores)
        for option, reason in idle.items():
            if own._options.get(option, defaults[option]) != defaults[option]:
                warn_of_no_effect(option, f"{own.name} {reason}")
        for option, found in excuses.items():
            if option not in defaults:
                found.append(f"{own.name} has no such option")
            elif option in own._options:
                found.append(f"{own.name} has its own")
            elif option in idle:
                found.append(f"{own.name} {idle[option]}")
    for option, found in excuses.items():
        if len(found) == len(chosen):
            warn_of_no_effect(option, "; ".join(found))
