"""The arguments and options of the regression metrics, and how they are planned."""

from __future__ import annotations

from functools import partial
from typing import Any

from frame_metrics._core.errors import MetricsError, require_number
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.definition import Kind
from frame_metrics._declaration.family import PREDICTED_VALUES, TRUE_VALUES, Example, Family
from frame_metrics._declaration.intervals import Resample
from frame_metrics._declaration.options import Option, choice, require_positive
from frame_metrics._evaluation.plan import Plan
from frame_metrics._families.regression.sums import Sums


def _require_power(name: str, value: Any) -> None:
    require_number(name, value)
    if 0 < value < 1:
        raise MetricsError(f"no Tweedie distribution has a power between 0 and 1, such as {value}.")


ERROR_SIZE = Resample(is_error_size=True)
QUANTILE = Option(
    "quantile",
    "float",
    "the quantile that the prediction aims for.",
    partial(require_number, low=0, high=1),
)

FAMILY = Family(
    "regression",
    (TRUE_VALUES, PREDICTED_VALUES),
    options=[
        choice("zeros", '"skip" leaves out the rows whose truth is zero.', "keep", "skip"),
        QUANTILE,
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
    return Sums(metric.inputs, metric.name).plan(metric.function)


regression_metric = Kind(FAMILY, _plan)
prediction_metric = Kind(FAMILY, _plan, reads_truth=lambda options: False)
