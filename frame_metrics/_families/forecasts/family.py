"""The arguments and options of the metrics of forecasts, and how they are planned."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NoReturn

from frame_metrics._core.errors import MetricsError, require_count
from frame_metrics._declaration.bound import BoundMetric
from frame_metrics._declaration.definition import REQUIRED, ChosenMetric, Kind
from frame_metrics._declaration.family import PREDICTED_VALUES, TRUE_VALUES, Example, Family
from frame_metrics._declaration.options import (
    Call,
    ColumnOption,
    FrameOption,
    KeysOption,
    Option,
    Options,
)
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._evaluation.plan import Plan
from frame_metrics._families.forecasts.forecast import Forecast, ScaledForecast
from frame_metrics._families.forecasts.misuse import warn_of_misread_quantiles
from frame_metrics._families.forecasts.quantiles import Quantiles, require_share
from frame_metrics._families.forecasts.scales.binding import take_scale
from frame_metrics._families.regression.family import QUANTILE


def _require_level(name: str, value: Any) -> None:
    if value is not None:
        require_share(name, value)


FAMILY = Family(
    "forecasts",
    (TRUE_VALUES, PREDICTED_VALUES),
    options=[
        replace(QUANTILE, meaning="the quantile that a prediction of one column aims for."),
        ColumnOption(
            "order_by",
            "ColumnSpec",
            "the column that puts the rows of each series in time order.",
            example="day",
            is_time=True,
        ),
        Option(
            "season",
            "int",
            "how many steps of time back the naive forecast looks.",
            require_count,
        ),
        FrameOption(
            "train", "Any", "a frame with the same truth, order and keys, to take the scale from."
        ),
        KeysOption(
            "series",
            "KeysSpec | None",
            "the keys of a series, whose scale divides its rows' errors. Else each group is one.",
        ),
        ColumnOption(
            "cutoff",
            "ColumnSpec | None",
            "a column with the last time of the history from which a row's scale is taken.",
            is_time=True,
            may_be_absent=True,
        ),
        Option(
            "level",
            "float | None",
            "that of the central interval, such as 0.8. By default the widest that is given.",
            _require_level,
        ),
    ],
    example=Example({"day": [1, 2, 3, 4], "y": [3, 5, 2, 8], "p": [2, 5, 5, 7]}, ("y", "p")),
    title="Forecasts",
    notes=(
        "y is the truth, p the prediction, and e = y − p. The naive error is y − y a season "
        "earlier. See [forecasts](forecasts.md)."
    ),
)

_OF_QUANTILES = Example(
    {"y": [3, 5, 2, 8], "low": [1, 3, 3, 5], "high": [4, 7, 6, 9]},
    ("y", Quantiles({0.1: "low", 0.9: "high"})),
)


def _plan_plain(metric: BoundMetric) -> Plan:
    return Forecast(metric.inputs, metric.name).plan(metric.function)


def _plan_scaled(metric: BoundMetric) -> Plan:
    needs = (
        "a scale. A series has none if its history, in train= or up to its cutoff, is absent, "
        "constant, or no longer than a season, and a row has none without its time or cutoff"
    )
    return replace(ScaledForecast(metric).plan(metric.function), also_needs=needs)


def _bind_loss(metric: ChosenMetric, call: Call, models: Sequence[Inputs]) -> Options:
    warn_of_misread_quantiles(metric, models)
    return metric.options


def _bind_scaled(
    errors: str, metric: ChosenMetric, call: Call, models: Sequence[Inputs]
) -> Options:
    of_formula = {name: metric.options[name] for name in metric.definition.keywords}
    if QUANTILE.name in of_formula:
        warn_of_misread_quantiles(metric, models)
    return of_formula | take_scale(errors, metric.definition.name, call, models)


def _refuse_estimators(options: Options, n_classes: int) -> NoReturn:
    raise MetricsError(
        "a scorer gets one value a row from an estimator, and an interval has two ends. "
        'Score each end with fm.scorer("pinball", quantile=...).'
    )


def _scaled_by(errors: str) -> Kind:
    options = {"order_by": REQUIRED, "season": 1, "train": None, "series": None, "cutoff": None}
    return Kind(FAMILY, _plan_scaled, options, bind_options=partial(_bind_scaled, errors))


scaled_by_absolute_errors = _scaled_by("absolute")
scaled_by_squared_errors = _scaled_by("squared")
quantile_metric = Kind(FAMILY, _plan_plain, bind_options=_bind_loss, example=_OF_QUANTILES)
interval_metric = Kind(
    FAMILY, _plan_plain, example=_OF_QUANTILES, estimator_output=_refuse_estimators
)
