"""The arguments and options of the regression metrics, and how they are planned."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from frame_metrics._core.errors import MetricsError, require_count, require_number, warn
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.definition import Kind
from frame_metrics._declaration.family import PREDICTED_VALUES, TRUE_VALUES, Example, Family
from frame_metrics._declaration.options import (
    Call,
    ColumnOption,
    FrameOption,
    Option,
    choice,
    require_positive,
)
from frame_metrics._evaluation.inputs import TRUTH, Inputs
from frame_metrics._evaluation.plan import Plan
from frame_metrics._families.regression.naive_forecast import History
from frame_metrics._families.regression.sums import Sums
from frame_metrics._hosts.given_values import holds_values
from frame_metrics._hosts.select import select


def _require_power(name: str, value: Any) -> None:
    require_number(name, value)
    if 0 < value < 1:
        raise MetricsError(f"no Tweedie distribution has a power between 0 and 1, such as {value}.")


def _take_history(frame: object, call: Call) -> History:
    specs = call.selection.key_specs
    if holds_values(call.given[TRUTH]) or holds_values(call.options["order_by"]):
        raise MetricsError(
            "with train=, the truth and order_by are looked up in both frames. Give them by name."
        )
    if any(map(_holds_values, specs.values())):
        warn(
            "by= holds values, so the rows of train get their series by index or by position, "
            "not from a column of their own. Name a column that both frames have."
        )
    try:
        past = select(frame, [*specs.values()])
        order = past.time(call.options["order_by"])
        inputs = Inputs(((TRUTH, past.column(call.given[TRUTH])),), missing=call.missing)
    except MetricsError as error:
        raise MetricsError(f"in train=, {error}") from None
    keys = tuple(zip(specs, past.shown_keys, strict=True))
    return History(past.evaluation, inputs.including(order), order, keys)


def _holds_values(key: object) -> bool:
    """Whether a key is a Series or an array, which belongs to the rows of one frame."""
    return hasattr(key, "dtype") and np.ndim(key) == 1  # type: ignore[arg-type]


FAMILY = Family(
    "regression",
    (TRUE_VALUES, PREDICTED_VALUES),
    options=[
        choice("zeros", '"skip" leaves out the rows whose truth is zero.', "keep", "skip"),
        ColumnOption(
            "order_by",
            "ColumnSpec",
            "the column that puts each group's rows in time order.",
            example="day",
            is_time=True,
        ),
        Option(
            "season",
            "int",
            "how many rows back the naive forecast looks, missing ones too.",
            require_count,
        ),
        FrameOption(
            "train",
            "Any",
            "a frame with the same truth, order and keys, to take the scale from.",
            take=_take_history,
        ),
        Option(
            "quantile",
            "float",
            "the quantile that the prediction aims for.",
            partial(require_number, low=0, high=1),
        ),
        Option(
            "delta",
            "float",
            "the error at which the loss turns from squared to linear.",
            require_positive,
        ),
        Option(
            "power", "float", "0 is normal, 1 Poisson, 2 gamma, 3 inverse Gaussian.", _require_power
        ),
    ],
    example=Example({"day": [1, 2, 3, 4], "y": [3, 5, 2, 8], "p": [2, 5, 5, 7]}, ("y", "p")),
    title="Regression",
    notes="y is the truth, p the prediction, and e = y − p.",
)


def _plan(metric: BoundMetric) -> Plan:
    group = Sums(metric.inputs, metric.name)
    # The function adds the checks that it needs, so it must run before they are read.
    value = metric.function(group)
    return Plan(metric.inputs, value, tuple(group.checks))


regression_metric = Kind(FAMILY, _plan)
