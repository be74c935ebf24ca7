"""The models of a call must be scored at the same quantiles.

Losses are smaller in the tails, and intervals wider, so scores at other levels rank nothing.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from frame_metrics._core.errors import MetricsError, listing, quote
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._evaluation.inputs import PREDICTION, ColumnSet
from frame_metrics._evaluation.plan import terms_in


def require_same_levels(models: Sequence[BoundMetric], names: Sequence[str]) -> None:
    """Refuse one metric of several models only if it reads levels in which they differ."""
    if len({_levels_given(model) for model in models}) == 1:
        return
    from frame_metrics._families.forecasts.quantiles import MEDIAN, SAME_QUANTILE

    # A single column is taken to aim at the metric's quantile.
    single = (models[0].options.get("quantile", MEDIAN),)
    first, *others = (_levels_read(model) or single for model in models)
    for name, levels in zip(names[1:], others, strict=True):
        pairs = zip(first, levels, strict=False)
        if len(levels) != len(first) or any(abs(a - b) > SAME_QUANTILE for a, b in pairs):
            way_out = "Give all models the same quantiles"
            if "level" in models[0].options:
                way_out += ", or pass a level= that all of them have"
            elif not all(map(_levels_given, models)):
                way_out += ". A point forecast can stand for each, as in {0.1: p, 0.9: p}"
            raise MetricsError(
                f"{models[0].name} would score {quote(names[0])} at the quantiles "
                f"{listing(first, 20)} and {quote(name)} at {listing(levels, 20)}, and such scores "
                f"cannot be compared. {way_out}."
            )


def _quantiles(model: BoundMetric) -> ColumnSet | None:
    given = model.inputs.given(PREDICTION)
    if isinstance(given, ColumnSet) and given.kind and given.kind._maker == "quantiles":
        return given
    return None


def _levels_given(model: BoundMetric) -> tuple[Any, ...]:
    given = _quantiles(model)
    return tuple(level for level, _ in given.labelled) if given else ()


def _levels_read(model: BoundMetric) -> tuple[Any, ...]:
    if (given := _quantiles(model)) is None:
        return ()
    # One column may stand for several levels, so the plan is made anew with one for each.
    apart = tuple((level, replace(column, alias=f"at{level}")) for level, column in given.labelled)
    inputs = model.inputs.having(PREDICTION, replace(given, labelled=apart))
    read = set(terms_in(replace(model, inputs=inputs).plan.value))
    return tuple(level for level, column in apart if column.number in read)
