"""From the metrics that a call names to their definitions, with a value for every option."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from frame_metrics._catalog import families
from frame_metrics._catalog.metric import Metric, MetricSpec, metric
from frame_metrics._core.errors import MetricsError, quote, warn_of_no_effect
from frame_metrics._declaration.definition import REQUIRED, ChosenMetric, Forms
from frame_metrics._declaration.options import Options
from frame_metrics._evaluation.inputs import ColumnsByLabel


def resolve(
    specs: MetricSpec | Iterable[MetricSpec], pred: object = None, **shared: Any
) -> list[ChosenMetric]:
    """Metrics with all their options: from `fm.metric`, else from `shared`, else the defaults.

    An option that cannot change any result gets a warning. For some, that depends on the form of
    `pred`, the call's models.
    """
    asked = [spec if isinstance(spec, Metric) else metric(spec) for spec in listed(specs)]
    given = {name: _read(name, value, asked) for name, value in shared.items() if value is not None}
    chosen = [_completed(spec, given) for spec in asked]
    if len({spec.name for spec in asked}) < len(asked):
        ((name, _),) = Counter(spec.name for spec in asked).most_common(1)
        raise MetricsError(
            f"two metrics are called {quote(name)}. Tell them apart with fm.metric(..., name=...)."
        )
    if asked and (given or any(spec._options for spec in asked)):
        _warn_of_idle_options(asked, chosen, given, _forms_of(pred))
    return chosen


def listed(specs: Any) -> list[MetricSpec]:
    """One metric or several as a list, which unlike an iterator can be read twice."""
    return list(specs) if np.iterable(specs) and not isinstance(specs, str) else [specs]


def _read(name: str, value: object, asked: Sequence[Metric]) -> Any:
    """A shared option is checked even if none of the call's metrics has it."""
    searched = chain((spec._definition.family for spec in asked), families())
    return next(option for family in searched if (option := family.option(name))).read(value)


def _completed(asked: Metric, shared: Options) -> ChosenMetric:
    definition, options = asked._definition, {}
    shared = {name: value for name, value in shared.items() if not _excludes(asked, name)}
    for name, default in definition.defaults.items():
        options[name] = asked._options.get(name, shared.get(name, default))
        if options[name] is REQUIRED:
            raise MetricsError(
                f"{definition.name} needs {name}=. In a list of metrics, write "
                f'fm.metric("{definition.name}", {name}=...).'
            )
    return ChosenMetric(asked.name, definition, options)


def _excludes(asked: Metric, name: str) -> bool:
    """Whether `fm.metric` was given an option that rules this one out, as `at` does `threshold`."""
    option = asked._definition.options.get(name)
    return bool(option and option.rival and asked._options.get(option.rival) is not None)


def _forms_of(pred: object) -> Forms:
    models = pred.values() if isinstance(pred, Mapping) else [pred]
    return {type(model) for model in models if isinstance(model, ColumnsByLabel)}


def _warn_of_idle_options(
    asked: Sequence[Metric], chosen: Sequence[ChosenMetric], shared: Options, forms: Forms
) -> None:
    """An option of `fm.metric` must matter to that metric, and a shared one to at least one."""
    why_unused: dict[str, list[str]] = {option: [] for option in shared}
    for spec, completed in zip(asked, chosen, strict=True):
        defaults, find_idle = spec._definition.defaults, spec._definition.kind.idle_options
        idle = find_idle(completed.options, forms) if find_idle else {}
        for option, reason in idle.items():
            if spec._options.get(option, defaults[option]) != defaults[option]:
                warn_of_no_effect(option, f"{spec.name} {reason}")
        for option, reasons in why_unused.items():
            if option not in defaults:
                reasons.append(f"{spec.name} has no such option")
            elif option in spec._options or _excludes(spec, option):
                reasons.append(f"{spec.name} has its own")
            elif option in idle:
                reasons.append(f"{spec.name} {idle[option]}")
    for option, reasons in why_unused.items():
        if len(reasons) == len(asked):
            warn_of_no_effect(option, "; ".join(reasons))
